"""What a policy is worth on a tree, and what a best response to it gains."""

import numpy as np

from fantan.arena.exact.tree import Tree
from fantan.arena.exact.walk import PLACE, SOURCE, TARGET, WIDTH, Rows
from fantan.engine.compile.jit import bulk_kernel
from fantan.support.arrays import Floats


def gains(tree: Tree, reach: Floats) -> tuple[float, ...]:
    """By seat, the points of margin that its best response adds, while the others keep to their policy."""
    values = np.empty(tree.sequences)
    own = value_ends(tree, reach, values)
    _back_up_best(tree.steps, values)
    by_seat = (tree.unit * (values[: tree.players] - own)).clip(min=0)  # rounding can take 0 below 0
    return (float(by_seat.mean()),) * tree.players if tree.is_one_dealer else tuple(by_seat.tolist())


def reach_of(tree: Tree, policy: Floats, out: Floats | None = None) -> Floats:
    """Each sequence's chance, by its own seat's choices and draws. A mixture's is its members' mean."""
    reach = np.empty(tree.sequences) if out is None else out
    reach[: tree.players], reach[tree.players :] = 1, 0
    _spread(tree.steps, policy, reach)
    return reach


def value_ends(tree: Tree, reach: Floats, values: Floats) -> Floats:
    """Fill in the counterfactual value of the games that end with each sequence.

    Returns each seat's expected margin. Margins and values have yet to be multiplied by `tree.unit`.
    """
    margins = np.zeros(tree.players)
    values[:] = 0
    _value_ends(tree.ends, reach, values, margins)
    return margins


@bulk_kernel
def _spread(steps: Rows, policy: Floats, reach: Floats) -> None:
    for row in range(len(steps)):
        step = steps[row]
        for action in range(step[WIDTH]):
            reach[step[TARGET] + action] += reach[step[SOURCE]] * policy[step[PLACE] + action]


@bulk_kernel
def _value_ends(ends: Rows, reach: Floats, values: Floats, margins: Floats) -> None:
    players = len(margins)
    for row in range(len(ends)):
        end = ends[row]
        for seat in range(players):
            value = float(end[players + seat])
            for other in range(players):
                if other != seat:
                    value *= reach[end[other]]
            values[end[seat]] += value
            margins[seat] += value * reach[end[seat]]


@bulk_kernel
def _back_up_best(steps: Rows, values: Floats) -> None:
    for row in range(len(steps) - 1, -1, -1):
        step = steps[row]
        best = values[step[TARGET]]
        for action in range(1, step[WIDTH]):
            best = max(best, values[step[TARGET] + action])
        if step[WIDTH] == 1:
            best /= step[PLACE]  # a draw's place is the size of the stock
        values[step[SOURCE]] += best
