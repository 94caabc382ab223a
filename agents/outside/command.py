"""`cmd:` bots: programs in any language that speak the JSON Lines protocol of docs/bots.md."""

import json
import os
from pathlib import Path
from typing import Any

from fantan.agents.driver import seed_from
from fantan.agents.outside.command_line import find_program, read_command
from fantan.agents.outside.process import BotFault, LineProcess
from fantan.agents.protocol import require_turn
from fantan.engine.actions import legal_action
from fantan.engine.cards import Action, card_name
from fantan.engine.encoding.layout import layout_for
from fantan.engine.game import View, deal_game
from fantan.engine.rng import stream_key
from fantan.engine.rules import Rules
from fantan.engine.view import known_state
from fantan.support.errors import quoted
from fantan.support.paths import starting_in, working_folder
from fantan.support.version import VERSION

PROTOCOL = 1
HOST = "fantan.agents.host"
MOVE_TIME = 2.0
START_TIME = 10.0
_TIME_TO_EXIT = 0.5


def command_agent(text: str, seed: int | None) -> "CommandAgent":
    command = read_command(text)
    return CommandAgent(command.words, seed, folder=command.folder)


def load_host_kernels() -> None:
    deal_game(Rules("fan_tan"), 0).view(0).observation()


class CommandAgent:
    """Starts its program when first needed. A fault raises BotFault, and the next move starts it again."""

    def __init__(
        self,
        words: list[str],
        seed: int | None = None,
        move_time: float = MOVE_TIME,
        start_time: float = START_TIME,
        folder: Path | None = None,
    ) -> None:
        self._words, self._move_time, self._start_time = words, move_time, start_time
        self._process: LineProcess | None = None
        self._home = folder or working_folder()  # a class at the same table may leave it
        self._seed = seed_from(stream_key(seed, "agent"))
        self._wants_observation = self._is_host = False
        self._requests = 0

    def reset(self, seed: int | None = None) -> None:
        self._seed = seed if seed is not None and seed < 1 << 31 else seed_from(stream_key(seed, "agent"))
        process = self._process or self._start()
        process.queue(_line({"type": "reset", "seed": int(self._seed)}))

    def act(self, view: View) -> Action:
        require_turn(view)
        if self._process is None:
            self.reset(self._seed)
        self._requests += 1
        request: dict[str, Any] = {"type": "act", "id": self._requests}
        request["view"] = view_message(view, self._wants_observation)
        if self._is_host:
            request["state"] = known_state(view).tolist()
        answer = self._ask(request, self._move_time, {"id": self._requests})
        return legal_action(known_state(view), answer.get("action"))

    def close(self) -> None:
        if self._process:
            self._process.finish(_TIME_TO_EXIT)
        self._process = None

    def _start(self) -> LineProcess:
        program, *arguments = self._words
        if os.name == "nt":  # which would look beside Python itself first, and only for an .exe
            program = find_program(program) or program
        if HOST in arguments:  # compiled here at their first use, as that could outlast its time to start
            load_host_kernels()
        with starting_in(self._home):
            process = self._process = LineProcess([program, *arguments])
        self._requests = 0
        hello = {"type": "hello", "protocol": PROTOCOL, "move_time": self._move_time}
        answer = self._ask(hello, self._start_time, {"protocol": PROTOCOL})
        self._wants_observation = answer.get("observation") is True
        self._is_host = answer.get("host") == VERSION  # only this release knows a state's layout
        return process

    def _ask(self, request: dict[str, Any], seconds: float, expected: dict[str, int]) -> dict[str, Any]:
        assert self._process
        try:
            return _read_answer(self._process.ask(_line(request), seconds), expected)
        except BaseException:  # it is out of step with us now
            self._process.close()
            self._process = None
            raise

    def __reduce__(self) -> tuple[Any, ...]:
        return CommandAgent, (self._words, self._seed, self._move_time, self._start_time)


def view_message(view: View, with_observation: bool = False) -> dict[str, Any]:
    """A view as plain JSON values."""
    history = [[seat, card_name(action)] for seat, action in view.history]
    message = {
        "game": view.rules.game,
        "players": view.players,
        "rules": view.rules.options,
        "round": view.round,
        "round_index": view.round_index,
        "sheet": view.sheet,
        "seat": view.seat,
        "dealer": view.dealer,
        "hand": [card_name(card) for card in view.hand],
        "legal_actions": [card_name(action) for action in view.legal_actions],
        "history": history,
        "trick": history[len(history) - len(view.trick) :],
        "draws": [card_name(card) for card in view.draws],
        "stock_size": view.stock_size,
        "hand_sizes": view.hand_sizes,
        "scores": view.scores,
        "move_kinds": view.move_kinds,
        "gifts": [[giver, receiver, card_name(card)] for giver, receiver, card in view.gifts],
        "asking": view.asking,
        "is_extra_turn": view.is_extra_turn,
        "rows": [[card_name(card) for card in row] for row in view.rows],
        "lacks": [[card_name(card) for card in cards] for cards in view.lacks],
        "layout": layout_for(view.rules).name,
    }
    return message | {"observation": view.observation().tolist()} if with_observation else message


def _line(message: dict[str, Any]) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode()


def _read_answer(line: bytes, expected: dict[str, int]) -> dict[str, Any]:
    try:
        answer = json.loads(line)
    except (ValueError, RecursionError):
        answer = None
    if not isinstance(answer, dict) or any(answer.get(key) != value for key, value in expected.items()):
        written = quoted(line.decode(errors="replace").strip())
        raise BotFault(f"wrote {written}, not a JSON object with {json.dumps(expected)[1:-1]}", "protocol")
    return answer
