"""Drawing the route of one journey, given the routes that are laid already.

Deal the hidden cards out at random as they are now, and run the round backward, taking each hidden gift
at random from its receiver's hand. Every history is then equally likely, and a history is legal just when
each of its journeys is. Seen from one card this is a short Markov chain over the seats.
"""

import numpy as np

from fantan.engine import state as s
from fantan.engine.beliefs.counting import Plan, Ways
from fantan.engine.beliefs.gifts import journeys as j
from fantan.engine.compile.bits import count
from fantan.engine.compile.jit import inner, keep_small
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.rng import Key, derive, fraction
from fantan.engine.seats import all_seats
from fantan.engine.state import NOBODY, State

# A set of routes is three rows of the plan, all of sets of cards. By pass: the card whose route takes that
# hidden gift, and those whose routes stay in the passer's hand. By seat: those whose routes end there.
GIVEN, KEPT, HELD = range(j.COUNTS + 1, j.COUNTS + 4)
ROWS = 3

# In `ways`. By seat: the chance that a card there has a legal past. By pass: that it was the gift, if so.
ODDS, _WAS_GIVEN = 0, MAX_PLAYERS
WAYS_USED = _WAS_GIVEN + j.MOST_PASSES


@inner
def clear_routes(known: State, plan: Plan) -> None:
    keep_small()
    for time in range(plan[j.COUNTS, j.PASSES]):
        plan[GIVEN, time] = plan[KEPT, time] = 0
    for seat in all_seats(known):
        plan[HELD, seat] = known[s.HAND + seat]


@inner
def copy_routes(plan: Plan, source: np.int64, target: np.int64) -> None:
    keep_small()
    for row in range(ROWS):
        for column in range(max(plan[j.COUNTS, j.PASSES], MAX_PLAYERS)):
            plan[target + row, column] = plan[source + row, column]


@inner
def room(known: State, plan: Plan, seat: int) -> int:
    """How many of the seat's cards are still to be named."""
    return int(known[s.SIZE + seat] - count(plan[HELD, seat]))


@inner
def fill_odds(plan: Plan, ways: Ways, journey: int) -> None:
    """Fill in ODDS for the journey's end."""
    card, start = 1 << plan[j.CARD, journey], plan[j.FROM, journey]
    for seat in range(MAX_PLAYERS):
        ways[ODDS + seat] = 1.0 if start in (NOBODY, seat) else 0.0
    for time in range(plan[j.SINCE, journey], plan[j.UNTIL, journey]):
        passer, giver = plan[j.PASSER, time], plan[j.GIVER, time]
        odds, given = 0.0 if plan[j.OPEN, time] & card else ways[ODDS + passer], 0.0
        if giver != NOBODY and not plan[GIVEN, time]:
            choices = plan[j.SIZE, time] - count(plan[KEPT, time])
            given = 0.0 if plan[j.WITHHELD, time] & card else ways[ODDS + giver] / choices
            odds = given + odds * (choices - 1) / choices
        ways[ODDS + passer], ways[_WAS_GIVEN + time] = odds, given / odds if given else 0.0


@inner
def draw_route(known: State, plan: Plan, ways: Ways, journey: int, key: Key) -> float:
    """Draw a legal route. Returns the chance of there being one, up to a constant; at 0 none is laid."""
    fill_odds(plan, ways, journey)
    card, seat = 1 << plan[j.CARD, journey], plan[j.TO, journey]
    if seat == NOBODY:
        chance = 0.0
        for other in all_seats(known):
            share = room(known, plan, other) * ways[ODDS + other]
            chance += share
            if share and fraction(derive(key, j.MOST_PASSES + other)) * chance <= share:
                seat = other
        if chance:
            plan[HELD, seat] |= card
    else:
        chance = ways[ODDS + seat]
    if chance:
        for time in range(plan[j.UNTIL, journey] - 1, plan[j.SINCE, journey] - 1, -1):
            if plan[j.PASSER, time] != seat:
                continue
            if fraction(derive(key, time)) < ways[_WAS_GIVEN + time]:
                plan[GIVEN, time], seat = card, plan[j.GIVER, time]
            else:
                plan[KEPT, time] |= card
    return chance


@inner
def remove_route(known: State, plan: Plan, journey: int) -> None:
    """Take a route up again."""
    keep_small()
    others = ~(1 << plan[j.CARD, journey])
    for time in range(plan[j.SINCE, journey], plan[j.UNTIL, journey]):
        plan[GIVEN, time] &= others
        plan[KEPT, time] &= others
    if plan[j.TO, journey] == NOBODY:
        for seat in all_seats(known):
            plan[HELD, seat] &= others
