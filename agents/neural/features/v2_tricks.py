"""The features of `suits-v2` in a trick round. Cards are bits in the order of their height."""

import numpy as np

from fantan.agents.neural.features.instructions import word_at
from fantan.agents.neural.features.planes import (
    AT,
    dealt,
    heights,
    lacked_by,
    none_of,
    played_by,
    rank_at,
    ranks,
    unplayed,
)
from fantan.agents.neural.features.v2_parts import SUIT, TRICK_SEATS, TRICK_SUIT, TRICK_TABLE
from fantan.engine.cards import CARDS, CLUBS, CardSet
from fantan.engine.compile.bits import count, highest, lowest
from fantan.engine.compile.jit import inner
from fantan.engine.options import MOST_TRICKS
from fantan.support.arrays import Bytes, Floats32

_NONE = 4  # in the place of a suit; no set has cards there


@inner
def add_tricks(seen: Bytes, legal: CardSet, out: Floats32, stride: int, cards: Bytes) -> float:
    """Write the features, and each slot's card. Returns the unit of points."""
    unit, from_top = _stakes(seen)
    hand, unseen, voids = word_at(seen, AT.hand), 0, 0
    led = trump = _NONE
    for suit in range(4):
        theirs = heights(unplayed(seen) & ~hand, suit)
        unseen |= theirs << 13 * suit
        for seat in range(1, _others(seen) + 1):
            voids |= (theirs & ~heights(lacked_by(seen, seat), suit) == 0) << 5 * seat + suit
        if seen[AT.trick_size] and ranks(word_at(seen, AT.open), suit):
            led = suit
        if seen[AT.trump + suit]:
            trump = suit

    table = out[4 * stride :]
    for suit in range(4):
        own = out[suit * stride :]
        beats = _beating(seen, suit, trump)
        mine, theirs = heights(hand, suit), ranks(unseen, suit)
        rest, filled = mine | theirs, count(mine | theirs)
        for place in range(filled):
            height = lowest(rest)
            rest &= rest - 1
            slot = filled - 1 - place if from_top else place
            card = cards[13 * suit + slot] = 13 * suit + rank_at(height)
            is_mine, points = mine >> height & 1, seen[AT.penalty + card] / unit
            own[SUIT.mine + slot] = own[TRICK_SUIT.mine_mirrored + filled - 1 - slot] = is_mine
            own[SUIT.unseen + slot] = 1 - is_mine
            own[TRICK_SUIT.points + slot] = own[TRICK_SUIT.points_mirrored + filled - 1 - slot] = points
            own[TRICK_SUIT.sign + slot] = np.sign(points)
            own[TRICK_SUIT.beats + slot] = beats >> height & 1
            side = int(points < 0)
            own[(TRICK_SUIT.own_points if is_mine else TRICK_SUIT.unseen_points) + side] += abs(points) / 3
            table[(TRICK_TABLE.own_points if is_mine else TRICK_TABLE.unseen_points) + side] += (
                abs(points) / 4
            )
            if legal >> card & 1 and (beats >> height & 1 or not seen[AT.trick_size]):
                followed = led if seen[AT.trick_size] else suit
                own[TRICK_SUIT.cannot_lose + slot], own[TRICK_SUIT.may_win + slot] = _chances_to_take(
                    seen, unseen, voids, suit, height, followed, trump
                )
        _add_suit_numbers(seen, suit, mine, theirs, own)
        _add_seats(seen, suit, theirs, voids, own)
        own[TRICK_SUIT.is_led] = suit == led
        if suit == led:
            table[TRICK_TABLE.can_follow] = mine != 0
        if suit == trump:
            own[TRICK_SUIT.is_trump] = table[TRICK_TABLE.has_trumps] = 1
            table[TRICK_TABLE.own_trumps] = count(mine) / 4
            table[TRICK_TABLE.unseen_trumps] = count(theirs) / 4
    table[TRICK_TABLE.from_top] = from_top
    _add_sweep(seen, unit, _add_trick(seen, unit, table), table)
    return unit


