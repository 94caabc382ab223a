"""The records that a run writes."""

import json
import tracemalloc

import numpy as np
import pytest

import fantan
from fantan.arena.entrants.entrant import enter
from fantan.arena.play import lockstep
from fantan.engine.records import CheckedRecord
from tests.arena.common import FirstLegal, class_file
from tests.common import FIXTURES, random_rules

ODD_NAME = '"],"rounds":[ 100%'


def require_the_games_own(lines):
    for record in map(json.loads, lines):
        labels = {key: record[key] for key in ("agents", "fingerprints")}
        assert record == CheckedRecord(record).check().record() | labels


@pytest.mark.slow
def test_under_any_rules_each_line_is_the_games_own_record(tmp_path):
    rng, path = np.random.default_rng(5), tmp_path / "games.jsonl"
    for seed in range(40):
        fantan.match("heuristic", "random", random_rules(rng), deals=1, seed=seed, records=path)
        require_the_games_own(path.read_text().splitlines())


@pytest.mark.slow
def test_replayed_ties_stay_whole_in_a_large_block_and_take_little_memory(tmp_path):
    path, deals, terms = tmp_path / "games.jsonl", 1000, {"order": ["no_queens"], "tie": "replay"}
    fantan.match("heuristic", "random", "femkamp", deals=1, records=path, **terms)
    tracemalloc.start()
    try:
        result = fantan.match("heuristic", "random", "femkamp", deals=deals, records=path, **terms)
        assert tracemalloc.get_traced_memory()[1] < 40e6  # room for all 20 sheets of each game takes 80 MB
    finally:
        tracemalloc.stop()
    lines = path.read_text().splitlines()
    records = list(map(json.loads, lines))
    assert [record["agents"].index("heuristic") for record in records] == [0, 1, 2, 3] * deals
    assert sum(len(round["moves"]) for record in records for round in record["rounds"]) == result.moves
    require_the_games_own(lines[lockstep._TABLES - 10 : lockstep._TABLES + 10] + lines[-10:])


def test_each_seat_has_its_agents_fingerprint(tmp_path):
    bot = class_file(tmp_path)
    agents = {ODD_NAME: "heuristic", "chance": "random", "mine": bot, "object": FirstLegal}
    expected = {
        ODD_NAME: "heuristic-v1",
        "chance": "random-v1",
        "mine": enter(bot).fingerprint,
        "object": None,
    }
    fantan.tournament(agents, players=3, deals=2, mixed=True, records=tmp_path / "games.jsonl")
    records = list(fantan.read_records(tmp_path / "games.jsonl"))
    assert {name for record in records for name in record["agents"]} == set(agents)
    for record in records:
        assert record["fingerprints"] == [expected[name] for name in record["agents"]]


def test_a_matchs_stored_records_open_with_their_fingerprints():
    first, second = fantan.read_records(FIXTURES / "records_format_1_match.jsonl")
    assert first["agents"] == second["agents"][::-1] == ["heuristic", "chance"]
    assert first["fingerprints"] == second["fingerprints"][::-1] == ["heuristic-v1", "random-v1"]
    assert list(fantan.replay_record(first))[-1].is_over


def test_a_game_that_a_person_saves_in_the_file_meanwhile_is_kept(tmp_path):
    path = tmp_path / "games.jsonl"
    with pytest.raises(fantan.InputError, match="other work"):
        fantan.match("random", "random", deals=1, records=path, progress=lambda *_: path.write_text("mine"))
    assert path.read_text() == "mine"
