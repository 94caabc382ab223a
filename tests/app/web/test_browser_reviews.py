"""The coach in Chromium: the end of a game, and a seat's review in the replay viewer."""

import json

from fantan.app.table.coach import Coach
from fantan.app.web import analyses
from fantan.arena.review.choices import choices_in
from fantan.engine.records import CheckedRecord
from tests.app.web.browsing import PHONE, expect, fits_the_width, sit_at
from tests.app.web.serving import record_of


def test_the_costliest_moves_lead_into_the_replay(page, site):
    page.set_viewport_size(PHONE)
    table = site.open_table("no_queens")
    site.play(table)
    sit_at(page, site, table)
    page.get_by_role("button", name="Your three costliest moves").click()
    expect(page.locator("#costliest-progress")).to_contain_text(" choices.")
    choices = list(choices_in(CheckedRecord(site.get(f"{table}/record").json()), [0]))
    judged = Coach().costliest(choices, 99)
    links = [f"No Queens, move {choice.move}" for choice, _ in judged]
    assert page.locator("#costliest a").all_inner_texts() == links[:3] and len(links) > 3
    assert "coach's estimate" in page.inner_text("#costliest") and fits_the_width(page)

    def is_at(choice):
        expect(page.locator("#felt")).to_have_attribute("data-step", str(choice.move - 1))

    page.locator("#costliest a").first.click()
    is_at(judged[0][0])
    expect(page.locator("#move-cost")).to_contain_text(f"cost {judged[0][1].loss:.2f}")
    expect(page.locator("#position-text")).to_contain_text(f"Move {judged[0][0].move} of")
    assert page.locator("#judgement .choices").evaluate("it => it.offsetWidth <= it.parentNode.offsetWidth")
    expect(page.locator("#worst a")).to_have_text(links[:5])
    mistakes = sorted(choice for choice, verdict in judged if verdict.is_mistake)
    expect(page.locator("#marks button")).to_have_count(len(mistakes))
    page.locator("#worst a").nth(1).click()
    is_at(judged[1][0])
    page.locator("#marks button").first.click()
    is_at(mistakes[0])
    page.keyboard.press("n")
    is_at(choices[choices.index(mistakes[0]) + 1])
    assert fits_the_width(page)


def test_a_review_waits_to_be_asked_for_stops_and_follows_the_seat(page, site, monkeypatch):
    monkeypatch.setattr(analyses, "REVIEW_SECONDS", 0)
    replay, held = site.open_replay(record_of("tricks", trick_points=1, ranks=6)), []
    page.route("**/review", lambda route: held.append(route))
    page.goto(f"{site.url}#replay={replay.partition('/')[2]}")
    page.click("#next-choice")
    expect(page.locator("#move-cost")).to_contain_text("Move ")
    assert held == []

    page.click("#run-review")
    page.get_by_role("button", name="Stop").click()
    with page.expect_response("**/review"):
        held[0].continue_()
    page.select_option("#replay-seat", "2")
    expect(page.locator("#review-title")).to_contain_text("player_2")
    assert len(held) == 1
    page.unroute("**/review")
    page.click("#run-review")
    for seat in (2, 1):
        page.select_option("#replay-seat", str(seat))
        expect(page.locator("#review-title")).to_contain_text(f"player_{seat}")
        total = len(site.get(replay, params={"seat": seat}).json()["choice_positions"])
        expect(page.locator("#review-progress")).to_contain_text(f" in {total} choices.")
    last = json.loads([text for path, text in site.replies if path.endswith("/review")][-1])
    assert last["total"] == total
