"""Playing a plan: every check first, then the games, then the files."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from fantan.arena.entrants.entrant import Entrant, require_portable
from fantan.arena.execution.changes import Watch
from fantan.arena.execution.records import with_fingerprints
from fantan.arena.execution.schedule import Schedule
from fantan.arena.execution.store import check_folder, open_store
from fantan.arena.execution.workers import Workers, local_workers
from fantan.arena.plan import Plan
from fantan.arena.results import Results, save_reports
from fantan.arena.tally import Tally
from fantan.support.errors import InputError, quoted
from fantan.support.extras import require_extra
from fantan.support.files import replacing
from fantan.support.outputs import CONTEST_FILES, check_outputs
from fantan.support.parsing import switch, whole_number
from fantan.support.paths import pinned, real_path
from fantan.support.text import FilePath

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
            pinned(self.out)  # which refuses what is no path
            object.__setattr__(self, "out", Path(self.out).expanduser())
        if self.scheduler is not None and self.workers > 1:
            raise InputError("give --workers or --scheduler, not both: a scheduler has its own workers")
        if self.resume and self.out is None:
            raise InputError("--resume needs the run's folder: add --out DIR")

    @property
    def resumed(self) -> Path | None:
        """The folder of the run to go on with."""
        return Path(self.out) if self.resume and self.out is not None else None


def run(plan: Plan, running: Running, tally: Tally, workers: Workers | None = None) -> Results:
    """Play the plan, on workers that are open already or else on its own."""
    folder = None if running.out is None else Path(running.out)
    check_paths(replace(running, inputs=(*running.inputs, *plan.terms.inputs)), plan.entrants)
    if folder:
        check_folder(folder, plan, running.resume)
    done, total = 0, plan.terms.deals * len(plan.lineups)
    report = running.progress or (lambda done, total: None)
    watch = Watch(plan, running.scheduler is not None)
    with ExitStack() as stack:
        workers = workers or stack.enter_context(open_workers(running, plan.entrants))
        store = stack.enter_context(open_store(folder, plan, running.resume, watch)) if folder else None
        records = None if running.records is None else stack.enter_context(replacing(running.records))
        folder = folder and pinned(folder)
        fingerprints = store.fingerprints if store else [entrant.fingerprint for entrant in plan.entrants]
        by_name = {entrant.name: it for entrant, it in zip(plan.entrants, fingerprints, strict=True)}
        report(done, total)
        for task, block in Schedule(plan, workers, store, watch, running.strict, records is not None):
            tally.add(task, block)
            if records:
                records.write(with_fingerprints(block.records or b"", by_name))
            done += task.count
            report(done, total)
            if tally.is_decided:
                break
        results = tally.results()
        if folder:
            begun = zip(results.agents, fingerprints, strict=True)
            results = replace(results, agents=tuple(replace(it, fingerprint=was) for it, was in begun))
            save_reports(results, folder)
    return results


def check_paths(running: Running, entrants: Sequence[Entrant]) -> None:
    inputs = [*running.inputs, *(path for entrant in entrants for path in entrant.inputs)]
    transcripts = {real_path(path): path for it in entrants for path in it.outputs}  # agents may share one
    outputs = *transcripts.values(), *running.outputs, running.records
    check_outputs(*outputs, inputs=inputs, folder=running.out, own=CONTEST_FILES)


def open_workers(running: Running, entrants: Sequence[Entrant]) -> AbstractContextManager[Workers]:
    if running.scheduler is not None or running.workers > 1:
        require_portable(entrants)
    if running.scheduler is None:
        return local_workers(running.workers)
    require_extra("cluster", "distributed")
    from fantan.arena.execution.cluster import cluster_workers

    return cluster_workers(running.scheduler)
