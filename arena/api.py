"""Matches, tournaments and paired comparisons, from Python. docs/tournaments.md lists the options."""

import secrets
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from os import PathLike
from typing import Any

from fantan.agents.loading import AgentLike
from fantan.agents.outside.process import BotFault
from fantan.arena.contests import (
    Field,
    Label,
    field_agents,
    run_comparison,
    run_match,
    run_tournament,
    usual_deals,
)
from fantan.arena.entrants.entrant import Entrant
from fantan.arena.entrants.folder import entries_in
from fantan.arena.entrants.games import USUAL_GAME, own_rules
from fantan.arena.entrants.labels import labelled
from fantan.arena.execution.running import Running
from fantan.arena.execution.stored_plan import read_plan
from fantan.arena.plan import DEFAULT_DEALS, Terms
from fantan.arena.results import Results
from fantan.arena.stats.sprt import read_sprt
from fantan.arena.summaries import AgentSummary, Check, Comparison, MatchResult
from fantan.configs.named_rules import named_rules
from fantan.engine.chosen.reading import read_chosen_deals
from fantan.engine.options import OPTIONS, read_options
from fantan.engine.rng import checked_seed
from fantan.engine.rules import Rules, warn_of_idle_options
from fantan.support.errors import InputError
from fantan.support.parsing import fold, switch, warn, whole_number, with_known_keys
from fantan.support.text import FilePath

LIMITS = ("move_time", "start_time", "restarts")
RUNNING = tuple(field.name for field in fields(Running) if field.name not in ("inputs", "outputs"))
SECRET = "secret"
_SEED_BITS = 53  # any reader of JSON keeps such a number exact


def match(
    agent: AgentLike | Entrant,
    field: Field,
    game: str | Rules | None = None,
    players: int | None = None,
    deals: int | None = None,
    seed: int | str | None = None,
    *,
    sprt: float | tuple[float, float] | None = None,
    alpha: float = 0.05,
    beta: float = 0.05,
    label: Label = None,
    **options: Any,
) -> MatchResult:
    """`agent` plays each deal once from every seat, against copies of `field`, or against a list of agents.

    Agents are names, objects, classes or functions, and `label` lists the names to show for them. `options`
    are rule options and `deals_from`, `fresh_deals`, `per_deal`, `workers`, `scheduler`, `strict`,
    `move_time`, `start_time`, `restarts`, `out`, `resume`, `records` and `progress`.
    With `sprt`, play stops once "better by that margin" is decided, and `deals` is the most to play.
    Without a `seed` one is drawn, and without a `game` a policy plays its own.
    """
    terms, running = _read_options([agent, *field_agents(field)], game, players, deals, seed, options)
    if sprt is not None:
        terms = replace(terms, sprt=read_sprt(sprt, alpha, beta))
    elif (alpha, beta) != (0.05, 0.05):
        warn("alpha and beta have no effect without sprt, whose error rates they are")
    results = run_match(agent, field, label, terms, running)
    return _whole(results).matches[0]


def tournament(
    agents: Iterable[AgentLike] | Mapping[str, AgentLike] = (),
    game: str | Rules | None = None,
    players: int | None = None,
    deals: int | None = None,
    seed: int | str | None = None,
    *,
    entries: FilePath | None = None,
    mixed: bool = False,
    label: Label = None,
    **options: Any,
) -> Results:
    """A match for every ordered pair, and the ranking; with `mixed`, a different agent in each seat instead.

    `agents` is a list, or a mapping from the names to show. `entries` is a folder of further ones, which are
    checked first. The options are those of `match`.
    """
    if isinstance(agents, str | PathLike) or not isinstance(agents, Iterable):
        raise InputError("give a tournament its agents as a list, as in ['heuristic', 'random']")
    named = list(agents.items()) if isinstance(agents, Mapping) else [(None, agent) for agent in agents]
    found = {} if entries is None else entries_in(entries)
    usual = usual_deals(len(named) + len(found)) if found and not switch(mixed, "mixed") else DEFAULT_DEALS
    table = [agent for _, agent in named], game, players, deals, seed
    terms, running = _read_options(*table, options, usual_deals=usual, has_entries=bool(found))
    results = run_tournament(labelled(named, label), found, replace(terms, mixed=mixed), running)
    warn_of_faults(results.agents)
    return results


