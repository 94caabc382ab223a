"""Means with intervals, and the bootstrap of a ranking. One deal's whole rotation is one sample."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Interval = tuple[float, float]
UNBOUNDED = (-math.inf, math.inf)

RESAMPLES = 2_000
GROUPS = 2_048
FEWEST_RESAMPLED = 30  # fewer deals have too few different resamples: two have three
FEWEST_ALIKE = 4  # margins take few values, so fewer samples are often all equal by chance


@dataclass
class Moments:
    """Running sums of samples that are whole multiples of 1 / `unit`. Exact, so their order is no matter."""

    unit: int = 1
    count: int = 0
    total: int = 0
    squares: int = 0
    nonzero: int = 0

    def add(self, samples: NDArray[np.integer]) -> None:
        wide = samples.astype(np.int64)
        self.count += len(wide)
        self.total += int(wide.sum())
        self.squares += int(wide @ wide)
        self.nonzero += int(np.count_nonzero(wide))

    @property
    def mean(self) -> float:
        return self.total / (self.count * self.unit)

    @property
    def spread(self) -> float:
        """The sum of squared distances from the mean."""
        return (self.count * self.squares - self.total**2) / (self.count * self.unit**2)

    @property
    def interval(self) -> Interval:
        """Student's t interval for the mean, at 95%. One sample bounds nothing."""
        if self.count < 2:
            return UNBOUNDED
        spread = self.spread
        if not spread and self.count < FEWEST_ALIKE:  # as if one of them had been 0
            spread = self.mean**2 * (self.count - 1) / self.count
        reach = errors_in_95(self.count) * math.sqrt(spread / (self.count * (self.count - 1)))
        return self.mean - reach, self.mean + reach


def ratio_interval(totals: NDArray[np.float64], sizes: NDArray[np.float64]) -> Interval:
    """For the mean of items that come in independent groups, given by their totals: the delta method."""
    groups, mean = len(sizes), float(totals.sum() / sizes.sum())
    if groups < 2:
        return UNBOUNDED
    reach = errors_in_95(groups) * float((totals - mean * sizes).std(ddof=1) / sizes.mean()) / groups**0.5
    return mean - reach, mean + reach


def errors_in_95(samples: int) -> float:
    """How many standard errors a 95% interval reaches: Student's t."""
    from scipy.special import stdtrit

    return float(stdtrit(samples - 1, 0.975))


class Placing(NamedTuple):
    agent: int
    mean: float
    interval: Interval
    ranks: tuple[int, int]
    lead: Interval | None  # over the next in the ranking


class Bootstrap:
    """Each agent's score on each deal, for a ranking whose intervals come from resampling the deals.

    All agents are resampled together, which keeps the pairing. Past GROUPS deals, deal n joins group
    n mod GROUPS and groups are resampled: they are as independent as deals, and the cost stops growing.
    Under FEWEST_RESAMPLED deals, the intervals are Student's.
    """

    def __init__(self, agents: int, deals: int, unit: int) -> None:
        groups = min(deals, GROUPS)
        self._sums = np.zeros((groups, agents), np.int64)
        self._sizes = unit * (deals // groups + (np.arange(groups) < deals % groups))

    def add(self, agent: int, first_deal: int, samples: NDArray[np.integer]) -> None:
        groups = (first_deal + np.arange(len(samples))) % len(self._sums)
        np.add.at(self._sums[:, agent], groups, samples.astype(np.int64))

    def ranking(self, rng: np.random.Generator, resamples: int = RESAMPLES) -> list[Placing]:
        """Best first."""
        groups, agents = self._sums.shape
        means = self._sums.sum(axis=0) / self._sizes.sum()
        order = np.argsort(-means, kind="stable").tolist()
        if groups < FEWEST_RESAMPLED:
            return [self._by_student(*pair) for pair in zip(order, [*order[1:], None], strict=True)]
        draws = np.empty((resamples, agents))
        columns = np.column_stack([self._sums, self._sizes]).astype(float)  # whole numbers: any BLAS is exact
        for draw in draws:
            sums = np.bincount(rng.integers(groups, size=groups), minlength=groups) @ columns
            draw[:] = sums[:-1] / sums[-1]
        placings = []
        for agent, following in zip(order, [*order[1:], None], strict=True):
            own = draws[:, [agent]]
            best = self._percentiles(1 + (draws > own).sum(axis=1))[0]
            worst = self._percentiles((draws >= own).sum(axis=1))[1]
            ranks = (math.floor(max(best, 1)), math.ceil(min(worst, agents)))
            lead = None if following is None else self._percentiles(draws[:, agent] - draws[:, following])
            placings.append(Placing(agent, float(means[agent]), self._percentiles(own), ranks, lead))
        return placings

    def _by_student(self, agent: int, following: int | None) -> Placing:
        own, agents = self._sums[:, agent], self._sums.shape[1]
        leads = [self._moments(own - other).interval for other in self._sums.T]
        ranks = (1 + sum(high < 0 for _, high in leads), agents - sum(low > 0 for low, _ in leads))
        rating = self._moments(own)
        return Placing(
            agent, rating.mean, rating.interval, ranks, None if following is None else leads[following]
        )

    def _moments(self, samples: NDArray[np.integer]) -> Moments:
        moments = Moments(int(self._sizes[0]))
        moments.add(samples)
        return moments

    def _percentiles(self, draws: NDArray[np.number]) -> Interval:
        """The expanded percentile interval: plain percentiles are too narrow when the samples are few."""
        from scipy.special import ndtr

        groups = len(self._sums)
        tail = float(ndtr(-math.sqrt(groups / (groups - 1)) * errors_in_95(groups)))
        low, high = np.quantile(draws.astype(float), [tail, 1 - tail]).tolist()
        return low, high
