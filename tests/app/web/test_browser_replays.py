"""The replay viewer in Chromium: files as they come, the history, and the keys."""

import json

import pytest

from fantan.app.web import replays
from tests.app.web.browsing import PHONE, cards, cut_the_network, expect
from tests.app.web.serving import record_of
from tests.common import FIXTURES

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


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
    expect(names).to_have_text([f"..team_{team}/bot.py" for team in "bab"])
    assert all(names.evaluate_all("all => all.map(name => name.clientWidth > name.scrollWidth * 0.7)"))


def test_the_stock_has_its_chances(page):
    record = record_of("domino_fan_tan", hand_size=5)
    open_records(page, record)
    stock = page.locator(".chances", has_text="The stock")
    expect(stock.locator("tbody td:not(:empty)")).to_have_text([str(round(100 * 42 / 47))] * 47)
    assert len(cards(page, "#hand")) == 5 and stock.locator(".holds").count() == 0
    page.check("#all-hands")
    expect(stock.locator(".holds")).to_have_count(len(record["rounds"][0]["stock"]))
