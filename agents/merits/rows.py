"""Merits in a round of rows: which card to lay, and which to give away."""

from fantan.engine import state as s
from fantan.engine.cards import ACES, SEVEN, Card, CardSet
from fantan.engine.compile.bits import count, highest, lowest, rank_of, suit_of
from fantan.engine.compile.jit import inner
from fantan.engine.rows import cost_of_leaving, next_up, open_in_rows, row_ends
from fantan.engine.state import State, has

# For the rules of the table; fitted in self-play. Each of the others' cards that a move sets free costs 1.
_PER_OWN_BEYOND = 2.5
_PER_WAIT = 0.4  # for a card of the others that one's own cards wait for
_PER_PIP = 0.12
_FOR_A_NEXT_MOVE = 3.0  # where a seat that is stuck gets a card
_LEAST_ON_EXTRA_TURN = -1.5
_LEAST_AS_LAST_MOVE = 1.5  # the same, if the seat might then have to ask
# A gift has 1 for each of the others' cards that it waits for.
_GIFT_ON_THE_WAY = -7.0  # one's own cards would have to wait for it
_GIFT_PER_BLOCKED = -0.25
_GIFT_PER_PIP = 0.3


@inner
def sevens_merit(card: Card, hand: CardSet, unseen: CardSet) -> int:
    """Prefer a card that leads on to one's own cards, and hold back one that only helps the others."""
    above, below = beyond(card, SEVEN, 0)
    to_own = on_the_way(hand, above, below)
    return 3 * count(unseen & to_own) - count(unseen & (above | below) & ~to_own)


@inner
def beyond(card: Card, seven: int, trunk: int) -> tuple[CardSet, CardSet]:
    """The cards above and below this one that wait for it. Within `trunk` of the seven, both sides do."""
    above = suit_of(card) & -2 << card if rank_of(card) >= seven - trunk else 0
    below = suit_of(card) & (1 << card) - 1 if rank_of(card) <= seven + trunk else 0
    return above, below


@inner
def on_the_way(hand: CardSet, above: CardSet, below: CardSet) -> CardSet:
    """Those cards of each side that come before the hand's last one there."""
    upward = above & (1 << highest(hand & above)) - 1 if hand & above else 0
    return upward | (below & -1 << lowest(hand & below) if hand & below else 0)


@inner
def in_row_order(state: State, cards: CardSet) -> CardSet:
    """The cards renumbered so that a high ace comes last in its suit."""
    return (cards & ~ACES) >> 1 | (cards & ACES) << 12 if has(state, s.ACE_HIGH) else cards


@inner
def table_merit(state: State, card: Card, hand: CardSet, unseen: CardSet) -> float:
    """Lay a card that leads on to one's own, above all to dear ones. Give one that would be held longest."""
    seven, place = SEVEN - has(state, s.ACE_HIGH), lowest(in_row_order(state, 1 << card))
    own, others = in_row_order(state, hand), in_row_order(state, unseen)
    above, below = beyond(place, seven, int(has(state, s.SIX_FIRST)))
    own_beyond, to_own = own & (above | below), on_the_way(own, above, below)
    blocked, has_pips = count(others & (above | below) & ~to_own), state[s.SCORING] == s.PIPS
    if state[s.PHASE] == s.GIVING:
        merit = _GIFT_ON_THE_WAY * (own_beyond != 0) + _GIFT_PER_BLOCKED * blocked
        merit += count(others & before(place, seven))
        return merit + _GIFT_PER_PIP * cost_of_leaving(state, 1 << card) if has_pips else merit
    merit = _PER_OWN_BEYOND * count(own_beyond) + _PER_WAIT * count(others & to_own) - blocked
    if has(state, s.ASK) and _opens_own(state, card, hand):
        merit += _FOR_A_NEXT_MOVE
    if has_pips:
        freed = next_up(own_beyond) if has(state, s.ACE_HIGH) else own_beyond  # numbered as usual again
        merit += _PER_PIP * cost_of_leaving(state, 1 << card | freed)
    return merit


@inner
def before(card: Card, seven: int) -> CardSet:
    """The cards from this one's seven up to it, or down to it."""
    middle = card - rank_of(card) + seven
    return (1 << card) - (1 << middle) if card >= middle else (2 << middle) - (2 << card)


@inner
def _opens_own(state: State, card: Card, hand: CardSet) -> bool:
    return bool(hand & ~state[s.OPEN] & open_in_rows(state, state[s.TABLE] | 1 << card))


@inner
def declines(state: State, card: Card, merit: float, hand: CardSet) -> bool:
    """Whether to pass up an extra turn: the best card only helps the others, or saves asking next time."""
    if count(hand) == 1 or row_ends(state) >> card & 1:
        return False
    is_last_open = hand & state[s.OPEN] == 1 << card
    return merit < (_LEAST_AS_LAST_MOVE if has(state, s.ASK) and is_last_open else _LEAST_ON_EXTRA_TURN)


@inner
def upward_merit(state: State, card: Card, hand: CardSet, unseen: CardSet) -> int:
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
