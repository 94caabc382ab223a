"""Choosing among a sweep's combinations, by their runs on the tuning seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from fantan.arena.stats.seeds import interquartile_mean
from fantan.training.experiment.design import Design, Setup
from fantan.training.experiment.job import RunResult
from fantan.training.experiment.measures import MEASURES, unit_of
from fantan.training.experiment.store import Store
from fantan.training.parts import Values


@dataclass(frozen=True)
class Tried:
    """A combination of settings. It has no figures if one of its runs failed."""

    name: str  # under which its runs are stored
    settings: Values
    value: float | None = None  # the plain mean of its runs
    iqm: float | None = None  # over several games, in their units; the choice then goes by this
    runs: Mapping[str, Sequence[RunResult]] = field(default_factory=dict, repr=False)  # by game and seed


@dataclass(frozen=True)
class Tuning:
    tried: tuple[Tried, ...]
    best: Tried | None  # of equals, the first; None if each has a failed run


def tune(design: Design, store: Store) -> dict[str, Tuning]:
    """For each method that has a sweep. One choice holds for all the games."""
    by_method: dict[str, dict[str, list[Setup]]] = {}
    for setup in design.setups:
        if setup.swept:
            by_method.setdefault(setup.method, {}).setdefault(setup.name, []).append(setup)
    units = [[unit_of(game)] for game in design.games] if by_method and len(design.games) > 1 else []
    sign = 1 if MEASURES[design.measure].higher_is_better else -1

    def tried(setups: list[Setup]) -> Tried:
        name, settings = setups[0].name, setups[0].swept
        runs = {it.game.name: store.results(it, design.tuning_seeds, design.measure) for it in setups}
        if not all(runs.values()):
            return Tried(name, settings)
        scores = np.array([[run.measures[design.measure] for run in own] for own in runs.values()])
        iqm = interquartile_mean(scores / units) if units else None
        return Tried(name, settings, float(scores.mean()), iqm, runs)

    def merit(each: Tried) -> float:
        return sign * ((each.iqm if units else each.value) or 0)

    tunings = {}
    for method, combinations in by_method.items():
        all_tried = tuple(map(tried, combinations.values()))
        tunings[method] = Tuning(all_tried, max((it for it in all_tried if it.runs), key=merit, default=None))
    return tunings
