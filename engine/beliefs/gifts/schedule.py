"""Finding legal routes for all the journeys when they are too tightly packed to be found by chance.

Seen backward, an open card has no choice: if its holder passes, it was the gift. The observer's other gifts
all head for the seat on its left, each with a deadline, so it is never wrong to move the most urgent one.
That leaves only a search over who holds the cards that are still open, of which there are at most eight.

While the observer holds cards, this finds legal routes whenever there are any. Once the observer is out, a
gift can come round to its giver again, and the search may then fail although routes exist.
"""

from fantan.engine import state as s
from fantan.engine.beliefs.counting import Plan
from fantan.engine.beliefs.gifts import journeys as j
from fantan.engine.beliefs.gifts.routes import GIVEN, HELD, KEPT, clear_routes, room
from fantan.engine.cards import Seat
from fantan.engine.compile.bits import count
from fantan.engine.compile.jit import inner, keep_small
from fantan.engine.seats import left_of
from fantan.engine.state import NOBODY, State

_TRIED, _AT = HELD + 1, HELD + 2  # by journey: the seat where it is to end, and where its card is
LAST_ROW = _AT


@inner
def schedule(known: State, seat: Seat, plan: Plan) -> bool:
    """Lay legal routes for all the journeys, if there are any."""
    keep_small()
    first, end = j.first_of_kind(plan, j.STILL_OPEN), j.first_of_kind(plan, j.NEVER_OPEN)
    tried = first
    while True:
        if _place_ends(known, seat, plan, tried, end) and _run_backward(known, seat, plan):
            if tried == end:
                return True
            plan[_TRIED, tried] = 0
            tried += 1
            continue
        while tried > first and plan[_TRIED, tried - 1] == known[s.PLAYERS] - 1:
            tried -= 1
        if tried == first:
            return False
        plan[_TRIED, tried - 1] += 1


@inner
def _place_ends(known: State, seat: Seat, plan: Plan, tried: int, never_open: int) -> bool:
    """Open cards go where they are tried, or are left out. The others go as near home as there is room."""
    keep_small()
    clear_routes(known, plan)
    for journey in range(plan[j.COUNTS, j.JOURNEYS]):
        holder = plan[j.TO, journey]
        if holder == NOBODY and not tried <= journey < never_open:
            holder = plan[_TRIED, journey] if journey < tried else left_of(known, seat)
            while journey >= never_open and holder != seat and not room(known, plan, holder):
                holder = left_of(known, holder)
            if not room(known, plan, holder):
                return False
            plan[HELD, holder] |= 1 << plan[j.CARD, journey]
        plan[_AT, journey] = holder
    return True


@inner
def _run_backward(known: State, seat: Seat, plan: Plan) -> bool:
    keep_small()
    for time in range(plan[j.COUNTS, j.PASSES] - 1, -1, -1):
        passer, giver = plan[j.PASSER, time], plan[j.GIVER, time]
        is_homeward = (giver - seat) % known[s.PLAYERS] < (passer - seat) % known[s.PLAYERS]
        held, gift, most = 0, -1, 0
        for journey in range(plan[j.COUNTS, j.JOURNEYS]):
            if plan[_AT, journey] == passer and plan[j.SINCE, journey] <= time < plan[j.UNTIL, journey]:
                held |= 1 << plan[j.CARD, journey]
                urgency = 1 + plan[j.SINCE, journey] if is_homeward else 1 + time - plan[j.SINCE, journey]
                if plan[j.OPEN, time] >> plan[j.CARD, journey] & 1:
                    urgency = 1 + j.MOST_PASSES
                if urgency > most:
                    gift, most = journey, urgency
        must_go = held & plan[j.OPEN, time]
        if must_go and (giver == NOBODY or count(must_go) > 1 or must_go & plan[j.WITHHELD, time]):
            return False
        if giver != NOBODY and held and (is_homeward or must_go or count(held) >= plan[j.SIZE, time]):
            plan[GIVEN, time], plan[_AT, gift] = 1 << plan[j.CARD, gift], giver
        plan[KEPT, time] = held & ~plan[GIVEN, time]
    for journey in range(plan[j.COUNTS, j.JOURNEYS]):
        start, holder = plan[j.FROM, journey], plan[_AT, journey]
        if start != NOBODY and holder != NOBODY and holder != start:
            return False
    return True
