"""A position with every card face up, for a central critic. No seat's observation is made from it."""

import numpy as np

from fantan.engine import state as s
from fantan.engine.cards import CARDS
from fantan.engine.compile.jit import bulk_kernel
from fantan.engine.compile.simd import put_cards
from fantan.engine.encoding.layout import OBSERVATION, OBSERVATION_V1, Layout, Part
from fantan.engine.encoding.observation import encode
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.rows import stock_card
from fantan.engine.seats import left_of
from fantan.engine.state import States
from fantan.support.arrays import Bytes

_OPEN_PARTS = (
    Part("hands", MAX_PLAYERS * CARDS, 0, 1, "a plane for each seat: the cards that it holds"),
    Part("stock", CARDS, 0, 50, "each card's place in the stock, 1 on top; 0 if it is not there"),
    Part("seat", 1, 0, 7, "the seat from which the other parts count: the mover, or 0 after the game"),
)
FULL_STATE = Layout("fantan-full-state-v0", *OBSERVATION.fields, *_OPEN_PARTS)
FULL_STATE_V1 = Layout("fantan-full-state-v1", *OBSERVATION_V1.fields, *_OPEN_PARTS)
_STOCK, _SEAT, _OPEN_SIZE = (
    end - OBSERVATION.size for end in (FULL_STATE["stock"].start, FULL_STATE["seat"].start, FULL_STATE.size)
)


def full_layout(layout: Layout) -> Layout:
    """The full state that begins with this observation."""
    return FULL_STATE if layout.size == OBSERVATION.size else FULL_STATE_V1


def full_states(states: States, layout: Layout) -> Bytes:
    """`layout` is the observation's."""
    rows = np.empty((len(states), full_layout(layout).size), np.int8)
    _encode_full_states(states, rows)
    return rows


@bulk_kernel
def _encode_full_states(states: States, out: Bytes) -> None:
    for table in range(len(states)):
        state, row = states[table], out[table][-_OPEN_SIZE:]
        seat = row[_SEAT] = max(state[s.MOVER], 0)
        encode(state, seat, out[table][:-_OPEN_SIZE])
        for place in range(MAX_PLAYERS):
            hand = state[s.HAND + seat] if place < state[s.PLAYERS] else 0
            put_cards(row, CARDS * place, hand, 1)
            seat = left_of(state, seat)
        put_cards(row, _STOCK, 0, 0)
        for place in range(state[s.STOCK_SIZE]):
            row[_STOCK + stock_card(state, place)] = state[s.STOCK_SIZE] - place
