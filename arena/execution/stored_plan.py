"""An --out folder's plan, and whether another may go on from it: with more deals, or with other entrants."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from fantan.agents.versions import Versions, begun_versions, plain_name, warn_of_older
from fantan.arena.entrants.entrant import Entrant
from fantan.arena.entrants.fingerprints import Fingerprint, change_since, stored_form
from fantan.arena.entrants.labels import Entry
from fantan.arena.plan import Lineup, Plan, Terms
from fantan.arena.summaries import Changes
from fantan.engine.rules import Rules, every_option
from fantan.support.errors import quoted
from fantan.support.resuming import Description, Place, differences, read_description

FORMAT = 3
PLAN_FILE = "plan.json"
_NOT_TERMS = ("is_tournament", "agents", "entered", "entered_before", "dealt_by_number", "lineups")


@dataclass(frozen=True)
class StoredPlan:
    """`agents` and `lineups` only grow, so no stored block ever has to move."""

    rules: Rules
    seed: int
    deals: int
    terms: dict[str, Any]  # all of them, as JSON values
    is_tournament: bool
    agents: list[Fingerprint]  # each version of each agent, as it was when it first played
    lineups: list[Lineup]  # of `agents`, in the order that numbers the stored blocks
    entered: list[int]  # the `agents` that take part now, in the entrants' order
    entered_before: list[int]  # and those that did before they last changed
    dealt_by_number: int = 0  # so many lineups, of earlier formats, have fresh deals that go by their number

    def to_json(self) -> str:
        described = {"format": FORMAT, **self.terms, **{key: getattr(self, key) for key in _NOT_TERMS}}
        return json.dumps(described, indent=2) + "\n"

    @property
    def entrants(self) -> list[Fingerprint]:
        return [self.agents[index] for index in self.entered]

    @property
    def changes(self) -> Changes:
        was, now = ({self.agents[at]["name"]: at for at in it} for it in (self.entered_before, self.entered))
        return Changes(
            changed=tuple(name for name in now if was.get(name, now[name]) != now[name]),
            joined=tuple(name for name in now if name not in was),
            withdrawn=tuple(name for name in was if name not in now),
        )

    def index_of(self, entrant: Entrant) -> int | None:
        """Where among `agents` this very version of it is, if it has been entered before."""
        for index in (*self.entered, *range(len(self.agents))):
            if self.agents[index]["name"] == entrant.name and not change_since(self.agents[index], entrant):
                return index
        return None


def place_of(folder: Path) -> Place:
    return Place("match or tournament", folder, folder / PLAN_FILE)


def read_plan(folder: Path | None) -> StoredPlan | None:
    """None unless a run has begun there."""
    if folder is None or not (folder / PLAN_FILE).exists():
        return None
    return read_description(folder / PLAN_FILE, FORMAT, _parse, {2: _from_format_2}, "name a new folder")


def _from_format_2(stored: Description) -> Description:
    everyone, lineups = list(range(len(stored["agents"]))), stored["lineups"]
    are_all_pairs = len(lineups) == len(everyone) * (len(everyone) - 1) and sorted(lineups) == [
        list(pair) for pair in permutations(everyone, 2)
    ]
    return stored | {
        "is_tournament": stored["mixed"] or are_all_pairs,
        "entered": everyone,
        "entered_before": everyone,
        "dealt_by_number": len(lineups),
    }


def _parse(stored: Description) -> StoredPlan:
    indices = range(len(stored["agents"]))
    return StoredPlan(
        Rules.from_options(stored["game"], stored["players"], dict(stored["rules"])),
        int(stored["seed"]),
        int(stored["deals"]),
        {key: value for key, value in stored.items() if key not in ("format", *_NOT_TERMS)},
        bool(stored["is_tournament"]),
        [_parse_agent(agent) for agent in stored["agents"]],
        [tuple(indices[index] for index in lineup) for lineup in stored["lineups"]],
        [indices[index] for index in stored["entered"]],
        [indices[index] for index in stored["entered_before"]],
        int(stored["dealt_by_number"]),
    )


def _parse_agent(stored: dict[str, Any]) -> Fingerprint:
    checked = {"name": str(stored["name"]), "fingerprint": str(stored["fingerprint"])}
    return stored | checked | ({"files": dict(stored["files"])} if "recipe" in stored else {})


def plan_to_store(folder: Path, plan: Plan, resume: bool) -> StoredPlan:
    """Raise unless the plan may be played into this folder. Changes nothing."""
    place, terms = place_of(folder), plan.terms
    if stored := read_plan(folder) if place.check(resume) else None:
        place.require_same(_differences(stored, plan))
        stored = replace(stored, deals=terms.deals, terms=_plain(terms))
        return _with_entrants(stored, plan) if plan.is_tournament else stored
    everyone = list(range(len(plan.entrants)))
    return StoredPlan(
        terms.rules,
        terms.seed,
        terms.deals,
        _plain(terms),
        plan.is_tournament,
        [stored_form(entrant) for entrant in plan.entrants],
        list(plan.lineups),
        entered=everyone,
        entered_before=everyone,
    )


def require_same_agent(folder: Path, entrant: Entrant) -> None:
    """Raise unless this is the first agent of the run in the folder."""
    if stored := read_plan(folder):
        place_of(folder).require_same(_changed_agents(stored.entrants[:1], [entrant]))


def kept_versions(folder: Path | None, entries: Sequence[Entry]) -> Versions:
    """What the entries' plain names stood for when the run in this folder began, if there is one."""
    if (stored := read_plan(folder)) is None:
        return {}
    prints = {agent["name"]: agent["fingerprint"] for agent in (*stored.agents, *stored.entrants)}
    named = [(name or fspath(it).strip(), it) for name, it in entries if isinstance(it, str | PathLike)]
    places = [(agent, prints[name]) for name, agent in named if name in prints]
    versions = begun_versions(places)
    warn_of_older((agent for _, agent in named), versions)
    # A policy's path may have become the name of a built-in agent since.
    paths = [plain_name(agent) for agent, fingerprint in places if fingerprint.startswith("sha256:")]
    return {**versions, **{name: f"./{name}" for name in paths if name and Path(name).exists()}}


