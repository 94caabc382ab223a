import json
import os
import shutil
import sqlite3
import subprocess
import tracemalloc
from contextlib import closing
from pathlib import Path

import pytest

from fantan.arena import plan
from fantan.arena.entrants.entrant import Kind, enter
from fantan.arena.execution import workers
from fantan.support.errors import InputError
from tests.arena.common import (
    FANTAN,
    FIRST_LEGAL,
    class_file,
    json_of,
    match,
    python_command,
    random_policy,
    refusal,
    tournament,
    wait_until,
)
from tests.common import FIXTURES, run_cli
from tests.platforms import IS_WINDOWS, kill

BASELINES = ("match", "heuristic", "random")


@pytest.fixture
def blocks_played(monkeypatch):
    """The first deal of each block that this process plays."""
    played, play_block = [], workers.play_block

    def counted(task, *entrants):
        played.append(task.first)
        return play_block(task, *entrants)

    monkeypatch.setattr(workers, "play_block", counted)
    return played


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_very_same_result(tmp_path, blocks_played):
    source = f"""
import os, pathlib, random, time
class Bot:
    def __init__(self):
        self.stalls = "STALL" in os.environ and "fantan_games" in os.environ
    def reset(self, seed):
        os.environ["fantan_games"] = "begun"
        self.random = random.Random(seed)
        while self.stalls:
            pathlib.Path({str(tmp_path / "stalled")!r}).touch()
            time.sleep(1)
    def act(self, view):
        return self.random.choice(view.legal_actions)
"""
    out = tmp_path / "a run på disk"
    arguments = [
        "match",
        class_file(tmp_path, source),
        "heuristic",
        "--deals",
        "60",
        "--seed",
        "0",
        "--records",
    ]
    variables = {name: value for name, value in os.environ.items() if name.lower() != "fantan_games"}
    command = [*FANTAN, *arguments, tmp_path / "resumed.jsonl", "--out", out]
    with subprocess.Popen(command, env=variables | {"STALL": "1"}) as run:
        try:
            wait_until(lambda: (tmp_path / "stalled").exists() or run.poll() is not None)
            assert "another run is using" in refusal(*arguments[:-1], "--out", out, "--resume")
        finally:
            kill(run)
    resumed = run_cli(*arguments, tmp_path / "resumed.jsonl", "--out", out, "--resume")
    assert blocks_played == [50]
    whole = run_cli(*arguments, tmp_path / "whole.jsonl", "--json", tmp_path / "whole.json")
    assert resumed.out.partition("Time a move")[0] == whole.out.partition("Time a move")[0] != ""
    assert (out / "result.json").read_bytes() == (tmp_path / "whole.json").read_bytes()
    assert (tmp_path / "resumed.jsonl").read_bytes() == (tmp_path / "whole.jsonl").read_bytes()


