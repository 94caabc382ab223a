"""The rules of thumb of `heuristic-v1`. They read the mover's hand and what is public, and nothing else.

Published margins are measured against this play, so a better rule belongs in a new version.
"""

from math import inf

from fantan.agents.merits.classic_tricks import ducking_merit, is_classic, taking_merit
from fantan.agents.merits.contracts import contract_merit, outlook_for
from fantan.agents.merits.rows import declines, sevens_merit, table_merit, upward_merit
from fantan.engine import state as s
from fantan.engine.cards import PASS, PASS_BIT, Action, CardSet
from fantan.engine.compile.bits import count, lowest
from fantan.engine.compile.jit import inner
from fantan.engine.moves import is_trick_round
from fantan.engine.state import State


@inner
def heuristic_action(state: State) -> Action:
    """The legal card with the highest merit. It takes no free pass, but may decline an extra turn."""
    legal = state[s.LEGAL]
    cards = legal & ~PASS_BIT
    if count(legal if state[s.PHASE] == s.ON_EXTRA_TURN else cards) <= 1:
        return lowest(legal)
    hand = state[s.HAND + state[s.MOVER]]
    unseen = state[s.DECK] & ~state[s.TABLE] & ~hand
    if is_trick_round(state):
        if not is_classic(state):
            return in_contract(state, cards, hand, unseen)
    elif state[s.SWITCHES] or state[s.SCORING] == s.PIPS:
        return by_table_rules(state, cards, hand, unseen)
    return _in_classic_round(state, cards, hand, unseen)


@inner
def _in_classic_round(state: State, cards: CardSet, hand: CardSet, unseen: CardSet) -> Action:
    choice, best = 0, -(1 << 30)
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        if state[s.KIND] == s.UPWARD_ROWS:
            merit = upward_merit(state, card, hand, unseen)
        elif not is_trick_round(state):
            merit = sevens_merit(card, hand, unseen)
        elif state[s.TRICK_POINTS] + state[s.CARD_POINTS] < 0:
            merit = taking_merit(state, card, hand, unseen)
        else:
            merit = ducking_merit(state, card, hand, unseen)
        if merit > best:
            choice, best = card, merit
    return choice


@inner
def in_contract(state: State, cards: CardSet, hand: CardSet, unseen: CardSet) -> Action:
    outlook = outlook_for(state, hand, unseen)
    choice, best = lowest(cards), -inf
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        merit = contract_merit(state, card, outlook)
        if merit > best:
            choice, best = card, merit
    return choice


@inner
def by_table_rules(state: State, cards: CardSet, hand: CardSet, unseen: CardSet) -> Action:
    choice, best = lowest(cards), -inf
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        merit = table_merit(state, card, hand, unseen)
        if merit > best:
            choice, best = card, merit
    return PASS if state[s.PHASE] == s.ON_EXTRA_TURN and declines(state, choice, best, hand) else choice
