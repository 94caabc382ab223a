"""The page in Chromium, used as a person would use it."""

import json

import numpy as np
import pytest

import fantan
from fantan.engine.options import DEFAULT_POINTS, SPECS
from fantan.engine.records import read_records, replay_record
from fantan.engine.rules import Rules
from tests.app.web.browsing import (
    CHOICES,
    cards,
    click_on,
    deal,
    expect,
    fits_the_width,
    is_over,
    position,
    sheet,
    sit_at,
    table_of,
    wait_for_person,
)
from tests.app.web.serving import hidden_cards_sent, my_turn
from tests.common import play_randomly

MARKUP = "<img src=x onerror=f()>"


def test_a_whole_femkamp_by_clicking_with_a_reload_and_then_its_replay(page, site, tmp_path):
    page.set_viewport_size({"width": 800, "height": 660})  # fewer pixels to paint, 180 times over
    sit_at(page, site, site.open_table("femkamp", rules={"order": ["no_queens", "fan_tan", "grand"]}))
    step, sheets, drawn = wait_for_person(page), [], []
    while not is_over(page):
        if page.is_visible("#next-round"):
            sheets.append(sheet(page))
        if 20 <= step < 24:
            before = position(page)
            page.reload()
            assert wait_for_person(page) == step
            assert position(page) == before
            page.click("#hint")
            expect(page.locator("#hand .hinted")).to_be_enabled()
        drawn.append((step, set(cards(page, "#hand")), set(cards(page, "#middle"))))
        step = click_on(page, step)

    scenes = {
        scene["step"]: scene for scene in (json.loads(text) for _, text in site.replies) if "step" in scene
    }
    for step, hand, middle in drawn:
        scene = scenes[step]
        assert hand == set(scene["hand"])
        if scene["rows"] or scene["trick"]:
            in_rows = {name for row in scene["rows"] or () for name in row["slots"] if name}
            assert middle == in_rows | {name for _, name in scene["trick"]}

    with page.expect_download() as saving:
        page.click("#save-record")
    saving.value.save_as(tmp_path / "game.jsonl")
    (record,) = read_records(tmp_path / "game.jsonl")
    *_, final = replay_record(record)
    assert final.is_over
    by_seat = [[entry["points"][seat] for entry in record["rounds"]] for seat in range(4)]
    for played, shown in enumerate([*sheets, sheet(page)], 1):
        assert shown == [[*points[:played], sum(points[:played])] for points in by_seat]
    assert len(sheets) == 2
    assert any(path.endswith("/hint") for path, _ in site.replies)
    assert hidden_cards_sent(site.replies, record) == set()

    page.click("#watch")
    page.select_option("#replay-round", label="2. Fan Tan")
    expect(page.locator("#round-title")).to_contain_text("Fan Tan")
    assert set(cards(page, "#hand")) == set(record["rounds"][1]["hands"][0])


def test_a_domino_game_by_clicking_on_a_phone(page, site):
    page.set_viewport_size({"width": 360, "height": 740})
    step = deal(page, "domino_fan_tan")
    expect(page.locator(".stock")).to_contain_text("in the stock")
    while not is_over(page):
        assert fits_the_width(page)
        step = click_on(page, step)
    record = site.get(f"{table_of(page)}/record").json()
    assert record["rounds"][0]["moves"].count("pass") > 2, "this deal should draw from the stock"
    assert hidden_cards_sent(site.replies, record) == set()
    assert page.inner_text("#between-title") == ("You win!" if record["winners"] == [0] else "heuristic wins")

    old = table_of(page)
    page.click("#play-again")
    wait_for_person(page, step)
    assert table_of(page) != old
    assert site.get(f"{table_of(page)}/wish").json()["game"] == "domino_fan_tan"


def test_a_game_by_keyboard_alone(page, site):
    page.get_by_text("House rules").press("Enter")
    page.fill("[name=ranks]", "5")
    page.focus("#deal")
    page.keyboard.press("Enter")
    step, chosen = wait_for_person(page), []
    while not is_over(page):
        legal = cards(page, "#hand :has(> .legal)")
        if legal:
            page.keyboard.press("ArrowLeft")
        chosen.append(page.evaluate("document.activeElement.dataset.card") if legal else "pass")
        assert chosen[-1] in (legal or ["pass"])
        page.keyboard.press("Enter" if legal else "p")
        step = wait_for_person(page, step)
    assert [action for seat, action in site.get(table_of(page)).json()["moves"] if seat == 0] == chosen


def test_a_double_click_and_a_stale_tab_play_once(page, site):
    step = deal(page, "no_tricks")
    stale = page.context.new_page()
    stale.goto(page.url)
    wait_for_person(stale)
    stale.route("**/api/tables/*", lambda route: route.abort())  # it cannot catch up when it is shown

    box = page.locator(CHOICES).first.bounding_box()
    page.mouse.click(box["x"] + 12, box["y"] + 20)
    step = wait_for_person(page, step)
    page.locator(CHOICES).first.dispatch_event("click", {"detail": 2})  # the second click, late
    with stale.expect_response("**/move") as answer:
        stale.locator(CHOICES).last.click(position={"x": 12, "y": 20})
    assert answer.value.status == 409

    expect(stale.locator("#problem")).to_contain_text("The server does not answer")
    stale.unroute("**/api/tables/*")
    stale.get_by_role("button", name="Try again").click()
    expect(stale.locator("#felt")).to_have_attribute("data-step", str(step))
    assert len(site.get(table_of(page)).json()["hand"]) == len(cards(stale, "#hand")) == 12


