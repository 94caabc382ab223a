"""A trained network as an agent, and its file."""

from collections.abc import Callable, Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fantan.agents.coverage import Limit, Limited, limit_of_reading, require_cover
from fantan.agents.neural.inputs import checked_history, checked_observations
from fantan.agents.neural.layouts import rows_in
from fantan.agents.neural.mixture import MEMBER_KINDS, Mixture
from fantan.agents.neural.network import Network
from fantan.agents.neural.tensor_file import read_tensor_file, write_tensor_file
from fantan.agents.protocol import Actions, Keys, Sight, StatedAgent, drawn_actions, fractions, stock
from fantan.engine.encoding.layout import LAYOUTS
from fantan.engine.rules import Rules
from fantan.engine.state import States
from fantan.support.arrays import Flags, Floats, Floats32
from fantan.support.errors import InputError, quoted
from fantan.support.outputs import as_output
from fantan.support.parsing import choose, real_number
from fantan.support.version import VERSION

POLICY_FORMAT = 2
TIE, CLOSE = 1e-5, 5e-4  # in logits: as far as rounding moves one, and safely beyond that
GOALS = ("margin", "win")
NETWORKS: dict[str, type[Network]] = MEMBER_KINDS | {Mixture.kind: Mixture}


class PolicyFile(NamedTuple):
    network: Network
    about: dict[str, Any]  # how it was made
    temperature: float  # 1 if the policy is a mixed one, and 0 if it makes its likeliest move


def save_network(
    network: Network, path: Path, about: Mapping[str, Any], half: bool = False, temperature: float = 0.0
) -> None:
    """Write a policy file. `about` says how it was made; `half` stores 16-bit weights."""
    header: dict[str, Any] = {"network": network.kind, "settings": network.settings}
    header |= {"observation": network.layout.name, "about": about}
    weights = {
        name: array.astype(np.float16 if half else np.float32) for name, array in network.weights.items()
    }
    write_tensor_file(path, "policy", POLICY_FORMAT, header | {"temperature": temperature}, weights)


def read_policy(path: Path) -> PolicyFile:
    header, arrays = read_tensor_file(path, "policy", POLICY_FORMAT)
    layouts = [layout.name for layout in LAYOUTS.values()]
    for key, known in (("observation", layouts), ("network", list(NETWORKS))):
        if header.get(key) not in known:
            raise InputError(
                f"{path} needs the {key} {quoted(header.get(key))}, and this release has "
                f"{', '.join(known)}; upgrade fantan"
            )
    try:
        if not all(isinstance(header.get(key), dict) for key in ("settings", "about")):
            raise InputError("its header is incomplete")
        if not all(array.dtype.kind == "f" and np.isfinite(array).all() for array in arrays.values()):
            raise InputError("some weights are not finite numbers")
        weights = {name: array.astype(np.float32) for name, array in arrays.items()}
        network = NETWORKS[header["network"]](weights, header["settings"])
        if network.layout.name != header["observation"]:
            raise InputError(f"its network does not read {header['observation']}")
        temperature = real_number(header.get("temperature", 0), "temperature", 0, 100)
        return PolicyFile(network, header["about"], temperature)
    except InputError as error:
        raise InputError(f"{path} is damaged: {error}; use a whole copy") from None


def load_network(path: Path) -> tuple[Network, dict[str, Any]]:
    """A policy file's network, and what it says about how it was made."""
    return read_policy(path)[:2]


def read_goal(goal: object) -> str:
    return choose(goal, GOALS, "goal")


def softmax(logits: Floats32, temperature: float = 1.0) -> NDArray[np.float64]:
    weights = np.exp((logits.astype(np.float64) - logits.max(axis=1, keepdims=True)) / temperature)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


