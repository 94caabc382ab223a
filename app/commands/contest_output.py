"""Running a match, tournament, comparison or ladder from the command line: progress, files and tables."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from fantan.app.commands.contest_flags import RunFlags
from fantan.support.errors import Incomplete

if TYPE_CHECKING:
    from fantan.arena.execution.running import Running
    from fantan.arena.results import Ladder, Results

_SECONDS_BETWEEN_LINES = 15


def contest(
    play: "Callable[[Running], Results | Ladder]",
    flags: RunFlags,
    records: Path | None = None,
    inputs: tuple[str | Path | None, ...] = (),
) -> None:
    """Play, write the files, and print the tables. No output may replace one of the `inputs`."""
    from fantan.arena.reports.contests import contest_report
    from fantan.arena.reports.saving import save_each
    from fantan.arena.reports.terminal import print_report
    from fantan.arena.results import REPORT_FILES

    out = flags.out
    reports = [
        None if path and out and path.resolve() == (out / name).resolve() else path  # the run writes that one
        for path, name in zip((flags.json, flags.html, flags.csv), REPORT_FILES, strict=True)
    ]
    running = replace(flags.running(), records=records, inputs=inputs, outputs=tuple(filter(None, reports)))
    try:
        with _progress() as progress, redirect_stdout(sys.stderr):  # a bot's prints are no results
            results = play(replace(running, progress=progress))
    except KeyboardInterrupt:
        if out and out.exists():
            print("fantan: stopped; add --resume to go on from here", file=sys.stderr)
        raise
    try:
        save_each(zip(reports, (results.save_json, results.save_html, results.save_csv), strict=True))
    finally:  # hours of play are worth showing
        print_report(contest_report(results))
    lacking = []
    if names := ", ".join(check.agent for check in getattr(results, "failed", ())):
        lacking.append(f"failed the check, with no result: {names}")
    if names := ", ".join(agent.name for agent in results.retired):
        lacking.append(f"retired, with no result: {names}" + "; --resume tries again" * bool(out))
    if message := "; ".join(filter(None, [*lacking, results.unsaved])):
        raise Incomplete(message)


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and now and then a line in a log."""
    if not sys.stderr.isatty():
        last = time.monotonic()

        def log(done: int, total: int) -> None:
            nonlocal last
            if time.monotonic() - last > _SECONDS_BETWEEN_LINES:
                print(f"fantan: {done:,} of {total:,} deals played", file=sys.stderr, flush=True)
                last = time.monotonic()

        yield log
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeRemainingColumn

    columns = (
        "Playing",
        BarColumn(),
        "{task.completed:,} of {task.fields[deals]:,} deals",
        TimeRemainingColumn(),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("", deals=0, visible=False)
        yield lambda done, total: bar.update(task, completed=done, total=total, deals=total, visible=True)
