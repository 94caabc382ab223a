"""The server's limits, and the `Shelf` that keeps open tables and replays within them."""

import secrets
import time
from dataclasses import dataclass
from http import HTTPStatus
from typing import Generic, TypeVar

MAX_TABLES = 64
MAX_REPLAYS = 16
MAX_ANALYSES = 4  # hints, judgements and uploads that are worked on at once
MAX_REVIEWS = 16  # requests for a review that wait for their turn
REVIEW_SECONDS = 0.3  # after this, such a request begins no further choice
MAX_UPLOAD = 32 << 20  # bytes
UPLOAD_SECONDS = 120
MAX_UPLOADED_GAMES = 50_000
MAX_SKIPPED_GAMES = 100  # damaged ones in a row
MAX_REQUEST = 64 << 10  # bytes of any other request
ADVICE_WORLDS = 4000
IDLE_SECONDS = 30 * 60

Item = TypeVar("Item")


class Refusal(Exception):
    """A request that is sound in form but cannot be met."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass
class _Place(Generic[Item]):
    item: Item
    last_used: float
    is_left: bool = False

    @property
    def is_idle(self) -> bool:
        return self.is_left or time.monotonic() - self.last_used >= IDLE_SECONDS


class Shelf(Generic[Item]):
    """Items under keys that cannot be guessed. An idle item stays until its place is needed."""

    def __init__(self, noun: str, size: int) -> None:
        self._noun = noun
        self._size = size
        self._places: dict[str, _Place[Item]] = {}

    def make_room(self) -> Item | None:
        """Refuse if the shelf is full of items in use. Returns the idle one that had to go, if any."""
        if len(self._places) < self._size:
            return None
        idle = [key for key, place in self._places.items() if place.is_idle]
        if not idle:
            remedy = f"one is freed when its tab is closed, or after {IDLE_SECONDS // 60} idle minutes"
            raise Refusal(
                HTTPStatus.TOO_MANY_REQUESTS, f"all {self._size} {self._noun}s are in use; {remedy}"
            )
        return self.remove(min(idle, key=lambda key: self._places[key].last_used))

    def add(self, item: Item) -> str:
        assert len(self._places) < self._size
        key = secrets.token_urlsafe(16)
        self._places[key] = _Place(item, time.monotonic())
        return key

    def get(self, key: str) -> Item:
        if key not in self._places:
            raise Refusal(HTTPStatus.NOT_FOUND, f"that {self._noun} is closed, or the server was restarted")
        place = self._places[key]
        place.last_used, place.is_left = time.monotonic(), False
        return place.item

    def leave(self, key: str) -> None:
        """Its page has gone, so it counts as idle until it is asked for again."""
        if key in self._places:
            self._places[key].is_left = True

    def remove(self, key: str) -> Item:
        self.get(key)
        return self._places.pop(key).item

    def items(self) -> list[Item]:
        return [place.item for place in self._places.values()]
