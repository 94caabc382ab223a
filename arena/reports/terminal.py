"""A report for a terminal. It fits the width, cuts no name short, and needs neither colour nor Unicode."""

import io
import os
import sys
from collections.abc import Iterator, Sequence

from rich import box, table
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from fantan.arena.reports.description import Cell, NumberedList, Report, Table
from fantan.support.errors import printable

_STYLES = {"good": "green", "bad": "red", "warning": "yellow", "quiet": "dim"}
_ASCII_SIGNS = str.maketrans({"±": "+-", "µ": "u"})
_ASCII_RULE = box.Box("    \n    \n -- \n    \n    \n    \n    \n    \n", ascii=True)
_WIDEST_PARAGRAPH = 100
_NAME_WIDTH = 13  # a name or heading that is longer may go on in the next line
_GAP = 2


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
    grid = table.Table.grid(table.Column(justify="right"), table.Column(overflow="fold"), padding=(0, 1))
    for number, item in enumerate(section.items, 1):
        text, detail = _text(console, item.text), _text(console, item.detail, "dim")
        grid.add_row(Text(f"{number}."), Text.assemble(text, "\n", detail))
    console.print(grid)


def _print_table(console: Console, section: Table) -> None:
    """It goes on below itself when its columns do not fit."""
    console.print("", _text(console, section.title, "bold"), sep="\n")
    headings = [_text(console, heading) for heading in (*section.names, *section.figures)]
    rows = [[_cell_text(console, cell) for cell in row] for row in section.rows]
    widths = [
        max(min(heading.cell_len, _NAME_WIDTH), *(_width(row[at]) for row in rows), 1)
        for at, heading in enumerate(headings)
    ]
    names = range(len(section.names))
    room = console.width - sum(min(widths[at], _NAME_WIDTH) + _GAP for at in names)
    rule = _ASCII_RULE if console.options.ascii_only else box.SIMPLE_HEAD
    for figures in _fitting_columns(widths, len(names), room):
        drawn = table.Table(
            *(table.Column(headings[at], overflow="fold") for at in names),
            *(
                table.Column(headings[at], overflow="fold", justify="right", width=widths[at])
                for at in figures
            ),
            box=rule,
            show_edge=False,
            padding=(0, 0, 0, 1),
            pad_edge=False,
            header_style="none",
            border_style="dim",
        )
        for row in rows:
            drawn.add_row(*(row[at] for at in (*names, *figures)))
        if figures.start > len(names):
            console.print()
        console.print(drawn)


def _fitting_columns(widths: Sequence[int], first: int, room: int) -> Iterator[range]:
    """The columns from `first` on, in runs that each fit the room."""
    for at in range(first, len(widths)):
        if at > first and sum(widths[first : at + 1]) + _GAP * (at - first) > room:
            yield range(first, at)
            first = at
    yield range(first, len(widths))


def _cell_text(console: Console, cell: Cell) -> Text:
    text = _text(console, cell.text, _STYLES.get(cell.tone, ""))
    details = Text("\n").join(_text(console, line, "dim") for line in cell.details)
    return Text.assemble(text, " ", details) if cell.details else text


def _text(console: Console, text: str, style: str = "") -> Text:
    return Text(printable(text.translate(_ASCII_SIGNS) if console.options.ascii_only else text), style)


def _width(text: Text) -> int:
    return max(map(cell_len, text.plain.split("\n")))
