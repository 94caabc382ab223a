"""Each kind of contest: entering its agents, pairing them, and playing the plan."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from os import PathLike
from pathlib import Path
from typing import Any

from fantan.agents.driver import Way
from fantan.agents.loading import AgentLike
from fantan.agents.outside.command import MOVE_TIME, START_TIME
from fantan.agents.versions import Versions
from fantan.arena.entrants.entrant import Entrant, enter
from fantan.arena.entrants.labels import Entry, labelled, require_clear_labels
from fantan.arena.execution.running import Running, check_paths, run
from fantan.arena.execution.stored_plan import kept_versions, place_of, read_plan
from fantan.arena.plan import DEFAULT_DEALS, MAX_AGENTS, Plan, Terms, require_distinct
from fantan.arena.results import Results
from fantan.arena.stats.sprt import FEWEST_DEALS
from fantan.arena.summaries import Check
from fantan.arena.tally import PairedTally, RankedTally
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import warn
from fantan.support.text import counted

Field = AgentLike | Sequence[AgentLike]
Label = str | Sequence[str | None] | None

_USUAL_DEALS = (DEFAULT_DEALS, 300, 100, 50, 20)
_DEALS_IN_ALL = 20_000


def run_match(
    agent: AgentLike | Entrant, field: Field, label: Label, terms: Terms, running: Running
) -> Results:
    plan = _against_field([agent], field, label, terms, running)
    if terms.sprt and terms.deals < FEWEST_DEALS:
        warn(f"sprt decides nothing in under {FEWEST_DEALS} deals, and at most {terms.deals} are played")
    return run(plan, running)


def run_comparison(
    first: AgentLike, second: AgentLike, field: Field, label: Label, terms: Terms, running: Running
) -> Results:
    return run(_against_field([first, second], field, label, terms, running), running, PairedTally)


def _against_field(
    agents: list[AgentLike | Entrant], field: Field, label: Label, terms: Terms, running: Running
) -> Plan:
    """A match for each of the agents."""
    seats, others = terms.rules.players - 1, field_agents(field)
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
    warn_of_idle_limits(terms, entrants)
    return Plan(terms, entrants, tuple((agent, *in_field) for agent in range(len(agents))))


def field_agents(field: Any) -> list[AgentLike]:
    return list(field) if isinstance(field, list | tuple) and not hasattr(field, "act") else [field]


def run_tournament(
    named: Sequence[Entry], entries: Mapping[str, Path], terms: Terms, running: Running
) -> Results:
    """Of the agents that are named, and those of a folder's entries that pass their check."""
    count, fewest = len(named) + len(entries), terms.rules.players if terms.mixed else 2
    if count < 2:
        raise InputError("a tournament needs at least two agents, such as heuristic and random, or --entries")
    _require_room(count)
    entrants = enter_all(named, kept_versions(running.resumed, named))
    if count < fewest:
        raise InputError(
            f"mixed tables need a different agent for each of {fewest} seats, and {count} are "
            "entered; enter more, or lower --players"
        )
    failed: list[Check] = []
    if entries:
        from fantan.arena.checking import checked_entries  # only now, since pydantic takes a while to load

        for name in entries.keys() & {entrant.name for entrant in entrants}:
            raise InputError(f"{quoted(name, 200)} is also an entry's name; give the agent a --label")
        running = replace(running, inputs=(*running.inputs, *entries.values()))
        check_paths(running, entrants)  # these refusals need not wait for the entries' checks
        if running.out is not None:
            place_of(Path(running.out)).check(running.resume)
        passed, failed = checked_entries(entries, terms, read_plan(running.resumed))
        entrants += tuple(passed)
    if len(entrants) < fewest:
        return Results(terms, (), (), failed=tuple(failed))
    everyone = tuple(range(len(entrants)))
    lineups = (everyone,) if terms.mixed else tuple(permutations(everyone, 2))
    warn_of_idle_limits(terms, entrants)
    return run(Plan(terms, entrants, lineups, is_tournament=True), running, RankedTally, failed=failed)


def usual_deals(agents: int) -> int:
    """For a match of each ordered pair of a folder's entries, so that a class's contest takes minutes."""
    matches = agents * (agents - 1)
    return next((deals for deals in _USUAL_DEALS if deals * matches <= _DEALS_IN_ALL), _USUAL_DEALS[-1])


def _require_room(agents: int) -> None:
    if agents > MAX_AGENTS:
        raise InputError(f"a tournament takes at most {MAX_AGENTS} agents, not {agents:,}")


def enter_all(entries: Sequence[Entry], versions: Versions | None = None) -> tuple[Entrant, ...]:
    _require_room(len(entries))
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


def warn_of_idle_limits(terms: Terms, entrants: Sequence[Entrant]) -> None:
    """The limits on time are stored with every result, but only a process can be held to them."""
    users = [entrant for entrant in entrants if entrant.way is not Way.STATES]
    is_limited = (terms.move_time, terms.start_time) != (MOVE_TIME, START_TIME)
    if is_limited and users and not any(entrant.has_own_process for entrant in users):
        warn(
            f"move_time and start_time have no effect on {users[0].name}, which runs inside the match; "
            "enter it through cmd: to limit its time"
        )
