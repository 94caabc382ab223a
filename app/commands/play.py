"""`fantan play`: a game against bots in the terminal."""

import json
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from fantan.app.commands.table_flags import CoachOption, GameOption, unnamed_rules
from fantan.app.options import PlayersOption, RuleOption, SeedOption, rules_from_flags
from fantan.support.files import append_line
from fantan.support.outputs import check_outputs
from fantan.support.paths import absolute_path, is_stream, keeping_working_folder


def play(
    opponents: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[AGENT]...",
            help="They fill the other seats in turn. [default: champion]",
        ),
    ] = None,
    game: GameOption = None,
    players: PlayersOption = None,
    rule: RuleOption = None,
    seed: SeedOption = None,
    records: Annotated[
        Path | None, typer.Option("--records", metavar="FILE", help="Add the game's record to this file.")
    ] = None,
    by: CoachOption = None,
) -> None:
    """Play against bots in the terminal."""
    from fantan.app.table.coach import named_coach
    from fantan.app.table.game import TableGame
    from fantan.app.table.opponents import CHAMPION, named_opponents
    from fantan.app.table.terminal import offer_review, play_in_terminal

    rules = rules_from_flags(game, players, rule, unnamed_rules([*(opponents or ()), by], game, players))
    records = records and _file_to_add_to(records)
    seated = named_opponents(opponents) if opponents else [CHAMPION]
    coach = named_coach(by, rules)
    with keeping_working_folder(), closing(TableGame(rules, seated, "", seed, source=game)) as table:
        try:
            play_in_terminal(table, coach)
        finally:
            if records:
                append_line(records, json.dumps(table.record()))
    offer_review(table, coach)


def _file_to_add_to(path: Path) -> Path:
    """Refuse before the game a file that could not take its record, or that holds something else."""
    from fantan.engine.records import read_records

    check_outputs(updated=[path])
    target = absolute_path(path)
    if not is_stream(target) and target.exists():
        target.open("ab").close()
        if target.stat().st_size:
            next(read_records(path))
    return target
