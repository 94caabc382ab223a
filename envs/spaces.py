"""The Gymnasium spaces of what a seat sees."""

from typing import Any

import numpy as np
from gymnasium import spaces

from fantan.engine.cards import ACTIONS, HIDDEN, PASS
from fantan.engine.encoding.layout import Layout
from fantan.engine.encoding.ordered_history import HISTORY_COLUMNS
from fantan.envs.settings import Settings


def layout_space(layout: Layout, settings: Settings) -> spaces.Box:
    low, high = (bound.astype(settings.dtype) for bound in (layout.low, layout.high))
    return spaces.Box(low, high, dtype=settings.dtype.type)


def aec_space(settings: Settings) -> spaces.Dict:
    return spaces.Dict(_parts(settings, with_mask=True))


def one_seat_space(settings: Settings) -> spaces.Space[Any]:
    parts = _parts(settings, settings.observes_mask)
    return spaces.Dict(parts) if len(parts) > 1 else parts["observation"]


def _parts(settings: Settings, with_mask: bool) -> dict[str, spaces.Space[Any]]:
    parts: dict[str, spaces.Space[Any]] = {"observation": layout_space(settings.layout, settings)}
    if settings.history_rows:
        highest = PASS if settings.version == "v0" else HIDDEN
        parts["history"] = spaces.Box(
            -1, highest, (settings.history_rows, HISTORY_COLUMNS), settings.dtype.type
        )
    if with_mask:  # always int8, which `Discrete.sample` demands
        parts["action_mask"] = spaces.Box(0, 1, (ACTIONS,), np.int8)
    return parts
