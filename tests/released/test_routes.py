"""The routes under `/api/`, asked of a real `fantan serve`. Replies may gain keys, and lose none."""

import json
import subprocess
import sys

import httpx
import pytest

import fantan
from tests.released.pins import Pins, shape

pytestmark = pytest.mark.slow

PINS = Pins("routes")
WISHES = [
    {
        "game": "femkamp",
        "players": 3,
        "rules": {"order": ["no_queens", "fan_tan"]},
        "opponents": ["heuristic", "random"],
        "name": "Kari",
    },
    {"game": "domino_fan_tan", "rules": {"hand_size": 1, "suits": 2, "ranks": 5}, "opponents": ["random"]},
]


@pytest.fixture(scope="module")
def client():
    command = [sys.executable, "-m", "fantan", "serve", "heuristic", "--port", "0", "--seed", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=url, trust_env=False, timeout=300) as client:
                yield client
        finally:
            server.kill()


def body(reply):
    assert reply.status_code == 200, reply.text
    return reply.json()


def refusal(reply):
    assert isinstance(reply.json()["error"], str)
    return reply.status_code


def open_table(client, wish):
    return "/api/tables/" + body(client.post("/api/tables", json=wish))["id"]


def test_setup(client):
    setup = body(client.get("/api/setup"))
    PINS.check("GET /api/setup", shape(setup))
    PINS.check("opponents", set(setup["opponents"]))
    options = {game["name"]: {it["name"]: it["kind"] for it in game["options"]} for game in setup["games"]}
    PINS.check("games and their options", options)


def test_whole_games_at_a_table(client):
    scenes, records = [], []
    for wish in WISHES:
        table = open_table(client, wish)
        assert wish.items() <= body(client.get(f"{table}/wish")).items()
        assert refusal(client.get(f"{table}/record")) == 403
        scene = body(client.get(table))
        while not scene["winners"]:
            step = {"step": scene["step"]}
            if scene["mover"] == 0:
                scene = body(client.post(f"{table}/move", json=step | {"action": scene["legal"][0]}))
            else:
                scene = body(client.post(f"{table}/advance", json=step))
            scenes.append(scene)
        assert body(client.get(table)) == scene
        record = body(client.get(f"{table}/record"))
        *_, end = fantan.replay_record(record)
        assert [seat["score"] for seat in scene["seats"]] == list(end.scores)
        records.append(record)
        assert isinstance(body(client.delete(table)), dict)
        assert refusal(client.get(table)) == 404
    PINS.check("a table's scene", shape(*scenes))
    PINS.check("GET /api/tables/ID/record", shape(*records))


def test_the_least_that_opens_a_table_and_what_is_refused(client):
    table = open_table(client, {"game": "no_tricks", "opponents": ["random"]})
    PINS.check("GET /api/tables/ID/wish", body(client.get(f"{table}/wish")))
    stale = {"step": body(client.get(table))["step"] + 1}
    assert refusal(client.post(f"{table}/advance", json=stale)) == 409
    assert refusal(client.post(f"{table}/move", json=stale | {"action": "7H"})) == 409
    assert refusal(client.post(f"{table}/hint", json=stale)) == 409
    assert refusal(client.post("/api/tables", json={"game": "no_tricks", "opponents": ["nobody"]})) == 400
    assert refusal(client.post("/api/replays", content="no record")) == 400


def test_a_replay(client):
    lines = []
    for name in ("femkamp", "domino_fan_tan"):
        game = fantan.new_game(name, seed=1)
        while not game.is_over:
            game.apply(game.legal_actions()[0])
        lines.append(json.dumps(game.record()))
    replay = "/api/replays/" + body(client.post("/api/replays", content="\n".join(lines)))["id"]
    first = body(client.get(replay))
    assert {"game": 0, "position": 0, "seat": 0, "all_hands": False}.items() <= first["at"].items()
    scenes = [first]
    for number, position in [(0, 6), (0, first["last"]), (1, 9)]:
        at = {"game": number, "position": position, "seat": 1, "all_hands": True}
        scenes.append(body(client.get(replay, params=at)))
        assert at.items() <= scenes[-1]["at"].items()
    PINS.check("GET /api/replays/ID", shape(*scenes))

    question = {"game": 1, "position": 9, "agent": "heuristic"}
    judgement = body(client.post(f"{replay}/judgement", json=question))
    assert judgement["played"] == game.record()["rounds"][0]["moves"][9]
    assert isinstance(body(client.delete(replay)), dict)
    assert refusal(client.get(replay)) == 404


def test_the_later_rules_and_the_coach(client):
    setup = body(client.get("/api/setup"))
    PINS.check("GET /api/setup, with contracts", shape({key: setup[key] for key in ("tricks", "start")}))
    PINS.check("presets", {preset["name"]: set(preset) for preset in setup["presets"]})
    contracts = {
        "kings": {
            "card_points": {"K": 4},
            "trick_points_at": {"-1": 2},
            "trump": "S",
            "no_lead": "H",
            "ranks": 3,
        },
        "asking": {"game": "sjuan", "stuck": "ask", "scoring": "places", "ranks": 5},
    }
    rules = {"game": "femkamp", "rules": {"order": list(contracts), "contracts": contracts}}
    PINS.check("POST /api/rules", shape(body(client.post("/api/rules", json=rules))))
    wrong = client.post("/api/rules", json={"game": "hearts", "rules": {"trump": "X"}})
    assert (refusal(wrong), wrong.json()["keys"]) == (400, ["trump"])

    table = open_table(client, rules | {"opponents": ["random"]})
    scenes, hint = [body(client.get(table))], None
    while not (scene := scenes[-1])["winners"]:
        step = {"step": scene["step"]}
        if scene["legal"]:
            hint = hint or body(client.post(f"{table}/hint", json=step))
        verb, more = ("move", {"action": scene["legal"][0]}) if scene["legal"] else ("advance", {})
        scenes.append(body(client.post(f"{table}/{verb}", json=step | more)))
    PINS.check("a table's scene, with contracts and gifts", shape(*scenes))
    PINS.check("POST /api/tables/ID/hint, with the coach", shape(hint))

    record = client.get(f"{table}/record").content
    replay = "/api/replays/" + body(client.post("/api/replays", content=record))["id"]
    scene = body(client.get(replay, params={"position": len(scenes) - 2}))
    PINS.check("GET /api/replays/ID, with choices", shape(scene)["$"])
    question = {"game": 0, "position": scene["choice_positions"][0], "agent": "random"}
    judgement = body(client.post(f"{replay}/judgement", json=question))
    PINS.check("POST /api/replays/ID/judgement, with the coach", shape(judgement))
    review = body(client.post(f"{replay}/review", json={"game": 0, "seat": 0, "start": 0}))
    PINS.check("POST /api/replays/ID/review", shape(review))