@inner
def _others(seen: Bytes) -> int:
    return int(min(seen[AT.players] - 1, TRICK_SEATS))


@inner
def _later(seen: Bytes) -> int:
    """How many seats play to this trick after this one. They are the nearest to its left."""
    return int(max(0, _others(seen) - max(0, seen[AT.trick_size])))


@inner
def _tricks_left(seen: Bytes) -> int:
    return int(max(1, min(MOST_TRICKS, seen[AT.hand_sizes])))


@inner
def _stakes(seen: Bytes) -> tuple[float, bool]:
    """The root of the mean square of a trick's points, were they independent; whether taking pays at all."""
    total = card_squares = trick_squares = 0
    for card in range(CARDS):
        total += seen[AT.penalty + card]
        card_squares += seen[AT.penalty + card] * seen[AT.penalty + card]
    for trick in range(_tricks_left(seen)):
        total += seen[AT.trick_points + trick]
        trick_squares += seen[AT.trick_points + trick] * seen[AT.trick_points + trick]
    square = card_squares * seen[AT.players] / max(1, count(dealt(seen))) + trick_squares / _tricks_left(seen)
    return np.sqrt(square) if square else 1.0, total < 0


@inner
def _beating(seen: Bytes, suit: int, trump: int) -> int:
    winning = heights(word_at(seen, AT.winning), suit)
    if winning:
        return -2 * winning
    return CLUBS if suit == trump and seen[AT.trick_size] else 0


@inner
def _share(seen: Bytes, voids: int, seat: int, suit: int) -> float:
    """The chance that an unseen card of this suit lies with this seat, by the sizes of the hands."""
    room = 0
    for other in range(1, _others(seen) + 1):
        room += 0 if voids >> 5 * other + suit & 1 else max(0, seen[AT.hand_sizes + other])
    return 0.0 if voids >> 5 * seat + suit & 1 else max(0, seen[AT.hand_sizes + seat]) / max(1, room)


@inner
def _chances_to_take(
    seen: Bytes, unseen: int, voids: int, suit: int, height: int, led: int, trump: int
) -> tuple[float, float]:
    """For a card that would be winning: that no later seat can beat it, and that none has to."""
    followers, trumps = unseen >> 13 * led & CLUBS, unseen >> 13 * trump & CLUBS if trump != led else 0
    higher = followers & -1 << height if suit == led else 0
    higher_trumps = trumps & -1 << height if suit == trump else trumps
    later_share, none_must_beat, none_can_trump, none_must_trump = 0.0, 1.0, 1.0, 1.0
    for seat in range(1, _later(seen) + 1):
        share = _share(seen, voids, seat, led)
        later_share += share
        none_must_beat *= 1 - (1 - none_of(higher, share)) * none_of(followers & ~higher, share)
        if higher_trumps:
            trump_share = _share(seen, voids, seat, trump)
            can_trump = none_of(followers, share) * (1 - none_of(higher_trumps, trump_share))
            none_can_trump *= 1 - can_trump
            if seen[AT.must_trump]:
                none_must_trump *= 1 - can_trump * none_of(trumps & ~higher_trumps, trump_share)
    none_can_beat = none_of(higher, later_share)
    if higher == followers:  # with no lower card to duck with, whoever can beat it must
        none_must_beat = none_can_beat
    return none_can_beat * none_can_trump, none_must_beat * none_must_trump


@inner
def _add_suit_numbers(seen: Bytes, suit: int, mine: int, theirs: int, out: Floats32) -> None:
    for length in range(5):
        out[TRICK_SUIT.longer_than + length] = count(mine) > length
    out[TRICK_SUIT.length] = count(mine) / 4
    out[TRICK_SUIT.others_length] = count(theirs) / 4
    out[TRICK_SUIT.others_have_none] = theirs == 0
    if theirs:
        out[TRICK_SUIT.top_cards] = min(4, count(mine >> highest(theirs))) / 2
        out[TRICK_SUIT.bottom_cards] = min(4, count(mine & (1 << lowest(theirs)) - 1)) / 2
    if seen[AT.no_lead + suit]:
        is_broken = ranks(word_at(seen, AT.played), suit) != 0
        out[TRICK_SUIT.is_barred] = not (is_broken and seen[AT.until_broken] != 0)


