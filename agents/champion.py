"""The trained policy that ships with the package."""

import warnings
from functools import cache
from pathlib import Path

from fantan.agents.neural.network import Network
from fantan.agents.neural.policy import PolicyAgent, load_network
from fantan.agents.protocol import Actions, Keys
from fantan.engine.rules import Rules, single_rounds
from fantan.engine.state import States
from fantan.support.arrays import Floats

WEIGHTS = Path(__file__).parent / "weights" / "champion-v1.safetensors"
STAND_IN = WEIGHTS.with_name("stand-in-v1.safetensors")  # a small imitation, which search can afford to ask


class Champion(PolicyAgent):
    """`champion-v1`. Under rules that it was not trained for it still plays legally, and says so once."""

    def __init__(self, seed: int | None = None, temperature: float | str = 0.0) -> None:
        super().__init__(champion_network(), seed, temperature)

    def act_states(self, rules: Rules, states: States, keys: Keys) -> Actions:
        warn_if_untrained(rules)
        return super().act_states(rules, states, keys)

    def policy_states(self, rules: Rules, states: States) -> Floats:
        warn_if_untrained(rules)
        return super().policy_states(rules, states)


def champion_network() -> Network:
    return _shipped()[0]


@cache
def _shipped() -> tuple[Network, frozenset[Rules]]:
    network, about = load_network(WEIGHTS)
    tables = [Rules(table["game"], table["players"], **table["rules"]) for table in about["config"]["mix"]]
    return network, frozenset(round for rules in tables for round in single_rounds(rules))


def is_trained_for(rules: Rules) -> bool:
    return single_rounds(rules) <= _shipped()[1]


def untrained_notice(rules: Rules) -> str | None:
    if is_trained_for(rules):
        return None
    return (
        f"champion was not trained for {rules.game} with {rules.players} players under these rules; "
        "it plays legally, but perhaps not well"
    )


@cache
def warn_if_untrained(rules: Rules) -> None:
    if notice := untrained_notice(rules):
        warnings.warn(notice, stacklevel=3)
