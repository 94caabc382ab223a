"""For the tests and the benchmark of sampling with gifts: hard games, and every history of small ones."""

from collections import defaultdict
from itertools import combinations

import numpy as np

import fantan
from fantan.engine import state as s
from fantan.engine.cards import HIDDEN, SEVEN, card_set, cards_in
from fantan.engine.deals import Deal, hand_sizes
from fantan.engine.game import game_from_deals, live_state, position_of

GIVERS = ("at random", "the least playable", "the oldest gift", "the newest gift")


def share_outs(cards, sizes):
    if not sizes:
        yield ()
        return
    for share in combinations(cards, sizes[0]):
        for rest in share_outs([card for card in cards if card not in share], sizes[1:]):
            yield (card_set(share), *rest)


def _from_the_seven(card):
    return abs(card % 13 - SEVEN)


def game_with_gifts(rules, givers, rng):
    """Each position of a game. Unless the givers are random, a few seats are dealt all the early cards."""
    game = fantan.new_game(**rules, seed=int(rng.integers(1 << 30)))
    if givers != "at random":
        deal, blur = position_of(game).first_deal, 4 * rng.random()
        deck = sorted(cards_in(sum(deal.hands)), key=lambda card: _from_the_seven(card) + blur * rng.random())
        hands = tuple(card_set(deck.pop() for _ in range(hand.bit_count())) for hand in deal.hands)
        game = game_from_deals(rules, (deal._replace(hands=hands),))
    received = defaultdict(list)
    while not game.is_over:
        yield game
        view, legal = game.view(game.current_player), game.legal_actions()
        card = legal[rng.integers(len(legal))]
        if view.asking is not None and givers != "at random":
            gifts = [gift for gift in received[view.seat] if gift in legal and givers != "the least playable"]
            card = gifts[-(givers == "the newest gift")] if gifts else max(legal, key=_from_the_seven)
            received[view.seat] = [gift for gift in received[view.seat] if gift != card]
            received[view.asking].append(card)
        game.apply(card)
    yield game


def hides_a_gift(view):
    return any(card == HIDDEN for _, _, card in view.gifts)


def all_worlds(view):
    """The state at the end of every legal history, found by trying each deal and each hidden gift."""
    rules, seat = view.rules, view.seat
    own = position_of(view).first_deal.hands[seat]
    sizes = hand_sizes(rules, view.round, view.dealer)
    history, worlds = view.history, []
    for shares in share_outs(cards_in(rules.deck(view.round) & ~own), sizes[:seat] + sizes[seat + 1 :]):
        games = [game_from_deals(rules, (Deal(view.dealer, (*shares[:seat], own, *shares[seat:]), ()),))]
        for mover, action in history:
            if not (games := list(_children(games, mover, action))):
                break
        worlds += [live_state(game) for game in games if game.view(seat) == view]
    return np.array(worlds)


def _children(games, mover, action):
    for game in games:
        for move in game.legal_actions() if game.current_player == mover else ():
            if action in (move, HIDDEN):
                child = game.clone()
                child.apply(move)
                yield child


def fingerprints(worlds):
    """A number for each state, from all of it but the shuffled pile and the key."""
    factors = np.random.default_rng(0).integers(1 << 62, size=worlds.shape[1]) * 2 + 1
    factors[s.STOCK : s.KEY + 1] = 0
    return (worlds * factors + (worlds >> 26) * factors**2).sum(axis=1)
