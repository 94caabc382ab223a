"""The trained policy that ships with the package."""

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
    """`champion-v1`. It says once when it was not trained for the rules, and refuses those beyond v0."""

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


def untrained_notice(rules: Rules) -> str | None:
    if is_trained_for(rules):
        return None
    return (
        f"champion was not trained for {rules.game} with {rules.players} players under these rules; "
        "it plays legally, but perhaps not well"
    )


@cache
def warn_if_untrained(rules: Rules) -> None:
    """It raises if the champion cannot even see these rules."""
    require_within(LIMIT, rules, "champion")
    if notice := untrained_notice(rules):
        warnings.warn(notice, stacklevel=3)
