import pytest

from fantan.arena import ladder
from fantan.arena.api import match
from fantan.arena.execution import workers
from fantan.engine.rules import Rules
from tests.arena.common import json_of, refusal
from tests.common import run_cli


@pytest.fixture
def small(monkeypatch):
    rungs = {"femkamp": ladder.Rung("femkamp", 4, 2), "sjuan": ladder.Rung("sjuan", 3, 3)}
    monkeypatch.setattr(
        ladder, "VERSIONS", dict.fromkeys(ladder.VERSIONS, ladder.Version(rungs, ladder.FIELDS))
    )


def test_v1_is_fixed():
    assert (ladder.VERSION, ladder.SEED, ladder.LONG) == ("v1", 7_052_001, 10)
    assert [*ladder.FIELDS.values()] == ["random-v1", "heuristic-v1", "pimc-v1:worlds=16", "champion-v1"]
    assert all(rung.rules == Rules(name, rung.players) for name, rung in ladder.RUNGS.items())
    assert {name: (rung.players, rung.deals) for name, rung in ladder.RUNGS.items()} == {
        "femkamp": (4, 100),
        "fan_tan": (4, 200),
        "sjuan": (4, 200),
        "free_fan_tan": (4, 200),
        "domino_fan_tan": (2, 400),
    }


def test_v1_still_gives_its_published_figures():
    steps = ladder.ladder("heuristic-v1", "domino", ["random", "pimc"]).steps
    assert [step.matches[0].margin for step in steps] == pytest.approx([0.25, -0.0425])


def test_v2_adds_four_games_and_has_the_newer_champion(tmp_path):
    first, second = ladder.VERSIONS.values()
    assert second.fields == first.fields | {"champion": "champion-v2"}
    added = {"hearts": 4, "ristiseiska": 4, "badam_satti": 4, "swedish_sjuan": 6}
    assert list(second.rungs) == [*first.rungs, *added]
    games = [flag for name in added for flag in ("--game", name)]
    found = json_of(
        tmp_path,
        "ladder",
        "heuristic-v1",
        "--version",
        2,
        "--field",
        "random",
        *games,
        "--out",
        tmp_path / "run",
    )
    assert found["ladder"] == "v2"
    assert [(it["players"], it["deals"]) for it in found["matches"]] == [(it, 200) for it in added.values()]
    assert [it["margin"] for it in found["matches"]] == pytest.approx(
        [5.9333, 0.5567, 7.9688, 1.46], abs=1e-4
    )
    assert {path.parent.name for path in tmp_path.glob("run/*/plan.json")} == {
        f"{it}-random-v1" for it in added
    }
    named = ladder.ladder("random", ["sjuan", "ristiseiska"], "random", version=2)
    assert [match["rung"] for match in named.to_dict()["matches"]] == ["sjuan", "ristiseiska"]
    assert "ristiseiska" in str(named)
    assert "--version 2" in refusal("ladder", "random", "--game", "hearts")


def test_a_ladder_is_a_match_for_each_game_and_field(small, tmp_path):
    found = json_of(tmp_path, "ladder", "heuristic")
    assert found["ladder"] == "v1"
    assert [entry["field"] for entry in found["matches"]] == [*ladder.FIELDS.values()] * 2
    assert found["matches"][4]["margin"] == match("heuristic", "random", "sjuan", 3, 3, ladder.SEED).margin
    part = ladder.ladder("heuristic", "Sjuan", ["pimc", "heuristic-v1"])
    assert part.to_dict()["matches"] == found["matches"][5:7]


def test_a_ladder_can_be_resumed_and_made_long(small, tmp_path, monkeypatch):
    flags = ("--field", "random", "--out", tmp_path / "run")
    assert "Ladder v1: heuristic" in run_cli("ladder", "heuristic", *flags).out
    assert "add --resume" in refusal("ladder", "heuristic", *flags)
    assert "the agents were" in refusal("ladder", "random", *flags, "--resume")
    long = json_of(tmp_path, "ladder", "heuristic", *flags, "--resume", "--long")
    assert (long["ladder"], [entry["deals"] for entry in long["matches"]]) == ("v1-long", [20, 30])
    assert "Ladder v1-long" in (tmp_path / "run" / "report.html").read_text()
    monkeypatch.setattr(workers, "play_block", None)
    assert json_of(tmp_path, "ladder", "heuristic", *flags, "--resume", "--long") == long


def test_the_games_of_a_ladder_cannot_be_changed():
    with pytest.raises(ValueError, match="unknown option 'opening'"):
        ladder.ladder("heuristic", opening="7C")
