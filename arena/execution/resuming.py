"""Whether a plan may go on from a stored one: it may add deals, and a tournament may add entrants."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from typing import Any

from fantan.arena.entrants.entrant import Entrant
from fantan.arena.execution.changes import MOVE_THE_LOG, Begun, as_begun, changed_files
from fantan.arena.plan import Lineup, Plan, Terms
from fantan.engine.rules import every_option
from fantan.support.errors import quoted

Stored = Mapping[str, Any]  # a folder's plan, as `read_plan` gives it


def stored_terms(terms: Terms) -> dict[str, Any]:
    return terms.to_dict() | {"sprt": terms.sprt and vars(terms.sprt)}


def differences(stored: Stored, plan: Plan) -> Iterator[str]:
    """What stands in the way, the plainest first."""
    asked = stored_terms(plan.terms)
    terms = {key: now for key, now in asked.items() if key not in ("rules", "deals", "deals_from")}
    yield from _other_values(stored, terms)
    if stored["rules"].game == plan.terms.rules.game:  # every option, since a plan leaves some out
        yield from _other_values(every_option(stored["rules"]), every_option(plan.terms.rules))
    if "deals_from" in stored and "deals_from" in asked:
        if stored["deals_from"] != asked["deals_from"]:
            yield "the deals of --deals-from have changed, as their fingerprint shows"
    elif "deals_from" in stored or "deals_from" in asked:
        yield f"it was begun {'with' if 'deals_from' in stored else 'without'} --deals-from"
    yield from _other_entrants(stored, plan)
    if stored["deals"] > asked["deals"]:
        yield f"it has {stored['deals']:,} deals, and deals can only be added"


def _other_values(was: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    for key, value in now.items():
        if was.get(key) != value:
            yield f"{key} was {quoted(was.get(key), 200)} and is now {quoted(value, 200)}"


def _other_entrants(stored: Stored, plan: Plan) -> Iterator[str]:
    was, now = [agent["name"] for agent in stored["agents"]], [entrant.name for entrant in plan.entrants]
    late = [name for name in now if name not in was] if set(was) <= set(now) else []
    if late and plan.terms.mixed:
        yield f"{quoted(late[0], 200)} cannot enter late under --mixed, where it would change every table"
    elif not (_are_all_pairs(stored["lineups"], len(was)) and _are_all_pairs(plan.lineups, len(now))):
        yield from changed_agents(stored["agents"], plan.entrants)
        if was == now and stored["lineups"] != list(plan.lineups):
            yield "it was begun by another command"
    elif late and plan.terms.fresh_deals:
        yield (
            f"{quoted(late[0], 200)} cannot enter late under --fresh-deals, "
            "where it would change the cards of the other matches"
        )
    elif plan.terms.fresh_deals or not set(was) <= set(now) or len(set(was)) < len(was):
        yield from changed_agents(stored["agents"], plan.entrants)
    else:
        yield from changed_agents(stored["agents"], [plan.entrants[now.index(name)] for name in was])


def changed_agents(agents: Sequence[Begun], entrants: Sequence[Entrant]) -> Iterator[str]:
    names = [agent["name"] for agent in agents]
    if names != [entrant.name for entrant in entrants]:
        yield f"the agents were {quoted(names, 400)}"
        return
    for begun, entrant in zip(agents, entrants, strict=True):
        if changed_files(begun, entrant) is None:
            change = f"the agent {quoted(entrant.name, 200)} has changed, as its fingerprint shows"
            if "recipe" not in begun and len(entrant.arguments.whole_files) > 1:
                change += f". Is one of the files that it names new? {MOVE_THE_LOG}"
            yield change


def carried_on(stored: Stored, plan: Plan) -> tuple[list[Begun], list[Lineup]]:
    """The plan's agents as they were begun, and its lineups in the order that numbers the stored blocks.

    A late entrant's lineups come last, so no block has to move.
    """
    if not _are_all_pairs(plan.lineups, len(plan.entrants)):
        return stored["agents"], stored["lineups"]
    begun = {agent["name"]: agent for agent in stored["agents"]}
    place = {entrant.name: index for index, entrant in enumerate(plan.entrants)}
    moved = [place[name] for name in begun]
    earlier = [tuple(moved[index] for index in lineup) for lineup in stored["lineups"]]
    agents = [begun.get(entrant.name) or as_begun(entrant) for entrant in plan.entrants]
    return agents, list(dict.fromkeys([*earlier, *plan.lineups]))


def _are_all_pairs(lineups: Sequence[Lineup], agents: int) -> bool:
    """Whether these are a tournament's matches."""
    return len(lineups) == agents * (agents - 1) and sorted(lineups) == list(permutations(range(agents), 2))
