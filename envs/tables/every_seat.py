"""The compiled step of a batch: move, pay, deal again and observe, in one pass over the tables.

One pass is faster than a pass for each job, since the processor works out one table's move while it is still
writing another table's observation to memory.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fantan.engine import state as s
from fantan.engine.actions import find_illegal
from fantan.engine.chosen.packed import PackedDeals
from fantan.engine.compile.bits import count, nth, seldom, usually
from fantan.engine.compile.jit import bulk_kernel, inlined, inner, keep_scalar, keep_small, kernel
from fantan.engine.compile.prefetch import CACHE_LINE, prefetch, prefetcher
from fantan.engine.compile.seat_rows import put_by_seat
from fantan.engine.compile.simd import put_actions
from fantan.engine.encoding.layout import OBSERVATION, OBSERVATION_V1
from fantan.engine.encoding.observation import encode_v0, extend_to_v1
from fantan.engine.encoding.packed import PACKED, encode_packed_v0, extend_packed_to_v1
from fantan.engine.hot_words import fetch_state, fetch_state_for_v1
from fantan.engine.moves import play_to_choice
from fantan.engine.rng import Key, below, derive
from fantan.engine.rounds import start_game
from fantan.engine.seats import all_seats, as_seat
from fantan.engine.state import State, States
from fantan.envs.rewards import WIN, pay_tables, total_reward
from fantan.envs.tables.chosen import lay_chosen, play_on_chosen
from fantan.envs.tables.dealing import MAX_REDEALS, deal_number
from fantan.support.arrays import Bytes, Flags, Floats32, Integers

STEPPED, NO_TURN = -1, -2  # what `step_tables` returns when no action is illegal
_AHEAD = 2  # how many tables ahead to prefetch
_LAG = 3  # tables between moving and observing: a vector cannot be loaded from words still being stored
_V0_SIZE, _PACKED_V0_SIZE = OBSERVATION.size, PACKED.size
_fetch_observation = prefetcher((0, _V0_SIZE))
_fetch_rest_of_v1 = prefetcher((_V0_SIZE, OBSERVATION_V1.size))


class Tables(NamedTuple):
    """What a batch keeps from step to step."""

    reward: int
    always_asked: int
    chosen: PackedDeals | None
    states: States
    games: Integers  # how many each table has been dealt
    legal: Integers  # a copy, so that checking and drawing actions read little memory
    paid: NDArray[np.int32]  # the scores at the last payment, flat


# Observations, masks, movers, rewards, the flags of ended games, and scores.
Outputs = tuple[Bytes, Bytes, Integers, Floats32, Flags, NDArray[np.int32]]


@bulk_kernel
def step_tables(
    first: int, end: int, actions: Integers, is_reset: bool, key: Key, tables: Tables, out: Outputs
) -> int:
    """Step the tables from `first` up to `end`. A reset deals them again, and its actions are NO_ACTION.

    Returns the first of them whose action is illegal, and then none has moved; or else STEPPED; or NO_TURN,
    if some table found no game with a turn to give.
    """
    _, _, _, rewards, terminated, scores = out
    if is_reset:
        _give_up(tables.states[first:end])
    else:
        illegal = find_illegal(tables.legal[first:end], actions[first:end])
        if illegal >= 0:
            return first + illegal
    has_failed = _step_run(first, end, actions, key, tables, out)
    flat_scores, flat_rewards, players = scores.reshape(-1), rewards.reshape(-1), scores.shape[1]
    seats = slice(first * players, end * players)
    ended, paid = terminated[first:end], tables.paid[seats]
    pay_tables(tables.reward, ended, flat_scores[seats], paid, flat_rewards[seats])
    return NO_TURN if has_failed else STEPPED


@inlined
def _step_run(first: int, end: int, actions: Integers, key: Key, tables: Tables, out: Outputs) -> bool:
    """All but paying. Returns whether some table found no game with a turn to give."""
    reward, always_asked, chosen, states, games, legal, _ = tables
    observations, masks, movers, rewards, terminated, scores = out
    rules, players, width = states[first], scores.shape[1], observations.shape[1]
    is_v1 = (width != _V0_SIZE) & (width != _PACKED_V0_SIZE)
    terminated[first:end] = has_failed = False
    # The numbers have no sign, so that indexing needs no test for a negative one.
    for moving in range(np.uint64(first), np.uint64(end + _LAG)):
        if usually(moving < np.uint64(end)):
            state = states[moving]
            fetch_state(state, 8 * _AHEAD * len(state))
            if seldom(is_v1):
                fetch_state_for_v1(state, 8 * _AHEAD * len(state))
            play_to_choice(state, actions[moving], always_asked)
            if seldom(state[s.MOVER] == s.NOBODY):
                _fetch_for_deal(state, games[moving:])
        if seldom(moving < np.uint64(first + _LAG)):
            continue
        row = moving - np.uint64(_LAG)
        state, observation = states[row], observations[row]
        if usually(state[s.MOVER] != s.NOBODY):
            put_by_seat(scores[row], state, s.SCORE, players)
        else:
            table: int = np.int64(row)  # type: ignore[assignment]
            play_on_chosen(state, always_asked, chosen, table, games[row] - 1)
            put_by_seat(scores[row], state, s.SCORE, players)
            if state[s.WINNERS]:
                terminated[row] = True
                if reward == WIN:
                    _pay_winners(state, rewards[row])
                games[row] = _deal_next(state, key, chosen, table, games[row], always_asked)
                has_failed |= state[s.WINNERS] != 0
        seat = as_seat(state[s.MOVER])
        put_actions(masks[row], state[s.LEGAL])
        legal[row], movers[row] = state[s.LEGAL], seat
        if width < _V0_SIZE:
            encode_packed_v0(state, rules, players, seat, seat, observation)
            if seldom(is_v1):
                extend_packed_to_v1(state, rules, players, seat, observation)
        else:
            _fetch_observation(observation, _AHEAD * width)
            encode_v0(state, rules, players, seat, seat, observation)
            if seldom(is_v1):
                _fetch_rest_of_v1(observation, _AHEAD * width)
                extend_to_v1(state, rules, players, seat, observation)
    return has_failed


@inner
def _fetch_for_deal(state: State, games: Integers) -> None:
    keep_small()
    prefetch(games, 0)
    for byte in range(0, 8 * len(state), CACHE_LINE):
        prefetch(state, byte)


@inner
def _give_up(states: States) -> None:
    keep_scalar()
    for table in range(len(states)):
        states[table, s.MOVER], states[table, s.LEGAL], states[table, s.WINNERS] = s.NOBODY, 0, 1


@inner
def _pay_winners(state: State, rewards: Floats32) -> None:
    keep_scalar()
    for seat in all_seats(state):
        rewards[seat] = total_reward(state, seat, WIN)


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
        play_on_chosen(state, always_asked, chosen, table, games)
        games += 1
        if not state[s.WINNERS]:
            break
    return games


@kernel
def draw_actions(legal: Integers, key: Key, actions: Integers) -> Key:
    """A random member of each set. Returns the key for the next call."""
    for table in range(len(legal)):  # without `nth`, this loop is vectorised
        actions[table] = below(derive(key, table), count(legal[table]))
    for table in range(len(legal)):
        actions[table] = nth(legal[table], actions[table])
    return derive(key, -2)
