"""What tournaments and ladders return: their figures, with a method for each report."""

import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from fantan.arena.reports.contests import contest_report
from fantan.arena.reports.csv import as_csv
from fantan.arena.reports.html import as_html
from fantan.arena.reports.json import json_report, json_text
from fantan.arena.reports.saving import save_each
from fantan.arena.summaries import Contest, LadderSteps
from fantan.support.errors import Incomplete
from fantan.support.files import write_atomically
from fantan.support.outputs import save_output
from fantan.support.text import FilePath

REPORT_FILES = ("result.json", "report.html", "matches.csv")  # in a run's folder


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


R = TypeVar("R", Results, Ladder)


def with_saved_reports(results: R, folder: Path) -> R:
    """Write a run's own three reports. If one fails, as when Excel has it open, the results say so."""
    report = contest_report(results)
    texts: tuple[str | bytes, ...] = json_text(results.to_dict()), as_html(report), as_csv(report, "matches")
    try:
        save_each(
            (folder / name, partial(write_atomically, content=text))
            for name, text in zip(REPORT_FILES, texts, strict=True)
        )
    except Incomplete as error:
        warnings.warn(str(error), RuntimeWarning, stacklevel=1)
        return replace(results, unsaved=f"the reports in {folder} are not whole; --resume writes them again")
    return results


def _inputs(results: Any) -> list[Path]:
    steps = results.steps if isinstance(results, LadderSteps) else [results]
    of_agents = [path for step in steps for agent in step.agents for path in agent.files]
    return of_agents + [path for step in steps for path in step.terms.inputs]
