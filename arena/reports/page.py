"""The parts of an HTML page that needs no other file and runs no script. Users' text is always escaped."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files

from fantan.arena.reports import wording as words
from fantan.arena.reports.json import versions
from fantan.arena.stats.intervals import Interval
from fantan.support.errors import printable
from fantan.support.text import counted

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_CELL = re.compile(r"<t[dh]\b")


class Markup(str):
    """HTML that is ready. Any other text is escaped where it joins the page."""


def tag(name: str, *children: str, **attributes: str) -> Markup:
    written = "".join(f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items() if value)
    inside = "".join(child if isinstance(child, Markup) else escape(printable(child)) for child in children)
    return Markup(f"<{name}{written}>{inside}</{name}>" + "\n" * (name in ("tr", "section")))


def page(title: str, subtitle: str, sections: Iterable[Markup], small_print: str) -> str:
    made_with = ", ".join(f"{name} {version}" for name, version in versions().items())
    head = tag(
        "head",
        Markup('<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'),
        Markup(f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'),
        tag("title", f"{title}: {subtitle}"),
        tag("style", Markup(files("fantan.arena.reports").joinpath("report.css").read_text("utf-8"))),
    )
    header = tag("header", tag("h1", title), tag("p", subtitle))
    footer = tag("footer", f"{small_print}All intervals are 95%. Made with {made_with}.")
    return "<!doctype html>\n" + tag("html", head, tag("body", header, *sections, footer), lang="en") + "\n"


def section(
    title: str, note: str, headings: Sequence[str], rows: Iterable[Markup], labels: int = 1, kind: str = ""
) -> Markup:
    cells = [tag("th", text, class_="label" * (place < labels)) for place, text in enumerate(headings)]
    body = tag("tbody", *(_labelled(row, headings) for row in rows))
    table = tag("table", tag("thead", tag("tr", *cells)), body, class_=kind)
    holder = tag("div", table, class_="scroll", style=f"--columns:{len(headings)}")
    return tag("section", tag("h2", title), tag("p", note), holder)


def _labelled(row: Markup, headings: Sequence[str]) -> Markup:
    """Each cell carries its heading, for a page too narrow for columns."""
    labels = (escape(printable(text)) for text in headings)
    return Markup(_CELL.sub(lambda cell: f'{cell[0]} data-label="{next(labels, "")}"', row))


def name_cell(name: str, faults: int) -> Markup:
    badge = [tag("span", counted(faults, "fault"), class_="fault")] if faults else []
    return tag("th", name, *badge)


def estimate_cells(
    value: float, interval: Interval, places: int, among: Sequence[Interval], faults: int = 0
) -> Iterator[Markup]:
    yield tag("td", tag("b", words.marked(words.signed(value, places), faults)))
    yield tag("td", words.span(interval, f"+z.{places}f"), class_="quiet")
    ends = [0.0, *(end for other in among for end in other)]
    low, width = min(ends), max(ends) - min(ends)
    if not 0 < width < math.inf:
        yield tag("td")
        return
    zero, start, middle, end = (100 * (point - low) / width for point in (0, interval[0], value, interval[1]))
    marks = (
        tag("i", class_="zero", style=f"left:{zero:.1f}%"),
        tag("i", class_="range", style=f"left:{start:.1f}%;width:{end - start:.1f}%"),
        tag("i", class_="point", style=f"left:{middle:.1f}%"),
    )
    yield tag("td", tag("div", *marks), class_="plot")


def heat_cell(
    margin: float, interval: Interval, strongest: float, places: int, faults: int, more: str = ""
) -> Markup:
    colour = {1: "good", 0: "level", -1: "bad"}[words.sign_of(interval)]
    depth = 8 + 52 * math.sqrt(abs(margin) / strongest) if strongest else 0
    value = tag("b", words.marked(words.signed(margin, places), faults))
    detail = tag("small", words.reach(interval, places) + more)
    return tag("td", value, " ", detail, class_=colour, style=f"--depth:{depth:.0f}%")
