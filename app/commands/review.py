"""`fantan review`."""

import sys
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from fantan.app.commands.contest_output import results_console
from fantan.app.commands.stages import stage_progress
from fantan.app.options import JsonOption
from fantan.support.outputs import check_outputs
from fantan.support.parsing import whole_number


def review(
    records: Annotated[Path, typer.Argument(help="A file of records, as a match's --records writes.")],
    by: Annotated[
        str | None,
        typer.Option(metavar="AGENT", help="The judge: any agent. [default: the strongest for the rules]"),
    ] = None,
    agent: Annotated[
        str | None, typer.Option(metavar="NAME", help="Review only the seats with this name.")
    ] = None,
    seat: Annotated[int | None, typer.Option(help="Review only this seat, counted from 0.")] = None,
    number: Annotated[int | None, typer.Option(help="Review only this game, counted from 1.")] = None,
    worlds: Annotated[
        int | None, typer.Option(help="Deals on which a move's cost is measured. [default: the judge's own]")
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same review.")] = 0,
    workers: Annotated[int, typer.Option(help="Processes on this machine.")] = 1,
    worst: Annotated[int, typer.Option(help="Mistakes to show in the terminal and on the page.")] = 10,
    json_file: JsonOption = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a report as one HTML page.")
    ] = None,
) -> None:
    """Estimate what each recorded choice cost, and show where the points went."""
    from fantan.arena.entrants.entrant import inputs_of
    from fantan.arena.review import api
    from fantan.arena.review.tally import MOST_MISTAKES
    from fantan.arena.review.terminal import print_review

    worst = whole_number(worst, "--worst", 0, MOST_MISTAKES)
    with redirect_stdout(sys.stderr), stage_progress() as show:  # a bot's prints are no results
        if json_file or html:
            check_outputs(json_file, html, inputs=[records, *(inputs_of(by) if by else ())])
        result = api.review(
            records,
            by,
            agent=agent,
            seat=seat,
            number=number,
            worlds=worlds,
            seed=seed,
            workers=workers,
            progress=lambda done, total: show("judging", done / total) if total else None,
        )
    with ExitStack() as steps:  # each is taken even if one fails: long work is worth showing
        steps.callback(print_review, results_console(), result, worst)
        if html:
            steps.callback(result.save_html, html, worst)
        if json_file:
            steps.callback(result.save_json, json_file)