def _plain(terms: Terms) -> dict[str, Any]:
    return terms.to_dict() | {"sprt": terms.sprt and vars(terms.sprt)}


def _differences(stored: StoredPlan, plan: Plan) -> Iterator[str]:
    """What stands in the way, the plainest first. Only a tournament's agents may change."""
    apart = dict.fromkeys(("rules", "deals"))
    yield from differences(stored.terms | apart, _plain(plan.terms) | apart)
    if stored.rules.game == plan.terms.rules.game:  # every option, since a plan leaves some out
        yield from differences(every_option(stored.rules), every_option(plan.terms.rules))
    if not (stored.is_tournament and plan.is_tournament):
        yield from _changed_agents(stored.entrants, plan.entrants)
        if stored.is_tournament or plan.is_tournament or stored.lineups[0] != plan.lineups[0]:
            yield "it was begun by another command"
    if stored.deals > plan.terms.deals:
        yield f"it has {stored.deals:,} deals, and deals can only be added"


def _changed_agents(agents: Sequence[Fingerprint], entrants: Sequence[Entrant]) -> Iterator[str]:
    names = [agent["name"] for agent in agents]
    if names != [entrant.name for entrant in entrants]:
        yield f"the agents were {quoted(names, 400)}"
        return
    for stored, entrant in zip(agents, entrants, strict=True):
        if change := change_since(stored, entrant):
            yield f"the agent {quoted(entrant.name, 200)} has changed: {change}"


def _with_entrants(stored: StoredPlan, plan: Plan) -> StoredPlan:
    """An agent that is new or has changed is added, and so are its pairs."""
    agents, entered = list(stored.agents), []
    for entrant in plan.entrants:
        if (index := stored.index_of(entrant)) is None:
            index = len(agents)
            agents.append(stored_form(entrant))
        entered.append(index)
    pairs = () if plan.terms.mixed else permutations(entered, 2)
    return replace(
        stored,
        agents=agents,
        lineups=list(dict.fromkeys([*stored.lineups, *pairs])),
        entered=entered,
        entered_before=stored.entered_before if set(entered) == set(stored.entered) else stored.entered,
    )
