"""A stored tournament goes on with changed, missing and new agents, and gives a fresh run's result."""

import json
import shutil
import sqlite3
from contextlib import closing, suppress
from itertools import permutations

import pytest

import fantan
from fantan.arena.contests import enter_all
from fantan.arena.execution import workers
from fantan.arena.execution.stored_plan import plan_to_store
from fantan.arena.plan import Plan, Terms
from fantan.arena.summaries import Changes
from tests.arena.common import tournament
from tests.common import FIXTURES
from tests.damage import each_part_replaced

STYLES = {name: f"style:name={name}" for name in ("low", "high", "careless")}


@pytest.fixture
def played(monkeypatch):
    """The names in each block that this process plays."""
    lineups, play_block = [], workers.play_block

    def noted(task, *entrants):
        lineups.append(tuple(entrant.name for entrant in entrants))
        return play_block(task, *entrants)

    monkeypatch.setattr(workers, "play_block", noted)
    return lineups


def stored_blocks(folder):
    with closing(sqlite3.connect(folder / "blocks.sqlite")) as database:
        return set(database.execute("SELECT * FROM blocks"))


@pytest.mark.parametrize("fresh_deals", [False, True])
@pytest.mark.parametrize("mixed", [False, True])
def test_only_the_matches_of_changed_and_new_agents_are_played(mixed, fresh_deals, tmp_path, played):
    terms, out = {"players": 2, "deals": 3, "mixed": mixed, "fresh_deals": fresh_deals}, tmp_path / "run"
    tournament(STYLES, **terms, out=out, records=tmp_path / "games")
    changed = {"new": "heuristic", "careless": STYLES["careless"], "high": "random", "low": STYLES["low"]}
    without = {name: agent for name, agent in changed.items() if name != "careless"}
    for agents, unplayed, mixed_plays, changes in (
        (changed, {"new", "high"}, 1, Changes(changed=("high",), joined=("new",))),
        (without, set(), 1, Changes(withdrawn=("careless",))),
        (without, set(), 0, Changes(withdrawn=("careless",))),
        (STYLES, set(), 0, Changes(("high",), ("careless",), ("new",))),
    ):
        earlier = stored_blocks(out)
        played.clear()
        resumed = tournament(agents, **terms, out=out, resume=True, records=tmp_path / "resumed")
        pairs = [pair for pair in permutations(agents, 2) if unplayed & set(pair)]
        assert played == ([tuple(agents)] * mixed_plays if mixed else pairs)
        assert resumed.changes == changes and stored_blocks(out) >= earlier
        tournament(agents, **terms, records=tmp_path / "fresh").save_json(tmp_path / "fresh.json")
        assert (out / "result.json").read_bytes() == (tmp_path / "fresh.json").read_bytes()
        assert (tmp_path / "resumed").read_bytes() == (tmp_path / "fresh").read_bytes()


def test_a_tournament_with_fresh_deals_that_release_0_2_stored_keeps_its_cards(tmp_path, played):
    out = shutil.copytree(FIXTURES / "tournament_v1_fresh", tmp_path / "run")
    expected = json.loads((out / "five_deals.json").read_text())["matches"]
    agents = ["style-v1:name=low", "random-v1", "heuristic-v1"]
    late = fantan.tournament(agents, fresh_deals=True, out=out, resume=True)
    assert len(played) == 4 and all(agents[0] in pair for pair in played)
    assert late.changes == Changes(joined=(agents[0],))
    longer = fantan.tournament(agents[:0:-1], deals=5, fresh_deals=True, out=out, resume=True)
    assert [(it.margin, it.moves) for it in longer.matches] == [
        (it["margin"], it["moves"]) for it in expected
    ]


def test_a_plan_of_format_3_opens_with_each_version_of_its_agents(tmp_path, played):
    out = shutil.copytree(FIXTURES / "tournament_v3", tmp_path / "run")
    expected = json.loads((out / "result.json").read_text())["matches"]
    first, last = ({"mine": agent, "random": "random-v1"} for agent in ("style-v1:name=low", "heuristic-v1"))
    resumed = fantan.tournament(last, fresh_deals=True, out=out, resume=True)
    assert [it.margin for it in resumed.matches] == [it["margin"] for it in expected]
    assert resumed.changes == Changes(changed=("mine",))
    earlier = fantan.tournament(first, fresh_deals=True, out=out, resume=True)
    assert played == []
    assert earlier == fantan.tournament(first, deals=3, seed=1, fresh_deals=True)


def test_a_damaged_list_of_agents_is_read_or_refused(tmp_path):
    out = shutil.copytree(FIXTURES / "tournament_v3", tmp_path / "run")
    plan, entrants = (
        json.loads((out / "plan.json").read_text()),
        enter_all([("mine", "heuristic"), (None, "random")]),
    )
    asked = Plan(Terms(fantan.Rules("fan_tan"), 3, 1, fresh_deals=True), entrants, ((0, 1), (1, 0)), True)
    assert plan_to_store(out, asked, resume=True).changes.changed == ("mine",)
    for key in ("entered", "entered_before", "lineups", "dealt_by_number", "is_tournament"):
        for damaged in each_part_replaced(plan[key]):
            (out / "plan.json").write_text(json.dumps(plan | {key: damaged}))
            with suppress(fantan.InputError):
                stored = plan_to_store(out, asked, resume=True)
                assert [agent["name"] for agent in stored.entrants] == ["mine", "random"]
