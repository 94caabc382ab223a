"""The standard ladder: fixed games, deals and opponents, so that two people's numbers can be compared."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from fantan.arena.api import warn_of_faults
from fantan.arena.entrants import AgentLike, enter
from fantan.arena.plan import Plan, Terms
from fantan.arena.results import FORMAT, AgentSummary, Results, json_text, plain, versions
from fantan.arena.running import Running, open_workers, run
from fantan.arena.store import check_folder
from fantan.arena.tally import Tally
from fantan.engine.errors import InputError
from fantan.engine.files import write_atomically
from fantan.engine.names import choose
from fantan.engine.rules import ALIASES, Rules

# Published numbers rest on all of this, so any change makes a new version.
VERSION = "v1"
SEED = 7_052_001
OPPONENTS = ("random-v1", "heuristic-v1", "pimc-v1:worlds=16", "champion-v1")


class Rung(NamedTuple):
    players: int
    deals: tuple[int, ...]  # against each opponent


RUNGS = {
    "femkamp": Rung(4, (1_000, 1_000, 400, 400)),
    "fan_tan": Rung(4, (2_000, 2_000, 1_000, 1_000)),
    "sjuan": Rung(4, (2_000, 2_000, 500, 500)),
    "free_fan_tan": Rung(4, (2_000, 2_000, 500, 500)),
    "domino_fan_tan": Rung(2, (2_000, 2_000, 1_000, 1_000)),
}


@dataclass(frozen=True)
class Ladder:
    """One agent's results: a match for each game and opponent, in `steps`."""

    version: str
    steps: tuple[Results, ...]

    def summary(self) -> AgentSummary:
        """The agent's faults and time, over all its matches."""
        parts = [step.agents[0] for step in self.steps]
        kinds = sum((Counter(part.fault_kinds) for part in parts), Counter[str]())
        return replace(
            next((part for part in parts if part.faults), parts[0]),
            faults=kinds.total(),
            fault_kinds=dict(sorted(kinds.items())),
            seconds_per_move=sum(part.seconds_per_move for part in parts) / len(parts),
        )

    def to_dict(self) -> dict[str, Any]:
        """As `--json` writes it."""
        return {
            "format": FORMAT,
            "ladder": self.version,
            "agents": [plain(self.summary())],
            "versions": versions(),
            "matches": [step.terms.to_dict() | plain(step.matches[0]) for step in self.steps],
        }

    def save_json(self, path: str | PathLike[str]) -> None:
        write_atomically(path, json_text(self.to_dict()))

    def save_html(self, path: str | PathLike[str]) -> None:
        from fantan.arena.html_report import ladder_report

        write_atomically(path, ladder_report(self))

    def save_csv(self, path: str | PathLike[str]) -> None:
        from fantan.arena.csv_report import csv_report

        write_atomically(path, csv_report(self.steps))

    def __str__(self) -> str:
        from fantan.arena.terminal import as_text, print_ladder

        return as_text(print_ladder, self)


def ladder(
    agent: AgentLike, games: Sequence[str] = (), *, workers: int = 1, scheduler: str | None = None
) -> Ladder:
    """Play the standard ladder, or only its matches of these games."""
    result = run_ladder(agent, [games] if isinstance(games, str) else games, {}, Running(workers, scheduler))
    for step in result.steps:
        warn_of_faults(step)
    return result


def run_ladder(agent: AgentLike, games: Sequence[str], limits: dict[str, Any], running: Running) -> Ladder:
    """`limits` are those on faulty bots: the only terms that are not fixed."""
    chosen = {choose(game, RUNGS, "game of the ladder", ALIASES) for game in games} or set(RUNGS)
    entrant, opponents = enter(agent), [enter(name) for name in OPPONENTS]
    plans = [
        Plan(Terms(Rules(game, rung.players), deals, SEED, **limits), (entrant, opponent), ((0, 1),))
        for game, rung in RUNGS.items()
        for opponent, deals in zip(opponents, rung.deals, strict=True)
        if game in chosen
    ]
    runnings = [_in_own_folder(running, plan) for plan in plans]
    steps, done, total = [], 0, sum(plan.terms.deals for plan in plans)
    with open_workers(running, [entrant]) as workers:
        for plan, own in zip(plans, runnings, strict=True):
            progress = running.progress and _shifted(running.progress, done, total)
            steps.append(run(plan, replace(own, progress=progress), Tally(plan), workers))
            done += plan.terms.deals
    result = Ladder(VERSION, tuple(steps))
    if running.out is not None:
        result.save_json(Path(running.out, "result.json"))
        result.save_html(Path(running.out, "report.html"))
        result.save_csv(Path(running.out, "matches.csv"))
    return result


def _in_own_folder(running: Running, plan: Plan) -> Running:
    if running.out is None:
        return running
    root = Path(running.out)
    is_ladder = any(root.glob("*-v*/plan.json"))
    if is_ladder and not running.resume:
        raise InputError(f"{root} already holds a run; add --resume to go on with it, or name another")
    if not is_ladder:
        check_folder(root, plan, running.resume)
    folder = root / f"{plan.terms.rules.game}-{plan.entrants[1].name.partition(':')[0]}"
    check_folder(folder, plan, folder.exists())
    return replace(running, out=folder, resume=folder.exists())


def _shifted(progress: Callable[[int, int], None], before: int, total: int) -> Callable[[int, int], None]:
    return lambda done, _: progress(before + done, total)
