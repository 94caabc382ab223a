"""Crediting each decision to the seat that made it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fantan.engine.options import MAX_PLAYERS
from fantan.support.arrays import Flags, Floats, Floats32, Integers
from fantan.support.errors import InputError


class Payout(NamedTuple):
    """What one step did at each table."""

    seats: Integers  # who decided
    rewards: Floats  # (tables, 8): what every seat gained, up to the next decision or the episode's end
    ended: Flags


def seat_advantages(payouts: Sequence[Payout], values: ArrayLike, gae_lambda: float) -> Floats32:
    """Undiscounted generalised advantages (arXiv 1506.02438), for values of the shape (steps, tables).

    A table's steps belong to several seats, so the advantages run along each seat's own decisions.
    A seat's last decision in a rollout has no known outcome unless its episode ended. It gets no
    advantage, and serves only as the estimate that the seat's earlier decisions lean on.
    """
    values = np.asarray(values, np.float32)
    if not payouts or values.shape != (len(payouts), len(payouts[0].seats)):
        raise InputError(f"give a value for each step and table of the payouts, not the shape {values.shape}")
    advantages = np.zeros_like(values)
    tables = np.arange(values.shape[1])
    to_come = np.zeros((len(tables), MAX_PLAYERS))  # each seat's lambda-return from this step on
    is_known = np.zeros(to_come.shape, bool)
    for step in reversed(range(len(payouts))):
        seats, rewards, ended = payouts[step]
        to_come[ended] = 0
        is_known[ended] = True
        to_come += rewards
        advantages[step] = np.where(is_known[tables, seats], to_come[tables, seats] - values[step], 0)
        to_come[tables, seats] = values[step] + gae_lambda * advantages[step]
        is_known[tables, seats] = True
    return advantages
