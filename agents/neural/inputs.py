"""What a network is given, and the way from its slots back to actions."""

import numpy as np
from numpy.typing import ArrayLike

from fantan.agents.neural.features.sets import Inputs, network_inputs
from fantan.agents.neural.layouts import BY_SIZE
from fantan.engine.cards import ACTIONS
from fantan.engine.encoding.layout import OBSERVATION
from fantan.engine.encoding.ordered_history import HISTORY_COLUMNS, ordered_histories
from fantan.engine.history import MOST_MOVES
from fantan.engine.state import States, movers
from fantan.support.arrays import Bytes, Floats32
from fantan.support.errors import InputError

INPUT_NAMES = ("features", "observation", "history", "mask", "cards")  # what a network's `forward` may take


def suit_features(observations: ArrayLike, action_masks: ArrayLike, sees_scores: bool = False) -> Inputs:
    """The suit features of each observation, the mask by slot, and the action that each slot stands for.

    Observations of v0 give the 448 features of `suits-v1`, and those of v1 the 800 of `suits-v2`.
    """
    return network_inputs(*checked_observations(observations, action_masks), bool(sees_scores))


def checked_observations(observations: ArrayLike, action_masks: ArrayLike) -> tuple[Bytes, Bytes]:
    seen, masks = (np.ascontiguousarray(array, np.int8) for array in (observations, action_masks))
    if seen.ndim != 2 or seen.shape[1] not in BY_SIZE or masks.shape != (len(seen), ACTIONS):
        raise InputError(
            f"give arrays of shape (N, {OBSERVATION.size}) and (N, {ACTIONS}), or (N, {max(BY_SIZE)}) in v1, "
            f"not {seen.shape} and {masks.shape}"
        )
    if not masks.any(axis=1).all():
        raise InputError("a mask allows no action; pass only the seats that are to move")
    players = seen[:, OBSERVATION["players"]]
    if ((players < 2) | (players > 8)).any():  # the features use this count as an index
        raise InputError("these are not fantan's observations: their number of players is not 2 to 8")
    return seen, masks


def checked_history(history: ArrayLike, tables: int, rows: int) -> Bytes:
    moves = np.asarray(history, np.int8)
    if moves.ndim != 3 or moves.shape[::2] != (tables, HISTORY_COLUMNS) or not moves.shape[1]:
        raise InputError(f"history must have the shape ({tables}, moves, 3), not {moves.shape}")
    return _latest(moves, rows)


def latest_moves(states: States, rows: int, most_moves: int = MOST_MOVES) -> Bytes:
    """Each mover's history in this many rows. Of more moves than that, the first are left out."""
    return _latest(ordered_histories(states, movers(states).copy(), most_moves), rows)


def _latest(history: Bytes, rows: int) -> Bytes:
    if history.shape[1] == rows:
        return history
    first = ((history[:, :, 1] >= 0).sum(axis=1) - rows).clip(0)
    padded = np.pad(history, ((0, 0), (0, max(0, rows - history.shape[1])), (0, 0)), constant_values=-1)
    return np.asarray(padded[np.arange(len(history))[:, None], first[:, None] + np.arange(rows)])


def by_action(by_slot: Floats32, masks: Bytes, cards: Bytes) -> Floats32:
    """The legal slots' numbers, each in its action's place."""
    numbers = np.zeros(masks.shape, np.float32)
    row, slot = masks.nonzero()
    numbers[row, cards[row, slot]] = by_slot[row, slot]
    return numbers
