"""Paths that keep their meaning when users' code changes the working folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fantan.support.errors import InputError, quoted
from fantan.support.text import FilePath


def absolute_path(path: FilePath) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"{quoted(path)} is not a file's name")
    return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111 (never raises)


def real_path(path: FilePath) -> Path:
    return Path(os.path.realpath(absolute_path(path)))  # `resolve` raises on a loop of links


def working_folder() -> Path | None:
    """None if it has been removed."""
    try:
        return Path.cwd()
    except OSError:
        return None


@contextmanager
def keeping_working_folder() -> Iterator[None]:
    """Come back to the working folder afterwards, wherever users' code went meanwhile."""
    home = working_folder()
    try:
        yield
    finally:
        if home and working_folder() != home:
            os.chdir(home)


@contextmanager
def starting_in(folder: Path | None) -> Iterator[None]:
    """Load users' code in the folder where it was named. It stays where it goes; otherwise nothing moves."""
    before = working_folder()
    if folder is None or before is None or before == folder:
        yield
        return
    os.chdir(folder)
    there = working_folder()  # spelt otherwise, if the path has a link or .. in it
    try:
        yield
    finally:
        if working_folder() == there:
            os.chdir(before)


def refuse_folder(path: Path, shown: FilePath) -> None:
    if os.path.isdir(path):  # noqa: PTH112 (never raises)
        raise InputError(f"cannot write {shown}: it is a folder")


def is_stream(path: Path) -> bool:
    """Whether this is a pipe, a device, or where standard output or error goes."""
    with suppress(OSError):
        return path.exists() and (not path.is_file() or standard_descriptor(path) is not None)
    return False


def standard_descriptor(path: Path) -> int | None:
    """1 or 2, if standard output or error goes to this file."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if (status := path.stat()).st_ino and os.path.samestat(status, os.fstat(descriptor)):
                return descriptor
    return None
