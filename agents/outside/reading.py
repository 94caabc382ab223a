"""Noting the files that a user's Python code reads while it loads, such as its weights."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

_OPENED: ContextVar[list[str] | None] = ContextVar("opened", default=None)
_CODE = (".py", ".pyc")


@contextmanager
def noting_reads(found: set[Path], folder: Path) -> Iterator[None]:
    """Add to `found` the data that the block reads from this folder or the working one."""
    _listen()
    opened: list[str] = []
    folders, before = (folder, Path.cwd()), _OPENED.set(opened)
    try:
        yield
    finally:
        _OPENED.reset(before)
    found.update(path for path in map(Path, set(opened)) if any(_is_data(path, it) for it in folders))


def _is_data(path: Path, folder: Path) -> bool:
    if not path.is_relative_to(folder) or path.suffix in _CODE or folder == folder.parent:
        return False
    parts = path.relative_to(folder).parts
    is_library = "site-packages" in parts or path.is_relative_to(Path(__file__).parents[2] / "agents")
    return not (is_library or any(part.startswith((".", "__pycache__")) for part in parts)) and path.is_file()


@cache
def _listen() -> None:
    """Python cannot remove an audit hook, so there is one, from the first bot on."""

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (opened := _OPENED.get()) is not None:
            path, _, flags = arguments
            if not isinstance(path, int) and not flags & (os.O_WRONLY | os.O_RDWR):
                opened.append(os.path.abspath(os.fsdecode(path)))  # noqa: PTH100 (without `..`)

    sys.addaudithook(note)
