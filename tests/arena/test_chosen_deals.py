"""Matches on chosen deals, against several agents, and deal by deal."""

import pickle

import numpy as np
import pytest

import fantan
from fantan.arena import plan
from fantan.arena.entrants.entrant import Kind
from fantan.arena.execution import workers
from fantan.engine.rules import Rules
from tests.agents.hidden_cards import deals_in
from tests.arena.common import FirstLegal, compare, json_of, match, tournament
from tests.common import FIXTURES

PAIR = ("heuristic", "random")
NO_POINTS = {"order": ["grand"], "points": {"grand_trick": 0}, "tie": "replay"}  # so every sheet is a tie


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setitem(plan._BLOCK_ROUNDS, Kind.BASELINE, 2)


@pytest.mark.parametrize(
    "rules",
    [Rules("femkamp", 3), Rules("femkamp", 3, **NO_POINTS), Rules("sjuan", 5), Rules("domino", hand_size=1)],
)
def test_a_match_on_its_own_records_has_the_same_cards_under_any_seed(rules, tmp_path):
    first, again = tmp_path / "first.jsonl", tmp_path / "again.jsonl"
    expected = match(FirstLegal, FirstLegal, rules, deals=3, seed=1, records=first)
    assert match(FirstLegal, FirstLegal, rules, deals_from=first, seed=2, records=again) == expected
    assert again.read_text() == first.read_text()


def test_built_in_agents_play_a_files_deals_as_they_play_the_seeds(tmp_path):
    expected = match(*PAIR, "femkamp", deals=5, records=tmp_path / "games.jsonl")
    assert match(*PAIR, "femkamp", deals_from=tmp_path / "games.jsonl") == expected
    assert match(*PAIR, "femkamp", deals=2, deals_from=tmp_path / "games.jsonl").deals == 2


def test_rounds_that_are_not_given_come_from_the_seed(tmp_path):
    def deals(**options):
        match(*PAIR, "femkamp", deals=2, records=tmp_path / "games.jsonl", **options)
        return [deals_in(record) for record in fantan.read_records(tmp_path / "games.jsonl")][::4]

    given, seeded = deals(seed=1), deals(seed=2)
    short, whole = deals(seed=2, deals_from=[given[0][:2], given[1]])
    assert (short[:2], whole) == (given[0][:2], given[1])
    assert sorted(short[4]["hands"]) == sorted(seeded[0][4]["hands"])


def test_a_block_travels_with_its_own_deals_alone(monkeypatch):
    sent, play_block = [], workers.play_block

    def carried(task, *entrants):
        sent.append(pickle.loads(pickle.dumps(task)))
        return play_block(sent[-1], *entrants)

    options = {"players": 4, "mixed": True, "deals_from": FIXTURES / "boards.pbn"}
    agents = {name: fantan.load_agent(name[1:]) for name in ("1random", "2random", "3random", "4heuristic")}
    expected = tournament(agents, **options)
    monkeypatch.setattr(workers, "play_block", carried)
    assert tournament(agents, **options) == expected
    assert [(len(task.chosen), task.terms.deals_from) for task in sent] == [(2, None)] * 3


def test_a_sequential_test_ends_with_the_file(tmp_path):
    found = json_of(tmp_path, "match", *PAIR, "--sprt", 1, "--deals-from", FIXTURES / "boards.pbn")
    assert (found["deals"], found["matches"][0]["sprt"]["verdict"]) == (6, "undecided")


def test_a_field_sits_in_its_order_at_the_agents_left(tmp_path):
    records = tmp_path / "games.jsonl"
    result = match("heuristic", ["random", FirstLegal], players=4, deals=1, records=records, label="me")
    ring = ["me", "random", "FirstLegal", "random"]
    games = list(fantan.read_records(records))
    assert [game["agents"] for game in games] == [ring[-seat:] + ring[:-seat] for seat in range(4)]
    margins = [(sum(game["scores"]) - 4 * game["scores"][seat]) / 3 for seat, game in enumerate(games)]
    assert (result.field, result.margin) == ("random + FirstLegal", pytest.approx(np.mean(margins)))
    assert match("heuristic", ["random"] * 3, deals=5).margin == match(*PAIR, deals=5).margin


def test_each_deals_margin_comes_on_request_also_from_a_stored_run(tmp_path):
    command = ("compare", *PAIR, "--field", "random", "--field", "heuristic", "--deals", 5)
    plain = json_of(tmp_path, *command, "--out", tmp_path / "run")
    assert "deal_margins" not in plain["matches"][0] and "deal_differences" not in plain["comparison"]
    found = json_of(tmp_path, *command, "--out", tmp_path / "run", "--resume", "--per-deal")
    first, second = (np.array(entry["deal_margins"]) for entry in found["matches"])
    assert found["comparison"]["deal_differences"] == pytest.approx(first - second)
    field = ["random", "heuristic"]
    for deals in (1, 3, 5):
        assert first[:deals].mean() == pytest.approx(match("heuristic", field, deals=deals).margin)
    paired = compare(*PAIR, field, deals=5, per_deal=True)
    assert list(paired.deal_differences) == found["comparison"]["deal_differences"]
