"""Text files as editors and spreadsheets save them: any common encoding and line ending."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fantan.support.errors import InputError

FilePath = str | os.PathLike[str]

_SAMPLE = 1 << 20  # bytes from which the encoding is told
_ARCHIVES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")


def place(path: FilePath, line: int | None = None) -> str:
    return os.fspath(path) if line is None else f"{os.fspath(path)}, line {line}"


@contextmanager
def blaming(where: str) -> Iterator[None]:
    """Put `where` in front of the message of any InputError."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{where}: {error}") from None


def read_lines(path: FilePath, longest_line: int) -> Iterator[tuple[int, str]]:
    """Each line with its number, from 1. A byte that does not fit the file's encoding is read as U+FFFD."""
    try:
        file = Path(path).expanduser().open("rb", buffering=_SAMPLE)
    except OSError as error:
        raise InputError(f"cannot read {place(path)}: {error.strerror}") from None
    except (ValueError, RuntimeError) as error:  # a null in the name, or ~nobody
        raise InputError(f"cannot read {place(path)}: {error}") from None
    assert isinstance(file, io.BufferedReader)
    with file:
        start = file.peek()
        if start.startswith(_ARCHIVES):
            raise InputError(f"{place(path)} is a workbook or an archive; save it as CSV, or unpack it")
        text = io.TextIOWrapper(file, _encoding(start), "replace")
        for number, line in enumerate(iter(lambda: text.readline(longest_line + 1), ""), 1):
            if number == 1 and "\0" in line[:8]:
                raise InputError(f"{place(path, 1)}: this is not text; save the file as UTF-8")
            line = line.removesuffix("\n").rstrip("\0\x1a")  # as a crash, or DOS, ends a file
            if len(line) > longest_line:
                raise InputError(
                    f"{place(path, number)}: a line may have at most {longest_line:,} characters"
                )
            yield number, line.lstrip("\ufeff\0")  # files joined together keep their marks


def _encoding(start: bytes) -> str:
    from charset_normalizer import from_bytes

    if len(start) > 4000:  # the start of a long file, or of a pipe, may end inside a character
        start = start.rstrip(bytes(range(128, 256))).ljust(len(start))
    # The threshold is lifted, since cards and JSON look like no language.
    found = from_bytes(
        start, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100, preemptive_behaviour=False
    ).best()
    return found.encoding if found else "utf_8"


def read_small_file(path: FilePath, longest_line: int, most_characters: int) -> list[str]:
    """All the lines of a file that has a limit on its size."""
    lines, size = [], 0
    for _, line in read_lines(path, longest_line):
        size += len(line) + 1
        if size > most_characters:
            raise InputError(f"{place(path)}: such a file may have at most {most_characters:,} characters")
        lines.append(line)
    return lines


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"
