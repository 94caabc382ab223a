"""The features of `suits-v1`, from the observation v0."""

from fantan.agents.neural.features.planes import ONE, heights_with, rank_at, ranks_with, turned
from fantan.engine.cards import CARDS, PASS, SEVEN
from fantan.engine.compile.bits import count, highest, lowest
from fantan.engine.compile.jit import bulk_kernel, inner
from fantan.engine.encoding.layout import OBSERVATION
from fantan.support.arrays import Bytes

SUIT_FEATURES = 96
TABLE_FEATURES = 64
FEATURES = 4 * SUIT_FEATURES + TABLE_FEATURES
SCORES = FEATURES - 3

_HAND, _OPEN, _TABLE, _TRICK, _PENALTY, _SEATS = (
    OBSERVATION[name].start for name in ["hand", "open", "table", "trick", "penalty", "seats"]
)
_SIZES, _PASSES, _SCORES, _ROUND, _ROUND_INDEX = (
    OBSERVATION[name].start for name in ["hand_sizes", "passes", "scores", "round", "round_index"]
)
_TRICK_SIZE, _STOCK, _PLAYERS, _SCORING, _BASE, _FREE_PASSES, _POINTS, _ORDER = (
    OBSERVATION[name].start
    for name in ["trick_size", "stock_size", "players", "scoring", "base", "free_passes", "points", "order"]
)
_PLANE_1, _PLANE_2, _PLANE_3, _PLANE_4, _SUIT_NUMBERS = range(13, 66, 13)
NO_TRICKS, NO_CLUBS, NO_QUEENS, GRAND, FAN_TAN, _, FREE_FAN_TAN, _ = range(8)  # places in the part `round`
_NEAR_SEATS = 4  # the other seats that get features of their own


@bulk_kernel
def fill(
    seen: Bytes, masks: Bytes, sees_scores: bool, features: Bytes, slot_masks: Bytes, cards: Bytes
) -> None:
    for row in range(len(seen)):
        observation, out = seen[row], features[row]
        round = 0
        for code in range(8):
            round = code if observation[_ROUND + code] else round
        for suit in range(4):
            suit_out = out[suit * SUIT_FEATURES :]
            slots = cards[row, 13 * suit :]
            if round < FAN_TAN:
                filled = _trick_suit(observation, 13 * suit, round, suit_out, slots)
            else:
                filled = _row_suit(observation, 13 * suit, round, suit_out, slots)
            for slot in range(filled):
                slot_masks[row, 13 * suit + slot] = masks[row, slots[slot]]
        cards[row, PASS] = PASS
        slot_masks[row, PASS] = masks[row, PASS]
        _table(observation, round, out[4 * SUIT_FEATURES :])
        if sees_scores:
            _totals(observation, out[SCORES:])


@inner
def _clip(eighths: int) -> int:
    return max(-4 * ONE, min(4 * ONE, eighths))


@inner
def _trick_points(observation: Bytes, round: int) -> int:
    return (
        int(observation[_POINTS]) if round == NO_TRICKS else int(observation[_POINTS + 5]) * (round == GRAND)
    )


@inner
def _trick_suit(observation: Bytes, first: int, round: int, out: Bytes, slots: Bytes) -> int:
    mine = heights_with(observation, _HAND + first, 1)
    live = heights_with(observation, _TABLE + first, 0)
    unseen = live & ~mine
    penalties = live & ~heights_with(observation, _PENALTY + first, 0)
    winning = heights_with(observation, _TRICK + first, 1)
    beats = -2 * winning if winning else 0
    from_top = round == GRAND
    filled, rest = count(live), live
    for place in range(filled):
        height = lowest(rest)
        rest &= rest - 1
        slot = filled - 1 - place if from_top else place
        slots[slot] = first + rank_at(height)
        out[slot] = out[_PLANE_4 + filled - 1 - slot] = ONE * (mine >> height & 1)
        out[_PLANE_1 + slot] = ONE * (unseen >> height & 1)
        out[_PLANE_2 + slot] = ONE * (penalties >> height & 1)
        out[_PLANE_3 + slot] = ONE * (beats >> height & 1)

    at = _SUIT_NUMBERS
    for length in range(5):
        out[at + length] = ONE * (count(mine) > length)
    out[at + 5] = 2 * count(mine)
    out[at + 6] = 2 * count(unseen)
    out[at + 7] = ONE * (unseen == 0)
    out[at + 8] = ONE * (winning != 0)
    if unseen:
        out[at + 9] = 4 * min(4, count(mine >> highest(unseen)))
        out[at + 10] = 4 * min(4, count(mine & (1 << lowest(unseen)) - 1))
    out[at + 11] = ONE * (penalties & unseen != 0)
    out[at + 12] = ONE * (penalties & mine != 0)
    players = observation[_PLAYERS]
    for other in range(1, min(players, _NEAR_SEATS + 1)):
        plane = _SEATS + CARDS * other + first
        played, is_void = heights_with(observation, plane, 1), ranks_with(observation, plane, -1) != 0
        out[at + 13] += ONE * is_void
        out[at + 14] += ONE * (is_void and other < players - observation[_TRICK_SIZE])
        seat_at = at + 11 + 4 * other
        out[seat_at] = ONE * is_void
        out[seat_at + 1] = 4 * count(played)
        if played:  # what a seat has played hints at where its other cards lie
            out[seat_at + 2] = 2 * count(unseen >> highest(played))
            out[seat_at + 3] = 2 * count(unseen & (1 << lowest(played)) - 1)
    return filled


