"""An experiment from start to finish: every check first, then the runs, then the reports."""

import re
import warnings
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import product
from typing import Any

from fantan.agents.versions import name_to_show
from fantan.arena.execution.running import Running, open_workers
from fantan.arena.execution.workers import Workers
from fantan.support.errors import Incomplete, InputError
from fantan.support.extras import require_extra
from fantan.support.interrupts import sigterm_as_interrupt
from fantan.support.parsing import switch
from fantan.support.paths import absolute_path
from fantan.support.text import FilePath, counted
from fantan.training.experiment.carrying import Methods, pack_methods
from fantan.training.experiment.config import Design, Setup, read_design, require_true_name
from fantan.training.experiment.job import Failure, Job, Outcome
from fantan.training.experiment.measures import MEASURES
from fantan.training.experiment.plan import StoredPlan
from fantan.training.experiment.remote import run_on_cluster
from fantan.training.experiment.results import ExperimentResults
from fantan.training.experiment.saving import checked_copies, save_reports
from fantan.training.experiment.schedule import as_they_end, run_in_processes
from fantan.training.experiment.store import Store
from fantan.training.experiment.summaries import summarise

_FAILURES_SHOWN = 5

Log = Callable[[str], None]


class IncompleteExperiment(InputError):
    """A run failed, or a report was not written. `results` has the methods that lost no run, if any."""

    results: ExperimentResults | None = None


def experiment(
    config: FilePath | Mapping[str, Any],
    out: FilePath,
    resume: bool = False,
    workers: int = 1,
    *,
    scheduler: str | None = None,
    json: FilePath | None = None,
    html: FilePath | None = None,
    csv: FilePath | None = None,
    latex: FilePath | None = None,
    plot: FilePath | None = None,
    log: Log | None = None,
) -> ExperimentResults:
    """Train each method from each seed into the folder `out`, judge on fresh deals, and compare.

    `config` is a TOML file, a preset, or the same keys in a mapping. `log` is given a line as each run ends.
    docs/experiments.md has the keys, and what the figures mean.
    """
    require_extra("train", "matplotlib")
    design, resume = read_design(config), switch(resume, "resume")
    running, store = Running(workers, scheduler), Store(absolute_path(out))
    asked = {"json": json, "html": html, "csv": csv, "latex": latex, "plot": plot}
    with sigterm_as_interrupt(), store.place.claimed(resume) as is_resumed:
        plan = store.read_plan() if is_resumed else StoredPlan(deals=design.deals)
        for setup in design.setups:
            if setup.method not in plan.games.get(setup.game.name, {}):
                require_true_name(setup)
        versions = plan.kept_versions(design.setups)
        methods = pack_methods(design.setups, versions, running.workers > 1 or scheduler is not None)
        inputs = [
            design.file,
            *(path for _, it in methods for entrant in it.entrants for path in entrant.inputs),
        ]
        copies = checked_copies(asked, store.folder, inputs)
        store.require_same(plan, design.deals, methods)
        missing = _failure_lines(_run_all(design, plan, methods, store, running, log or (lambda line: None)))
        results = _results(replace(design, field=name_to_show(design.field, versions)), store)
        try:
            save_reports(results, store.folder, copies)
        except Incomplete as unwritten:
            missing += [str(unwritten), "The runs are stored, and --resume writes the reports again."]
    if missing:
        error = IncompleteExperiment("\n".join(missing))
        error.results = results if results.methods else None
        raise error
    return results


def _run_all(
    design: Design, plan: StoredPlan, methods: Methods, store: Store, running: Running, log: Log
) -> list[str]:
    """Make the runs that have no result yet, and return what went wrong in any."""
    is_remote, jobs, failures = running.scheduler is not None, [], []
    trials: dict[tuple[str, str], tuple[Setup, Job]] = {}
    # Seed by seed, so that all methods have come equally far when an experiment is stopped.
    for seed, (setup, packed) in product(design.seeds, methods):
        folder = store.run_folder(setup.game.name, setup.method, seed)
        if store.result(folder, design.measure) is None:
            jobs.append(Job(setup.method, packed, setup.game, seed, design.deals, folder, is_remote))
            trials.setdefault((setup.game.name, setup.method), (setup, jobs[-1]))
    if not jobs:
        return []
    with open_workers(running, ()) as workers:
        log(f"runs to make: {len(jobs):,}; each method is tried first")
        _try_methods(list(trials.values()), workers)
        store.save_plan(plan, methods)  # only now, so that bad input leaves nothing behind
        with closing(_outcomes(jobs, running, workers)) as outcomes:
            for done, (index, outcome) in enumerate(outcomes, 1):
                job, measure = jobs[index], MEASURES[design.measure]
                if isinstance(outcome, Failure):
                    cause = f"{job.title}: {outcome.cause}"
                    failures.append(f"{cause} (see {store.fail(job.folder, outcome)})")
                    warnings.warn(
                        f"a run failed, and the others go on. {cause}", RuntimeWarning, stacklevel=3
                    )
                else:
                    store.finish(job.folder, outcome)
                    figure = format(outcome.measures[measure.key], measure.form())
                    log(f"{done:,} of {len(jobs):,}: {job.title}: {measure.key} {figure}")
    return failures


def _outcomes(
    jobs: Sequence[Job], running: Running, workers: Workers
) -> Generator[tuple[int, Outcome], None, None]:
    if workers.is_remote:
        return run_on_cluster(jobs, workers)
    if running.workers > 1:
        return run_in_processes(jobs, workers)
    return as_they_end([job.run for job in jobs], workers)  # a run in this process takes a signal by itself


def _try_methods(trials: Sequence[tuple[Setup, Job]], workers: Workers) -> None:
    for index, failure in as_they_end([job.trial for _, job in trials], workers):
        if failure:
            setup, _ = trials[index]
            raise InputError(setup.origin.explain(failure.cause, _keys_named(setup, failure.cause)))


def _keys_named(setup: Setup, cause: str) -> tuple[str, ...]:
    """The setting that a trainer's message speaks of first, a method's own before the shared."""
    named = [word for word in re.findall(r"\w+", cause) if word in setup.values]
    return tuple(sorted(named, key=lambda key: key not in setup.origin.own_keys)[:1])


def _results(design: Design, store: Store) -> ExperimentResults:
    runs = {}
    for setup in design.setups:
        key = setup.game.name, setup.method
        found = [
            result
            for seed in design.seeds
            if (result := store.result(store.run_folder(*key, seed), design.measure))
        ]
        if len(found) == len(design.seeds):
            runs[key] = found
    return ExperimentResults(**vars(summarise(design, runs, MEASURES[design.measure])))


def _failure_lines(failures: Sequence[str]) -> list[str]:
    if not failures:
        return []
    more = [f"and {len(failures) - _FAILURES_SHOWN:,} more"] * (len(failures) > _FAILURES_SHOWN)
    head = (
        f"{counted(len(failures), 'run')} failed. The others are stored, and --resume tries the failed again:"
    )
    return [head, *(f"  {line}" for line in [*failures[:_FAILURES_SHOWN], *more])]
