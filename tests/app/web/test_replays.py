import gzip
import json
import tempfile

import numpy as np
import pytest

import fantan
from fantan.app.web import limits, uploads
from fantan.engine.records import replay_record
from fantan.support.errors import InputError
from tests.app.web.serving import CARD, record_of
from tests.damage import damaged_bytes


def names(cards):
    return set(map(fantan.card_name, cards))


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {"name": "femkamp", "players": 5, "order": ["grand", "fan_tan"]},
        {"name": "domino_fan_tan", "hand_size": 5},
        {"name": "femkamp", "players": 3, "moves": 51},  # unfinished, at the start of a round
    ],
)
def test_every_position_matches_the_game(site, options):
    record = record_of(**options)
    replay, games = site.open_replay(record), replay_record(record)
    last = site.get(replay).json()["last"]
    assert last + 1 == sum(len(entry["moves"]) + 1 for entry in record["rounds"])
    for position in range(last + 1):
        scene = site.get(replay, params={"position": position, "seat": 1, "all_hands": True}).json()
        if scene["mover"] is None and position < last:
            assert min(seat["cards"] for seat in scene["seats"]) == 0
            continue
        game = next(games)
        assert scene["mover"] == game.current_player
        assert [set(seat["hand"]) for seat in scene["seats"]] == [
            names(game.view(seat).hand) for seat in range(game.players)
        ]
        chances = [[row.get(fantan.card_name(card), 0) for card in range(52)] for row in scene["chances"]]
        assert np.array_equal(chances, game.view(1).card_chances())
        assert sum((scene["stock_chances"] or {}).values()) == pytest.approx(scene["stock"] or 0)
    assert next(games, None) is None


def test_one_seats_replay_shows_no_other_hand(site):
    record = record_of()
    scene = site.get(site.open_replay(record), params={"seat": 2}).json()
    del scene["chances"]
    assert set(CARD.findall(json.dumps(scene))) == set(record["rounds"][0]["hands"][2])


def test_a_judgement_gives_the_agents_own_choice(site):
    record = record_of("no_clubs")
    replay, game = site.open_replay(record), next(replay_record(record))

    def judged(agent, position=0):
        return site.post(f"{replay}/judgement", json={"game": 0, "position": position, "agent": agent})

    answer = judged("heuristic").json()
    assert answer["played"] == record["rounds"][0]["moves"][0]
    chosen = fantan.load_agent("heuristic").act(game.view(game.current_player))
    assert {choice["action"] for choice in answer["values"] if choice["chance"]} == names([chosen])
    assert [choice["chance"] for choice in judged("random").json()["values"]] == pytest.approx([1 / 13] * 13)
    assert judged("random", 52).status_code == 409


def test_files_open_as_people_save_them(site):
    records = [record_of() | {"agents": ["Åse", "Bjørn", "x", "x"]}, record_of("grand")]
    lines = "\r\n\r\n".join(json.dumps(record, ensure_ascii=False) for record in records)
    saved = [lines.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")]
    for content in (*saved, json.dumps(records, indent=2), json.dumps(records)):
        replay = site.open_replay(content)
        assert [seat["name"] for seat in site.get(replay).json()["seats"]] == ["Åse", "Bjørn", "x 2", "x 3"]
        assert site.get(replay, params={"game": 1}).json()["round"]["title"] == "Grand"
        site.delete(replay)


def test_a_bad_file_is_refused_by_its_cause(site, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_UPLOADED_GAMES", 3)
    record = record_of()
    good = json.dumps(record)
    for content, message in [
        ("", "This is no game record"),
        ("seat,score\n0,3", "This is no game record"),
        (good.encode("utf-16-le"), "save the file as UTF-8"),
        ("\n".join([good] * 4), "must hold 1 to 3 games"),
        ("\n" + good[:-9], "Line 2: the record is cut short"),
        (json.dumps(record | {"scores": [0] * 4}), "but the moves give"),
        (json.dumps(record | {"format": 2}), "format"),
        (gzip.compress(good.encode()), "not packed in an archive"),
        ("[" * 5000 + good, "nested"),
    ]:
        reply = site.post("replays", content=content)
        assert reply.status_code == 400
        assert message in reply.json()["error"]
        assert tempfile.gettempdir() not in reply.text


def test_a_bad_game_or_place_leaves_the_rest_open(site):
    replay = site.open_replay(json.dumps(record_of()) + "\n{}")
    assert "Line 2" in site.get(replay, params={"game": 1}).text
    for place in (
        {"game": 2},
        {"game": -1},
        {"position": -1},
        {"position": 10**30},
        {"seat": 4},
        {"seat": "x"},
    ):
        assert site.get(replay, params=place).status_code == 400
    assert site.get(replay).status_code == 200


@pytest.mark.parametrize("indent", [None, 2])
def test_damaged_games_in_a_list_are_skipped_up_to_a_limit(site, monkeypatch, indent):
    good = record_of()
    content = json.dumps([{}, {}, good, {}, {}, {}, good], indent=indent)
    monkeypatch.setattr(uploads, "MAX_SKIPPED_GAMES", 2)
    replay = site.open_replay(content)
    scene = site.get(replay, params={"skip": 1}).json()
    assert scene["at"]["game"] == 2
    assert f"Games 1 to 2 are damaged, and were skipped; line {2 if indent else 1}: " in scene["skipped"]
    for game, skip, found in [(2, 1, 2), (3, -1, 2), (4, 1, 6), (3, 1, None), (1, -1, None), (7, -1, None)]:
        assert site.get(replay, params={"game": game, "skip": skip}).json().get("at", {}).get("game") == found


def test_a_damaged_file_is_opened_or_refused_by_a_message():
    whole, rng = json.dumps([record_of("grand")] * 2), np.random.default_rng(0)
    outcomes = set()
    for _ in range(150):
        try:
            outcomes.add(bool(uploads.Upload(damaged_bytes(whole.encode(), rng)).games))
        except InputError:
            outcomes.add(False)
    assert outcomes == {True, False}


@pytest.mark.filterwarnings("ignore:.*zero bytes")
def test_the_sound_games_of_a_file_that_a_crash_left_open(site):
    first, second = (json.dumps(record_of(game)).encode() for game in ("sjuan", "grand"))
    replay = site.open_replay(
        b"\n".join([first[:300] + b"\xff" + first[301:], second, first[:99]]) + b"\0" * 999
    )
    scene = site.get(replay, params={"skip": 1}).json()
    assert scene["round"]["title"] == "Grand" and "line 1" in scene["skipped"]


def test_open_replays_are_limited(site):
    content = json.dumps(record_of())
    opened = [site.open_replay(content) for _ in range(limits.MAX_REPLAYS)]
    assert site.post("replays", content=content).status_code == 429
    site.delete(opened[0])
    assert site.post("replays", content=content).status_code == 200
