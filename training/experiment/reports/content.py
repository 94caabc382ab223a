"""The tables and notes that the terminal, the page and the LaTeX share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from fantan.arena.reports import wording as words
from fantan.arena.stats.seeds import Estimate
from fantan.support.errors import printable
from fantan.training.experiment.measures import CFR_ITERATIONS, NASH_CONV, Measure
from fantan.training.experiment.summaries import Difference, GameResult, MethodResult, Summary

_COSTS = ("Steps", "CPU")
_PAIRED = "A difference is the method's figure minus the other's, paired by seed."
_CHANCE = "Chance: that a run of the method beats a run of the other."
_UNITS = (
    "IQM: the mean of the middle half of all runs, each divided by its game's unit, which is the standard "
    "deviation of a seat's margin in random play. Its interval is from a stratified bootstrap."
)


class Row(NamedTuple):
    names: Sequence[str]
    estimate: Estimate
    more: Sequence[str]  # figures that are already text


class Table(NamedTuple):
    title: str
    note: str
    names: Sequence[str]  # the headings of each part of a row
    estimate: str
    more: Sequence[str]
    rows: Sequence[Row]
    measure: Measure

    def figures(self, row: Row) -> tuple[str, str]:
        """The row's estimate, and its interval."""
        form = self.measure.form(words.decimals(*(each.estimate.ci95 for each in self.rows)))
        return format(row.estimate.value, form), words.span(row.estimate.ci95, form)

    def verdict(self, row: Row) -> int:
        """1 if the estimate is clearly on the better side of 0, -1 if on the worse, and else 0."""
        better = 1 if self.measure.higher_is_better else -1
        return better * words.sign_of(row.estimate.ci95) * self.measure.is_signed


def subtitle(summary: Summary) -> str:
    games, design = summary.games, summary.design
    where = games[0].game.title if len(games) == 1 else f"{len(games)} games"
    if summary.measure is NASH_CONV:
        return f"{where}: {len(design.seeds):,} seeds, each run by its exact NashConv"
    return (
        f"{where}: {len(design.seeds):,} seeds, each run on {design.deals:,} fresh deals "
        f"against {printable(design.field)}"
    )


def overall_tables(summary: Summary) -> list[Table]:
    """None for a single game."""
    if len(summary.games) == 1:
        return []
    rows = [Row([each.method], each.iqm, _costs(each)) for each in summary.methods if each.iqm]
    units = "; ".join(f"{game.unit:.2f} in {game.game.name}" for game in summary.games)
    table = Table("All games", f"{_UNITS} Units: {units}.", ["Method"], "IQM", _COSTS, rows, summary.measure)
    return [table, *_differences("Differences in IQM", summary.differences, summary.measure)]


def game_tables(summary: Summary, game: GameResult) -> list[Table]:
    measure, is_alone = summary.measure, len(summary.games) == 1
    rows = []
    for each in game.methods:
        runs = words.span((min(each.values), max(each.values)), measure.form())
        rows.append(Row([each.method], each.mean, [runs, *_costs(each)]))
    note = f"{measure.note} The intervals are Student's t over the seeds."
    if game.cfr is not None:
        note += f" Discounted CFR reaches {game.cfr:.4f} in {CFR_ITERATIONS} iterations."
    titles = ("Methods", "Differences") if is_alone else (game.game.title, f"Differences in {game.game.name}")
    table = Table(titles[0], note, ["Method"], measure.title, ["Range of runs", *_COSTS], rows, measure)
    return [table, *_differences(titles[1], game.differences, measure)]


def all_tables(summary: Summary) -> list[Table]:
    return [
        *overall_tables(summary),
        *(table for game in summary.games for table in game_tables(summary, game)),
    ]


def caveats(summary: Summary) -> list[str]:
    """What a reader must know to trust the figures."""
    design, field = summary.design, printable(summary.design.field)
    setups = [setup for setup in design.setups if setup.method not in summary.left_out]
    groups = {
        f"Also trained against {field}": [
            setup.method for setup in setups if setup.config.yardstick in setup.config.opponents
        ],
        "Trained on other tables than they are judged on, as their curves are": [
            setup.method
            for setup in setups
            if tuple(rules for rules, _ in setup.config.weighted_rules()) != setup.game.tables
        ],
        "Left out, since a run failed": summary.left_out,
    }
    return [
        "Each run's policy is the least exploitable of those at its evaluations."
        if summary.measure is NASH_CONV
        else f"Each run's policy was chosen by its evaluations against {field}, on other deals.",
        *(
            f"{what}: {', '.join(map(printable, dict.fromkeys(names)))}."
            for what, names in groups.items()
            if names
        ),
    ]


def _costs(method: MethodResult) -> list[str]:
    minutes = method.cpu_minutes
    return [short_number(method.steps), f"{minutes * 60:.0f} s" if minutes < 5 else f"{minutes:,.0f} min"]


def short_number(number: float) -> str:
    for size, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= size * 0.9995:
            return f"{number / size:.3g}{letter}"
    return f"{number:.3g}"


def _differences(title: str, pairs: Sequence[Difference], measure: Measure) -> list[Table]:
    rows = [
        Row(
            [pair.first, pair.second],
            pair.iqm or pair.mean,
            [f"{pair.chance.value:.0%}", words.span(pair.chance.ci95, ".0%")],
        )
        for pair in pairs
    ]
    columns = ["Method", "Other"], "Difference", ["Chance", "95% interval"]
    table = Table(title, f"{_PAIRED} {_CHANCE}", *columns, rows, replace(measure, is_signed=True))
    return [table] if rows else []
