"""A round's moves as an array for sequence models: a row for each move, in order, and -1 after the last.

A row is the mover (how many seats to the observer's left), the action, and the card that the observer
itself drew with that pass, or -1. A gift, and a pass that declines an extra turn, repeat their action there.
"""

import numpy as np

from fantan.engine import state as s
from fantan.engine.compile.jit import bulk_kernel
from fantan.engine.log import DECLINED, GAVE, PASSED, move_seen_by
from fantan.engine.rows import first_stock_size, stock_card
from fantan.engine.state import States
from fantan.support.arrays import Bytes, Integers

HISTORY_COLUMNS = 3


def ordered_histories(states: States, observers: Integers, rows: int) -> Bytes:
    """Each table's moves, as its observer saw them."""
    histories = np.full((len(states), rows, HISTORY_COLUMNS), -1, np.int8)
    _encode_histories(states, observers, histories)
    return histories


@bulk_kernel
def _encode_histories(states: States, observers: Integers, out: Bytes) -> None:
    for table in range(len(states)):
        state, observer = states[table], observers[table]
        stock = first_stock_size(state)
        for row in range(state[s.MOVES]):
            seat, action, kind, _ = move_seen_by(state, row, observer)
            out[table, row, 0], out[table, row, 1] = (seat - observer) % state[s.PLAYERS], action
            if kind in (GAVE, DECLINED):
                out[table, row, 2] = action
            elif kind == PASSED and stock:
                stock -= 1
                out[table, row, 2] = stock_card(state, stock) if seat == observer else -1
