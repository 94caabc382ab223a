"""What tournaments and ladders return: their figures, with a method for each report."""

from pathlib import Path
from typing import Any

from fantan.arena.reports.contests import contest_report
from fantan.arena.reports.csv import as_csv
from fantan.arena.reports.html import as_html
from fantan.arena.reports.json import json_report, json_text
from fantan.arena.summaries import Contest, LadderSteps
from fantan.support.files import write_atomically, write_or_warn
from fantan.support.outputs import REPORT_FILES, save_output
from fantan.support.text import FilePath


class Reported:
    def to_dict(self: Any) -> dict[str, Any]:
        """As `--json` writes it."""
        return json_report(self)

    def save_json(self, path: FilePath) -> None:
        save_output(path, json_text(self.to_dict()), _inputs(self))

    def save_html(self: Any, path: FilePath) -> None:
        save_output(path, as_html(contest_report(self)), _inputs(self))

    def save_csv(self: Any, path: FilePath) -> None:
        save_output(path, as_csv(contest_report(self), "matches"), _inputs(self))

    def __str__(self: Any) -> str:
        from fantan.arena.reports.terminal import as_text  # only now, since rich takes a while to load

        return as_text(contest_report(self))


class Results(Reported, Contest):
    """Everything that was played, and on what terms."""


class Ladder(Reported, LadderSteps):
    """One agent's results: a match for each game and opponent, in `steps`."""

    steps: tuple[Results, ...]


def save_reports(results: Results | Ladder, folder: Path) -> None:
    """A run's own three reports. The two that people keep open in other programs may fail."""
    json_file, html_file, csv_file = (folder / name for name in REPORT_FILES)
    write_atomically(json_file, json_text(results.to_dict()))
    report = contest_report(results)
    write_or_warn(html_file, as_html(report))
    write_or_warn(csv_file, as_csv(report, "matches"))


def _inputs(results: Any) -> list[Path]:
    steps = results.steps if isinstance(results, LadderSteps) else [results]
    of_agents = [path for step in steps for agent in step.agents for path in agent.files]
    return of_agents + [path for step in steps for path in step.terms.inputs]
