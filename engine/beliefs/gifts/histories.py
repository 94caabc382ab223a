"""Drawing a whole legal history, close to uniformly: the hands now, and every hidden gift.

A *proposal* lays the journeys' routes one after another. Its weight says how much too seldom it comes up,
so accepting it with the chance weight / ceiling is exact wherever the weight is under the ceiling. The
ceiling is the greatest weight in a pilot run. The cards that no journey binds are then drawn exactly.
"""

from math import exp, inf, log

import numpy as np

from fantan.engine import state as s
from fantan.engine.beliefs.counting import ALLOWED, Plan, Ways
from fantan.engine.beliefs.gifts import journeys as j
from fantan.engine.beliefs.gifts import routes
from fantan.engine.beliefs.gifts.routes import GIVEN, HELD, KEPT, ODDS, copy_routes
from fantan.engine.beliefs.gifts.schedule import LAST_ROW, schedule
from fantan.engine.cards import HIDDEN, PASS, CardSet, Seat
from fantan.engine.compile.bits import count, lowest, nth
from fantan.engine.compile.jit import inner, keep_small
from fantan.engine.log import GAVE, PASSED, move_at, set_action
from fantan.engine.rng import Key, below, derive, fraction
from fantan.engine.seats import all_seats
from fantan.engine.state import NOBODY, State

_CERTAIN = LAST_ROW + 1  # the routes that leave no choice
_SPARE = _CERTAIN + routes.ROWS  # legal routes for all the journeys
PLAN_SHAPE = (_SPARE + routes.ROWS, j.MOST_PASSES)
CEILING = routes.WAYS_USED  # in `ways`, as a logarithm

_PILOT = 64  # proposals
TRIES = 24  # proposals for one history, after which the spare routes are stirred instead
_STIRS = 4  # how often each route is then drawn again
_LAST_RESORT = 1 << 20  # proposals, where `schedule` may miss a history


@inner
def rule_out(known: State, plan: Plan, ways: Ways) -> bool:
    """Narrow ALLOWED by each journey on its own. False if one has no route.

    Where no gift is hidden the journeys have no bearing on each other, and this is all that the log says.
    """
    keep_small()
    routes.clear_routes(known, plan)
    for journey in range(plan[j.COUNTS, j.JOURNEYS]):
        routes.fill_odds(plan, ways, journey)
        end, has_route = plan[j.TO, journey], False
        for seat in all_seats(known):
            if ways[ODDS + seat]:
                has_route |= routes.room(known, plan, seat) > 0 if end == NOBODY else end == seat
            elif end == NOBODY:
                plan[ALLOWED, seat] &= ~(1 << plan[j.CARD, journey])
        if not has_route:
            return False
    return True


@inner
def prepare(known: State, seat: Seat, plan: Plan, ways: Ways) -> bool:
    """After `rule_out`, make ready for `draw_history`. False if no history is legal."""
    keep_small()
    for journey in range(j.first_of_kind(plan, j.BOTH_ENDS_SEEN)):
        if not routes.draw_route(known, plan, ways, journey, journey):  # any key will do
            return False
    copy_routes(plan, np.int64(GIVEN), np.int64(_CERTAIN))
    ways[CEILING] = -inf
    for number in range(_LAST_RESORT):
        if number >= _PILOT and ways[CEILING] > -inf:
            return True
        if number == _PILOT:
            if schedule(known, seat, plan):
                copy_routes(plan, np.int64(GIVEN), np.int64(_SPARE))
                return True
            if known[s.SIZE + seat] or not s.has(known, s.PLAY_ON):
                return False
        weight = propose(known, plan, ways, np.int64(number))
        if weight > ways[CEILING]:
            ways[CEILING] = weight
            copy_routes(plan, np.int64(GIVEN), np.int64(_SPARE))
    return False


@inner
def propose(known: State, plan: Plan, ways: Ways, key: Key | np.int64) -> float:
    """Lay all the routes afresh. Returns the logarithm of their weight."""
    keep_small()
    copy_routes(plan, np.int64(_CERTAIN), np.int64(GIVEN))
    weight = 0.0
    for journey in range(j.first_of_kind(plan, j.BOTH_ENDS_SEEN), plan[j.COUNTS, j.JOURNEYS]):
        chance = routes.draw_route(known, plan, ways, journey, derive(int(key), journey))
        if not chance:
            return -inf
        weight += log(chance)
    return weight


@inner
def draw_history(known: State, seat: Seat, plan: Plan, ways: Ways, key: Key, world: State) -> None:
    """Fill in the hands and the gifts of `world`, which is a copy of `known`."""
    keep_small()
    _draw_routes(known, plan, ways, derive(key, 0))
    unbound = plan[j.COUNTS, j.UNBOUND]
    for other in all_seats(known):
        for _ in range(routes.room(known, plan, other)):
            card = _any_of(unbound, derive(key, 2 + count(unbound)))
            plan[HELD, other] |= 1 << card
            unbound &= ~(1 << card)
        world[s.HAND + other] = plan[HELD, other]
    _name_gifts(world, seat, plan, derive(key, 1))


@inner
def _draw_routes(known: State, plan: Plan, ways: Ways, key: Key) -> None:
    keep_small()
    for number in range(TRIES if ways[CEILING] > -inf else 0):
        weight = propose(known, plan, ways, derive(key, 2 * number))
        if fraction(derive(key, 2 * number + 1)) < exp(weight - ways[CEILING]):
            return
    copy_routes(plan, np.int64(_SPARE), np.int64(GIVEN))
    for stir in range(_STIRS):  # Gibbs sampling
        for journey in range(j.first_of_kind(plan, j.BOTH_ENDS_SEEN), plan[j.COUNTS, j.JOURNEYS]):
            routes.remove_route(known, plan, journey)
            routes.draw_route(known, plan, ways, journey, derive(derive(key, 2 * TRIES + stir), journey))


@inner
def _name_gifts(world: State, seat: Seat, plan: Plan, key: Key) -> None:
    """Run the round backward from the hands in HELD. A gift that no route takes is any card on no route."""
    keep_small()
    time = plan[j.COUNTS, j.PASSES] - 1
    for place in range(world[s.MOVES] - 1, -1, -1):
        mover, card, kind, receiver = move_at(world, place)
        if card == HIDDEN:
            given = plan[GIVEN, time]
            unrouted = plan[HELD, receiver] & ~plan[KEPT, time]
            card = lowest(given) if given else _any_of(unrouted, derive(key, place))
            set_action(world, place, card)
        if kind == GAVE:
            plan[HELD, receiver] &= ~(1 << card)
        if card != PASS:
            plan[HELD, mover] |= 1 << card
        time -= kind == PASSED and mover != seat


@inner
def note_exchanges(world: State) -> None:
    """Fill in EXCHANGED from a log in which no gift is hidden."""
    keep_small()
    for place in range(world[s.MOVES]):
        giver, card, kind, receiver = move_at(world, place)
        if kind == GAVE:
            world[s.EXCHANGED + giver] |= 1 << card
            world[s.EXCHANGED + receiver] |= 1 << card


@inner
def _any_of(cards: CardSet, random: Key) -> int:
    return nth(cards, below(random, count(cards)))
