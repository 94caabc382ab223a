"""What a report holds, in whatever medium it is drawn. Its text is plain: each medium escapes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from fantan.arena.stats.intervals import Interval

Estimate = tuple[float, Interval]  # a figure, and its 95% interval
Tone = Literal["", "good", "level", "bad", "warning", "quiet"]  # an estimate is good, level or bad
DataRow = dict[str, object]

INTERVAL = "95% interval"
_MOST_COLUMNS = 8  # of figures that a reader can take in side by side


@dataclass(frozen=True)
class Cell:
    text: str = ""
    tone: Tone = ""
    details: Sequence[str] = ()  # quieter lines after the text
    estimate: Estimate | None = None  # a page draws it as a bar, or in a heat map as a shade
    small_print: Sequence[str] = ()  # lines that only a page has room for


@dataclass(frozen=True)
class Table:
    """A row has a cell for each of `names`, which say what it is about, and then for each of `figures`."""

    title: str
    note: str
    names: Sequence[str]
    figures: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    is_heat_map: bool = False
    page_only: bool = False


@dataclass(frozen=True)
class Grid:
    """Each agent of a ranking against each. A medium shows the figures or their signs, as it has room."""

    title: str
    note: str
    names: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    @property
    def is_large(self) -> bool:
        return len(self.names) > _MOST_COLUMNS

    def table(self) -> Table:
        rows = [[Cell(name), *row] for name, row in zip(self.names, self.rows, strict=True)]
        return Table(self.title, self.note, ["Agent"], self.names, rows, is_heat_map=True)


@dataclass(frozen=True)
class Line:
    name: str
    positions: Sequence[float]
    points: Sequence[Estimate]  # a line with none only keeps its colour from the others


@dataclass(frozen=True)
class Chart:
    """Lines with a band for their intervals. Only a page draws it."""

    title: str
    note: str
    lines: Sequence[Line]


@dataclass(frozen=True)
class Item:
    text: str
    detail: str
    svg: str = ""  # a drawing of our own, which a page shows as it is when the item is opened


@dataclass(frozen=True)
class NumberedList:
    title: str
    items: Sequence[Item]


Section = Table | Grid | Chart | NumberedList


@dataclass(frozen=True)
class Report:
    kind: str  # such as Tournament
    subject: str  # what was played, and on what terms
    conclusion: Sequence[str]
    caveats: Sequence[str]  # what a reader must know to trust the figures
    sections: Sequence[Section]
    small_print: str = ""  # at the foot of a page
    data: Mapping[str, Sequence[DataRow]] = field(default_factory=dict)  # unrounded, by CSV file


def data_columns(name: str, value: float, interval: Interval) -> DataRow:
    return {name: value, f"{name}_low": interval[0], f"{name}_high": interval[1]}
