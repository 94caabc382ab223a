"""The latest observations that an environment gave, kept on its observation space.

Stable-Baselines3 keeps a model's space and its last input, also in a saved file. If that input is among
these, no wrapper has changed it.
"""

from collections import deque
from typing import Any
from zlib import crc32

from gymnasium import spaces

from fantan.envs.one_seat.seen import Seen

FIRST_TABLES = slice(8)  # of a batch, those that are kept
_STEPS_KEPT = 1024
_ATTRIBUTE = "_fantan_latest"


class _Checksums:
    """Worked out only when they are asked for or pickled, which keeps a step cheap."""

    def __init__(self, latest: deque[bytes]) -> None:
        self._latest = latest

    def __contains__(self, checksum: int) -> bool:
        return checksum in map(crc32, self._latest)

    def __reduce__(self) -> tuple[Any, ...]:
        return set, (list(map(crc32, self._latest)),)  # so the model loads without fantan


def keep_shown(space: spaces.Space[Any]) -> deque[bytes]:
    """Where the environment with this space appends each observation, `as_bytes`."""
    latest = deque[bytes](maxlen=_STEPS_KEPT)
    setattr(space, _ATTRIBUTE, _Checksums(latest))
    return latest


def as_bytes(seen: Seen, tables: slice | None = None) -> bytes:
    if isinstance(seen, dict):
        return b"".join(as_bytes(seen[name], tables) for name in sorted(seen))
    return (seen[tables] if tables else seen).tobytes()


def was_shown(space: spaces.Space[Any], batch: Seen) -> bool:
    """Whether a batched environment with this space gave the batch, or a single one its first row."""
    checksums = getattr(space, _ATTRIBUTE, ())
    return any(crc32(as_bytes(batch, tables)) in checksums for tables in (FIRST_TABLES, slice(1)))
