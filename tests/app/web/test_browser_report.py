"""The HTML report in Chromium, on a phone and on paper."""

from pathlib import Path

import numpy as np
import pytest

import fantan
from fantan.arena.reports.description import Cell, Grid, Item, NumberedList, Report, Table
from fantan.arena.reports.html import as_html
from fantan.render.close_up import close_up_svg
from tests.common import play_randomly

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


@pytest.mark.parametrize("count", [4, 30])
def test_a_phone_shows_each_match_of_the_cross_play_with_its_field(window, count):
    names = [f"a_long_name_of_a_team_seed{number}" for number in range(count)]
    match = Cell("+1.00", "good", ["±0.50"], (1.0, (0.5, 1.5)))
    rows = [[Cell() if own == other else match for other in names] for own in names]
    window.set_content(as_html(Report("Many", "", [], [], [Grid("Cross-play", "", names, rows)])))
    lay_out(window, "screen", 360)
    assert window.evaluate("document.body.offsetHeight") < 2000
    window.evaluate("document.querySelector('summary')?.click()")
    lines = window.locator("tbody tr, details").first.locator("[data-label].good")
    labels = lines.evaluate_all("all => all.map(it => getComputedStyle(it, '::before').content.slice(1, -1))")
    assert labels == [f"against {name}" for name in names[1:]]
    assert lines.last.is_visible() and lines.last.bounding_box()["height"] < 50  # its field is on one line
    lay_out(window, "screen", 360)


def test_a_reviews_picture_is_whole_and_legible_on_a_phone(window):
    tables = [("fan_tan", 2, 1), ("fan_tan", 4, 30), ("domino_fan_tan", 2, 9), ("no_tricks", 5, 5)]
    items = []
    for name, players, moves in tables:
        game = play_randomly(fantan.new_game(name, players, seed=1), np.random.default_rng(1), moves)
        view = game.view(game.current_player)
        items.append(Item(name, "", close_up_svg(view, {"played": view.hand[0], "better": view.hand[-1]})))
    window.set_content(as_html(Report("Review", "", [], [], [NumberedList("Mistakes", items)])))
    window.locator("details").evaluate_all("all => all.forEach(it => { it.open = true; })")
    lay_out(window, "screen", 360)
    texts = window.locator("svg text").evaluate_all(
        """all => all.map((it) => {
          const [own, room] = [it, it.closest("section")].map((element) => element.getBoundingClientRect());
          const size = it.getAttribute("font-size") * it.getScreenCTM().a;
          return [size, own.left > room.left && own.right < room.right];
        })"""
    )
    assert len(texts) > 100 and all(size > 11 and is_inside for size, is_inside in texts)
