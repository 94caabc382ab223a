"""An experiment's tables for a terminal."""

from rich.console import Console
from rich.text import Text

from fantan.arena.reports.tables import new_table, print_note
from fantan.support.errors import printable
from fantan.training.experiment.reports.content import all_tables, caveats, subtitle
from fantan.training.experiment.summaries import Summary

_COLOURS = {1: "green", 0: "", -1: "red"}


def print_summary(console: Console, summary: Summary) -> None:
    print_note(console, subtitle(summary), "bold")
    tables = all_tables(summary)
    for table in tables:
        shown = new_table(console, table.title, table.names, [table.estimate, "95% interval", *table.more])
        shown.collapse_padding = True  # which leaves the names room within 80 columns
        shown.padding = (0, 0, 0, 1)
        for row in table.rows:
            names = (Text(printable(name)) for name in row.names)
            value, interval = table.figures(row)
            shown.add_row(*names, Text(value, _COLOURS[table.verdict(row)]), interval, *row.more)
        console.print(shown)
    console.print()
    for note in dict.fromkeys(table.note for table in tables):
        print_note(console, note, "dim")
    for caveat in caveats(summary):
        print_note(console, caveat, "dim")
