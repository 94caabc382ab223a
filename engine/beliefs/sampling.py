"""The deals that agree with what one seat knows: how many, who may hold what, and a uniform draw.

A *world* is a whole state row made from a concealed one by filling in the hidden cards.
"""

from math import factorial

import numpy as np
from numpy.typing import NDArray

from fantan.engine import state as s
from fantan.engine.beliefs import counting
from fantan.engine.beliefs.counting import ALLOWED, DEALT, HOLDERS, NEED, NOTES, TOTALS, Plan, Ways
from fantan.engine.cards import CARDS, PASS, CardSet, Seat, cards_in
from fantan.engine.compile.bits import count, lowest, nth
from fantan.engine.compile.jit import bulk_kernel, inner, kernel
from fantan.engine.log import move_at
from fantan.engine.moves import give_turn
from fantan.engine.rng import Key, below, derive
from fantan.engine.rows import first_stock_size, open_from_sevens
from fantan.engine.seats import left_of
from fantan.engine.state import State, States, copy_state
from fantan.support.errors import InputError

NO_DEAL = "no deal agrees with this view: the other seats cannot hold the unseen cards after these moves"


def workspace() -> tuple[Plan, Ways]:
    """The arrays that `believe` and `imagine` work in. Each thread needs its own."""
    return np.empty(counting.PLAN_SHAPE, np.int64), np.empty(counting.WAYS_SIZE)


def sample_worlds(known: State, seat: Seat, key: Key, number: int) -> States:
    """Uniform worlds, a row each. Row n depends on `known`, `key` and n alone."""
    worlds = s.empty_states(number, known)
    if not _sample_worlds(known, seat, key, worlds, *workspace()):
        raise InputError(NO_DEAL)
    return worlds


def is_possible(known: State, seat: Seat) -> bool:
    """Whether any deal agrees with what the seat knows."""
    return _believe(known, seat, *workspace()) > 0


def count_deals(known: State, seat: Seat) -> int:
    plan, ways = workspace()
    if not _believe(known, seat, plan, ways):
        raise InputError(NO_DEAL)
    return counting.exact_ways(plan) * factorial(known[s.STOCK_SIZE])


def card_chances(known: State, seat: Seat) -> NDArray[np.float64]:
    """Each chance is the share of the deals that remain once that holder is given that card."""
    plan, ways = workspace()
    deals = _believe(known, seat, plan, ways)
    if not deals:
        raise InputError(NO_DEAL)
    holders = int(plan[TOTALS, HOLDERS])
    allowed = plan[ALLOWED, :holders].tolist()
    cards = int(_others_cards(known, seat))
    alike: dict[tuple[int, ...], list[int]] = {}
    for card in cards_in(cards & ~int(known[s.TABLE])):
        takers = tuple(h for h in range(holders) if allowed[h] >> card & 1 and plan[NEED, h])
        alike.setdefault(takers, []).append(card)

    chances = np.zeros((known[s.PLAYERS], CARDS))
    chances[seat, cards_in(int(known[s.HAND + seat]))] = 1.0
    is_domino = known[s.HAND_SIZE] > 0
    for takers, members in alike.items():
        for holder in takers:
            if is_domino and holder == holders - 1:  # the stock
                continue
            plan[NEED, holder] -= 1
            remaining = _solve(plan, ways, cards & ~(1 << members[0]))
            plan[NEED, holder] += 1
            chances[1 - seat if is_domino else holder, members] += remaining / deals
    return np.minimum(chances, 1.0)


@inner
def believe(known: State, seat: Seat, plan: Plan, ways: Ways) -> float:
    """Prepare for `imagine`. Returns the number of deals, the stock's order aside; 0 if there is none."""
    if known[s.HAND_SIZE] > 0:
        _list_domino_holders(known, seat, plan)
    else:
        plan[TOTALS, HOLDERS] = known[s.PLAYERS]
        for other in range(known[s.PLAYERS]):
            plan[NEED, other] = known[s.SIZE + other] - count(known[s.HAND + other])
            plan[ALLOWED, other] = ~known[s.LACKS + other]
    return counting.solve(plan, ways, _others_cards(known, seat))


