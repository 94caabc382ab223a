"""`fantan experiment`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from fantan.app.commands.stages import resumable
from fantan.app.options import JsonOption
from fantan.support.errors import Incomplete
from fantan.support.extras import TRAINING_MODULES, require_extra

_File = Path | None


def experiment(
    config: Annotated[str, typer.Argument(metavar="FILE", help="A TOML file, or a preset such as quick.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the runs and the reports.")],
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on in --out, also with more seeds, methods, games or values.")
    ] = False,
    workers: Annotated[int, typer.Option(metavar="N", help="Runs at a time on this machine.")] = 1,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Train on this dask scheduler's workers.")
    ] = None,
    json: JsonOption = None,
    html: Annotated[_File, typer.Option(metavar="FILE", help="Write the report as one HTML page.")] = None,
    csv: Annotated[_File, typer.Option(metavar="FILE", help="Write a row for each method and game.")] = None,
    latex: Annotated[_File, typer.Option(metavar="FILE", help="Write the tables for a paper.")] = None,
    plot: Annotated[_File, typer.Option(metavar="FILE", help="Draw the curves: .png, .svg or .pdf.")] = None,
) -> None:
    """Train several methods from several seeds, and compare them."""
    require_extra("train", *TRAINING_MODULES)
    from fantan.arena.reports.terminal import print_report
    from fantan.training.experiment import api
    from fantan.training.experiment.reports.report import experiment_report

    copies = {"json": json, "html": html, "csv": csv, "latex": latex, "plot": plot}
    try:
        with resumable(out), redirect_stdout(sys.stderr):  # users' prints are no results
            results = api.experiment(config, out, resume, workers, scheduler=scheduler, log=_say, **copies)
    except api.IncompleteExperiment as failure:
        if failure.results:
            print_report(experiment_report(failure.results))
        raise Incomplete(str(failure)) from None
    print_report(experiment_report(results))
    _say(f"the reports are in {out}; open report.html")


def _say(line: str) -> None:
    print("fantan:", line, file=sys.stderr, flush=True)
