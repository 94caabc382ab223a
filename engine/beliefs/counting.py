"""Counting the ways to share out cards among holders, and drawing one of them uniformly.

Each holder needs a number of cards, and is allowed only some. The holders get their cards in turn.

Cards that the same holders may take form a *class*. Some classes are nested: whoever may take a card of one
may also take a card of the next. These form the *pool*. If the holder with the fewest choices goes first,
it only matters how many pool cards are gone, so each holder costs one binomial coefficient.

The other classes are *tracked*. A *code* is one number that says how many cards are left in each of them,
and `ways[turn * codes + code]` counts the ways to finish the sharing from that turn and code. Few classes
need tracking: three suits in tricks, four row ends in Free Fan Tan, one class in Domino, and none in Sjuan.
"""

from math import comb, inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fantan.engine.cards import CARDS, CardSet
from fantan.engine.compile.bits import count, lowest
from fantan.engine.compile.jit import inner
from fantan.engine.rng import Key, below, derive, fraction

Plan = NDArray[np.int64]  # the rows below; a column is a holder, a class, a turn or a place
Ways = NDArray[Any]  # floats in kernels, and Python ints for an exact count

NEED, ALLOWED, DEALT = range(3)  # by holder: how many cards, which it may take, what `draw` gave it
_FIXED, _WANTS, _CHOICE = range(3, 6)  # by holder: the cards only it can take, and what is open after those
_MEMBERS, _TAKERS, _CHAIN_WORTH, _CHAIN_NEXT = range(6, 10)  # by class
_SIZE, _STRIDE, _START, _LAST_TURN, _LEFT, _LEAST, _MOST, _TAKE = range(10, 18)  # by tracked class
_HOLDER, _REACH, _ROOM = range(18, 21)  # by turn
_LAID_OUT, _SHUFFLED = range(21, 23)  # by place: the pool, then each tracked class
NOTES = 23  # by holder, for the caller's own use
TOTALS = 24
HOLDERS, _TURNS, _TRACKED, _CODES, _SHARED = range(5)  # the columns of TOTALS

WAYS_SIZE = 5 * 14**3  # four hidden hands and the end, with three whole suits tracked

_EXACT_BINOMIALS = np.array([[comb(n, k) for k in range(CARDS + 1)] for n in range(CARDS + 1)], object)
_BINOMIALS = _EXACT_BINOMIALS.astype(np.float64)


@inner
def solve(plan: Plan, ways: Ways, cards: CardSet) -> float:
    """The number of ways to share out `cards`, given HOLDERS, NEED and ALLOWED. Prepares for `draw`."""
    shared = _fix_certain_cards(plan, cards)
    if shared < 0:
        return 0.0
    plan[TOTALS, _SHARED] = shared
    _lay_out(plan, _split_off_pool(plan, _find_classes(plan, shared)))
    if (plan[TOTALS, _TURNS] + 1) * plan[TOTALS, _CODES] > len(ways):  # no real game needs so many
        return 0.0
    return float(_fill_ways(plan, ways, _BINOMIALS))


def exact_ways(plan: Plan) -> int:
    """What `solve` gave, when that was above zero, as an integer without rounding."""
    ways = np.empty((plan[TOTALS, _TURNS] + 1) * plan[TOTALS, _CODES], object)
    return int(_fill_ways(plan, ways, _EXACT_BINOMIALS))


@inner
def _fix_certain_cards(plan: Plan, cards: CardSet) -> CardSet:
    """Hand over each card that only one holder can take. Returns the other cards, or -1 at a dead end."""
    holders = plan[TOTALS, HOLDERS]
    spare = count(cards)
    for holder in range(holders):
        plan[_FIXED, holder] = 0
        spare -= plan[NEED, holder]
    while spare == 0:
        once = twice = 0
        for holder in range(holders):
            wants = plan[_WANTS, holder] = plan[NEED, holder] - count(plan[_FIXED, holder])
            if wants < 0:
                return -1
            choice = plan[_CHOICE, holder] = plan[ALLOWED, holder] & cards if wants else 0
            twice |= once & choice
            once |= choice
        if once != cards:
            return -1
        if twice == cards:
            return cards
        for holder in range(holders):
            plan[_FIXED, holder] |= plan[_CHOICE, holder] & ~twice
        cards = twice
    return -1


