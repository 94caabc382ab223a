"""The HTML report in Chromium, on a phone and on paper."""

from pathlib import Path

import pytest

import fantan
from fantan.arena.reports.description import Cell, Report, Table
from fantan.arena.reports.html import as_html

pytestmark = pytest.mark.slow

A4 = 718  # pixels, inside margins of 1 cm

CUT_OFF = """() => [...document.querySelectorAll("tbody :is(th, td):not(:empty), .range")].filter((it) => {
  const [own, room] = [it, it.closest(".scroll")].map((element) => element.getBoundingClientRect());
  return !own.width || own.right > room.right + 1 || it.scrollWidth > it.clientWidth + 1;
}).map((it) => it.outerHTML)"""
HEADINGS = """cells => cells.map((cell) => {
  const above = cell.closest("table").rows[0].cells[cell.cellIndex];
  const own = getComputedStyle(cell, "::before").content.slice(1, -1);
  return above.checkVisibility() ? above.textContent : own;
})"""


@pytest.fixture
def window(browser):
    with browser.new_context() as context:
        yield context.new_page()


def lay_out(window, media, width):
    window.emulate_media(media=media)
    window.set_viewport_size({"width": width, "height": 800})
    assert window.evaluate(CUT_OFF) == [], (media, width)
    assert window.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_every_figure_and_bar_is_in_sight_with_its_heading(window, tmp_path, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[3])
    result = fantan.tournament(
        ["examples/class_bot.py:LowestCard", "heuristic", "random"], game="femkamp", deals=3, seed=0
    )
    result.save_html(tmp_path / "report.html")
    window.set_content((tmp_path / "report.html").read_text("utf-8"))
    first = window.locator("tbody tr").first.locator("td")
    for media, width in [("screen", 320), ("screen", 390), ("screen", 700), ("screen", 900), ("print", A4)]:
        lay_out(window, media, width)
        assert first.evaluate_all(HEADINGS)[:2] == ["Rating", "95% interval"]
    assert window.locator("thead").first.is_visible(), "paper keeps the columns"
    bars = window.locator(".range").evaluate_all(
        "all => all.map(bar => getComputedStyle(bar).printColorAdjust)"
    )
    assert bars == ["exact"] * 3


def test_a_table_of_many_columns_is_whole_on_paper(window):
    names = [f"runs/<a long name>/{number}" for number in range(16)]
    row = [Cell("first"), *[Cell("+1.00", "good", ["±0.50"], (1.0, (0.5, 1.5)))] * len(names)]
    table = Table("Cross-play", "", ["Agent"], names, [row], is_heat_map=True)
    window.set_content(as_html(Report("Many", "", [], [], [table])))
    lay_out(window, "print", A4)
    assert window.locator("td").evaluate_all(HEADINGS) == names
