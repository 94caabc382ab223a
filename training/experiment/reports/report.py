"""The report of an experiment."""

from collections.abc import Iterator, Sequence

from fantan.arena.reports import wording as words
from fantan.arena.reports.description import INTERVAL, Cell, Chart, Line, Report, Section, Table
from fantan.arena.stats.seeds import Estimate
from fantan.engine.wording import listed
from fantan.training.experiment.measures import CFR_ITERATIONS, NASH_CONV, Measure
from fantan.training.experiment.reports import data
from fantan.training.experiment.summaries import Curve, Difference, GameResult, MethodResult, Summary
from fantan.training.experiment.sweeps import as_text, in_words
from fantan.training.pictures import AXES

_DIFFERENCES = (
    "A difference is the method's figure minus the other's, paired by seed. The method is better or worse "
    "only if the interval does not hold 0. Pairs won: how often its run is the better, of all pairs of one "
    "run from each; with few seeds, luck alone can win them all."
)
_VERDICTS = {"good": "better", "bad": "worse", "level": "unsure"}
_LOGGED = (
    f"What a loss or callback logged, at the end of training: the mean over the seeds, and its {INTERVAL} in "
    "brackets."
)
_IQM = (
    "IQM: the mean of the middle half of all runs, each divided by its game's unit, which is the standard "
    "deviation of a seat's margin in random play. Its interval is from a stratified bootstrap."
)


def experiment_report(summary: Summary) -> Report:
    sections = list(_all_games(summary)) if len(summary.games) > 1 else []
    sections += [section for game in summary.games for section in _game(summary, game)]
    rows = {"methods": data.method_rows, "differences": data.difference_rows, "runs": data.run_rows}
    rows |= {"tuning": data.tuning_rows}
    return Report(
        "Experiment",
        _subject(summary),
        _conclusion(summary),
        list(_caveats(summary)),
        [*sections, *_sweeps(summary), _runs(summary), _settings(summary)],
        data={name: rows_of(summary) for name, rows_of in rows.items()},
    )


def _subject(summary: Summary) -> str:
    games, design = summary.games, summary.design
    tables = "; ".join(words.rules_line(rules, brief=True) for rules in games[0].game.tables)
    where = tables if len(games) == 1 else f"{len(games)} games"
    how = f"on {design.deals:,} fresh deals against {design.field}"
    if summary.measure is NASH_CONV:
        how = "by its exact NashConv"
    return f"{where}: {len(design.seeds):,} seeds, each run {how}"


def _conclusion(summary: Summary) -> list[str]:
    if not summary.methods:
        return ["No method has all its runs, so there is no result."]
    measure = summary.measure
    best = (max if measure.higher_is_better else min)(
        summary.methods, key=lambda it: (it.iqm or it.mean).value
    )
    name = "IQM" if best.iqm else measure.title if measure is NASH_CONV else measure.title.lower()
    figure = words.in_full(*best.iqm or best.mean, measure.form())
    signs = {
        pair.second if pair.first == best.method else pair.first: words.sign_of((pair.iqm or pair.mean).ci95)
        for pair in summary.differences
        if best.method in (pair.first, pair.second)
    }
    if not signs:
        return [f"{best.method} reached {name} {figure}."]
    beaten, tied = [it for it in signs if signs[it]], [it for it in signs if not signs[it]]
    return words.lead(best.method, f"the best {name}, {figure}", beaten, tied, "seeds")


