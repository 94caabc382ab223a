"""Writing what a mover sees, and what its critic does, into a row of `Seen`."""

from fantan.agents.neural.features import suits_v1
from fantan.agents.neural.features.instructions import slots_of
from fantan.agents.neural.features.planes import ONE, as_bytes, marked_slots, ranks
from fantan.agents.neural.features.sets import suit_size, write_inputs
from fantan.agents.neural.features.v2_parts import SUIT
from fantan.engine import state as s
from fantan.engine.cards import ACTIONS
from fantan.engine.compile.bits import count
from fantan.engine.compile.jit import bulk_kernel, inlined, inner
from fantan.engine.compile.simd import put_word, put_zeros
from fantan.engine.encoding.packed import encode_packed_v0, extend_packed_to_v1
from fantan.engine.seats import as_seat, left_of
from fantan.engine.state import State, States
from fantan.support.arrays import Bytes, Flags, Floats32

HIDDEN_FEATURES = 64  # for each suit
_FOR_A_SEAT = HIDDEN_FEATURES // 4


@bulk_kernel
def write_rows(
    states: States, shows_scores: Flags, packed: Bytes, numbers: Floats32 | None, hidden_at: int, rows: Bytes
) -> None:
    for table in range(len(states)):
        write_row(states[table], shows_scores[table], packed, numbers, hidden_at, rows[table])


@inner
def write_row(
    state: State, shows_scores: bool, packed: Bytes, numbers: Floats32 | None, hidden_at: int, row: Bytes
) -> None:
    """The features, the mask, the cards and `hidden`. `packed` and `numbers` are `room_for_features`."""
    players, seat = state[s.PLAYERS], as_seat(state[s.MOVER])
    encode_packed_v0(state, state, players, seat, seat, packed)
    mask_at = suits_v1.FEATURES
    if numbers is not None:
        extend_packed_to_v1(state, state, players, seat, packed)
        mask_at = len(numbers)
    mask, cards = row[mask_at:], row[mask_at + ACTIONS :]
    write_inputs(packed, numbers, state[s.LEGAL], shows_scores, row, mask, cards)
    unseen = marked_slots(row, suit_size(numbers), SUIT.unseen)
    _write_hidden(state, unseen, cards, numbers is not None, row[hidden_at:])


@inlined
def _write_hidden(state: State, unseen: int, cards: Bytes, shows_all: bool, out: Bytes) -> None:
    """For the critic alone: which of the next four seats holds each slot's card, and their suit lengths.

    With `shows_all` the fourth is the seat to the right, and the third stands for all those between.
    """
    put_zeros(out, 0, 4 * HIDDEN_FEATURES)
    seat = state[s.MOVER]
    for other in range(min(4, state[s.PLAYERS] - 1)):
        hand = 0
        for _ in range(max(1, state[s.PLAYERS] - 4) if shows_all and other == 2 else 1):
            seat = left_of(state, seat)
            hand |= state[s.HAND + seat]
        slots = slots_of(hand, cards) & unseen
        for suit in range(4):
            at, length = suit * HIDDEN_FEATURES + _FOR_A_SEAT * other, count(ranks(hand, suit))
            put_word(out, at, ONE * as_bytes(ranks(slots, suit)))
            put_word(out, at + 7, ONE * as_bytes(ranks(slots, suit) >> 7))
            out[at + 13], out[at + 14], out[at + 15] = 2 * length, ONE * (length == 0), ONE * (length == 1)
