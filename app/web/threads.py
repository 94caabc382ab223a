"""Slow work, done on threads. The event loop alone changes a table, so it never has to wait for a lock."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from http import HTTPStatus
from typing import TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import HTTPException

Result = TypeVar("Result")
_BUSY = HTTPStatus.TOO_MANY_REQUESTS, "the server is busy; try again in a moment"


async def on_thread(work: Callable[[], Result]) -> Result:
    """It never waits behind other tables' slow bots, and a bot that hangs does not keep the server up."""
    try:
        return await to_thread.run_sync(work, abandon_on_cancel=True, limiter=CapacityLimiter(1))
    except asyncio.CancelledError:  # by uvicorn after Ctrl-C, which would then print a traceback
        raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, "the server is stopping") from None


def unless_busy(places: asyncio.Semaphore) -> asyncio.Semaphore:
    """For `async with`: a request that finds no place is refused, and does not wait."""
    if places.locked():
        raise HTTPException(*_BUSY)
    return places


@asynccontextmanager
async def unless_busy_after(places: asyncio.Semaphore, seconds: float) -> AsyncIterator[None]:
    """The same for work that is mostly quick, where a short wait lets a burst of requests through."""
    try:
        async with asyncio.timeout(seconds):
            await places.acquire()
    except TimeoutError:
        raise HTTPException(*_BUSY) from None
    try:
        yield
    finally:
        places.release()
