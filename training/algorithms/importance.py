"""Learning from a sample of a rollout, in which the decisions that teach most are likeliest.

A move that the policy was sure of, or that turned out as expected, adds almost nothing to the gradient, and
yet costs as much as any other. Each decision in the sample is weighed by the inverse of its chance, so the
expected gradient stays that of the whole rollout.
"""

import numpy as np

from fantan.support.arrays import Floats, Floats32, Integers

_FOR_CRITIC = 0.25  # it learns from every surprise, however sure the move was
_FLOOR = 0.1  # of the mean interest; it bounds the weights


def sampled(
    advantages: Floats32, log_probs: Floats32, share: float, rng: np.random.Generator
) -> tuple[Integers, Floats]:
    """This share of the decisions, and their weights, whose mean is 1 on average."""
    if share == 1:
        return np.arange(len(advantages)), np.ones(len(advantages))
    interest = np.abs(advantages) * (1 - np.exp(log_probs) + _FOR_CRITIC)
    interest = interest.astype(np.float64) + _FLOOR * interest.mean() + 1e-12
    count = max(1, round(share * len(interest)))
    chances = interest * count / interest.sum()
    while chances.max() > 1 + 1e-9:  # what the certain ones cannot take goes to the others
        is_certain = chances >= 1
        chances = np.where(is_certain, 1, chances * (count - is_certain.sum()) / chances[~is_certain].sum())
    chosen = np.searchsorted(chances.cumsum()[:-1], np.arange(1, count + 1) - rng.random())
    return chosen, count / len(chances) / chances[chosen]
