"""`champion-v1`: one trained network for the usual rules."""

import warnings
from functools import cache
from pathlib import Path

from fantan.agents.coverage import limit_of_reading, require_within
from fantan.agents.neural.network import Network
from fantan.agents.neural.policy import PolicyAgent, load_network
from fantan.engine.encoding.layout import OBSERVATION
from fantan.engine.rules import Rules, single_rounds
from fantan.engine.state import States
from fantan.support.arrays import Floats32

WEIGHTS = Path(__file__).parent / "weights" / "champion-v1.safetensors"
STAND_IN = WEIGHTS.with_name("stand-in-v1.safetensors")  # a small imitation, which search can afford to ask
LIMIT = limit_of_reading(OBSERVATION)


class Champion(PolicyAgent):
    """It says once when it was not trained for the rules, and refuses those beyond v0."""

    def __init__(self, seed: int | None = None, temperature: float | str = 0.0) -> None:
        super().__init__(champion_network(), seed, temperature)

    def _logits(self, rules: Rules, states: States) -> Floats32:
        warn_if_untrained(rules)
        return super()._logits(rules, states)


def champion_network() -> Network:
    return _shipped()[0]


@cache
def _shipped() -> tuple[Network, frozenset[Rules]]:
    network, about = load_network(WEIGHTS)
    tables = [Rules(table["game"], table["players"], **table["rules"]) for table in about["config"]["mix"]]
    return network, frozenset(round for rules in tables for round in single_rounds(rules))


def is_trained_for(rules: Rules) -> bool:
    return not LIMIT(rules) and single_rounds(rules) <= _shipped()[1]


@cache
def warn_if_untrained(rules: Rules) -> None:
    """It raises if the policy cannot even see these rules."""
    require_within(LIMIT, rules, "champion-v1")
    if not is_trained_for(rules):
        warnings.warn(
            f"champion-v1 was not trained for {rules.game} with {rules.players} players under these rules; "
            "it plays legally, but perhaps not well",
            stacklevel=3,
        )
