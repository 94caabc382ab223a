"""A host that is forked from a server, in milliseconds, where a new Python would take a second.

A contest starts thousands. Only our own code reads and writes their pipes, so they need no threads.
"""

import json
import os
import select
import signal
import socket
import struct
import subprocess
import sys
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from fantan.agents.outside.process import BotFault
from fantan.support.children import ONE_THREAD

assert sys.platform != "win32"

NUMBER = struct.Struct("q")
_SERVER_SECONDS = 900  # its first answer may wait for the compiler
_SECONDS_TO_SAY_WHERE = 1.0
_CHUNK = 1 << 16


class _Server:
    def __init__(self) -> None:
        self._control, theirs = socket.socketpair()
        self._control.settimeout(_SERVER_SECONDS)
        self._lock = threading.Lock()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "fantan.agents.hosting.fork_server"],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env=os.environ | ONE_THREAD | {"PYTHONHASHSEED": "0"},  # so a set's order repeats
                start_new_session=True,
            )
        self.close = weakref.finalize(self, _stop, self._control, self.process)

    def ask(self, number: int, pipes: Sequence[int] = ()) -> int:
        with self._lock:
            try:
                if pipes:
                    socket.send_fds(self._control, [NUMBER.pack(number)], pipes)
                else:
                    self._control.sendall(NUMBER.pack(number))
                if not (answer := self._control.recv(NUMBER.size)):
                    raise ConnectionError("the process that starts Python bots has ended")
            except BaseException:  # it is out of step with us now
                self.close()
                raise
        return int(NUMBER.unpack(answer)[0])


def _stop(control: socket.socket, server: "subprocess.Popen[bytes]") -> None:
    control.close()
    with suppress(subprocess.TimeoutExpired):
        server.wait(1.0)


_SERVERS: dict[int, _Server] = {}  # by our own process id, since we may have been forked ourselves


def _running_server() -> _Server:
    server = _SERVERS.get(os.getpid())
    if server is None or not server.close.alive or server.process.poll() is not None:
        server = _SERVERS[os.getpid()] = _Server()
    return server


class ForkedHost:
    """It is spoken to as a `LineProcess` is."""

    def __init__(self, arguments: Sequence[str], folder: Path) -> None:
        self._server = _running_server()
        (their_input, self._requests), (self._answers, their_output) = os.pipe(), os.pipe()
        self._close_pipes = weakref.finalize(self, _close, self._requests, self._answers)
        try:
            self._id = self._server.ask(0, (their_input, their_output))
        finally:
            _close(their_input, their_output)
        self._poll = select.poll()
        self._poll.register(self._answers, select.POLLIN)
        self._queued = json.dumps([str(folder), os.environ | ONE_THREAD, arguments]).encode() + b"\n"
        self._unread = b""
        self._status: int | None = None

    def queue(self, line: bytes) -> None:
        self._queued += line + b"\n"

    def ask(self, line: bytes, seconds: float) -> bytes:
        request, self._queued = self._queued + line + b"\n", b""
        try:
            while request:
                request = request[os.write(self._requests, request) :]
        except BrokenPipeError:  # the end of its output will tell
            pass
        if (answer := self._read(seconds)) is None:
            raise BotFault(f"{self._place()}gave no answer in {seconds:g} s", "timeout")
        if not answer:
            self.close()
            raise BotFault(f"exited with status {self._status}", "exit")
        return answer

    def _read(self, seconds: float) -> bytes | None:
        """A line; nothing if it has ended; None if its time is up."""
        while b"\n" not in self._unread:
            if not self._poll.poll(1000 * seconds):
                return None
            if not (more := os.read(self._answers, _CHUNK)):
                return b""
            self._unread += more
        line, end, self._unread = self._unread.partition(b"\n")
        return line + end

    def _place(self) -> str:
        """Where in its code it is."""
        with suppress(OSError, ValueError, TypeError, KeyError):
            os.kill(self._id, signal.SIGUSR1)
            return str(json.loads(self._read(_SECONDS_TO_SAY_WHERE) or b"")["place"])
        return ""

    def finish(self, seconds: float) -> None:
        self.close()

    def close(self) -> None:
        if self._close_pipes.alive:
            try:
                self._status = self._server.ask(self._id)
            except OSError:  # the server is gone, so nothing else would end it
                with suppress(OSError):
                    os.killpg(self._id, signal.SIGKILL)
            finally:
                self._close_pipes()


def _close(*pipes: int) -> None:
    for pipe in pipes:
        os.close(pipe)
