"""Making TOML of text that is nearly so. What stands inside a string is never changed."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from itertools import pairwise

from fantan.support.parsing import tidy

_STRAIGHT_QUOTES = str.maketrans("“”„‘’", '"""\'\'')
# A long string that is left open takes the rest of the file, so that no text is scanned twice.
_LONG = r"""
    "{3} (?: [^"\\] | \\[\s\S] | "(?!"") )*+ (?: "{3,5} | \\?\Z )
  | '{3} (?: [^'] | '(?!'') )*+ (?: '{3,5} | \Z )
  | [“”„]{3} [\s\S]*? (?: [“”„"]{3} | \Z )
"""
_SHORT = r"""
    " (?: [^"\\\n] | \\. )*+ "
  | ' [^'\n]*+ '
  | [“”„] (?: [^"“”„\\\n] | \\. )*+ ["“”„]
  | [‘’] (?: [^'‘’\n] | (?<=\w)’(?=\w) )*+ ['‘’]
"""
_LONG_STRINGS = re.compile(rf"({_LONG}) | {_SHORT} | \#.*", re.VERBOSE)
_SHORT_STRINGS = re.compile(rf"({_SHORT}) | \#.*", re.VERBOSE)
_BARE_SETTING = re.compile(r"""([^=#"'“”„‘’]+)=\s*+([^][{}=#"'“”„‘’][^][{}=#"]*)(?:\s#.*)?""")
_WORD = re.compile(r"""\s*+(?:"[^"]*+"|#.*|([^][{}=,#"']++))""")
_LONG_MARK, _SHORT_MARK = "\ud800", "\ud801"  # half characters, which no decoded file holds


def repaired(text: str) -> str:
    """The text with straight quotes, quotes round bare text, and each `{ table }` on its first line.

    The other lines keep their numbers.
    """
    return _sparing(_LONG_STRINGS, _LONG_MARK, text, lambda rest: "\n".join(map(_line, _whole_lines(rest))))


def without_long_strings(text: str) -> str:
    """The text with each multi-line string emptied, so that what is left can be read a line at a time."""
    return _LONG_STRINGS.sub(lambda found: '""' + "\n" * found[1].count("\n") if found[1] else found[0], text)


def without_short_strings(line: str) -> str:
    """The line without its strings and its comment."""
    return _SHORT_STRINGS.sub("", line)


def _sparing(strings: re.Pattern[str], mark: str, text: str, mend: Callable[[str], str]) -> str:
    """Mend the text while numbered stand-ins take the place of its strings."""
    spared: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        if not (string := found[1]):
            return found[0]
        if string[0] not in "\"'":
            quotes = string[0].translate(_STRAIGHT_QUOTES) * (3 if mark == _LONG_MARK else 1)
            string = quotes + string[len(quotes) : -len(quotes)] + quotes
        spared.append(string)
        return f'"{mark}{len(spared) - 1}"'

    return re.sub(
        f'"{mark}([0-9]+)"', lambda found: spared[int(found[1])], mend(strings.sub(set_aside, text))
    )


def _whole_lines(text: str) -> Iterator[str]:
    """Python's TOML allows no line break within braces. The lines that are moved up leave empty ones."""
    held: list[str] = []
    depth = 0
    for line in text.split("\n"):
        held.append(line)
        code = without_short_strings(line)
        depth += code.count("{") - code.count("}")
        if depth <= 0:
            yield from [_joined(held), *[""] * (len(held) - 1)] if held[1:] else held
            held, depth = [], 0
    yield from held


def _joined(lines: list[str]) -> str:
    """With a comma between two entries, and none after the last."""
    uncommented = (_SHORT_STRINGS.sub(lambda found: found[1] or "", line) for line in lines)
    parts = [part for line in uncommented if (part := line.strip(" \t,"))]
    return parts[0] + "".join(
        (" " if before[-1] in "{[=" or part[0] in "}]" else ", ") + part for before, part in pairwise(parts)
    )


def _is_toml(text: str) -> bool:
    try:
        tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError):
        return False
    return True


def _is_line_of_toml(line: str) -> bool:
    return any(map(_is_toml, (line, f"list = [{line}\n]", f"list = [{line}", f"{line}\n]")))


def _line(line: str) -> str:
    if _is_line_of_toml(line):
        return line
    if bare := _BARE_SETTING.fullmatch(line):  # whole, so that commas stay inside
        return f"{_key(tidy(bare[1]))} = {_value(bare[2])}"
    mended = _sparing(_SHORT_STRINGS, _SHORT_MARK, line, _with_quoted_words)
    if _is_line_of_toml(mended):
        return mended
    # A string may have begun with a straight quote and ended with a curly one.
    return _sparing(_SHORT_STRINGS, _SHORT_MARK, line.translate(_STRAIGHT_QUOTES), _with_quoted_words)


def _with_quoted_words(line: str) -> str:
    key, equals, value = tidy(line).partition("=")
    if not equals:
        return key

    def quote(word: re.Match[str]) -> str:
        is_cut_number = word[1] and re.fullmatch(r"0[0-9]+\s*", word[1])  # [0,02] must not pass for 0 and 2
        return _value(word[1]) if word[1] and not is_cut_number else word[0]

    return f"{_key(key)}= {_WORD.sub(quote, value)}"


def _key(key: str) -> str:
    if _is_toml(f"{key}= 0") or re.search(r"""["'\\[]""", key):
        return key
    return ".".join(f'"{part.strip()}"' for part in key.split("."))


def _value(text: str) -> str:
    plain = tidy(text)
    if plain.lower() in ("true", "false"):
        return plain.lower()
    return (
        plain if not plain or _is_toml(f"value = {plain}") else json.dumps(text.strip(), ensure_ascii=False)
    )
