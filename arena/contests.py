"""Each kind of contest: entering its agents, pairing them, and playing the plan."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from os import PathLike
from typing import Any

from fantan.agents.driver import Way
from fantan.agents.loading import AgentLike
from fantan.agents.outside.command import MOVE_TIME, START_TIME
from fantan.agents.versions import Versions
from fantan.arena.entrants.entrant import Entrant, enter
from fantan.arena.entrants.labels import Entry, labelled, require_clear_labels
from fantan.arena.execution.running import Running, run
from fantan.arena.execution.stored_plan import kept_versions
from fantan.arena.plan import MAX_AGENTS, Plan, Terms, require_distinct
from fantan.arena.results import Results
from fantan.arena.stats.sprt import FEWEST_DEALS
from fantan.arena.tally import PairedTally, RankedTally
from fantan.support.errors import InputError
from fantan.support.parsing import warn
from fantan.support.text import counted

Field = AgentLike | Sequence[AgentLike]
Label = str | Sequence[str | None] | None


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
    warn_of_idle_limits(terms, entrants)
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


def warn_of_idle_limits(terms: Terms, entrants: Sequence[Entrant]) -> None:
    """The limits on time are stored with every result, but only a program can be held to them."""
    users = [entrant for entrant in entrants if entrant.way is not Way.STATES]
    is_limited = (terms.move_time, terms.start_time) != (MOVE_TIME, START_TIME)
    if is_limited and users and not any(entrant.is_program for entrant in users):
        warn(
            f"move_time and start_time have no effect on {users[0].name}, which runs inside the match; "
            "enter it through cmd: to limit its time"
        )
