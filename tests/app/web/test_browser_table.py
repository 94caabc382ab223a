"""The table in Chromium: slips of the hand, errors, and what a newcomer is told."""

import threading

import pytest

from tests.app.web.browsing import (
    CHOICES,
    PHONE,
    cut_the_network,
    expect,
    fits_the_width,
    is_in_sight,
    is_over,
    sit_at,
    table_of,
    wait_for_person,
)
from tests.app.web.serving import my_turn

TWO_ROUNDS = {"order": ["grand", "no_clubs"]}


class FailsOnce:
    has_failed = False

    def act(self, view):
        if not FailsOnce.has_failed:
            FailsOnce.has_failed = True
            raise RuntimeError("no idea")
        return view.legal_actions[0]


class AlwaysFails:
    def act(self, view):
        raise RuntimeError("no idea")


class Ponders:
    def act(self, view):
        assert self.may_move.wait(120)
        return view.legal_actions[0]


def press_twice(page, key, step):
    """The second press comes 150 ms after the first by its stamp, and once the page is ready for it."""
    session = page.context.new_cdp_session(page)
    start = page.evaluate("Date.now()") / 1000
    text = {"Enter": "\r"}.get(key, key)
    event = {"key": key, "text": text, "windowsVirtualKeyCode": ord(text.upper())}
    for delay in (0, 0.15):
        for kind in ("keyDown", "keyUp"):
            session.send("Input.dispatchKeyEvent", event | {"type": kind, "timestamp": start + delay})
        reached = wait_for_person(page, step)
    return reached


def moves_sent(page):
    sent = []
    page.on("request", lambda request: request.url.endswith("/move") and sent.append(request.post_data_json))
    return sent


def between_rounds(page, site):
    table = site.open_table("femkamp", rules=TWO_ROUNDS)
    site.play(table, lambda scene: scene["mover"] is None)
    sit_at(page, site, table)
    return wait_for_person(page)


@pytest.mark.parametrize("key", ["Enter", " "])
def test_a_key_pressed_twice_acts_once(page, site, key):
    step, sent = between_rounds(page, site), moves_sent(page)
    step = press_twice(page, key, step)  # on Next round
    page.keyboard.press("ArrowRight")
    press_twice(page, key, step)
    page.keyboard.press("h")
    expect(page.locator(".hinted")).to_be_visible()
    assert [move["step"] for move in sent] == [step]


def test_a_free_pass_pressed_twice_is_one_and_the_keys_work_after_choosing_a_pace(page, site):
    table = site.open_table("free_fan_tan", players=2, rules={"base": "per_suit", "free_passes": 5})
    site.play(table, my_turn)
    sit_at(page, site, table)
    step, sent = wait_for_person(page), moves_sent(page)
    page.focus("#pace")
    page.keyboard.press("ArrowLeft")
    expect(page.locator(CHOICES).last).to_be_focused()
    press_twice(page, "p", step)
    page.keyboard.press("h")
    expect(page.locator(".hinted")).to_be_visible()
    assert sent == [{"step": step, "action": "pass"}]


@pytest.mark.parametrize("site", [[f"{__name__}:FailsOnce"]], indirect=True)
def test_a_banner_covers_nothing_and_goes_when_play_goes_on(page, site, monkeypatch):
    monkeypatch.setattr(FailsOnce, "has_failed", False)
    page.set_viewport_size(PHONE)
    table = site.open_table("grand", ["FailsOnce"])
    if my_turn(scene := site.get(table).json()):
        site.post(f"{table}/move", json={"step": 0, "action": scene["legal"][0]})
    sit_at(page, site, table)
    expect(page.locator("#problem")).to_contain_text("FailsOnce failed")
    assert all(is_in_sight(page, part) for part in ("#problem", "#round-task", "#new-game"))
    expect(page.locator("#felt")).to_be_in_viewport(ratio=0.99)
    page.get_by_role("button", name="Try again").click()
    step = wait_for_person(page)

    mend = cut_the_network(page)
    page.locator(CHOICES).first.dispatch_event("click")
    expect(page.locator("#problem")).to_contain_text("does not answer")
    mend()
    page.locator(CHOICES).first.dispatch_event("click")
    wait_for_person(page, step)
    assert page.is_hidden("#problem")