@pytest.mark.slow
def test_deals_can_be_added(tmp_path, blocks_played):
    agents = ["heuristic", "random"]
    tournament(agents, deals=2100, out=tmp_path)
    blocks_played.clear()
    more = tournament(agents, deals=4200, out=tmp_path, resume=True)
    assert blocks_played == [2048, 4096] * 2
    assert more == tournament(agents, deals=4200)
    blocks_played.clear()
    assert "4,200 deals" in run_cli("tournament", *agents, "--out", tmp_path, "--resume").out
    assert blocks_played == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([*BASELINES], "add --resume"),
        ([*BASELINES, "--resume", "--seed", 1], "seed"),
        ([*BASELINES, "--resume", "--rule", "opening=7C"], "opening"),
        ([*BASELINES, "--resume", "--players", 3], "players"),
        ([*BASELINES, "--resume", "--fresh-deals"], "fresh_deals"),
        ([*BASELINES, "--resume", "--deals", 5], "10 deals"),
        ([*BASELINES, "--resume", "--sprt", 1], "sprt"),
        (["match", "random", "random", "--resume"], "the agents were"),
        (
            [*BASELINES, "--resume", "--deals-from", FIXTURES / "boards.pbn", "--deals", 1],
            "deals_from",
        ),
        (["tournament", "heuristic", "random", "pimc", "--resume"], "the agents were"),
        (["tournament", "heuristic", "random", "--resume"], "another command"),
    ],
)
def test_a_folder_is_never_mixed_with_another_run(arguments, message, tmp_path):
    match("heuristic", "random", deals=10, out=tmp_path)
    before = contents(tmp_path)
    assert message in refusal(*arguments, "--out", tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("was", "now", "change"),
    [
        ({}, {"stuck": "ask"}, "stuck.*pass.*ask"),
        ({"extra_turn": True}, {}, "extra_turn.*True.*False"),
        (
            {},
            {"seed": 1, "opening": "7C"},
            "seed.*0.*1.*opening.*any_seven.*7C",
        ),
        ({}, {"game": "grand"}, "game.*sjuan.*grand"),
    ],
)
def test_each_change_of_terms_is_told_even_of_an_option_that_plans_leave_out(was, now, change, tmp_path):
    terms = {"game": "sjuan", "deals": 2, "out": tmp_path}
    expected = match("heuristic", "random", **terms | was)
    with pytest.raises(InputError, match=change) as refused:
        match("heuristic", "random", **terms | now, resume=True)
    assert str(refused.value).count(";") == max(len(now), 1) - 1  # and no other change
    assert match("heuristic", "random", **terms | was, resume=True) == expected


@pytest.mark.parametrize("changed", ["bot.py", "helper.py", "program.py"])
def test_a_changed_agent_is_noticed(changed, tmp_path):
    for name in ("helper.py", "program.py"):
        (tmp_path / name).write_text("")
    agents = (class_file(tmp_path, "import helper\n" + FIRST_LEGAL), python_command(tmp_path / "program.py"))
    assert run_cli("match", *agents, "--deals", 1, "--restarts", 0, "--out", tmp_path / "run").status == 3
    with (tmp_path / changed).open("a") as file:
        file.write("# changed\n")
    assert "has changed" in refusal("match", *agents, "--restarts", 0, "--out", tmp_path / "run", "--resume")


def test_a_changed_policy_is_noticed(tmp_path):
    arguments = ("match", random_policy(tmp_path / "policy.safetensors"), "random", "--out", tmp_path / "run")
    assert run_cli(*arguments, "--deals", 2).status == 0
    random_policy(tmp_path / "policy.safetensors", seed=1)
    assert "has changed" in refusal(*arguments, "--resume")


def test_a_stored_policy_whose_path_is_now_a_built_in_name_plays_on(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random_policy(tmp_path / "perfect")
    expected = match("./perfect", "random", deals=2, label="perfect", out="run")
    assert match("perfect", "random", out="run", resume=True) == expected


def test_a_program_is_part_of_a_fingerprint_and_an_interpreter_is_not(tmp_path):
    def fingerprint(program, content):
        program += ".exe" if IS_WINDOWS else ""
        (tmp_path / "bin").mkdir(exist_ok=True)
        (tmp_path / "bin" / program).write_text(content)
        (tmp_path / "bin" / program).chmod(0o700)
        return enter(f"cmd:'{tmp_path}/bin/{program}' '{__file__}'").fingerprint

    assert fingerprint("bot", "old") != fingerprint("bot", "newer")
    assert fingerprint("python3.12", "old") == fingerprint("python3.12", "newer")


def test_an_agent_that_is_changed_in_mid_run_plays_on_as_entered(tmp_path, monkeypatch):
    monkeypatch.setitem(plan._BLOCK_ROUNDS, Kind.USER_MOVES, 2)
    bot = class_file(tmp_path)
    expected = match(bot, "random", deals=4)
    assert (
        match(bot, "random", deals=4, progress=lambda *_: (tmp_path / "bot.py").write_text("?")) == expected
    )


def test_a_damaged_block_is_played_again(tmp_path, blocks_played):
    expected = match("heuristic", "random", deals=2100, out=tmp_path)
    with closing(sqlite3.connect(tmp_path / "blocks.sqlite")) as database, database:
        database.execute("UPDATE blocks SET samples = substr(samples, 1, 100) WHERE first = 2048")
    assert match("heuristic", "random", deals=2100, out=tmp_path, resume=True) == expected
    assert blocks_played == [0, 2048, 2048]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("plan.json", '{"format": 4}', "has format 4"),
        ("plan.json", '{"format": 1, "ga', "is damaged"),
        ("plan.json", "[]", "is damaged"),
        ("blocks.sqlite", "no database" * 20, "blocks.sqlite"),
    ],
)
def test_a_damaged_folder_is_named(name, content, message, tmp_path):
    match("heuristic", "random", deals=10, out=tmp_path)
    (tmp_path / name).write_text(content)
    assert message in refusal(*BASELINES, "--out", tmp_path, "--resume")


