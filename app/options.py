"""The flags that several commands share. None means "not given", so that a config's value stands."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from fantan.engine.errors import InputError, quoted
from fantan.engine.names import choose, fold
from fantan.engine.rules import OPTIONS, Rules

GameOption = Annotated[
    str | None,
    typer.Option("--game", help="A game or a rules preset, as `fantan games` lists them. [default: fan_tan]"),
]
PlayersOption = Annotated[int | None, typer.Option("--players", help="Seats. [default: 4, and 2 in Domino]")]
RuleOption = Annotated[
    list[str] | None,
    typer.Option(
        "--rule", metavar="NAME=VALUE", help="A rule option, as in points.queen=5. May be repeated."
    ),
]
SeedOption = Annotated[int | None, typer.Option("--seed", help="The same seed gives the same deals.")]
JsonOption = Annotated[
    Path | None, typer.Option("--json", metavar="FILE", help="Write the result as JSON too.")
]


def rule_options(flags: list[str] | None) -> dict[str, Any]:
    """`--rule` flags as the keywords of `Rules`."""
    options: dict[str, Any] = {}
    for flag in flags or ():
        key, equals, value = flag.partition("=")
        if not equals:
            raise InputError(f"--rule takes NAME=VALUE, as in opening=7C, not {quoted(flag)}")
        typed, dot, part = key.partition(".")
        name = choose(typed, OPTIONS, "rule option")
        table, slot = (options.setdefault(name, {}), fold(part)) if dot else (options, name)
        if not isinstance(table, dict) or slot in table:
            raise InputError(f"--rule sets {quoted(key.strip())} twice")
        table[slot] = value
    return options


def rules_from_flags(
    game: str | None, players: int | None, flags: list[str] | None, base: Mapping[str, Any] | None = None
) -> Rules:
    """The rules that the flags name, laid over those of a config (`base`: keywords of `Rules`)."""
    given = dict(base or {"game": "fan_tan"})
    given |= {name: value for name, value in (("game", game), ("players", players)) if value is not None}
    for name, value in rule_options(flags).items():
        both_tables = isinstance(value, dict) and isinstance(given.get(name), Mapping)
        given[name] = {**given[name], **value} if both_tables else value
    return Rules(**given)
