"""A filled-in sheet: its players and points, checked and added up."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from difflib import get_close_matches
from itertools import groupby
from typing import Any

from fantan.app.sheet.cells import Row, is_date, number, read_femkamp
from fantan.app.sheet.headings import Headings, Role
from fantan.app.sheet.repeated import read_repeated
from fantan.app.sheet.wording import WORDINGS
from fantan.engine.options import MAX_PLAYERS, SPECS
from fantan.engine.rules import Rules, described
from fantan.engine.stakes import scores_by_sum
from fantan.engine.wording import title
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import fold, plain_number
from fantan.support.text import FilePath, blaming, place

SCORE_FORMAT = 1
_MOST_RUNS = 6  # of possible scores, in a note


class FilledSheet:
    """Reads and checks a file. The number of players is the file's; the other rules are as given."""

    def __init__(self, path: FilePath, rules: Rules) -> None:
        self._path = path
        self._known = Headings(rules)
        self._is_femkamp = "order" in rules
        self._header, rows = (read_femkamp if self._is_femkamp else read_repeated)(path, self._known)
        self.notes: list[str] = []  # what was passed over or looks wrong, but changes no total
        self._headings = {column: self._known.of(cell.text) for column, cell in self._header.items()}
        self._rounds = {column: kind for column, kind in self._headings.items() if isinstance(kind, str)}
        if self._is_femkamp:
            self._check_rounds(rules)
        rows = [row for row in rows if not self._known.is_date(row[min(row)].text)]
        scored = [row for row in rows if self._has_points(row)]
        self._dates = self._find_dates(scored)
        self._name_column = self._find_names(scored)
        self._players, sum_rows = self._sort_rows(scored)
        self.rules = self._with_players(rules)
        self.points = {name: self._read_points(name, row) for name, row in self._players.items()}
        self._note_unused(rows)
        for index, column in enumerate(self._rounds):
            self._check_column(column, [points[index] for points in self.points.values()])
        self._check_written_sums(sum_rows)

    @property
    def labels(self) -> list[str]:
        """The rounds as the file names them."""
        return [self._header[column].text for column in self._rounds]

    @property
    def totals(self) -> dict[str, int]:
        return {name: sum(points) for name, points in self.points.items()}

    @property
    def winners(self) -> list[str]:
        return [name for name, total in self.totals.items() if total == min(self.totals.values())]

    def as_dict(self) -> dict[str, Any]:
        return {
            "format": SCORE_FORMAT,
            "game": self.rules.game,
            "players": self.rules.players,
            "rules": self.rules.options,
            "rounds": list(self._rounds.values()),
            "points": self.points,
            "totals": self.totals,
            "winners": self.winners,
        }

    def _at(self, row: Row, column: int | None = None) -> str:
        cell = row[column] if column in row else row[min(row)]
        return place(self._path, cell.line)

    def _check_rounds(self, rules: Rules) -> None:
        found, due = Counter(self._rounds.values()), Counter(rules.rounds)
        for round in due - found:
            spellings = self._known.spellings(round)
            for column, cell in self._header.items():
                if not self._headings[column] and get_close_matches(fold(cell.text[:100]), spellings):
                    raise InputError(
                        f"{self._at(self._header, column)}: unknown round {quoted(cell.text)}; "
                        f"did you mean '{round}'{_also_called(round)}?"
                    )
        for round in (*(due - found), *(found - due)):
            raise InputError(
                f"{self._at(self._header)}: the header has {round}{_also_called(round)} "
                f"{found[round]} times, and the game {due[round]}; "
                "mend it, or give your rules with --game FILE or --rule order=..."
            )

    def _has_points(self, row: Row) -> bool:
        cells = [cell.text for column, cell in row.items() if column in self._rounds]
        return any(number(text) is not None or re.fullmatch(r"[0-9]+[.,][0-9]{3}", text) for text in cells)

    def _find_dates(self, rows: list[Row]) -> set[int]:
        """The columns that are headed as dates, or hold nothing else."""
        cells = [(column, cell.text) for row in rows for column, cell in row.items()]
        undated = {column for column, text in cells if not is_date(text)}
        headed = {column for column, cell in self._header.items() if self._known.is_date(cell.text)}
        return headed | {column for column, _ in cells} - undated

    def _find_names(self, rows: list[Row]) -> int:
        """The column headed as names; else the first with text, dates aside; else that before the rounds."""
        headed = [column for column, kind in self._headings.items() if kind is Role.NAME]
        with_text = {
            column
            for row in rows
            for column, cell in row.items()
            if not self._headings.get(column) and number(cell.text) is None and not is_date(cell.text)
        }
        return min(headed or with_text - self._dates or with_text or [min(self._rounds) - 1])

    def _sort_rows(self, rows: list[Row]) -> tuple[dict[str, Row], list[Row]]:
        players: dict[str, Row] = {}
        sum_rows = []
        for row in rows:
            name = (
                unicodedata.normalize("NFC", row[self._name_column].text) if self._name_column in row else ""
            )
            is_unnamed_sum = not name and players and self._adds_up(row, list(players.values()))
            if self._known.of(name) is Role.SUM or is_unnamed_sum:
                sum_rows.append(row)
            elif not name:
                raise InputError(
                    f"{self._at(row)}: these points have no name; put the names in a first column"
                )
            elif name in players:
                raise InputError(f"{self._at(row)}: {quoted(name)} is here twice; give each player one row")
            else:
                players[name] = row
        return players, sum_rows

    def _adds_up(self, row: Row, others: list[Row]) -> bool:
        return len(others) <= MAX_PLAYERS and all(
            number(row[column].text)
            == sum(number(other[column].text) or 0 for other in others if column in other)
            for column in row.keys() & self._rounds
        )

    def _note_unused(self, rows: list[Row]) -> None:
        for row in rows:
            name = row.get(self._name_column)
            if name and not self._has_points(row) and self._known.of(name.text) is not Role.SUM:
                self.notes.append(f"{self._at(row)}: {quoted(name.text)} has no points")
        used = {self._name_column, *self._dates, *(column for column, kind in self._headings.items() if kind)}
        for column in sorted({column for row in self._players.values() for column in row} - used):
            label = quoted(self._header[column].text) if column in self._header else "what has no heading"
            holder = next(row for row in (self._header, *self._players.values()) if column in row)
            if not self._is_femkamp and self._may_be_a_round(column):
                raise InputError(
                    f"{self._at(holder, column)}: these points have no round's number; "
                    "number them, or delete them if they are no round"
                )
            self.notes.append(f"{self._at(holder, column)}: {label} is not counted")

    def _may_be_a_round(self, column: int) -> bool:
        """Whether it holds numbers other than the totals, with no heading or with a round's check sum."""
        written = {name: number(row[column].text) for name, row in self._players.items() if column in row}
        points = {name: amount for name, amount in written.items() if amount is not None}
        if all(amount == self.totals[name] for name, amount in points.items()):
            return False
        check_sums = scores_by_sum(described(self.rules, self.rules.game))
        return column not in self._header or sum(points.values()) in check_sums

    def _with_players(self, rules: Rules) -> Rules:
        low, high, _ = SPECS[rules.game]
        if not low <= len(self._players) <= high:
            seats = f"{low} to {high}" if low < high else low
            raise InputError(
                f"{place(self._path)}: {title(rules.game)} is for {seats} players, and this sheet has points "
                f"for {len(self._players)}; write each player's name and points"
            )
        with blaming(place(self._path)):  # a contract may not suit that many
            return Rules.from_options(rules.game, len(self._players), rules.options)

    def _read_points(self, name: str, row: Row) -> list[int]:
        points = []
        for column in self._rounds:
            what = f"{self._at(row, column)}: {quoted(name)} has"
            label = self._header[column].text
            if column not in row and not self._may_be_empty(column):
                raise InputError(f"{what} nothing for {label}; write the points, or 0")
            amount = number(row[column].text) if column in row else 0
            if amount is None:
                plain_number(row[column].text, f"{self._at(row, column)}: {label}", is_whole=True)  # 1.000
                raise InputError(f"{what} {quoted(row[column].text)} for {label}; write a whole number")
            points.append(amount)
        return points

    def _scores_by_sum(self, column: int) -> dict[int, Collection[int]]:
        return scores_by_sum(described(self.rules, self._rounds[column]))

    def _may_be_empty(self, column: int) -> bool:
        """An empty cell is 0 only where a check sum will show whether that is so."""
        by_sum = self._scores_by_sum(column)
        is_unplayed = not any(column in row for row in self._players.values())
        return bool(by_sum) and not (is_unplayed and 0 in by_sum and any(map(any, by_sum.values())))

    def _check_column(self, column: int, points: list[int]) -> None:
        round, label = self._rounds[column], self._header[column].text
        by_sum, total = self._scores_by_sum(column), sum(points)
        if by_sum and total not in by_sum:
            hint = "; its points have the wrong sign" if -total in by_sum else ""
            named = f"{label} ({round})" if self._is_femkamp and fold(label) != fold(round) else label
            sums = ", or after a sweep to ".join(map(str, by_sum)) + "," * (len(by_sum) > 1)
            raise InputError(
                f"{place(self._path)}: {named} adds up to {total}, "
                f"but should add up to {sums} with {len(points)} players{hint}"
            )
        never_negative = described(self.rules, round).extremes[0] == 0
        for (name, row), amount in zip(self._players.items(), points, strict=True):
            if amount not in by_sum[total] if by_sum else amount < 0 and never_negative:
                when = f" when it adds up to {total}" * (len(by_sum) > 1)
                self.notes.append(
                    f"{self._at(row, column)}: {label} cannot give {quoted(name)} {amount} points{when}"
                    + _instead(by_sum.get(total, ()))
                )

    def _check_written_sums(self, sum_rows: list[Row]) -> None:
        sum_columns = [column for column, kind in self._headings.items() if kind is Role.SUM]
        for name, row in self._players.items():
            for column in sum_columns:
                self._check_sum(row, column, f"the sum for {quoted(name)}", self.totals[name])
        by_round = list(zip(self._rounds, zip(*self.points.values(), strict=True), strict=True))
        for row in sum_rows:
            numbers = {column: cell for column, cell in row.items() if re.search(r"\d", cell.text)}
            for column, points in by_round:
                if column in numbers and self._lists_both_sums(numbers[column].text, column):
                    continue
                self._check_sum(numbers, column, f"the sum of {self._header[column].text}", sum(points))
            for column in sum_columns:
                self._check_sum(numbers, column, "the sum of the totals", sum(self.totals.values()))

    def _lists_both_sums(self, text: str, column: int) -> bool:
        """As the printed page does for a round with a sweep."""
        written = [number(it) for it in re.findall(r"[-−–]?[0-9]+", text)]
        return len(written) > 1 and set(written) == self._scores_by_sum(column).keys()

    def _check_sum(self, row: Row, column: int, what: str, right: int) -> None:
        if column in row and number(row[column].text) != right:
            raise InputError(
                f"{self._at(row, column)}: {what} is written as {quoted(row[column].text)}, "
                f"but the points add up to {right}"
            )


def _also_called(round: str) -> str:
    norwegian = WORDINGS["no"].name_of(round)
    return "" if fold(norwegian) == fold(round) else f" ({norwegian})"


def _instead(scores: Collection[int]) -> str:
    """The scores that are possible, if they can be told in a few words."""
    runs = [
        [score for _, score in run] for _, run in groupby(enumerate(sorted(scores)), lambda it: it[1] - it[0])
    ]
    told = [f"{run[0]} to {run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs]
    return f", only {', '.join(told)}" if 0 < len(runs) <= _MOST_RUNS else ""
