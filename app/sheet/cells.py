"""A saved spreadsheet's cells, and which of them are the heading of a score sheet."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from fantan.app.sheet.headings import Headings
from fantan.engine.options import FEMKAMP_ROUNDS
from fantan.support.errors import InputError
from fantan.support.parsing import plain_number, tidy
from fantan.support.text import FilePath, place, read_small_file

LONGEST_LINE = 20_000
LARGEST_SHEET = 200_000  # characters

_EXPONENT = re.compile(r"-?[0-9](?:[.,][0-9]+)?E\+0[0-8]")
_MONTH = r"(?:jan|feb|mar|apr|ma[iyj]|jun|jul|aug|sep|o[ck]t|nov|de[cs])[a-z]*\.?"
_DAY = rf"\d{{1,4}}[./-] ?\d{{1,2}}(?!\d)|\d{{1,2}}[. -]+{_MONTH}|{_MONTH} \d{{1,2}},"
_WEEKDAY = r"(?:\w+da[gy]|m[aoå]n|tue|ti[rs]|wed|ons|thu|tors?|fr[ei]|sat|sun|[ls][øö][rn])\.?,? "
_DATE = re.compile(rf"(?:{_WEEKDAY})?(?:{_DAY})[\d .,/:tz+-]*(?:[ap]m)?")  # then a year or a time, if any


class Cell(NamedTuple):
    text: str
    line: int


Row = dict[int, Cell]  # by column, without the empty cells


class Grid(NamedTuple):
    header: Row
    rows: list[Row]  # those below the header


def readings(path: FilePath) -> Iterator[list[Row]]:
    """The file's table by each separator, as it stands and turned."""
    lines = read_small_file(path, LONGEST_LINE, LARGEST_SHEET)
    for separator in ";,\t|":
        rows = _rows(path, lines, separator)
        yield from (rows, turned(rows))


def read_femkamp(path: FilePath, headings: Headings) -> Grid:
    """The reading that puts the most rounds' names in one row."""
    most, grid = 0, None
    for table in readings(path):
        for index, row in enumerate(table):
            rounds = _rounds_named(row, headings)
            if rounds > most and len(row) + min(row) > 1:  # alone in the corner, it is a title
                most, grid = rounds, (table, index)
    if grid is None:
        is_usual = set(headings.rounds) <= set(FEMKAMP_ROUNDS)
        names = "Pass;Kløver;Damer;Fan Tan;Grand" if is_usual else ";".join(headings.rounds)[:200]
        raise InputError(
            f"{place(path)}: no row names the rounds; write a header such as Name;{names}, "
            "or name another game with --game"
        )
    table, index = grid
    return Grid(table[index], table[index + 1 :])


def _rounds_named(row: Row, headings: Headings) -> int:
    """A contract counts no more often than it is played, since its name may be a number."""
    kinds = Counter(kind for cell in row.values() if isinstance(kind := headings.of(cell.text), str))
    return sum(
        times if kind in FEMKAMP_ROUNDS else min(times, headings.rounds.count(kind))
        for kind, times in kinds.items()
    )


def is_date(text: str) -> bool:
    """Whether the text looks like `2026-04-03`, `3.4.26` or `3. april`. Which day it is does not matter."""
    return bool(_DATE.fullmatch(tidy(text[:100]).casefold()))


def number(text: str) -> int | None:
    """A whole number as spreadsheets show one: -5, −5, (5), 5-, -5,00, or a dash for 0."""
    if re.search(r"[0-9]\s+(?![0-9]{3}\b)[0-9]", text):  # two numbers, which are not one of two digits
        return None
    text = "".join(tidy(text).replace("—", "-").split()).lstrip("'=").strip('"')
    if text == "-":
        return 0
    found = re.fullmatch(r"([+(-]?)([0-9]{1,9})(?:[.,]00?)?([)-]?)", text)
    sign = {"": 1, "+": 1, "-": -1, "()": -1}.get(found[1] + found[3]) if found else None
    return sign * int(found[2]) if found and sign else None


def _rows(path: FilePath, lines: list[str], separator: str) -> list[Row]:
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    rows = []
    try:
        for texts in reader:
            cells = {column: _plain(text) for column, text in enumerate(texts) if tidy(text)}
            if cells:
                rows.append({column: Cell(text, reader.line_num) for column, text in cells.items()})
    except csv.Error as error:
        raise InputError(f"{place(path, reader.line_num)}: {error}; is a quote left open?") from None
    return rows


def _plain(text: str) -> str:
    """A cell on one line, and `2E+00` as `2`, whether it is a score or a round's number."""
    if _EXPONENT.fullmatch(tidy(text)):
        return plain_number(text, "a cell", is_whole=True)
    return " ".join(text.split())


def turned(rows: list[Row]) -> list[Row]:
    columns: dict[int, Row] = defaultdict(dict)
    for index, row in enumerate(rows):
        for column, cell in row.items():
            columns[column][index] = cell
    return [columns[column] for column in sorted(columns)]
