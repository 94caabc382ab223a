"""Reading a round's moves, draws and first hands back out of a state."""

from functools import cache
from operator import itemgetter
from struct import Struct, unpack_from
from typing import Any, NamedTuple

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


_WORD = Struct("q")
_MOVES = tuple(unpack(entry)[:2] for entry in range(1 << 9)) * (1 << 5)  # by entry: its low bits decide


def _entries(state: State | bytes) -> tuple[int, ...]:
    row: Any = state  # an array is a buffer too
    return unpack_from(f"{_WORD.unpack_from(row, 8 * s.MOVES)[0]}H", row, 8 * s.LOG)


@cache
def _logged(entry: int) -> LoggedMove:
    seat, action, kind, receiver = unpack(entry)
    return LoggedMove(seat, action, MOVE_KINDS[kind], receiver if kind == GAVE else None)


def moves_of(state: State | bytes) -> tuple[Move, ...]:
    """This round's moves in order."""
    entries = _entries(state)
    if len(entries) < 2:  # for which `itemgetter` gives no tuple
        return (_MOVES[entries[0]],) if entries else ()
    moves: tuple[Move, ...] = itemgetter(*entries)(_MOVES)
    return moves


def log_of(state: State | bytes) -> list[LoggedMove]:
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
