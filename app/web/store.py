"""The open tables, or the open replays, under keys that cannot be guessed."""

import secrets
import time
from http import HTTPStatus
from typing import Generic, TypeVar

from fastapi import HTTPException

from fantan.app.web.limits import IDLE_SECONDS

Item = TypeVar("Item")


class Store(Generic[Item]):
    """An item stays until its place is needed, and then goes only if it is idle or its page has left it."""

    def __init__(self, noun: str, size: int) -> None:
        self._noun = noun
        self._size = size
        self.items: dict[str, Item] = {}
        self.left: set[str] = set()
        self._last_used: dict[str, float] = {}

    def make_room(self) -> Item | None:
        """Refuse if every place is in use. Returns the item that had to go, if any."""
        if len(self.items) < self._size:
            return None
        long_ago = time.monotonic() - IDLE_SECONDS
        idle = [key for key, used in self._last_used.items() if key in self.left or used <= long_ago]
        if not idle:
            remedy = f"one is freed when its tab is closed, or after {IDLE_SECONDS // 60} idle minutes"
            raise HTTPException(
                HTTPStatus.TOO_MANY_REQUESTS, f"all {self._size} {self._noun}s are in use; {remedy}"
            )
        return self.remove(min(idle, key=self._last_used.__getitem__))

    def add(self, item: Item) -> str:
        assert len(self.items) < self._size
        key = secrets.token_urlsafe(16)
        self.items[key], self._last_used[key] = item, time.monotonic()
        return key

    def get(self, key: str) -> Item:
        if key not in self.items:
            raise HTTPException(
                HTTPStatus.NOT_FOUND, f"that {self._noun} is closed, or the server was restarted"
            )
        self._last_used[key] = time.monotonic()
        self.left.discard(key)
        return self.items[key]

    def leave(self, key: str) -> None:
        if key in self.items:
            self.left.add(key)

    def remove(self, key: str) -> Item:
        item = self.get(key)
        del self.items[key], self._last_used[key]
        return item