def test_a_folder_of_format_1_opens_and_its_games_are_still_played_alike(tmp_path, blocks_played):
    shutil.copytree(FIXTURES / "tournament_v1", tmp_path / "run")
    expected = json.loads((FIXTURES / "tournament_v1" / "result.json").read_text())
    arguments = ("tournament", "heuristic-v1", "random-v1", "--game", "femkamp", "--deals", 5)
    resumed = json_of(tmp_path, *arguments, "--out", tmp_path / "run", "--resume")
    assert blocks_played == []
    for result in (resumed, json_of(tmp_path, *arguments)):
        for found, stored in zip(result["matches"], expected["matches"], strict=True):
            assert found.keys() >= stored.keys()
            assert (found["margin"], found["moves"]) == (stored["margin"], stored["moves"])


def test_a_stored_plan_that_lists_a_bots_files_opens(tmp_path, monkeypatch, blocks_played):
    monkeypatch.chdir(shutil.copytree(FIXTURES / "match_v1_files", tmp_path / "here"))
    [stored] = json.loads(Path("run/result.json").read_text())["matches"]
    arguments = ("match", "bot.py:Bot:place=place.txt", "random-v1", "--deals", 3, "--out", "run", "--resume")
    assert json_of(tmp_path, *arguments)["matches"][0]["margin"] == stored["margin"]
    assert blocks_played == []
    Path("place.txt").write_text("-1")
    assert "place.txt" in refusal(*arguments)


def test_a_stored_run_of_chosen_deals_opens_and_notices_other_deals(tmp_path, blocks_played):
    out = shutil.copytree(FIXTURES / "match_v2_chosen", tmp_path / "run")
    [stored] = json.loads((out / "result.json").read_text())["matches"]
    boards, saved = (FIXTURES / "boards.pbn").read_text("cp1252"), tmp_path / "moved.pbn"
    arguments = ("match", "heuristic-v1", "random-v1", "--out", out, "--resume", "--deals-from", saved)
    saved.write_text("% a new remark\n" + boards, "utf-16")
    assert json_of(tmp_path, *arguments)["matches"][0]["margin"] == stored["margin"]
    assert blocks_played == []
    [more] = json_of(tmp_path, *arguments, "--deals", 6)["matches"]
    assert more["margin"] == match("heuristic-v1", "random-v1", deals_from=saved).margin
    assert "deals_from" in refusal(*arguments[:-2])
    saved.write_text(boards.replace('[Dealer "E"]', '[Dealer "S"]'), "utf-8")
    assert "deals_from" in refusal(*arguments)


def test_memory_does_not_grow_with_the_deals(tmp_path, monkeypatch):
    monkeypatch.setitem(plan._BLOCK_ROUNDS, Kind.BASELINE, 10)

    def peak(deals):
        tracemalloc.start()
        try:
            match("heuristic", "random", deals=deals, records=tmp_path / "games.jsonl")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(20)
    assert peak(200) < peak(20) + (tmp_path / "games.jsonl").stat().st_size * 3  # a third of the longer file