def test_try_again_works_over_the_sheet(page, site):
    step, mend = between_rounds(page, site), cut_the_network(page)
    page.click("#next-round")
    expect(page.locator("#problem")).to_be_visible()
    assert is_in_sight(page, "#problem button")
    mend()
    page.get_by_role("button", name="Try again").click()
    wait_for_person(page, step)
    assert page.is_hidden("#problem")
    expect(page.locator("#round-title")).to_contain_text("No Clubs")

    site.play(table_of(page))
    page.reload()
    wait_for_person(page)
    mend = cut_the_network(page)
    page.click("#watch")
    expect(page.locator("#problem")).to_be_visible()
    mend()
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#position-text")).to_contain_text("Move 1 of")


SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll("body *:not(svg *)")]
  .filter((it) => it.checkVisibility() && [...it.childNodes].some((node) => node.data?.trim()))
  .map((it) => parseFloat(getComputedStyle(it).fontSize)))"""


def test_a_small_phone_shows_the_whole_table_in_letters_that_can_be_read(page, site):
    page.set_viewport_size(PHONE)
    for game, players in [
        ("femkamp", 5),
        ("hearts", 3),
        ("fan_tan", 4),
        ("domino_fan_tan", 2),
        ("ristiseiska", 8),
    ]:
        table = site.open_table(game, players=players)
        site.play(table, my_turn)
        sit_at(page, site, table)
        expect(page.locator(".seat")).to_have_count(players)
        assert page.evaluate("scrollY") == 0 and fits_the_width(page), game
        assert page.locator("#felt").bounding_box()["height"] <= PHONE["height"] - 48, game
        assert page.evaluate(SMALLEST_TEXT) >= 11, game
    assert is_in_sight(page, "#round-task") and "Empty your hand" in page.inner_text("#round-task")
    page.get_by_role("button", name="Rules").click()
    assert "must play if a card fits" in page.inner_text("#rules")
    page.get_by_role("button", name="Back to the table").click()
    assert page.is_hidden("#rules")


def test_the_pot_is_shown_and_who_took_it(page, site):
    table = site.open_table("sjuan", rules={"scoring": "pot"})
    scene = site.play(
        table, lambda scene: my_turn(scene) and [*dict(scene["moves"]).values()].count("pass") > 1
    )
    sit_at(page, site, table)
    chips = sum(seat["score"] for seat in scene["seats"])
    expect(page.locator(".pot")).to_have_text(f"{chips} chips in the pot")
    scene = site.play(table)
    page.reload()
    winner = scene["seats"][scene["winners"][0]]
    taken = f"{winner['name']} took the pot of {winner['passes'] - winner['score']} chips"
    expect(page.locator("#between")).to_contain_text(taken)
    assert page.inner_text(".pot") == taken


def test_an_idle_rule_is_told_in_the_forms_words_and_in_its_own_round(page, site):
    sit_at(page, site, site.open_table("grand", rules={"points": {"queen": 5}}))
    expect(page.locator("#notes")).to_contain_text(
        "“Points: Queen” has no effect, as it counts only in No Queens"
    )
    contract = {"trick_points": 1, "sweep": "zero", "ranks": 1}
    table = site.open_table("femkamp", rules={"order": ["odd", "grand"], "contracts": {"odd": contract}})
    site.play(table, lambda scene: scene["mover"] is None)
    sit_at(page, site, table)
    expect(page.locator("#notes")).to_contain_text("“Sweep” has no effect")
    page.click("#next-round")
    expect(page.locator("#round-title")).to_contain_text("Grand")
    assert page.inner_text("#notes") == ""


def test_a_finished_game_outlasts_further_presses_and_play_again(page, site):
    table = site.open_table("tricks", rules={"trick_points": 1, "ranks": 1})
    sit_at(page, site, table)
    step = wait_for_person(page)
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    wait_for_person(page, step)
    for key in ("Shift", "Enter", " "):
        page.keyboard.press(key)
    assert is_over(page) and table_of(page) == table
    page.keyboard.press("Escape")
    page.press("#result", "Enter")
    expect(page.locator("#between-title")).to_be_focused()

    page.click("#play-again")
    expect(page.locator("#between")).to_be_hidden()
    page.go_back()
    expect(page.locator("#save-record")).to_have_attribute("href", f"api/{table}/record")
    assert site.get(f"{table}/record").json()["winners"]


@pytest.mark.parametrize("site", [[f"{__name__}:Ponders"]], indirect=True)
def test_a_slow_bot_is_named_and_its_move_leaves_the_focus_where_it_is(page, site, monkeypatch):
    monkeypatch.setattr(Ponders, "may_move", threading.Event(), raising=False)
    table = site.open_table("grand", ["Ponders"])
    if my_turn(scene := site.get(table).json()):
        scene = site.post(f"{table}/move", json={"step": 0, "action": scene["legal"][0]}).json()
    sit_at(page, site, table)
    expect(page.locator("#status")).to_contain_text(f"Ponders {scene['mover']} is thinking")
    page.press("#open-rules", "Enter")
    page.keyboard.press("Escape")
    Ponders.may_move.set()
    wait_for_person(page)
    assert "thinking" not in page.inner_text("#status")
    expect(page.locator("#open-rules")).to_be_focused()

    page.press("#pace", "End")
    page.set_viewport_size(PHONE)  # which draws the table again
    page.press("#hint", "Enter")
    expect(page.locator(".hinted")).not_to_be_focused()
    page.keyboard.press("h")
    expect(page.locator(".hinted")).to_be_focused()


@pytest.mark.parametrize("site", [[f"{__name__}:AlwaysFails"]], indirect=True)
def test_a_built_in_agent_moves_for_a_bot_that_always_fails(page, site):
    page.set_viewport_size(PHONE)
    table = site.open_table("grand", ["AlwaysFails"])
    if my_turn(scene := site.get(table).json()):
        scene = site.post(f"{table}/move", json={"step": 0, "action": scene["legal"][0]}).json()
    sit_at(page, site, table)
    page.get_by_role("button", name="Let champion move").click()
    expect(page.locator("#felt")).to_have_attribute("data-step", str(scene["step"] + 1))
    page.get_by_role("button", name="Let champion play on").click()
    wait_for_person(page)
    assert page.is_hidden("#problem") and site.play(table)["winners"]


def test_a_double_press_deals_once_and_a_double_click_does_one_thing(page, site):
    choosers = []
    page.on("filechooser", lambda chooser: choosers.append(chooser))
    page.wait_for_selector("#emblem .card")
    page.evaluate(  # a second Enter at the worst moment: the table is open, but the form is still there
        """() => addEventListener(
          "hashchange", () => document.forms[0].requestSubmit(), { once: true, capture: true })"""
    )
    page.press("#name", "Enter")
    wait_for_person(page)
    page.keyboard.press("Enter")
    box = page.locator("#new-game").bounding_box()
    for count in (1, 2, 1):  # a phone counts no taps
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + 10, click_count=count)
        expect(page.locator("#deal")).to_be_visible()

    page.select_option("#game", "hearts")
    page.get_by_text("House rules").click()
    page.get_by_role("button", name="Remove this line").first.dblclick()
    assert page.locator("[name=card_points] .entries > div").count() == 1
    assert (sum(path == "/api/tables" for path, _ in site.replies), choosers) == (1, [])
