"""The compiled step of a batch: move, pay, deal again and observe, in one pass over the tables."""

import numpy as np
from numpy.typing import NDArray

from fantan.engine import state as s
from fantan.engine.bits import count, nth
from fantan.engine.jit import bulk_kernel, inner
from fantan.engine.moves import forced_action
from fantan.engine.observation import encode, encode_mask
from fantan.engine.planes import Bytes
from fantan.engine.rounds import start_game
from fantan.engine.state import State, States
from fantan.engine.streams import Key, below, derive
from fantan.envs.rewards import standing
from fantan.envs.tables import NO_ACTION, Floats, Integers, deal_number, play_on


@bulk_kernel
def step_tables(
    first: int,
    end: int,
    key: Key,
    reward: int,
    skip_forced: bool,
    redeals: int,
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
    """Step tables `first` to `end` - 1. NO_ACTION gives up a table's game for its next one.

    Returns False if some table found no game with a turn to give.
    """
    players = paid.shape[1]
    for table in range(first, end):
        state, action = states[table], actions[table]
        play_on(state, action, skip_forced)
        for seat in range(players):
            total = standing(state, seat, reward)
            rewards[table, seat] = total - paid[table, seat]
            paid[table, seat] = total
            scores[table, seat] = state[s.SCORE + seat]
        terminated[table] = state[s.WINNERS] != 0
        if state[s.WINNERS] or action == NO_ACTION:
            if not _deal_next(state, key, table, games, skip_forced, redeals):
                return False
            for seat in range(players):
                paid[table, seat] = 0  # so points from skipped turns come with the game's first step
                if action == NO_ACTION:
                    rewards[table, seat], scores[table, seat] = 0, state[s.SCORE + seat]
                    terminated[table] = False
        mover = movers[table] = state[s.MOVER]
        legal[table] = state[s.LEGAL]
        encode(state, mover, observations[table])
        encode_mask(state, mover, masks[table])
    return True


@inner
def _deal_next(state: State, key: Key, table: int, games: Integers, skip_forced: bool, tries: int) -> bool:
    """Deal until a game has a turn to give: with a tiny deck, every move of one may be forced."""
    for _ in range(tries):
        start_game(state, derive(key, deal_number(table, games[table])))
        games[table] += 1
        play_on(state, forced_action(state) if skip_forced else NO_ACTION, skip_forced)
        if not state[s.WINNERS]:
            return True
    return False


@bulk_kernel
def draw_actions(legal: Integers, key: Key, actions: Integers) -> Key:
    """A random member of each set. Returns the key for the next call."""
    for table in range(len(legal)):
        actions[table] = nth(legal[table], below(derive(key, table), count(legal[table])))
    return derive(key, -2)
