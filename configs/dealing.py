"""`fantan.new_game`. It is here, since the engine reads no presets or files."""

from typing import Any

from fantan.configs.named_rules import named_rules
from fantan.engine.game import Game, deal_game
from fantan.engine.rng import stream_key, subkey
from fantan.support.text import FilePath


def new_game(
    game: FilePath, players: int | None = None, seed: int | None = None, deals: object = None, **options: Any
) -> Game:
    """Deal a game, a preset or the game of a rules file. Rule options are keywords.

    `deals` gives the cards, one entry for each round in turn; later rounds come from the seed.
    """
    return deal_game(named_rules(game, players, options), subkey(stream_key(seed), 0), deals)
