"""Text files as editors and spreadsheets save them: any common encoding and line ending."""

import codecs
import io
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fantan.support.errors import InputError
from fantan.support.parsing import warn

FilePath = str | os.PathLike[str]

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


def read_lines(path: FilePath, longest_line: int, skips_zeros: bool = True) -> Iterator[tuple[int, str]]:
    """Each line with its number, from 1. Each is decoded by itself, so a bad byte harms no other line."""
    try:
        file = Path(path).expanduser().open("rb")
    except OSError as error:
        raise InputError(f"cannot read {place(path)}: {error.strerror}") from None
    except (ValueError, RuntimeError) as error:  # a null in the name, or ~nobody
        raise InputError(f"cannot read {place(path)}: {error}") from None
    with file:
        start = file.peek(4)
        if start.startswith(_ARCHIVES):
            raise InputError(f"{place(path)} is a workbook or an archive; save it as CSV, or unpack it")
        is_wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = io.TextIOWrapper(file, "utf-16" if is_wide else "latin-1", "replace")  # which keeps the bytes
        for number, line in enumerate(iter(lambda: text.readline(longest_line + 1), ""), 1):
            only_zeros = len(line) > longest_line and not line.strip("\0")  # which may never end
            if number == 1 and (only_zeros or line.strip("\0")[:8].count("\0") > 1):
                raise InputError(f"{place(path, 1)}: this is not text; save the file as UTF-8")
            if "\0" in line and not skips_zeros:
                raise InputError(f"{place(path, number)}: zero bytes, as a crash leaves them; mend the file")
            line = line.removesuffix("\n")
            if line != (line := line.strip("\0")):
                warn(f"skipped zero bytes, as a crash leaves them, in {place(path, number)}")
            if len(line) > longest_line:
                raise InputError(
                    f"{place(path, number)}: a line may have at most {longest_line:,} characters"
                )
            line = line if is_wide or line.isascii() else _decoded(line.encode("latin-1"))
            yield number, line.lstrip("\ufeff").rstrip("\x1a")  # files joined together keep their marks


def _decoded(line: bytes) -> str:
    from charset_normalizer import from_bytes

    found = from_bytes(line, cp_isolation=["utf_8", "cp1252"], threshold=math.inf, preemptive_behaviour=False)
    # Not `best()`, which looks for a language, and so reads `♠A` in UTF-8 as Windows-1252.
    return str(min(found, key=lambda it: it.encoding != "utf_8", default=line.decode(errors="replace")))


def read_small_file(path: FilePath, longest_line: int, most_characters: int) -> list[str]:
    """All the lines of a file that has a limit on its size, and that misleads if a part is lost."""
    lines, size = [], 0
    for _, line in read_lines(path, longest_line, skips_zeros=False):
        size += len(line) + 1
        if size > most_characters:
            raise InputError(f"{place(path)}: such a file may have at most {most_characters:,} characters")
        lines.append(line)
    return lines


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"
