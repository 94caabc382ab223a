"""A lower bound on an agent's exploitability in any game: an attacker's margin against it."""

from dataclasses import dataclass, replace
from typing import Any

from fantan.agents.baselines import HeuristicAgent
from fantan.agents.champion_v1 import champion_network
from fantan.agents.champion_v2 import ChampionV2
from fantan.agents.coverage import covers
from fantan.agents.loading import AgentLike
from fantan.agents.neural.policy import PolicyAgent
from fantan.agents.protocol import Agent
from fantan.agents.search.attacker import Attacker, checked_effort
from fantan.agents.versions import with_version
from fantan.arena.api import drawn_seed, match
from fantan.arena.entrants.entrant import Entrant, enter
from fantan.arena.entrants.games import USUAL_GAME, own_rules
from fantan.arena.execution.running import Running
from fantan.arena.execution.stored_plan import read_plan
from fantan.arena.plan import MAX_DEALS
from fantan.arena.progress import Reporter
from fantan.configs.named_rules import named_rules
from fantan.engine.rng import checked_seed, stream_key
from fantan.engine.rules import Rules
from fantan.support.parsing import whole_number
from fantan.support.text import FilePath

DEFAULT_DEALS = 200
DEFAULT_EFFORT = 10_000

# An attack's match has its seed with these bits flipped. So it meets none of the deals of a dataset or an
# environment with the same seed, and the seed can be read back from a stored match.
_OWN_DEALS = stream_key(0, "exploit") % 2**63


@dataclass(frozen=True)
class Gain:
    """Gains are in points of margin a game, for one seat against copies of the agent in all the others."""

    gain: float  # the attacker's margin; the agent's own, among its copies, is 0
    gain_ci95: tuple[float, float]
    lower_bound: float  # the interval's low end, or 0: playing as the agent does always gains that much
    deals: int
    seed: int


def search_attack(
    agent: AgentLike,
    game: str | None = None,
    players: int | None = None,
    *,
    deals: int = DEFAULT_DEALS,
    effort: int = DEFAULT_EFFORT,
    seed: int | None = None,
    workers: int = 1,
    out: FilePath | None = None,
    resume: bool = False,
    progress: Reporter | None = None,
    **options: Any,
) -> Gain:
    """Play against the agent with a search that asks it about some `effort` positions for each move.

    Without a `seed` one is drawn. `out` and `resume` are those of the match. `progress` is called with
    "measuring", and the share of that which is done.
    """
    rules = attacked_rules(agent, game, players, options)
    deals, effort = checked_deals(deals), checked_effort(effort)
    if seed is None:
        stored = read_plan(Running(out=out, resume=resume).resumed)
        seed = stored.seed ^ _OWN_DEALS if stored else drawn_seed()
    seed, agent = checked_seed(seed), with_version(agent)
    guide = _best_guide(agent, rules, deals, seed, workers)
    attacker = Attacker(agent, effort, guide)
    # The match notices a change in the agent, which is its field.
    name = f"search with effort {effort}" + (f", guided by a {type(guide).__name__}" if guide else "")
    entrant = replace(enter(attacker, name), fingerprint=name)
    try:
        return measured_gain(entrant, agent, rules, deals, seed, progress, workers, out=out, resume=resume)
    finally:
        attacker.close()


def attacked_rules(agent: AgentLike, game: str | None, players: int | None, options: dict[str, Any]) -> Rules:
    """Without a `game`, a policy's or a solution's own."""
    own = None if game else own_rules([agent], players)
    if own is None:
        return named_rules(game or USUAL_GAME, players, options)
    return Rules.from_options(own.game, own.players, own.options | options)


def _best_guide(agent: AgentLike, rules: Rules, deals: int, seed: int, workers: int) -> Agent | None:
    """A quick agent that clearly beats this one, if there is any, on deals that the attack does not meet.

    A search improves only on the move at hand. Guided by the agent itself, it would keep any bad habit that
    the agent makes up for at its next turn.
    """
    seed = stream_key(seed, "scouting") % 2**63
    quick: list[Agent] = [HeuristicAgent(), PolicyAgent(champion_network()), ChampionV2()]
    guides = [guide for guide in quick if covers(guide, rules)]
    bounds = [measured_gain(guide, agent, rules, deals, seed, None, workers).lower_bound for guide in guides]
    return guides[bounds.index(max(bounds))] if max(bounds) else None


def checked_deals(deals: int) -> int:
    return whole_number(deals, "deals", 2, MAX_DEALS)  # one deal gives no interval


def measured_gain(
    attacker: AgentLike | Entrant,
    agent: AgentLike,
    rules: Rules,
    deals: int,
    seed: int,
    progress: Reporter | None,
    workers: int = 1,
    **storing: Any,
) -> Gain:
    result = match(
        attacker,
        agent,
        rules,
        deals=deals,
        seed=seed ^ _OWN_DEALS,
        workers=workers,
        strict=True,  # a move made at random for a faulty bot would count as a weakness
        progress=(lambda done, total: progress("measuring", done / total)) if progress else None,
        **storing,
    )
    return Gain(result.margin, result.margin_ci95, max(0.0, result.margin_ci95[0]), deals, seed)
