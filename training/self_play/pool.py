"""The past policies that `past_play` and `past_seats` bring back as rivals."""

import numpy as np

from fantan.agents.neural.network import Network, prefixed, under
from fantan.agents.neural.policy import PolicyAgent
from fantan.agents.neural.tensor_file import Arrays

_LEAST_SNAPSHOTS = 20


class Pool:
    def __init__(self, size: int, first: Network, temperature: float) -> None:
        self.members = [PolicyAgent(first, temperature=temperature) for _ in range(size)]
        self.snapshots = max(_LEAST_SNAPSHOTS, size)  # how many policies enter in a whole run

    def add(self, network: Network, added_before: int) -> None:
        """It replaces the oldest, and stands in at every place that has had no trained policy yet."""
        place = added_before % len(self.members)
        for member in self.members[place : None if added_before == place else place + 1]:
            member.network = network

    def drawn(self, rng: np.random.Generator) -> PolicyAgent:
        return self.members[rng.integers(len(self.members))]

    def to_arrays(self) -> Arrays:
        arrays: Arrays = {}
        for place, member in enumerate(self.members):
            arrays |= prefixed(f"pool.{place}.", member.network.weights)
        return arrays

    def load_arrays(self, arrays: Arrays) -> None:
        for place, member in enumerate(self.members):
            member.network = member.network.with_weights(under(f"pool.{place}.", arrays))
