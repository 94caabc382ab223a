"""The features of `suits-v1`. The numbers here are whole ones, not eighths."""

import numpy as np

from fantan.agents.neural.features.planes import ONE
from fantan.agents.neural.features.sets import Inputs
from fantan.agents.neural.features.suits_v1 import (
    FAN_TAN,
    FREE_FAN_TAN,
    GRAND,
    NO_CLUBS,
    NO_QUEENS,
    NO_TRICKS,
    TABLE_FEATURES,
)
from fantan.engine.cards import SEVEN
from fantan.engine.encoding.layout import OBSERVATION
from fantan.engine.options import MAX_ROUNDS
from fantan.training.onnx.features.axes import (
    BY_SEAT,
    NEAR,
    RANK,
    SEAT,
    Array,
    Seen,
    Slots,
    above,
    below,
    beside,
    by_height,
    count,
    has,
    in_one_row,
    item,
    joined,
    least,
    masks_and_cards,
    packed_slots,
    padded,
    parts_of,
    total,
    turned_slots,
    up_to,
)

_TOTALS = 3


def network_inputs(observations: Array, masks: Array, sees_scores: bool) -> Inputs:
    seen = parts_of(observations, masks, OBSERVATION)
    is_tricks, is_upward = has(seen.round[..., :FAN_TAN]), item(seen.round, FREE_FAN_TAN) == 1
    live, from_top = by_height(seen.table == 0), item(seen.round, GRAND) == 1
    packed, turned = packed_slots(live, from_top), turned_slots(seen.open, is_upward)
    suits = np.where(
        is_tricks,
        _trick_suits(seen, packed, packed_slots(live, ~from_top)),
        _row_suits(seen, turned, is_upward),
    )
    table = joined(
        seen.round,
        seen.players == np.arange(2, 9),
        np.minimum(seen.hand_size / ONE, 4),
        seen.hand_size <= np.arange(2, 5),
        _trick_table(seen) * is_tricks,
        _row_table(seen) * ~is_tricks,
    )
    if sees_scores:
        table = joined(padded(table, TABLE_FEATURES - _TOTALS), _totals(seen))
    numbers = in_one_row(suits, padded(table, TABLE_FEATURES)) * ONE
    return Inputs(numbers.astype(np.float32), *masks_and_cards(seen, is_tricks, packed, turned))


def _clip(numbers: Array) -> Array:
    return np.clip(numbers, -4, 4)


def _trick_suits(seen: Seen, slots: Slots, mirrored: Slots) -> Array:
    mine, unseen, costly, winning = map(
        by_height, (seen.mine, seen.unseen, seen.penalty != 0, seen.trick == 1)
    )
    played, is_void = by_height(seen.seats[:, NEAR] == 1), has(seen.seats[:, NEAR] == -1)
    return joined(
        *map(slots, (mine, unseen, costly, up_to(winning) > winning)),
        mirrored(mine),
        count(mine) > np.arange(5),
        count(mine) / 4,
        count(unseen) / 4,
        ~has(unseen),
        has(winning),
        np.minimum(above(mine, unseen), 4) / 2,
        np.minimum(below(mine, unseen), 4) / 2,
        has(costly & unseen),
        has(costly & mine),
        count(is_void, BY_SEAT),
        count(is_void & (seen.players - seen.trick_size > SEAT[NEAR]), BY_SEAT),
        beside(is_void, count(played) / 2, above(unseen, played) / 4, below(unseen, played) / 4),
    )


def _row_suits(seen: Seen, slots: Slots, is_upward: Array) -> Array:
    mine, unseen, playable = map(slots, (seen.mine, seen.unseen, seen.open == 1))
    origin = np.where(is_upward, 0, SEVEN)
    high, low, ends = origin <= RANK, origin >= RANK, mine | (origin == RANK)
    needed = unseen & has(mine) & (up_to(ends) > 0) & (up_to(ends) - ends < count(ends))
    lacks, played = slots(seen.seats == -1) & unseen & seen.is_other, slots(seen.seats[:, NEAR] == 1)

    def sides(cards: Array) -> Array:
        return beside(count(cards & high), count(cards & low))

    return joined(
        mine,
        unseen,
        playable,
        needed,
        count(lacks, BY_SEAT) / 2,
        sides(mine) / 2,
        sides(needed) / 2,
        sides(unseen & ~needed) / 4,
        count(mine & playable) / 2,
        has(playable & needed),
        padded(beside(count(playable) > 2), 7),
        beside(sides(lacks[:, NEAR]) > 0, sides(played) / 2),
    )


def _trick_table(seen: Seen) -> Array:
    costly, before = seen.penalty != 0, np.clip(seen.trick_size, 0, 4)
    each = np.where(item(seen.round, NO_QUEENS) == 1, 1, 1 / 4)
    prices = {NO_TRICKS: 0, NO_CLUBS: 1, NO_QUEENS: 2, GRAND: 5}  # places in the part `points`
    price = count(seen.round[..., list(prices)] * seen.points[..., list(prices.values())])
    return joined(
        before == np.arange(5),
        np.clip(seen.players - 1 - before, 0, 4) == np.arange(5),
        total(seen.hand * seen.open) > 0,
        np.minimum(total(costly & (seen.trick != 0)), 3),
        _clip(each * total(costly & seen.mine)),
        _clip(each * total(costly & seen.unseen)),
        np.sign(price),
    )


def _row_table(seen: Seen) -> Array:
    fewest = least(seen.hand_sizes, seen.is_other, 127)
    return joined(
        (_clip((seen.hand_sizes - seen.hand_size) / 2) * seen.is_other)[:, 1:],
        _clip((fewest - seen.hand_size) / 2),
        fewest == 1,
        fewest <= 2,
        np.clip((seen.free_passes - seen.passes[:, :1]) / 2, 0, 4),
        seen.stock_size // 2 / ONE,
        seen.scoring,
        seen.base,
        _clip((seen.points[..., 3:5] - 1) / 2),
        total(seen.hand * seen.open) > np.arange(2, 6),
    )


def _totals(seen: Seen) -> Array:
    own = seen.scores[:, :1]
    return joined(
        _clip((least(seen.scores, seen.is_other, 127) - own) / ONE),
        _clip(count((seen.scores - own) * seen.is_other, BY_SEAT) // 4 / ONE),
        count((seen.order != 0) & (seen.round_index < np.arange(MAX_ROUNDS))) / 4,
    )
