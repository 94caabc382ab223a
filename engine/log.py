"""The moves of the round in play, as a state keeps them: 16 bits each, for kernels to write and read."""

from fantan.engine import state as s
from fantan.engine.cards import HIDDEN, Action, Seat
from fantan.engine.compile.jit import inlined, inner
from fantan.engine.compile.simd import put_short
from fantan.engine.state import State

MOVE_KINDS = ("play", "pass", "decline", "give")  # to decline is to pass up an extra turn
PLAYED, PASSED, DECLINED, GAVE = range(4)
# Tells the compiler that a place is not negative, and so that writing a move changes no word before the log.
_PLACE_BITS = 0xFFFF


@inner
def log_words(moves: int) -> int:
    return moves + 3 >> 2


@inlined
def log_move(state: State, seat: Seat, action: Action, kind: int, receiver: Seat) -> None:
    place = state[s.MOVES]
    put_short(state, 4 * s.LOG + (place & _PLACE_BITS), action | seat << 6 | kind << 9 | receiver << 11)
    state[s.MOVES] = place + 1


@inner
def _word(place: int) -> int:
    return s.LOG + ((place & _PLACE_BITS) >> 2)


@inner
def move_at(state: State, place: int) -> tuple[Seat, Action, int, Seat]:
    """The seat, its action, the kind of move and, for a gift, the seat that got it."""
    return unpack(state[_word(place)] >> 16 * (place & 3))


@inner
def unpack(entry: int) -> tuple[Seat, Action, int, Seat]:
    return entry >> 6 & 7, entry & 63, entry >> 9 & 3, entry >> 11 & 7


@inner
def move_seen_by(state: State, place: int, observer: Seat) -> tuple[Seat, Action, int, Seat]:
    seat, action, kind, receiver = move_at(state, place)
    is_secret = kind == GAVE and observer != seat and observer != receiver
    return seat, HIDDEN if is_secret else action, kind, receiver


@inner
def set_action(state: State, place: int, action: Action) -> None:
    """To hide a gift, or to fill a hidden one in."""
    state[_word(place)] ^= (move_at(state, place)[1] ^ action) << 16 * (place & 3)


@inner
def moves_since_card(state: State) -> int:
    place = state[s.MOVES]
    while place and move_at(state, place - 1)[2] != PLAYED:
        place -= 1
    return int(state[s.MOVES] - place)
