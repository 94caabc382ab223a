"""How a match, a training run, an experiment or a solution is stored, compared and resumed.

Each has a place on disk, and there a description of all that its results depend on:

    place = Place("experiment", folder, folder / "plan.json")
    with place.claimed(resume) as is_resumed:
        if is_resumed:
            stored = read_description(place.description, FORMAT, parse, migrations)
            place.require_same(differences(stored, asked))
        ...
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from fantan.support.errors import InputError, quoted
from fantan.support.files import is_empty
from fantan.support.locks import holding, holding_file
from fantan.support.parsing import check_format

T = TypeVar("T")

Description = dict[str, Any]
Migrations = Mapping[int, Callable[[Description], Description]]  # by the format that each leads on from

_LARGEST_DESCRIPTION = 64 << 20
_MOST_DIFFERENCES_SHOWN = 5
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, RecursionError, OverflowError)


@dataclass(frozen=True)
class Place:
    what: str  # such as "experiment"
    path: Path  # its folder, or its one file
    description: Path  # the file that is there once the work has begun; for a single file, `path` again

    def check(self, resume: bool) -> bool:
        """Whether there is work here to go on with. Raises if the place does not suit. Changes nothing."""
        if self.description.is_file():
            if not resume:
                found = "exists" if self._kind == "file" else f"holds {self._one}"
                raise InputError(
                    f"{self.path} already {found}; add --resume to go on with it, or name a new {self._kind}"
                )
            return True
        if resume and not self.path.exists():
            raise InputError(
                f"there is no {self._kind} {self.path} to resume; leave out --resume to start it"
            )
        if self.path.exists() and self.path.is_dir() != (self._kind == "folder"):
            raise InputError(f"{self.path} is not a {self._kind}; name a new {self._kind}")
        if not is_empty(self.path):
            raise InputError(f"{self.path} is not empty, and holds no {self.what}; name a new {self._kind}")
        return False

    @contextmanager
    def claimed(self, resume: bool) -> Iterator[bool]:
        """Keep other runs out, and yield what `check` says. A new folder that stays empty is removed."""
        self.check(resume)
        with holding(self.path) if self._kind == "folder" else holding_file(self.path):
            yield self.check(resume)  # again, since another run may have come and gone

    def require_same(self, differences: Iterable[str], remedy: str | None = None) -> None:
        """Raise if there are any differences between the stored work and that which is asked for."""
        if shown := "; ".join(islice(differences, _MOST_DIFFERENCES_SHOWN)):
            remedy = remedy or f"Resume it as it was begun, or name a new {self._kind}"
            raise InputError(f"cannot resume {self.path}: {shown}. {remedy}")

    @property
    def _kind(self) -> str:
        return "file" if self.description == self.path else "folder"

    @property
    def _one(self) -> str:
        return f"{'an' if self.what[0] in 'aeiou' else 'a'} {self.what}"


def differences(
    stored: Mapping[str, Any], asked: Mapping[str, Any], defaults: Mapping[str, Any] = {}
) -> Iterator[str]:
    """Each setting that differs, in words. A setting that one side lacks has its default there."""
    for key in {**asked, **stored}:
        was, now = (settings.get(key, defaults.get(key)) for settings in (stored, asked))
        if was == now:
            continue
        if "sha256:" in str(was) and "sha256:" in str(now):
            yield f"{key} has changed, as its fingerprint shows"
        else:
            yield f"{key} was {quoted(was, 200)} and is now {quoted(now, 200)}"


def read_description(
    path: Path,
    newest: int,
    parse: Callable[[Description], T],
    migrations: Migrations | None = None,
    remedy: str = "use a whole copy",
) -> T:
    """As `parse_description`, of a JSON file."""
    stored = None
    with path.open("rb") as file, suppress(*_DAMAGE):
        stored = json.loads(file.read(_LARGEST_DESCRIPTION))
    return parse_description(stored, path, newest, parse, migrations, remedy)


def parse_description(
    stored: Any,
    path: Path,
    newest: int,
    parse: Callable[[Description], T],
    migrations: Migrations | None = None,
    remedy: str = "use a whole copy",
) -> T:
    """Bring what was read from `path` up to the newest format, and parse it.

    Neither `parse` nor a migration need check anything: whatever they stumble on is reported as damage.
    """
    if not isinstance(stored, dict) or "format" not in stored:
        raise InputError(f"{path} is damaged; {remedy}")
    try:
        oldest = check_format(stored["format"], newest, "file")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    try:
        for number in range(oldest, newest):
            if migrations and number in migrations:
                stored = migrations[number](stored)
        return parse(stored | {"format": newest})
    except _DAMAGE as error:
        cause = f": {error}" if isinstance(error, InputError) else ""
        raise InputError(f"{path} is damaged{cause}; {remedy}") from None
