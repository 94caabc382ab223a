"""The rules presets, as the page and its requests know them."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from fantan.configs.presets import preset_files
from fantan.configs.reading import laid_over, load_rules
from fantan.configs.rule_flags import chosen_options
from fantan.engine.options import ALIASES, SPECS, read_options
from fantan.engine.rules import Rules
from fantan.support.parsing import choose


def wished_rules(game: str, players: int | None, options: Mapping[str, Any]) -> Rules:
    """A request may name a game or a preset, and never a file."""
    game = choose(game, [*SPECS, *_presets()], "game", ALIASES)
    if game in SPECS:
        return Rules.from_options(game, players, options)
    preset = _presets()[game]
    options = laid_over(chosen_options(preset), read_options(preset.game, options))
    return Rules.from_options(preset.game, preset.players if players is None else players, options)


@cache
def offered_presets() -> dict[str, Rules]:
    """Those with a small deck are for solving, and left out."""
    return {name: it for name, it in _presets().items() if not chosen_options(it).keys() & {"suits", "ranks"}}


@lru_cache(maxsize=256)
def preset_of(rules: Rules) -> str | None:
    """The offered preset with these options, for any number of players."""
    wanted = rules.game, rules.options
    return next((name for name, it in offered_presets().items() if (it.game, it.options) == wanted), None)


def preset_title(name: str) -> str:
    return name.replace("_", " ").capitalize()


@cache
def _presets() -> dict[str, Rules]:
    return {name: load_rules(path) for name, path in preset_files("rules").items()}