@inner
def _add_seats(seen: Bytes, suit: int, theirs: int, voids: int, out: Floats32) -> None:
    for place in range(_others(seen)):
        seat = place + 1
        is_void, share = voids >> 5 * seat + suit & 1, _share(seen, voids, seat, suit)
        out[TRICK_SUIT.is_void + place] = is_void
        out[TRICK_SUIT.likely_length + place] = share * count(theirs) / 2
        out[TRICK_SUIT.voids] += is_void / 2
        if seat <= _later(seen):
            out[TRICK_SUIT.later_voids] += is_void / 2
            out[TRICK_SUIT.likely_later_voids] += none_of(theirs, share)
        played = heights(played_by(seen, seat), suit)
        if played:
            out[TRICK_SUIT.played + place] = count(played) / 2
            out[TRICK_SUIT.unseen_above_played + place] = count(theirs >> highest(played)) / 4
            out[TRICK_SUIT.unseen_below_played + place] = count(theirs & (1 << lowest(played)) - 1) / 4


@inner
def _add_trick(seen: Bytes, unit: float, out: Floats32) -> int:
    """Returns the seat that is winning the trick, or 0."""
    out[TRICK_TABLE.seats_before + _others(seen) - _later(seen)] = 1
    out[TRICK_TABLE.seats_after + _later(seen)] = 1
    out[TRICK_TABLE.must_trump] = seen[AT.must_trump]
    out[TRICK_TABLE.until_broken] = seen[AT.until_broken]
    stake, winner = np.int64(seen[AT.trick_points]), 0
    trick_cards = word_at(seen, AT.trick)
    while trick_cards:
        stake += seen[AT.penalty + lowest(trick_cards)]
        trick_cards &= trick_cards - 1
    for seat in range(1, _others(seen) + 1):
        winner = seat if played_by(seen, seat) & word_at(seen, AT.winning) else winner
    if winner:
        out[TRICK_TABLE.winner + winner - 1] = 1
    out[TRICK_TABLE.at_stake], out[TRICK_TABLE.stake_sign] = stake / unit, np.sign(stake)
    left = _tricks_left(seen)
    for trick in range(left):
        points = seen[AT.trick_points + trick] / unit
        out[TRICK_TABLE.all_tricks] += points / 4
        if trick < 4:
            out[TRICK_TABLE.next_tricks + trick] = points
        if trick >= left - 2:
            out[TRICK_TABLE.last_tricks + left - 1 - trick] = points
    return winner


@inner
def _add_sweep(seen: Bytes, unit: float, winner: int, out: Floats32) -> None:
    able = sweeper = value = left = 0
    for seat in range(_others(seen) + 1):
        if seen[AT.may_sweep + seat]:
            able, sweeper = able + 1, seat
    if not able:
        return
    untaken = unplayed(seen) | word_at(seen, AT.trick)
    for card in range(CARDS):
        points = max(0, seen[AT.penalty + card])
        value += points
        left += points * (untaken >> card & 1)
    out[TRICK_TABLE.sweep], out[TRICK_TABLE.sweep + 1] = seen[AT.sweep], seen[AT.sweep + 1]
    out[TRICK_TABLE.sweep_value] = value / unit / 4
    out[TRICK_TABLE.sweep_left] = 2 * left / max(1, value)
    out[TRICK_TABLE.anyone_may_sweep] = able > 1
    if able == 1:
        out[TRICK_TABLE.may_sweep_alone + sweeper] = 1
        out[TRICK_TABLE.sweeper_is_winning] = sweeper > 0 and sweeper == winner
        out[TRICK_TABLE.sweeper_plays_later] = sweeper > 0 and sweeper <= _later(seen)
