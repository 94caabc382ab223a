"""The games of a review: read one at a time, checked, and narrowed to the seats that were asked for."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from fantan.engine.cards import Seat
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.records import CheckedRecord, checked_lines
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import choose, whole_number
from fantan.support.paths import absolute_path, is_stream
from fantan.support.text import FilePath, blaming, place

Records = FilePath | Mapping[str, Any] | Iterable[Mapping[str, Any]]

_MOST_NAMES = 1_000  # kept for the message about a name that no seat has


class ChosenGame(NamedTuple):
    number: int  # in the file, from 1
    record: CheckedRecord
    seats: list[Seat]
    is_over: bool


class Games:
    def __init__(self, records: Records, agent: str | None, seat: Seat | None, number: int | None) -> None:
        if not isinstance(records, os.PathLike | Iterable) or isinstance(records, bytes):
            raise InputError(f"a review needs a file of records, or game.record(), not {quoted(records)}")
        if not isinstance(agent, str | None):
            raise InputError(f"agent is a name in the records, not {quoted(agent)}")
        self._records = [records] if isinstance(records, Mapping) else records
        self.path = absolute_path(records) if isinstance(records, str | os.PathLike) else None
        if self.path and self.path.is_dir():
            raise InputError(
                f"{records} is a folder; give a file of records. A stored run writes one when it is resumed "
                "with --records FILE"
            )
        self._agent = agent and agent.strip()
        self._seat = None if seat is None else whole_number(seat, "seat", 0, MAX_PLAYERS - 1)
        self._number = None if number is None else whole_number(number, "number", 1, 10**12)

    def count_seats(self) -> int | None:
        """Check every game before any is judged, unless the games can be read only once."""
        is_read_once = is_stream(self.path) if self.path else isinstance(self._records, Iterator)
        return None if is_read_once else sum(len(game.seats) for game in self)

    def __iter__(self) -> Iterator[ChosenGame]:
        names: dict[str, None] = {}
        number, has_any = 0, False
        for number, (where, record) in enumerate(self._read(), 1):
            if self._number not in (None, number):
                continue
            if len(names) < _MOST_NAMES:
                names |= dict.fromkeys(record.agents)
            seats = [at for at, name in enumerate(record.agents) if self._is_wanted(at, name)]
            if seats:
                with blaming(where):
                    is_over, has_any = record.check().is_over, True
                yield ChosenGame(number, record, seats, is_over)
            if self._number:
                break
        if not has_any:
            raise self._nothing_to_review(number, names)

    def _is_wanted(self, seat: Seat, name: str) -> bool:
        return self._seat in (None, seat) and self._agent in (None, name)

    def _read(self) -> Iterator[tuple[str, CheckedRecord]]:
        if isinstance(self._records, str | os.PathLike):
            path = self._records
            yield from ((place(path, line), record) for line, record in checked_lines(path))
            return
        for number, given in enumerate(self._records, 1):
            with blaming(f"game {number}"):
                record = CheckedRecord(given)
            yield f"game {number}", record

    def _nothing_to_review(self, games: int, names: dict[str, None]) -> InputError:
        if not names:
            return InputError(f"there is no game {self._number or 1}: the records hold {games:,}")
        if self._agent is not None and self._agent not in names:
            spelt = choose(self._agent, names, "agent in these records")
            return InputError(f"the records spell that agent {quoted(spelt, 200)}")
        by_agent = "" if self._agent is None else f" for {quoted(self._agent, 200)}"
        return InputError(f"no game has a seat {self._seat}{by_agent}; seats count from 0")
