"""An agent's files, packed so that a worker which lacks them can unpack a copy."""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from fantan.support.errors import InputError
from fantan.support.files import write_atomically

LARGEST_CARRIED = 64 << 20


class SetupError(InputError):
    """An agent cannot be set up as it was entered. That is no fault of its own, so it stops the run."""


@dataclass(frozen=True)
class PackedFile:
    path: Path = field(compare=False)
    digest: str
    content: bytes | None = field(compare=False, repr=False)  # None if too large to carry

    @property
    def is_in_place(self) -> bool:
        """Whether this machine has the same content at the same path."""
        return digest_of(self.path) == self.digest


def pack(path: Path, room: int = LARGEST_CARRIED) -> PackedFile:
    if path.stat().st_size > room:
        return PackedFile(path, _digest_now(path), None)
    content = path.read_bytes()
    return PackedFile(path, hashlib.sha256(content).hexdigest(), content)


def digest_of(path: Path) -> str | None:
    """None if the file cannot be read. It is read again only once it has been written to."""
    try:
        return _digest_now(path)
    except (OSError, ValueError):
        return None


def _digest_now(path: Path) -> str:
    status = path.stat()
    return _digest(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=8_192)
def _digest(path: Path, stamp: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def unpack(files: Sequence[PackedFile]) -> Callable[[Path], Path]:
    """Where each of these files, or a folder around it, is found here with the content that was packed.

    Unless all are in place, they are copied into a private folder that stands for the root of the disk.
    """
    if all(file.is_in_place for file in files):
        return lambda path: path
    name = hashlib.sha256("".join(file.digest for file in files).encode()).hexdigest()[:16]
    root = Path(_private_folder(os.getpid()).name, name)

    def copy_of(path: Path) -> Path:
        return root.joinpath(*path.parts[1:])

    for file in files:
        if file.content is None and not file.is_in_place:
            raise SetupError(
                f"an agent's files are carried only up to {LARGEST_CARRIED >> 20} MB, so keep {file.path} "
                "unchanged, at that path, on every worker"
            )
        if not (copy := copy_of(file.path)).exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            if file.content is None:
                copy.symlink_to(file.path)
            else:
                write_atomically(copy, file.content)
                copy.chmod(0o700)
    return copy_of


@cache
def _private_folder(process: int) -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="fantan-agents-")
