"""What `play`, `serve` and `advise` share."""

from collections.abc import Iterable
from typing import Annotated

import typer

from fantan.engine.rules import Rules

GameOption = Annotated[
    str | None,
    typer.Option(
        "--game", help="A game, preset or rules file. [default: a policy's own game, or else fan_tan]"
    ),
]
CoachOption = Annotated[
    str | None,
    typer.Option(
        "--by", metavar="AGENT", help="Who gives the hints and costs. [default: the strongest for the rules]"
    ),
]


def unnamed_rules(agents: Iterable[str | None], game: str | None, players: int | None) -> Rules | None:
    """Without --game, the rules that the policies among these agents were trained for."""
    from fantan.arena.entrants.games import own_rules

    return own_rules(filter(None, agents), players) if game is None else None
