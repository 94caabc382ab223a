"""Policy-space response oracles (Lanctot et al. 2017, arXiv 1711.00832).

A population grows by one policy in each generation: a response, learned by PPO, to rivals each drawn
from the population's mixture. That solves the game of members against each other, and is also the result.
"""

from itertools import permutations

import numpy as np
from scipy.optimize import linprog

from fantan.agents.driver import driver_for
from fantan.agents.neural.mixture import MOST_MEMBERS, Mixture
from fantan.agents.neural.network import Network, prefixed, under
from fantan.agents.neural.policy import PolicyAgent
from fantan.agents.neural.tensor_file import Arrays
from fantan.arena.api import match
from fantan.engine.rng import stream_key
from fantan.support.arrays import Floats
from fantan.training.algorithms.learner import Setup
from fantan.training.algorithms.ppo import Ppo


class Psro(Ppo):
    temperature = 1.0

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.periods = self.config.generations
        self._members = [self.actor_copy()]
        self._payoffs = np.zeros((1, 1))  # of the row's member in one seat, with the column's in all others
        self._seat_rivals()

    def stage(self) -> float:
        """Each response starts from the last one's weights, and has the whole schedules to itself."""
        return self.progress * self.periods % 1

    def end_period(self) -> None:
        if len(self._members) < MOST_MEMBERS:
            self._members.append(self.actor_copy())
            self._payoffs = np.pad(self._payoffs, (0, 1))
            if self.config.meta_solver == "nash":
                self._play_the_newest()
            self._seat_rivals()

    def network(self) -> Network:
        return Mixture.of(self._members, self._shares.tolist())

    def _play_the_newest(self) -> None:
        config, size = self.config, len(self._members)
        seed = stream_key(config.seed, "meta-game") % 2**63
        pairs = [pair for pair in permutations(range(size), 2) if size - 1 in pair]
        found = np.zeros_like(self._payoffs)
        for row, column in pairs[self.workers.rank :: self.workers.size]:
            for rules, weight in config.weighted_rules():
                result = match(
                    self._agent(row), self._agent(column), rules, deals=config.meta_deals, seed=seed
                )
                found[row, column] += weight * (result.win_rate if config.reward == "win" else result.margin)
        self._payoffs += self.workers.total(found)

    def _seat_rivals(self) -> None:
        size = len(self._members)
        self._shares = nash(self._payoffs) if self.config.meta_solver == "nash" else np.full(size, 1 / size)
        self.tables.rivals.drivers = [driver_for(self._agent(member)) for member in range(size)]
        rivals = self.tables.rivals.seated[:, 1:]
        rng = np.random.default_rng([self.config.seed, size, self.workers.rank])
        rivals[:] = rng.choice(size, rivals.shape, p=self._shares)

    def _agent(self, member: int) -> PolicyAgent:
        return PolicyAgent(self._members[member], temperature=1.0)

    def to_arrays(self) -> Arrays:
        arrays = super().to_arrays() | {"payoffs": self._payoffs}
        for place, member in enumerate(self._members):
            arrays |= prefixed(f"member.{place}.", member.weights)
        return arrays

    def load_arrays(self, arrays: Arrays) -> None:
        super().load_arrays(arrays)
        self._payoffs = arrays["payoffs"].astype(np.float64)
        size = self._payoffs.shape[0] if self._payoffs.ndim else 0
        if not size or self._payoffs.shape != (size, size) or not np.isfinite(self._payoffs).all():
            raise ValueError("payoffs")
        self._members = [self._members[0].with_weights(under(f"member.{at}.", arrays)) for at in range(size)]
        self._seat_rivals()


def nash(payoffs: Floats) -> Floats:
    """The mixture that no member beats, by how much better each does against another than that against it.

    For two players this is the game's equilibrium. For more, it is that of one seat against a field.
    """
    gains, size = payoffs - payoffs.T, len(payoffs)
    newest_first = -np.arange(size)  # decides between equilibria, if there are several
    solved = linprog(newest_first, gains, np.zeros(size), np.ones((1, size)), [1.0]).x
    assert solved is not None  # such a game always has an equilibrium
    shares = np.where(solved > 1e-6, solved, 0)
    return np.asarray(shares / shares.sum())
