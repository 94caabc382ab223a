"""The kept-out style `counter`. It counts the tricks that a suit will take, and keeps the best hand.

Its weights were fitted against `heuristic`.
"""

from typing import NamedTuple

from fantan.agents.styles.facts import InRow, InTrick
from fantan.engine.cards import ACES, Card, CardSet
from fantan.engine.compile.bits import beating, count, lowest, suit_of
from fantan.engine.compile.jit import inner
from fantan.engine.state import State
from fantan.engine.tricks import cards_cost


class Counting(NamedTuple):
    drawn: float  # how many of the cards that matter go with each earlier round of the suit
    cover: float  # how much a higher card outweighs a lower one
    fading: float  # the chance that the suit goes round once more
    own_price: float  # how much of a card's own points, and of those below it, come with its trick
    price_below: float
    void: float  # what a short suit is worth, in tricks
    overtaking: float  # how readily a later seat goes over a card
    thrown: float  # what each later seat adds to a trick, in tricks
    lead: float  # what it costs to be on lead, in tricks


DUCKING = Counting(0.58, 0.94, 0.43, 0.29, 0.01, 0.05, 0.95, 0.35, 0.07)
TAKING = Counting(1.8, 0.38, 0.94, 0.7, 0.3, 0.38, 5.19, 0.05, -0.26)


@inner
def counter_in_trick(
    state: State, card: Card, facts: InTrick, hand: CardSet, unseen: CardSet, way: Counting
) -> float:
    held = hand & suit_of(card)
    merit = _suit_cost(state, held, unseen, facts.stake, way)
    merit -= _suit_cost(state, held & ~(1 << card), unseen, facts.stake, way)
    merit += way.void * facts.stake / facts.length
    if not facts.takes:
        return merit + 0.01 * facts.stake * facts.height
    stands = 1 / (1 + way.overtaking * facts.behind * facts.higher / (facts.lower + 0.1))
    added = way.thrown * facts.stake + way.price_below * facts.price_below / (1 + facts.lower)
    return merit - stands * (facts.cost + facts.behind * added + way.lead * facts.stake)


@inner
def _suit_cost(state: State, held: CardSet, unseen: CardSet, stake: float, way: Counting) -> float:
    """Play the suit out from the bottom, and add up what each card is likely to take."""
    total, reached, earlier = 0.0, 1.0, 0
    while held:
        card = lowest(held & ~ACES if held & ~ACES else held)
        held &= ~(1 << card)
        below = unseen & suit_of(card) & ~beating(card)
        lower, higher = count(below), count(unseen & beating(card))
        if stake < 0:  # its guards draw the higher cards
            chance = 1 / (1 + way.cover * max(higher - way.drawn * earlier, 0.0) + 0.3 * higher)
        else:  # its guards draw the lower ones
            left = max(lower - way.drawn * earlier, 0.0)
            chance = left / (left + way.cover * higher + 0.5)
        points = way.own_price * cards_cost(state, 1 << card) + way.price_below * cards_cost(state, below)
        total += reached * chance * (stake + points)
        reached *= way.fading
        earlier += 1
    return total


@inner
def counter_in_row(card: InRow) -> float:
    """A seat goes out when its slowest row lets it, so a long wait counts for more than two short ones."""
    head_start = card.freed / (1 + 2 * card.gaps + card.opens_own)
    return card.gaps * (2 + card.own) * (1 + 0.1 * card.gaps) + card.opens_own - 1.5 * head_start
