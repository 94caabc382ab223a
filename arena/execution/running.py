"""Playing a plan: every check first, then the games, then the files."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from fantan.arena.entrants.entrant import Entrant
from fantan.arena.entrants.fingerprints import require_known_files
from fantan.arena.execution.records import with_fingerprints
from fantan.arena.execution.schedule import Schedule
from fantan.arena.execution.store import CONTEST_FILES, open_store
from fantan.arena.execution.stored_plan import plan_to_store
from fantan.arena.execution.workers import Workers, local_workers
from fantan.arena.plan import Lineup, Plan
from fantan.arena.play.blocks import Block
from fantan.arena.results import Results, with_saved_reports
from fantan.arena.summaries import Check
from fantan.arena.tally import Tally
from fantan.support.errors import InputError, quoted
from fantan.support.extras import require_extra
from fantan.support.outputs import check_outputs, open_output
from fantan.support.parsing import switch, whole_number
from fantan.support.paths import absolute_path, real_path
from fantan.support.text import FilePath

Played = tuple[Lineup, int, Block]  # with the number of its first deal

MAX_WORKERS = 512


@dataclass(frozen=True)
class Running:
    """How a plan is played. None of this changes its result."""

    workers: int = 1
    scheduler: str | None = None
    strict: bool = False
    out: FilePath | None = None
    resume: bool = False
    records: FilePath | None = None
    progress: Callable[[int, int], None] | None = None  # called with the deals done, and all the deals
    # A command's own files, to be checked with the agents' before any game. They are no keywords in Python.
    inputs: tuple[FilePath | None, ...] = ()
    outputs: tuple[FilePath, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "workers", whole_number(self.workers, "workers", 1, MAX_WORKERS))
        for name in ("strict", "resume"):
            object.__setattr__(self, name, switch(getattr(self, name), name))
        if self.progress and not callable(self.progress):
            raise InputError(f"progress must be a function of two numbers, not {quoted(self.progress)}")
        if self.out is not None:
            absolute_path(self.out)  # which refuses what is no path
            object.__setattr__(self, "out", Path(self.out).expanduser())
        if self.scheduler is not None and self.workers > 1:
            raise InputError("give --workers or --scheduler, not both: a scheduler has its own workers")
        if self.resume and self.out is None:
            raise InputError("--resume needs the run's folder: add --out DIR")

    @property
    def resumed(self) -> Path | None:
        """The folder of the run to go on with."""
        return Path(self.out) if self.resume and self.out is not None else None


def run(
    plan: Plan,
    running: Running,
    tallied_by: type[Tally] = Tally,
    workers: Workers | None = None,
    failed: Sequence[Check] = (),
) -> Results:
    """Play the plan, on workers that are open already or else on its own. The `failed` are only reported."""
    check_paths(replace(running, inputs=(*running.inputs, *plan.terms.inputs)), plan.entrants)
    with ExitStack() as stack:
        if running.out is not None:
            plan_to_store(Path(running.out), plan, running.resume)  # before the wait for workers
        workers = workers or stack.enter_context(open_workers(running, plan.entrants))
        store = records = None
        if running.out is not None:
            store = stack.enter_context(open_store(Path(running.out), plan, running.resume))
        if running.records is not None:
            records = stack.enter_context(open_output(running.records))
        fingerprints = [entrant.fingerprint for entrant in plan.entrants]
        if store:
            fingerprints = [agent["fingerprint"] for agent in store.plan.entrants]
        by_name = {entrant.name: it for entrant, it in zip(plan.entrants, fingerprints, strict=True)}
        schedule = Schedule(plan, workers, store, running.strict, records is not None)
        played = _with_progress(schedule, plan, running.progress or (lambda done, total: None))
        if any(entrant.runs_users_code for entrant in plan.entrants):
            played = _held_back(played, stack.enter_context(TemporaryFile()))
        tally = tallied_by(plan, schedule.retired)
        for lineup, first, block in played:
            if schedule.retired.keys().isdisjoint(lineup):
                tally.add(lineup, first, block)
                if records:
                    records.write(with_fingerprints(block.records or b"", by_name))
        results = tally.results()
        agents = (
            replace(agent, fingerprint=it) for agent, it in zip(results.agents, fingerprints, strict=True)
        )
        results = replace(results, agents=tuple(agents), failed=tuple(failed))
        if not store:
            return results
        changes = store.plan.changes
        withdrawn = tuple(name for name in changes.withdrawn if all(it.agent != name for it in failed))
        return with_saved_reports(
            replace(results, changes=replace(changes, withdrawn=withdrawn)), store.folder
        )


def _with_progress(schedule: Schedule, plan: Plan, report: Callable[[int, int], None]) -> Iterator[Played]:
    total = plan.terms.deals * len(plan.lineups)
    numbers = {lineup: number for number, lineup in enumerate(plan.lineups)}
    report(0, total)
    for task, block in schedule:
        yield task.lineup, task.first, block
        report(numbers.get(task.lineup, 0) * plan.terms.deals + task.first + task.count, total)


def _held_back(played: Iterable[Played], file: IO[bytes]) -> Iterator[Played]:
    """Play everything first, since a bot that is retired in its last match voids its earlier ones."""
    count = 0
    for item in played:
        pickle.dump(item, file)
        count += 1
    file.seek(0)
    return (pickle.load(file) for _ in range(count))


def check_paths(running: Running, entrants: Sequence[Entrant]) -> None:
    transcripts = {real_path(path): path for it in entrants for path in it.outputs}  # agents may share one
    check_outputs(
        *running.outputs,
        running.records,
        updated=transcripts.values(),
        inputs=[*running.inputs, *(path for entrant in entrants for path in entrant.inputs)],
        folder=running.out,
        own=CONTEST_FILES,
    )


def open_workers(running: Running, entrants: Sequence[Entrant]) -> AbstractContextManager[Workers]:
    if running.scheduler is not None or running.workers > 1:
        _require_portable(entrants)
    if running.scheduler is None:
        return local_workers(running.workers)
    for entrant in entrants:
        require_known_files(entrant)
    require_extra("cluster", "distributed")
    from fantan.arena.execution.cluster import cluster_workers

    return cluster_workers(running.scheduler)


def _require_portable(entrants: Sequence[Entrant]) -> None:
    import cloudpickle  # only now, since most runs have no workers

    for entrant in entrants:
        try:
            cloudpickle.dumps(entrant)
        except Exception as error:
            raise InputError(
                f"{entrant.name} cannot be sent to workers ({error}); name it as my_bot.py:MyBot"
            ) from error