def check(
    agents: AgentLike | Sequence[AgentLike],
    game: str | Rules | None = None,
    players: int | None = None,
    **options: Any,
) -> list[Check]:
    """Try each agent, or each entry of a folder, in a few games.

    `options` are rule options, `move_time` and `start_time`.
    """
    from fantan.arena.checking import check_agents, usual_rules

    limits, changes = split_options(options, ("move_time", "start_time"), OPTIONS)
    listed = field_agents(agents)
    rules = _rules(game or usual_rules(listed, players) or USUAL_GAME, players, changes)
    return list(check_agents(listed, Terms(rules, **limits)))


def compare(
    first: AgentLike,
    second: AgentLike,
    field: Field = "heuristic",
    game: str | Rules | None = None,
    players: int | None = None,
    deals: int | None = None,
    seed: int | str | None = None,
    *,
    label: Label = None,
    **options: Any,
) -> Comparison:
    """How much better `first` does than `second`, on the same deals against the same field."""
    terms, running = _read_options([first, second, *field_agents(field)], game, players, deals, seed, options)
    results = _whole(run_comparison(first, second, field, label, terms, running))
    assert results.comparison
    return results.comparison


def _read_options(
    agents: Sequence[object],
    game: str | Rules | None,
    players: int | None,
    deals: int | None,
    seed: object,
    options: dict[str, Any],
    **usual: Any,
) -> tuple[Terms, Running]:
    terms, how, changes = split_options(
        options, ("deals_from", "fresh_deals", "per_deal", *LIMITS), RUNNING, OPTIONS
    )
    running = Running(**how)
    source = None if game is None or isinstance(game, Rules) else str(game)
    rules = _rules(unnamed_game(agents, players, running) if game is None else game, players, changes)
    return settled_terms(rules, running, deals, seed, source=source, **usual, **terms), running


def unnamed_game(agents: Iterable[object], players: int | None, running: Running) -> Rules | str:
    """What is played if no game is named: that of the resumed run, or else the policies' own."""
    if stored := read_plan(running.resumed):
        return stored.rules
    return own_rules(agents, players) or USUAL_GAME


def settled_terms(
    rules: Rules,
    running: Running,
    deals: int | None = None,
    seed: object = None,
    deals_from: object = None,
    usual_deals: int = DEFAULT_DEALS,
    has_entries: bool = False,
    **others: Any,
) -> Terms:
    """A resumed run keeps the seed and the number of deals that are not given. A new one draws its seed."""
    stored = read_plan(running.resumed)
    chosen = None if deals_from is None else read_chosen_deals(deals_from, rules, distinct=True)
    if deals is None:
        deals = stored.deals if stored else usual_deals if chosen is None else len(chosen)
    if has_entries and chosen is None:  # or an entry that remembers cards would know the other hands
        others.setdefault("fresh_deals", stored.terms["fresh_deals"] if stored else True)
    if seed is None or is_secret(seed):
        seed = stored.seed if stored else drawn_seed()
    elif isinstance(seed, str):
        seed = whole_number(seed, "seed", 0, (1 << 128) - 1)
    return Terms(rules, deals, checked_seed(seed), deals_from=chosen, **others)


def drawn_seed() -> int:
    return secrets.randbits(_SEED_BITS)


def _rules(game: str | Rules, players: int | None, changes: dict[str, Any]) -> Rules:
    if not isinstance(game, Rules):
        return named_rules(game, players, changes)
    options = {name: value for name, value in game.items() if name in OPTIONS} | changes
    rules = Rules.from_options(game.game, game.players if players is None else players, options)
    warn_of_idle_options(rules, read_options(game.game, changes))
    return rules


def is_secret(seed: object) -> bool:
    return isinstance(seed, str) and fold(seed) == SECRET


def split_options(options: dict[str, Any], *groups: Collection[str]) -> list[dict[str, Any]]:
    """The keywords that belong to each group of names."""
    known = [name for group in groups for name in group]
    named = with_known_keys(options, known, "option")
    return [{name: value for name, value in named.items() if name in group} for group in groups]


def _whole(results: Results) -> Results:
    """A match with a retired entrant has no figure to return."""
    for agent in results.retired:
        raise BotFault(_faults_of(agent), max(agent.fault_kinds, key=agent.fault_kinds.__getitem__))
    warn_of_faults(results.agents, stacklevel=4)
    return results


def warn_of_faults(agents: Iterable[AgentSummary], stacklevel: int = 3) -> None:
    for agent in agents:
        if agent.faults:
            warnings.warn(_faults_of(agent), RuntimeWarning, stacklevel=stacklevel)


def _faults_of(agent: AgentSummary) -> str:
    outcome = "so it was retired, and has no result" if agent.retired else "and were made at random"
    return f"{agent.faults:,} moves of {agent.name} were faults, {outcome}. The first: {agent.first_fault}"
