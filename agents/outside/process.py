"""An outside program that is spoken to a line at a time, and can neither stall us nor outlive us."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
import weakref
from collections import deque
from contextlib import ExitStack, suppress
from io import BufferedReader
from queue import Empty, SimpleQueue
from typing import IO

from fantan.support.errors import InputError

LONGEST_LINE = 65_536
_KEPT_ERROR_BYTES = 4_000
_ERROR_LINES = 20
_LONGEST_SLEEP = 0.1  # on Windows, Ctrl-C cannot end a wait
_LAST_LOOK = 0.01


class BotFault(InputError):
    """A bot raised, exited, hung, flooded its output, answered nonsense or played an illegal card."""

    def __init__(self, message: str, kind: str = "error", last_output: str = "") -> None:
        super().__init__(message)
        self.kind, self.last_output = kind, last_output


class LineProcess:
    """Threads do all the reading and writing, so that we can give up waiting. Each closes its own streams."""

    def __init__(self, words: list[str]) -> None:
        cleanup = ExitStack()
        self.close = weakref.finalize(self, _end, os.getpid(), cleanup)
        try:
            self._bot = _start(words, cleanup)
        except OSError as error:
            self.close()
            raise BotFault(f"could not be started: {error.strerror}", "exit") from None
        self._queued = b""
        self._requests: SimpleQueue[bytes | None] = SimpleQueue()
        self._answers: SimpleQueue[bytes | None] = SimpleQueue()
        self._errors: deque[int] = deque(maxlen=_KEPT_ERROR_BYTES)
        cleanup.callback(self._requests.put, None)
        conversation = (self._bot.stdin, self._bot.stdout, self._requests, self._answers)
        self._talker = threading.Thread(target=_converse, args=conversation, daemon=True)
        self._listener = threading.Thread(target=_drain, args=(self._bot.stderr, self._errors), daemon=True)
        self._talker.start()
        self._listener.start()

    def queue(self, line: bytes) -> None:
        """A line that needs no answer. It goes out with the next one that does."""
        self._queued += line + b"\n"

    def ask(self, line: bytes, seconds: float) -> bytes:
        """Send a line, and give the next line of output that is not blank."""
        self._requests.put(self._queued + line + b"\n")
        self._queued = b""
        deadline, left = time.monotonic() + seconds, seconds
        while left > 0:
            left = deadline - time.monotonic()  # past it there is one more look, in case we were held up
            with suppress(Empty):
                answer = self._answers.get(timeout=min(max(left, _LAST_LOOK), _LONGEST_SLEEP))
                if answer is None:
                    raise BotFault(f"wrote more than {LONGEST_LINE:,} bytes for one answer", "flood")
                if not answer.endswith(b"\n"):
                    raise self._exit(max(left, 1.0))
                return answer
        raise BotFault(f"gave no answer in {seconds:g} s", "timeout")

    def _exit(self, seconds: float) -> BotFault:
        with suppress(subprocess.TimeoutExpired):
            self._bot.wait(seconds)
        self._listener.join(1.0)
        status = self._bot.returncode
        ending = "closed its output" if status is None else f"exited with status {status}"
        lines = bytes(self._errors.copy()).decode(errors="replace").strip().splitlines()
        # Node ends with its version, and Java with a stack of calls.
        telling = [
            line for line in lines[-_ERROR_LINES:] if re.match(r"[\w.]*(Error|Exception)\b", line)
        ] or lines
        cause = f"{ending}: {telling[-1].strip()[:200]}" if lines else ending
        return BotFault(cause, "exit", "\n".join(lines[-_ERROR_LINES:]))

    def finish(self, seconds: float) -> None:
        """Close its input, and give it a moment to end by itself."""
        self._requests.put(None)
        self._talker.join(seconds)
        self.close()


def _converse(
    stdin: IO[bytes],
    stdout: BufferedReader,
    requests: "SimpleQueue[bytes | None]",
    answers: "SimpleQueue[bytes | None]",
) -> None:
    for request in iter(requests.get, None):
        with suppress(OSError):  # if it has ended, the end of its output will tell
            stdin.write(request)
            stdin.flush()
        answers.put(_next_line(stdout))
    with suppress(OSError):
        stdin.close()
    _drain(stdout, deque(maxlen=0))


def _next_line(stream: BufferedReader) -> bytes | None:
    """None if it is too long, together with the blank lines before it."""
    room = LONGEST_LINE + 1
    while (line := stream.readline(room)) and (len(line) < room or line.endswith(b"\n")):
        if line.strip(b"\r\n"):
            break
        room -= len(line)
    return line if len(line) < room or line.endswith(b"\n") else None


def _drain(stream: BufferedReader, end: deque[int]) -> None:
    with stream:
        for chunk in iter(stream.read1, b""):
            end.extend(chunk[-_KEPT_ERROR_BYTES:])


def _start(words: list[str], cleanup: ExitStack) -> "subprocess.Popen[bytes]":
    """In a process group apart from ours, so that Ctrl-C passes it by."""
    pipe = subprocess.PIPE
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP
        bot = subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=pipe, creationflags=flags)
    else:
        # psutil finds no orphans, and cannot act if we are killed. This ends the group when our pipe closes.
        guard = subprocess.Popen(["/bin/sh", "-c", "read line; kill -s KILL 0"], stdin=pipe, process_group=0)
        cleanup.enter_context(guard)
        cleanup.callback(_kill_group, guard.pid)
        bot = subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=pipe, process_group=guard.pid)
    cleanup.callback(_kill_tree, bot)
    return bot


def _kill_tree(bot: "subprocess.Popen[bytes]") -> None:
    import psutil  # only now, since few runs need it

    if bot.poll() is None:
        with suppress(psutil.Error):
            for child in psutil.Process(bot.pid).children(recursive=True):
                with suppress(psutil.Error):
                    child.kill()
    bot.kill()
    bot.wait()


def _kill_group(leader: int) -> None:
    """At once: a forked copy of this process would hold the guard's pipe open."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def _end(owner: int, cleanup: ExitStack) -> None:
    if os.getpid() == owner:  # and not in a forked child's copy
        cleanup.close()
