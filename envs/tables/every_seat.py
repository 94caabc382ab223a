"""The compiled step of a batch: move, pay, deal again and observe, in one pass over the tables.

One pass is faster than a pass for each job, since the processor works out one table's move while it is still
writing the last table's observation to memory.
"""

import numpy as np
from numpy.typing import NDArray

from fantan.engine import state as s
from fantan.engine.cards import NO_ACTION
from fantan.engine.chosen.packed import PackedDeals
from fantan.engine.compile.bits import count, nth
from fantan.engine.compile.jit import bulk_kernel, inner
from fantan.engine.compile.prefetch import CACHE_LINE, prefetch
from fantan.engine.compile.simd import put_actions
from fantan.engine.encoding.layout import OBSERVATION
from fantan.engine.encoding.observation import encode
from fantan.engine.rng import Key, below, derive
from fantan.engine.rounds import start_game
from fantan.engine.seats import all_seats
from fantan.engine.state import State, States
from fantan.envs.rewards import POINTS, total_reward
from fantan.envs.tables.chosen import lay_chosen, play_on_chosen
from fantan.envs.tables.dealing import MAX_REDEALS, deal_number
from fantan.support.arrays import Bytes, Floats, Integers

_AHEAD = 6  # how many tables ahead to prefetch
_BUSY_BYTES = OBSERVATION.size  # a step reads about as many bytes of a state as it writes of an observation


@bulk_kernel
def step_tables(
    first: int,
    key: Key,
    reward: int,
    always_asked: int,
    chosen: PackedDeals | None,
    states: States,
    games: Integers,
    legal: Integers,
    paid: Floats,
    actions: Integers,
    observations: Bytes,
    masks: Bytes,
    movers: Integers,
    rewards: NDArray[np.float32],
    terminated: NDArray[np.bool_],
    scores: NDArray[np.int32],
) -> bool:
    """Step a batch's tables from number `first` on. NO_ACTION gives up a table's game for its next one.

    Returns False if some table found no game with a turn to give.
    """
    for table in range(len(states)):
        state, action = states[table], actions[table]
        for byte in range(0, _BUSY_BYTES, CACHE_LINE):
            prefetch(state, 8 * (_AHEAD * len(state) + s.BUSY) + byte)
            prefetch(observations[table], _AHEAD * observations.shape[1] + byte)
        if observations.shape[1] > _BUSY_BYTES:  # v1 is longer, and reads the state's first words too
            for byte in range(0, 8 * s.BUSY, CACHE_LINE):
                prefetch(state, 8 * _AHEAD * len(state) + byte)
                prefetch(observations[table], _AHEAD * observations.shape[1] + _BUSY_BYTES + byte)
        play_on_chosen(state, action, always_asked, chosen, first + table, games[table] - 1)
        for seat in all_seats(state):
            scores[table, seat] = state[s.SCORE + seat]
        if reward != POINTS:
            for seat in all_seats(state):
                total = total_reward(state, seat, reward)
                rewards[table, seat], paid[table, seat] = total - paid[table, seat], total
        terminated[table] = state[s.WINNERS] != 0
        if state[s.WINNERS] or action == NO_ACTION:
            games[table] = _deal_next(state, key, chosen, first + table, games[table], always_asked)
            if state[s.WINNERS]:
                return False
        movers[table], legal[table] = state[s.MOVER], state[s.LEGAL]
        encode(state, state[s.MOVER], observations[table])
        put_actions(masks[table], 0, state[s.LEGAL])
    if reward == POINTS:
        _pay_points(scores.reshape(-1), paid.reshape(-1), rewards.reshape(-1))
    for table in range(len(states)):
        if terminated[table] | (actions[table] == NO_ACTION):
            for seat in range(paid.shape[1]):
                paid[table, seat] = 0  # so points from skipped turns come with the game's first step
    return True


@inner
def _pay_points(scores: NDArray[np.int32], paid: Floats, rewards: NDArray[np.float32]) -> None:
    """The usual reward needs only the scores, so one vectorised loop pays every seat at every table."""
    for place in range(len(scores)):
        total = float(-scores[place])
        rewards[place], paid[place] = total - paid[place], total


@inner
def _deal_next(
    state: State,
    key: Key,
    chosen: PackedDeals | None,
    table: int,
    games: int,
    always_asked: int,
) -> int:
    """Deal until a game has a turn to give: with a tiny deck, every move of one may be forced.

    Returns how many games the table has now been dealt.
    """
    for _ in range(MAX_REDEALS):
        start_game(state, derive(key, deal_number(table, games)))
        if chosen is not None:
            lay_chosen(state, chosen, table, games)
        play_on_chosen(state, NO_ACTION, always_asked, chosen, table, games)
        games += 1
        if not state[s.WINNERS]:
            break
    return games


@bulk_kernel
def draw_actions(legal: Integers, key: Key, actions: Integers) -> Key:
    """A random member of each set. Returns the key for the next call."""
    for table in range(len(legal)):
        actions[table] = nth(legal[table], below(derive(key, table), count(legal[table])))
    return derive(key, -2)
