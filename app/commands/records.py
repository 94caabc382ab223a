"""`fantan replay` and `fantan export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from fantan.support.errors import InputError, printable
from fantan.support.text import counted


def replay(
    file: Annotated[Path, typer.Argument(help="A file of records, one game a line.")],
    check: Annotated[
        bool, typer.Option("--check", help="Replay every game, and report the first wrong move or score.")
    ] = False,
    number: Annotated[
        int | None, typer.Option("--number", min=1, help="Which game of the file to show. [default: 1]")
    ] = None,
    seat: Annotated[int | None, typer.Option("--seat", help="Show only what this seat could see.")] = None,
    tables: Annotated[bool, typer.Option("--tables", help="Draw the table before every move.")] = False,
) -> None:
    """Show a recorded game move by move, or check a whole file against the rules."""
    from fantan.app.table.narration import narrate
    from fantan.engine.records import checked_lines
    from fantan.support.text import blaming, place

    if check and (number is not None or seat is not None or tables):
        raise InputError("--check reads every game and shows none; leave out --number, --seat and --tables")
    games = unfinished = 0
    records = checked_lines(file, strict=check)
    for games, (line, record) in enumerate(records, 1):
        with blaming(place(file, line)):
            if check:
                unfinished += not record.check().is_over
            elif games == (number or 1):
                for text in narrate(record, seat, tables):
                    print(text)
                if number is None and next(records, None):
                    print("This was the file's first game; --number shows another.", file=sys.stderr)
                return
    if not check:
        raise InputError(f"{file} holds {counted(games, 'game')}, so there is no game {number}")
    print(f"{counted(games, 'game')} checked: every move and score is right.")
    if unfinished:
        print(f"{unfinished:,} of them stopped before the end.")


def export(
    files: Annotated[list[Path], typer.Argument(help="Files of records, one game a line.")],
    out: Annotated[
        Path, typer.Option("--out", help="A .npz file, or a new folder for .npy files that can be mapped.")
    ],
    reward: Annotated[
        str, typer.Option("--reward", help="What a return adds up: points, margin or win.")
    ] = "points",
    agent: Annotated[
        str | None, typer.Option("--agent", help="Keep only the moves of the seats with this name.")
    ] = None,
    skip_forced: Annotated[
        bool, typer.Option("--skip-forced", help="Leave out the turns with one legal action.")
    ] = False,
    history: Annotated[
        bool, typer.Option("--history", help="Add the round's moves in order to each row.")
    ] = False,
    minari: Annotated[
        bool, typer.Option("--minari", help="Make the folder a Minari dataset. Needs the minari extra.")
    ] = False,
    prompts: Annotated[
        bool, typer.Option("--prompts", help="Write a .jsonl file of text: agents' prompts, with the moves.")
    ] = False,
    layout: Annotated[
        str | None,
        typer.Option(
            "--layout", help="The observation, v0 or v1. [default: the oldest that shows every game]"
        ),
    ] = None,
) -> None:
    """Turn records into arrays of observations, masks, actions and rewards, for offline learning."""
    from fantan.envs.dataset import export_records

    exported = export_records(
        files,
        out,
        reward=reward,
        agent=agent,
        skip_forced=skip_forced,
        history=history,
        minari=minari,
        prompts=prompts,
        layout=layout,
    )
    if exported.unfinished:
        print(f"Left out {counted(exported.unfinished, 'unfinished game')}.", file=sys.stderr)
    moves, games = counted(exported.rows, "move"), counted(exported.games, "game")
    print(f"Wrote {moves} of {games} to {printable(str(out))}")
