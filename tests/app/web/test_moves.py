import json
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import numpy as np
import psutil
import pytest

import fantan
from fantan.app.web.guard import origin_of, sentence
from fantan.app.web.limits import MAX_MOVES, MAX_REQUEST
from fantan.engine.game import position_of
from tests.app.web.serving import serving
from tests.arena.common import python_command
from tests.common import FAMILY_FEMKAMP, HEARTS, RISTISEISKA, play_randomly, rules_id, run_cli
from tests.damage import damaged_bytes, each_part_replaced
from tests.engine.notation.test_view import typed_moves

HAND = "2C 3C 9C KC 4D 5D QD 2H 8H KH 3S 7S AS"
ASKED = {"game": "fan_tan", "players": 4, "rules": {}, "hand": HAND, "moves": "7H 6H pass"}
GUEST = "https://cards.example"
PREFLIGHT = {"access-control-request-method": "POST", "access-control-request-headers": "content-type"}
GATE = threading.Event()


class Forgetful:
    asked = 0

    def act(self, view):
        self.asked += 1
        return view.legal_actions[self.asked - 1]


def fails(view):
    raise RuntimeError("a secret")


def waits(view):
    assert GATE.wait(120)
    return view.legal_actions[0]


@pytest.fixture(scope="module")
def site():
    own = [f"{__name__}:{name}" for name in ("Forgetful", "fails", "waits")]
    with serving(["heuristic", *own, "champion:goal=win", "perfect"], origins=[GUEST]) as running:
        yield running


def ask(site, headers=None, **changes):
    return site.post("move", json=ASKED | changes, headers=headers)


def test_the_first_agent_answers_from_text_or_lists(site):
    view = fantan.view_from_moves("fan_tan", HAND, "7H 6H pass")
    action = fantan.card_name(fantan.load_agent("heuristic").act(view))
    expected = {"action": action, "legal_actions": ["8H", "7S"], "agent": "heuristic"}
    expected |= {"hand": list(map(fantan.card_name, view.hand)), "moves": ["7H", "6H", "pass"]}
    assert ask(site).json() == expected
    assert ask(site, hand=HAND.split(), moves=["7H", 31, "pass"]).json() == expected


@pytest.mark.filterwarnings("ignore:a dash is read as a pass")
def test_the_reply_shows_how_doubtful_text_was_read(site):
    reply = ask(site, hand="♣2 3 9 K ♦4 5 D ♥2 8 K ♠3 7 E", moves="7h - 6h").json()
    assert (set(reply["hand"]), reply["moves"]) == (set(HAND.split()), ["7H", "pass", "6H"])


def test_a_body_that_is_not_json_or_not_marked_so_is_told_that(site):
    for body, kind, cause in [
        (json.dumps(ASKED), "text/plain", "Content-Type"),  # as from fetch with no headers
        (json.dumps(ASKED), "application/x-www-form-urlencoded", "Content-Type"),  # and from curl -d
        ("{'hand': '7H'}", "application/json", "not JSON at character 2"),
    ]:
        reply = site.post("move", content=body, headers={"content-type": kind})
        assert reply.status_code == 400
        assert cause in reply.json()["error"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules",
    [fantan.Rules("domino"), fantan.Rules("fan_tan", 5), HEARTS, RISTISEISKA, FAMILY_FEMKAMP],
    ids=rules_id,
)
def test_it_is_the_move_that_the_agent_makes_in_the_game(site, rules):
    rng, game = np.random.default_rng(5), fantan.new_game(**rules, seed=5)
    agent = fantan.load_agent("champion:goal=win")
    while not game.is_over:
        view = game.view(game.current_player)
        before = np.subtract(view.scores, position_of(view).round_points)
        asked = {"game": rules.game, "players": rules.players, "rules": rules.options, "round": view.round}
        asked |= {
            "hand": view.hand,
            "moves": typed_moves(view),
            "scores": np.roll(before, -view.seat).tolist(),
        }
        reply = ask(
            site, **asked, dealer=(view.dealer - view.seat) % rules.players, agent="champion:goal=win"
        )
        assert reply.json()["action"] == fantan.card_name(agent.act(view))
        assert reply.json()["legal_actions"] == [fantan.card_name(it) for it in view.legal_actions]
        play_randomly(game, rng, int(rng.integers(1, 12)))


def test_without_a_game_the_rules_are_those_of_the_server(tmp_path):
    (tmp_path / "ours.toml").write_text('game = "fan_tan"\n[rules]\nopening = "7S"\nfree_passes = 1\n')
    with serving(game=str(tmp_path / "ours.toml")) as site:
        assert site.post("move", json={"hand": HAND}).json()["legal_actions"] == ["7S"]
        changed = {"hand": HAND, "moves": "7H", "rules": {"opening": "7H"}}
        assert site.post("move", json=changed).json()["legal_actions"] == ["8H", "7S", "pass"]
        assert ask(site).json()["legal_actions"] == ["8H", "7S"]


def test_nothing_is_kept_between_requests(site):
    assert [ask(site, agent="Forgetful").json()["action"] for _ in range(3)] == ["8H"] * 3
    by_seed = [
        [ask(site, agent="random", seed=seed).json()["action"] for seed in range(12)] for _ in range(2)
    ]
    assert by_seed[0] == by_seed[1]
    assert set(by_seed[0]) == {"8H", "7S"}


@pytest.mark.slow
def test_a_program_answers_and_is_ended():
    before = set(psutil.Process().children())
    with serving([python_command(Path(__file__).parents[3] / "examples/bot.py")]) as site:
        reply = ask(site).json()
        assert reply["agent"] == "program" and reply["action"] in ("8H", "7S")
        assert set(psutil.Process().children()) <= before


