"""The table in Chromium: slips of the hand, errors, and what a newcomer is told."""

import pytest

from tests.app.web.browsing import (
    CHOICES,
    PHONE,
    cut_the_network,
    deal,
    expect,
    fits_the_width,
    is_in_sight,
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
    assert all(is_in_sight(page, part) for part in ("#problem", "#round-task", "header .button"))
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
    expect(page.locator("#position-text")).to_contain_text("0 /")


def test_a_phone_shows_the_whole_table_with_the_aim_and_the_rules(page):
    page.set_viewport_size(PHONE)
    page.get_by_text("House rules").click()
    for game, aim, rule in [
        ("grand", "Take tricks. Lowest wins.", "There is no trump"),
        ("fan_tan", "Empty your hand; the ace is low.", "must play if a card fits"),
    ]:
        deal(page, game)
        assert page.evaluate("scrollY") == 0 and fits_the_width(page)
        assert page.locator("#felt").bounding_box()["height"] <= PHONE["height"] - 48
        assert is_in_sight(page, "#round-task") and aim in page.inner_text("#round-task")
        page.get_by_role("button", name="Rules").click()
        assert rule in page.inner_text("#rules")
        page.get_by_role("button", name="Back to the table").click()
        assert page.is_hidden("#rules")
        page.get_by_role("link", name="New game").click()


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


@pytest.mark.filterwarnings("ignore:champion was not trained")
def test_the_terminals_warnings_are_in_the_page(page, site):
    sit_at(page, site, site.open_table("grand", ["champion"], rules={"points": {"queen": 5}}))
    expect(page.locator("#notes")).to_contain_text("Champion was not trained for grand with 4 players")
    assert "points.queen has no effect" in page.inner_text("#notes")
    sit_at(page, site, site.open_table("no_clubs", ["champion"]))
    expect(page.locator("#round-title")).to_have_text("No Clubs")
    assert page.inner_text("#notes") == ""
