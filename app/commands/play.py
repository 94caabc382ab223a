"""`fantan play`: a game against bots in the terminal."""

import json
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from fantan.app.options import GameOption, PlayersOption, RuleOption, SeedOption, rules_file, rules_from_flags
from fantan.support.files import replacing
from fantan.support.outputs import check_outputs
from fantan.support.paths import pinned, staying


def play(
    opponents: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[AGENT]...",
            help="They fill the other seats in turn. [default: champion, or pimc where it cannot play]",
        ),
    ] = None,
    game: GameOption = None,
    players: PlayersOption = None,
    rule: RuleOption = None,
    seed: SeedOption = None,
    records: Annotated[
        Path | None, typer.Option("--records", metavar="FILE", help="Save the game's record.")
    ] = None,
) -> None:
    """Play against bots in the terminal."""
    from fantan.app.table.game import TableGame
    from fantan.app.table.opponents import BotFailure, named_opponents, usual_opponent
    from fantan.app.table.terminal import offer_review, play_in_terminal

    rules = rules_from_flags(game, players, rule)
    if records:
        from fantan.arena.entrants.entrant import inputs_of

        check_outputs(records, inputs=[rules_file(game), *inputs_of(*opponents or ())])
        records = pinned(records)
    seated, stop = named_opponents(opponents or [usual_opponent(rules)]), None
    with (
        staying(),
        closing(TableGame(rules, seated, "", seed, source=game)) as table,
        replacing(records) if records else nullcontext() as file,
    ):
        try:
            play_in_terminal(table)
        except (KeyboardInterrupt, BotFailure) as error:
            stop = error  # raised only once the game so far is saved
        if file:
            file.write(json.dumps(table.record()).encode() + b"\n")
    if stop:
        raise stop
    offer_review(table)
