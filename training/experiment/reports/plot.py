"""An experiment's curves as a picture for a paper: a panel for each game, then for each logged number."""

import math
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

from fantan.arena.reports.html import line_styles
from fantan.arena.reports.wording import short_number
from fantan.render.names import shortened
from fantan.support.errors import printable
from fantan.training.experiment.summaries import Curve, Summary
from fantan.training.pictures import AXES, picture_bytes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TITLE_WIDTH = 76  # the characters that fit across the picture
_TITLE_LINES = 4
_LABEL_WIDTH = 30
_MOST_LOGGED_PANELS = 12


def picture(summary: Summary, kind: str) -> bytes:
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

    panels = [(game, summary.measure.title, game.curves) for game in summary.games]
    logged = [(game, name, curves) for game in summary.games for name, curves in game.logged_curves.items()]
    panels += logged[:_MOST_LOGGED_PANELS]
    names = [printable(each.method) for each in summary.methods]
    columns, legend_columns = min(len(panels), 2), 3 if max(map(len, names)) < 24 else 1
    rows, legend_rows = math.ceil(len(panels) / columns), math.ceil(len(names) / legend_columns)
    height = (3.8 if columns == 1 else 2.9) * rows + 0.25 * legend_rows
    figure = Figure(figsize=(7, height), dpi=130, layout="constrained")
    games, width = [game.game.name for game in summary.games], _TITLE_WIDTH // columns
    titles = dict(zip(games, _telling_apart(games, width), strict=True))
    for place, (game, what, curves) in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, place)
        _draw(axes, curves)
        if game.cfr is not None and curves is game.curves:
            axes.axhline(game.cfr, color="black", linewidth=0.8)
            axes.text(0.01, game.cfr, "CFR", transform=axes.get_yaxis_transform(), va="bottom", size="small")
        axes.set_title(_title(titles[game.game.name], width), fontsize="medium", parse_math=False)
        axes.set_xlabel(AXES[summary.axis])
        axes.set_ylabel(_title(f"{printable(what)} (95% over seeds)", _LABEL_WIDTH), parse_math=False)
    legend = figure.legend(
        [Line2D([], [], color=colour, dashes=dashes) for colour, dashes in line_styles(len(names))],
        [" "] * len(names),
        loc="outside lower center",
        ncols=legend_columns,
        frameon=False,
    )
    for label, name in zip(legend.get_texts(), names, strict=True):  # matplotlib reads _ and $ as commands
        label.set(text=textwrap.fill(name, _TITLE_WIDTH), parse_math=False)
    return picture_bytes(figure, kind)


def _draw(axes: "Axes", curves: Sequence[Curve]) -> None:
    for curve, (colour, dashes) in zip(curves, line_styles(len(curves)), strict=True):
        if curve.points:
            means, lows, highs = zip(*((point.value, *point.ci95) for point in curve.points), strict=True)
            axes.plot(curve.positions, means, color=colour, dashes=dashes, marker="o", markersize=3)
            axes.fill_between(curve.positions, lows, highs, color=colour, alpha=0.18, linewidth=0)
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(lambda value, _: short_number(value))
    axes.grid(alpha=0.25)


def _telling_apart(names: Sequence[str], width: int) -> list[str]:
    """The names, or the parts in which they differ, if two would be cut to the same title."""
    are_different = len({_title(name, width) for name in names}) == len(names)
    return list(names) if are_different else shortened(names, 2 * width)


def _title(name: str, width: int) -> str:
    """A game's name lists its rules, which with contracts would leave no room for the curves."""
    return textwrap.fill(name, width, max_lines=_TITLE_LINES, placeholder=" ...")
