"""Merits under any contract: what a card would cost if it were kept, less what it costs in this trick.

Both are rough expectations of the mover's own points. They suppose that each unseen card is as likely to
be in one hand as in another, and that the others duck a trick that costs and fight for one that pays.
The weights were fitted in self-play, on random contracts.
"""

from typing import NamedTuple

import numpy as np

from fantan.agents.merits.classic_tricks import height
from fantan.engine import state as s
from fantan.engine.cards import CARDS, Card, CardSet
from fantan.engine.compile.bits import beating, count, lowest, suit_of
from fantan.engine.compile.jit import inner
from fantan.engine.seats import left_of
from fantan.engine.state import State, has
from fantan.engine.tricks import cards_cost, may_sweep, taking_from, trick_number, trick_points

# In typical tricks.
_PER_RANK = 0.02
_PER_CARD_IN_LED_SUIT = 0.12
# The chance that a kept card takes a later trick that costs,
_STUCK = 0.8
_STUCK_PER_HIGHER = 2.2
_STUCK_PER_GUARD = 0.4
_STUCK_TRUMP = 0.3
# or one that pays.
_CASHED = 0.4
_CASHED_PER_HIGHER = 0.75
_CASHED_TRUMP = 0.45
_PAST_TRUMPS = 0.6  # what is left of either chance while others may trump
# What the others add to a later trick, as a share of what they could.
_LATER_FOLLOWERS = 0.6
_LATER_DISCARDS = 0.35
_LATER_PRIZES = 0.4
_NEXT_TRICK_SHARE = 0.15  # of the later tricks' points, beyond its even share
_LEAST_RISK = 0.25  # of a card that could be overtaken, for each share of the suit that lies below it
# The chance of taking each further card of a sweep: for another seat, and for a hand of sure winners.
_OTHERS_SWEEP = 0.5
_OWN_SWEEP = 0.9

# [hands, some, cards]: the chance that `some` of these hands hold none of the cards.
_NONE_WITH = np.ones((5, 5, CARDS + 1))
for _hands in range(1, 5):
    _NONE_WITH[_hands, :, 1:] = np.outer(1 - np.arange(5) / _hands, np.ones(CARDS)).cumprod(axis=1)


class Outlook(NamedTuple):
    """What is the same for all the mover's cards."""

    hand: CardSet
    unseen: CardSet
    this_trick: int  # its points, apart from its cards
    later_trick: float  # the same, for a typical later one
    stake: float  # a typical later trick, with its cards
    relief: float  # what the prospect of a sweep takes off each card that it needs


@inner
def outlook_for(state: State, hand: CardSet, unseen: CardSet) -> Outlook:
    now, later = trick_number(state), count(hand) - 1
    total = 0
    for number in range(now + 1, now + 1 + later):
        total += trick_points(state, number)
    relief = _sweep_relief(state, hand, unseen) if has(state, s.SWEEP) else 0.0
    each = total / later + _NEXT_TRICK_SHARE * (trick_points(state, now + 1) - total / later)
    stake = each + _points(state, hand | unseen, relief) / count(hand)
    return Outlook(hand, unseen, trick_points(state, now), each, stake, relief)


@inner
def _sweep_relief(state: State, hand: CardSet, unseen: CardSet) -> float:
    """A sweep needs every one of its cards, so each carries the hope of making one, or of stopping one."""
    if count(state[s.SWEEPERS]) > 1:
        return 0.0
    further = max(count(state[s.SWEEP_CARDS] & (hand | unseen | state[s.TRICK])) - 1, 0)
    seat, players = state[s.MOVER], state[s.PLAYERS]
    stopping = 0.0 if state[s.SWEEPERS] >> seat & 1 else _OTHERS_SWEEP**further
    making, cards = 0.0, hand if may_sweep(state, seat) else 0
    while cards:
        making += _OWN_SWEEP / (1 + count(unseen & beating(lowest(cards)))) / count(hand)
        cards &= cards - 1
    making = making**further if making else 0.0
    swing = cards_cost(state, state[s.SWEEP_CARDS]) * (1 + has(state, s.OTHERS_PAY))
    return float(swing * (making * (players - 1) + stopping) / players)


@inner
def _points(state: State, cards: CardSet, relief: float) -> float:
    return cards_cost(state, cards) - relief * count(cards & state[s.SWEEP_CARDS])


