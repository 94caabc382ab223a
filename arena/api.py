"""Matches, tournaments and paired comparisons, from Python. docs/tournaments.md lists the options."""

import secrets
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from itertools import permutations
from os import PathLike
from typing import Any

from fantan.agents.loading import AgentLike
from fantan.agents.outside.command import MOVE_TIME, START_TIME
from fantan.agents.outside.process import BotFault
from fantan.agents.versions import Versions
from fantan.arena.entrants.entrant import Entrant, Kind, enter
from fantan.arena.entrants.games import USUAL_GAME, own_rules
from fantan.arena.entrants.labels import Entry, labelled, require_clear_labels
from fantan.arena.execution.running import Running, run
from fantan.arena.execution.stored_plan import kept_versions, read_plan
from fantan.arena.plan import DEFAULT_DEALS, MAX_AGENTS, Plan, Terms, require_distinct
from fantan.arena.results import Results
from fantan.arena.stats.sprt import FEWEST_DEALS, read_sprt
from fantan.arena.summaries import AgentSummary, Comparison, MatchResult
from fantan.arena.tally import PairedTally, RankedTally
from fantan.configs.named_rules import named_rules
from fantan.engine.chosen.reading import read_chosen_deals
from fantan.engine.options import OPTIONS, read_options
from fantan.engine.rng import checked_seed
from fantan.engine.rules import Rules, warn_of_idle_options
from fantan.support.errors import InputError
from fantan.support.parsing import fold, plain_number, warn, whole_number, with_known_keys
from fantan.support.text import counted

Field = AgentLike | Sequence[AgentLike]
Label = str | Sequence[str | None] | None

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
    terms, running = _read_options([agent, *_listed(field)], game, players, deals, seed, options)
    if sprt is not None:
        terms = replace(terms, sprt=read_sprt(sprt, alpha, beta))
    elif (alpha, beta) != (0.05, 0.05):
        warn("alpha and beta have no effect without sprt, whose error rates they are")
    results = run_match(agent, field, label, terms, running)
    return _whole(results).matches[0]


def tournament(
    agents: Iterable[AgentLike] | Mapping[str, AgentLike],
    game: str | Rules | None = None,
    players: int | None = None,
    deals: int | None = None,
    seed: int | str | None = None,
    *,
    mixed: bool = False,
    label: Label = None,
    **options: Any,
) -> Results:
    """A match for every ordered pair, and the ranking; with `mixed`, a different agent in each seat instead.

    `agents` is a list, or a mapping from the names to show. The options are those of `match`.
    """
    if isinstance(agents, str | PathLike) or not isinstance(agents, Iterable):
        raise InputError("give a tournament its agents as a list, as in ['heuristic', 'random']")
    entries = list(agents.items()) if isinstance(agents, Mapping) else [(None, agent) for agent in agents]
    terms, running = _read_options([agent for _, agent in entries], game, players, deals, seed, options)
    results = run_tournament(labelled(entries, label), replace(terms, mixed=mixed), running)
    warn_of_faults(results.agents)
    return results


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
    terms, running = _read_options([first, second, *_listed(field)], game, players, deals, seed, options)
    results = _whole(run_comparison(first, second, field, label, terms, running))
    assert results.comparison
    return results.comparison


def run_match(
    agent: AgentLike | Entrant, field: Field, label: Label, terms: Terms, running: Running
) -> Results:
    plan = _against_field([agent], field, label, terms, running)
    if terms.sprt and terms.deals < FEWEST_DEALS:
        warn(f"sprt decides nothing in under {FEWEST_DEALS} deals, and at most {terms.deals} are played")
    warn_of_idle_limits(plan)
    return run(plan, running)


def run_comparison(
    first: AgentLike, second: AgentLike, field: Field, label: Label, terms: Terms, running: Running
) -> Results:
    plan = _against_field([first, second], field, label, terms, running)
    warn_of_idle_limits(plan)
    return run(plan, running, PairedTally)


def _against_field(
    agents: list[AgentLike | Entrant], field: Field, label: Label, terms: Terms, running: Running
) -> Plan:
    """A match for each of the agents."""
    seats, others = terms.rules.players - 1, _listed(field)
    if not 1 <= len(others) <= seats:
        raise InputError(
            f"the field has {len(others):,} agents for {counted(seats, 'seat')}; "
            "give one for them all, or at most one for each"
        )
    entries = labelled([(None, agent) for agent in (*agents, *others)], label)
    versions = kept_versions(running.resumed, entries)
    entrants = tuple(enter(agent, name, versions) for name, agent in entries)
    require_clear_labels(entries, entrants)
    in_field = range(len(agents), len(entrants))
    return Plan(terms, entrants, tuple((agent, *in_field) for agent in range(len(agents))))


