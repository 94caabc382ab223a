"""Each layout of the observation has its own set of features."""

from typing import NamedTuple

import numpy as np

from fantan.agents.neural.features import suits_v1, suits_v2
from fantan.agents.neural.features.instructions import slots_of
from fantan.agents.neural.features.packing import legal_actions, pack
from fantan.agents.neural.features.planes import marked_slots
from fantan.agents.neural.features.v2_parts import SUIT
from fantan.agents.neural.layouts import BY_SIZE
from fantan.engine.cards import ACTIONS, PASS, CardSet
from fantan.engine.compile.jit import bulk_kernel, inlined, inner
from fantan.engine.compile.simd import put_actions
from fantan.engine.encoding.layout import OBSERVATION, Layout
from fantan.engine.encoding.packed import packed_layout
from fantan.support.arrays import Bytes, Floats32


class FeatureSizes(NamedTuple):
    suit: int
    table: int
    scores: int  # where those begin that show the totals; they are the last

    @property
    def total(self) -> int:
        return 4 * self.suit + self.table


class Inputs(NamedTuple):
    features: Bytes  # the four suits, then the table
    masks: Bytes  # (N, 53), by slot
    cards: Bytes  # (N, 53): the action that each slot stands for


def feature_sizes(layout: Layout) -> FeatureSizes:
    features = suits_v1 if layout.size == OBSERVATION.size else suits_v2
    return FeatureSizes(features.SUIT_FEATURES, features.TABLE_FEATURES, features.SCORES)


def room_for_features(layout: Layout) -> tuple[Bytes, Floats32 | None]:
    """For a packed observation, and for the `numbers` of `write_inputs`."""
    numbers = None if layout.size == OBSERVATION.size else np.empty(feature_sizes(layout).total, np.float32)
    return np.empty(packed_layout(layout).size, np.int8), numbers


@inner
def write_inputs(
    packed: Bytes,
    numbers: Floats32 | None,
    legal: CardSet,
    sees_scores: bool,
    features: Bytes,
    mask: Bytes,
    cards: Bytes,
) -> None:
    """One row of `Inputs`. `numbers` is None in the layout v0, whose kernels are compiled without v1's."""
    if numbers is None:
        suits_v1.fill(packed, sees_scores, features, cards)
    else:
        suits_v2.fill(packed, legal, sees_scores, numbers, features, cards)
    cards[PASS] = PASS
    mine = marked_slots(features, suit_size(numbers), SUIT.mine)
    put_actions(mask, slots_of(legal, cards) & mine | legal & 1 << PASS)


@inlined
def suit_size(numbers: Floats32 | None) -> int:
    return suits_v1.SUIT_FEATURES if numbers is None else suits_v2.SUIT_FEATURES


def network_inputs(observations: Bytes, masks: Bytes, sees_scores: bool) -> Inputs:
    """Observations and masks must be C-contiguous int8 arrays. The observations' width tells their layout."""
    rows, layout = len(observations), BY_SIZE[observations.shape[1]]
    features = np.empty((rows, feature_sizes(layout).total), np.int8)
    inputs = Inputs(features, *np.empty((2, rows, ACTIONS), np.int8))
    _pack_and_write(observations, masks, sees_scores, *room_for_features(layout), *inputs)
    return inputs


@bulk_kernel
def _pack_and_write(
    observations: Bytes,
    masks: Bytes,
    sees_scores: bool,
    packed: Bytes,
    numbers: Floats32 | None,
    features: Bytes,
    slot_masks: Bytes,
    cards: Bytes,
) -> None:
    for row in range(len(observations)):
        pack(observations[row], packed)
        legal = legal_actions(masks[row])
        write_inputs(packed, numbers, legal, sees_scores, features[row], slot_masks[row], cards[row])
