"""Reading a packed observation's sets of cards, putting them into slots, and naming places of features."""

from collections import namedtuple
from itertools import accumulate
from typing import Any

from fantan.agents.neural.features.instructions import cards_with, squeezed, upside_down, word_at
from fantan.engine.cards import CLUBS, FULL_DECK, CardSet
from fantan.engine.compile.bits import count
from fantan.engine.compile.jit import inlined, inner
from fantan.engine.encoding.packed import PACKED_V1
from fantan.support.arrays import Bytes

ONE = 8  # features are bytes, in eighths


def places(start: int, **sizes: int) -> Any:
    """Where each of these parts begins, laid end to end, and then `end`. Kernels take them as constants."""
    kind: Any = namedtuple("Places", [*sizes, "end"])  # type: ignore[misc]
    return kind(*accumulate(sizes.values(), initial=start))


AT = places(0, **{part.name: part.size for part in PACKED_V1.fields})  # v0's parts lie at the same ones


@inlined
def unplayed(seen: Bytes) -> CardSet:
    return word_at(seen, AT.table) ^ FULL_DECK


@inlined
def dealt(seen: Bytes) -> CardSet:
    return unplayed(seen) | word_at(seen, AT.played)


@inlined
def played_by(seen: Bytes, seat: int) -> CardSet:
    """By the seat so many places to the left."""
    return word_at(seen, AT.seats + 8 * seat) & word_at(seen, AT.played)


@inlined
def lacked_by(seen: Bytes, seat: int) -> CardSet:
    return word_at(seen, AT.seats + 8 * seat) & ~word_at(seen, AT.played)


@inlined
def ranks(cards: CardSet, suit: int) -> int:
    """A bit for each of the suit's cards in the set, with the ace lowest."""
    return cards >> 13 * suit & CLUBS


@inlined
def turned(cards: CardSet, suit: int, start: int) -> int:
    """The same, with this rank lowest."""
    return (ranks(cards, suit) >> start | ranks(cards, suit) << 13 - start) & CLUBS


@inlined
def heights(cards: CardSet, suit: int) -> int:
    """The same, with the ace on top."""
    return turned(cards, suit, 1)


@inlined
def rank_at(height: int) -> int:
    return height + 1 if height < 12 else 0


@inlined
def in_slots(cards: int, live: int, from_top: bool) -> int:
    """Heights as the slots of a trick round, which hold the `live` ones alone."""
    slots = squeezed(cards, live)
    return upside_down(slots) >> 13 - count(live) if from_top else slots


@inlined
def marked_slots(features: Bytes, suit_features: int, plane: int) -> int:
    """The slots that are ONE in the plane that begins here among each suit's features."""
    slots = 0
    for suit in range(4):
        slots |= (cards_with(features, suit * suit_features + plane, ONE) & CLUBS) << 13 * suit
    return slots


@inlined
def as_bytes(bits: int) -> int:
    """The lowest seven bits, each in a byte of its own."""
    return (bits & 127) * 0x0002040810204081 & 0x0101010101010101


@inner
def none_of(cards: int, share: float) -> float:
    """The chance of holding none of these cards, with this chance for each."""
    chance = 1.0
    for _ in range(count(cards)):
        chance *= 1 - share
    return chance
