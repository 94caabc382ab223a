"""Every deal of a small game, sorted by what all the seats know before the first move."""

from collections.abc import Iterator
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from fantan.arena.exact.walk import make_public
from fantan.engine.cards import Seat, cards_in
from fantan.engine.deals import Deal, hand_sizes
from fantan.engine.game import game_from_deals, live_state
from fantan.engine.rules import Rules, described
from fantan.engine.state import State
from fantan.support.arrays import Integers


class Root(NamedTuple):
    state: State  # with no hand and no stock
    hands: Integers  # each seat's possible hands, one seat after another
    worlds: Integers  # by deal and seat, a place in `hands`


def count_deals(rules: Rules) -> int:
    """How many ways there are to deal the first round's hands, given the dealer."""
    deals, left = 1, _deck(rules).bit_count()
    for size in _sizes(rules, 0):
        deals, left = deals * comb(left, size), left - size
    return deals


def dealing_histories(rules: Rules) -> int:
    """The nodes at which chance picks the dealer or deals a card, in the tree of envs/openspiel/chance.py."""
    nodes = 1
    for dealer in range(rules.players):
        ways, left = 1, _deck(rules).bit_count()
        for size in _sizes(rules, dealer):
            nodes += ways * comb(left - 1, size - 1) if left > size else 0
            ways, left = ways * comb(left, size), left - size
    return nodes


def roots(rules: Rules, dealer: Seat) -> Iterator[Root]:
    """One root, or with a named opening card one for each seat that may hold it."""
    deals = _all_deals(rules, dealer)
    if opening := described(rules, rules.rounds[0]).opening:
        for hands in deals.T:
            yield _root(rules, dealer, deals[hands & opening != 0])
    else:
        yield _root(rules, dealer, deals)


def _root(rules: Rules, dealer: Seat, deals: Integers) -> Root:
    example = tuple(deals[0].tolist())
    stock = cards_in(_deck(rules) - sum(example))
    state = live_state(game_from_deals(rules, (Deal(dealer, example, tuple(stock)),)))
    make_public(state)
    hands, worlds = np.empty(0, np.int64), np.empty_like(deals)
    for seat in range(rules.players):
        distinct, places = np.unique(deals[:, seat], return_inverse=True)
        hands, worlds[:, seat] = np.append(hands, distinct), len(hands) + places
    return Root(state, hands, worlds)


def _all_deals(rules: Rules, dealer: Seat) -> Integers:
    """By deal and seat, the hand."""
    deals, left = np.empty((1, 0), np.int64), np.array([[1 << card for card in cards_in(_deck(rules))]])
    for size in _sizes(rules, dealer):
        places = range(left.shape[1])
        taken = np.array(list(combinations(places, size)))
        # Complements come in the opposite order.
        kept = np.array(list(combinations(places, len(places) - size))[::-1], np.int64)
        deals = np.column_stack([deals.repeat(len(taken), axis=0), left[:, taken].sum(axis=2).ravel()])
        left = left[:, kept].reshape(len(deals), kept.shape[1])
    return deals


def _deck(rules: Rules) -> int:
    return rules.deck(rules.rounds[0])


def _sizes(rules: Rules, dealer: Seat) -> list[int]:
    return hand_sizes(rules, rules.rounds[0], dealer)
