"""An experiment's figures as plain data, worked out from its runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean

import numpy as np

from fantan.arena.stats.seeds import Estimate, InterquartileMean, Scores, chance_above, mean_over_seeds
from fantan.training.experiment.design import Design, Game
from fantan.training.experiment.job import RunResult
from fantan.training.experiment.measures import NASH_CONV, Measure, solved_nash_conv, unit_of
from fantan.training.experiment.tuning import Tried, Tuning
from fantan.training.parts import Values

Runs = Mapping[tuple[str, str], Sequence[RunResult]]  # by game and method, in the order of the seeds


@dataclass(frozen=True)
class MethodResult:
    """A method in one game. Over several, each seed's value is its plain mean in them."""

    method: str
    values: tuple[float, ...]  # by seed
    mean: Estimate
    steps: float  # the mean of a run
    cpu_minutes: float
    logged: Mapping[str, Estimate]  # what its loss and callback logged last, by name
    iqm: Estimate | None = None  # over several games, in their units
    chosen: Values | None = None  # by its sweep
    tried: tuple[Tried, ...] = ()


@dataclass(frozen=True)
class Difference:
    """`first` minus `second`."""

    first: str
    second: str
    mean: Estimate
    chance: Estimate  # that a run of `first` is the better one
    iqm: Estimate | None = None


@dataclass(frozen=True)
class Curve:
    """A method's evaluations during training, over the seeds."""

    method: str
    positions: tuple[float, ...]
    points: tuple[Estimate, ...]  # none, for a number that the method does not log


@dataclass(frozen=True)
class GameResult:
    game: Game
    unit: float
    methods: tuple[MethodResult, ...]
    differences: tuple[Difference, ...]
    curves: tuple[Curve, ...]
    logged_curves: Mapping[str, tuple[Curve, ...]]  # by the number's name
    cfr: float | None  # the solver's NashConv, where that is the measure


@dataclass(frozen=True, repr=False)
class Summary:
    measure: Measure
    design: Design
    runs: Runs
    axis: str  # of the curves: the budgets' unit, or steps if those differ
    methods: tuple[MethodResult, ...]
    differences: tuple[Difference, ...]
    games: tuple[GameResult, ...]

    @property
    def left_out(self) -> list[str]:
        """The methods that have a failed run. Their other seeds alone would flatter them."""
        return [name for name in self.design.methods if name not in {each.method for each in self.methods}]


def summarise(design: Design, runs: Runs, measure: Measure, tunings: Mapping[str, Tuning] = {}) -> Summary:
    """Of the methods that have all their runs."""
    names = [name for name in design.methods if all((game.name, name) in runs for game in design.games)]
    budgets = {setup.config.budget[0] for setup in design.setups}
    axis = budgets.pop() if len(budgets) == 1 else "steps"
    games = []
    for game in design.games:
        own = {name: runs[game.name, name] for name in names}
        methods, differences = _compare({name: [own[name]] for name in names}, measure, tunings)
        curves = tuple(_curve(name, own[name], measure.key, axis) for name in names)
        logged = {
            key: tuple(
                _curve(it.method, own[it.method] if key in it.logged else [], key, axis) for it in methods
            )
            for key in dict.fromkeys(key for each in methods for key in each.logged)
        }
        cfr = solved_nash_conv(game) if measure is NASH_CONV and names else None
        games.append(GameResult(game, unit_of(game), methods, differences, curves, logged, cfr))
    in_all = {name: [runs[game.name, name] for game in design.games] for name in names}
    methods, differences = _compare(in_all, measure, tunings)
    if len(games) > 1:
        units = np.array([[game.unit] for game in games])
        iqms = {name: InterquartileMean(_scores(in_all[name], measure) / units) for name in names}
        methods = tuple(replace(each, iqm=iqms[each.method].estimate()) for each in methods)
        differences = tuple(
            replace(pair, iqm=iqms[pair.first].minus(iqms[pair.second])) for pair in differences
        )
    return Summary(measure, design, runs, axis, methods, differences, tuple(games))


def _scores(runs: Sequence[Sequence[RunResult]], measure: Measure) -> Scores:
    return np.array([[run.measures[measure.key] for run in in_game] for in_game in runs])


def _compare(
    runs: Mapping[str, Sequence[Sequence[RunResult]]], measure: Measure, tunings: Mapping[str, Tuning]
) -> tuple[tuple[MethodResult, ...], tuple[Difference, ...]]:
    """From each method's runs by game and seed. A later method is compared with each earlier one."""
    scores = {name: _scores(own, measure) for name, own in runs.items()}
    sign = 1 if measure.higher_is_better else -1
    methods = []
    for name, own in runs.items():
        values, ends = scores[name].mean(axis=0), [run.log[-1] for in_game in own for run in in_game]
        steps, cpu_minutes = (fmean(end[unit] for end in ends) for unit in ("steps", "cpu_minutes"))
        method = MethodResult(
            name, tuple(values.tolist()), mean_over_seeds(values), steps, cpu_minutes, _logged(own)
        )
        if (tuning := tunings.get(name)) and tuning.best:
            method = replace(method, chosen=tuning.best.settings, tried=tuning.tried)
        methods.append(method)
    return tuple(methods), tuple(
        Difference(
            first,
            second,
            mean_over_seeds((scores[first] - scores[second]).mean(axis=0)),
            chance_above(sign * scores[first], sign * scores[second]),
        )
        for second, first in combinations(runs, 2)
    )


def _logged(runs: Sequence[Sequence[RunResult]]) -> dict[str, Estimate]:
    """Of the numbers that every run has logged. The runs are by game and seed."""
    last = [[run.last_logged() for run in in_game] for in_game in runs]
    return {
        name: mean_over_seeds(np.mean([[numbers[name] for numbers in in_game] for in_game in last], axis=0))
        for name in last[0][0]
        if all(name in numbers for in_game in last for numbers in in_game)
    }


def _curve(method: str, runs: Sequence[RunResult], key: str, axis: str) -> Curve:
    """Under a time budget some runs have more evaluations; of those, as many are taken, evenly spaced."""
    logs = [[row for row in run.log if key in row] for run in runs]
    count = min(map(len, logs), default=0)
    moments = [[log[len(log) * at // count - 1] for log in logs] for at in range(1, count + 1)]
    return Curve(
        method,
        tuple(fmean(row[axis] for row in rows) for rows in moments),
        tuple(mean_over_seeds([row[key] for row in rows]) for rows in moments),
    )
