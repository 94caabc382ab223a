"""An experiment as one HTML page. Its curves stretch to the window, while their labels keep their size."""

import json
from collections.abc import Iterable, Iterator, Sequence

from fantan.arena.reports.page import Markup, estimate_cells, name_cell, page, section, tag
from fantan.training.config import shown
from fantan.training.experiment.reports.content import (
    Table,
    caveats,
    game_tables,
    overall_tables,
    short_number,
    subtitle,
)
from fantan.training.experiment.reports.plot import line_styles
from fantan.training.experiment.summaries import Curve, GameResult, Summary
from fantan.training.pictures import AXES


def html_report(summary: Summary) -> str:
    sections = [_table(table) for table in overall_tables(summary)]
    for game in summary.games:
        methods, *differences = map(_table, game_tables(summary, game))
        sections += [methods, _curves(summary, game), *differences]
    sections += [_runs(summary), _settings(summary)]
    return page("Experiment", subtitle(summary), sections, " ".join([*caveats(summary), ""]))


def _table(table: Table) -> Markup:
    intervals = [row.estimate.ci95 for row in table.rows]
    rows = []
    for row in table.rows:
        (value, interval), (*_, bar) = table.figures(row), estimate_cells(*row.estimate, 0, intervals)
        figures = tag("td", tag("b", value)), tag("td", interval, class_="quiet"), bar
        names, more = (name_cell(name, 0) for name in row.names), (tag("td", text) for text in row.more)
        rows.append(tag("tr", *names, *figures, *more))
    headings = [*table.names, table.estimate, "95% interval", "", *table.more]
    return section(table.title, table.note, headings, rows, len(table.names), "seeds")


def _runs(summary: Summary) -> Markup:
    rows = [
        tag(
            "tr",
            name_cell(each.method, 0),
            name_cell(game.game.name, 0),
            *(tag("td", format(value, summary.measure.form())) for value in each.values),
        )
        for game in summary.games
        for each in game.methods
    ]
    headings = ["Method", "Game", *map(str, summary.design.seeds)]
    return section("Runs", f"{summary.measure.title} of each seed's run.", headings, rows, 2, "seeds")


def _settings(summary: Summary) -> Markup:
    rows = []
    for setup in summary.design.setups[: len(summary.design.methods)]:
        changes = [
            f"{key} = {json.dumps(value, ensure_ascii=False, default=shown)}"
            for key, value in setup.values.items()
            if key in setup.origin.own_keys
        ]
        unit, amount = setup.config.budget
        cells = (
            tag("td", f"{amount:,.10g} {unit}", class_="label"),
            tag("td", tag("code", ", ".join(changes) or "none"), class_="label"),
        )
        rows.append(tag("tr", name_cell(setup.method, 0), *cells))
    note = "What each method changes in the shared settings."
    return section("Settings", note, ["Method", "Budget", "Changes"], rows, 3, "seeds")


def _curves(summary: Summary, game: GameResult) -> Markup:
    across = _ticks([0, *(position for curve in game.curves for position in curve.positions)], 4)
    up = _ticks([end for curve in game.curves for point in curve.points for end in point.ci95], 7)
    bands, lines, keys = [], [], []
    for curve, (colour, dashes) in zip(game.curves, line_styles(len(game.curves)), strict=True):
        band, line = _outlines(curve, across, up)
        style = f"stroke:{colour};stroke-dasharray:{' '.join(str(2 * length) for length in dashes) or 'none'}"
        bands.append(tag("polygon", points=" ".join(band), style=f"fill:{colour}"))
        dots = " ".join(f"M{point}h0" for point in line)
        lines += [
            tag("polyline", points=" ".join(line), style=style),
            tag("path", d=dots, style=f"stroke:{colour}"),
        ]
        keys.append(tag("li", tag("svg", tag("polyline", points="0,6 24,6", style=style)), curve.method))
    drawing = tag(
        "svg",
        *bands,
        *lines,
        viewBox="0 0 100 100",
        preserveAspectRatio="none",
        role="img",
        **{"aria-label": "Learning curves"},
    )
    labels = [
        *(
            tag("span", f"{value:z.6g}", class_="up", style=f"bottom:{_percent(value, up):.1f}%")
            for value in up
        ),
        *(
            tag("span", short_number(value), class_="across", style=f"left:{_percent(value, across):.1f}%")
            for value in across
        ),
    ]
    note = (
        f"{summary.measure.title} in the evaluations during training, by {AXES[summary.axis]}: "
        "the mean over the seeds, with its 95% interval at each point."
    )
    title = "Curves" if len(summary.games) == 1 else f"Curves in {game.game.name}"
    chart = tag("div", *labels, drawing, class_="chart")
    return tag("section", tag("h2", title), tag("p", note), chart, tag("ul", *keys, class_="legend"))


def _outlines(curve: Curve, across: Sequence[float], up: Sequence[float]) -> tuple[list[str], list[str]]:
    """The corners of the band, and of the line."""

    def corners(heights: Iterable[float]) -> Iterator[str]:
        for position, height in zip(curve.positions, heights, strict=True):
            yield f"{_percent(position, across):.2f},{100 - _percent(height, up):.2f}"

    lows, highs = (list(corners(point.ci95[end] for point in curve.points)) for end in (0, 1))
    return [*lows, *reversed(highs)], list(corners(point.value for point in curve.points))


def _ticks(values: Sequence[float], most: int) -> list[float]:
    """Round numbers, from below the values to above them."""
    from matplotlib.ticker import MaxNLocator

    low, high = min(values), max(values)
    room = 1 if high - low < 1e-9 else 0
    return [
        round(float(tick), 12)
        for tick in MaxNLocator(most + 1, steps=[1, 2, 2.5, 5, 10]).tick_values(low - room, high + room)
    ]


def _percent(value: float, ticks: Sequence[float]) -> float:
    return 100 * (value - ticks[0]) / (ticks[-1] - ticks[0])
