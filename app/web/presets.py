"""The rules presets, as the page and its requests know them."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from fantan.configs.reading import laid_over
from fantan.configs.rule_flags import chosen_options
from fantan.configs.titles import preset_rules
from fantan.engine.options import ALIASES, SPECS, read_options
from fantan.engine.rules import Rules
from fantan.support.parsing import choose


def wished_rules(game: str, players: int | None, options: Mapping[str, Any]) -> Rules:
    """A request may name a game or a preset, and never a file."""
    game = choose(game, [*SPECS, *preset_rules()], "game", ALIASES)
    if game in SPECS:
        return Rules.from_options(game, players, options)
    preset = preset_rules()[game]
    options = laid_over(chosen_options(preset), read_options(preset.game, options))
    return Rules.from_options(preset.game, preset.players if players is None else players, options)


@cache
def offered_presets() -> dict[str, Rules]:
    """Those with a small deck are for solving, and left out."""
    presets = preset_rules().items()
    return {name: it for name, it in presets if not chosen_options(it).keys() & {"suits", "ranks"}}