@pytest.mark.parametrize("tab", ["own"], indirect=True)  # its clock cannot be taken out again
def test_a_finished_trick_stays_for_a_moment(page, site):
    table = site.open_table("no_tricks")
    site.play(table, lambda scene: len(scene["trick"]) == 3 and my_turn(scene))
    page.clock.install()
    sit_at(page, site, table)
    page.select_option("#pace", "normal")
    wait_for_person(page)
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 3600)
    page.locator(CHOICES).first.dispatch_event("click")
    expect(page.locator(".trick.finished .card")).to_have_count(4)
    page.clock.run_for(1400)
    assert page.locator(".trick.finished .takes").count() == 1
    page.clock.run_for(200)
    expect(page.locator(".trick.finished .card")).to_have_count(0)


def test_the_form_offers_every_rule_and_names_stay_text(page, site):
    page.get_by_text("House rules").click()
    for game, spec in SPECS.items():
        page.select_option("#game", game)
        offered = page.locator("#house-rules [name]").evaluate_all("all => all.map(field => field.name)")
        assert {name.partition(".")[0] for name in offered} == set(spec.defaults), game
        counts = page.locator("#players option").all_inner_texts()
        assert counts == [str(count) for count in range(spec.min_players, spec.max_players + 1)]

    page.select_option("#game", "sjuan")
    page.fill("[name=ranks]", "4")
    page.click("#deal")
    expect(page.locator("#problem")).to_contain_text("must be odd")

    page.select_option("#game", "femkamp")
    page.select_option("#players", "3")
    page.get_by_role("button", name="Drop the last").click()
    page.locator("select[name=order]").first.select_option("grand")
    page.fill("[name='points.queen']", "7")
    page.select_option("[name=opening]", "7C")
    page.fill("#name", MARKUP)
    page.get_by_text("Opponents seat by seat").click()
    page.locator("#seat-choices select").last.select_option("random")
    page.dblclick("#deal")
    wait_for_person(page)
    wish = site.get(f"{table_of(page)}/wish").json()
    rules = Rules(wish["game"], wish["players"], **wish["rules"])
    assert (rules.players, rules.opening, rules.points) == (3, "7C", DEFAULT_POINTS | {"queen": 7})
    assert rules.rounds == ("grand", "no_clubs", "no_queens", "fan_tan")
    assert page.locator(".seat .name").all_inner_texts() == ["heuristic", "random", MARKUP]
    assert page.locator("img").count() == 0
    assert sum(path == "/api/tables" and '"id"' in text for path, text in site.replies) == 1


def test_the_replay_viewer(page, tmp_path):
    games = [play_randomly(fantan.new_game("fan_tan", n, seed=n), np.random.default_rng(n)) for n in (3, 8)]
    records = [game.record() | {"agents": [MARKUP] * game.players} for game in games]
    path = tmp_path / "two games ø.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    page.set_input_files("#record-file", path)
    expect(page.locator(".seat")).to_have_count(3)
    page.fill("#replay-game", "2")
    page.press("#replay-game", "Enter")
    expect(page.locator(".seat")).to_have_count(8)
    (entry,) = records[1]["rounds"]
    assert cards(page, "#others") == []

    page.select_option("#replay-seat", "5")
    page.check("#all-hands")
    for _ in range(10):
        page.keyboard.press("ArrowRight")
    page.click("#step-back")
    expect(page.locator("#felt")).to_have_attribute("data-step", "9")
    page.reload()
    expect(page.locator("#felt")).to_have_attribute("data-step", "9")
    played = set(entry["moves"][:9]) - {"pass"}
    assert set(cards(page, "#middle")) == played
    for seat, hand in enumerate(entry["hands"]):
        assert set(cards(page, "#hand" if seat == 5 else f".seat[data-seat='{seat}']")) == set(hand) - played

    game = list(replay_record(records[1]))[9]
    expect(page.locator("#judgement tbody tr")).to_have_count(len(game.legal_actions()))
    expect(page.locator("#judgement")).to_contain_text("played")
    shown = [int(text.strip("<>") or 0) for text in page.locator(".chances tbody td").all_inner_texts()]
    assert shown == pytest.approx(100 * np.delete(game.view(5).card_chances(), 5, axis=0).ravel(), abs=1)
    assert page.locator("img").count() == 0
    page.set_viewport_size({"width": 360, "height": 740})
    assert fits_the_width(page)

    page.keyboard.press("End")
    expect(page.locator("#status")).to_contain_text(f"{MARKUP} {games[1].winners[0]} wins")
    path.write_text(json.dumps(records[0] | {"game": MARKUP}))
    page.set_input_files("#record-file", path)
    expect(page.locator("#problem")).to_contain_text(f"Line 1: unknown game '{MARKUP}'")


def test_a_new_game_loses_no_other_and_a_closed_one_leads_to_the_form(page, site):
    step, first = deal(page, "sjuan"), table_of(page)
    page.get_by_role("link", name="New game").click()
    deal(page, "grand")
    for _ in range(2):
        page.go_back()
    expect(page.locator("#round-title")).to_have_text("Sjuan")
    assert (table_of(page), wait_for_person(page)) == (first, step)

    site.delete(table_of(page))
    page.reload()
    expect(page.locator("#problem")).to_contain_text("That table is closed")
    expect(page.locator("#deal")).to_be_visible()
    assert not page.is_visible("#resume")
