"""What both sets of features use. An array has the axes (row, seat, suit, rank), of size 1 if unused."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from fantan.engine.cards import ACTIONS, CARDS
from fantan.engine.encoding.layout import Layout

Array = Any  # numpy's, or a traced one; numpy's own types lose track of flags that count as numbers
Seen = SimpleNamespace
Slots = Callable[[Array], Array]  # puts a plane of cards into the order of the slots

BY_SEAT, BY_SUIT, BY_RANK = 1, 2, 3
RANK = np.arange(13)
SEAT = np.arange(8).reshape(8, 1, 1)
NEAR = slice(1, 5)  # the others at the largest table of tricks

_SHAPES = {
    **dict.fromkeys(("hand", "open", "table", "trick", "penalty", "gifts"), (1, 4, 13)),
    **dict.fromkeys(("hand_sizes", "passes", "scores", "may_sweep"), (8, 1, 1)),
    **dict.fromkeys(("trump", "no_lead"), (1, 4, 1)),
    "seats": (8, 4, 13),
}


def parts_of(observations: Array, masks: Array, layout: Layout) -> Seen:
    """The observation's parts by name, and a few that follow from them. A list lies along the ranks."""
    numbers, seen = observations.astype(float), Seen()
    for part in layout.fields:
        shape = _SHAPES.get(part.name, (1, 1, part.size))
        setattr(seen, part.name, numbers[:, layout[part.name]].reshape(-1, *shape))
    seen.masks, seen.legal = masks, masks[:, :CARDS].reshape(-1, 1, 4, 13) != 0
    seen.mine = seen.hand == 1
    seen.unseen = (seen.table == 0) & ~seen.mine
    seen.hand_size = seen.hand_sizes[:, :1]  # in the place of the rule of that name, which no feature reads
    seen.is_other = (SEAT > 0) & (seen.players > SEAT)
    return seen


def item(numbers: Array, place: int) -> Array:
    return numbers[..., place : place + 1]


def count(cards: Array, axis: int | tuple[int, ...] = BY_RANK) -> Array:
    return cards.astype(float).sum(axis, keepdims=True)


def total(cards: Array) -> Array:
    return count(cards, (BY_SUIT, BY_RANK))


def has(cards: Array) -> Array:
    return count(cards) > 0


def up_to(cards: Array) -> Array:
    """For each rank, how many of the cards have it or a lower one."""
    return cards.astype(float).cumsum(BY_RANK)


def above(cards: Array, others: Array) -> Array:
    """How many of the cards are above all the others. It is 0 if there are no others."""
    return count(cards & (up_to(others) == count(others))) * has(others)


def below(cards: Array, others: Array) -> Array:
    return count(cards & (up_to(others) == 0)) * has(others)


def least(numbers: Array, among: Array, otherwise: int) -> Array:
    return np.where(among, numbers, otherwise).min(BY_SEAT, keepdims=True)


def by_height(plane: Array) -> Array:
    """With the ace on top."""
    return plane[..., (RANK + 1) % 13]


def packed_slots(live: Array, from_top: Array) -> Slots:
    """The slots of a trick round: the live cards alone, by height. Planes come by height too."""
    place = np.where(from_top, count(live) - 1 - RANK, RANK)
    heights = np.minimum((up_to(live)[..., None, :] <= place[..., None]).sum(-1), 12)
    return lambda plane: np.take_along_axis(plane * live, heights, BY_RANK) * (count(live) > RANK)


def turned_slots(playable: Array, is_upward: Array) -> Slots:
    """The slots of a round of rows: by rank, from the next card of a row that grows upward."""
    start = count(playable * RANK) * (is_upward & (count(playable) == 1))
    ranks = np.where(start + RANK < 13, start + RANK, start + RANK - 13).astype(int)
    return lambda plane: np.take_along_axis(plane, ranks, BY_RANK)


def masks_and_cards(seen: Seen, is_tricks: Array, packed: Slots, turned: Slots) -> tuple[Array, Array]:
    """Which slots are legal, and the action that each stands for. A slot with no card has 0."""

    def by_slot(by_action: Array) -> Array:
        plane = by_action[:, :CARDS].reshape(-1, 1, 4, 13)
        moved: Array = np.where(is_tricks, packed(by_height(plane)), turned(plane))
        return np.concatenate([moved.reshape(-1, CARDS), by_action[:, CARDS:]], 1)

    masks = (seen.masks != 0).astype(int)
    return by_slot(masks), by_slot(0 * masks + np.arange(ACTIONS))


def beside(*parts: Array) -> Array:
    return np.concatenate([part.astype(float) for part in parts], BY_RANK)


def joined(*parts: Array) -> Array:
    """The parts end to end, for each suit or for the table. A part with several seats goes seat by seat."""

    def in_one_line(part: Array) -> Array:
        _, seats, suits, size = part.shape
        return part if seats == 1 else part.transpose((0, 2, 1, 3)).reshape(-1, 1, suits, seats * size)

    return beside(*map(in_one_line, parts))


def padded(numbers: Array, size: int) -> Array:
    return np.pad(numbers, [(0, 0), (0, 0), (0, 0), (0, size - numbers.shape[-1])])


def in_one_row(suits: Array, table: Array) -> Array:
    return np.concatenate([suits.reshape(-1, 4 * suits.shape[-1]), table.reshape(-1, table.shape[-1])], 1)
