"""The compiled parts of a playout. Each works on `states[tables]`."""

import numpy as np

from fantan.engine import state as s
from fantan.engine.cards import NO_ACTION
from fantan.engine.compile.bits import count, lowest
from fantan.engine.compile.jit import bulk_kernel
from fantan.engine.encoding.packed import PACKED, encode_packed_v0, extend_packed_to_v1
from fantan.engine.moves import NO_SEAT, play_to_choice
from fantan.engine.rng import derive, fraction
from fantan.engine.rounds import finish_round
from fantan.engine.state import States
from fantan.envs.rewards import WIN, total_reward
from fantan.support.arrays import Bytes, Flags, Floats, Floats32, Integers

_V0_ROOM = PACKED.size + 7


@bulk_kernel
def hash_observations(states: States, tables: Integers, room: Bytes, keys: Integers) -> None:
    """Mix each mover's observation into its key. `room` holds a packed one, in whole words."""
    words = room.view(np.int64)
    for row in range(len(tables)):
        state = states[tables[row]]
        players, seat = state[s.PLAYERS], state[s.MOVER]
        encode_packed_v0(state, state, players, seat, seat, room)
        if len(room) > _V0_ROOM:
            extend_packed_to_v1(state, state, players, seat, room)
        key = derive(keys[row], state[s.LEGAL])
        for word in range(len(words)):
            key += derive(words[word], word)
        keys[row] = key | 1  # never 0


@bulk_kernel
def find_places(keys: Integers, held: Integers, places: Integers, is_new: Flags) -> None:
    """Find or enter each key in the hash table `held`, whose size is a power of 2. A free place holds 0."""
    for row in range(len(keys)):
        place = keys[row] >> 1 & len(held) - 1
        while held[place] != 0 and held[place] != keys[row]:
            place = place + 1 & len(held) - 1
        places[row], is_new[row], held[place] = place, held[place] == 0, keys[row]


@bulk_kernel
def draw_actions(
    states: States,
    tables: Integers,
    chances: Floats32,
    places: Integers,
    epsilons: Floats,
    streams: Integers,
    actions: Integers,
) -> None:
    """By `chances[places]`, or at random with the mover's chance in `epsilons`.

    Copies with the same stream draw the same random number for the same move of the round.
    """
    for row in range(len(tables)):
        state = states[tables[row]]
        legal, epsilon = state[s.LEGAL], epsilons[state[s.MOVER]]
        moment = state[s.MOVES] | state[s.ROUND_INDEX] << 16 | state[s.SHEET] << 32
        even, left = epsilon / count(legal), fraction(derive(streams[row], moment))
        while legal and left >= 0:
            actions[row] = lowest(legal)
            left -= (1 - epsilon) * chances[places[row], actions[row]] + even
            legal &= legal - 1


@bulk_kernel
def play_actions(
    states: States,
    tables: Integers,
    actions: Integers,
    rewards: Integers,
    gains: Floats,
    movers: Integers,
    cards_left: Integers,
) -> None:
    """Make each action and the forced moves after it, as far as the episode's end. Seat 0 gets `gains`."""
    for row in range(len(tables)):
        table = tables[row]
        state, action, reward = states[table], actions[row], rewards[table]
        before = total_reward(state, 0, reward)
        while True:
            play_to_choice(state, action, NO_SEAT)
            if state[s.MOVER] != s.NOBODY or reward != WIN or state[s.WINNERS]:
                break
            finish_round(state)
            action = NO_ACTION
        gains[table] += total_reward(state, 0, reward) - before
        movers[row], cards_left[row] = state[s.MOVER], count(state[s.DECK] & ~state[s.TABLE])
