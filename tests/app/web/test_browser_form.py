"""The form for a new game, in Chromium."""

from tests.app.web.browsing import PHONE, deal, expect, is_in_sight, table_of, wait_for_person


def values(page, selector):
    return page.locator(selector).evaluate_all("all => all.map(box => box.value)")


def test_choices_outlast_a_change_of_players_or_game_and_a_reload(page, site):
    page.get_by_text("Opponents seat by seat").click()
    page.get_by_text("House rules").click()
    page.select_option("#game", "sjuan")
    page.select_option("[name=scoring]", "pot")
    page.locator("#seat-choices select").last.select_option("random")
    for players in ("2", "5"):
        page.select_option("#players", players)
    assert values(page, "#seat-choices select") == ["heuristic", "heuristic", "random", "heuristic"]
    page.select_option("#game", "domino_fan_tan")
    deal(page, "sjuan")
    wish = site.get(f"{table_of(page)}/wish").json()
    assert (wish["players"], wish["opponents"][2], wish["rules"]["scoring"]) == (5, "random", "pot")

    page.reload()
    page.get_by_role("link", name="New game").click()
    page.click("#deal")
    wait_for_person(page)
    assert site.get(f"{table_of(page)}/wish").json() == wish


def test_other_flags_on_the_server_come_before_the_kept_choices(page, site):
    page.select_option("#game", "sjuan")
    setup = site.get("setup").json() | {"start": {"game": "grand", "players": 3, "rules": {}}}
    page.route("**/api/setup", lambda route: route.fulfill(json=setup))
    page.reload()
    expect(page.locator("#game")).to_have_value("grand")


def test_a_wrong_value_that_is_folded_away_is_shown(page):
    page.set_viewport_size(PHONE)
    page.get_by_text("House rules").click()
    page.fill("[name=free_passes]", "99")
    page.get_by_text("House rules").click()
    page.click("#deal")
    expect(page.locator("#problem")).to_contain_text("Free passes: ")
    assert is_in_sight(page, "#problem") and is_in_sight(page, "[name=free_passes]:focus")
    page.fill("[name=free_passes]", "9")
    assert page.is_hidden("#problem")


def test_rounds_are_swapped_and_a_missing_one_is_named(page):
    page.get_by_text("House rules").click()
    page.select_option("#game", "femkamp")
    page.locator("select[name=order]").last.select_option("fan_tan")
    assert values(page, "select[name=order]") == ["no_tricks", "no_clubs", "no_queens", "grand", "fan_tan"]
    assert "Not played" not in page.inner_text("#house-rules")
    page.get_by_role("button", name="Drop the last").click()
    page.locator("select[name=order]").last.select_option("no_clubs")
    assert "Not played: Fan Tan, Grand." in page.inner_text("#house-rules")
    page.reload()
    expect(page.locator("select[name=order]")).to_have_count(4)
    assert values(page, "select[name=order]") == ["no_tricks", "no_clubs", "no_queens", "no_clubs"]
