"""A Python class or function in a process of its own, so that it has a time limit and can harm no match.

    fantan match "cmd:python -m fantan.agents.host my_bot.py MyBot" random

It answers the hello of protocol 1 with its version. A match of that version then sends `load`, `rules`,
`reset` and `files` as JSON, and for each move a state in hexadecimal, answered by an action or a fault.
"""

import io
import json
import os
import random
import signal
import sys
import sysconfig
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from traceback import walk_stack, walk_tb
from types import FrameType
from typing import Any, BinaryIO

import numpy as np
import numpy.random
from numba.core import event

from fantan.agents.driver import Driver, Way
from fantan.agents.faults import is_ours
from fantan.agents.names import Typed, split_settings
from fantan.agents.outside.classes import FunctionAgent, LoadError, load_class
from fantan.agents.outside.command import COMPILING, PROTOCOL, load_host_kernels
from fantan.agents.outside.importing import files_read, import_source, load_member, source_files
from fantan.agents.outside.only_bot import only_bot
from fantan.agents.outside.reading import noting_reads
from fantan.engine.actions import legal_action
from fantan.engine.game import mover_view
from fantan.engine.rules import Rules
from fantan.support.errors import IllegalMove, InputError, quoted
from fantan.support.version import VERSION

_LONGEST_CAUSE = 1_000
_NO_KEYBOARD = "a bot has no keyboard, so it cannot call input()"


class _CompilerWatch(event.Listener):  # type: ignore[misc]
    """Says when a kernel of ours is compiled. Cut short by a time limit, it would never reach the cache."""

    def __init__(self, answers: BinaryIO) -> None:
        self._answers, self._depth = answers, 0

    def on_start(self, compiling: Any) -> None:
        self._note(compiling, 1)

    def on_end(self, compiling: Any) -> None:
        self._note(compiling, -1)

    def _note(self, compiling: Any, step: int) -> None:
        if compiling.data["dispatcher"].py_func.__module__.startswith("fantan."):
            before, self._depth = self._depth, self._depth + step
            if not (before and self._depth):
                self._answers.write(COMPILING)
                self._answers.flush()


