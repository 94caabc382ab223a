"""`champion-v2`: a trained specialist for each family of rounds. It plays every game."""

from functools import cache
from pathlib import Path

from fantan.agents.neural.network import Network
from fantan.agents.neural.policy import PolicyAgent, load_network, read_goal

WEIGHTS = Path(__file__).parent / "weights" / "champion-v2.safetensors"


class ChampionV2(PolicyAgent):
    def __init__(self, seed: int | None = None, temperature: float | str = 0.0, goal: str = "margin") -> None:
        super().__init__(_network(read_goal(goal)), seed, temperature)


@cache
def _network(goal: str) -> Network:
    return load_network(WEIGHTS)[0].for_goal(goal)
