"""PSRO's game of members against each other, estimated from matches until its signs are clear."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
from scipy.optimize import linprog

from fantan.agents.neural.tensor_file import Arrays
from fantan.support.arrays import Floats
from fantan.training.workers import Workers

# From two members, a number of fresh deals and how many they have played: the first's gain, and its variance.
Sample = Callable[[int, int, int, int], tuple[float, float]]

_CLEAR = 3.0  # standard errors from 0; more than usual, since a pair is looked at several times
_MOST_DEALS = 16  # times a pair's first number


class MetaGame:
    """A member's gain on another is how much better it does against the other than that does against it."""

    def __init__(self) -> None:
        self.gains, self._variances, self._deals = np.zeros((3, 1, 1))

    def add_member(self) -> None:
        self.gains, self._variances, self._deals = (
            np.pad(table, (0, 1)) for table in (self.gains, self._variances, self._deals)
        )

    def settle(self, sample: Sample, first_deals: int, workers: Workers) -> None:
        """Play each new pair, then double the deals of those whose signs are in doubt and matter."""
        while pairs := self._in_doubt(_MOST_DEALS * first_deals):
            found = np.zeros((3, *self.gains.shape))
            for first, second in pairs[workers.rank :: workers.size]:
                played = int(self._deals[first, second])
                gain, variance = sample(first, second, deals := played or first_deals, played)
                found[:, first, second], found[:, second, first] = (
                    (gain, variance, deals),
                    (-gain, variance, deals),
                )
            gains, variances, new_deals = workers.total(found)
            self._deals += new_deals
            share = new_deals / np.maximum(1, self._deals)
            self.gains += share * (gains - self.gains)
            self._variances = (1 - share) ** 2 * self._variances + share**2 * variances

    def _in_doubt(self, most_deals: int) -> list[tuple[int, int]]:
        is_mixed = nash(self.gains) > 0
        may_be_wrong = (self.gains**2 < _CLEAR**2 * self._variances) & (self._deals < most_deals)
        in_doubt = (self._deals == 0) | (may_be_wrong & (is_mixed | is_mixed[:, None]))
        return [pair for pair in combinations(range(len(self.gains)), 2) if in_doubt[pair]]

    def to_arrays(self) -> Arrays:
        return {"payoffs": self.gains / 2, "variances": self._variances, "deals": self._deals}

    def load_arrays(self, arrays: Arrays) -> None:
        """Payoffs that were stored without their deals are played anew when the next member comes."""
        payoffs = arrays["payoffs"]
        tables = np.array(
            [payoffs, *(arrays.get(it, 0 * payoffs) for it in ("variances", "deals"))], np.float64
        )
        if not payoffs.size or tables.shape != (3, len(payoffs), len(payoffs)):
            raise ValueError("payoffs")
        if not np.isfinite(tables).all() or (tables[1:] < 0).any():
            raise ValueError("payoffs")
        self.gains, self._variances, self._deals = tables[0] - tables[0].T, tables[1], tables[2]


def nash(gains: Floats) -> Floats:
    """The mixture on which no member gains.

    For two players this is the game's equilibrium. For more, it is that of one seat against a field.
    """
    size = len(gains)
    newest_first = -np.arange(size)  # decides between equilibria, if there are several
    solved = linprog(newest_first, gains, np.zeros(size), np.ones((1, size)), [1.0]).x
    assert solved is not None  # such a game always has an equilibrium
    shares = np.where(solved > 1e-6, solved, 0)
    return np.asarray(shares / shares.sum())
