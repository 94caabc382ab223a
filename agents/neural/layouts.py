"""Rows of one observation layout, for a policy that reads the other."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fantan.engine.encoding.layout import LAYOUTS, OBSERVATION, OBSERVATION_V1, Layout
from fantan.support.errors import InputError

BY_SIZE = {layout.size: layout for layout in LAYOUTS.values()}
_ROW_SWITCHES = ("ask", "extra_turn", "six_first", "ace_high")


def short_name(layout: Layout) -> str:
    return layout.name.rpartition("-")[2]


def rows_in(layout: Layout, observations: NDArray[Any]) -> NDArray[Any]:
    """The same positions as a reader of this layout needs them."""
    given = BY_SIZE.get(observations.shape[-1], layout)
    if given is layout:
        return observations
    if given is OBSERVATION:
        raise InputError(
            'this policy reads the observation v1, and these rows are v0; ask for them with layout="v1"'
        )
    if unseen := _beyond_v0(observations):
        raise InputError(f"this policy reads the observation v0, which cannot show these rows' {unseen}")
    return np.ascontiguousarray(observations[..., : OBSERVATION.size])


def _beyond_v0(rows: NDArray[Any]) -> str | None:
    seen = {name: rows[..., part] for name, part in OBSERVATION_V1.items()}
    found = {
        "contract": not seen["round"].any(axis=-1).all() or (seen["order"] > OBSERVATION.high[-1]).any(),
        "scoring": not seen["scoring"].any(axis=-1).all(),
        **{f"rule {name}": seen[name].any() for name in _ROW_SWITCHES},
    }
    return next((name for name, is_there in found.items() if is_there), None)
