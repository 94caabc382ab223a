"""The games of an environment with one table. They are those of table 0 in a batch with the same seed."""

from collections.abc import Iterator, Mapping
from typing import Any

from fantan.engine import state as s
from fantan.engine.game import Game, deal_game, live_state
from fantan.engine.streams import Key, stream_key, subkey
from fantan.envs.settings import MAX_REDEALS, Settings
from fantan.envs.tables import deal_number


class Dealer:
    """Remembers the seed and how many games it has given."""

    def __init__(self, settings: Settings) -> None:
        self._rules = settings.rules
        self._key: Key | None = None
        self._games = 0

    def games(self, seed: int | None, options: Mapping[str, Any] | None) -> Iterator[tuple[int, Game]]:
        """The games to try for one `reset`, with their deal numbers. Given deals are tried once.

        A bad seed or deal raises before anything has changed.
        """
        deals = given_deals(options)
        key, games = self._key, self._games
        if seed is not None or key is None:
            key, games = stream_key(seed), 0
        for before in range(games, games + (MAX_REDEALS if deals is None else 1)):
            number = deal_number(0, before)
            game = deal_game(self._rules, subkey(key, number), deals)
            self._key, self._games = key, before + 1
            yield number, game


def given_deals(options: Mapping[str, Any] | None) -> object:
    return options.get("deals") if options else None


def play_forced(game: Game) -> None:
    """Play until a seat has a choice or the game is over."""
    state = live_state(game)
    while (legal := state.item(s.LEGAL)).bit_count() == 1:
        game.apply(legal.bit_length() - 1)
