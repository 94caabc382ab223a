"""Why a typed move cannot be right, in words. The player who types is seat 0."""

from fantan.engine import state as s
from fantan.engine.cards import HIDDEN, PASS, Action, CardSet, Seat, names_in
from fantan.engine.history import log_of
from fantan.engine.moves import is_trick_round
from fantan.engine.rows import asker, withheld
from fantan.engine.state import State, has

YOU = 0


def seat_name(seat: Seat) -> str:
    return "you" if seat == YOU else f"seat {seat}"


def _names(cards: CardSet) -> str:
    return " ".join(names_in(int(cards)))


def gift_due(state: State) -> str:
    """How to write the gift that comes next."""
    if state[s.MOVER] == YOU:
        return "say which card you gave"
    if asker(state) == YOU:
        return "say which card you were given"
    return "a card goes between two other players after that pass; write hidden for it"


def why_no_gift(state: State) -> str:
    if not has(state, s.ASK):
        return "no card is given under these rules; that needs stuck=ask"
    if state[s.MOVES] and log_of(state)[-1].kind == "pass":
        return "no card is given after that pass, since the player who would give has only one"
    return "a card is given only after a pass by a player who is stuck"


def gift_fault(state: State, action: Action) -> str | None:
    """Whether this is how the move is written, if it is a gift or should be one."""
    if state[s.PHASE] != s.GIVING:
        return why_no_gift(state) if action == HIDDEN else None
    is_seen = YOU in (state[s.MOVER], asker(state))
    if action == PASS or is_seen == (action == HIDDEN):
        return gift_due(state)
    if is_seen and withheld(state) >> action & 1:
        return "an open card may not be given on by a player who has only just been given it"
    return None


def why_illegal(state: State, action: Action) -> str:
    legal = state[s.LEGAL]
    if action == PASS and is_trick_round(state):
        return "nobody may pass in a trick"
    if state[s.OPENING] and not state[s.TABLE]:
        return f"the round opens with {_names(state[s.OPENING])}"
    if not is_trick_round(state):
        if action == PASS:
            return f"you could play {_names(legal)}, and so may not pass"
        return f"it does not fit the table; the open cards are {_names(state[s.OPEN])}"
    if not state[s.TRICK]:
        return f"you may not lead that suit while you hold {_names(legal)}"
    return f"you must {'follow suit' if legal & state[s.OPEN] else 'play a trump'}, with {_names(legal)}"


def why_no_deal(before: State, action: Action) -> str:
    if is_trick_round(before) and not before[s.TRICK] and not before[s.OPEN] >> action & 1:
        return "only a player with no other suit may lead it, and no deal agrees with that"
    return "no deal agrees with it and the moves before it"


def why_it_lacks(before: State, card: int) -> str:
    """How the move made from this position showed that its seat lacks the card."""
    if not is_trick_round(before):
        return "passing when it was open"
    if not before[s.TRICK]:
        return "leading a suit that may not be led while others are held"
    return "not following that suit" if before[s.OPEN] >> card & 1 else "not playing a trump"