@inner
def _find_classes(plan: Plan, cards: CardSet) -> int:
    """Group the cards by who may take them. Returns the number of classes."""
    classes = 0
    while cards:
        members, takers = cards, 0
        for holder in range(plan[TOTALS, HOLDERS]):
            if plan[_CHOICE, holder] & cards & -cards:
                members &= plan[_CHOICE, holder]
                takers |= 1 << holder
            else:
                members &= ~plan[_CHOICE, holder]
        plan[_MEMBERS, classes], plan[_TAKERS, classes] = members, takers
        classes += 1
        cards &= ~members
    return classes


@inner
def _split_off_pool(plan: Plan, classes: int) -> CardSet:
    """Pool the chain of nested classes that saves the most codes, and track the rest. Returns the pool."""
    top = -1
    for takers in range(2, plan[TOTALS, HOLDERS] + 1):
        for outer in range(classes):
            if count(plan[_TAKERS, outer]) != takers:
                continue
            worth, following = 1, -1
            for nested in range(classes):
                is_inside = nested != outer and plan[_TAKERS, nested] & ~plan[_TAKERS, outer] == 0
                if is_inside and plan[_CHAIN_WORTH, nested] > worth:
                    worth, following = plan[_CHAIN_WORTH, nested], nested
            plan[_CHAIN_WORTH, outer] = worth * (count(plan[_MEMBERS, outer]) + 1)
            plan[_CHAIN_NEXT, outer] = following
            if top < 0 or plan[_CHAIN_WORTH, outer] > plan[_CHAIN_WORTH, top]:
                top = outer
    pool = tracked = 0
    while top >= 0:
        pool |= plan[_MEMBERS, top]
        top = plan[_CHAIN_NEXT, top]
    for kind in range(classes):
        if not plan[_MEMBERS, kind] & pool:
            plan[_MEMBERS, tracked], plan[_TAKERS, tracked] = plan[_MEMBERS, kind], plan[_TAKERS, kind]
            tracked += 1
    plan[TOTALS, _TRACKED] = tracked
    return pool


@inner
def _lay_out(plan: Plan, pool: CardSet) -> None:
    """Sort the holders by how many pool cards they may take, and list the cards in the same order."""
    turns = 0
    for holder in range(plan[TOTALS, HOLDERS]):
        if plan[_WANTS, holder]:
            reach, turn = count(plan[_CHOICE, holder] & pool), turns
            while turn and plan[_REACH, turn - 1] > reach:
                plan[_HOLDER, turn], plan[_REACH, turn] = plan[_HOLDER, turn - 1], plan[_REACH, turn - 1]
                turn -= 1
            plan[_HOLDER, turn], plan[_REACH, turn] = holder, reach
            turns += 1
    unserved_tracked = count(plan[TOTALS, _SHARED] & ~pool)
    place, codes = np.int64(0), 1
    for turn in range(turns):
        holder = plan[_HOLDER, turn]
        plan[_ROOM, turn] = plan[_REACH, turn] + unserved_tracked
        unserved_tracked -= plan[_WANTS, holder]
        place = _append(plan, place, plan[_CHOICE, holder] & pool)
        pool &= ~plan[_CHOICE, holder]
    for kind in range(plan[TOTALS, _TRACKED]):
        size = count(plan[_MEMBERS, kind])
        plan[_SIZE, kind], plan[_STRIDE, kind], plan[_START, kind] = size, codes, place
        codes *= size + 1
        place = _append(plan, place, plan[_MEMBERS, kind])
        for turn in range(turns):
            if plan[_TAKERS, kind] >> plan[_HOLDER, turn] & 1:
                plan[_LAST_TURN, kind] = turn
    plan[TOTALS, _TURNS], plan[TOTALS, _CODES] = turns, codes


@inner
def _append(plan: Plan, place: np.int64, cards: CardSet) -> np.int64:
    while cards:
        plan[_LAID_OUT, place] = lowest(cards)
        place += 1
        cards &= cards - 1
    return place


