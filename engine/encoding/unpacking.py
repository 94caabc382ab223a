"""Making the usual observation of a packed one, with operations that numpy and torch share."""

import sys
from typing import Any, TypeVar

import numpy as np

from fantan.engine.cards import CARDS
from fantan.engine.encoding.packed import PACKED, PACKED_V1
from fantan.support.errors import InputError, quoted

Array = TypeVar("Array")


def unpack(packed: Array) -> Array:
    """The observations that `make_batch(observation="packed")` stands for, exactly, as int8.

    It takes a numpy array or a torch tensor, with any axes before the last. A tensor stays on its device.
    """
    torch: Any = sys.modules.get("torch")  # whoever has a tensor has imported it
    library: Any = torch if torch and isinstance(packed, torch.Tensor) else np
    rows = _checked(packed, library)

    def planes(part: str) -> Any:
        return _planes(rows[..., PACKED_V1[part]], library)

    def signed(cards: Any, positive: Any) -> Any:
        return cards * (2 * positive - 1)

    hand, played, is_v1 = planes("hand"), planes("played"), rows.shape[-1] == PACKED_V1.size
    cards = [
        hand,
        planes("open"),
        signed(planes("table"), played),
        signed(planes("trick"), planes("winning")),
    ]
    if is_v1:
        cards.append(rows[..., None, PACKED_V1["penalty"]])
    else:
        cards.append(planes("penalty_cards") * rows[..., None, PACKED["card_points"]])
    cards.append(signed(planes("seats"), played))
    parts = [part.reshape(*rows.shape[:-1], part.shape[-2] * CARDS) for part in cards]
    parts.append(rows[..., PACKED["hand_sizes"].start : PACKED["order"].stop])
    if is_v1:
        parts += [signed(planes("gifts"), hand)[..., 0, :], rows[..., PACKED_V1["round_points"].start :]]
    observations: Array = library.concatenate(parts, -1)
    return observations


def _planes(sets: Any, library: Any) -> Any:
    """For bytes that hold some sets, a plane of 0 and 1 for each."""
    if library is np:
        bits = np.unpackbits(sets.view(np.uint8), axis=-1, bitorder="little").view(np.int8)
    else:
        bits = sets[..., None] >> library.arange(8, dtype=sets.dtype, device=sets.device) & 1
    return bits.reshape(*sets.shape[:-1], sets.shape[-1] // 8, 64)[..., :CARDS]


def _checked(packed: Any, library: Any) -> Any:
    if not hasattr(packed, "shape"):
        raise InputError(
            f"unpack takes the `observation` of a step, an array or a tensor, not {quoted(packed)}"
        )
    rows = np.asarray(packed) if library is np else packed
    if tuple(rows.shape[-1:]) not in ((PACKED.size,), (PACKED_V1.size,)):
        raise InputError(
            f"a packed observation has {PACKED.size} numbers, or {PACKED_V1.size} in the layout v1, but this "
            f'array has the shape {tuple(rows.shape)}; make the batch with observation="packed"'
        )
    if rows.dtype != library.int8:
        raise InputError(f"packed observations are int8, not {rows.dtype}; unpack them before converting")
    return rows
