"""A run's learning curve: progress.csv."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

from fantan.support.errors import InputError
from fantan.support.files import write_or_warn
from fantan.support.parsing import warn

LOG_FILE = "progress.csv"
_ALWAYS_THERE = ("steps", "minutes", "cpu_minutes", "margin", "margin_low", "margin_high")
_RUNS_OWN = (*_ALWAYS_THERE, "win_rate", "win_rate_low", "win_rate_high", "nash_conv")


def with_logged(known: list[str], names: Iterable[str]) -> list[str]:
    """The columns that a user's loss and callback have logged so far, once they have logged these."""
    new = [name for name in names if name not in known]
    for name in set(new).intersection(_RUNS_OWN):
        warn(f"{name} is a column of the run's own; log your number under another name")
    return known + [name for name in new if name not in _RUNS_OWN]


def write_log(folder: Path, rows: list[dict[str, float]]) -> None:
    text = io.StringIO()
    columns = dict.fromkeys(name for row in rows for name in row)  # a callback may add one in mid-run
    writer = csv.DictWriter(text, columns, restval="nan", lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: f"{value:.12g}" for name, value in row.items()} for row in rows)
    write_or_warn(folder / LOG_FILE, text.getvalue())


def read_log(run: Path) -> dict[str, list[float]]:
    """The columns of a run's log, from its folder or from the file itself."""
    path = run / LOG_FILE if run.is_dir() else run
    if not path.is_file():
        raise InputError(
            f"there is no {path}; name a run's folder after its first evaluation. Those of an experiment "
            "are under its runs/"
        )
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        return {name: [float(row[name]) for row in rows] for name in (*_ALWAYS_THERE, *rows[0])}
    except (KeyError, IndexError, TypeError, ValueError, csv.Error):
        raise InputError(f"{path} is not a log as `fantan train` writes it") from None
