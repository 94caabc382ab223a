"""An experiment from start to finish: every check first, then the runs, then the reports."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from fantan.agents.versions import name_to_show
from fantan.arena.execution.running import Running
from fantan.support.errors import Incomplete, InputError
from fantan.support.extras import require_extra
from fantan.support.interrupts import sigterm_as_interrupt
from fantan.support.parsing import switch
from fantan.support.paths import absolute_path
from fantan.support.text import FilePath, counted
from fantan.training.experiment.carrying import pack_methods
from fantan.training.experiment.config import read_design, require_true_name
from fantan.training.experiment.design import Design, Setup
from fantan.training.experiment.measures import MEASURES
from fantan.training.experiment.plan import StoredPlan
from fantan.training.experiment.results import ExperimentResults
from fantan.training.experiment.saving import checked_copies, save_reports
from fantan.training.experiment.sitting import Log, Sitting
from fantan.training.experiment.store import Store
from fantan.training.experiment.summaries import summarise
from fantan.training.experiment.tuning import Tuning

_FAILURES_SHOWN = 5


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
        design = replace(design, setups=plan.with_kept_defaults(design.setups))
        for setup in design.setups:
            if setup.name not in plan.games.get(setup.game.name, {}):
                require_true_name(setup)
        versions = plan.kept_versions(design.setups)
        methods = pack_methods(design.setups, versions, running.workers > 1 or scheduler is not None)
        inputs = [
            design.file,
            *(path for _, it in methods for entrant in it.entrants for path in entrant.inputs),
        ]
        copies = checked_copies(asked, store.folder, inputs)
        store.require_same(plan, design.deals, methods)
        sitting = Sitting(design, plan, store, running, log or (lambda line: None))
        final, tunings = sitting.run_all(methods)
        missing = _failure_lines(sitting.failures)
        results = _results(replace(design, field=name_to_show(design.field, versions)), final, tunings, store)
        try:
            save_reports(results, store.folder, copies)
        except Incomplete as unwritten:
            missing += [str(unwritten), "The runs are stored, and --resume writes the reports again."]
    if missing:
        error = IncompleteExperiment("\n".join(missing))
        error.results = results if results.methods else None
        raise error
    return results


def _results(
    design: Design, final: Sequence[Setup], tunings: Mapping[str, Tuning], store: Store
) -> ExperimentResults:
    runs = {
        (setup.game.name, setup.method): found
        for setup in final
        if (found := store.results(setup, design.seeds, design.measure))
    }
    # A method whose sweep chose nothing stays in the design, so that it is reported as left out.
    setups = {(setup.game.name, setup.method): setup for setup in (*design.setups, *final)}
    design = replace(design, setups=tuple(setups.values()))
    return ExperimentResults(**vars(summarise(design, runs, MEASURES[design.measure], tunings)))


def _failure_lines(failures: Sequence[str]) -> list[str]:
    if not failures:
        return []
    more = [f"and {len(failures) - _FAILURES_SHOWN:,} more"] * (len(failures) > _FAILURES_SHOWN)
    head = (
        f"{counted(len(failures), 'run')} failed. The others are stored, and --resume tries the failed again:"
    )
    return [head, *(f"  {line}" for line in [*failures[:_FAILURES_SHOWN], *more])]
