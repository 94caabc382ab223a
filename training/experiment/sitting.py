"""Making the runs that an experiment lacks: first those that choose settings, then those that count."""

import re
import warnings
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import cached_property

from fantan.arena.execution.running import Running, open_workers
from fantan.arena.execution.workers import Workers
from fantan.support.errors import InputError, printable
from fantan.training.experiment.carrying import Methods
from fantan.training.experiment.design import Design, Setup
from fantan.training.experiment.job import Failure, Job, Outcome
from fantan.training.experiment.measures import MEASURES
from fantan.training.experiment.plan import StoredPlan
from fantan.training.experiment.remote import run_on_cluster
from fantan.training.experiment.schedule import as_they_end, run_in_processes
from fantan.training.experiment.store import Store
from fantan.training.experiment.sweeps import in_words
from fantan.training.experiment.tuning import Tuning, tune

Log = Callable[[str], None]
Jobs = Sequence[tuple[Setup, Job]]


class Sitting:
    """It starts its workers only if there is a run to make."""

    def __init__(self, design: Design, plan: StoredPlan, store: Store, running: Running, log: Log) -> None:
        self._design, self._plan, self._store, self._running, self._log = design, plan, store, running, log
        self._cleanup = ExitStack()
        self.failures: list[str] = []

    def run_all(self, methods: Methods) -> tuple[list[Setup], Mapping[str, Tuning]]:
        """Returns the setups whose runs give the figures, and how each sweep came out."""
        design = self._design
        with self._cleanup:
            tuning = self._missing([it for it in methods if it[0].swept], design.tuning_seeds)
            self._try_out([*tuning, *self._missing([it for it in methods if not it[0].swept], design.seeds)])
            self._run(tuning, methods, "tuning run")
            tunings = tune(design, self._store)
            final = self._chosen(methods, tunings)
            self._run(self._missing(final, design.seeds), final, "run")
        return [setup for setup, _ in final], tunings

    @cached_property
    def _workers(self) -> Workers:
        return self._cleanup.enter_context(open_workers(self._running, ()))

    def _missing(self, methods: Methods, seeds: Sequence[int]) -> Jobs:
        """Seed by seed, so that all methods have come equally far when an experiment is stopped."""
        design, is_remote, jobs = self._design, self._running.scheduler is not None, []
        for seed in seeds:
            for setup, packed in methods:
                folder = self._store.run_folder(setup.game.name, setup.name, seed)
                if self._store.result(folder, design.measure) is None:
                    jobs.append(
                        (setup, Job(setup.name, packed, setup.game, seed, design.deals, folder, is_remote))
                    )
        return jobs

    def _try_out(self, jobs: Jobs) -> None:
        if not jobs:
            return
        trials = list({(setup.game.name, setup.name): (setup, job) for setup, job in jobs}.values())
        workers = self._workers
        self._log("each method is tried first, for one update")
        for index, failure in as_they_end([job.trial for _, job in trials], workers):
            if failure:
                setup, _ = trials[index]
                raise InputError(setup.origin.explain(failure.cause, _keys_named(setup, failure.cause)))

    def _chosen(self, methods: Methods, tunings: Mapping[str, Tuning]) -> Methods:
        best = {tuning.best.name for tuning in tunings.values() if tuning.best}
        for method, tuning in tunings.items():
            if tuning.best:
                self._log(printable(f"chosen for {method}: {in_words(tuning.best.settings)}"))
        return [
            (self._plan.as_final(setup, packed) if setup.swept else setup, packed)
            for setup, packed in methods
            if not setup.swept or setup.name in best
        ]

    def _run(self, missing: Jobs, methods: Methods, kind: str) -> None:
        if not missing:
            return
        jobs, store, measure = [job for _, job in missing], self._store, MEASURES[self._design.measure]
        store.save_plan(self._plan, methods)  # only after the trials, so that bad input leaves nothing behind
        self._log(f"{kind}s to make: {len(jobs):,}")
        with closing(self._outcomes(jobs)) as outcomes:
            for done, (index, outcome) in enumerate(outcomes, 1):
                job = jobs[index]
                if isinstance(outcome, Failure):
                    cause = f"{job.title}: {outcome.cause}"
                    self.failures.append(f"{cause} (see {store.fail(job.folder, outcome)})")
                    warnings.warn(
                        f"a run failed, and the others go on. {cause}", RuntimeWarning, stacklevel=4
                    )
                else:
                    store.finish(job.folder, outcome)
                    figure = format(outcome.measures[measure.key], measure.form())
                    self._log(f"{done:,} of {len(jobs):,}: {job.title}: {measure.key} {figure}")

    def _outcomes(self, jobs: Sequence[Job]) -> Generator[tuple[int, Outcome], None, None]:
        if self._workers.is_remote:
            return run_on_cluster(jobs, self._workers)
        if self._running.workers > 1:
            return run_in_processes(jobs, self._workers)
        return as_they_end([job.run for job in jobs], self._workers)  # a run here takes a signal by itself


def _keys_named(setup: Setup, cause: str) -> tuple[str, ...]:
    """The setting that a trainer's message speaks of first, a method's own before the shared."""
    named = [word for word in re.findall(r"\w+", cause) if word in setup.values]
    return tuple(sorted(named, key=lambda key: key not in setup.origin.own_keys)[:1])
