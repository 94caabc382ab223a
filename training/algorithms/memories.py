"""NFSP's two memories: the latest transitions, and an even sample of all that ever came."""

import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fantan.agents.neural.tensor_file import Arrays


class Replay:
    """Records of one numpy type. Once it is full, the newest replace the oldest."""

    def __init__(self, size: int, kind: np.dtype[Any]) -> None:
        self._records = np.zeros(size, kind)
        self.offered = 0

    @property
    def held(self) -> NDArray[Any]:
        return self._records[: self.offered]

    def add(self, records: NDArray[Any]) -> None:
        self._records[(self.offered + np.arange(len(records))) % len(self._records)] = records
        self.offered += len(records)

    def sample(self, size: int, rng: np.random.Generator) -> NDArray[Any]:
        return self._records.take(rng.integers(len(self.held), size=size))

    def to_arrays(self) -> Arrays:
        """Compressed, since a checkpoint is copied as it is written, and is kept in memory once read."""
        zipped = np.frombuffer(zlib.compress(self.held.view(np.uint8).data, level=1), np.uint8)
        return {"moves": zipped, "is_zipped": np.array(True), "offered": np.array(self.offered)}

    def load_arrays(self, arrays: Arrays) -> None:
        self.offered, moves = int(arrays["offered"]), arrays["moves"].data
        if arrays.get("is_zipped"):
            try:
                moves = memoryview(zlib.decompressobj().decompress(moves, self.held.nbytes + 1))
            except zlib.error as error:
                raise ValueError(error) from None
        held = np.frombuffer(moves, self._records.dtype)
        if self.offered < 0 or held.shape != self.held.shape:
            raise ValueError(held.shape)
        self.held[:] = held


class Reservoir(Replay):
    """Every record that was ever offered is equally likely to be held."""

    def add(self, records: NDArray[Any]) -> None:
        numbers, size = self.offered + np.arange(len(records)), len(self._records)
        # Seeded by the count, so that every worker keeps the same records.
        places = np.where(numbers < size, numbers, np.random.default_rng(self.offered).integers(numbers + 1))
        self._records[places[places < size]] = records[places < size]
        self.offered += len(records)
