"""The mean payoffs of actions that were tried on the same worlds, with their standard errors."""

from math import sqrt

import numpy as np

from fantan.support.arrays import Floats, Integers

_ROUNDING = 1e-12  # a smaller variance is that of payoffs which are all the same


class PairedMeans:
    """Running sums, so that the memory does not grow with the worlds."""

    def __init__(self, actions: int) -> None:
        self._count, self._sums, self._products = 0, np.zeros(actions), np.zeros((actions, actions))

    def add(self, payoffs: Floats | Integers) -> None:
        """Independent samples: a row each, with a column for each action."""
        self._count += len(payoffs)
        self._sums += payoffs.sum(axis=0)
        self._products += payoffs.T @ payoffs

    @property
    def means(self) -> Floats:
        return self._sums / self._count

    def mean(self, column: int) -> tuple[float, float]:
        return self._estimate(np.eye(len(self._sums))[column])

    def excess(self, column: int, other: int) -> tuple[float, float]:
        """How far one mean lies above another. The luck of the deal cancels in its error."""
        each = np.eye(len(self._sums))
        return self._estimate(each[column] - each[other])

    def _estimate(self, signs: Floats) -> tuple[float, float]:
        mean = float(signs @ self.means)
        variance = (signs @ self._products @ signs / self._count - mean**2) / max(self._count - 1, 1)
        return mean, sqrt(variance) if variance > _ROUNDING else 0.0