def _listed(field: Any) -> list[AgentLike]:
    return list(field) if isinstance(field, list | tuple) and not hasattr(field, "act") else [field]


def run_tournament(entries: Sequence[Entry], terms: Terms, running: Running) -> Results:
    if len(entries) < 2:
        raise InputError("a tournament needs at least two agents, such as heuristic and random")
    entrants = enter_all(entries, kept_versions(running.resumed, entries))
    everyone, players = tuple(range(len(entrants))), terms.rules.players
    if terms.mixed and len(entrants) < players:
        raise InputError(
            f"mixed tables need a different agent for each of {players} seats, and {len(entrants)} are "
            "entered; enter more, or lower --players"
        )
    plan = Plan(terms, entrants, (everyone,) if terms.mixed else tuple(permutations(everyone, 2)))
    warn_of_idle_limits(plan)
    return run(plan, running, RankedTally)


def enter_all(entries: Sequence[Entry], versions: Versions | None = None) -> tuple[Entrant, ...]:
    if len(entries) > MAX_AGENTS:
        raise InputError(f"a tournament takes at most {MAX_AGENTS} agents, not {len(entries):,}")
    entrants: list[Entrant] = []
    for place, (name, agent) in enumerate(entries, 1):
        entrant = enter(agent, name, versions)
        if (
            not name
            and not isinstance(agent, str | PathLike)
            and any(other.name == entrant.name for other in entrants)
        ):
            entrant = replace(entrant, name=f"{entrant.name} {place}")  # two objects of one class
        entrants.append(entrant)
    require_clear_labels(entries, entrants)
    require_distinct(entrants)
    return tuple(entrants)


def _read_options(
    agents: Sequence[object],
    game: str | Rules | None,
    players: int | None,
    deals: int | None,
    seed: object,
    options: dict[str, Any],
) -> tuple[Terms, Running]:
    terms, how, changes = split_options(
        options, ("deals_from", "fresh_deals", "per_deal", *LIMITS), RUNNING, OPTIONS
    )
    running = Running(**how)
    source = None if game is None or isinstance(game, Rules) else str(game)
    rules = _rules(unnamed_game(agents, players, running) if game is None else game, players, changes)
    return settled_terms(rules, running, deals=deals, seed=seed, source=source, **terms), running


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
    **others: Any,
) -> Terms:
    """A resumed run keeps the seed and the number of deals that are not given. A new one draws its seed."""
    stored = read_plan(running.resumed)
    chosen = None if deals_from is None else read_chosen_deals(deals_from, rules, distinct=True)
    if deals is None:
        deals = stored.deals if stored else usual_deals if chosen is None else len(chosen)
    if seed is None or is_secret(seed):
        seed = stored.seed if stored else drawn_seed()
    return Terms(rules, deals, _read_seed(seed), deals_from=chosen, **others)


def drawn_seed() -> int:
    return secrets.randbits(_SEED_BITS)


def _rules(game: str | Rules, players: int | None, changes: dict[str, Any]) -> Rules:
    if not isinstance(game, Rules):
        return named_rules(game, players, changes)
    options = {name: value for name, value in game.items() if name in OPTIONS} | changes
    rules = Rules.from_options(game.game, game.players if players is None else players, options)
    warn_of_idle_options(rules, read_options(game.game, changes))
    return rules


def _read_seed(seed: object) -> int:
    if not isinstance(seed, str):
        return checked_seed(seed)
    return whole_number(plain_number(seed, "seed", is_whole=True), "seed", 0, (1 << 128) - 1)


def is_secret(seed: object) -> bool:
    return isinstance(seed, str) and fold(seed) == SECRET


def warn_of_idle_limits(plan: Plan) -> None:
    """The limits on time are stored with every result, but only a program can be held to them."""
    if (plan.terms.move_time, plan.terms.start_time) != (MOVE_TIME, START_TIME):
        users = [
            it for it in plan.entrants if it.kind in (Kind.USER_MOVES, Kind.USER_BATCHES, Kind.USER_TEXT)
        ]
        if users and not any(entrant.is_program for entrant in users):
            warn(
                f"move_time and start_time have no effect on {users[0].name}, which runs inside the match; "
                "enter it through cmd: to limit its time"
            )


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
