"""The features of `suits-v2` in a round of rows. A suit's cards are bits in the order of their slots."""

from fantan.agents.neural.features.instructions import word_at
from fantan.agents.neural.features.planes import AT, lacked_by, none_of, played_by, ranks, turned, unplayed
from fantan.agents.neural.features.v2_parts import ROW_SEATS, ROW_SUIT, ROW_TABLE, SUIT, neighbour
from fantan.engine import state as s
from fantan.engine.cards import CLUBS, KING, SEVEN
from fantan.engine.compile.bits import count, lowest
from fantan.engine.compile.jit import inner
from fantan.support.arrays import Bytes, Floats32

_SIX, _EIGHT = SEVEN - 1, SEVEN + 1
_MEAN_PIPS = 7


@inner
def add_rows(seen: Bytes, out: Floats32, stride: int, cards: Bytes) -> float:
    """Write the features, and each slot's card. Returns the unit of points."""
    unit = float(max(1, abs(seen[AT.per_pass]), abs(seen[AT.per_card_left])))
    if seen[AT.round_scoring + s.PIPS]:
        unit = _MEAN_PIPS
    table, hand, open_cards = out[4 * stride :], word_at(seen, AT.hand), word_at(seen, AT.open)
    theirs, gifts = unplayed(seen) & ~hand, word_at(seen, AT.gifts)
    for suit in range(4):
        first, own = 13 * suit, out[suit * stride :]
        playable = ranks(open_cards, suit)
        start = lowest(playable) if seen[AT.kind + s.UPWARD_ROWS] and count(playable) == 1 else 0
        playable, mine, unseen = (
            turned(playable, 0, start),
            turned(hand, suit, start),
            turned(theirs, suit, start),
        )
        for slot in range(13):
            card = cards[first + slot] = first + (slot + start if slot + start < 13 else slot + start - 13)
            own[SUIT.mine + slot] = mine >> slot & 1
            own[SUIT.unseen + slot] = unseen >> slot & 1
            own[ROW_SUIT.open + slot] = playable >> slot & 1
            own[ROW_SUIT.gifts + slot] = (gifts >> card & 1) * (2 * (hand >> card & 1) - 1)
            cost = (seen[AT.penalty + card] + seen[AT.per_card_left]) / unit
            own[ROW_SUIT.own_cost] += (mine >> slot & 1) * cost / 4
            own[ROW_SUIT.unseen_cost] += (unseen >> slot & 1) * cost / 8
        table[ROW_TABLE.own_cost] += own[ROW_SUIT.own_cost] / 2
        _add_waiting(seen, mine, unseen, playable, own, table)
        _add_seats_in_suit(seen, suit, start, unseen, own)
    for spare in range(4):
        table[ROW_TABLE.choices_over + spare] = count(hand & open_cards) > spare + 1
    _add_rules(seen, unit, table)
    _add_race(seen, count(theirs), theirs & open_cards, table)
    return unit


@inner
def _upper_side(seen: Bytes) -> int:
    """The slots above the seven, and its own. A high ace keeps the first slot."""
    if seen[AT.kind + s.UPWARD_ROWS]:
        return CLUBS
    return CLUBS & -1 << SEVEN | int(seen[AT.ace_high] != 0)


@inner
def _before(seen: Bytes, slot: int, playable: int) -> int:
    """The slots whose cards must be laid before this one's, as far as that is settled."""
    if seen[AT.kind + s.UPWARD_ROWS]:
        return (1 << slot) - 1 if count(playable) == 1 else 0
    place = KING + 1 if slot == 0 and seen[AT.ace_high] else slot
    slots = (1 << place) - (1 << SEVEN) if place >= SEVEN else (2 << SEVEN) - (2 << place)
    if seen[AT.six_first]:
        slots |= (place > SEVEN) << _SIX | (place < _SIX) << _EIGHT
    return slots