def _caveats(summary: Summary) -> Iterator[str]:
    field, is_tuned = summary.design.field, any(each.tried for each in summary.methods)
    if summary.measure is NASH_CONV:
        yield "Each run's policy is the least exploitable of those at its evaluations."
    else:
        yield f"Each run's policy was chosen by its evaluations against {field}, on other deals."
        if is_tuned:
            yield f"The sweeps chose their settings against {field} too, on other seeds and deals."
    setups = [setup for setup in summary.design.setups if setup.method not in summary.left_out]
    releases = sorted({run.fantan for runs in summary.runs.values() for run in runs})
    groups = {
        "The runs are from releases of fantan that may learn differently": releases if releases[1:] else [],
        f"Also trained against {field}": [
            setup.method for setup in setups if setup.config.yardstick in setup.config.opponents
        ],
        "Trained on other tables than they are judged on, as their curves are": [
            setup.method
            for setup in setups
            if tuple(rules for rules, _ in setup.config.weighted_rules()) != setup.game.tables
        ],
        "Had no sweep, while others did": [it.method for it in summary.methods if is_tuned and not it.tried],
        "Chosen without the settings under which a tuning run failed": [
            each.method for each in summary.methods if not all(tried.runs for tried in each.tried)
        ],
        "Left out, since a run failed": summary.left_out,
    }
    yield from (f"{what}: {', '.join(dict.fromkeys(names))}." for what, names in groups.items() if names)


def _all_games(summary: Summary) -> Iterator[Section]:
    methods, measure = summary.methods, summary.measure
    iqms = _estimates([each.iqm or each.mean for each in methods], measure, measure.is_signed)
    rows = [[Cell(each.method), *iqm, *_costs(each)] for each, iqm in zip(methods, iqms, strict=True)]
    units = "; ".join(f"{game.unit:.2f} in {game.game.name}" for game in summary.games)
    note = f"{_IQM} Units: {units}. {_costs_note(summary, methods)}"
    yield Table("All games", note, ["Method"], ["IQM", INTERVAL, "Steps", "CPU"], rows)
    yield from _differences("Differences in IQM", summary.differences, summary, len(summary.games))


def _game(summary: Summary, game: GameResult) -> Iterator[Section]:
    measure, where = summary.measure, f" in {game.game.name}" if len(summary.games) > 1 else ""
    means, rows = _estimates([each.mean for each in game.methods], measure, measure.is_signed), []
    for each, mean in zip(game.methods, means, strict=True):
        runs = Cell(words.span((min(each.values), max(each.values)), measure.form()))
        rows.append([Cell(each.method), *mean, runs, *_costs(each)])
    note = (
        f"{measure.note} The intervals are Student's t over the seeds. {_costs_note(summary, game.methods)}"
    )
    if game.cfr is not None:
        note += f" Discounted CFR reaches {game.cfr:.4f} in {CFR_ITERATIONS} iterations."
    figures = [measure.title, INTERVAL, "Range of runs", "Steps", "CPU"]
    yield Table(game.game.title if where else "Methods", note, ["Method"], figures, rows)
    yield _chart(
        f"Curves{where}", f"{measure.title} in the evaluations during training", game.curves, summary
    )
    yield from _differences(f"Differences{where}", game.differences, summary, 1)
    if game.logged_curves:
        rows = [
            [Cell(each.method), *(_logged_cell(each.logged.get(name)) for name in game.logged_curves)]
            for each in game.methods
            if each.logged
        ]
        yield Table(f"Logged numbers{where}", _LOGGED, ["Method"], list(game.logged_curves), rows)
    for name, curves in game.logged_curves.items():
        yield _chart(f"{name}{where}", "As logged during training", curves, summary)


def _costs_note(summary: Summary, methods: Sequence[MethodResult]) -> str:
    budgets = {it.method: it.config.budget for it in summary.design.setups}
    passed = dict.fromkeys(
        f"a budget of {budgets[each.method][1]:,.0f} steps became {each.steps:,.0f}"
        for each in methods
        if budgets[each.method][0] == "steps" and each.steps > budgets[each.method][1]
    )
    outcome = listed(list(passed)) if passed else "it may pass its budget"
    return f"Steps and CPU are a run's mean. A run ends with a whole update, so {outcome}."


