"""The features of `suits-v1`, from the packed observation v0."""

from fantan.agents.neural.features.instructions import word_at
from fantan.agents.neural.features.planes import (
    AT,
    ONE,
    as_bytes,
    heights,
    in_slots,
    lacked_by,
    played_by,
    rank_at,
    ranks,
    turned,
    unplayed,
)
from fantan.engine.cards import ACTIONS, SEVEN, CardSet
from fantan.engine.compile.bits import count, either, highest, lowest
from fantan.engine.compile.jit import inlined, inner
from fantan.engine.compile.simd import put_cards, put_word, put_zeros
from fantan.support.arrays import Bytes

SUIT_FEATURES = 96
TABLE_FEATURES = 64
FEATURES = 4 * SUIT_FEATURES + TABLE_FEATURES
SCORES = FEATURES - 3

_FIFTH_PLANE, _SUIT_NUMBERS = 4 * 13, 5 * 13
NO_TRICKS, NO_CLUBS, NO_QUEENS, GRAND, FAN_TAN, _, FREE_FAN_TAN, _ = range(8)  # places in the part `round`
_NEAR_SEATS = 4  # the other seats that get features of their own


@inner
def fill(seen: Bytes, sees_scores: bool, out: Bytes, cards: Bytes) -> None:
    """Write the features, and the card in each slot but the last."""
    put_zeros(out, 0, FEATURES)
    put_zeros(cards, 0, ACTIONS)
    round = highest(word_at(seen, AT.round) | 1) >> 3
    for suit in range(4):
        own, slots = out[suit * SUIT_FEATURES :], cards[13 * suit :]
        if round < FAN_TAN:
            _trick_suit(seen, suit, round == GRAND, own, slots)
        else:
            _row_suit(seen, suit, round == FREE_FAN_TAN, own, slots)
    _table(seen, round, out[4 * SUIT_FEATURES :])
    if sees_scores:
        _totals(seen, out[SCORES:])


@inlined
def _clip(eighths: int) -> int:
    return max(-4 * ONE, min(4 * ONE, eighths))


@inlined
def _penalty_cards(seen: Bytes) -> CardSet:
    return word_at(seen, AT.penalty_cards) if seen[AT.card_points] else 0


@inlined
def _put_planes(out: Bytes, first: int, second: int, third: int, fourth: int) -> None:
    put_cards(out, 0, first | second << 13 | third << 26 | fourth << 39, ONE)


@inlined
def _above(cards: int, others: int) -> int:
    """How many of the cards are at least as high as all the others, if there are others."""
    return either(others != 0, count(cards >> highest(others | 1)), 0)


@inlined
def _below(cards: int, others: int) -> int:
    return either(others != 0, count(cards & (others & -others) - 1), 0)


@inlined
def _trick_suit(seen: Bytes, suit: int, from_top: bool, out: Bytes, slots: Bytes) -> None:
    mine, live = heights(word_at(seen, AT.hand), suit), heights(unplayed(seen), suit)
    unseen, penalties = live & ~mine, live & heights(_penalty_cards(seen), suit)
    winning = heights(word_at(seen, AT.winning), suit)
    _put_planes(
        out,
        in_slots(mine, live, from_top),
        in_slots(unseen, live, from_top),
        in_slots(penalties, live, from_top),
        in_slots(-2 * winning, live, from_top),  # those that beat it
    )
    put_cards(out, _FIFTH_PLANE, in_slots(mine, live, not from_top), ONE)
    filled = 0
    for place in range(13):  # with no branch: a played card is written over by the next
        height = 12 - place if from_top else place
        slots[filled] = 13 * suit + rank_at(height)
        filled += live >> height & 1
    slots[filled] = 0

    at = _SUIT_NUMBERS
    for length in range(5):
        out[at + length] = ONE * (count(mine) > length)
    out[at + 5] = 2 * count(mine)
    out[at + 6] = 2 * count(unseen)
    out[at + 7] = ONE * (unseen == 0)
    out[at + 8] = ONE * (winning != 0)
    out[at + 9] = 4 * min(4, _above(mine, unseen))
    out[at + 10] = 4 * min(4, _below(mine, unseen))
    out[at + 11] = ONE * (penalties & unseen != 0)
    out[at + 12] = ONE * (penalties & mine != 0)
    players, voids, later_voids = seen[AT.players], 0, 0
    for other in range(1, min(players, _NEAR_SEATS + 1)):
        played, is_void = heights(played_by(seen, other), suit), ranks(lacked_by(seen, other), suit) != 0
        voids += is_void
        later_voids += is_void & (other < players - seen[AT.trick_size])
        seat_at = at + 11 + 4 * other
        out[seat_at] = ONE * is_void
        out[seat_at + 1] = 4 * count(played)
        out[seat_at + 2] = 2 * _above(unseen, played)  # what a seat has played hints at where its others lie
        out[seat_at + 3] = 2 * _below(unseen, played)
    out[at + 13], out[at + 14] = ONE * voids, ONE * later_voids


