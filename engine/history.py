"""Reading a round's moves, draws and first hands back out of a state."""

from functools import cache
from typing import NamedTuple

from fantan.engine import state as s
from fantan.engine.cards import Action, Card, CardSet, Seat
from fantan.engine.compile.jit import inner, kernel
from fantan.engine.log import GAVE, MOVE_KINDS, PASSED, move_at, unpack
from fantan.engine.rows import first_stock_size, stock_card
from fantan.engine.state import State

Move = tuple[Seat, Action]
MOST_MOVES = 1000  # in one round; the rules allow about 900, with eight seats and gifts


class LoggedMove(NamedTuple):
    seat: Seat
    action: Action
    kind: str  # one of MOVE_KINDS
    receiver: Seat | None  # of a gift


def _entries(state: State) -> list[int]:
    return state[s.LOG :].view("u2")[: state[s.MOVES]].tolist()  # type: ignore[no-any-return]


@cache
def _logged(entry: int) -> LoggedMove:
    seat, action, kind, receiver = unpack(entry)
    return LoggedMove(seat, action, MOVE_KINDS[kind], receiver if kind == GAVE else None)


@cache
def _move(entry: int) -> Move:
    return unpack(entry)[:2]


def moves_of(state: State) -> list[Move]:
    """This round's moves in order."""
    return list(map(_move, _entries(state)))


def log_of(state: State) -> list[LoggedMove]:
    return list(map(_logged, _entries(state)))


def first_stock(state: State) -> list[Card]:
    """The stock as it was dealt, top card first. A concealed state holds only its seat's own draws."""
    if not state[s.HAND_SIZE]:
        return []
    size = int(state[s.DECK]).bit_count() - int(state[s.PLAYERS] * state[s.HAND_SIZE])
    return list(reversed(state[s.STOCK : s.KEY].view("u1")[:size].tolist()))


def draws_of(state: State, seat: Seat) -> list[Card]:
    """The cards that this seat drew from the stock, in order."""
    stock = first_stock(state)
    passers = [move.seat for move in log_of(state) if move.kind == "pass"] if stock else []
    return [card for mover, card in zip(passers, stock, strict=False) if mover == seat]


@inner
def dealt_to(state: State, seat: Seat) -> CardSet:
    """The cards that this seat was dealt. A concealed state knows them only for its own seat."""
    hand: CardSet = state[s.HAND + seat] | state[s.PLAYED + seat]
    stock = first_stock_size(state)
    for place in range(state[s.MOVES] if stock or state[s.EXCHANGED + seat] else 0):
        mover, card, kind, receiver = move_at(state, place)
        if kind == PASSED and stock:
            stock -= 1
            hand ^= (mover == seat) << stock_card(state, stock)
        elif kind == GAVE and seat in (mover, receiver):
            hand ^= 1 << card  # each coming and going flips it
    return hand


@kernel
def first_hand(state: State, seat: Seat) -> CardSet:
    return dealt_to(state, seat)
