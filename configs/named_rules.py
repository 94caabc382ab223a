"""The rules that a Python caller names, without loading pydantic for a plain game."""

from typing import Any

from fantan.engine.options import ALIASES, SPECS
from fantan.engine.rules import Rules
from fantan.support.parsing import fold
from fantan.support.text import FilePath

_GAME_NAMES = frozenset(map(fold, (*SPECS, *ALIASES)))


def named_rules(game: FilePath, players: int | None, options: dict[str, Any]) -> Rules:
    """The rules of a game, a preset or a rules file."""
    is_game = isinstance(game, str) and fold(game) in _GAME_NAMES
    if is_game and not options.get("contracts"):
        return Rules(str(game), players, **options)
    from fantan.configs import reading  # only now, since pydantic takes a while to load

    if is_game:  # `Rules` does not warn of options that are all spelt out, as in `**rules`
        return Rules(str(game), players, **reading.with_presets_spelt_out(options))
    return reading.load_rules(game, players, **options)