@inlined
def _row_suit(seen: Bytes, suit: int, upward: bool, out: Bytes, slots: Bytes) -> None:
    playable = ranks(word_at(seen, AT.open), suit)
    start = lowest(playable) if upward and count(playable) == 1 else 0
    playable, mine = turned(playable, 0, start), turned(word_at(seen, AT.hand), suit, start)
    unseen = turned(unplayed(seen), suit, start) & ~mine
    origin = 0 if upward else SEVEN
    span = (2 << highest(mine | 1 << origin)) - (1 << lowest(mine | 1 << origin))
    needed = either(mine != 0, unseen & span, 0)
    _put_planes(out, mine, unseen, playable, needed)
    for slot in range(13):
        slots[slot] = 13 * suit + (slot + start if slot + start < 13 else slot + start - 13)

    at, high, low = _SUIT_NUMBERS, -1 << origin, (2 << origin) - 1
    first_lacks = last_lacks = 0  # a byte for each slot, which counts the seats that lack its card
    for other in range(1, seen[AT.players]):
        lacks = turned(lacked_by(seen, other), suit, start) & unseen
        first_lacks, last_lacks = first_lacks + as_bytes(lacks), last_lacks + as_bytes(lacks >> 7)
        if other <= _NEAR_SEATS:
            played = turned(played_by(seen, other), suit, start)
            seat_at = at + 11 + 4 * other
            out[seat_at] = ONE * (lacks & high != 0)
            out[seat_at + 1] = ONE * (lacks & low != 0)
            out[seat_at + 2] = 4 * count(played & high)
            out[seat_at + 3] = 4 * count(played & low)
    put_word(out, _FIFTH_PLANE, 4 * first_lacks)
    put_word(out, _FIFTH_PLANE + 7, 4 * last_lacks)
    out[at] = 4 * count(mine & high)
    out[at + 1] = 4 * count(mine & low)
    out[at + 2] = 4 * count(needed & high)
    out[at + 3] = 4 * count(needed & low)
    out[at + 4] = 2 * count(unseen & ~needed & high)
    out[at + 5] = 2 * count(unseen & ~needed & low)
    out[at + 6] = 4 * count(mine & playable)
    out[at + 7] = ONE * (playable & needed != 0)
    out[at + 8] = ONE * (count(playable) > 2)


@inlined
def _table(seen: Bytes, round: int, out: Bytes) -> None:
    players, size = seen[AT.players], seen[AT.hand_sizes]
    hand = word_at(seen, AT.hand)
    playable = count(hand & word_at(seen, AT.open))
    out[round] = ONE
    out[6 + max(2, min(8, players))] = ONE
    out[15] = min(size, 4 * ONE)
    for few in range(3):
        out[16 + few] = ONE * (size <= few + 2)
    if round < FAN_TAN:
        before, penalties = max(0, min(4, seen[AT.trick_size])), _penalty_cards(seen)
        out[19 + before] = ONE
        out[24 + max(0, min(4, players - 1 - before))] = ONE
        out[29] = ONE * (playable > 0)
        each, held = ONE if round == NO_QUEENS else ONE // 4, count(penalties & hand)
        out[30] = ONE * min(count(penalties & word_at(seen, AT.trick)), 3)
        out[31] = _clip(each * held)
        out[32] = _clip(each * (count(penalties & unplayed(seen)) - held))
        out[33] = ONE * max(-1, min(1, seen[AT.points + (5 if round == GRAND else round)]))
        return
    least = 127
    for other in range(1, min(players, 8)):
        out[33 + other] = _clip(4 * (seen[AT.hand_sizes + other] - size))
        least = min(least, seen[AT.hand_sizes + other])
    out[41] = _clip(4 * (least - size))
    out[42] = ONE * (least == 1)
    out[43] = ONE * (least <= 2)
    out[44] = _clip(4 * max(0, seen[AT.free_passes] - seen[AT.passes]))
    out[45] = seen[AT.stock_size] // 2
    for choice in range(3):
        out[46 + choice] = ONE * seen[AT.scoring + choice]
        out[49 + choice] = ONE * seen[AT.base + choice]
    out[52] = _clip(4 * (seen[AT.points + 3] - 1))
    out[53] = _clip(4 * (seen[AT.points + 4] - 1))
    for spare in range(4):
        out[54 + spare] = ONE * (playable > spare + 2)


@inner
def _totals(seen: Bytes, out: Bytes) -> None:
    """The score sheet, which matters only to a policy that plays to win the whole game."""
    best, total = 127, 0
    for other in range(1, min(seen[AT.players], 8)):
        best = min(best, seen[AT.scores + other])
        total += seen[AT.scores + other] - seen[AT.scores]
    out[0] = _clip(best - seen[AT.scores])
    out[1] = _clip(total // 4)
    for place in range(max(0, seen[AT.round_index]) + 1, 20):
        out[2] += 2 * (seen[AT.order + place] != 0)
