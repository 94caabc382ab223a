"""What `fantan.experiment` returns: the figures, with a method for each report."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fantan.arena.reports.csv import csv_bytes
from fantan.arena.reports.tables import plain_text
from fantan.support.files import write_or_warn
from fantan.support.outputs import save_output
from fantan.support.text import FilePath
from fantan.training.experiment.reports import data
from fantan.training.experiment.reports.html import html_report
from fantan.training.experiment.reports.latex import latex_report
from fantan.training.experiment.reports.plot import picture
from fantan.training.experiment.reports.terminal import print_summary
from fantan.training.experiment.summaries import Summary
from fantan.training.pictures import picture_kind


class ExperimentResults(Summary):
    """`methods` and `differences` are over all games; each of `games` has its own."""

    def to_dict(self) -> dict[str, Any]:
        """As `--json` writes it."""
        return data.json_report(self)

    def save_json(self, path: FilePath) -> None:
        save_output(path, _json_text(self))

    def save_html(self, path: FilePath) -> None:
        save_output(path, html_report(self))

    def save_csv(self, path: FilePath) -> None:
        save_output(path, csv_bytes(data.method_rows(self)))

    def save_latex(self, path: FilePath) -> None:
        save_output(path, latex_report(self))

    def save_plot(self, path: FilePath) -> None:
        """The curves, as .png, .svg or .pdf."""
        save_output(path, picture(self, picture_kind(Path(path))))

    def __str__(self) -> str:
        return plain_text(lambda console: print_summary(console, self))

    __repr__ = __str__


def _json_text(summary: Summary) -> str:
    return json.dumps(data.json_report(summary), indent=2, allow_nan=False) + "\n"


REPORTS: dict[str, Callable[[Summary], str | bytes]] = {
    "result.json": _json_text,
    "report.html": html_report,
    "tables.tex": latex_report,
    "methods.csv": lambda summary: csv_bytes(data.method_rows(summary)),
    "differences.csv": lambda summary: csv_bytes(data.difference_rows(summary)),
    "runs.csv": lambda summary: csv_bytes(data.run_rows(summary)),
    "curves.png": lambda summary: picture(summary, "png"),
}


def save_reports(summary: Summary, folder: Path) -> None:
    for name, report in REPORTS.items():
        write_or_warn(folder / name, report(summary))
