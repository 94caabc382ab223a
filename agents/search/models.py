"""What a search believes about how the seats play. Each method takes concealed states, a mover in each."""

from typing import Protocol

import numpy as np

from fantan.agents.coverage import require_cover
from fantan.agents.driver import Driver, Way
from fantan.agents.neural.network import Network
from fantan.agents.neural.policy import PolicyAgent, softmax
from fantan.agents.protocol import Actions, certain_policies
from fantan.engine.cards import Seat
from fantan.engine.rng import Key
from fantan.engine.rules import Rules
from fantan.engine.state import States, movers
from fantan.support.arrays import Floats

_TEMPERATURE = 0.5  # the network's likeliest move is played, so the seats are surer than its logits say


class Model(Protocol):
    def moves(self, states: States) -> Actions: ...

    def chances(self, states: States) -> Floats: ...


class NetworkModel:
    def __init__(self, network: Network) -> None:
        self.network = network

    def moves(self, states: States) -> Actions:
        return np.asarray(self.network.state_logits(states).argmax(axis=1))

    def chances(self, states: States) -> Floats:
        return softmax(self.network.state_logits(states), _TEMPERATURE)


class AgentModel:
    """Any agent. One that states no policy is taken to make its one answer for certain."""

    def __init__(self, driver: Driver, rules: Rules, key: Key) -> None:
        self._driver, self._rules, self._rng = driver, rules, np.random.default_rng([key % 2**64, 1])

    def moves(self, states: States) -> Actions:
        keys = self._rng.integers(-(1 << 63), 1 << 63, len(states))
        return self._driver.moves(self._rules, states, keys)

    def chances(self, states: States) -> Floats:
        if self._driver.has_policy:
            return self._driver.policies(self._rules, states)
        return certain_policies(self.moves(states))


class OneApart:
    """One seat plays by a model of its own. `chances` is only ever asked about the others."""

    def __init__(self, others: Model, seat: Seat, own: Model) -> None:
        self._others, self._seat, self._own = others, seat, own

    def moves(self, states: States) -> Actions:
        actions, is_own = np.empty(len(states), np.int64), movers(states) == self._seat
        for model, rows in ((self._own, is_own), (self._others, ~is_own)):
            if rows.any():
                actions[rows] = model.moves(states[rows])
        return actions

    def chances(self, states: States) -> Floats:
        return self._others.chances(states)


def model_of(driver: Driver, rules: Rules, key: Key) -> Model:
    """A network's logits tell a near miss from a blunder, which its moves alone do not."""
    agent = driver.ready()
    require_cover(agent, rules)
    if driver.way is Way.STATES and isinstance(agent, PolicyAgent) and not agent.temperature:
        return NetworkModel(agent.network)
    return AgentModel(driver, rules, key)
