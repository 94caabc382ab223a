"""`fantan review`."""

import sys
from contextlib import ExitStack, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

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
    from fantan.arena.reports.saving import save_each
    from fantan.arena.reports.terminal import print_report
    from fantan.arena.review import api
    from fantan.arena.review.report import review_report
    from fantan.arena.review.tally import MOST_MISTAKES

    worst = whole_number(worst, "--worst", 0, MOST_MISTAKES)
    with ExitStack() as last_steps:  # each is taken even after Ctrl-C or an error: long work is worth keeping

        def keep(result: api.Review) -> None:
            last_steps.callback(print_report, review_report(result, worst))
            saves = (json_file, result.save_json), (html, partial(result.save_html, worst=worst))
            last_steps.callback(save_each, saves)

        with redirect_stdout(sys.stderr), stage_progress() as show:  # a bot's prints are no results
            if json_file or html:
                check_outputs(json_file, html, inputs=[records, *(inputs_of(by) if by else ())])
            whole = api.review(
                records,
                by,
                agent=agent,
                seat=seat,
                number=number,
                worlds=worlds,
                seed=seed,
                workers=workers,
                progress=lambda done, total: show("judging", done / total) if total else None,
                on_stop=keep,
            )
        keep(whole)
