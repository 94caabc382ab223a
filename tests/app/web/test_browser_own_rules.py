"""Contracts, presets and the table rules in Chromium, at a phone's size."""

import pytest

from fantan.engine.rules import Rules
from tests.app.web.browsing import (
    PHONE,
    cards,
    expect,
    fits_the_width,
    is_in_sight,
    sit_at,
    table_of,
    wait_for_person,
)
from tests.app.web.serving import my_turn
from tests.common import HEARTS

NAME = "<img src=x> " + "ø" * 40
ON_A_GIFT = """() => new MutationObserver(() => {
  for (const card of document.querySelectorAll(".gift .card")) console.log(card.dataset.card);
}).observe(document.body, { childList: true })"""


def dealt_rules(page, site):
    page.click("#deal")
    wait_for_person(page)
    wish = site.get(f"{table_of(page)}/wish").json()
    return Rules.from_options(wish["game"], wish["players"], wish["rules"]), wish["opponents"]


def test_a_family_writes_its_own_contracts(page, site):
    page.set_viewport_size(PHONE)
    page.select_option("#game", "femkamp")
    page.get_by_text("House rules").click()
    for _ in range(3):
        page.get_by_role("button", name="Add a contract").click()
    page.get_by_role("button", name="Remove this contract").first.click()
    first, second = page.locator(".contract").all()
    second.locator("[name=contract-game]").select_option("badam_satti")
    first.locator("[name=contract]").fill("Contract 3")
    page.click("#deal")
    expect(page.locator("#problem")).to_contain_text("Another contract has this name")
    first.locator("[name=contract]").fill(NAME)
    first.locator("[name=trick_points_at] button").click()
    first.locator("[name=trick_points_at] select").select_option("1")
    first.locator("[name=must_trump]").check()
    expect(first.locator("[data-rule=must_trump] + #fault")).to_contain_text("“Must trump” needs a trump.")
    first.locator("summary").click()
    page.click("#deal")
    expect(first.locator("[name=must_trump]")).to_be_focused()
    assert is_in_sight(page, "[name=must_trump]") and fits_the_width(page)
    first.locator("[name=trump]").select_option("S")
    expect(first.locator(".about")).to_contain_text("spades are trumps")
    page.locator("select[name=order]").first.select_option(label=NAME)

    page.reload()
    contracts = {
        NAME: {"card_points": {"K": 4}, "trick_points_at": {"1": 1}, "trump": "S", "must_trump": True},
        "Contract 3": {"game": "sjuan", "opening": "7H", "scoring": "pips"},
    }
    order = [NAME, "no_clubs", "no_queens", "fan_tan", "grand", "no_tricks", "Contract 3"]
    assert dealt_rules(page, site)[0] == Rules("femkamp", order=order, contracts=contracts)
    assert page.inner_text("#round-title").startswith(NAME) and page.locator("img").count() == 0
    assert page.locator(".fact").all_inner_texts() == ["Trumps ", "This trick +1"] and fits_the_width(page)


def test_what_is_said_of_a_contract_goes_when_it_no_longer_holds(page):
    page.select_option("#game", "femkamp")
    page.get_by_text("House rules").click()
    page.get_by_role("button", name="Add a contract").click()
    about, points = page.locator(".contract .about"), page.locator(".contract .entries input")
    for wrong in ("0", "999"):  # which the server refuses, and the page itself
        points.fill("7")
        expect(about).to_contain_text("counts +7")
        points.fill(wrong)
        expect(about).to_be_empty()
    assert page.locator("#fault").count() == 0

    points.fill("9")
    page.select_option("[name=contract-game]", "sjuan")
    expect(about).to_contain_text("Empty your hand")
    page.select_option("[name=contract-game]", "tricks")
    expect(about).to_contain_text("counts +9")


@pytest.mark.parametrize("site", [["champion-v1", "pimc"]], indirect=True)
def test_hearts_is_played_by_those_who_can_and_shows_what_costs(page, site):
    page.select_option("#game", "hearts")
    expect(page.locator("#opponent")).to_have_value("pimc")
    page.select_option("#game", "grand")
    expect(page.locator("#opponent")).to_have_value("champion-v1")
    page.select_option("#game", "hearts")
    assert dealt_rules(page, site) == (HEARTS, ["pimc"] * 3)
    assert page.locator(".fact [aria-label=hearts]").count() == 1
    costly = [card for card in cards(page, "#hand") if card[1] == "H" or card == "QS"]
    assert (
        page.locator("#hand .price").all_inner_texts()
        == ["+13" if it == "QS" else "+1" for it in costly]
        != []
    )


def test_giving_declining_and_going_out(page, site):
    page.set_viewport_size(PHONE)
    page.emulate_media(reduced_motion="no-preference")

    def sit_where(is_wanted):
        while True:
            table = site.open_table("sjuan_with_asking", rules={"scoring": "places", "ace": "high"})
            if not (scene := site.play(table, lambda scene: my_turn(scene) and is_wanted(scene)))["winners"]:
                sit_at(page, site, table)
                expect(page.locator("#felt")).to_have_attribute("data-step", str(scene["step"]))
                return table, scene

    _, scene = sit_where(lambda scene: scene["asking"] == 1)
    expect(page.locator("#status")).to_contain_text("Give heuristic 1 a card.")
    page.select_option("#pace", "fast")
    with page.expect_event("console", lambda line: line.text == scene["legal"][0]):
        page.evaluate(ON_A_GIFT)
        page.locator(f"#hand [data-card='{scene['legal'][0]}']").dispatch_event("click")
    page.select_option("#pace", "instant")
    page.emulate_media(reduced_motion="reduce")
    wait_for_person(page, scene["step"])
    assert scene["legal"][0] not in cards(page, "#hand") + cards(page, "#middle")
    gift = page.locator(f"#log li[data-key='{len(scene['moves'])}']").text_content()
    assert gift.startswith("Yougave") and gift.endswith("toheuristic 1")

    table, scene = sit_where(lambda scene: scene["is_extra_turn"])
    expect(page.locator("#pass")).to_have_text("Decline")
    page.click("#pass")
    wait_for_person(page, scene["step"])
    assert site.get(table).json()["move_kinds"][len(scene["moves"])] == "decline"
    assert "decline" in page.inner_text("#log")
    site.play(table)
    page.reload()
    expect(page.locator(".seat.out .said")).to_have_text(["Out"] * 3)
    assert [name[0] for name in cards(page, ".row:first-child")][-2:] == ["K", "A"]
