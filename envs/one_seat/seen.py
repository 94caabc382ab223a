"""What the caller of a one-seat environment observes: one vector, or a dict."""

from typing import Any

from numpy.typing import NDArray

from fantan.engine.cards import PASS
from fantan.engine.encoding.ordered_history import ordered_histories
from fantan.engine.state import States
from fantan.envs.settings import Settings
from fantan.support.arrays import Bytes, Integers

Seen = NDArray[Any] | dict[str, NDArray[Any]]


def assemble(settings: Settings, states: States, seats: Integers, observations: Bytes, masks: Bytes) -> Seen:
    """The arrays have a row for each table, and so has the result, which fits `one_seat_space`."""
    if settings.is_plain:
        return observations
    parts = {"observation": observations.astype(settings.dtype, copy=False)}
    if settings.history_rows:
        history = ordered_histories(states, seats, settings.history_rows)
        parts["history"] = history.astype(settings.dtype, copy=False)
    if settings.observes_mask:
        parts["action_mask"] = masks.copy()
    return parts if len(parts) > 1 else parts["observation"]


def row_of(seen: Seen, row: int) -> Seen:
    return {name: part[row] for name, part in seen.items()} if isinstance(seen, dict) else seen[row]


def allow_pass_alone(masks: Bytes, ended: Integers | int) -> None:
    """The mask of a game that is over. One of zeros would turn a masked softmax into NaN."""
    masks[ended] = 0
    masks[ended, PASS] = 1
