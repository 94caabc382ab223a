"""A TOML file, and the line on which a key stands."""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from fantan.support.errors import InputError, printable
from fantan.support.parsing import fold
from fantan.support.text import place, read_small_file

LONGEST_LINE = 4096
LARGEST_CONFIG = 100_000  # characters
DEEPEST_NESTING = 16

_HOW_TO_WRITE = """Write name = value once for each name: "text" in straight quotes, a path as 'C:\\bots', \
numbers as 10_000 or 0.5, true or false, and a { table } on one line."""
_ENDINGS = ("", "]", "]}", '"""', "'''")  # of a value that takes several lines


class WrittenFloat(float):
    """A TOML float that remembers its digits, since `10.000` may have meant ten thousand."""

    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = str(text)
        return number

    def __repr__(self) -> str:
        return self.text


class TomlFile:
    """A parsed file that remembers its text."""

    def __init__(self, path: Path) -> None:
        lines = read_small_file(path, LONGEST_LINE, LARGEST_CONFIG)
        self.path, self._lines = path, lines
        try:
            self.values = tomllib.loads("\n".join(lines), parse_float=WrittenFloat)
            is_too_deep = _depth(self.values) > DEEPEST_NESTING
        except RecursionError:
            is_too_deep = True
        except tomllib.TOMLDecodeError as error:
            cause, _, at = str(error).rpartition(" (at ")
            number = int(found[1]) if (found := re.match(r"line (\d+)", at)) else len(lines)
            shown = printable(lines[number - 1].strip()[:100])
            raise InputError(
                f"{place(path, number)}: this is not TOML ({cause[:100]})\n    {shown}\n{_HOW_TO_WRITE}"
            ) from None
        if is_too_deep:
            raise InputError(f"{place(path)}: nest at most {DEEPEST_NESTING} deep")

    def place_of(self, keys: Sequence[object]) -> str:
        """The file, and the line that sets these keys, or as many of them as it has.

        tomllib keeps no line numbers, so this finds the shortest start of the file that has the keys.
        """
        written = _as_written(keys, self.values)

        def has_them(count: int) -> bool:
            return _as_written(written, _parsed_start(self._lines[:count])) == written

        return place(self.path, bisect_left(range(len(self._lines)), True, key=has_them) or None)


def _as_written(keys: Sequence[object], value: Any) -> list[object]:
    """As many of the keys as lead into the value, spelt as it spells them."""
    if not keys or not isinstance(value, dict | list):
        return []
    entries = value if isinstance(value, dict) else dict(enumerate(value))
    for key in (keys[0], *entries):
        if key in entries and fold(str(key)) == fold(str(keys[0])):
            return [key, *_as_written(keys[1:], entries[key])]
    return []


def _parsed_start(lines: list[str]) -> dict[str, Any]:
    for ending in _ENDINGS:
        with suppress(tomllib.TOMLDecodeError):
            return tomllib.loads("\n".join([*lines, ending]))
    return {}


def _depth(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)
