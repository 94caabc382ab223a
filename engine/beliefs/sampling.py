"""The deals that agree with what one seat knows: how many, who may hold what, and a uniform draw.

A *world* is a whole state row made from a concealed one by filling in the hidden cards. Once a gift between
two other seats is among them, `gifts` draws the worlds: all legal, but not exactly uniform, and not counted.
"""

from math import factorial

import numpy as np
from numpy.typing import NDArray

from fantan.engine import state as s
from fantan.engine.beliefs import counting
from fantan.engine.beliefs.counting import ALLOWED, DEALT, HOLDERS, NEED, NOTES, TOTALS, Plan, Ways
from fantan.engine.beliefs.gifts import histories, journeys
from fantan.engine.cards import CARDS, PASS, CardSet, Seat, cards_in
from fantan.engine.compile.bits import count, lowest, nth
from fantan.engine.compile.jit import bulk_kernel, inner, kernel
from fantan.engine.log import move_at
from fantan.engine.moves import give_turn
from fantan.engine.rng import Key, below, derive
from fantan.engine.rows import first_stock_size, open_from_sevens
from fantan.engine.seats import left_of
from fantan.engine.state import State, States, copy_state, has
from fantan.support.errors import InputError

NO_DEAL = "no deal agrees with this view: the other seats cannot hold the unseen cards after these moves"
_SUMS_SHOWN = (
    "under scoring=pips the final scores show what each hidden hand adds up to, and deals cannot be "
    "counted or drawn to fit that; use a view from before the last card"
)
_GIFT_HIDDEN = (
    "the deals cannot be counted once a card has been given between two other seats (stuck=ask); "
    "sample and card_chances still work"
)
_WORLDS_FOR_CHANCES = 2048


def workspace() -> tuple[Plan, Ways]:
    """The arrays that `prepare_sampling` and `sample_world` work in. Each thread needs its own."""
    return np.empty(histories.PLAN_SHAPE, np.int64), np.empty(counting.WAYS_SIZE)


def sample_worlds(known: State, seat: Seat, key: Key, number: int) -> States:
    """Worlds, a row each. Row n depends on `known`, `key` and n alone."""
    _refuse_shown_sums(known, seat)
    worlds = s.empty_states(number, known)
    if not _sample_worlds(known, seat, key, worlds, *workspace()):
        raise InputError(NO_DEAL)
    return worlds


def is_possible(known: State, seat: Seat) -> bool:
    """Whether any deal agrees with what the seat knows."""
    return _prepare_sampling(known, seat, *workspace()) > 0


def _refuse_shown_sums(known: State, seat: Seat) -> None:
    if known[s.SCORING] == s.PIPS and known[s.MOVER] == s.NOBODY:
        hands = sum(known[s.SIZE + other] > 0 for other in range(known[s.PLAYERS]) if other != seat)
        if hands > 1:
            raise InputError(_SUMS_SHOWN)


def _prepared(known: State, seat: Seat) -> tuple[float, Plan, Ways]:
    _refuse_shown_sums(known, seat)
    plan, ways = workspace()
    deals = _prepare_sampling(known, seat, plan, ways)
    if not deals:
        raise InputError(NO_DEAL)
    return deals, plan, ways


def count_deals(known: State, seat: Seat) -> int:
    _, plan, _ = _prepared(known, seat)
    if _has_hidden_gift(known, plan):
        raise InputError(_GIFT_HIDDEN)
    return counting.exact_ways(plan) * factorial(known[s.STOCK_SIZE])


def card_chances(known: State, seat: Seat) -> NDArray[np.float64]:
    """Each chance is the share of the deals that remain once that holder is given that card."""
    deals, plan, ways = _prepared(known, seat)
    if _has_hidden_gift(known, plan):
        return _estimated_chances(known, seat, cards_in(int(plan[journeys.COUNTS, journeys.UNBOUND])))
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


def _estimated_chances(known: State, seat: Seat, alike: list[int]) -> NDArray[np.float64]:
    """From a fixed set of worlds. The cards that are `alike` share their chances, which steadies them."""
    hands = sample_worlds(known, seat, 0, _WORLDS_FOR_CHANCES)[:, s.HAND : s.HAND + known[s.PLAYERS]]
    bits = np.unpackbits(hands.astype("<i8")[..., None].view(np.uint8), axis=-1, bitorder="little")
    chances: NDArray[np.float64] = bits[..., :CARDS].mean(axis=0)
    if alike:
        chances[:, alike] = chances[:, alike].mean(axis=1, keepdims=True)
    return chances


@inner
def _has_hidden_gift(known: State, plan: Plan) -> bool:
    """For after `prepare_sampling`."""
    return has(known, s.ASK) and bool(plan[journeys.COUNTS, journeys.HIDDEN_GIFTS])


@inner
def prepare_sampling(known: State, seat: Seat, plan: Plan, ways: Ways) -> float:
    """Prepare for `sample_world`. Returns the number of deals, the stock's order aside; 0 if there is none.

    With a hidden gift it returns 1 if there is any.
    """
    if known[s.HAND_SIZE] > 0:
        _list_domino_holders(known, seat, plan)
    else:
        plan[TOTALS, HOLDERS] = known[s.PLAYERS]
        for other in range(known[s.PLAYERS]):
            plan[NEED, other] = known[s.SIZE + other] - count(known[s.HAND + other])
            plan[ALLOWED, other] = ~known[s.LACKS + other]
    if has(known, s.ASK):
        if not (journeys.read_log(known, seat, plan) and histories.rule_out(known, plan, ways)):
            return 0.0
        if _has_hidden_gift(known, plan):
            return 1.0 if histories.prepare(known, seat, plan, ways) else 0.0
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
def sample_world(known: State, seat: Seat, plan: Plan, ways: Ways, key: Key, world: State) -> None:
    """Make `world` the one that `key` stands for. `prepare_sampling` must have found a deal."""
    copy_state(known, world)
    world[s.KEY] = derive(key, 1)
    if not _has_hidden_gift(known, plan):
        counting.draw(plan, ways, derive(key, 0))
    if known[s.HAND_SIZE] > 0:
        _lay_domino(world, left_of(known, seat), plan, derive(key, 2))
    elif _has_hidden_gift(known, plan):
        histories.draw_history(known, seat, plan, ways, derive(key, 0), world)
    else:
        for other in range(known[s.PLAYERS]):
            world[s.HAND + other] |= plan[DEALT, other]
    if has(known, s.ASK):
        histories.note_exchanges(world)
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
def _prepare_sampling(known: State, seat: Seat, plan: Plan, ways: Ways) -> float:
    return prepare_sampling(known, seat, plan, ways)


@kernel
def _solve(plan: Plan, ways: Ways, cards: CardSet) -> float:
    return counting.solve(plan, ways, cards)


@bulk_kernel
def _sample_worlds(known: State, seat: Seat, key: Key, worlds: States, plan: Plan, ways: Ways) -> bool:
    if prepare_sampling(known, seat, plan, ways) == 0:
        return False
    for number in range(len(worlds)):
        sample_world(known, seat, plan, ways, derive(key, number), worlds[number])
    return True
