"""Which layout of the observation a network reads, and rows of the other one for it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fantan.engine.encoding.layout import LAYOUTS, OBSERVATION, OBSERVATION_V1, Layout
from fantan.support.errors import InputError
from fantan.support.parsing import choose

BY_SIZE = {layout.size: layout for layout in LAYOUTS.values()}
_ROW_SWITCHES = ("ask", "extra_turn", "six_first", "ace_high")


def layout_named(layout: object) -> Layout:
    """A layout, from itself or from `v0` or `v1`."""
    return LAYOUTS[choose(layout.version if isinstance(layout, Layout) else layout, LAYOUTS, "layout")]


def as_setting(layout: Layout) -> dict[str, str]:
    """Nothing for v0, which `from_settings` assumes."""
    return {} if layout is OBSERVATION else {"layout": layout.version}


def from_settings(settings: Mapping[str, Any]) -> Layout:
    return layout_named(settings.get("layout", "v0"))


def rows_in(layout: Layout, observations: NDArray[Any], for_features: bool = False) -> NDArray[Any]:
    """The same positions as a reader of this layout needs them. The suit features need less than all."""
    given = BY_SIZE.get(observations.shape[-1], layout)
    if given is layout:
        return observations
    if given is OBSERVATION and for_features:
        return _widened(observations)
    if given is OBSERVATION:
        raise InputError(
            'this policy reads the observation v1, and these rows are v0; ask for them with layout="v1"'
        )
    if unseen := _beyond_v0(observations):
        raise InputError(f"this policy reads the observation v0, which cannot show these rows' {unseen}")
    return np.ascontiguousarray(observations[..., : OBSERVATION.size])


def _widened(rows: NDArray[Any]) -> NDArray[Any]:
    """Movers' rows of v0 as rows of v1, but for `round_points`, which v0 does not tell."""
    wide = np.pad(rows, ((0, 0), (0, OBSERVATION_V1.size - OBSERVATION.size)))
    seen = {name: wide[:, part] for name, part in OBSERVATION_V1.items()}
    no_tricks, _, _, grand, _, _, upward, _ = seen["round"].T
    per_trick, _, _, per_pass, per_card_left, per_grand_trick = seen["points"].T
    in_rows = seen["round"][:, 4:].any(axis=1)
    seen["kind"][:] = np.stack([~in_rows, in_rows - upward, upward], axis=1)
    seen["phase"][:, 0] = 1
    is_to_come = np.arange(seen["trick_points"].shape[1]) < seen["hand_sizes"][:, :1]
    seen["trick_points"][:] = is_to_come * (no_tricks * per_trick + grand * per_grand_trick)[:, None]
    by_points, _, by_pot = seen["round_scoring"].T[:3] = seen["scoring"].T * in_rows
    seen["round_base"][:], seen["round_free_passes"][:] = seen["base"], seen["free_passes"]
    seen["per_pass"][:, 0] = by_points * per_pass + by_pot
    seen["per_card_left"][:, 0] = by_points * per_card_left
    return wide


def _beyond_v0(rows: NDArray[Any]) -> str | None:
    seen = {name: rows[..., part] for name, part in OBSERVATION_V1.items()}
    found = {
        "contract": not seen["round"].any(axis=-1).all() or (seen["order"] > OBSERVATION.high[-1]).any(),
        "scoring": not seen["scoring"].any(axis=-1).all(),
        **{f"rule {name}": seen[name].any() for name in _ROW_SWITCHES},
    }
    return next((name for name, is_there in found.items() if is_there), None)
