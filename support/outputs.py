"""An output replaces only an earlier output that nobody has changed since, so no other work is ever lost.

Each output's size and time are noted in the user's cache folder. A file with no such note is refused: a bot,
a person's records, a run's own files. Pass the user's paths to `check_outputs` before the work starts, and
write them with `save_output` or `open_output`; or inside `as_output`, where other code opens the file.
"""

import hashlib
import os
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from fantan.support.errors import InputError
from fantan.support.files import encoded, replacing
from fantan.support.paths import absolute_path, is_stream, real_path, refuse_folder
from fantan.support.text import FilePath

Paths = Iterable[FilePath | None]


def check_outputs(
    *outputs: FilePath | None,
    updated: Paths = (),
    inputs: Paths = (),
    folder: FilePath | None = None,
    own: Collection[str] = (),
    policy: bool = False,
) -> None:
    """Raise unless each output can be written, and would replace nothing but an earlier output.

    `updated` are files that the job adds to or goes on with, and so reads and checks itself. No two of all
    these may be one file, or one of the `inputs`. `folder` is the run folder that the same job fills with the
    files named in `own`; it need not exist yet. With `policy` the outputs are policies, which replace only
    policies. None is passed over, and so is an input that is no file.
    """
    inputs = list(inputs)
    made = [] if folder is None else [real_path(folder), *real_path(folder).parents]
    taken = {_spelling(path) for path in (*made, *(made[0] / name for name in own if made))}
    for given, is_replaced in (*((it, True) for it in outputs), *((it, False) for it in updated)):
        if given is None:
            continue
        refuse_folder(absolute_path(given), given)
        if is_stream(absolute_path(given)):
            continue
        target = real_path(given)
        if _spelling(target) in taken:
            raise InputError(f"{given} is named for two outputs; give each a file of its own")
        taken.add(_spelling(target))
        if any(_is_same_file(target, path) for path in inputs if path):
            raise InputError(f"{given} is an input, and an output would replace it; name another file")
        if is_replaced and not _is_replaceable(target, policy):
            raise InputError(
                f"{given} holds other work, and an output would replace it; name another file, or delete it"
            )
        if target.parent not in made or target.parent.exists():
            _check_writable(target, given)


@contextmanager
def as_output(path: FilePath, inputs: Paths = (), policy: bool = False) -> Iterator[None]:
    """Check a file that the user named, let the block write it, and note it as an output."""
    check_outputs(path, inputs=inputs, policy=policy)
    target, is_file = real_path(path), not is_stream(absolute_path(path))
    yield
    if is_file:
        with suppress(OSError, RuntimeError):  # with no home folder for its note, the file is only safer
            _note_file(target).parent.mkdir(parents=True, exist_ok=True)
            _note_file(target).write_bytes(_note(target, policy))


@contextmanager
def open_output(path: FilePath, inputs: Paths = (), policy: bool = False) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of one that the user named once the block ends well."""
    target = absolute_path(path)
    with as_output(path, inputs, policy), replacing(path) as file:
        yield file
        check_outputs(target, policy=policy)  # again, since a person may have saved work there meanwhile


def save_output(path: FilePath, content: bytes | str, inputs: Paths = (), policy: bool = False) -> None:
    """Check and write a file that the user named. One that holds just this already is left as it is."""
    data, target = encoded(content), absolute_path(path)
    with suppress(OSError):
        if not is_stream(target) and target.stat().st_size == len(data) > 0 and target.read_bytes() == data:
            return
    with open_output(path, inputs, policy) as file:
        file.write(data)


def _note_file(target: Path) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "fantan" / "outputs" / hashlib.sha256(os.fsencode(_spelling(target))).hexdigest()


def _note(target: Path, policy: bool) -> bytes:
    status = target.stat()
    return f"{'policy' if policy else 'report'} {status.st_size} {status.st_mtime_ns}".encode()


def _is_replaceable(target: Path, policy: bool) -> bool:
    if not os.path.exists(target) or target.stat().st_size == 0:  # noqa: PTH110 (never raises)
        return True
    try:
        return _note_file(target).read_bytes() == _note(target, policy)
    except (OSError, RuntimeError):
        return False


def _is_same_file(target: Path, other: FilePath) -> bool:
    try:
        return target.samefile(os.path.expanduser(other))  # noqa: PTH111 (never raises)
    except (OSError, ValueError):
        return False


def _check_writable(target: Path, shown: FilePath) -> None:
    try:
        tempfile.TemporaryFile(dir=target.parent, prefix=".", suffix=".partial").close()
        if target.exists() and sys.platform == "win32":  # which replaces no file that Excel has open
            target.open("r+b").close()
    except OSError as error:
        raise InputError(f"cannot write {shown}: {error.strerror}") from None


def _spelling(path: Path) -> str:
    return str(path).casefold() if sys.platform in ("win32", "darwin") else str(path)
