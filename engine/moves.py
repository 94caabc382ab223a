"""Making a move inside one round. tricks.py and rows.py have the rules of each kind."""

from fantan.engine import state as s
from fantan.engine.cards import NO_ACTION, PASS, Action, Card, Seat
from fantan.engine.compile.bits import count, lowest, seldom, usually
from fantan.engine.compile.jit import inlined, inner
from fantan.engine.log import PLAYED, log_move
from fantan.engine.rows import add_to_row, give, legal_in_rows, pass_turn
from fantan.engine.seats import as_seat
from fantan.engine.state import State
from fantan.engine.tricks import add_to_trick, legal_in_trick

NO_SEAT, EVERY_SEAT = 0, -1  # as sets of seats


@inner
def is_trick_round(state: State) -> bool:
    return bool(state[s.KIND] == s.TRICKS)


@inlined
def give_turn(state: State, seat: Seat) -> None:
    """Make this seat the mover, and work out its legal actions."""
    hand = state[s.HAND + seat]
    state[s.MOVER] = seat
    state[s.LEGAL] = (
        legal_in_trick(state, hand) if is_trick_round(state) else legal_in_rows(state, seat, hand)
    )


@inlined
def play(state: State, action: Action) -> None:
    """Make a legal move. If it ends the round, MOVER becomes NOBODY."""
    seat = as_seat(state[s.MOVER])
    if action == PASS:
        following = pass_turn(state, seat)
    elif seldom(state[s.PHASE] == s.GIVING):
        following = give(state, seat, action)
    else:
        _lay_down(state, seat, action)
        following = (
            add_to_trick(state, seat, action) if is_trick_round(state) else add_to_row(state, seat, action)
        )
    if seldom(following == s.NOBODY):
        state[s.MOVER] = s.NOBODY
        state[s.LEGAL] = state[s.OPEN] = 0
    else:
        give_turn(state, as_seat(following))


@inlined
def _lay_down(state: State, seat: Seat, card: Card) -> None:
    log_move(state, seat, card, PLAYED, 0)
    state[s.HAND + seat] &= ~(1 << card)
    state[s.SIZE + seat] -= 1
    state[s.PLAYED + seat] |= 1 << card
    state[s.TABLE] |= 1 << card


@inlined
def play_to_choice(state: State, action: Action, always_asked: int) -> int:
    """Make a legal move, or with NO_ACTION none, and then the forced moves. Returns how many were made.

    It stops at a choice, at the round's end, and at any turn of a seat whose bit is set in `always_asked`.
    """
    moves = 0
    if seldom(action == NO_ACTION):
        action = _skipped_action(state, always_asked)
    while action != NO_ACTION:
        play(state, action)
        moves += 1
        action = _skipped_action(state, always_asked)
    return moves


@inlined
def _skipped_action(state: State, always_asked: int) -> Action:
    if usually(always_asked >> as_seat(state[s.MOVER]) & 1) or count(state[s.LEGAL]) != 1:
        return NO_ACTION
    return lowest(state[s.LEGAL])
