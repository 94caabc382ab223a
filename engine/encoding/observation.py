"""Writing one seat's observation and its mask of legal actions."""

import numpy as np

from fantan.engine import state as s
from fantan.engine.cards import ACTIONS, CARDS, Seat
from fantan.engine.compile.bits import count, either
from fantan.engine.compile.jit import bulk_kernel, inlined, inner, kernel
from fantan.engine.compile.simd import put_actions, put_cards, put_seat_rows, put_signed_cards, put_word
from fantan.engine.encoding.layout import OBSERVATION, RULE_BYTES, Layout
from fantan.engine.encoding.v1_parts import encode_v1_parts
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.seats import as_seat, left_of
from fantan.engine.state import State, States
from fantan.support.arrays import Bytes

_HAND, _OPEN, _TABLE, _TRICK, _PENALTY, _SEATS, _SIZES, _ROUND, _POSITION, _RULES = (
    OBSERVATION[name].start
    for name in (
        *("hand", "open", "table", "trick", "penalty", "seats"),
        *("hand_sizes", "round", "dealer", "players"),
    )
)
_V0_SIZE = OBSERVATION.size


@inlined
def encode(state: State, seat: Seat, out: Bytes) -> None:
    """Write the seat's observation, in the layout that is as long as `out`."""
    seat, players, table, trick = as_seat(seat), state[s.PLAYERS], state[s.TABLE], state[s.TRICK]
    put_cards(out, _HAND, state[s.HAND + seat], 1)
    put_cards(out, _OPEN, state[s.OPEN], 1)
    put_signed_cards(out, _TABLE, table | ~state[s.DECK], table)
    put_signed_cards(out, _TRICK, trick, 1 << state[s.BEST_CARD])
    put_cards(out, _PENALTY, state[s.PENALTY_CARDS], state[s.CARD_POINTS])

    unplayed, other = state[s.DECK] & ~table, seat
    for place in range(MAX_PLAYERS):
        if place < players:
            # What a seat played is on the table, and what it lacks is not.
            known = state[s.PLAYED + other] | state[s.LACKS + other] & unplayed
            put_signed_cards(out, _SEATS + CARDS * place, known, table)
            other = left_of(state, other)
        else:
            put_cards(out, _SEATS + CARDS * place, 0, 0)
    put_seat_rows(out, _SIZES, state, s.SIZE, seat, players)  # the passes and the scores follow the sizes
    put_word(out, _ROUND, (state[s.ROUND] < 8) << 8 * (state[s.ROUND] & 7))

    mover = either(state[s.MOVER] == s.NOBODY, 255, _distance(state, seat, state[s.MOVER]))
    position = _distance(state, seat, state[s.DEALER]) | mover << 8 | state[s.ROUND_INDEX] << 16
    put_word(out, _POSITION, position | state[s.SHEET] << 24 | count(trick) << 32 | state[s.STOCK_SIZE] << 40)
    for word in range(RULE_BYTES >> 3):
        put_word(out, _RULES + 8 * word, state[s.FEATURES + word])
    for byte in range(RULE_BYTES & ~7, RULE_BYTES):
        out[_RULES + byte] = state[s.FEATURES + (byte >> 3)] >> 8 * (byte & 7)
    if len(out) > _V0_SIZE:
        encode_v1_parts(state, seat, out)


@inner
def _distance(state: State, seat: Seat, other: Seat) -> int:
    return other - seat + either(other < seat, state[s.PLAYERS], 0)


@inlined
def encode_mask(state: State, seat: Seat, out: Bytes) -> None:
    put_actions(out, 0, either(state[s.MOVER] == seat, state[s.LEGAL], 0))


@kernel
def observe(state: State, seat: Seat, observation: Bytes, mask: Bytes) -> None:
    encode(state, seat, observation)
    encode_mask(state, seat, mask)


def observe_movers(states: States, layout: Layout) -> tuple[Bytes, Bytes]:
    """Each mover's observation and mask. Every table must have a mover."""
    seen = empty_observations(len(states), layout)
    _observe_movers(states, *seen)
    return seen


def empty_observations(rows: int, layout: Layout) -> tuple[Bytes, Bytes]:
    """Room for observations, and for their masks."""
    return np.empty((rows, layout.size), np.int8), np.empty((rows, ACTIONS), np.int8)


@bulk_kernel
def _observe_movers(states: States, observations: Bytes, masks: Bytes) -> None:
    for table in range(len(states)):
        state = states[table]
        encode(state, state[s.MOVER], observations[table])
        encode_mask(state, state[s.MOVER], masks[table])
