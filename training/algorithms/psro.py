"""Policy-space response oracles (Lanctot et al. 2017, arXiv 1711.00832).

A population grows by one policy in each generation: a response, learned by PPO, to rivals each drawn
from the population's mixture. That solves the game of members against each other, and is also the result.
"""

import math
from dataclasses import replace

import numpy as np

from fantan.agents.driver import driver_for
from fantan.agents.neural.mixture import MOST_MEMBERS, Mixture
from fantan.agents.neural.network import Network, prefixed, under
from fantan.agents.neural.policy import PolicyAgent
from fantan.agents.neural.tensor_file import Arrays
from fantan.arena.api import match
from fantan.engine.rng import stream_key
from fantan.training.algorithms.learner import Setup
from fantan.training.algorithms.meta_game import MetaGame, nash
from fantan.training.algorithms.ppo import Ppo

_SHORTEST_ROLLOUT = 2  # a decision is learned from only once the next one is known
_INTERVAL = 2 * 1.96  # the width of one of 95%, in standard errors


class Psro(Ppo):
    temperature = 1.0
    needs_every_period = True

    def __init__(self, setup: Setup) -> None:
        config = setup.config
        if config.steps:  # a generation must not be shorter than a rollout
            fitting = max(_SHORTEST_ROLLOUT, math.ceil(config.steps / (config.generations * config.tables)))
            config = config.model_copy(update={"n_steps": min(config.n_steps, fitting)})
        super().__init__(replace(setup, config=config))
        self.periods = config.generations
        self._members, self._meta_game = [self.actor_copy()], MetaGame()
        self._seat_rivals()

    def stage(self) -> float:
        """Each response starts from the last one's weights, and has the whole schedules to itself."""
        return (self.progress * self.periods + 1e-9) % 1  # so that rounding does not turn a start into an end

    def end_period(self) -> None:
        if len(self._members) < MOST_MEMBERS:
            self._members.append(self.actor_copy())
            self._meta_game.add_member()
            if self.config.meta_solver == "nash":
                self._meta_game.settle(self._gain, self.config.meta_deals, self.workers)
            self._seat_rivals()
        self.notes["generations"] = [len(self._members) - 1]

    def network(self) -> Network:
        return Mixture.of(self._members, self._shares.tolist())

    def _gain(self, first: int, second: int, deals: int, played: int) -> tuple[float, float]:
        """The first member's on the second, and its variance. No two matches share their deals."""
        config, gain, variance = self.config, 0.0, 0.0
        for kind, (rules, weight) in enumerate(config.weighted_rules()):
            sides = [(first, second, weight), (second, first, -weight)]
            if rules.players == 2:  # then one match is the other's mirror
                sides = [(first, second, 2 * weight)]
            for seat, field, factor in sides:
                seed = stream_key(config.seed, f"meta-game {kind} {seat} {field} {played}") % 2**63
                result = match(self._agent(seat), self._agent(field), rules, deals=deals, seed=seed)
                lead, (low, high) = result.margin, result.margin_ci95
                if config.reward == "win":
                    lead, (low, high) = result.win_rate - 1 / rules.players, result.win_rate_ci95
                gain += factor * lead
                variance += (factor * (high - low) / _INTERVAL) ** 2
        return gain, variance

    def _seat_rivals(self) -> None:
        size, is_uniform = len(self._members), self.config.meta_solver == "uniform"
        self._shares = np.full(size, 1 / size) if is_uniform else nash(self._meta_game.gains)
        self.tables.rivals.drivers = [driver_for(self._agent(member)) for member in range(size)]
        rivals = self.tables.rivals.seated[:, 1:]
        rng = np.random.default_rng([self.config.seed, size, self.workers.rank])
        rivals[:] = rng.choice(size, rivals.shape, p=self._shares)

    def _agent(self, member: int) -> PolicyAgent:
        return PolicyAgent(self._members[member], temperature=1.0)

    def to_arrays(self) -> Arrays:
        arrays = super().to_arrays() | self._meta_game.to_arrays()
        for place, member in enumerate(self._members):
            arrays |= prefixed(f"member.{place}.", member.weights)
        return arrays

    def load_arrays(self, arrays: Arrays) -> None:
        super().load_arrays(arrays)
        self._meta_game.load_arrays(arrays)
        size = len(self._meta_game.gains)
        self._members = [self._members[0].with_weights(under(f"member.{at}.", arrays)) for at in range(size)]
        self._seat_rivals()
