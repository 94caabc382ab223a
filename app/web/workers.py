"""Slow work, done on threads. The event loop alone changes a table, so it never has to wait for a lock."""

import asyncio
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any, TypeVar

from fantan.app.web.limits import MAX_ANALYSES, Refusal

Result = TypeVar("Result")

_LISTENING = threading.Lock()


def on_thread(work: Callable[[], Result]) -> "asyncio.Future[Result]":
    """Each job has a thread of its own: in a pool, it could wait behind other tables' slow bots.

    The thread is a daemon, so that a bot that hangs cannot keep the server from stopping.
    """
    future: Future[Result] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(future)


@contextmanager
def own_warnings() -> Iterator[list[str]]:
    """Collect this thread's warnings. Python has one hook for all threads, so the others' are passed on."""
    heard: list[str] = []
    with _LISTENING, warnings.catch_warnings(action="always"):
        usual, listener = warnings.showwarning, threading.current_thread()

        def note(message: Warning | str, *where: Any, **more: Any) -> None:
            if threading.current_thread() is listener:
                heard.append(str(message))
            else:
                usual(message, *where, **more)

        warnings.showwarning = note
        yield heard


class Analysts:
    """Runs the slow work that no game waits for, a few jobs at once, and refuses any more."""

    def __init__(self, most: int = MAX_ANALYSES) -> None:
        self._most = most
        self._busy = 0
        self._turn = asyncio.Lock()

    def __enter__(self) -> None:
        if self._busy >= self._most:
            raise Refusal(HTTPStatus.TOO_MANY_REQUESTS, "the server is busy; try again in a moment")
        self._busy += 1

    def __exit__(self, *error: object) -> None:
        self._busy -= 1

    async def run(self, work: Callable[[], Result]) -> Result:
        with self:
            return await on_thread(work)

    async def run_in_turn(self, work: Callable[[], Result]) -> Result:
        """One job at a time, so that all of them together take one core from the tables."""
        with self:
            async with self._turn:
                return await on_thread(work)