def _chart(title: str, what: str, curves: Sequence[Curve], summary: Summary) -> Chart:
    note = f"{what}, by {AXES[summary.axis]}: the mean over the seeds, with its {INTERVAL} at each point."
    return Chart(title, note, [Line(curve.method, curve.positions, curve.points) for curve in curves])


def _logged_cell(logged: Estimate | None) -> Cell:
    if logged is None:
        return Cell()
    return Cell(f"{logged.value:z.4g}", details=[f"({words.span(logged.ci95, 'z.4g')})"])


def _differences(title: str, pairs: Sequence[Difference], summary: Summary, games: int) -> Iterator[Table]:
    estimates = _estimates([it.iqm or it.mean for it in pairs], summary.measure, True)
    pairings, rows = games * len(summary.design.seeds) ** 2, []
    for pair, cells in zip(pairs, estimates, strict=True):
        won = Cell(f"{round(pair.chance.value * pairings, 1):,.10g} of {pairings:,}", "quiet")
        rows.append([Cell(pair.first), Cell(pair.second), *cells, Cell(_VERDICTS[cells[0].tone]), won])
    if rows:
        figures = ["Difference", INTERVAL, "Verdict", "Pairs won"]
        yield Table(title, _DIFFERENCES, ["Method", "Other"], figures, rows)


def _sweeps(summary: Summary) -> Iterator[Table]:
    measure, has_iqm, rows = summary.measure, len(summary.games) > 1, []
    for each in summary.methods:
        for tried in each.tried:
            value, is_chosen = tried.iqm if has_iqm else tried.value, tried.settings == each.chosen
            figure = Cell("failed", "warning") if value is None else Cell(f"{value:{measure.form()}}")
            rows.append([Cell(each.method), Cell(in_words(tried.settings)), figure, Cell("yes" * is_chosen)])
    if rows:
        seeds = listed([str(seed) for seed in summary.design.tuning_seeds])
        note = (
            f"Each combination on the tuning seeds ({seeds}). The best was trained anew for the figures "
            "above. Its figure here is flattered by the choice."
        )
        yield Table(
            "Sweeps", note, ["Method", "Settings"], ["IQM" if has_iqm else measure.title, "Chosen"], rows
        )


def _estimates(column: Sequence[Estimate], measure: Measure, is_signed: bool) -> list[list[Cell]]:
    """Only a signed figure is good or bad, by its side of 0."""
    places = max(words.decimals(*(it.ci95 for it in column)), measure.least_places)
    form, better = f"{'+' * is_signed}z.{places}f", is_signed * (1 if measure.higher_is_better else -1)
    return [words.estimate_cells(*it, form, better * words.sign_of(it.ci95)) for it in column]


def _costs(method: MethodResult) -> list[Cell]:
    minutes = method.cpu_minutes
    time = f"{minutes * 60:.0f} s" if minutes < 5 else f"{minutes:,.0f} min"
    return [Cell(f"{method.steps:,.0f}"), Cell(time)]


def _runs(summary: Summary) -> Table:
    form, seeds = summary.measure.form(), [f"Seed {seed}" for seed in summary.design.seeds]
    rows = [
        [Cell(each.method), Cell(game.game.name), *(Cell(f"{value:{form}}") for value in each.values)]
        for game in summary.games
        for each in game.methods
    ]
    note = f"{summary.measure.title} of each seed's run."
    return Table("Runs", note, ["Method", "Game"], seeds, rows, page_only=True)


def _settings(summary: Summary) -> Table:
    rows = []
    for setup in summary.design.setups[: len(summary.design.methods)]:
        changes = [
            f"{key} = {as_text(value)}" for key, value in setup.values.items() if key in setup.origin.own_keys
        ]
        unit, amount = setup.config.budget
        rows.append([Cell(setup.method, small_print=changes), Cell(f"{amount:,.10g} {unit}")])
    note = "What each method changes in the shared settings."
    return Table("Settings", note, ["Method"], ["Budget"], rows, page_only=True)
