"""When an illegal action ends the game: what the seats' rewards add up to, and a warning if it is usual."""

import warnings
from functools import lru_cache

from fantan.engine.cards import Seat
from fantan.engine.rules import Rules, described_rounds
from fantan.envs.rewards import MARGIN, POINTS

GAMES_WATCHED = 30  # more than the libraries' `check_env` play


class ForfeitWatch:
    """Warns once, when most of a run of games were forfeited."""

    def __init__(self) -> None:
        self._games = self._forfeits = 0
        self._has_warned = False

    def count(self, games: int, forfeits: int) -> None:
        self._games += games
        self._forfeits += forfeits
        if self._games < GAMES_WATCHED:
            return
        is_most = 2 * self._forfeits > self._games
        self._games = self._forfeits = 0
        if is_most and not self._has_warned:
            self._has_warned = True
            warnings.warn(
                "most games here end in a forfeit, by an illegal action, so a learner sees little else; "
                'choose among the actions in action_mask, as MaskablePPO does, or set on_illegal="raise"',
                stacklevel=2,
            )


@lru_cache(maxsize=256)
def forfeit_total(rules: Rules, reward: int) -> float:
    """The offender's sum: one less than a bound on what any legal play could give."""
    best, worst = map(sum, zip(*(round.extremes for round in described_rounds(rules)), strict=True))
    return float({POINTS: -worst, MARGIN: best - worst}.get(reward, 0) - 1)


def forfeit_totals(rules: Rules, reward: int, totals: list[float], offender: Seat) -> list[float]:
    """Every seat's sum. The others keep their points, split what the offender loses, or share the win."""
    total, others = forfeit_total(rules, reward), rules.players - 1
    if reward == POINTS:
        final = list(totals)
    elif reward == MARGIN:
        final = [so_far + (totals[offender] - total) / others for so_far in totals]
    else:
        final = [1 / others] * rules.players
    final[offender] = total
    return final
