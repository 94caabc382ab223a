"""A stored contest keeps the version that a plain name had when it began."""

import json
import pickle
import shutil
from functools import partial

import pytest

import fantan
from fantan.agents.baselines import RandomAgent
from fantan.agents.loading import NEWEST, full_name
from fantan.agents.versions import begun_versions, with_version
from fantan.arena.entrants.entrant import enter
from fantan.arena.entrants.sources import Conditions
from tests.arena.common import refusal
from tests.common import FIXTURES, run_cli
from tests.versions import NEXT, going_on_as, move_champion, notice

TODAY = NEWEST["champion"]
WARM = "Champion: temperature=1"
TERMS = {"game": "no_queens", "seed": 3}


@pytest.fixture
def released(tmp_path, monkeypatch):
    """The first release stopped this tournament after the first of its two matches."""
    move_champion(monkeypatch)
    return shutil.copytree(FIXTURES / "tournament_v1_champion", tmp_path / "out")


def margins(results):
    return [match.margin for match in results.matches]


def test_only_a_plain_name_is_given_a_version(monkeypatch):
    move_champion(monkeypatch)
    assert with_version(WARM, {"champion": "champion-v1"}) == "champion-v1: temperature=1"
    assert with_version(" champion ") == NEXT
    for other in (NEXT, "champion_search-v1", "runs/champion", "cmd:champion", RandomAgent, None):
        assert with_version(other, {"champion": "champion-v1"}) == other


@pytest.mark.parametrize("fingerprint", ["champion-v100", "champion_search-v1", "sha256:00", ""])
def test_another_agents_fingerprint_gives_no_version(fingerprint):
    assert begun_versions([("champion", fingerprint)]) == {}


def test_a_worker_with_a_newer_version_builds_the_one_that_was_entered(monkeypatch):
    sent = pickle.dumps(enter("champion"))
    move_champion(monkeypatch)
    assert type(pickle.loads(sent).source.build(0, Conditions())) is type(fantan.load_agent(TODAY))


@pytest.mark.slow
def test_a_released_tournament_goes_on_with_more_deals_and_late_entrants(released):
    late = [WARM, NEXT]
    with going_on_as("champion-v1"):
        results = fantan.tournament(
            ["champion", "random", *late], deals=10, out=released, resume=True, **TERMS
        )
    assert {agent.name: agent.fingerprint for agent in results.agents} == {
        "champion": "champion-v1:temperature=0.0",
        "random": "random-v1",
        WARM: "champion-v1:temperature=1",
        NEXT: NEXT,
    }
    spelt_out = ["champion-v1", "random", "champion-v1:temperature=1", NEXT]
    assert margins(results) == margins(fantan.tournament(spelt_out, deals=10, **TERMS))


def test_the_records_of_a_resumed_run_name_the_version_that_played(released, tmp_path):
    path = tmp_path / "games.jsonl"
    with going_on_as("champion-v1"):
        fantan.tournament(["champion", "random"], deals=8, out=released, resume=True, records=path, **TERMS)
    seats = {
        seat
        for it in fantan.read_records(path)
        for seat in zip(it["agents"], it["fingerprints"], strict=True)
    }
    assert seats == {("champion", "champion-v1:temperature=0.0"), ("random", "random-v1")}


def test_a_tournament_file_may_name_the_new_version_beside_the_plain_name(released, tmp_path):
    file = tmp_path / "cup.toml"
    file.write_text(f'game = "no_queens"\nseed = 3\nagents = ["champion", "random", "{NEXT}"]\n')
    result = run_cli("tournament", "--config", file, "--out", released, "--resume")
    assert (result.status, result.err.count(f"fantan: {notice('champion-v1')}\n")) == (0, 1), result.err
    stored = json.loads((released / "result.json").read_text())["agents"]
    assert [agent["name"] for agent in stored] == ["champion", "random", NEXT]
    assert "entered twice" in refusal("tournament", "--config", file)


def test_a_version_that_is_spelt_out_is_a_changed_agent(released):
    agents = {"champion": NEXT, "random": "random"}
    results = fantan.tournament(agents, deals=8, out=released, resume=True, **TERMS)
    assert (results.changes.changed, results.agents[0].fingerprint) == (("champion",), NEXT)


@pytest.mark.parametrize(
    "play",
    [
        partial(fantan.match, WARM, "random"),
        partial(fantan.match, "heuristic", ["random", "champion"], label=["", "", "old"]),
        partial(fantan.compare, "champion", "random", WARM),
    ],
    ids=["agent", "labelled field", "compare"],
)
def test_added_deals_are_played_by_the_same_version(tmp_path, monkeypatch, play):
    whole = play(deals=6, **TERMS)
    play(deals=3, out=tmp_path, **TERMS)
    move_champion(monkeypatch)
    with going_on_as(TODAY):
        assert play(deals=6, out=tmp_path, resume=True, **TERMS) == whole


def test_a_ladder_keeps_its_agent_in_matches_not_yet_begun(tmp_path, monkeypatch):
    fantan.ladder("champion", "fan_tan", "random", out=tmp_path)
    move_champion(monkeypatch)
    with going_on_as(TODAY):
        result = fantan.ladder("champion", "fan_tan", "heuristic", out=tmp_path, resume=True)
    assert (result.summary().name, result.summary().fingerprint) == ("champion", full_name(TODAY))


def test_a_run_that_began_after_the_move_goes_on_without_a_word(tmp_path, monkeypatch):
    move_champion(monkeypatch)
    command = "match", "champion", "random", "--deals", 2, "--out", tmp_path
    assert run_cli(*command).status == 0
    result = run_cli(*command, "--resume")
    assert (result.status, "goes on" in result.err) == (0, False)
    assert json.loads((tmp_path / "plan.json").read_text())["agents"][0]["fingerprint"] == NEXT
