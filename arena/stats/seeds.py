"""Intervals over training seeds, where one run is one sample. docs/experiments.md says what they mean.

The interquartile mean, its stratified bootstrap and the chance of being better follow Agarwal and others,
"Deep Reinforcement Learning at the Edge of the Statistical Precipice" (NeurIPS 2021).
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import optimize, special, stats

from fantan.arena.stats.intervals import RESAMPLES, Interval

Scores = NDArray[np.float64]  # by game and seed

_NORMAL_QUANTILE = float(special.ndtri(0.975))


class Estimate(NamedTuple):
    value: float
    ci95: Interval


def mean_over_seeds(values: ArrayLike) -> Estimate:
    """Student's t interval, for two values or more. Given differences seed by seed, it is the paired one.

    Exact for normal values. Too narrow for a method that fails now and then, if none of these seeds did.
    """
    samples = np.asarray(values, float)
    return _student(samples.mean(), samples.std(ddof=1) / math.sqrt(len(samples)), len(samples) - 1)


def chance_above(first: Scores, second: Scores) -> Estimate:
    """The chance that a run of `first` scores above one of `second`, in a game drawn at random.

    It is the share of such pairs, with a tie as half: Mann and Whitney's U over n². The interval is method 5
    of Newcombe (Statistics in Medicine 25, 2006, 559-573): all the chances whose own standard error would
    reach the share seen. So it has a width when one method wins every pair, where a bootstrap's has none.
    It takes the runs as independent, and is wider than it need be if the games' chances differ.
    """
    games, seeds = first.shape
    share = float(np.sign(first[:, :, None] - second[:, None, :]).mean() + 1) / 2

    def beyond_reach(chance: float) -> float:
        overlap = 1 + (seeds - 1) * ((1 - chance) / (2 - chance) + chance / (1 + chance))
        variance = chance * (1 - chance) * overlap / (games * seeds**2)
        return abs(share - chance) - _NORMAL_QUANTILE * math.sqrt(variance)

    inside = min(max(share, 1e-12), 1 - 1e-12)  # a share of 0 or 1 is a root itself
    low, high = (
        end if end == share else float(optimize.brentq(beyond_reach, inside, end)) for end in (0.0, 1.0)
    )
    return Estimate(share, (low, high))


def interquartile_mean(scores: Scores) -> float:
    return float(stats.trim_mean(scores.ravel(), 0.25))


class InterquartileMean:
    """The mean of the middle half of a method's scores, over all games and seeds.

    Its standard error comes from a stratified bootstrap, which draws the seeds anew within each game. With
    a handful of seeds that bootstrap's percentiles cover too seldom, so the interval is Student's t on its
    error, with Satterthwaite's degrees of freedom. The games are fixed: it says nothing of other games.
    """

    def __init__(self, scores: Scores, resamples: int = RESAMPLES) -> None:
        games, seeds = scores.shape
        drawn = np.random.default_rng(0).integers(seeds, size=(resamples, games, seeds))  # the same for all
        resampled = scores[np.arange(games)[:, None], drawn].reshape(resamples, -1)
        self._value = interquartile_mean(scores)
        self._draws = np.asarray(stats.trim_mean(resampled, 0.25, axis=1))
        self._influence = scores.clip(*np.quantile(scores, [0.25, 0.75]))  # a trimmed score counts no further

    def estimate(self) -> Estimate:
        return _from_bootstrap(self._value, self._draws, self._influence)

    def minus(self, other: "InterquartileMean") -> Estimate:
        """The difference from another method with the same seeds. Both draw the same ones, as a pair."""
        return _from_bootstrap(
            self._value - other._value, self._draws - other._draws, self._influence - other._influence
        )


def _from_bootstrap(value: float, draws: NDArray[np.float64], influence: Scores) -> Estimate:
    seeds = influence.shape[1]
    error = draws.std() * math.sqrt(seeds / (seeds - 1))  # a bootstrap's variance divides by n, not n - 1
    variances = influence.var(axis=1)
    games_that_count = variances.sum() ** 2 / (variances**2).sum() if (variances**2).any() else 1
    return _student(value, error, games_that_count * (seeds - 1))


def _student(value: float, error: float, freedom: float) -> Estimate:
    reach = float(special.stdtrit(freedom, 0.975) * error)
    return Estimate(float(value), (float(value) - reach, float(value) + reach))
