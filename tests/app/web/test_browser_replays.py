"""The replay viewer in Chromium: files as they come, the history, and the keys."""

import json

import pytest

from fantan.app.web import replays
from fantan.arena.review.choices import choices_in
from fantan.engine.records import CheckedRecord
from tests.app.web.browsing import PHONE, cards, cut_the_network, expect
from tests.app.web.serving import record_of
from tests.common import FIXTURES

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"

SIGNS_IN_SIGHT = """names => names.map((name) => {
  const texts = document.createTreeWalker(name, NodeFilter.SHOW_TEXT), range = new Range();
  let shown = "";
  for (let text; (text = texts.nextNode()); ) {
    const edge = Math.min(...[name, text.parentNode].map((it) => it.getBoundingClientRect().right));
    for (let at = 0; at < text.length; at++) {
      range.setStart(text, at), range.setEnd(text, at + 1);
      if (range.getBoundingClientRect().right <= edge + 0.5) shown += text.data[at];
    }
  }
  return shown;
})"""


def open_file(page, content):
    page.wait_for_selector("body[data-screen]")
    page.set_input_files("#record-file", {"name": "games", "mimeType": "text/plain", "buffer": content})


def open_records(page, *records):
    open_file(page, "\n".join(map(json.dumps, records)).encode())


def shows(page, title):
    expect(page.locator("#round-title")).to_have_text(title)


def test_damaged_games_are_stepped_over(page):
    damaged = record_of() | {"scores": [0] * 4}
    open_records(page, damaged, record_of("grand"), damaged, record_of("no_clubs"), damaged)
    shows(page, "Grand")
    expect(page.locator("#problem")).to_contain_text("Game 1 is damaged, and was skipped; line 1: scores")
    page.click("#step-on")
    expect(page.locator("#problem")).to_be_hidden()
    for key, title, number, message in [
        ("ArrowUp", "No Clubs", "4", "Game 3 is damaged"),
        ("ArrowUp", "No Clubs", "4", "Line 5: scores"),
        ("ArrowDown", "Grand", "2", "Game 3 is damaged"),
    ]:
        page.press("#replay-game", key)
        expect(page.locator("#problem")).to_contain_text(message)
        shows(page, title)
        assert page.input_value("#replay-game") == number


def test_games_that_are_skipped_backwards_are_named_in_their_order(page):
    damaged = record_of() | {"scores": [0] * 4}
    open_records(page, record_of("grand"), damaged, damaged, record_of("no_clubs"))
    shows(page, "Grand")
    for key, title in [("ArrowUp", "No Clubs"), ("ArrowDown", "Grand")]:
        page.press("#replay-game", key)
        shows(page, title)
        expect(page.locator("#problem")).to_contain_text("Games 2 to 3 are damaged")


def test_an_unfinished_record_says_so_and_the_slider_counts_as_a_review_does(page, site):
    stopped = record_of("femkamp", 60)
    open_records(page, stopped, record_of("grand"))
    expect(page.locator("#unfinished")).to_contain_text("unfinished: it stops after move 8 of round 2")
    page.select_option("#replay-round", index=1)
    expect(page.locator("#position-text")).to_have_text("Move 1 of 8")
    page.click("#next-choice")
    choice = next(it for it in choices_in(CheckedRecord(stopped), [0]) if it.round == 2 and it.move > 1)
    expect(page.locator("#position-text")).to_have_text(f"Move {choice.move} of 8")
    expect(page.locator("#move-cost")).to_contain_text(f"Move {choice.move}:")
    page.click("#to-end")
    expect(page.locator("#status")).to_contain_text("The record stops here")
    page.press("#replay-game", "ArrowUp")
    shows(page, "Grand")
    expect(page.locator("#unfinished")).to_be_empty()


def test_the_arrows_step_whatever_was_chosen_last_and_after_an_error(page):
    open_records(page, record_of("femkamp"), record_of("femkamp"))
    page.select_option("#replay-seat", "1")
    boxes = ("#replay-seat", "#judge", "#replay-round", "#replay-game")
    before = [page.input_value(box) for box in boxes]
    for step, box in enumerate(boxes, 1):
        page.press(box, "ArrowRight")
        expect(page.locator("#felt")).to_have_attribute("data-step", str(step))
    assert [page.input_value(box) for box in boxes] == before

    mend = cut_the_network(page)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#problem")).to_contain_text("does not answer")
    mend()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#felt")).to_have_attribute("data-step", "5")
    assert page.is_hidden("#problem")


@pytest.fixture
def two_places(monkeypatch):
    monkeypatch.setattr(replays, "MAX_REPLAYS", 2)


def test_back_finds_the_first_record_and_closed_tabs_make_room(two_places, page, site):
    for game, title in (("grand", "Grand"), ("sjuan", "Sjuan")):
        open_records(page, record_of(game))
        shows(page, title)
    page.go_back()
    shows(page, "Grand")
    for _ in range(2):
        tab = page.context.new_page()
        tab.goto(site.url)
        open_records(tab, record_of("no_clubs"))
        shows(tab, "No Clubs")
        leave = f"/api/replays/{tab.url.partition('replay=')[2].partition('&')[0]}/leave"
        assert site.post("replays", content=json.dumps(record_of())).status_code == 429
        tab.close()
        site.wait_for(leave)
    page.click("#step-on")
    expect(page.locator("#felt")).to_have_attribute("data-step", "1")


def test_another_kind_of_file_is_no_game_record(page):
    for content in (PNG, (FIXTURES / "tournament_v1" / "result.json").read_bytes()):
        open_file(page, content)
        expect(page.locator("#problem")).to_contain_text("This is no game record")
        page.get_by_role("button", name="Close").click()


def test_long_names_differ_within_what_a_phone_shows(page):
    page.set_viewport_size(PHONE)
    teams = [f"cmd:python3 submissions/team_{team}/bot.py" for team in "abab"]
    open_records(page, record_of() | {"agents": teams})
    names = page.locator("#others .name bdi")
    expect(names).to_have_text([f"..team_{team}/bot.py {seat}" for seat, team in enumerate("bab", 1)])
    assert all(
        team in shown[4:] for team, shown in zip("bab", names.evaluate_all(SIGNS_IN_SIGHT), strict=True)
    )


@pytest.mark.parametrize(
    "agents",
    [
        [f"a_long_name_seed{number}" for number in range(1, 5)],
        [f"a_long_name_{method}_and_seed{number}" for method in "xy" for number in (1, 2)],
    ],
)
def test_names_that_a_phone_cuts_short_still_differ(page, agents):
    page.set_viewport_size(PHONE)
    open_records(page, record_of("femkamp") | {"agents": agents})
    for names in (page.locator(".seat .name"), page.locator("#sheet .named")):
        expect(names).to_have_count(4)
        shown = names.evaluate_all(SIGNS_IN_SIGHT)
        assert len(set(shown)) == 4 and not set(agents) <= set(shown)


def test_the_stock_has_its_chances(page):
    record = record_of("domino_fan_tan", hand_size=5)
    open_records(page, record)
    stock = page.locator(".chances", has_text="The stock")
    expect(stock.locator("tbody td:not(:empty)")).to_have_text([str(round(100 * 42 / 47))] * 47)
    assert len(cards(page, "#hand")) == 5 and stock.locator(".holds").count() == 0
    page.check("#all-hands")
    expect(stock.locator(".holds")).to_have_count(len(record["rounds"][0]["stock"]))
