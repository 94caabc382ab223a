"""The versions of the built-in agents that a training config names."""

from collections.abc import Mapping
from typing import Any

from fantan.agents.versions import Versions, begun_versions, with_version
from fantan.arena.execution.changes import Begun
from fantan.training.config import TrainConfig

AGENT_SETTINGS = ("opponents", "evaluate_against", "init")


def named_agents(config: TrainConfig) -> dict[str, Any]:
    """Those that a run plays against, by the names under which a checkpoint has their fingerprints."""
    opponents = {f"opponent {number}": agent for number, agent in enumerate(config.opponents, 1)}
    return opponents | {"evaluate_against": config.yardstick}


def stored_versions(config: TrainConfig, parts: Mapping[str, Begun]) -> Versions:
    """Of a checkpoint's config and parts."""
    fingerprints = {setting: part["fingerprint"] for setting, part in parts.items()}
    if str(fingerprints.get("init")).startswith("sha256:"):  # its weights, which name no version
        del fingerprints["init"]
    agents = named_agents(config) | {"init": config.init}
    return begun_versions((agent, fingerprints.get(setting)) for setting, agent in agents.items())


def with_versions(config: TrainConfig, versions: Versions) -> TrainConfig:
    """The config as it is played, with no plain name left for a worker to read."""
    return config.model_copy(
        update={
            "opponents": [with_version(agent, versions) for agent in config.opponents],
            "evaluate_against": with_version(config.yardstick, versions),
            "init": with_version(config.init, versions),
        }
    )
