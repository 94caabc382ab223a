"""What a seat's log says of the other hands: their passes, and the cards that those passes bind.

A *journey* is a card's stay among the other seats, for as long as it matters where the card is: from when
the observer gave it away or else from when it became open, until it is played or given to the observer.
Time is counted in the other seats' passes. All this is kept in further rows of the plan.
"""

import numpy as np

from fantan.engine import state as s
from fantan.engine.beliefs.counting import TOTALS, Plan
from fantan.engine.cards import CARDS, HIDDEN, PASS, Card, Seat
from fantan.engine.compile.bits import lowest
from fantan.engine.compile.jit import inner, keep_small
from fantan.engine.log import GAVE, PASSED, move_seen_by
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.rows import open_in_rows
from fantan.engine.state import NOBODY, State

MOST_PASSES = MAX_PLAYERS * CARDS  # at most a lap of them comes before each card

# By pass. The last three are for a hidden gift: who gave it, the cards that it cannot have been, and how
# many cards the passer then held. Without one, GIVER is NOBODY.
PASSER, OPEN, GIVER, WITHHELD, SIZE = range(TOTALS + 1, TOTALS + 6)
# By journey: it covers the passes from SINCE up to UNTIL. FROM and TO are seats, or NOBODY if not known.
CARD, SINCE, UNTIL, FROM, TO, _RANK = range(SIZE + 1, SIZE + 7)
_GIVEN_TO, _GIVEN_AT = _RANK + 1, _RANK + 2  # by card, for the observer's gifts
_GAINED = _RANK + 3  # by seat
COUNTS = _RANK + 4
PASSES, HIDDEN_GIFTS, JOURNEYS, UNBOUND = range(4)  # its columns; UNBOUND is the hidden cards on no journey

# The kinds of journey, in the order in which they are listed.
CERTAIN, BOTH_ENDS_SEEN, STILL_OPEN, NEVER_OPEN = range(4)
_KIND_SHIFT = 10


@inner
def read_log(known: State, seat: Seat, plan: Plan) -> bool:
    """List the passes and the journeys. False if no round has so many passes."""
    keep_small()
    for column in range(CARDS):
        plan[_GIVEN_TO, column], plan[_GAINED, column], plan[COUNTS, column] = NOBODY, 0, 0
    table, last_gift = np.int64(0), -3
    for place in range(known[s.MOVES]):
        mover, card, kind, receiver = move_seen_by(known, place, seat)
        passes = plan[COUNTS, PASSES]
        if kind == PASSED and mover != seat:
            if passes == MOST_PASSES:
                return False
            plan[PASSER, passes], plan[GIVER, passes] = mover, NOBODY
            plan[OPEN, passes] = open_in_rows(known, int(table))
            plan[COUNTS, PASSES] += 1
        if card == PASS:
            continue
        plan[_GAINED, mover] -= 1
        plan[_GAINED, receiver] += kind == GAVE
        if card == HIDDEN:
            plan[GIVER, passes - 1], plan[SIZE, passes - 1] = mover, plan[_GAINED, receiver]
            plan[WITHHELD, passes - 1] = plan[OPEN, passes - 1] if last_gift == place - 2 else 0
            plan[COUNTS, HIDDEN_GIFTS] += 1
        elif mover != seat:
            _add_journey(plan, card, mover)
        elif kind == GAVE:
            plan[_GIVEN_TO, card], plan[_GIVEN_AT, card] = receiver, passes
        if kind == GAVE:
            last_gift = place
        else:
            table |= 1 << card
    for time in range(plan[COUNTS, PASSES]):
        plan[SIZE, time] += known[s.SIZE + plan[PASSER, time]] - plan[_GAINED, plan[PASSER, time]]
    hidden = known[s.DECK] & ~table & ~known[s.HAND + seat]
    while hidden:
        if not _add_journey(plan, lowest(hidden), np.int64(NOBODY)):
            plan[COUNTS, UNBOUND] |= hidden & -hidden
        hidden &= hidden - 1
    return True


@inner
def _add_journey(plan: Plan, card: Card, to: Seat | np.int64) -> bool:
    """List the journey that ends now, unless nothing binds the card. The least free come first."""
    keep_small()
    since = until = plan[COUNTS, PASSES]
    while since and plan[OPEN, since - 1] >> card & 1:
        since -= 1
    opened, start = since, plan[_GIVEN_TO, card]
    if start != NOBODY:
        since = plan[_GIVEN_AT, card]
    elif since == until:
        return False
    if to != NOBODY:
        rank = (CERTAIN if start == NOBODY else BOTH_ENDS_SEEN) << _KIND_SHIFT | until - since
    elif opened < until:
        rank = STILL_OPEN << _KIND_SHIFT | opened
    else:
        rank = NEVER_OPEN << _KIND_SHIFT | until - since
    journey = plan[COUNTS, JOURNEYS]
    while journey and plan[_RANK, journey - 1] > rank:
        for row in range(CARD, _RANK + 1):
            plan[row, journey] = plan[row, journey - 1]
        journey -= 1
    plan[CARD, journey], plan[SINCE, journey], plan[UNTIL, journey] = card, since, until
    plan[FROM, journey], plan[TO, journey], plan[_RANK, journey] = start, to, rank
    plan[COUNTS, JOURNEYS] += 1
    return True


@inner
def first_of_kind(plan: Plan, kind: int) -> int:
    """How many journeys are of an earlier kind."""
    journey = 0
    while journey < plan[COUNTS, JOURNEYS] and plan[_RANK, journey] >> _KIND_SHIFT < kind:
        journey += 1
    return journey
