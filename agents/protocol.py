"""What an agent is, and the base class of those that play many tables in one call."""

from abc import ABC, abstractmethod
from enum import IntEnum
from typing import Protocol, TypeVar, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from fantan.engine.cards import ACTIONS, Action
from fantan.engine.game import View
from fantan.engine.rng import stream_key, subkey
from fantan.engine.rules import Rules
from fantan.engine.state import States, legal_sets
from fantan.engine.view import known_state
from fantan.support.arrays import Flags, Floats
from fantan.support.errors import InputError

Keys = NDArray[np.int64]
Actions = NDArray[np.int64]
F = TypeVar("F")

STOCK_METHODS: list[object] = []  # known by identity, since functools.wraps copies names and attributes


def stock(method: F) -> F:
    """Marks a method that gives what `act_states` plays. The driver prefers any that a user writes."""
    STOCK_METHODS.append(method)
    return method


@runtime_checkable
class Agent(Protocol):
    """Anything with `act(view)`. It may also have `reset(seed)`, `policy(view)` and `act_batch(...)`."""

    def act(self, view: View) -> Action: ...


class BatchedAgent(ABC):
    """A built-in agent. Its move depends on a concealed state and a random key, and on nothing else."""

    def __init__(self, seed: int | None = None) -> None:
        self.reset(seed)

    def reset(self, seed: int | None = None) -> None:
        self._key = stream_key(seed, "agent")
        self._moves = 0

    @stock
    def act(self, view: View) -> Action:
        require_turn(view)
        return int(self.act_states(view.rules, known_state(view)[None], self._next_keys(1))[0])

    def _next_keys(self, moves: int) -> Keys:
        self._moves += moves
        return np.array([subkey(self._key, self._moves - back) for back in range(moves)], np.int64)

    @abstractmethod
    def act_states(self, rules: Rules, states: States, keys: Keys) -> Actions:
        """An action for the mover of each row. The rows are C-contiguous, and concealed for their movers."""


class Sight(IntEnum):
    """The most that an agent's play depends on. The less it is, the less an exact walk has to keep."""

    OBSERVATION = 0  # the position with its seats counted from the mover, and not the order of the moves
    HISTORY = 1  # that order too, but not when the seat got each of its cards
    DRAWS = 2  # that too
    VIEW = 3  # and which seat is which


class StatedAgent(BatchedAgent):
    """A built-in agent that can state its probabilities."""

    @property
    def sight(self) -> Sight:
        return Sight.OBSERVATION

    def members(self) -> list[tuple[float, "StatedAgent"]]:
        """It plays as if it drew one of these agents for each round, with these chances."""
        return [(1.0, self)]

    @stock
    def policy(self, view: View) -> Floats:
        require_turn(view)
        return np.asarray(self.policy_states(view.rules, known_state(view)[None])[0])

    def policy_states(self, rules: Rules, states: States) -> Floats:
        """The 53 probabilities of each row's mover. An agent that varies its play must override this."""
        return certain_policies(self.act_states(rules, states, np.zeros(len(states), np.int64)))


def require_turn(view: View) -> None:
    if view.current_player != view.seat:
        raise InputError(f"seat {view.seat} is not to move, so it has no action to choose")


def certain_policies(actions: Actions) -> Floats:
    """A row of probabilities for each action, of an agent that always makes that move."""
    probabilities = np.zeros((len(actions), ACTIONS))
    probabilities[np.arange(len(actions)), actions] = 1.0
    return probabilities


def drawn_actions(probabilities: Floats, keys: Keys) -> Actions:
    totals = probabilities.cumsum(axis=1)
    return np.asarray((totals > (fractions(keys) * totals[:, -1])[:, None]).argmax(axis=1))


def fractions(keys: Keys) -> Floats:
    """A number from 0 up to 1 for each key."""
    return np.asarray((keys >> 11 & (1 << 53) - 1) / (1 << 53))


def legal_masks(states: States) -> Flags:
    sets = legal_sets(states).astype("<i8").view(np.uint8).reshape(-1, 8)
    return np.unpackbits(sets, axis=1, count=ACTIONS, bitorder="little").view(np.bool_)
