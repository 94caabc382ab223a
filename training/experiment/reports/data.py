"""An experiment's figures as JSON values and CSV rows. The measure gives the keys their names."""

from collections.abc import Iterator, Sequence
from typing import Any

from fantan.arena.reports.description import DataRow, data_columns
from fantan.arena.reports.json import versions
from fantan.arena.stats.seeds import Estimate
from fantan.training.config import BUDGETS
from fantan.training.experiment.measures import judging_seed
from fantan.training.experiment.store import run_path
from fantan.training.experiment.summaries import Difference, GameResult, MethodResult, Summary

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
        "curves": [
            {
                "method": curve.method,
                summary.axis: list(curve.positions),
                key: [point.value for point in curve.points],
                f"{key}_ci95": [list(point.ci95) for point in curve.points],
            }
            for curve in game.curves
        ],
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
            for each in methods
        ],
        "differences": [
            {"first": pair.first, "second": pair.second} | _as_json(_pair_estimates(pair)) for pair in pairs
        ],
    }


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


def _as_columns(estimates: dict[str, Estimate]) -> DataRow:
    return {
        column: value
        for name, each in estimates.items()
        for column, value in data_columns(name, *each).items()
    }


def _parts(summary: Summary) -> Iterator[tuple[str, GameResult | Summary]]:
    yield from ((game.game.name, game) for game in summary.games)
    if len(summary.games) > 1:
        yield _ALL_GAMES, summary


def method_rows(summary: Summary) -> list[DataRow]:
    design = summary.design
    return [
        {
            "method": each.method,
            "game": game,
            "field": design.field,
            "seeds": len(design.seeds),
            "deals": design.deals,
        }
        | _as_columns(_method_estimates(each, summary.measure.key))
        | {"steps": each.steps, "cpu_minutes": each.cpu_minutes}
        for game, part in _parts(summary)
        for each in part.methods
    ]


def difference_rows(summary: Summary) -> list[DataRow]:
    return [
        {"first": pair.first, "second": pair.second, "game": game} | _as_columns(_pair_estimates(pair))
        for game, part in _parts(summary)
        for pair in part.differences
    ]


def run_rows(summary: Summary) -> list[DataRow]:
    return [
        {"method": method, "game": game, "seed": seed, **run.measures}
        | {unit: run.log[-1][unit] for unit in BUDGETS}
        | {"steps": int(run.log[-1]["steps"])}
        | {"resumed": run.resumed, "version": run.fantan, "folder": run_path(game, method, seed)}
        for (game, method), runs in summary.runs.items()
        for seed, run in zip(summary.design.seeds, runs, strict=True)
    ]
