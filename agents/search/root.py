"""How `pimc` and `ismcts` begin a move, and how they are asked about many tables."""

from collections.abc import Callable

import numpy as np

from fantan.agents.heuristic import heuristic_action
from fantan.agents.protocol import Actions, Keys
from fantan.agents.search.elimination import RACE_SHAPE, start_race
from fantan.agents.search.rollouts import rivals_of
from fantan.engine import state as s
from fantan.engine.beliefs.counting import Plan, Ways
from fantan.engine.beliefs.sampling import NO_DEAL, prepare_sampling, workspace
from fantan.engine.cards import NO_ACTION, Action, CardSet
from fantan.engine.compile.jit import inner
from fantan.engine.state import State, States
from fantan.support.arrays import Floats
from fantan.support.errors import InputError


def search_each(
    search: Callable[..., Action], states: States, keys: Keys, budget: int, *own_room: object
) -> Actions:
    """One call of the kernel for each table, so that Ctrl-C is heard between them."""
    room = (*workspace(), np.empty(RACE_SHAPE), *s.empty_states(2, states), *own_room)
    actions = [search(known, key, budget, *room) for known, key in zip(states, keys.tolist(), strict=True)]
    if NO_ACTION in actions:
        raise InputError(NO_DEAL)
    return np.array(actions, np.int64)


@inner
def begin_search(known: State, plan: Plan, ways: Ways, race: Floats) -> tuple[Action, CardSet]:
    """`heuristic`'s move and the candidates to try. Without candidates that move is the answer.

    It is NO_ACTION when no deal agrees with the state.
    """
    favourite = heuristic_action(known)
    rivals = rivals_of(known, favourite)
    if rivals == 0:
        return favourite, 0
    if prepare_sampling(known, known[s.MOVER], plan, ways) == 0:
        return NO_ACTION, 0
    start_race(race, rivals | 1 << favourite)
    return favourite, rivals | 1 << favourite
