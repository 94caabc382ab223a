"""The kinds of table in a run."""

from functools import lru_cache
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from fantan.configs.random_games import random_contract, random_row_game
from fantan.configs.reading import GameConfig
from fantan.engine.rng import stream_key
from fantan.engine.rules import Rules
from fantan.support.errors import InputError, under

Reward = Literal["margin", "points", "win"]
MOST_KINDS = 100
MOST_DRAWN = 2000  # different games in one entry


class Kind(NamedTuple):
    """Tables that play by the same rules, or each by rules of its own, drawn from one family."""

    rules: Rules  # of a family, the first that is drawn
    weight: float
    reward: Reward | None = None  # or the run's
    family: str | None = None
    round: int | None = None  # the only one that is learned, from 1

    def games(self, tables: int, first: int = 0) -> list[Rules]:
        """The rules of this many tables, from the table with this number on."""
        if not self.family:
            return [self.rules] * tables
        return [drawn_game(self.family, table % MOST_DRAWN) for table in range(first, first + tables)]

    def plain(self) -> dict[str, Any]:
        """As an entry of `mix`."""
        game = {"game": self.rules.game, "players": self.rules.players, "rules": self.rules.options}
        given = {name: value for name in ("weight", "reward", "round") if (value := getattr(self, name))}
        return ({"random": self.family} if self.family else game) | given


@lru_cache(maxsize=2 * MOST_DRAWN)
def drawn_game(family: str, number: int) -> Rules:
    """Every run draws the same games, so that others can be kept for judging it."""
    rng = np.random.default_rng([stream_key(0, f"training {family}") % 2**64, number])
    return random_contract(rng) if family == "contracts" else random_row_game(rng)


class MixEntry(GameConfig):
    """One line of a mixed run."""

    weight: float = Field(1.0, gt=0, le=1000)  # its share of the decisions, relative to the others
    reward: Reward | None = None
    player_counts: list[int] = Field(default_factory=list, max_length=MOST_KINDS)  # they share the weight
    random: Literal["contracts", "rows"] | None = None
    round: int | None = Field(None, ge=1)

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.random and (self.game != "fan_tan" or self.players or self.rules or self.player_counts):
            raise InputError("random draws its own games, so it cannot go with game, players or rules")
        with under("player_counts"):
            rounds = len(self.kinds()[0].rules.rounds)
        if self.round and (self.reward != "win" or rounds == 1):
            raise InputError('round needs reward = "win" beside it, and a game of several rounds')
        if self.round and self.round > rounds:
            raise InputError(f"round is {self.round}, but the game has only {rounds} rounds")
        return self

    def kinds(self) -> list[Kind]:
        if self.random:
            return [Kind(drawn_game(self.random, 0), self.weight, self.reward, self.random)]
        counts = [*self.player_counts] or [self.to_rules().players]
        games = [Rules.from_options(self.game, players, self.rules) for players in counts]
        return [Kind(rules, self.weight / len(games), self.reward, round=self.round) for rules in games]
