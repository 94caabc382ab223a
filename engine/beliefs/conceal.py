"""A state with all that one seat may not know set to zero. Views and agents get nothing else."""

from fantan.engine import state as s
from fantan.engine.cards import Seat
from fantan.engine.compile.jit import bulk_kernel, inner, kernel
from fantan.engine.log import move_seen_by, set_action
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.rows import first_stock_size, stock_card
from fantan.engine.state import State, States, copy_state, has
from fantan.support.arrays import Integers


@inner
def conceal(state: State, seat: Seat, out: State) -> None:
    """Copy the state without what this seat may not know. Its own draws and gifts remain."""
    copy_state(state, out)
    for other in range(MAX_PLAYERS):
        out[s.HAND + other] = 0
    for word in range(s.EXCHANGED, s.KEY + 1):
        out[word] = 0
    out[s.HAND + seat], out[s.EXCHANGED + seat] = state[s.HAND + seat], state[s.EXCHANGED + seat]
    if has(state, s.ASK):
        for place in range(state[s.MOVES]):
            set_action(out, place, move_seen_by(state, place, seat)[1])
    if state[s.MOVER] != seat:
        out[s.LEGAL] = 0
    if state[s.HAND_SIZE]:
        own = state[s.HAND + seat] | state[s.PLAYED + seat]
        for place in range(state[s.STOCK_SIZE], first_stock_size(state)):
            card = stock_card(state, place)
            if own >> card & 1:
                out[s.STOCK + (place >> 3)] |= card << 8 * (place & 7)


@kernel
def conceal_into(state: State, seat: Seat, out: State) -> None:
    conceal(state, seat, out)


@bulk_kernel
def conceal_for_movers(states: States, tables: Integers, out: States) -> None:
    for row in range(len(tables)):
        state = states[tables[row]]
        conceal(state, state[s.MOVER], out[row])