@inner
def _row_suit(observation: Bytes, first: int, round: int, out: Bytes, slots: Bytes) -> int:
    playable = ranks_with(observation, _OPEN + first, 1)
    upward = round == FREE_FAN_TAN
    start = lowest(playable) if upward and count(playable) == 1 else 0
    playable = turned(playable, start)
    mine = turned(ranks_with(observation, _HAND + first, 1), start)
    unseen = turned(ranks_with(observation, _TABLE + first, 0), start) & ~mine
    origin = 0 if upward else SEVEN
    needed = unseen & (2 << highest(mine | 1 << origin)) - (1 << lowest(mine | 1 << origin)) if mine else 0
    for slot in range(13):
        slots[slot] = first + (slot + start if slot + start < 13 else slot + start - 13)
        out[slot] = ONE * (mine >> slot & 1)
        out[_PLANE_1 + slot] = ONE * (unseen >> slot & 1)
        out[_PLANE_2 + slot] = ONE * (playable >> slot & 1)
        out[_PLANE_3 + slot] = ONE * (needed >> slot & 1)

    at = _SUIT_NUMBERS
    high, low = -1 << origin, (2 << origin) - 1
    out[at] = 4 * count(mine & high)
    out[at + 1] = 4 * count(mine & low)
    out[at + 2] = 4 * count(needed & high)
    out[at + 3] = 4 * count(needed & low)
    out[at + 4] = 2 * count(unseen & ~needed & high)
    out[at + 5] = 2 * count(unseen & ~needed & low)
    out[at + 6] = 4 * count(mine & playable)
    out[at + 7] = ONE * (playable & needed != 0)
    out[at + 8] = ONE * (count(playable) > 2)
    players = observation[_PLAYERS]
    for other in range(1, players):
        plane = _SEATS + CARDS * other + first
        lacks = turned(ranks_with(observation, plane, -1), start) & unseen
        for slot in range(13):
            out[_PLANE_4 + slot] += 4 * (lacks >> slot & 1)
        if other <= _NEAR_SEATS:
            played = turned(ranks_with(observation, plane, 1), start)
            seat_at = at + 11 + 4 * other
            out[seat_at] = ONE * (lacks & high != 0)
            out[seat_at + 1] = ONE * (lacks & low != 0)
            out[seat_at + 2] = 4 * count(played & high)
            out[seat_at + 3] = 4 * count(played & low)
    return 13


@inner
def _table(observation: Bytes, round: int, out: Bytes) -> None:
    players, size = observation[_PLAYERS], observation[_SIZES]
    out[round] = ONE
    out[6 + max(2, min(8, players))] = ONE
    out[15] = min(size, 4 * ONE)
    for few in range(3):
        out[16 + few] = ONE * (size <= few + 2)
    if round < FAN_TAN:
        before = max(0, min(4, observation[_TRICK_SIZE]))
        out[19 + before] = ONE
        out[24 + max(0, min(4, players - 1 - before))] = ONE
        in_trick = unseen = held = 0
        for card in range(CARDS):
            if observation[_PENALTY + card]:
                in_trick += observation[_TRICK + card] != 0
                held += observation[_HAND + card]
                unseen += observation[_TABLE + card] == 0
            if observation[_HAND + card] and observation[_OPEN + card]:
                out[29] = ONE
        each = ONE if round == NO_QUEENS else ONE // 4
        out[30] = ONE * min(in_trick, 3)
        out[31] = _clip(each * held)
        out[32] = _clip(each * (unseen - held))
        per_card = observation[_POINTS + round] if round in (NO_CLUBS, NO_QUEENS) else 0
        out[33] = ONE * max(-1, min(1, _trick_points(observation, round) + per_card))
        return
    least = 127
    for other in range(1, min(players, 8)):
        out[33 + other] = _clip(4 * (observation[_SIZES + other] - size))
        least = min(least, observation[_SIZES + other])
    out[41] = _clip(4 * (least - size))
    out[42] = ONE * (least == 1)
    out[43] = ONE * (least <= 2)
    out[44] = _clip(4 * max(0, observation[_FREE_PASSES] - observation[_PASSES]))
    out[45] = observation[_STOCK] // 2
    for choice in range(3):
        out[46 + choice] = ONE * observation[_SCORING + choice]
        out[49 + choice] = ONE * observation[_BASE + choice]
    out[52] = _clip(4 * (observation[_POINTS + 3] - 1))
    out[53] = _clip(4 * (observation[_POINTS + 4] - 1))
    playable = 0
    for card in range(CARDS):
        playable += observation[_HAND + card] & observation[_OPEN + card]
    for spare in range(4):
        out[54 + spare] = ONE * (playable > spare + 2)


@inner
def _totals(observation: Bytes, out: Bytes) -> None:
    """The score sheet, which matters only to a policy that plays to win the whole game."""
    best, total = 127, 0
    for other in range(1, min(observation[_PLAYERS], 8)):
        best = min(best, observation[_SCORES + other])
        total += observation[_SCORES + other] - observation[_SCORES]
    out[0] = _clip(best - observation[_SCORES])
    out[1] = _clip(total // 4)
    for place in range(max(0, observation[_ROUND_INDEX]) + 1, 20):
        out[2] += 2 * (observation[_ORDER + place] != 0)
