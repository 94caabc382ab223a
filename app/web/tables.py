"""The routes of a table. A request names the step that it answers, so none is ever carried out twice."""

import asyncio
import json
from dataclasses import dataclass, field
from functools import partial
from http import HTTPStatus
from typing import Any, NamedTuple

from fastapi import APIRouter, BackgroundTasks, HTTPException, Response

from fantan.agents.protocol import require_turn
from fantan.app.table.coach import Coach
from fantan.app.table.game import PERSON, TableGame
from fantan.app.table.opponents import BotFailure, Opponent
from fantan.app.web.analyses import hint
from fantan.app.web.bodies import Advance, Move, NewTable, Step, offered
from fantan.app.web.limits import MAX_TABLES
from fantan.app.web.scenes import describe
from fantan.app.web.store import Store
from fantan.app.web.threads import on_thread, unless_busy
from fantan.configs.titles import are_same_game
from fantan.engine.rules import Rules


class Start(NamedTuple):
    """What the command line chose."""

    rules: Rules  # they fill in the form
    opponents: dict[str, Opponent]
    coach: Coach
    source: str | None = None  # the file or preset of the rules, which names a table that keeps them
    seed: int | None = None  # the nth table to open gets its nth deal


@dataclass
class _Table:
    game: TableGame
    request: NewTable
    failed_at: int | None = None  # the step at which a bot last failed
    thinking: asyncio.Lock = field(default_factory=asyncio.Lock)

    def at(self, asked: Step) -> TableGame:
        if asked.step != self.game.step:
            raise HTTPException(HTTPStatus.CONFLICT, "the game has moved on")
        return self.game

    def scene(self) -> dict[str, Any]:
        return describe(self.game.moment, PERSON, self.game.names) | {"step": self.game.step}

    async def move_bot(self, asked: Advance) -> None:
        game = self.game
        think = partial(game.think_instead, asked.stand_in == "game") if asked.stand_in else game.think
        try:
            game.apply(await on_thread(think))
        except BotFailure:
            self.failed_at = game.step
            raise

    async def stop_bots(self) -> None:
        async with self.thinking:
            await on_thread(self.game.close)


class Tables:
    def __init__(self, start: Start, analyses: asyncio.Semaphore) -> None:
        self._start = start
        self._analyses = analyses
        self._tables: Store[_Table] = Store("table", MAX_TABLES)
        self._opened = 0
        self.router = APIRouter(prefix="/api/tables")
        self.router.post("")(self.open)
        self.router.get("/{key}")(self.scene)
        self.router.delete("/{key}")(self.close)
        for read in (self.wish, self.record):
            self.router.get(f"/{{key}}/{read.__name__}")(read)
        for act in (self.move, self.advance, self.hint, self.leave):
            self.router.post(f"/{{key}}/{act.__name__}")(act)

    async def open(self, request: NewTable, afterwards: BackgroundTasks) -> dict[str, str]:
        rules, start, tables = request.checked(), self._start, self._tables
        opponents = [offered(start.opponents, label) for label in request.opponents]
        source = start.source if are_same_game(rules, start.rules) else None
        game = TableGame(rules, opponents, request.name, start.seed, self._opened, source)
        if gone := tables.make_room():
            afterwards.add_task(on_thread, gone.game.close)
        for table in (tables.items[key] for key in tables.left):  # these keep their games, but no processes
            if not table.thinking.locked():
                afterwards.add_task(table.stop_bots)
        self._opened += 1
        return {"id": tables.add(_Table(game, request))}

    async def scene(self, key: str) -> dict[str, Any]:
        return self._tables.get(key).scene()

    async def wish(self, key: str) -> NewTable:
        return self._tables.get(key).request

    async def move(self, key: str, move: Move) -> dict[str, Any]:
        table = self._tables.get(key)
        table.at(move).play(move.action)
        return table.scene()

    async def advance(self, key: str, asked: Advance) -> dict[str, Any]:
        """Let a bot move, or begin the next round."""
        table = self._tables.get(key)
        async with table.thinking:
            game = self._tables.get(key).at(asked)  # it may have moved on or closed during the wait
            if game.is_over or game.mover == PERSON:
                raise HTTPException(HTTPStatus.CONFLICT, "no bot is to move")
            if asked.stand_in and table.failed_at != game.step:
                raise HTTPException(HTTPStatus.CONFLICT, "no bot has failed at this step")
            if game.mover is None:
                game.begin_next_round()
            else:
                await table.move_bot(asked)
            return table.scene()

    async def hint(self, key: str, step: Step) -> dict[str, Any]:
        view = self._tables.get(key).at(step).moment.view(PERSON)
        require_turn(view)
        async with unless_busy(self._analyses):
            return await on_thread(lambda: hint(self._start.coach, view))

    async def record(self, key: str) -> Response:
        game = self._tables.get(key).game
        if not game.is_over:
            raise HTTPException(
                HTTPStatus.FORBIDDEN, "the record shows every hand, so it waits for the game's end"
            )
        headers = {"Content-Disposition": f'attachment; filename="{game.rules.game}.jsonl"'}
        return Response(json.dumps(game.record()) + "\n", headers=headers, media_type="application/jsonl")

    async def leave(self, key: str) -> dict[str, Any]:
        self._tables.leave(key)
        return {}

    async def close(self, key: str) -> dict[str, Any]:
        table = self._tables.get(key)
        async with table.thinking:  # it keeps its place until then, which bounds the bots that think at once
            await on_thread(self._tables.remove(key).game.close)
        return {}

    def close_all(self) -> None:
        for table in self._tables.items.values():
            table.game.close()
