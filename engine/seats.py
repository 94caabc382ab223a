"""Going round the table, for kernels."""

import numpy as np

from fantan.engine import state as s
from fantan.engine.cards import Seat
from fantan.engine.compile.bits import either
from fantan.engine.compile.jit import inner
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.state import State

_PLACES = np.array(
    [
        (other - seat) % players if other < players else other
        for players in (MAX_PLAYERS, *range(1, MAX_PLAYERS))
        for seat in range(MAX_PLAYERS)
        for other in range(MAX_PLAYERS)
    ],
    np.uint8,
)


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
def place_of(players: int, seat: Seat, other: Seat) -> int:
    """How many seats to the left of `seat` the other sits. An absent seat keeps its own number."""
    return int(_PLACES[(as_seat(players) * MAX_PLAYERS + as_seat(seat)) * MAX_PLAYERS + as_seat(other)])


@inner
def right_of(state: State, seat: Seat) -> Seat:
    return as_seat(either(seat > 0, seat, state[s.PLAYERS]) - 1)
