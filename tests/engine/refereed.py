"""The engine and the referee, playing one game side by side."""

import numpy as np

import fantan
from tests.common import RULE_SETS, random_v0_rules
from tests.referee import Referee

# The fixed rule sets, then seeded random ones.
MANY_RULE_SETS = [*RULE_SETS, *(random_v0_rules(np.random.default_rng([7, n])) for n in range(60))]


def side_by_side(game, referee, rng):
    """Play at random by the referee's rules, and yield at each position, the last one too."""
    while True:
        if referee.needs_deal:
            referee.begin(game.record()["rounds"][-1])
        yield
        if referee.winners:
            return
        legal = referee.legal()
        move = legal[int(rng.random() * len(legal))]
        referee.move(move)
        game.apply(move)


def positions(rules, seed):
    """Each position of a random game, as the game and the referee."""
    game, referee = fantan.new_game(**rules, seed=seed), Referee(**rules)
    for _ in side_by_side(game, referee, np.random.default_rng(seed)):
        yield game, referee


def deal_with(rules, dealer, *held, stock_top=""):
    """A deal in which each seat holds the cards of its text, and whatever else is left, in order."""
    referee = Referee(**rules)
    hands = [text.split() for text in held] + [[] for _ in range(rules.players - len(held))]
    placed = [card for hand in hands for card in hand] + stock_top.split()
    rest = [card for card in referee.deck() if card not in placed]
    for hand, model in zip(hands, referee.deal_out(referee.deck(), dealer)["hands"], strict=True):
        while len(hand) < len(model):
            hand.append(rest.pop(0))
    return {"dealer": dealer, "hands": hands, "stock": stock_top.split() + rest}
