"""An --out folder's plan, and whether another may go on from it: with more deals, or with late entrants."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from fantan.agents.versions import Versions, begun_versions, plain_name, warn_of_older
from fantan.arena.entrants.entrant import Entrant
from fantan.arena.entrants.fingerprints import Fingerprint, change_since, stored_form
from fantan.arena.entrants.labels import Entry
from fantan.arena.plan import Lineup, Plan, Terms
from fantan.engine.rules import Rules, every_option
from fantan.support.errors import quoted
from fantan.support.resuming import Place, differences, read_description

FORMAT = 2
PLAN_FILE = "plan.json"


@dataclass(frozen=True)
class StoredPlan:
    rules: Rules
    seed: int
    deals: int
    terms: dict[str, Any]  # all of them, as JSON values
    agents: list[Fingerprint]  # each as it was when it first played
    lineups: list[Lineup]  # in the order that numbers the stored blocks

    def to_json(self) -> str:
        described = {"format": FORMAT, **self.terms, "agents": self.agents, "lineups": self.lineups}
        return json.dumps(described, indent=2) + "\n"


def place_of(folder: Path) -> Place:
    return Place("match or tournament", folder, folder / PLAN_FILE)


def read_plan(folder: Path | None) -> StoredPlan | None:
    """None unless a run has begun there."""
    if folder is None or not (folder / PLAN_FILE).exists():
        return None
    return read_description(folder / PLAN_FILE, FORMAT, _parse, remedy="name a new folder")


def _parse(stored: dict[str, Any]) -> StoredPlan:
    return StoredPlan(
        Rules.from_options(stored["game"], stored["players"], dict(stored["rules"])),
        int(stored["seed"]),
        int(stored["deals"]),
        {key: value for key, value in stored.items() if key not in ("format", "agents", "lineups")},
        [_parse_agent(agent) for agent in stored["agents"]],
        [tuple(map(int, lineup)) for lineup in stored["lineups"]],
    )


def _parse_agent(stored: dict[str, Any]) -> Fingerprint:
    checked = {"name": str(stored["name"]), "fingerprint": str(stored["fingerprint"])}
    return stored | checked | ({"files": dict(stored["files"])} if "recipe" in stored else {})


def plan_to_store(folder: Path, plan: Plan, resume: bool) -> StoredPlan:
    """Raise unless the plan may be played into this folder. Changes nothing."""
    place = place_of(folder)
    if stored := read_plan(folder) if place.check(resume) else None:
        place.require_same(_differences(stored, plan))
        agents, lineups = _with_late_entrants(stored, plan)
    else:
        agents, lineups = [stored_form(entrant) for entrant in plan.entrants], list(plan.lineups)
    return StoredPlan(
        plan.terms.rules, plan.terms.seed, plan.terms.deals, _plain(plan.terms), agents, lineups
    )


def require_same_agent(folder: Path, entrant: Entrant) -> None:
    """Raise unless this is the first agent of the run in the folder."""
    if stored := read_plan(folder):
        place_of(folder).require_same(_changed_agents(stored.agents[:1], [entrant]))


def kept_versions(folder: Path | None, entries: Sequence[Entry]) -> Versions:
    """What the entries' plain names stood for when the run in this folder began, if there is one."""
    if (stored := read_plan(folder)) is None:
        return {}
    prints = {agent["name"]: agent["fingerprint"] for agent in stored.agents}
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
    """What stands in the way, the plainest first."""
    apart = dict.fromkeys(("rules", "deals"))
    yield from differences(stored.terms | apart, _plain(plan.terms) | apart)
    if stored.rules.game == plan.terms.rules.game:  # every option, since a plan leaves some out
        yield from differences(every_option(stored.rules), every_option(plan.terms.rules))
    yield from _other_entrants(stored, plan)
    if stored.deals > plan.terms.deals:
        yield f"it has {stored.deals:,} deals, and deals can only be added"


def _other_entrants(stored: StoredPlan, plan: Plan) -> Iterator[str]:
    """A tournament's agents may come in another order, and with late entrants, if no game changes by it."""
    was, now = [agent["name"] for agent in stored.agents], [entrant.name for entrant in plan.entrants]
    terms, has_all = plan.terms, set(was) <= set(now) and len(set(was)) == len(was)
    is_tournament = _are_all_pairs(stored.lineups, len(was)) and _are_all_pairs(plan.lineups, len(now))
    late = [name for name in now if has_all and name not in was]
    if late and (terms.mixed or (is_tournament and terms.fresh_deals)):
        flag = "--mixed" if terms.mixed else "--fresh-deals"
        yield f"{quoted(late[0], 200)} cannot enter late under {flag}, where it would change the other games"
    elif is_tournament and has_all and not terms.fresh_deals:
        yield from _changed_agents(stored.agents, [plan.entrants[now.index(name)] for name in was])
    else:
        yield from _changed_agents(stored.agents, plan.entrants)
        if was == now and not is_tournament and stored.lineups != list(plan.lineups):
            yield "it was begun by another command"


def _changed_agents(agents: Sequence[Fingerprint], entrants: Sequence[Entrant]) -> Iterator[str]:
    names = [agent["name"] for agent in agents]
    if names != [entrant.name for entrant in entrants]:
        yield f"the agents were {quoted(names, 400)}"
        return
    for stored, entrant in zip(agents, entrants, strict=True):
        if change := change_since(stored, entrant):
            yield f"the agent {quoted(entrant.name, 200)} has changed: {change}"


def _with_late_entrants(stored: StoredPlan, plan: Plan) -> tuple[list[Fingerprint], list[Lineup]]:
    """A late entrant's lineups come last, so no block has to move."""
    if not _are_all_pairs(plan.lineups, len(plan.entrants)):
        return stored.agents, stored.lineups
    known = {agent["name"]: agent for agent in stored.agents}
    place = {entrant.name: index for index, entrant in enumerate(plan.entrants)}
    moved = [place[name] for name in known]
    earlier = [tuple(moved[index] for index in lineup) for lineup in stored.lineups]
    agents = [known.get(entrant.name) or stored_form(entrant) for entrant in plan.entrants]
    return agents, list(dict.fromkeys([*earlier, *plan.lineups]))


def _are_all_pairs(lineups: Sequence[Lineup], agents: int) -> bool:
    """Whether these are a tournament's matches."""
    return len(lineups) == agents * (agents - 1) and sorted(lineups) == list(permutations(range(agents), 2))
