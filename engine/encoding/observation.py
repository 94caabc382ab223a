"""Writing one seat's observation and its mask of legal actions."""

import numpy as np

from fantan.engine import state as s
from fantan.engine.cards import ACTIONS, CARDS, FULL_DECK, CardSet, Seat
from fantan.engine.compile.bits import count, either, seldom, usually
from fantan.engine.compile.emitter import FourWords
from fantan.engine.compile.jit import bulk_kernel, inlined, kernel
from fantan.engine.compile.seat_rows import four_sets, put_seat_rows
from fantan.engine.compile.simd import (
    clear_around,
    put_actions,
    put_bytes,
    put_cards,
    put_four_planes,
    put_signed_cards,
    put_word,
)
from fantan.engine.encoding.layout import OBSERVATION, OBSERVATION_V1, RULE_BYTES, Layout
from fantan.engine.encoding.v1_parts import encode_uneven_penalty, encode_v1_numbers, unplayed_gifts
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.seats import as_seat, place_of
from fantan.engine.state import State, States
from fantan.support.arrays import Bytes

_HAND, _OPEN, _TABLE, _TRICK, _PENALTY, _SEATS, _NUMBERS = OBSERVATION.starts(
    "hand open table trick penalty seats hand_sizes"
)
_ROUND, _POSITION, _RULES = OBSERVATION.starts("round dealer players", after=_NUMBERS)
_GIFTS, _V1_NUMBERS = OBSERVATION_V1.starts("gifts round_points")
USUAL_SEATS = 4  # as many as a vector has words; they are written whether they are there or not
_V0_SIZE = OBSERVATION.size
_ONE_HOT = np.eye(16, 8, dtype=np.int8).view(np.int64).ravel()  # as words; all 0 from 8 on


@inlined
def encode(state: State, seat: Seat, out: Bytes) -> None:
    """Write the seat's observation, in the layout that is as long as `out`."""
    players, seat = state[s.PLAYERS], as_seat(seat)
    encode_v0(state, state, players, seat, state[s.MOVER], out)
    if seldom(len(out) > _V0_SIZE):
        extend_to_v1(state, state, players, seat, out)


@inlined
def encode_v0(state: State, rules: State, players: int, seat: Seat, mover: Seat, out: Bytes) -> None:
    """`rules` is any state of the same rules, so that in a batch one serves all."""
    table, deck, trick = state[s.TABLE], state[s.DECK], state[s.TRICK]
    if usually(players <= USUAL_SEATS):  # zeros come first, since they spill over
        clear_around(out, _SEATS + CARDS * USUAL_SEATS, CARDS * (MAX_PLAYERS - USUAL_SEATS))
    if state[s.KIND] == s.TRICKS:
        put_signed_cards(out, _TRICK, trick, 1 << state[s.BEST_CARD])
        put_cards(out, _PENALTY, state[s.PENALTY_CARDS], state[s.CARD_POINTS])
    else:
        clear_around(out, _TRICK, 2 * CARDS)
    put_cards(out, _HAND, state[s.HAND + seat], 1)
    put_cards(out, _OPEN, state[s.OPEN], 1)
    if usually(deck == FULL_DECK):
        put_cards(out, _TABLE, table, 1)
    else:
        put_signed_cards(out, _TABLE, table | ~deck, table)
    if usually(players <= USUAL_SEATS):
        put_four_planes(out, _SEATS, known_by_place(state, players, seat, deck & ~table), table)
    else:
        for other in range(MAX_PLAYERS):
            at = _SEATS + CARDS * place_of(players, seat, other)
            put_signed_cards(out, at, known_of(state, other, deck & ~table), table)
    encode_numbers(state, rules, players, seat, mover, out, _NUMBERS)


@inlined
def extend_to_v1(state: State, rules: State, players: int, seat: Seat, out: Bytes) -> None:
    encode_uneven_penalty(state, rules, out, _PENALTY)
    put_signed_cards(out, _GIFTS, unplayed_gifts(state, seat), state[s.HAND + seat])
    encode_v1_numbers(state, rules, players, seat, out, _V1_NUMBERS)


@inlined
def known_of(state: State, seat: Seat, unplayed: CardSet) -> CardSet:
    """What the seat played, which is on the table, and what it is known to lack, which is not."""
    return int(state[s.PLAYED + seat] | state[s.LACKS + seat] & unplayed)


@inlined
def known_by_place(state: State, players: int, seat: Seat, unplayed: CardSet) -> FourWords:
    """`known_of` all the usual seats at once, this seat first. For no more players than those."""
    return four_sets(state, s.PLAYED, s.LACKS, unplayed, seat, players)


@inlined
def encode_numbers(
    state: State, rules: State, players: int, seat: Seat, mover: Seat, out: Bytes, at: int
) -> None:
    """The parts that follow the planes in v0."""
    put_seat_rows(out, at, state, s.SIZE, seat, players)  # the passes and the scores follow the sizes
    put_word(out, at + _ROUND, _ONE_HOT[state[s.ROUND] & 15])
    mover = 0 if mover == seat else 255 if mover == s.NOBODY else place_of(players, seat, mover)
    position = place_of(players, seat, state[s.DEALER]) | mover << 8 | state[s.ROUND_INDEX] << 16
    position |= state[s.SHEET] << 24 | count(state[s.TRICK]) << 32 | state[s.STOCK_SIZE] << 40
    put_word(out, at + _POSITION, position)
    put_bytes(out, at + _RULES, RULE_BYTES, rules, 8 * s.FEATURES)


@inlined
def encode_mask(state: State, seat: Seat, out: Bytes) -> None:
    put_actions(out, either(state[s.MOVER] == seat, state[s.LEGAL], 0))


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