@inner
def _fill_ways(plan: Plan, ways: Ways, binomials: Ways) -> Any:
    """Fill in `ways` from the last turn back to the first. Returns the count for the whole sharing."""
    turns, codes = plan[TOTALS, _TURNS], plan[TOTALS, _CODES]
    for code in range(codes):
        ways[turns * codes + code] = 1 if code == 0 else 0
    for turn in range(turns - 1, -1, -1):
        for code in range(0 if turn else codes - 1, codes):
            ways[turn * codes + code] = _add_up_shares(plan, ways, binomials, turn, code, inf)
    return ways[codes - 1]


@inner
def _add_up_shares(plan: Plan, ways: Ways, binomials: Ways, turn: int, code: int, enough: float) -> Any:
    """Add up the counts over every way to give this turn's holder its cards.

    It stops once the sum passes `enough`, with that way in _TAKE. So a random `enough` draws one.
    """
    tracked, holder = plan[TOTALS, _TRACKED], plan[_HOLDER, turn]
    wants, pool_left = plan[_WANTS, holder], plan[_ROOM, turn]
    for kind in range(tracked):
        left = plan[_LEFT, kind] = code // plan[_STRIDE, kind] % (plan[_SIZE, kind] + 1)
        pool_left -= left
        plan[_MOST, kind] = min(left, wants) if plan[_TAKERS, kind] >> holder & 1 else 0
        plan[_TAKE, kind] = plan[_LEAST, kind] = left if plan[_LAST_TURN, kind] == turn else 0
    total = 0
    while True:
        from_pool, following, weight = wants, (turn + 1) * plan[TOTALS, _CODES] + code, 1
        for kind in range(tracked):
            from_pool -= plan[_TAKE, kind]
            following -= plan[_TAKE, kind] * plan[_STRIDE, kind]
            weight *= binomials[plan[_LEFT, kind], plan[_TAKE, kind]]
        if 0 <= from_pool <= pool_left:
            total += weight * binomials[pool_left, from_pool] * ways[following]
            if total > enough:
                return total
        kind = 0
        while kind < tracked and plan[_TAKE, kind] >= plan[_MOST, kind]:
            plan[_TAKE, kind] = plan[_LEAST, kind]
            kind += 1
        if kind == tracked:
            return total
        plan[_TAKE, kind] += 1


@inner
def draw(plan: Plan, ways: Ways, key: Key) -> None:
    """Put one of the ways that `solve` counted in DEALT, each with the same chance."""
    undealt, codes = plan[TOTALS, _SHARED], plan[TOTALS, _CODES]
    for place in range(count(undealt)):
        plan[_SHUFFLED, place] = plan[_LAID_OUT, place]
    for holder in range(plan[TOTALS, HOLDERS]):
        plan[DEALT, holder] = plan[_FIXED, holder]
    code, pool_gone, last_turn = codes - 1, np.int64(0), plan[TOTALS, _TURNS] - 1
    for turn in range(last_turn):
        holder = plan[_HOLDER, turn]
        from_pool, share = plan[_WANTS, holder], 0
        if codes > 1:
            enough = fraction(derive(key, CARDS + turn)) * ways[turn * codes + code]
            _add_up_shares(plan, ways, _BINOMIALS, turn, code, enough)
        for kind in range(plan[TOTALS, _TRACKED]):
            end = plan[_START, kind] + plan[_SIZE, kind]
            share |= _pick(plan, key, end - plan[_LEFT, kind], end, plan[_TAKE, kind])
            from_pool -= plan[_TAKE, kind]
            code -= plan[_TAKE, kind] * plan[_STRIDE, kind]
        share |= _pick(plan, key, pool_gone, plan[_REACH, turn], from_pool)
        pool_gone += from_pool
        plan[DEALT, holder] |= share
        undealt &= ~share
    if last_turn >= 0:
        plan[DEALT, plan[_HOLDER, last_turn]] |= undealt


@inner
def _pick(plan: Plan, key: Key, start: np.int64, end: np.int64, number: int) -> CardSet:
    """Take `number` cards at random from these places, leaving the others at the end of them."""
    cards = 0
    for place in range(start, start + number):
        other = place + below(derive(key, place), int(end - place))
        cards |= 1 << plan[_SHUFFLED, other]
        plan[_SHUFFLED, other] = plan[_SHUFFLED, place]
    return cards
