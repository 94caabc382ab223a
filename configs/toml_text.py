"""A TOML file, and the line on which a key stands."""

import re
import tomllib
from collections.abc import Sequence
from typing import Any, Self

from fantan.support.errors import InputError, printable
from fantan.support.parsing import fold
from fantan.support.text import FilePath, place, read_small_file

LONGEST_LINE = 4096
LARGEST_CONFIG = 100_000  # characters
DEEPEST_NESTING = 16

_HOW_TO_WRITE = """Write name = value once for each name: "text" in straight quotes, a path as 'C:\\bots', \
numbers as 10_000 or 0.5, true or false, and a { table } on one line."""
_LONG_STRING = re.compile(r"(\"{3}|'{3}).*?\1", re.DOTALL)
_HEADER_OR_KEY = re.compile(r"""\s*(\[*)((?:"[^"]*+"|'[^']*+'|[^]=#,"'])++)(?:=|\]+\s*(?:#|$))""")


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

    def __init__(self, path: FilePath) -> None:
        lines = read_small_file(path, LONGEST_LINE, LARGEST_CONFIG)
        self.path, self._text = path, "\n".join(lines)
        try:
            self.values = tomllib.loads(self._text, parse_float=WrittenFloat)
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
        """The file, and the line that sets this key or as much of its path as there is. tomllib keeps none.

        A number among the keys picks one entry of a list of `[[tables]]`.
        """
        names = [key for key in keys if isinstance(key, str)]
        wanted = [fold(name) for name in names]
        wanted_entry = next((key for key in keys if isinstance(key, int)), None)
        table: list[str] = []
        entry = -1
        best, best_line = (0, True), None
        lines = _LONG_STRING.sub(lambda found: "\n" * found[0].count("\n"), self._text).split("\n")
        for number, line in enumerate(lines, 1):
            found = _HEADER_OR_KEY.match(line)
            if not found or not (own := _key_path(found[2])):
                continue
            if found[1]:
                path = table = own
                entry += found[1] == "[[" and table == wanted[:1]
            else:
                path = table + own
            shared = min(len(path), len(wanted))
            match = shared, shared == 0 or names[shared - 1] in line  # of two spellings, the one at fault
            in_other_entry = entry >= 0 and wanted_entry not in (None, entry)
            if match > best and path[:shared] == wanted[:shared] and not in_other_entry:
                best, best_line = match, number
        return place(self.path, best_line)


def _depth(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)


def _key_path(text: str) -> list[str]:
    try:
        table, path = tomllib.loads(f"{text} = 0"), []
    except tomllib.TOMLDecodeError:  # a line within a list
        return []
    while isinstance(table, dict) and table:
        key, table = table.popitem()
        path.append(fold(key))
    return path
