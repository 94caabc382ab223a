"""A lower bound on an agent's exploitability in any game: an attacker's margin against it."""

from dataclasses import dataclass
from typing import Any

from fantan.agents.baselines import HeuristicAgent
from fantan.agents.champion import champion_network
from fantan.agents.coverage import covers
from fantan.agents.loading import AgentLike
from fantan.agents.neural.policy import PolicyAgent
from fantan.agents.protocol import Agent
from fantan.agents.search.attacker import Attacker, checked_effort
from fantan.arena.api import match
from fantan.arena.plan import MAX_DEALS
from fantan.arena.progress import Reporter
from fantan.configs.reading import load_rules
from fantan.engine.rng import stream_key
from fantan.engine.rules import Rules
from fantan.support.parsing import whole_number

DEFAULT_DEALS = 200
DEFAULT_EFFORT = 10_000


@dataclass(frozen=True)
class Gain:
    """Gains are in points of margin a game, for one seat against copies of the agent in all the others."""

    gain: float  # the attacker's margin; the agent's own, among its copies, is 0
    gain_ci95: tuple[float, float]
    lower_bound: float  # the interval's low end, or 0: playing as the agent does always gains that much
    deals: int


def search_attack(
    agent: AgentLike,
    game: str = "fan_tan",
    players: int | None = None,
    *,
    deals: int = DEFAULT_DEALS,
    effort: int = DEFAULT_EFFORT,
    seed: int = 0,
    workers: int = 1,
    progress: Reporter | None = None,
    **options: Any,
) -> Gain:
    """Play against the agent with a search that asks it about some `effort` positions for each move.

    `progress` is called with "measuring", and the share of that which is done.
    """
    rules, deals, effort = load_rules(game, players, **options), checked_deals(deals), checked_effort(effort)
    attacker = Attacker(agent, effort, _best_guide(agent, rules, deals, seed, workers))
    try:
        return measured_gain(attacker, agent, rules, deals, seed, progress, workers)
    finally:
        attacker.close()


def _best_guide(agent: AgentLike, rules: Rules, deals: int, seed: int, workers: int) -> Agent | None:
    """A quick agent that clearly beats this one, if there is any, on deals that the attack does not meet.

    A search improves only on the move at hand. Guided by the agent itself, it would keep any bad habit that
    the agent makes up for at its next turn.
    """
    seed = stream_key(seed, "scouting") % 2**63
    quick: list[Agent] = [HeuristicAgent(), PolicyAgent(champion_network())]
    guides = [guide for guide in quick if covers(guide, rules)]
    bounds = [measured_gain(guide, agent, rules, deals, seed, None, workers).lower_bound for guide in guides]
    return guides[bounds.index(max(bounds))] if max(bounds) else None


def checked_deals(deals: int) -> int:
    return whole_number(deals, "deals", 2, MAX_DEALS)  # one deal gives no interval


def measured_gain(
    attacker: AgentLike,
    agent: AgentLike,
    rules: Rules,
    deals: int,
    seed: int,
    progress: Reporter | None,
    workers: int = 1,
) -> Gain:
    result = match(
        attacker,
        agent,
        rules,
        deals=deals,
        seed=seed,
        workers=workers,
        strict=True,  # a move made at random for a faulty bot would count as a weakness
        progress=(lambda done, total: progress("measuring", done / total)) if progress else None,
    )
    return Gain(result.margin, result.margin_ci95, max(0.0, result.margin_ci95[0]), deals)
