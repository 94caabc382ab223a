"""The rules of thumb of `heuristic-v1`. They read the mover's hand and what is public, and nothing else.

Published margins are measured against this play, so a better rule belongs in a new version.
"""

from fantan.engine import state as s
from fantan.engine.cards import PASS_BIT, SEVEN, Action, Card, CardSet
from fantan.engine.compile.bits import beating, count, highest, lowest, rank_of, suit_of
from fantan.engine.compile.jit import inner
from fantan.engine.moves import is_trick_round
from fantan.engine.rows import next_up
from fantan.engine.state import State
from fantan.engine.tricks import trick_cost


@inner
def heuristic_action(state: State) -> Action:
    """The legal card with the highest merit. It passes only when it must."""
    legal = state[s.LEGAL]
    cards = legal & ~PASS_BIT
    if count(cards) <= 1:
        return lowest(legal)
    hand = state[s.HAND + state[s.MOVER]]
    unseen = state[s.DECK] & ~state[s.TABLE] & ~hand
    choice, best = 0, -(1 << 30)
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        if state[s.KIND] == s.UPWARD_ROWS:
            merit = _upward_merit(state, card, hand, unseen)
        elif not is_trick_round(state):
            merit = _sevens_merit(card, hand, unseen)
        elif state[s.TRICK_POINTS] + state[s.CARD_POINTS] < 0:
            merit = _taking_merit(state, card, hand, unseen)
        else:
            merit = _ducking_merit(state, card, hand, unseen)
        if merit > best:
            choice, best = card, merit
    return choice


@inner
def _sevens_merit(card: Card, hand: CardSet, unseen: CardSet) -> int:
    """Prefer a card that leads on to one's own cards, and hold back one that only helps the others."""
    above, below = suit_of(card) & -2 << card, suit_of(card) & (1 << card) - 1
    merit = 0
    if rank_of(card) >= SEVEN:
        on_the_way = (1 << highest(hand & above)) - 1 if hand & above else 0
        merit += _way_merit(unseen & above, on_the_way)
    if rank_of(card) <= SEVEN:
        on_the_way = -1 << lowest(hand & below) if hand & below else 0
        merit += _way_merit(unseen & below, on_the_way)
    return merit


@inner
def _way_merit(released: CardSet, on_the_way: CardSet) -> int:
    return 3 * count(released & on_the_way) - count(released & ~on_the_way)


@inner
def _upward_merit(state: State, card: Card, hand: CardSet, unseen: CardSet) -> int:
    """Start a row where one's own cards come early. Extend the rows in which one waits for most cards."""
    waits = passed = 0
    ahead = next_up(1 << card)
    while not ahead & (state[s.TABLE] | 1 << card):
        passed += (unseen & ahead) != 0
        waits = passed if hand & ahead else waits
        ahead = next_up(ahead)
    if state[s.BASE] == s.ONE_ROW and hand & ~suit_of(card):
        keeps_the_lead = next_up(hand) >> card & 1  # one's own card will complete the row
        return 8 * keeps_the_lead + count(hand & suit_of(card))
    if state[s.TABLE] & suit_of(card) or (state[s.BASE] == s.SHARED and state[s.TABLE]):
        return 4 * waits - passed
    return -4 * waits


@inner
def _height(card: Card) -> int:
    return rank_of(card) if rank_of(card) else 13


@inner
def _ducking_merit(state: State, card: Card, hand: CardSet, unseen: CardSet) -> int:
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
        danger = 4 * _height(card) - 6 * guards if unseen & suit else 0
        may_catch_one = bool(unseen & suit & state[s.PENALTY_CARDS] & ~beating(card))
        return danger + 100 * is_penalty + 20 * may_catch_one
    is_last = count(trick) + 1 == state[s.PLAYERS]
    if not beating(state[s.BEST_CARD]) >> card & 1:
        return 100 + _height(card) + 50 * is_penalty
    if is_last and trick_cost(state, trick | 1 << card) == 0:
        return 100 + _height(card)
    return (_height(card) if is_last or higher == 0 else 14 - _height(card)) - 50 * is_penalty


@inner
def _taking_merit(state: State, card: Card, hand: CardSet, unseen: CardSet) -> int:
    """Where tricks pay: cash sure winners, win as cheaply as is safe, and else spend the lowest card."""
    suit = suit_of(card)
    is_master = unseen & beating(card) == 0
    trick = state[s.TRICK]
    if trick == 0:
        return 100 * is_master + 8 * count(hand & suit) - _height(card)
    if not suit >> state[s.BEST_CARD] & 1:
        return -100 * is_master - _height(card)
    is_last = count(trick) + 1 == state[s.PLAYERS]
    if not beating(state[s.BEST_CARD]) >> card & 1:
        return -_height(card)
    if is_last or is_master:
        return 100 - _height(card)
    return 50 - _height(card) if count(unseen & beating(card)) <= 2 else -_height(card)
