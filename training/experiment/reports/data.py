"""An experiment's figures as JSON values and CSV rows. The measure gives the keys their names."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from fantan.arena.reports.description import DataRow, data_columns
from fantan.arena.reports.json import versions
from fantan.arena.stats.seeds import Estimate
from fantan.training.config import BUDGETS
from fantan.training.experiment.job import RunResult
from fantan.training.experiment.measures import judging_seed
from fantan.training.experiment.store import run_path
from fantan.training.experiment.summaries import Curve, Difference, GameResult, MethodResult, Summary
from fantan.training.experiment.sweeps import in_words

FORMAT = 1
_ALL_GAMES = "all"


def json_report(summary: Summary) -> dict[str, Any]:
    design = summary.design
    return {
        "format": FORMAT,
        "measure": summary.measure.key,
        "higher_is_better": summary.measure.higher_is_better,
        "field": design.field,
        "deals": design.deals,
        "tuning_seeds": list(design.tuning_seeds),
        "versions": versions(),
        **_comparison(summary, summary.methods, summary.differences),
        "left_out": summary.left_out,
        "games": [_game(summary, game) for game in summary.games],
    }


def _game(summary: Summary, game: GameResult) -> dict[str, Any]:
    key = summary.measure.key
    return {
        "game": game.game.name,
        "tables": [
            {"game": each.game, "players": each.players, "rules": each.options} for each in game.game.tables
        ],
        "unit": game.unit,
        **({} if game.cfr is None else {"cfr": game.cfr}),
        "deal_seeds": [judging_seed(seed, game.game) for seed in summary.design.seeds],
        **_comparison(summary, game.methods, game.differences),
        "curves": [_curve(curve, summary.axis, key) for curve in game.curves],
        "logged_curves": {
            name: [_curve(curve, summary.axis, "mean") for curve in curves if curve.points]
            for name, curves in game.logged_curves.items()
        },
    }


def _curve(curve: Curve, axis: str, key: str) -> dict[str, Any]:
    return {
        "method": curve.method,
        axis: list(curve.positions),
        key: [point.value for point in curve.points],
        f"{key}_ci95": [list(point.ci95) for point in curve.points],
    }


def _comparison(
    summary: Summary, methods: Sequence[MethodResult], pairs: Sequence[Difference]
) -> dict[str, Any]:
    key, seeds = summary.measure.key, summary.design.seeds
    return {
        "methods": [
            {"method": each.method, "seeds": list(seeds), f"{key}s": list(each.values)}
            | _as_json(_method_estimates(each, key))
            | {"steps": each.steps, "cpu_minutes": each.cpu_minutes}
            | {"logged": {name: _as_json({"mean": it}) for name, it in each.logged.items()}}
            | _sweep(each, key, len(summary.games) > 1)
            for each in methods
        ],
        "differences": [
            {"first": pair.first, "second": pair.second} | _as_json(_pair_estimates(pair)) for pair in pairs
        ],
    }


def _sweep(method: MethodResult, key: str, has_iqm: bool) -> dict[str, Any]:
    tried = [
        {"settings": it.settings, key: it.value} | ({"iqm": it.iqm} if has_iqm else {}) for it in method.tried
    ]
    return {"chosen": method.chosen, "tried": tried} if tried else {}


def _method_estimates(method: MethodResult, key: str) -> dict[str, Estimate]:
    return {key: method.mean} | ({"iqm": method.iqm} if method.iqm else {})


def _pair_estimates(pair: Difference) -> dict[str, Estimate]:
    return {"difference": pair.mean, "chance": pair.chance} | (
        {"iqm_difference": pair.iqm} if pair.iqm else {}
    )


def _as_json(estimates: dict[str, Estimate]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, (value, interval) in estimates.items():
        values |= {name: value, f"{name}_ci95": list(interval)}
    return values


def _as_columns(estimates: Mapping[str, Estimate]) -> DataRow:
    return {
        column: value
        for name, each in estimates.items()
        for column, value in data_columns(name, *each).items()
    }


def _parts(summary: Summary) -> Iterator[tuple[str, GameResult | Summary]]:
    yield from ((game.game.name, game) for game in summary.games)
    if len(summary.games) > 1:
        yield _ALL_GAMES, summary


def _joined(row: DataRow, logged: Mapping[str, object]) -> DataRow:
    """A user's column never takes the place of one of ours."""
    return row | {f"logged_{name}" if name in row else name: value for name, value in logged.items()}


def method_rows(summary: Summary) -> list[DataRow]:
    design, rows = summary.design, []
    for game, part in _parts(summary):
        for each in part.methods:
            row: DataRow = {"method": each.method, "game": game, "field": design.field}
            row |= {"seeds": len(design.seeds), "deals": design.deals}
            row |= _as_columns(_method_estimates(each, summary.measure.key))
            row |= {"steps": each.steps, "cpu_minutes": each.cpu_minutes}
            row |= {"chosen": in_words(each.chosen)} if each.chosen else {}
            rows.append(_joined(row, _as_columns(each.logged)))
    return rows


def difference_rows(summary: Summary) -> list[DataRow]:
    return [
        {"first": pair.first, "second": pair.second, "game": game} | _as_columns(_pair_estimates(pair))
        for game, part in _parts(summary)
        for pair in part.differences
    ]


def run_rows(summary: Summary) -> list[DataRow]:
    stored_as = {(setup.game.name, setup.method): setup.name for setup in summary.design.setups}
    return [
        _run_row({"method": method}, stored_as[game, method], game, seed, run)
        for (game, method), runs in summary.runs.items()
        for seed, run in zip(summary.design.seeds, runs, strict=True)
    ]


def tuning_rows(summary: Summary) -> list[DataRow]:
    return [
        _run_row({"method": each.method, "settings": in_words(tried.settings)}, tried.name, game, seed, run)
        for each in summary.methods
        for tried in each.tried
        for game, runs in tried.runs.items()
        for seed, run in zip(summary.design.tuning_seeds, runs, strict=True)
    ]


def _run_row(first: DataRow, stored_as: str, game: str, seed: int, run: RunResult) -> DataRow:
    row = first | {"game": game, "seed": seed, **run.measures}
    row |= {unit: run.log[-1][unit] for unit in BUDGETS} | {"steps": int(run.log[-1]["steps"])}
    row |= {"resumed": run.resumed, "version": run.fantan, "folder": run_path(game, stored_as, seed)}
    return _joined(row, run.last_logged())