@inner
def _add_waiting(seen: Bytes, mine: int, unseen: int, playable: int, out: Floats32, table: Floats32) -> None:
    """Who waits for whom."""
    needed = 0
    for slot in range(13):
        if mine >> slot & 1:
            awaited = _before(seen, slot, playable) & unseen
            needed |= awaited
            out[ROW_SUIT.waits_for + slot] = count(awaited) / 2
            table[ROW_TABLE.own_run] += (awaited == 0) / 4
    spare = unseen & ~needed
    for slot in range(13):
        out[ROW_SUIT.needed + slot] = needed >> slot & 1
        plane = ROW_SUIT.own_behind if mine >> slot & 1 else ROW_SUIT.spare_behind
        earlier = _before(seen, slot, playable) & (mine | playable) if (mine | spare) >> slot & 1 else 0
        while earlier:
            out[plane + lowest(earlier)] += 1 / 4
            earlier &= earlier - 1
    for side in range(2):
        slots = ~_upper_side(seen) if side else _upper_side(seen)
        out[ROW_SUIT.own + side] = count(mine & slots) / 2
        out[ROW_SUIT.own_needs + side] = count(needed & slots) / 2
        out[ROW_SUIT.spare + side] = count(spare & slots) / 4
    out[ROW_SUIT.own_open] = count(mine & playable) / 2
    out[ROW_SUIT.needed_open] = count(needed & playable) / 2
    out[ROW_SUIT.may_start_anywhere] = count(playable) > 2
    if seen[AT.extra_turn]:
        out[ROW_SUIT.own_extra_turns] = count(mine & (1 | 1 << (1 if seen[AT.ace_high] else KING)))
    table[ROW_TABLE.needs] += count(needed) / 8


@inner
def _add_seats_in_suit(seen: Bytes, suit: int, start: int, unseen: int, out: Floats32) -> None:
    players, upper = seen[AT.players], _upper_side(seen)
    for seat in range(1, players):
        lacks = turned(lacked_by(seen, seat), suit, start) & unseen
        played = turned(played_by(seen, seat), suit, start)
        for place in range(ROW_SEATS):
            if neighbour(place, players) == seat:
                out[ROW_SUIT.seat_lacks + 2 * place] = lacks & upper != 0
                out[ROW_SUIT.seat_lacks + 2 * place + 1] = lacks & ~upper != 0
                out[ROW_SUIT.seat_played + 2 * place] = count(played & upper) / 2
                out[ROW_SUIT.seat_played + 2 * place + 1] = count(played & ~upper) / 2
        while lacks:
            out[ROW_SUIT.lacked + lowest(lacks)] += 2 / (players - 1)
            lacks &= lacks - 1


@inner
def _add_rules(seen: Bytes, unit: float, out: Floats32) -> None:
    out[ROW_TABLE.is_extra_turn] = seen[AT.phase + s.ON_EXTRA_TURN]
    out[ROW_TABLE.is_giving] = seen[AT.phase + s.GIVING]
    for choice in range(5):
        out[ROW_TABLE.scoring + choice] = seen[AT.round_scoring + choice]
    for choice in range(3):
        out[ROW_TABLE.base + choice] = seen[AT.round_base + choice]
    for switch in range(4):
        out[ROW_TABLE.switches + switch] = seen[AT.ask + switch]
    out[ROW_TABLE.per_pass] = seen[AT.per_pass] / unit
    out[ROW_TABLE.per_card_left] = seen[AT.per_card_left] / unit
    out[ROW_TABLE.stock] = seen[AT.stock_size] / 12


@inner
def _free_passes(seen: Bytes, seat: int) -> float:
    return float(max(0, seen[AT.round_free_passes] - seen[AT.passes + seat]) / 2)


@inner
def _add_race(seen: Bytes, unseen_cards: int, unseen_open: int, out: Floats32) -> None:
    """How near each seat is to going out."""
    players, own, least = seen[AT.players], seen[AT.hand_sizes], 52
    out[ROW_TABLE.free_passes] = _free_passes(seen, 0)
    for seat in range(players):
        out[ROW_TABLE.pot] += seen[AT.round_scoring + s.POT] * seen[AT.passes + seat] / 8
        size = seen[AT.hand_sizes + seat]
        if seat == 0 or size <= 0:
            continue
        least, possible = min(least, size), unseen_open & ~lacked_by(seen, seat)
        out[ROW_TABLE.seats_in] += 1 / 2
        for place in range(ROW_SEATS):
            if neighbour(place, players) == seat:
                out[ROW_TABLE.is_in + place] = 1
                out[ROW_TABLE.lead + place] = (size - own) / 2
                out[ROW_TABLE.has_one + place] = size == 1
                out[ROW_TABLE.is_stuck + place] = none_of(possible, size / max(size, unseen_cards))
                out[ROW_TABLE.seat_free_passes + place] = _free_passes(seen, seat)
    out[ROW_TABLE.least_lead] = (least - own) / 2
    for few in range(3):
        out[ROW_TABLE.least_at_most + few] = least <= few + 1