@inner
def contract_merit(state: State, card: Card, outlook: Outlook) -> float:
    """Near ties go to high cards and to leads from short suits where tricks cost, and else the other way."""
    habit = _PER_RANK * height(card)
    if state[s.TRICK] == 0:
        habit -= _PER_CARD_IN_LED_SUIT * count(outlook.hand & suit_of(card))
    return _cost_if_kept(state, card, outlook) - _cost_now(state, card, outlook) + habit * outlook.stake


@inner
def _cost_now(state: State, card: Card, outlook: Outlook) -> float:
    trick, unseen, others = state[s.TRICK], outlook.unseen, state[s.PLAYERS] - 1
    if trick and not taking_from(state, state[s.BEST_CARD]) >> card & 1:
        return 0.0
    cost = _points(state, trick | 1 << card, outlook.relief) + outlook.this_trick
    behind = others - count(trick)
    if behind == 0:
        return cost
    led, threats = unseen & (state[s.OPEN] if trick else suit_of(card)), unseen & taking_from(state, card)
    higher, lower = count(led & threats), count(led & ~threats)
    holders, followers = _may_follow(state, led, behind)
    voids = behind - followers * (1 - _NONE_WITH[holders, 1, count(led)])
    cost += followers * _thrown(state, led & ~threats, holders, outlook.relief, 0.0)
    cost += voids * _thrown(state, unseen & ~led, others, outlook.relief, 0.0)
    stands = _NONE_WITH[holders, followers, higher]
    if cost > 0 and higher:  # only a seat with no lower card will overtake
        forced = followers * _NONE_WITH[holders, 1, lower] * (1 - _NONE_WITH[holders, 1, higher])
        stands = max(stands, 1 - forced, _LEAST_RISK * lower / (lower + higher))
    if cost < 0 or has(state, s.MUST_TRUMP):
        stands *= max(1 - voids * (1 - _NONE_WITH[others, 1, count(threats & ~led)]), 0.0)
    return float(stands * cost)


@inner
def _may_follow(state: State, led: CardSet, behind: int) -> tuple[int, int]:
    """How many other seats may hold one of these cards, and how many of those are still to play."""
    holders = followers = 0
    seat = state[s.MOVER]
    for place in range(state[s.PLAYERS] - 1):
        seat = left_of(state, seat)
        may_hold = led & ~state[s.LACKS + seat] != 0
        holders += may_hold
        followers += may_hold & (place < behind)
    return holders, followers


@inner
def _thrown(state: State, cards: CardSet, hands: int, relief: float, careless: float) -> float:
    """The points that one of the hands adds, from these cards, to a trick that it does not take.

    It parts with a card that pays only when it has no other, or else with the chance `careless`.
    """
    priced = count(cards & state[s.PENALTY_CARDS])
    if priced == 0:
        return 0.0
    points = _points(state, cards, relief) / priced * (1 - _NONE_WITH[hands, 1, priced])
    has_no_other = _NONE_WITH[hands, 1, count(cards) - priced]
    return float(points if points > 0 else points * max(has_no_other, careless))


@inner
def _cost_if_kept(state: State, card: Card, outlook: Outlook) -> float:
    suit, unseen, others = suit_of(card), outlook.unseen, state[s.PLAYERS] - 1
    under = suit & ~beating(card)
    higher, lower, guards = (
        count(unseen & beating(card)),
        count(unseen & under),
        count(outlook.hand & under) - 1,
    )
    cost = _points(state, 1 << card, outlook.relief) + outlook.later_trick
    cost += _LATER_FOLLOWERS * others * _thrown(state, unseen & under, others, outlook.relief, _LATER_PRIZES)
    cost += _LATER_DISCARDS * _thrown(state, unseen & ~suit, others, outlook.relief, _LATER_PRIZES)
    if cost > 0:
        chance = _STUCK * (lower + 0.25) / (lower + 1 + _STUCK_PER_HIGHER * higher)
        chance, as_trump = chance / (1 + _STUCK_PER_GUARD * guards), _STUCK_TRUMP
    else:
        chance, as_trump = _CASHED / (1 + _CASHED_PER_HIGHER * higher**2 / (1 + guards)), _CASHED_TRUMP
    if suit & state[s.TRUMPS]:
        chance += as_trump * (1 - chance)
    elif unseen & state[s.TRUMPS] and (cost < 0 or has(state, s.MUST_TRUMP)):
        chance *= _PAST_TRUMPS
    return float(chance * cost)
