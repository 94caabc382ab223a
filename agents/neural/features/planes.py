"""Reading an observation's planes as bits, and naming the places of features."""

from collections import namedtuple
from itertools import accumulate
from typing import Any

from fantan.engine.cards import CARDS, CLUBS
from fantan.engine.compile.bits import count
from fantan.engine.compile.jit import inner
from fantan.engine.encoding.layout import OBSERVATION_V1
from fantan.support.arrays import Bytes

ONE = 8  # features are bytes, in eighths


def places(start: int, **sizes: int) -> Any:
    """Where each of these parts begins, laid end to end, and then `end`. Kernels take them as constants."""
    kind: Any = namedtuple("Places", [*sizes, "end"])  # type: ignore[misc]
    return kind(*accumulate(sizes.values(), initial=start))


AT = places(0, **{part.name: part.size for part in OBSERVATION_V1.fields})  # v0's parts lie at the same ones


@inner
def ranks_with(observation: Bytes, at: int, value: int) -> int:
    """A bit for each of the 13 bytes from `at` that has this value."""
    ranks = 0
    for rank in range(13):
        ranks |= (observation[at + rank] == value) << rank
    return ranks


@inner
def heights_with(observation: Bytes, at: int, value: int) -> int:
    """As `ranks_with`, with the ace as the top bit."""
    ranks = ranks_with(observation, at, value)
    return ranks >> 1 | (ranks & 1) << 12


@inner
def rank_at(height: int) -> int:
    return height + 1 if height < 12 else 0


@inner
def turned(ranks: int, start: int) -> int:
    return (ranks >> start | ranks << 13 - start) & CLUBS


@inner
def seat_plane(seat: int) -> int:
    """Where the plane begins of the seat so many places to the left."""
    return int(AT.seats + CARDS * seat)


@inner
def none_of(cards: int, share: float) -> float:
    """The chance of holding none of these cards, with this chance for each."""
    chance = 1.0
    for _ in range(count(cards)):
        chance *= 1 - share
    return chance
