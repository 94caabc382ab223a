"""An experiment from start to finish: every check first, then the runs, then the reports."""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from fantan.arena.execution.running import Running, open_workers
from fantan.arena.execution.workers import Workers
from fantan.support.errors import InputError, printable
from fantan.support.extras import require_extra
from fantan.support.locks import holding
from fantan.support.outputs import EXPERIMENT_PLAN, check_outputs
from fantan.support.parsing import switch
from fantan.support.paths import pinned, staying
from fantan.support.text import FilePath
from fantan.training.experiment.carrying import Entered, PackedConfig, pack_config
from fantan.training.experiment.config import Design, Setup, read_design
from fantan.training.experiment.job import Failure, Job
from fantan.training.experiment.measures import MEASURES
from fantan.training.experiment.results import ExperimentResults, save_reports
from fantan.training.experiment.schedule import as_they_end
from fantan.training.experiment.store import RUNS_FOLDER, Store, StoredPlan
from fantan.training.experiment.summaries import summarise
from fantan.training.pictures import picture_kind

_FAILURES_SHOWN = 5

Log = Callable[[str], None]
Packs = Sequence[tuple[Setup, PackedConfig]]


class RunsFailed(InputError):
    """Some runs failed, and the others are stored. `results` has the methods that lost none, if any."""

    results: ExperimentResults | None = None


class _Run(NamedTuple):
    setup: Setup
    job: Job

    @property
    def title(self) -> str:
        return f"{printable(self.setup.method)}, {self.setup.game.name}, seed {self.job.seed}"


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
    running, store = Running(workers, scheduler), Store(pinned(out))
    copies = {"json": json, "html": html, "csv": csv, "latex": latex, "plot": plot}
    outputs = {kind: pinned(path) for kind, path in copies.items() if path is not None}
    with staying():
        entered: Entered = {}
        must_travel = running.workers > 1 or scheduler is not None
        versions = store.kept_versions(design.setups) if resume else {}
        packs = [(setup, pack_config(setup, entered, versions, must_travel)) for setup in design.setups]
        _check_outputs(
            outputs, store, [design.file, *(path for it in entered.values() for path in it.inputs)]
        )
        failures = _run_all(design, packs, store, resume, running, log or (lambda line: None))
    results = _results(design, store)
    if results.methods:
        save_reports(results, store.folder)
        for kind, path in outputs.items():
            getattr(results, f"save_{kind}")(path)
    if failures:
        error = RunsFailed(_failure_message(failures))
        error.results = results if results.methods else None
        raise error
    return results


def _check_outputs(outputs: Mapping[str, Path], store: Store, inputs: Sequence[FilePath | None]) -> None:
    if "plot" in outputs:
        picture_kind(outputs["plot"])
    for path in outputs.values():
        if (store.folder / RUNS_FOLDER).resolve() in path.resolve().parents:
            raise InputError(f"{path} lies among the experiment's runs; name another file")
    check_outputs(*outputs.values(), inputs=inputs, folder=store.folder, own=(EXPERIMENT_PLAN, RUNS_FOLDER))


def _plan(design: Design, packs: Packs) -> StoredPlan:
    games: dict[str, dict[str, Any]] = {}
    for setup, packed in packs:
        games.setdefault(setup.game.name, {})[setup.method] = packed.identity
    return StoredPlan(deals=design.deals, field=packs[0][1].identity["evaluate_against"], games=games)


def _runs(design: Design, packs: Packs, store: Store, is_remote: bool) -> Iterator[_Run]:
    """Seed by seed, so that all methods have come equally far when an experiment is stopped."""
    for seed, (setup, packed) in product(design.seeds, packs):
        folder = store.run_folder(setup.game.name, setup.method, seed)
        yield _Run(setup, Job(packed, setup.game, seed, design.deals, folder, is_remote))


def _run_all(
    design: Design, packs: Packs, store: Store, resume: bool, running: Running, log: Log
) -> list[str]:
    """Make the runs that have no result yet, and return what went wrong in any."""
    plan, is_remote = _plan(design, packs), running.scheduler is not None
    store.check(plan, resume)
    if resume and (objects := sorted({setting for _, packed in packs for setting in packed.objects})):
        warnings.warn(
            f"of an object given as {' or '.join(objects)}, only a change in its source can be noticed",
            stacklevel=3,
        )
    with ExitStack() as stack:
        if existed := store.folder.exists():
            stack.enter_context(holding(store.folder))
        runs = [
            run
            for run in _runs(design, packs, store, is_remote)
            if store.result(run.job.folder, design.measure) is None
        ]
        if not runs:
            return []
        workers = stack.enter_context(open_workers(running, ()))
        log(f"runs to make: {len(runs):,}; each method is tried first")
        _try_methods(runs, workers, is_remote)
        if not existed:  # made only now, so that bad input leaves nothing behind
            stack.enter_context(holding(store.folder))
        store.check(plan, resume)  # again: another experiment may have come and gone meanwhile
        store.adopt(plan)
        return _make_runs(runs, workers, is_remote, store, log)


def _make_runs(runs: Sequence[_Run], workers: Workers, is_remote: bool, store: Store, log: Log) -> list[str]:
    failures = []
    outcomes = as_they_end([run.job.run for run in runs], workers, is_remote)
    for done, (index, outcome) in enumerate(outcomes, 1):
        run = runs[index]
        if isinstance(outcome, Failure):
            cause = f"{run.title}: {outcome.cause}"
            failures.append(f"{cause} (see {store.fail(run.job.folder, outcome)})")
            warnings.warn(f"a run failed, and the others go on. {cause}", RuntimeWarning, stacklevel=4)
        else:
            store.finish(run.job.folder, outcome)
            measure = MEASURES[run.setup.config.measure]
            figure = format(outcome.result.measures[measure.key], measure.form())
            log(f"{done:,} of {len(runs):,}: {run.title}: {measure.key} {figure}")
    return failures


def _try_methods(runs: Sequence[_Run], workers: Workers, is_remote: bool) -> None:
    firsts = list({id(run.setup): run for run in reversed(runs)}.values())[::-1]
    for index, failure in as_they_end([run.job.trial for run in firsts], workers, is_remote):
        if failure:
            setup = firsts[index].setup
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


def _failure_message(failures: Sequence[str]) -> str:
    more = [f"and {len(failures) - _FAILURES_SHOWN:,} more"] * (len(failures) > _FAILURES_SHOWN)
    count = f"{len(failures):,} run{'s' * (len(failures) > 1)}"
    head = f"{count} failed. The others are stored, and --resume tries the failed again:"
    return "\n  ".join([head, *failures[:_FAILURES_SHOWN], *more])
