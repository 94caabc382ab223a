"""One damaged game or board does not cost a file its sound ones."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from fantan.support.errors import InputError
from fantan.support.parsing import warn
from fantan.support.text import FilePath, place

T = TypeVar("T")

_MOST_NAMED = 3
_MOST_BEFORE_A_SOUND_ONE = 10_000  # after so many, it is some other kind of file


def sound_only(entries: Iterable[T | InputError], path: FilePath) -> Iterator[T]:
    """Yields the sound entries, and warns of the errors. With no sound one, the first error is raised."""
    untold: list[InputError] = []
    faults, has_sound = 0, False
    for entry in entries:
        if not isinstance(entry, InputError):
            has_sound = True
            _tell(untold)
            yield entry
        elif (faults := faults + 1) <= _MOST_NAMED:
            untold.append(entry)
        elif faults > _MOST_BEFORE_A_SOUND_ONE and not has_sound:
            break
    if untold and not has_sound:
        raise untold[0]
    _tell(untold)
    if faults > _MOST_NAMED:
        warn(f"skipped {faults:,} entries of {place(path)} in all")


def _tell(faults: list[InputError]) -> None:
    while faults:
        warn(f"skipped {faults.pop(0)}")
