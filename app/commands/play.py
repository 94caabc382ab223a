"""`fantan play`: a game against bots in the terminal."""

import json
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from fantan.app.options import GameOption, PlayersOption, RuleOption, SeedOption, rules_from_flags
from fantan.engine.files import replacing


def play(
    opponents: Annotated[
        list[str] | None,
        typer.Argument(metavar="[AGENT]...", help="They fill the other seats in turn. [default: champion]"),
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
    from fantan.app.opponents import USUAL_OPPONENT, BotFailure, named_opponents
    from fantan.app.sitting import Sitting
    from fantan.app.terminal_table import play_in_terminal

    rules = rules_from_flags(game, players, rule)
    sitting = Sitting(rules, named_opponents(opponents or [USUAL_OPPONENT]), "", seed)
    stop = None
    with closing(sitting), replacing(records) if records else nullcontext() as file:
        try:
            play_in_terminal(sitting)
        except (KeyboardInterrupt, BotFailure) as error:
            stop = error  # raised only once the game so far is saved
        if file:
            file.write(json.dumps(sitting.record()).encode() + b"\n")
    if stop:
        raise stop
