"""The flags that several commands share. None means "not given", so that a config's value stands."""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from fantan.configs.rule_flags import rule_flags, rule_options
from fantan.engine.options import SPECS, read_options
from fantan.engine.rules import Rules, warn_of_idle_options

GameOption = Annotated[
    str | None,
    typer.Option("--game", help="A game or preset from `fantan games`, or a rules file. [default: fan_tan]"),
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


def with_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of each dataclass among the command's parameters, as flags of their own."""
    own = dict(signature(command).parameters)
    groups = {name: own.pop(name).annotation for name in list(own) if is_dataclass(own[name].annotation)}
    shared = [flag for group in groups.values() for flag in signature(group).parameters.values()]

    def run(**flags: Any) -> None:
        filled = {
            name: group(*(flags.pop(it.name) for it in fields(group))) for name, group in groups.items()
        }
        command(**filled, **flags)

    vars(run)["__signature__"], run.__doc__ = Signature([*own.values(), *shared]), command.__doc__
    return run


def rules_from_flags(
    game: str | None, players: int | None, flags: list[str] | None, base: Mapping[str, Any] | None = None
) -> Rules:
    """The rules that the flags name, laid over those of a config (`base`: keywords of `Rules`)."""
    from fantan.configs.reading import game_keywords, is_users_file, laid_over, rules_of

    given = {"game": "fan_tan", **(base or {})}
    given = laid_over(game_keywords(given.pop("game")), given)
    # What had no effect in the config already got its warning there.
    chosen = rule_options(rule_flags(rules_of(given))) if base else {}
    if game is not None:
        named = game_keywords(game)
        given = laid_over(_without_defaults(given), named)
        chosen = laid_over(chosen, named if is_users_file(game) else {})
    if players is not None:
        given["players"] = players
    typed = read_options(given["game"], rule_options(flags))
    rules = rules_of(laid_over(given, typed))
    warn_of_idle_options(rules, laid_over(chosen, typed))
    return rules


def rules_file(game: str | None) -> str | None:
    """What --game names, if that is a file of the user's. No output may replace it."""
    from fantan.configs.reading import is_users_file

    return game if game is not None and is_users_file(game) else None


def _without_defaults(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """What a config chose for itself. One game's defaults must not be forced on another."""
    game = keywords["game"]
    usual = SPECS[game].defaults if game == "tricks" else Rules(game)
    return {name: value for name, value in keywords.items() if value not in (None, usual.get(name))}
