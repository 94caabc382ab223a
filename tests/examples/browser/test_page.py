"""The static page in Chromium, served as plain files."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

import fantan
from tests.app.web.browsing import PHONE, cards, expect, fits_the_width
from tests.app.web.serving import serving
from tests.examples.browser.conftest import EXAMPLE

pytestmark = pytest.mark.slow

PATIENCE = 180_000  # milliseconds
CHOICES = "#choices button:enabled:visible"
SEEDED_AND_QUICK = """
let seed = 31;
Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const slow = setTimeout;
window.setTimeout = (work) => slow(work, 0);
"""
GAME = """import("./page.js")
  .then(({ game }) => ({ deal: game.deal, moves: game.table.log.map((it) => it.action) }))"""


class Files(SimpleHTTPRequestHandler):
    """The example's folder, with the test's own bot.onnx."""

    extensions_map = dict.fromkeys((".js", ".mjs"), "text/javascript")

    def translate_path(self, path):
        return str(self.server.bot) if path == "/bot.onnx" else super().translate_path(path)

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def visit(browser, exported):
    """One tab for all the tests, since onnxruntime takes a while to start. It begins with no bot."""
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=EXAMPLE)) as server,
        browser.new_context(has_touch=True, reduced_motion="reduce") as context,
    ):
        url, faults = f"http://127.0.0.1:{server.server_port}/", []
        server.bot = EXAMPLE / "no such bot"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            context.set_default_timeout(PATIENCE)
            context.add_init_script(SEEDED_AND_QUICK)
            context.on("weberror", lambda fault: faults.append(fault.error))
            context.on("request", lambda it: it.url.startswith(url) or faults.append(it.url))
            page = context.new_page()
            page.goto(url)
            page.wait_for_selector("#problem")
            page.keyboard.press("p")  # there is no game to pass in
            without_a_bot = page.inner_text("#problem")
            server.bot = exported("champion")
            page.reload()
            page.wait_for_selector(CHOICES)
            yield SimpleNamespace(page=page, url=url, faults=faults, without_a_bot=without_a_bot)
        finally:
            server.shutdown()


@pytest.fixture
def page(visit):
    """The test fails if a script does, or if the page looks elsewhere."""
    yield visit.page
    assert visit.faults == []


def choose_bot(page, path, **metadata):
    """Hand the page an exported file, with these changes to its metadata."""
    import onnx

    model = onnx.load(path)
    onnx.helper.set_model_props(model, {it.key: it.value for it in model.metadata_props} | metadata)
    file = {"name": "ours.onnx", "mimeType": "application/octet-stream", "buffer": model.SerializeToString()}
    page.set_input_files("#file", file)


def play_out(page, rules, choose):
    """Play to the end, and check the page against the engine, and each bot's move against the champion's."""
    champion, game, made = fantan.load_agent("champion"), None, 0
    while True:
        page.wait_for_selector(CHOICES)
        shown = page.evaluate(GAME)
        game = game or fantan.new_game(**rules, deals=[shown["deal"]])
        for action in shown["moves"][made:]:
            assert game.current_player == 0 or action == champion.act(game.view(game.current_player))
            game.apply(action)
        made, view = len(shown["moves"]), game.view(0)
        assert sorted(cards(page, "#hand")) == sorted(map(fantan.card_name, view.hand))
        if game.is_over:
            break
        offered = page.eval_on_selector_all(CHOICES, "all => all.map(it => it.dataset.card ?? it.id)")
        assert sorted(offered) == sorted(map(fantan.card_name, view.legal_actions))
        choose(offered)
    points = [text.split()[0].replace("−", "-") for text in page.locator("#seats .points").all_inner_texts()]
    assert list(map(int, points)) == game.scores
    assert page.inner_text("#status").startswith(f"Bot {game.winners[0]}" if game.winners[0] else "You")
    return game


def test_without_a_bot_it_says_how_to_make_one(visit):
    assert "fantan export-model" in visit.without_a_bot
    assert visit.faults == []


def test_without_its_packages_it_says_how_to_get_them(visit, browser):
    with browser.new_page() as page:
        page.route("**/node_modules/**", lambda route: route.fulfill(status=404))
        page.goto(visit.url)
        expect(page.get_by_text("npm ci")).to_be_visible()


def test_a_game_against_the_champion_by_keyboard(page):
    def by_keys(offered):
        if offered != ["pass"]:
            page.keyboard.press("ArrowLeft")
            assert page.evaluate("document.activeElement.dataset.card") == offered[-1]
        page.keyboard.press("p" if offered == ["pass"] else "Enter")

    play_out(page, fantan.Rules("fan_tan"), by_keys)
    page.keyboard.press("Enter")
    page.wait_for_selector("#pass")
    assert len(cards(page, "#hand")) == 13


def test_a_familys_rules_on_a_phone(page, exported):
    def by_touch(offered):
        assert fits_the_width(page)
        box = page.locator(CHOICES).first.bounding_box()
        assert min(box["width"], box["height"]) >= 44
        page.locator(CHOICES).first.tap()

    ours = {"game": "fan_tan", "opening": "7C", "stuck": "ask", "extra_turn": True, "points": {"pass": 2}}
    femkamp = fantan.Rules("femkamp", 5, order=["grand", "Ours"], contracts={"Ours": ours})
    trained_for = [{"game": "femkamp", "players": 5, "rules": femkamp.options}]
    page.set_viewport_size(PHONE)
    choose_bot(page, exported("champion"), trained_for=json.dumps(trained_for))
    expect(page.locator("#rules")).to_contain_text("7 of clubs opens")
    game = play_out(page, fantan.Rules(players=5, **ours), by_touch)
    unseen = [(giver, receiver) for giver, receiver, card in game.view(0).gifts if card == fantan.HIDDEN]
    assert page.text_content("#log").count("a card") == len(unseen) > 0


def test_a_bot_that_it_cannot_play_is_refused_with_the_cause(page, exported):
    hearts = [{"game": "tricks", "players": 4, "rules": fantan.load_rules("hearts").options}]
    for metadata, cause in [
        ({"trained_for": json.dumps(hearts)}, "the game tricks"),
        ({"layout": "<b>v9</b>"}, "layout <b>v9</b>"),
        ({"format": "2"}, "format 2"),
    ]:
        choose_bot(page, exported("champion"), **metadata)
        expect(page.locator("#problem")).to_contain_text(cause)
    page.set_input_files("#file", Path(__file__))
    expect(page.locator("#problem")).to_contain_text("Cannot play against test_page.py")


def test_a_page_on_an_allowed_site_can_ask_a_server_for_a_move_and_no_more(visit, browser):
    ask = """([url, body]) =>
      fetch(url, { method: "POST", headers: { "Content-Type": "application/json" }, body })
        .then((reply) => reply.json(), () => "refused")"""
    body = json.dumps({"game": "fan_tan", "hand": "2C 3C 9C KC 4D 5D QD 2H 7H KH 3S 7S AS"})
    with browser.new_page() as page, serving(origins=[visit.url.rstrip("/")]) as site, serving() as shut:
        page.goto(visit.url + "style.css")
        assert page.evaluate(ask, [site.url + "api/move", body])["action"] == "7H"
        assert "error" in page.evaluate(ask, [site.url + "api/move", "{}"])
        assert page.evaluate(ask, [site.url + "api/rules", body]) == "refused"
        assert page.evaluate(ask, [shut.url + "api/move", body]) == "refused"
