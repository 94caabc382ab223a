"""The sheet of a one-round game, played many times. It is found by the players' names."""

import re
from itertools import pairwise
from typing import NamedTuple

from fantan.app.sheet.cells import Cell, Grid, Row, is_date, number, readings, turned
from fantan.app.sheet.headings import ROUND_WORDS, Headings, Role, round_number
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import fold
from fantan.support.text import FilePath, place

_NAME = 0  # the column of the names, once each player has a row
_REMEDY = "write the players' names in the first row, and number the rounds in a first column headed Round"


class _Reading(NamedTuple):
    names: int
    captions: list[Row]  # such as the rounds' numbers and their dates
    lines: list[Row]  # the players, and any sums

    @property
    def numbers(self) -> Row:
        """The rounds' numbers, if they have any."""
        rows = ({at: cell for at, cell in row.items() if round_number(cell.text)} for row in self.captions)
        return max(rows, key=len, default={})


def read_repeated(path: FilePath, headings: Headings) -> Grid:
    """A row for each player, under a header in which every round that was played is `Round N`."""
    found = [it for table in readings(path) if (it := _reading(table, headings))]
    if not found:
        raise InputError(f"{place(path)}: found no players with points; {_REMEDY}")
    best = max(found, key=lambda it: (bool(it.numbers), it.names))
    if not best.numbers:
        _refuse_doubt(path, best, found)
    return Grid(_header(best, headings), best.lines)


def _reading(table: list[Row], headings: Headings) -> _Reading | None:
    """From the row with the most names that have numbers below them."""
    lowest = {at: index for index, row in enumerate(table) for at in row if re.match(r"\W*\d", row[at].text)}
    named = (
        ([at for at, cell in row.items() if lowest.get(at, 0) > index and _is_name(cell, headings)], index)
        for index, row in enumerate(table)
    )
    columns, top = max(named, key=lambda it: (len(it[0]), it[1]), default=([], 0))
    if len(columns) < 2:
        return None
    lines = turned(table[top:])
    first = next(at for at, line in enumerate(lines) if line.get(_NAME) is table[top][min(columns)])
    if first and _NAME not in lines[first - 1] and not _counts_up(lines[first - 1]):
        first -= 1  # these are points, of a player with no name
    reading = _Reading(len(columns), lines[:first], [])
    for line in lines[first:]:
        is_caption = _NAME in line and _is_caption(line[_NAME], headings)
        (reading.captions if is_caption else reading.lines).append(line)
    return reading


def _is_caption(cell: Cell, headings: Headings) -> bool:
    return headings.is_date(cell.text) or fold(cell.text[:100]).rstrip(".:") in ROUND_WORDS


def _is_name(cell: Cell, headings: Headings) -> bool:
    text = cell.text[:100]
    is_numbered_player = headings.of(text) is Role.NAME and any(map(str.isdigit, text))  # as on a blank sheet
    is_other = headings.of(text) or _is_caption(cell, headings) or is_date(text)
    return is_numbered_player or (any(map(str.isalpha, text)) and not is_other)


def _is_sum(cell: Cell | None, headings: Headings) -> bool:
    return cell is not None and headings.of(cell.text) is Role.SUM


def _numbers(line: Row) -> list[int]:
    return [amount for cell in line.values() if (amount := number(cell.text)) is not None]


def _counts_up(line: Row) -> bool:
    return all(later == earlier + 1 > 1 for earlier, later in pairwise(_numbers(line)))


def _refuse_doubt(path: FilePath, best: _Reading, found: list[_Reading]) -> None:
    first, numbers = best.lines[0], _numbers(best.lines[0])
    if _NAME in first and numbers[:2] == [1, 2] and _counts_up(first):
        doubt = f"{quoted(first[_NAME].text)} may be a player, or head the rounds' numbers"
        raise InputError(f"{place(path, first[_NAME].line)}: {doubt}; {_REMEDY}")
    if len(found) > 1:
        raise InputError(f"{place(path)}: the players may be the rows or the columns; {_REMEDY}")


def _header(reading: _Reading, headings: Headings) -> Row:
    """Where some rounds are numbered, only those count. One in which nobody has anything is yet to come."""
    captions = [(at, cell) for row in reading.captions for at, cell in row.items() if not is_date(cell.text)]
    sums = {at: cell for at, cell in captions if _is_sum(cell, headings)}
    players = [line for line in reading.lines if not _is_sum(line.get(_NAME), headings)]
    played = {at: it for line in players for at, it in line.items() if number(it.text) is not None}
    rounds = sorted(played.keys() - sums.keys())
    if numbers := reading.numbers:
        names = {at: f"Round {round_number(numbers[at].text)}" for at in rounds if at in numbers}
    else:
        names = {at: f"Round {count}" for count, at in enumerate(rounds, 1)}
        if len(rounds) > 2 and all(_ends_in_its_sum(line, rounds) for line in players):
            names[rounds[-1]] = "Sum"
    others = {at: cell for at, cell in captions if not round_number(cell.text)}
    named = {at: Cell(text, played[at].line) for at, text in names.items()}
    return others | sums | named | {_NAME: Cell("Name", min(reading.lines[0].values()).line)}


def _ends_in_its_sum(line: Row, rounds: list[int]) -> bool:
    *earlier, last = (number(line[at].text) or 0 if at in line else 0 for at in rounds)
    return last == sum(earlier)
