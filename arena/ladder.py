"""The standard ladder: fixed games, deals and opponents, so that two people's numbers can be compared."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from fantan.agents.loading import AgentLike
from fantan.arena.api import LIMITS, RUNNING, split_options, warn_of_faults
from fantan.arena.contests import warn_of_idle_limits
from fantan.arena.entrants.entrant import enter
from fantan.arena.execution.running import Running, check_paths, open_workers, run
from fantan.arena.execution.stored_plan import PLAN_FILE, kept_versions, plan_to_store, require_same_agent
from fantan.arena.plan import Plan, Terms
from fantan.arena.results import Ladder, with_saved_reports
from fantan.engine.options import ALIASES
from fantan.engine.rules import Rules
from fantan.support.errors import InputError
from fantan.support.files import clear_partials
from fantan.support.locks import holding
from fantan.support.parsing import choose, switch

T = TypeVar("T")

# Published numbers rest on all of this, so any change makes a new version.
VERSION = "v1"  # unless another is asked for, so that quoted figures stay comparable
SEED = 7_052_001
FIELDS = {
    "random": "random-v1",
    "heuristic": "heuristic-v1",
    "pimc": "pimc-v1:worlds=16",
    "champion": "champion-v1",
}
LONG = 10  # times the deals, in the long ladder


class Rung(NamedTuple):
    game: str
    players: int
    deals: int  # against each field
    options: Mapping[str, Any] = {}  # spelt out, so that no preset can change them

    @property
    def rules(self) -> Rules:
        return Rules(self.game, self.players, **self.options)


RUNGS = {
    "femkamp": Rung("femkamp", 4, 100),
    "fan_tan": Rung("fan_tan", 4, 200),
    "sjuan": Rung("sjuan", 4, 200),
    "free_fan_tan": Rung("free_fan_tan", 4, 200),
    "domino_fan_tan": Rung("domino_fan_tan", 2, 400),
}
_HEARTS = {
    "card_points": {"H": 1, "QS": 13},
    "no_lead": "H",
    "no_lead_until": "broken",
    "opening": "2C",
    "sweep": "others",
}
_RISTISEISKA = {"opening": "7C", "stuck": "ask", "extra_turn": True, "row_order": "six_first"}
_ADDED_IN_V2 = {
    "hearts": Rung("tricks", 4, 200, _HEARTS),
    "ristiseiska": Rung("sjuan", 4, 200, _RISTISEISKA),
    "badam_satti": Rung("sjuan", 4, 200, {"opening": "7H", "scoring": "pips"}),
    "swedish_sjuan": Rung("sjuan", 6, 200, {"scoring": "pot"}),
}


class Version(NamedTuple):
    rungs: dict[str, Rung]
    fields: dict[str, str]


VERSIONS = {
    "v1": Version(RUNGS, FIELDS),
    "v2": Version(RUNGS | _ADDED_IN_V2, FIELDS | {"champion": "champion-v2"}),
}


def ladder(
    agent: AgentLike,
    games: str | Sequence[str] = (),
    fields: str | Sequence[str] = (),
    *,
    long: bool = False,
    version: str | int = VERSION,
    **options: Any,
) -> Ladder:
    """Play the standard ladder, or only its matches of these games and against these fields.

    `long` plays ten times the deals. `options` are those of `match` that leave the games as they are.
    """
    limits, running = split_options(options, LIMITS, [name for name in RUNNING if name != "records"])
    result = run_ladder(agent, games, fields, switch(long, "long"), version, limits, Running(**running))
    warn_of_faults([result.summary()])
    return result


def run_ladder(
    agent: AgentLike,
    games: str | Sequence[str],
    fields: str | Sequence[str],
    long: bool,
    version: str | int,
    limits: dict[str, Any],
    running: Running,
) -> Ladder:
    """`limits` are those on faulty bots: the only terms that are not fixed."""
    version = choose(str(version), VERSIONS, "version of the ladder", {name[1:]: name for name in VERSIONS})
    known = VERSIONS[version]
    rungs = _chosen(games, VERSIONS["v2"].rungs if games else known.rungs, "game", ALIASES)
    if later := [name for name in rungs if name not in known.rungs]:
        raise InputError(f"{later[0]} is in version 2 of the ladder; add --version 2")
    opponents = _chosen(fields, known.fields, "field", {full: short for short, full in known.fields.items()})
    versions = kept_versions(running.resumed and _first_begun(running.resumed), [(None, agent)])
    entrant, times = enter(agent, versions=versions), LONG if long else 1
    pairs = [(entrant, enter(name)) for name in opponents.values()]
    plans = [
        Plan(Terms(rung.rules, times * rung.deals, SEED, source=name, **limits), pair, ((0, 1),))
        for name, rung in rungs.items()
        for pair in pairs
    ]
    check_paths(running, [entrant])
    _in_own_folders(running, plans)  # so that a refusal makes no folder
    warn_of_idle_limits(plans[0].terms, [entrant])
    steps, done, total = [], 0, sum(plan.terms.deals for plan in plans)
    with open_workers(running, [entrant]) as workers, ExitStack() as stack:
        if running.out is not None:
            stack.enter_context(holding(Path(running.out)))
            clear_partials(Path(running.out))
        for plan, own in zip(plans, _in_own_folders(running, plans), strict=True):
            progress = running.progress and _shifted(running.progress, done, total)
            steps.append(run(plan, replace(own, progress=progress, outputs=()), workers=workers))
            done += plan.terms.deals
        unsaved = next((step.unsaved for step in steps if step.unsaved), "")
        result = Ladder(f"{version}-long" if long else version, tuple(steps), unsaved)
        return result if running.out is None else with_saved_reports(result, Path(running.out))


def _chosen(
    names: str | Sequence[str], known: dict[str, T], what: str, aliases: Mapping[str, str]
) -> dict[str, T]:
    """The named entries, in the ladder's order; all of them if none is named."""
    listed = [names] if isinstance(names, str) else names
    wanted = {choose(name, known, f"{what} of the ladder", aliases) for name in listed} or known
    return {name: value for name, value in known.items() if name in wanted}


def _in_own_folders(running: Running, plans: Sequence[Plan]) -> list[Running]:
    """How to play each match, once the ladder's folder has been checked."""
    if running.out is None:
        return [running] * len(plans)
    root = Path(running.out)
    begun = _first_begun(root)
    if begun and not running.resume:
        raise InputError(f"{root} already holds a run; add --resume to go on with it, or name another")
    if not begun:
        plan_to_store(root, plans[0], running.resume)
    runnings = []
    for plan in plans:
        folder = root / f"{plan.terms.source}-{plan.entrants[1].name.partition(':')[0]}"
        plan_to_store(folder, plan, folder.exists())
        runnings.append(replace(running, out=folder, resume=folder.exists()))
    if begun:  # also when other games are asked for this time
        require_same_agent(begun, plans[0].entrants[0])
    return runnings


def _first_begun(root: Path) -> Path | None:
    """The folder of one of the ladder's matches, which all have the same agent."""
    return min((plan.parent for plan in root.glob(f"*-v*/{PLAN_FILE}")), default=None)


def _shifted(progress: Callable[[int, int], None], before: int, total: int) -> Callable[[int, int], None]:
    return lambda done, _: progress(before + done, total)
