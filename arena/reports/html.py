"""A report as one HTML page, which needs no other file and runs no script."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import cycle, islice
from typing import TYPE_CHECKING, NamedTuple

from fantan.arena.reports.description import Cell, Chart, Grid, Report, Table
from fantan.arena.reports.json import versions
from fantan.arena.reports.wording import short_number
from fantan.support.errors import printable

if TYPE_CHECKING:
    from jinja2 import Template

# The colour-blind can tell these apart too.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c8c8c")
_DASHES = ((), (4, 2), (1, 2))


def as_html(report: Report) -> str:
    return _template().render(report=report, versions=versions())


def line_styles(count: int) -> list[tuple[str, tuple[int, ...]]]:
    """A colour and a dash pattern for each line of a chart."""
    return list(islice(cycle([(colour, dashes) for dashes in _DASHES for colour in _COLOURS]), count))


@cache
def _template() -> "Template":
    from jinja2 import Environment, PackageLoader, StrictUndefined  # only now, for a quick start

    environment = Environment(
        loader=PackageLoader("fantan.arena.reports", "."),
        autoescape=True,
        finalize=lambda value: printable(value) if type(value) is str else value,  # markup is a subclass
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    helpers = (_bar_scales, _shades, _chart_axes, line_styles, short_number)
    return environment.get_template("page.jinja", globals={it.__name__.lstrip("_"): it for it in helpers})


class _Scale(NamedTuple):
    low: float
    high: float
    ticks: Sequence[float] = ()

    def percent(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)


def _bar_scales(table: Table) -> dict[int, _Scale]:
    """For each column that has intervals to draw, a scale that holds them all, and 0."""
    scales = {}
    for at, column in enumerate(zip(*table.rows, strict=True)):
        ends = [0.0, *(end for cell in column if cell.estimate for end in cell.estimate[1])]
        if not table.is_heat_map and min(ends) < max(ends):
            scales[at] = _Scale(min(ends), max(ends))
    return scales


def _shades(table: Table | Grid) -> Callable[[Cell], int]:
    """How deep each cell's shade is in a heat map, in percent."""

    def size(cell: Cell) -> float:
        return abs(cell.estimate[0]) if cell.estimate else 0

    largest = max((size(cell) for row in table.rows for cell in row), default=0) or 1
    return lambda cell: round(14 + 46 * math.sqrt(size(cell) / largest))


def _chart_axes(chart: Chart) -> tuple[_Scale, _Scale]:
    across = (position for line in chart.lines for position in (0, *line.positions))
    up = (end for line in chart.lines for _, interval in line.points for end in interval)
    return _axis(across, 5), _axis(up, 8)


def _axis(values: Iterable[float], most_steps: int) -> _Scale:
    """It has round numbers, from below the values to above them."""
    from matplotlib.ticker import MaxNLocator  # only experiments have charts, and their extra brings it

    low, *_, high = sorted(values)
    room = 1 if high - low < 1e-9 else 0
    found = MaxNLocator(most_steps, steps=[1, 2, 2.5, 5, 10]).tick_values(low - room, high + room)
    ticks = [round(float(tick), 12) for tick in found]
    return _Scale(ticks[0], ticks[-1], ticks)
