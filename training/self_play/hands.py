"""The true hands, as targets for a loss."""

from fantan.engine import state as s
from fantan.engine.cards import CARDS
from fantan.engine.compile.jit import bulk_kernel
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.seats import left_of
from fantan.engine.state import States
from fantan.support.arrays import Bytes

HANDS_SIZE = MAX_PLAYERS * CARDS


@bulk_kernel
def write_hands(states: States, rows: Bytes, start: int) -> None:
    """From the column `start` on, a plane for each seat: the mover's, then those to its left in turn."""
    for table in range(len(states)):
        state = states[table]
        seat = state[s.MOVER]
        for place in range(MAX_PLAYERS):
            hand = state[s.HAND + seat] if place < state[s.PLAYERS] else 0
            for card in range(CARDS):
                rows[table, start + CARDS * place + card] = hand >> card & 1
            seat = left_of(state, seat)
