"""Going round the table, for kernels."""

from fantan.engine import state as s
from fantan.engine.cards import Seat
from fantan.engine.compile.bits import either
from fantan.engine.compile.jit import inner
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.state import State


@inner
def all_seats(state: State) -> range:
    """The `min` tells the compiler that the loop is short, so it does not vectorise it, which is slower."""
    return range(min(state[s.PLAYERS], MAX_PLAYERS))


@inner
def as_seat(seat: Seat) -> Seat:
    """The same seat, known not to be negative, so that indexing by it needs no test."""
    return seat & MAX_PLAYERS - 1


@inner
def left_of(state: State, seat: Seat) -> Seat:
    return as_seat(either(seat + 1 < state[s.PLAYERS], seat + 1, 0))


@inner
def right_of(state: State, seat: Seat) -> Seat:
    return as_seat(either(seat > 0, seat, state[s.PLAYERS]) - 1)