@inner
def _others_cards(known: State, seat: Seat) -> CardSet:
    """The cards to share out. In Domino also the opponent's played cards, which it may have drawn."""
    settled = known[s.PLAYED + seat] if known[s.HAND_SIZE] > 0 else known[s.TABLE]
    return known[s.DECK] & ~known[s.HAND + seat] & ~settled  # type: ignore[no-any-return]


@inner
def _list_domino_holders(known: State, seat: Seat, plan: Plan) -> None:
    """The holders are the opponent's first hand, each of its draws, and last the stock.

    A forced pass shows that no open card is among those that the opponent has got so far. It says nothing
    of later draws. NOTES keeps each draw's place in the stock.
    """
    plan[NEED, 0], plan[ALLOWED, 0] = known[s.HAND_SIZE], -1
    holders, passes, table, stock = 1, 0, np.int64(0), first_stock_size(known)
    for place in range(known[s.MOVES]):
        mover, action, _, _ = move_at(known, place)
        if action != PASS:
            table |= 1 << action
        elif mover != seat:
            if passes >= known[s.FREE_PASSES]:
                for holder in range(holders):
                    plan[ALLOWED, holder] &= ~open_from_sevens(int(table), known[s.DECK])
            passes += 1
            if stock:
                plan[NEED, holders], plan[ALLOWED, holders], plan[NOTES, holders] = 1, ~table, stock - 1
                holders += 1
        stock = max(stock - (action == PASS), 0)
    plan[NEED, holders], plan[ALLOWED, holders] = known[s.STOCK_SIZE], ~known[s.TABLE]
    plan[TOTALS, HOLDERS] = holders + 1


@inner
def imagine(known: State, seat: Seat, plan: Plan, ways: Ways, key: Key, world: State) -> None:
    """Make `world` the one that `key` stands for. `believe` must have found a deal."""
    counting.draw(plan, ways, derive(key, 0))
    copy_state(known, world)
    world[s.KEY] = derive(key, 1)
    if known[s.HAND_SIZE] > 0:
        _lay_domino(world, left_of(known, seat), plan, derive(key, 2))
    else:
        for other in range(known[s.PLAYERS]):
            world[s.HAND + other] |= plan[DEALT, other]
    if world[s.MOVER] != s.NOBODY:
        give_turn(world, world[s.MOVER])


@inner
def _lay_domino(world: State, opponent: Seat, plan: Plan, key: Key) -> None:
    last = plan[TOTALS, HOLDERS] - 1
    for holder in range(last):
        world[s.HAND + opponent] |= plan[DEALT, holder] & ~world[s.TABLE]
        if holder:
            _put_in_stock(world, plan[NOTES, holder], lowest(plan[DEALT, holder]))
    undrawn = plan[DEALT, last]
    for place in range(world[s.STOCK_SIZE]):
        card = nth(undrawn, below(derive(key, place), count(undrawn)))
        undrawn &= ~(1 << card)
        _put_in_stock(world, place, card)


@inner
def _put_in_stock(world: State, place: int, card: int) -> None:
    world[s.STOCK + (place >> 3)] |= card << 8 * (place & 7)


@kernel
def _believe(known: State, seat: Seat, plan: Plan, ways: Ways) -> float:
    return believe(known, seat, plan, ways)


@kernel
def _solve(plan: Plan, ways: Ways, cards: CardSet) -> float:
    return counting.solve(plan, ways, cards)


@bulk_kernel
def _sample_worlds(known: State, seat: Seat, key: Key, worlds: States, plan: Plan, ways: Ways) -> bool:
    if believe(known, seat, plan, ways) == 0:
        return False
    for number in range(len(worlds)):
        imagine(known, seat, plan, ways, derive(key, number), worlds[number])
    return True