def test_one_seed_gives_other_draws_in_other_positions(site):
    hands = [HAND.replace("9C", f"{rank}{suit}") for rank in "9TJ" for suit in "CDS"]
    assert {ask(site, agent="random", hand=hand).json()["action"] for hand in hands} == {"8H", "7S"}


@pytest.mark.parametrize(
    "changes",
    [
        {"moves": "7H 8H pass"},
        {"moves": "7H 5H"},
        {"hand": "2C 2C"},
        {"players": 5},
        {"game": "femkamp"},
        {"first": 9},
    ],
)
def test_an_impossible_position_gets_the_reason_that_advise_gives(site, changes):
    flags = [f"--{key}={value}" for key, value in (ASKED | changes).items() if key != "rules"]
    reason = run_cli("advise", *flags).err.strip().partition(": ")[2]
    reply = ask(site, **changes)
    assert (reply.status_code, reply.json()["error"]) == (400, sentence(reason))


def test_only_the_servers_agents_answer_and_only_by_rules_that_they_can_play(site):
    for changes, cause in [
        ({"agent": "pimc:worlds=9"}, "Unknown opponent"),
        ({"agent": f"{__name__}:fails"}, "Unknown opponent"),
        ({"agent": "perfect"}, "Perfect plays only"),
        ({"game": "examples/family.toml"}, "Unknown game"),
    ]:
        reply = ask(site, **changes)
        assert reply.status_code == 400
        assert cause in reply.json()["error"]


def test_a_bots_error_stays_in_the_terminal(site, caplog):
    reply = ask(site, agent="fails")
    assert reply.status_code == 502
    assert "a secret" in caplog.text and "a secret" not in reply.text


@pytest.mark.slow
def test_requests_beyond_the_limit_are_refused_until_a_place_is_free(site):
    with ThreadPoolExecutor(MAX_MOVES + 1) as pool:
        try:
            replies = [pool.submit(ask, site, agent="waits") for _ in range(MAX_MOVES + 1)]
            assert next(as_completed(replies, 100)).result().status_code == 429
        finally:
            GATE.set()
    assert sorted(reply.result().status_code for reply in replies) == [200] * MAX_MOVES + [429]
    assert ask(site).status_code == 200


def test_an_allowed_site_can_read_every_reply(site):
    guest = {"origin": GUEST, "sec-fetch-site": "cross-site"}
    replies = [
        site.options("move", headers=guest | PREFLIGHT),
        ask(site, guest),
        ask(site, guest, hand=""),
        ask(site, guest | {"host": "other.example"}),
        ask(site, guest, hand=" " * MAX_REQUEST),
    ]
    assert [reply.status_code for reply in replies] == [200, 200, 400, 403, 413]
    for reply in replies:
        assert reply.headers["access-control-allow-origin"] == GUEST
        assert "access-control-allow-credentials" not in reply.headers


def test_other_sites_and_other_routes_stay_shut(site):
    others = ["http://cards.example", f"{GUEST}:8443", f"{GUEST}.other.example", "null"]
    tries = [(origin, "move") for origin in others]
    tries += [
        (GUEST, path) for path in ("setup", "rules", "tables", "replays", "move/", "tables/x/move", site.url)
    ]
    for origin, path in tries:
        for method, more in (("GET", {}), ("POST", {}), ("OPTIONS", PREFLIGHT)):
            reply = site.request(method, path, json=ASKED, headers={"origin": origin} | more)
            assert reply.status_code == 403
            assert "access-control-allow-origin" not in reply.headers
    with serving() as closed:
        assert ask(closed, {"origin": GUEST}).status_code == 403


def test_an_address_is_read_as_the_origin_that_a_browser_sends():
    for typed, origin in [
        (" HTTPS://Cards.Example:443/game/index.html?x#y", GUEST),
        ("http://localhost:3000/", "http://localhost:3000"),
        ("http://[::1]:80", "http://[::1]"),
        ("https://kløver.example", "https://xn--klver-wua.example"),
        ("capacitor://localhost", "capacitor://localhost"),
    ]:
        assert origin_of(typed) == origin
    for typed in ("*", "null", "", "cards.example", "localhost:3000", "file:///a.html", "https://*.example"):
        result = run_cli("serve", "--port", 70000, "--allow-origin", typed)
        assert result.status == 2 and "--allow-origin" in result.err


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:a dash is read as a pass")
def test_a_damaged_body_gets_a_legal_move_or_a_short_reason(site):
    whole = ASKED | {"game": "femkamp", "rules": {"points": {"pass": 2}}, "moves": ["7H", "6H", "pass"]}
    whole |= {
        "round": "fan_tan",
        "dealer": 1,
        "first": 1,
        "scores": [3, 0, 8, 2],
        "agent": "random",
        "seed": 1,
    }
    rng, text = np.random.default_rng(31), json.dumps(whole).encode()
    bodies = [json.dumps(changed).encode() for changed in each_part_replaced(whole)]
    statuses = set()
    for body in bodies + [damaged_bytes(text, rng) for _ in range(300)]:
        reply = site.post("move", content=body, headers={"content-type": "application/json"})
        statuses.add(reply.status_code)
        if reply.status_code == 200:
            assert reply.json()["action"] in reply.json()["legal_actions"]
        else:
            assert reply.status_code == 400 and len(reply.json()["error"]) < 500, body[:500]
    assert statuses == {200, 400}