class Host:
    """`source` is a file or a module. Without a `member`, its only bot plays."""

    def __init__(self, answers: BinaryIO, source: str, member: str = "") -> None:
        self._answers, self._source, self._member = answers, source, member
        self._agent: Any = None
        self._name = ""
        self._typed: Typed = {}
        self._files: set[Path] | None = None  # noted only once they have been asked for
        self._driver = Driver(lambda _: self._agent, Way.VIEW)
        self._folder = Path(source).expanduser().resolve().parent
        if source.endswith(".py"):
            sys.path.append(str(self._folder))  # for what it imports in mid-game
        sys.dont_write_bytecode = True  # a .pyc can miss a quick edit

    def serve(self, requests: Iterable[bytes]) -> None:
        if sys.platform != "win32":
            signal.signal(signal.SIGUSR1, self._say_where)
        event.register("numba:compile", _CompilerWatch(self._answers))
        for line in requests:
            if line.startswith(b'{"type":"act"'):
                sys.exit(f"this Python has fantan {VERSION}, and the match has another version")
            try:
                if line.startswith(b"{"):
                    self._obey(json.loads(line))
                elif line.strip():
                    with nullcontext() if self._files is None else noting_reads(self._files, self._folder):
                        self._move(line)
            except BaseException as error:
                self._say(self._fault(error))

    def _obey(self, request: dict[str, Any]) -> None:
        if request["type"] == "hello":
            self._say({"protocol": PROTOCOL, "host": VERSION})
        elif request["type"] == "load":
            self._load(request["seed"])
            self._say({})
        elif request["type"] == "files":
            if self._files is None:
                self._files = {*source_files(self._name), *files_read(self._name, self._typed).values()}
            self._say({"files": list(map(str, self._files))})
        elif request["type"] == "rules":
            self._rules = Rules.from_options(request["game"], request["players"], request["rules"])
        elif request["type"] == "reset":
            _seed_libraries(request["seed"])
            self._driver.begin(request["seed"])

    def _load(self, seed: int) -> None:
        _seed_libraries(0)  # what is drawn at import is the same in every process
        if self._member:
            self._name, self._typed = split_settings(f"{self._source}:{self._member}")
        else:
            self._name = f"{self._source}:{only_bot(import_source(self._source))}"
        self._agent = load_member(self._name)  # until it is built, so that a fault has a line
        self._agent = load_class(self._name, seed, self._typed)

    def _move(self, line: bytes) -> None:
        state, agent = np.frombuffer(bytearray.fromhex(line.decode()), np.int64), self._driver.ready()
        answer = agent.act(mover_view(self._rules, state))
        try:
            self._answers.write(b"%d\n" % legal_action(state, answer))
            self._answers.flush()
        except IllegalMove as error:
            cause = f"{self._place_of_bot()}returned {quoted(answer)}, but {error}"
            if answer is None:
                cause = f"{self._place_of_bot()}returned None and not a card; is a return missing?"
            self._say({"fault": "illegal", "cause": cause[:_LONGEST_CAUSE]})

    def _fault(self, error: BaseException) -> dict[str, str]:
        if isinstance(error, LoadError) and error.__cause__:
            error = error.__cause__
        calls = _lines(walk_tb(error.__traceback__))
        name, text = type(error).__name__, str(error)
        if isinstance(error, SyntaxError):
            calls, text = [*calls, (error.filename or "", error.lineno or 0)], error.msg
        if isinstance(error, EOFError) and "reading a line" in text:
            text = _NO_KEYBOARD
        cause = text if isinstance(error, InputError) else f"{name}: {text}".removesuffix(": ")
        kind = "exit" if isinstance(error, SystemExit) else "error"
        place = self._place(calls) or self._place_of_bot()
        return {"fault": kind, "cause": (place + cause)[:_LONGEST_CAUSE]}

    def _say_where(self, number: int, frame: FrameType | None) -> None:
        """Asked by a signal, when its time is up."""
        self._say({"place": self._place(_lines(walk_stack(frame))[::-1])})

    def _place_of_bot(self) -> str:
        agent = self._agent
        method = (
            "__init__" if isinstance(agent, type) else "function" if type(agent) is FunctionAgent else "act"
        )
        code = getattr(getattr(agent, method, agent), "__code__", None)
        return self._place([(code.co_filename, code.co_firstlineno)]) if code else ""

    def _place(self, calls: list[tuple[str, int]]) -> str:
        """The innermost of the author's own lines, as in `ada.py, line 3: `."""
        for file, line in reversed(calls):
            path = Path(file)
            is_library = "site-packages" in path.parts or path.is_relative_to(sysconfig.get_path("stdlib"))
            if path.is_relative_to(self._folder) and line and not is_library:
                return f"{path.relative_to(self._folder).as_posix()}, line {line}: "
        return ""

    def _say(self, answer: dict[str, Any]) -> None:
        self._answers.write(json.dumps(answer).encode() + b"\n")
        self._answers.flush()


def _seed_libraries(seed: int) -> None:
    """So that a bot which calls `random.choice` plays the same games again."""
    random.seed(seed)
    numpy.random.seed(seed)  # noqa: NPY002


def _lines(calls: Iterable[tuple[FrameType, int]]) -> list[tuple[str, int]]:
    return [(frame.f_code.co_filename, line) for frame, line in calls if not is_ours(frame)]


def keep_streams_from_bot(printed_to: int) -> None:
    """What the bot prints is no answer, and it finds nothing to read."""
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(printed_to, 1)
    os.dup2(printed_to, 2)
    for stream in (sys.stdout, sys.stderr):  # or on Windows, printing a ♥ would be a fault
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit("give a file or module, and a class: python -m fantan.agents.host my_bot.py MyBot")
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    keep_streams_from_bot(2)
    load_host_kernels()  # in the time to start, not in a move's
    Host(answers, *sys.argv[1:]).serve(requests)


if __name__ == "__main__":
    main()
