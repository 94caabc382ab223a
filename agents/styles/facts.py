"""What a player would notice about one card of the hand. Each style reasons from some of these facts."""

from typing import NamedTuple

from fantan.agents.merits.classic_tricks import height
from fantan.agents.merits.rows import before, beyond, in_row_order, on_the_way
from fantan.engine import state as s
from fantan.engine.cards import SEVEN, Card, CardSet
from fantan.engine.compile.bits import beating, count, lowest, rank_of, suit_of
from fantan.engine.compile.jit import inner
from fantan.engine.rows import next_up, open_in_rows
from fantan.engine.state import State, has
from fantan.engine.tricks import cards_cost, taking_from, trick_cost, trick_number, trick_points


class InTrick(NamedTuple):
    height: int  # 1 for a two, 13 for an ace
    length: int  # of its suit in the hand
    guards: int  # the hand's lower cards of the suit
    higher: int  # unseen cards of the suit
    lower: int
    price: int  # its own points
    price_above: int  # those of the unseen cards of the suit
    price_below: int
    leads: bool
    follows: bool  # suit
    takes: bool  # the trick so far; a lead does
    behind: int  # the seats that are still to play
    cost: int  # of the trick so far, with this card
    stake: float  # what a trick costs, on average from now on. Below 0, tricks are worth taking


class InRow(NamedTuple):
    rank: int  # from 0 at the low end of a whole row
    length: int  # of its suit in the hand
    waits: int  # the others' cards that must be laid before it
    own: int  # the hand's cards that wait for it
    gaps: int  # the others' cards between it and the last of those
    freed: int  # the others' cards beyond that
    opens_own: int  # the cards that would be open at once
    opens_others: int


@inner
def stake_of(state: State, hand: CardSet, unseen: CardSet) -> float:
    in_cards = cards_cost(state, hand | unseen | state[s.TRICK]) / count(hand)
    return trick_points(state, trick_number(state)) + in_cards


@inner
def in_trick(state: State, card: Card, hand: CardSet, unseen: CardSet, stake: float) -> InTrick:
    trick, suit, above = state[s.TRICK], suit_of(card), beating(card)
    return InTrick(
        height(card),
        count(hand & suit),
        count(hand & suit & ~above) - 1,
        count(unseen & above),
        count(unseen & suit & ~above),
        cards_cost(state, 1 << card),
        cards_cost(state, unseen & above),
        cards_cost(state, unseen & suit & ~above),
        trick == 0,
        trick != 0 and state[s.OPEN] >> card & 1 != 0,
        trick == 0 or taking_from(state, state[s.BEST_CARD]) >> card & 1 != 0,
        state[s.PLAYERS] - 1 - count(trick),
        trick_cost(state, trick | 1 << card),
        stake,
    )


@inner
def in_row(state: State, card: Card, hand: CardSet, unseen: CardSet) -> InRow:
    if state[s.KIND] == s.UPWARD_ROWS:
        return _in_upward_row(state, card, hand, unseen)
    seven, place = SEVEN - has(state, s.ACE_HIGH), lowest(in_row_order(state, 1 << card))
    own, others = in_row_order(state, hand), in_row_order(state, unseen)
    above, below = beyond(place, seven, int(has(state, s.SIX_FIRST)))
    to_own = on_the_way(own, above, below)
    opened = open_in_rows(state, state[s.TABLE] | 1 << card) & ~state[s.OPEN] & suit_of(card)
    return InRow(
        rank_of(place),
        count(hand & suit_of(card)),
        count(others & before(place, seven)),
        count(own & (above | below)),
        count(others & to_own),
        count(others & (above | below) & ~to_own),
        count(hand & opened),
        count(unseen & opened),
    )


@inner
def _in_upward_row(state: State, card: Card, hand: CardSet, unseen: CardSet) -> InRow:
    gaps = passed = 0
    following = ahead = next_up(1 << card)
    while not ahead & (state[s.TABLE] | 1 << card):
        passed += (unseen & ahead) != 0
        gaps = passed if hand & ahead else gaps
        ahead = next_up(ahead)
    length = count(hand & suit_of(card))
    opens_own, opens_others = count(hand & following), count(unseen & following)
    return InRow(rank_of(card), length, 0, length - 1, gaps, passed - gaps, opens_own, opens_others)
