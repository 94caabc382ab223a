"""Merits in Femkamp's own trick rounds, and in any contract that is one of them by another name."""

from fantan.engine import state as s
from fantan.engine.cards import CLUBS, QUEENS, Card, CardSet
from fantan.engine.compile.bits import beating, count, rank_of, suit_of
from fantan.engine.compile.jit import inner
from fantan.engine.state import State
from fantan.engine.tricks import trick_cost


@inner
def is_classic(state: State) -> bool:
    """No trump, limit or sweep, and one price for each trick, each club or each queen."""
    priced, deck = state[s.PENALTY_CARDS], state[s.DECK]
    if state[s.SWITCHES] | state[s.TRUMPS]:
        return False
    return bool(priced == 0 or (state[s.TRICK_POINTS] == 0 and priced in (CLUBS & deck, QUEENS & deck)))


@inner
def height(card: Card) -> int:
    return rank_of(card) if rank_of(card) else 13


@inner
def ducking_merit(state: State, card: Card, hand: CardSet, unseen: CardSet) -> int:
    """Where tricks cost: lead low, duck as high as possible, and throw away what is dangerous."""
    suit = suit_of(card)
    higher, lower = count(unseen & beating(card)), count(unseen & suit & ~beating(card))
    is_penalty = count(state[s.PENALTY_CARDS] & 1 << card)
    trick = state[s.TRICK]
    if trick == 0:
        risk = 100 * lower // (lower + higher) if higher else 120
        return -risk - 2 * count(hand & suit) - 15 * is_penalty * (lower > 0)
    if not suit >> state[s.BEST_CARD] & 1:
        guards = count(hand & suit & ~beating(card)) - 1
        danger = 4 * height(card) - 6 * guards if unseen & suit else 0
        may_catch_one = bool(unseen & suit & state[s.PENALTY_CARDS] & ~beating(card))
        return danger + 100 * is_penalty + 20 * may_catch_one
    is_last = count(trick) + 1 == state[s.PLAYERS]
    if not beating(state[s.BEST_CARD]) >> card & 1:
        return 100 + height(card) + 50 * is_penalty
    if is_last and trick_cost(state, trick | 1 << card) == 0:
        return 100 + height(card)
    return (height(card) if is_last or higher == 0 else 14 - height(card)) - 50 * is_penalty


@inner
def taking_merit(state: State, card: Card, hand: CardSet, unseen: CardSet) -> int:
    """Where tricks pay: cash sure winners, win as cheaply as is safe, and else spend the lowest card."""
    suit = suit_of(card)
    is_master = unseen & beating(card) == 0
    trick = state[s.TRICK]
    if trick == 0:
        return 100 * is_master + 8 * count(hand & suit) - height(card)
    if not suit >> state[s.BEST_CARD] & 1:
        return -100 * is_master - height(card)
    is_last = count(trick) + 1 == state[s.PLAYERS]
    if not beating(state[s.BEST_CARD]) >> card & 1:
        return -height(card)
    if is_last or is_master:
        return 100 - height(card)
    return 50 - height(card) if count(unseen & beating(card)) <= 2 else -height(card)
