"""A file of records, cut into the JSON of each game."""

import json
import re
from collections.abc import Iterator
from typing import Any

from fantan.support.errors import InputError, quoted
from fantan.support.parsing import warn
from fantan.support.text import FilePath, read_lines

LONGEST_RECORD = 4_000_000  # characters; the longest game that the rules allow takes about a tenth
DEEPEST_NESTING = 32

_COMMENT_STARTS = ("#", "//", "%", ";")
_LOST_LINE_END = re.compile(
    r'\0+|(?<=\})[^,]?(?=\{"format")'
)  # zeros that a crash left, or two games in a row
_LIST_ITEM = re.compile(r"[^\s,\]]")
_STRINGS = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?')
_BRACKETS = re.compile(r"[][{}]")


def record_texts(path: FilePath) -> Iterator[tuple[int, str]]:
    """Each game's first line number and its text, not yet parsed, and so sound or not.

    A game is one line; but a line that is a lone bracket begins one that was saved with indentation.
    """
    lines = read_lines(path, LONGEST_RECORD)
    for first, line in lines:
        if line.strip() in ("{", "["):
            yield from _unlisted(first, _indented(line, lines))
        elif not line.lstrip().startswith(_COMMENT_STARTS):
            for text in filter(str.strip, _LOST_LINE_END.split(line)):
                yield from _unlisted(first, text)


def _indented(first: str, lines: Iterator[tuple[int, str]]) -> str:
    block, size, depth = [first], len(first), 1
    for _, line in lines:
        block.append(line)
        size += len(line) + 1
        depth += sum(1 if sign in "{[" else -1 for sign in _brackets(line))
        if depth <= 0 or size > LONGEST_RECORD:
            break
    return "\n".join(block)


def _unlisted(line: int, text: str) -> Iterator[tuple[int, str]]:
    """The text, or each of its items if it is a JSON list. From where a list breaks, the rest is one item."""
    if not re.match(r"\s*\[\s*\{", text) or len(text) > LONGEST_RECORD:
        yield line, text
        return
    start, end = 0, text.index("[") + 1
    while item := _LIST_ITEM.search(text, end):
        line += text.count("\n", start, item.start())
        start = item.start()
        try:
            end = json.JSONDecoder().raw_decode(text, start)[1]
        except (ValueError, RecursionError):
            end = len(text)
        yield line, text[start:end]


def _brackets(text: str) -> list[str]:
    return _BRACKETS.findall(_STRINGS.sub("", text))


def parse_json(text: str) -> Any:
    if len(text) > LONGEST_RECORD:
        raise InputError(f"a record may have at most {LONGEST_RECORD:,} characters; write one game a line")
    if text.count("[") + text.count("{") > DEEPEST_NESTING:
        depth = 0
        for sign in _brackets(text):
            depth += 1 if sign in "{[" else -1
            if depth > DEEPEST_NESTING:
                raise InputError(f"a record may be nested at most {DEEPEST_NESTING} deep")
    try:
        return _DECODER.decode(text.lstrip("\ufeff").strip())
    except json.JSONDecodeError as error:
        at = f"column {error.colno}" if error.lineno == 1 else f"line {error.lineno} of the record"
        if error.pos >= len(error.doc) or error.msg.startswith("Unterminated"):
            raise InputError("the record is cut short; each game must be whole on one line") from None
        raise InputError(
            f"this is not JSON ({error.msg.removesuffix(' at')} at {at}); write one game a line"
        ) from None
    except InputError:
        raise
    except ValueError:
        raise InputError("the record holds a number that is too long") from None


def _without_twins(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise InputError(f"the key {quoted(key)} is given twice")
        table[key] = value
    return table


def _whole_if_it_is(text: str) -> int | float:
    """JSON has one kind of number, and some writers give 1 as 1.0."""
    number = float(text)
    if re.fullmatch(r"-?[1-9][0-9]{0,2}\.000", text):
        warn("a record has a number such as 1.000, which is read as 1; write thousands without a point")
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


_DECODER = json.JSONDecoder(object_pairs_hook=_without_twins, parse_float=_whole_if_it_is)
