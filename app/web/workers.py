"""Slow work, done on threads. The event loop alone changes a table, so it never has to wait for a lock."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from http import HTTPStatus
from typing import TypeVar

from fantan.app.web.limits import MAX_ANALYSES, Refusal

Result = TypeVar("Result")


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


class Analysts:
    """Runs the slow work that no game waits for, a few jobs at once, and refuses any more."""

    def __init__(self) -> None:
        self._busy = 0

    def __enter__(self) -> None:
        if self._busy >= MAX_ANALYSES:
            raise Refusal(HTTPStatus.TOO_MANY_REQUESTS, "the server is busy; try again in a moment")
        self._busy += 1

    def __exit__(self, *error: object) -> None:
        self._busy -= 1

    async def run(self, work: Callable[[], Result]) -> Result:
        with self:
            return await on_thread(work)
