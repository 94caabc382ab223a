"""An experiment's curves as a picture for a paper: a panel for each game."""

import math
import textwrap

from fantan.arena.reports.html import line_styles
from fantan.arena.reports.wording import short_number
from fantan.support.errors import printable
from fantan.training.experiment.summaries import Summary
from fantan.training.pictures import AXES, picture_bytes

_TITLE_WIDTH = 76  # the characters that fit across the picture
_TITLE_LINES = 4


def picture(summary: Summary, kind: str) -> bytes:
    from matplotlib.figure import Figure

    columns = min(len(summary.games), 2)
    rows, legend_rows = math.ceil(len(summary.games) / columns), math.ceil(len(summary.methods) / 3)
    height = (3.8 if columns == 1 else 2.9) * rows + 0.25 * legend_rows
    figure = Figure(figsize=(7, height), dpi=130, layout="constrained")
    for place, game in enumerate(summary.games, 1):
        axes, lines = figure.add_subplot(rows, columns, place), []
        for curve, (colour, dashes) in zip(game.curves, line_styles(len(game.curves)), strict=True):
            means, lows, highs = zip(*((point.value, *point.ci95) for point in curve.points), strict=True)
            lines += axes.plot(curve.positions, means, color=colour, dashes=dashes, marker="o", markersize=3)
            axes.fill_between(curve.positions, lows, highs, color=colour, alpha=0.18, linewidth=0)
        if game.cfr is not None:
            axes.axhline(game.cfr, color="black", linewidth=0.8)
            axes.text(0.01, game.cfr, "CFR", transform=axes.get_yaxis_transform(), va="bottom", size="small")
        axes.set_title(_title(game.game.name, _TITLE_WIDTH // columns), fontsize="medium", parse_math=False)
        axes.set_xlim(left=0)
        axes.xaxis.set_major_formatter(lambda value, _: short_number(value))
        axes.grid(alpha=0.25)
        axes.set_xlabel(AXES[summary.axis])
        if (place - 1) % columns == 0:
            axes.set_ylabel(f"{summary.measure.title} (95% over seeds)")
    names = [printable(each.method) for each in summary.methods]
    legend = figure.legend(
        lines,
        [" "] * len(names),
        loc="outside lower center",
        ncols=3 if max(map(len, names)) < 24 else 1,
        frameon=False,
    )
    for label, name in zip(legend.get_texts(), names, strict=True):  # matplotlib reads _ and $ as commands
        label.set(text=name, parse_math=False)
    return picture_bytes(figure, kind)


def _title(name: str, width: int) -> str:
    """A game's name lists its rules, which with contracts would leave no room for the curves."""
    return textwrap.fill(name, width, max_lines=_TITLE_LINES, placeholder=" ...")
