"""A user's own rewards, on top of the game's."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from fantan.agents.neural.layouts import BY_SIZE
from fantan.engine.encoding.observation import empty_observations
from fantan.engine.state import States
from fantan.envs.rewards import POINTS
from fantan.envs.tables.one_seat import observe_seats
from fantan.support.arrays import Bytes, Flags, Floats, Integers
from fantan.support.errors import InputError, quoted


@dataclass(frozen=True)
class Step:
    """One decision at each table, as `shaping` gets it."""

    seats: Integers  # who decided
    actions: Integers  # the card or pass that it chose
    rewards: Floats  # (tables, 8): what each seat gained by the game's own reward
    ended: Flags  # whether the episode ended
    progress: float  # the share of the run that is done
    observation: Bytes  # what the seat saw as it decided
    _states: States

    @cached_property
    def next_observation(self) -> Bytes:
        """What the same seat sees at the table's next decision. Where `ended`, that is in a new round."""
        observations, masks = empty_observations(len(self.seats), BY_SIZE[self.observation.shape[1]])
        tables = np.arange(len(self.seats))
        observe_seats(self._states, self.seats, tables, POINTS, observations, masks, np.empty(len(tables)))
        return observations


Shaping = Callable[[Step], ArrayLike]


def bonuses(shaping: Shaping, step: Step) -> Floats:
    """What `shaping` adds, by table and seat."""
    answer = shaping(step)
    try:
        given = np.asarray(answer, np.float64)
    except (TypeError, ValueError):
        given = np.empty(())
    if given.shape not in (step.seats.shape, step.rewards.shape):
        raise InputError(
            f"shaping must return a bonus for each table's mover, of the shape {step.seats.shape}, or for "
            f"each seat, {step.rewards.shape}; it returned {given.shape or quoted(answer)}"
        )
    if not np.isfinite(given).all():
        raise InputError("shaping returned a bonus that is NaN or infinite")
    if given.ndim == 2:
        return given
    by_seat = np.zeros_like(step.rewards)
    by_seat[np.arange(len(given)), step.seats] = given
    return by_seat
