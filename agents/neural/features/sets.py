"""Each layout of the observation has its own set of features."""

from typing import NamedTuple

import numpy as np

from fantan.agents.neural.features import suits_v1, suits_v2
from fantan.engine.cards import ACTIONS
from fantan.engine.encoding.layout import OBSERVATION, Layout
from fantan.support.arrays import Bytes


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
    return _sizes(layout.size)


def _sizes(width: int) -> FeatureSizes:
    features = suits_v1 if width == OBSERVATION.size else suits_v2
    return FeatureSizes(features.SUIT_FEATURES, features.TABLE_FEATURES, features.SCORES)


def network_inputs(observations: Bytes, masks: Bytes, sees_scores: bool) -> Inputs:
    """Observations and masks must be C-contiguous int8 arrays. The observations' width tells their layout."""
    rows, width = observations.shape
    total = _sizes(width).total
    inputs = Inputs(np.zeros((rows, total), np.int8), *np.zeros((2, rows, ACTIONS), np.int8))
    if width == OBSERVATION.size:
        suits_v1.fill(observations, masks, sees_scores, *inputs)
    else:
        suits_v2.fill(observations, masks, sees_scores, np.empty(total, np.float32), *inputs)
    return inputs
