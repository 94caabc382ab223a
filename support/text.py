"""Text files as editors and spreadsheets save them: any common encoding and line ending."""

import codecs
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fantan.support.errors import InputError

FilePath = str | os.PathLike[str]

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("fantan-windows-1252", _as_windows_1252)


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
    """Each line with its number, from 1. Bytes that are not UTF-8 are read as Windows-1252."""
    try:
        file = Path(path).expanduser().open("rb")
    except OSError as error:
        raise InputError(f"cannot read {place(path)}: {error.strerror}") from None
    except (ValueError, RuntimeError) as error:  # a null in the name, or ~nobody
        raise InputError(f"cannot read {place(path)}: {error}") from None
    with file:
        start = file.peek(4)
        if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
            raise InputError(f"{place(path)} is a workbook or an archive; save it as CSV, or unpack it")
        wide = next((encoding for mark, encoding in _MARKS if start.startswith(mark)), None)
        text = io.TextIOWrapper(file, wide or "utf-8", "replace" if wide else "fantan-windows-1252")
        for number, line in enumerate(iter(lambda: text.readline(longest_line + 1), ""), 1):
            line = line.removesuffix("\n")
            if "\0" in line:
                raise InputError(f"{place(path, number)}: this is not text; save the file as UTF-8")
            if len(line) > longest_line:
                raise InputError(
                    f"{place(path, number)}: a line may have at most {longest_line:,} characters"
                )
            yield number, line.lstrip("\ufeff").rstrip("\x1a")  # files joined together keep their marks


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
