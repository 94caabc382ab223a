"""The routes of a table. A request names the step that it answers, so none is ever carried out twice."""

import asyncio
import json
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Annotated, Any, NamedTuple

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict, Field

from fantan.app.table.game import PERSON, TableGame
from fantan.app.table.opponents import Opponent
from fantan.app.web.analyses import hint
from fantan.app.web.guard import sentence
from fantan.app.web.limits import MAX_TABLES, Refusal, Shelf
from fantan.app.web.presets import wished_rules
from fantan.app.web.scenes import describe
from fantan.app.web.workers import Analysts, on_thread
from fantan.configs.titles import are_same_game
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.rules import Rules, idle_options
from fantan.support.errors import LONGEST_NAME
from fantan.support.parsing import choose


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class WishedRules(Body):
    game: str
    players: int | None = None
    rules: dict[str, Any] = {}

    def checked(self) -> Rules:
        return wished_rules(self.game, self.players, self.rules)


class Wish(WishedRules):
    opponents: Annotated[list[str], Field(min_length=1, max_length=MAX_PLAYERS - 1)]
    name: Annotated[str, Field(max_length=LONGEST_NAME)] = ""


class Step(Body):
    step: int


class Move(Step):
    action: str


@dataclass
class _Table:
    game: TableGame
    wish: Wish
    notes: list[str]
    thinking: asyncio.Lock = field(default_factory=asyncio.Lock)

    def at(self, asked: Step) -> TableGame:
        if asked.step != self.game.step:
            raise Refusal(HTTPStatus.CONFLICT, "the game has moved on")
        return self.game

    def scene(self) -> dict[str, Any]:
        scene = describe(self.game.moment, PERSON, self.game.names)
        return scene | {"step": self.game.step, "notes": self.notes}


class Start(NamedTuple):
    """What the command line chose."""

    rules: Rules  # they fill in the form
    source: str | None = None  # the file or preset that they came from, which names a table that keeps them
    seed: int | None = None  # the nth table to open gets its nth deal


class Tables:
    def __init__(self, opponents: dict[str, Opponent], start: Start, analysts: Analysts) -> None:
        self._opponents = opponents
        self._start = start
        self._analysts = analysts
        self._shelf: Shelf[_Table] = Shelf("table", MAX_TABLES)
        self._opened = 0
        self.router = APIRouter(prefix="/api/tables")
        self.router.post("")(self.open)
        self.router.get("/{key}")(self.scene)
        self.router.delete("/{key}")(self.close)
        for read in (self.wish, self.record):
            self.router.get(f"/{{key}}/{read.__name__}")(read)
        for act in (self.move, self.advance, self.hint, self.leave):
            self.router.post(f"/{{key}}/{act.__name__}")(act)

    async def open(self, wish: Wish) -> dict[str, str]:
        rules = wish.checked()
        opponents = [offered(self._opponents, label) for label in wish.opponents]
        source = self._start.source if are_same_game(rules, self._start.rules) else None
        game = TableGame(rules, opponents, wish.name, self._start.seed, self._opened, source)
        if idle := self._shelf.make_room():
            on_thread(idle.game.close)
        self._opened += 1
        return {"id": self._shelf.add(_Table(game, wish, _notes(rules, opponents)))}

    async def scene(self, key: str) -> dict[str, Any]:
        return self._shelf.get(key).scene()

    async def wish(self, key: str) -> Wish:
        return self._shelf.get(key).wish

    async def move(self, key: str, move: Move) -> dict[str, Any]:
        table = self._shelf.get(key)
        table.at(move).play(move.action)
        return table.scene()

    async def advance(self, key: str, step: Step) -> dict[str, Any]:
        """Let a bot move, or begin the next round."""
        table = self._shelf.get(key)
        async with table.thinking:
            game = self._shelf.get(key).at(step)  # it may have moved on or closed during the wait
            if game.is_over or game.mover == PERSON:
                raise Refusal(HTTPStatus.CONFLICT, "no bot is to move")
            if game.mover is None:
                game.begin_next_round()
            else:
                game.apply(await on_thread(game.think))
            return table.scene()

    async def hint(self, key: str, step: Step) -> dict[str, Any]:
        view = self._shelf.get(key).at(step).moment.view(PERSON)
        return await self._analysts.run(lambda: hint(view))

    async def record(self, key: str) -> Response:
        game = self._shelf.get(key).game
        if not game.is_over:
            raise Refusal(HTTPStatus.FORBIDDEN, "the record shows every hand, so it waits for the game's end")
        headers = {"Content-Disposition": f'attachment; filename="{game.rules.game}.jsonl"'}
        return Response(json.dumps(game.record()) + "\n", headers=headers, media_type="application/jsonl")

    async def leave(self, key: str) -> dict[str, Any]:
        self._shelf.leave(key)
        return {}

    async def close(self, key: str) -> dict[str, Any]:
        table = self._shelf.get(key)
        async with table.thinking:  # it keeps its place until then, which bounds the bots that think at once
            await on_thread(self._shelf.remove(key).game.close)
        return {}

    def close_all(self) -> None:
        for table in self._shelf.items():
            table.game.close()


def _notes(rules: Rules, opponents: list[Opponent]) -> list[str]:
    """What the terminal would warn of."""
    notes = [note for opponent in opponents for note in opponent.notes(rules)]
    notes += [f"the rule {name} has no effect: {reason}" for name, reason in idle_options(rules).items()]
    return [sentence(note) for note in dict.fromkeys(notes)]


def offered(opponents: dict[str, Opponent], label: str) -> Opponent:
    """A request's text is only ever looked up among the labels. It never reaches `load_agent`."""
    return opponents.get(label) or opponents[choose(label, opponents, "opponent")]
