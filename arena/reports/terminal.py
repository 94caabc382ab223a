"""A report for a terminal. It fits the width, cuts no name short, and needs neither colour nor Unicode."""

import io
import os
import sys
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console
from rich.table import Column
from rich.table import Table as Layout
from rich.text import Text

from fantan.arena.reports.description import Cell, Grid, NumberedList, Report, Table
from fantan.support.errors import printable

_STYLES = {"good": "green", "bad": "red", "warning": "yellow", "quiet": "dim"}
_ASCII_SIGNS = str.maketrans({"±": "+/-", "µ": "u", "─": "-"})
_GRID_SIGNS = {"good": "+", "bad": "-", "level": ".", "": "x"}
_GRID_NOTE = (
    "Each agent against a field of each other, by rank: + is clearly ahead, - clearly behind, . unsure, and "
    "x itself. --html and --csv have the figures."
)
_SIGNS_A_COLUMN = 5
_WIDEST_PARAGRAPH = 100
_WIDEST_NAME = 24  # a heading that is longer goes on in the next line, and a name may get a line of its own
_INDENT = 4
_GAP = Text("  ")


def as_text(report: Report) -> str:
    stream = io.StringIO()
    print_report(report, Console(file=stream, width=80, color_system=None, force_jupyter=False))
    return "\n".join(line.rstrip() for line in stream.getvalue().splitlines())


def print_report(report: Report, console: Console | None = None) -> None:
    """By default to standard output, where a file or a pipe gets 80 columns."""
    console = console or Console(width=None if sys.stdout.isatty() or "COLUMNS" in os.environ else 80)
    _print_paragraphs(console, [report.subject], "bold")
    console.print()
    _print_paragraphs(console, report.conclusion)
    _print_paragraphs(console, report.caveats, "yellow")
    notes = {""}  # a note that several tables share is printed once
    for section in report.sections:
        if isinstance(section, Grid):
            section = _signs(section) if section.is_large else section.table()
        if isinstance(section, NumberedList):
            _print_list(console, section)
        elif isinstance(section, Table) and not section.page_only:
            _print_table(console, section)
            _print_paragraphs(console, [] if section.note in notes else [section.note], "dim")
            notes.add(section.note)


def _print_paragraphs(console: Console, paragraphs: Sequence[str], style: str = "") -> None:
    for paragraph in paragraphs:
        console.print(_text(console, paragraph, style), width=min(console.width, _WIDEST_PARAGRAPH))


def _print_list(console: Console, section: NumberedList) -> None:
    console.print("", _text(console, section.title, "bold"), sep="\n")
    grid = Layout.grid(Column(justify="right"), Column(overflow="fold"), padding=(0, 1))
    for number, item in enumerate(section.items, 1):
        text, detail = _text(console, item.text), _text(console, item.detail, "dim")
        grid.add_row(Text(f"{number}."), Text.assemble(text, "\n", detail))
    console.print(grid)


def _signs(grid: Grid) -> Table:
    ranks, rows = range(1, len(grid.names) + 1), []
    columns = [ranks[at : at + _SIGNS_A_COLUMN] for at in range(0, len(ranks), _SIGNS_A_COLUMN)]
    for rank, name, row in zip(ranks, grid.names, grid.rows, strict=True):
        signs = ("".join(_GRID_SIGNS[row[other - 1].tone] for other in column) for column in columns)
        rows.append([Cell(str(rank)), Cell(name), *map(Cell, signs)])
    headings = [f"{column[0]}-{column[-1]}" if column[1:] else str(column[0]) for column in columns]
    return Table(grid.title, _GRID_NOTE, ["#", "Agent"], headings, rows)


def _print_table(console: Console, section: Table) -> None:
    """Names that do not fit beside their figures stand above them. Columns that do not fit go on below."""
    console.print("", _text(console, section.title, "bold"), sep="\n")
    headings, count = [_text(console, it) for it in (*section.names, *section.figures)], len(section.names)
    rows = [headings, *([_cell_text(console, cell) for cell in row] for row in section.rows)]
    widths = [
        max(min(heading.cell_len, _WIDEST_NAME), *map(_width, cells), 1)
        for heading, *cells in zip(*rows, strict=True)
    ]
    names = [_names(row[:count], widths) for row in rows]
    widest = max(it.cell_len for it in names)
    is_whole = _span(widths[count:]) <= console.width - _INDENT
    room = console.width - (_INDENT if is_whole else min(widest, _WIDEST_NAME))
    for columns in _fitting_columns(widths, count, room):
        own = [max(0, min(widest, console.width - _span(widths[columns]))), *widths[columns]]
        if columns.start > count:
            console.print()
        for name, row in zip(names, rows, strict=True):
            _print_row(console, name, row[columns], own)
            if row is headings:
                console.print(_text(console, "─" * (own[0] + _span(own[1:])), "dim"))


def _names(cells: Sequence[Text], widths: Sequence[int]) -> Text:
    names = _GAP.join(
        _padded(cell, min(width, _WIDEST_NAME)) for cell, width in zip(cells, widths, strict=False)
    )
    names.rstrip()
    return names


def _print_row(console: Console, names: Text, figures: Sequence[Text], widths: Sequence[int]) -> None:
    if names.cell_len > widths[0]:
        console.print(names)
        names = Text()
    cells = (it.wrap(console, width, justify="right") for it, width in zip(figures, widths[1:], strict=True))
    for line in zip_longest([names], *cells, fillvalue=Text()):
        console.print(_GAP.join(map(_padded, line, widths)))


def _fitting_columns(widths: Sequence[int], first: int, room: int) -> Iterator[slice]:
    """The columns from `first` on, in runs that each fit the room."""
    for at in range(first, len(widths)):
        if at > first and _span(widths[first : at + 1]) > room:
            yield slice(first, at)
            first = at
    yield slice(first, len(widths))


def _span(widths: Sequence[int]) -> int:
    """Of columns that each have a gap before them."""
    return sum(widths) + len(_GAP) * len(widths)


def _padded(text: Text, width: int) -> Text:
    return text + " " * (width - text.cell_len)


def _cell_text(console: Console, cell: Cell) -> Text:
    text = _text(console, cell.text, _STYLES.get(cell.tone, ""))
    details = Text("\n").join(_text(console, line, "dim") for line in cell.details)
    return Text.assemble(text, " ", details) if cell.details else text


def _text(console: Console, text: str, style: str = "") -> Text:
    return Text(printable(text.translate(_ASCII_SIGNS) if console.options.ascii_only else text), style)


def _width(text: Text) -> int:
    return max(map(cell_len, text.plain.split("\n")))