class PolicyAgent(StatedAgent, Limited):
    """Plays a network's likeliest move. With a temperature above 0 it draws moves; 1 is as in training."""

    def __init__(self, network: Network, seed: int | None = None, temperature: float | str = 0.0) -> None:
        super().__init__(seed)
        self.network = network
        self.temperature = real_number(temperature, "temperature", 0, 100)
        self.about: dict[str, Any] = {}  # how its file says that it was made, and so for which game

    @staticmethod
    def load(
        path: str | PathLike[str],
        seed: int | None = None,
        temperature: float | str | None = None,
        network: object = None,
        goal: str | None = None,
    ) -> "PolicyAgent":
        """The file's policy, at its own temperature unless one is given.

        `network` is the class, or its name, for a file that could not hold the network's steps. `goal`
        is `margin` or `win`, for a policy that has learned both.
        """
        stored = read_policy(Path(path))
        aimed = stored.network if goal is None else stored.network.for_goal(read_goal(goal))
        aimed.bind(network, fspath(path))
        agent = PolicyAgent(aimed, seed, stored.temperature if temperature is None else temperature)
        agent.about = stored.about
        return agent

    def save(self, path: str | PathLike[str]) -> Path:
        """Write a policy file that plays as this agent does."""
        with as_output(path, policy=True):
            save_network(
                self.network, Path(path), self.about | {"fantan": VERSION}, temperature=self.temperature
            )
        return Path(path)

    @property
    def limit(self) -> Limit:
        return limit_of_reading(self.network.layout)

    def act_states(self, rules: Rules, states: States, keys: Keys) -> Actions:
        return self._choose(lambda rows: self._logits(rules, states[rows]), keys)

    @stock
    def act_batch(
        self, observations: ArrayLike, action_masks: ArrayLike, history: ArrayLike | None = None
    ) -> Actions:
        """An action for each row of observations and masks, as the environments give them."""
        seen, masks = checked_observations(observations, action_masks)
        seen = rows_in(self.network.layout, seen, not self.network.reads_observation)
        moves = None if history is None else checked_history(history, len(seen), self.network.history_rows)
        return self._choose(
            lambda rows: self.network.logits(seen[rows], masks[rows], None if moves is None else moves[rows]),
            self._next_keys(len(seen)),
        )

    @property
    def sight(self) -> Sight:
        remembers = self.network.history_rows or isinstance(self.network, Mixture)
        return Sight.DRAWS if remembers else Sight.OBSERVATION

    def members(self) -> list[tuple[float, StatedAgent]]:
        if not (isinstance(self.network, Mixture) and self.temperature == 1):
            return super().members()
        agents = [PolicyAgent(member, temperature=1) for member in self.network.members]
        return list(zip(self.network.shares.tolist(), agents, strict=True))

    def policy_states(self, rules: Rules, states: States) -> Floats:
        if not self.temperature:
            return super().policy_states(rules, states)
        return softmax(self._logits(rules, states), self.temperature)

    def _logits(self, rules: Rules, states: States) -> Floats32:
        require_cover(self, rules, "this policy")
        return self.network.state_logits(states)

    def _choose(self, logits_of: Callable[[slice], Floats32], keys: Keys) -> Actions:
        """The rounding of a network's sums depends on its batch, so a close call is made again, alone."""
        actions, is_close = self._pick(logits_of(slice(None)), keys)
        for row in np.flatnonzero(is_close) if len(keys) > 1 else ():
            actions[row] = self._pick(logits_of(slice(row, row + 1)), keys[row : row + 1])[0].item()
        return actions

    def _pick(self, logits: Floats32, keys: Keys) -> tuple[Actions, Flags]:
        """The actions, and whether rounding could have changed each. Of tied actions, it takes the first."""
        if self.temperature:
            chances = softmax(logits, self.temperature)
            distances = np.abs(chances.cumsum(axis=1) - fractions(keys)[:, None])
            return drawn_actions(chances, keys), distances.min(axis=1) < CLOSE / self.temperature
        best = logits.max(axis=1, keepdims=True)
        return (logits >= best - TIE).argmax(axis=1), (logits >= best - CLOSE).sum(axis=1) > 1
