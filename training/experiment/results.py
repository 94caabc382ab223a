"""What `fantan.experiment` returns: the figures, with a method for each report."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from fantan.arena.reports.csv import as_csv
from fantan.arena.reports.html import as_html
from fantan.arena.reports.json import json_text
from fantan.arena.reports.latex import as_latex
from fantan.arena.reports.terminal import as_text
from fantan.support.outputs import save_output
from fantan.support.text import FilePath
from fantan.training.experiment.reports import data
from fantan.training.experiment.reports.plot import picture
from fantan.training.experiment.reports.report import experiment_report
from fantan.training.experiment.summaries import Summary
from fantan.training.pictures import picture_kind


class ExperimentResults(Summary):
    """`methods` and `differences` are over all games; each of `games` has its own."""

    def to_dict(self) -> dict[str, Any]:
        """As `--json` writes it."""
        return data.json_report(self)

    def save_json(self, path: FilePath) -> None:
        save_output(path, json_text(self.to_dict()))

    def save_html(self, path: FilePath) -> None:
        save_output(path, as_html(experiment_report(self)))

    def save_csv(self, path: FilePath) -> None:
        save_output(path, as_csv(experiment_report(self), "methods"))

    def save_latex(self, path: FilePath) -> None:
        save_output(path, as_latex(experiment_report(self)))

    def save_plot(self, path: FilePath) -> None:
        """The curves, as .png, .svg or .pdf."""
        save_output(path, picture(self, picture_kind(Path(path))))

    def __str__(self) -> str:
        return as_text(experiment_report(self))

    __repr__ = __str__


REPORTS: dict[str, Callable[[Summary], str | bytes]] = {
    "result.json": lambda summary: json_text(data.json_report(summary)),
    "report.html": lambda summary: as_html(experiment_report(summary)),
    "tables.tex": lambda summary: as_latex(experiment_report(summary)),
    "methods.csv": lambda summary: as_csv(experiment_report(summary), "methods"),
    "differences.csv": lambda summary: as_csv(experiment_report(summary), "differences"),
    "runs.csv": lambda summary: as_csv(experiment_report(summary), "runs"),
    "tuning.csv": lambda summary: as_csv(experiment_report(summary), "tuning"),
    "curves.png": lambda summary: picture(summary, "png"),
}
