"""Choosing among a policy's likeliest moves by batches of rollouts, dropping those that fall behind."""

from collections.abc import Callable

import numpy as np

from fantan.agents.protocol import Actions
from fantan.agents.search.rollouts import rivals_of
from fantan.engine.cards import Action, CardSet, cards_in
from fantan.engine.compile.jit import kernel
from fantan.engine.state import State
from fantan.support.arrays import Floats, Floats32

# Tries actions on a stretch of the search's worlds. Returns the payoffs by world and action, and the effort.
Rollouts = Callable[[slice, Actions], tuple[Floats, int]]
# The lead that each action needs after this many worlds, in standard deviations of the rollouts.
Doubts = Callable[[int], Floats]

MOST_WORLDS = 2048
FIRST_WORLDS, FEWEST_WORLDS = 32, 8  # in a batch; batches double while the effort lasts
_ERRORS_APART = 1.5  # a candidate this far behind the leader is dropped


def race(
    rollouts: Rollouts, actions: Actions, doubts: Doubts, effort: int, batch: int = FIRST_WORLDS
) -> Action:
    """The first of the actions, unless another does better by enough. The first batch always runs."""
    running, payoffs = np.arange(len(actions)), np.empty((0, len(actions)))
    while batch >= FEWEST_WORLDS and len(running) > 1:
        latest, cost = rollouts(slice(len(payoffs), len(payoffs) + batch), actions[running])
        payoffs, effort = np.vstack([payoffs, latest]), effort - cost
        stays = _contenders(payoffs, doubts(len(payoffs))[running])
        affordable = effort * batch * len(running) // (len(stays) * max(cost, 1))
        batch = min(affordable, len(payoffs), MOST_WORLDS - len(payoffs))
        running, payoffs = running[stays], payoffs[:, stays]
    return int(actions[running[0]])


def _contenders(payoffs: Floats, doubts: Floats) -> Actions:
    """The columns of the best move so far, and then of those that may yet be better."""
    spread = (payoffs[:, 1:] - payoffs[:, :1]).std(axis=0).max()
    worth = payoffs.mean(axis=0) - doubts * spread
    best = worth.argmax()
    errors = (payoffs - payoffs[:, best, None]).std(axis=0) / np.sqrt(len(payoffs))
    return np.append(best, np.flatnonzero(worth[best] - worth < _ERRORS_APART * errors))


def candidates(known: State, logits: Floats32) -> Actions:
    """One of each set of moves that would do the same, the likeliest first."""
    favourite = int(logits.argmax())
    rivals = np.array(cards_in(_rivals(known, favourite)), np.int64)
    return np.append(favourite, rivals[np.argsort(-logits[rivals], kind="stable")])


def do_the_same(known: State, first: Action, second: Action) -> bool:
    """Whether the choice between two legal actions plainly cannot change the round's points."""
    return _rivals(known, first) == _rivals(known, second)


@kernel
def _rivals(known: State, favourite: Action) -> CardSet:
    return rivals_of(known, favourite)
