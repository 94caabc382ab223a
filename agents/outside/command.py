"""`cmd:` bots: programs in any language that speak the JSON Lines protocol of docs/bots.md."""

import json
import os
from binascii import hexlify
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar

from fantan.agents.driver import seed_from
from fantan.agents.outside.command_line import find_program, read_command
from fantan.agents.outside.process import BotFault, LineProcess
from fantan.agents.protocol import require_turn
from fantan.engine.actions import legal_action
from fantan.engine.cards import Action, card_name
from fantan.engine.encoding.layout import layout_for
from fantan.engine.game import View, deal_game, mover_view
from fantan.engine.rng import stream_key
from fantan.engine.rules import Rules
from fantan.engine.state import State
from fantan.engine.view import known_state
from fantan.support.errors import IllegalMove, quoted
from fantan.support.paths import starting_in, working_folder
from fantan.support.version import VERSION

PROTOCOL = 1
HOST = "fantan.agents.host"
MOVE_TIME = 2.0
START_TIME = 10.0
COMPILING = b"compiling\n"  # a host writes it before and after
_TIME_TO_COMPILE = 900.0
_TIME_TO_EXIT = 0.5

T = TypeVar("T")


def command_agent(text: str, seed: int | None) -> "CommandAgent":
    command = read_command(text)
    return CommandAgent(command.words, seed, folder=command.folder)


def load_host_kernels() -> None:
    deal_game(Rules("fan_tan"), 0).view(0).observation()


class Process(Protocol):
    def queue(self, line: bytes) -> None: ...
    def ask(self, line: bytes, seconds: float) -> bytes: ...
    def finish(self, seconds: float) -> None: ...
    def close(self) -> object: ...


class CommandAgent:
    """Starts its program when first needed. A fault raises BotFault, and the next move starts it again.

    If the program is fantan's own host, they speak as agents/host.py says, which is several times as fast.
    """

    def __init__(
        self,
        words: list[str],
        seed: int | None = None,
        move_time: float = MOVE_TIME,
        start_time: float = START_TIME,
        folder: Path | None = None,
    ) -> None:
        self._words, self._move_time, self._start_time = words, move_time, start_time
        self._process: Process | None = None
        self._home = folder or working_folder()  # a class at the same table may leave it
        self._seed = seed_from(stream_key(seed, "agent"))
        self._wants_observation = self._is_host = False
        self._requests = 0
        self._hosts_rules: Rules | None = None

    def reset(self, seed: int | None = None) -> None:
        self._seed = seed if seed is not None and seed < 1 << 31 else seed_from(stream_key(seed, "agent"))
        process = self._process or self._start()
        process.queue(_line({"type": "reset", "seed": int(self._seed)}))

    def act(self, view: View) -> Action:
        require_turn(view)
        return self.move_in(view.rules, known_state(view))

    def move_in(self, rules: Rules, known: State) -> Action:
        """For a state that is concealed for its mover."""
        if self._process is None:
            self.reset(self._seed)
        if self._is_host:
            return legal_action(known, self._ask_host(rules, known))
        self._requests += 1
        view = view_message(mover_view(rules, known), self._wants_observation)
        request = _line({"type": "act", "id": self._requests, "view": view})
        answer = self._ask(request, self._move_time, partial(_read_answer, id=self._requests))
        return legal_action(known, answer.get("action"))

    def close(self) -> None:
        if self._process:
            self._process.finish(_TIME_TO_EXIT)
        self._process = None

    def _ask_host(self, rules: Rules, known: State) -> Action:
        assert self._process
        if rules is not self._hosts_rules:
            told = {"type": "rules", "game": rules.game, "players": rules.players, "rules": rules.options}
            self._process.queue(_line(told))
            self._hosts_rules = rules
        return self._ask(hexlify(known.tobytes()), self._move_time, _read_hosts_move)

    def _start(self) -> Process:
        process = self._process = self._new_process()
        self._requests, self._hosts_rules, self._is_host = 0, None, False
        hello = {"type": "hello", "protocol": PROTOCOL, "move_time": self._move_time}
        answer = self._ask(_line(hello), self._start_time, partial(_read_answer, protocol=PROTOCOL))
        self._wants_observation = answer.get("observation") is True
        self._is_host = answer.get("host") == VERSION  # only this release knows a state's layout
        if self._is_host:
            self._tell_host({"type": "load", "seed": int(self._seed)})
        return process

    def _tell_host(self, request: dict[str, Any]) -> dict[str, Any]:
        return self._ask(_line(request), self._start_time, _read_hosts_answer)

    def _new_process(self) -> Process:
        return self._run(self._words)

    def _run(self, words: list[str]) -> Process:
        program, *arguments = words
        if os.name == "nt":  # which would look beside Python itself first, and only for an .exe
            program = find_program(program) or program
        if HOST in arguments:  # compiled here at their first use, as that could outlast its time to start
            load_host_kernels()
        with starting_in(self._home):
            return LineProcess([program, *arguments])

    def _ask(self, request: bytes, seconds: float, read: Callable[[bytes], T]) -> T:
        assert self._process
        try:
            line = self._process.ask(request, seconds)
            while self._is_host and line == COMPILING:  # that time is fantan's, and not the bot's
                self._process.ask(b"", _TIME_TO_COMPILE)
                line = self._process.ask(b"", seconds)
            return read(line)
        except IllegalMove:
            raise
        except BaseException:  # it is out of step with us now
            self._process.close()
            self._process = None
            raise

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._words, self._seed, self._move_time, self._start_time)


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


def _read_hosts_move(line: bytes) -> Action:
    if not line[:-1].isdigit():
        _read_hosts_answer(line)
    return int(line)


def _read_hosts_answer(line: bytes) -> dict[str, Any]:
    answer = _read_answer(line)
    if kind := answer.get("fault"):
        raise IllegalMove(answer["cause"]) if kind == "illegal" else BotFault(answer["cause"], kind)
    return answer


def _read_answer(line: bytes, **expected: int) -> dict[str, Any]:
    try:
        answer = json.loads(line)
    except (ValueError, RecursionError):
        answer = None
    if not isinstance(answer, dict) or any(answer.get(key) != value for key, value in expected.items()):
        written = quoted(line.decode(errors="replace").strip())
        raise BotFault(f"wrote {written}, not a JSON object with {json.dumps(expected)[1:-1]}", "protocol")
    return answer
