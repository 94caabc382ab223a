"""`text:` agents, with functions that stand in for a model."""

import json
import random
import re
import shutil
import threading
from itertools import count

import gymnasium
import numpy as np
import pytest

import fantan
from fantan.arena.entrants.entrant import enter
from tests.common import FIXTURES, run_cli

pytestmark = pytest.mark.filterwarnings("ignore:.* were faults")

MODEL = """
import re

def complete(prompt, which=0):
    moves = re.findall(r"Legal moves: (.*)", prompt)[-1].split()
    return f"I think {moves[which]} is best"
"""
SMALL = {"game": "no_queens", "deals": 2, "seed": 0}


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.py").write_text(MODEL)


def legal(prompt):
    return re.findall(r"Legal moves: (.*)", prompt)[-1].split()


def drawing(prompt, seed):
    return random.Random(seed).choice([*legal(prompt), "no idea"])


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_match_asks_about_each_choice_and_keeps_a_transcript(tmp_path):
    ran = run_cli(
        "match", "text:model.py:complete", "random", "--game=sjuan", "--deals=2", "--records=r.jsonl"
    )
    assert (ran.status, "fault" in ran.out + ran.err) == (0, False)
    fantan.export_records(
        "r.jsonl", "p.jsonl", prompts=True, skip_forced=True, agent="text:model.py:complete"
    )
    calls, played = lines_of(tmp_path / "model-complete.transcript.jsonl"), lines_of(tmp_path / "p.jsonl")
    assert sorted((it["prompt"], it["move"]) for it in calls) == sorted(
        (it["prompt"], it["move"]) for it in played
    )
    assert all(it["reply"] == f"I think {legal(it['prompt'])[0]} is best" for it in calls) and calls


def test_a_forced_move_costs_no_call_and_an_unclear_reply_one_more():
    prompts, replies = [], iter(["2C or 3C", "Move: 7H", "hm", "hm"])
    agent = fantan.TextAgent(lambda prompt: prompts.append(prompt) or next(replies))
    game = fantan.new_game("fan_tan", seed=1)
    assert (agent.act(game.view(game.current_player)), prompts) == (32, [])
    game = fantan.new_game(
        "sjuan", 2, suits=1, ranks=3, free_passes=1, deals=[{"dealer": 1, "hands": ["7H 8H", "6H"]}]
    )
    assert agent.act(game.view(0)) == 32
    assert prompts[1].startswith(prompts[0]) and "could not be used" in prompts[1]
    with pytest.raises(fantan.IllegalMove, match=r"twice.*no legal move.*'hm'"):
        agent.act(game.view(0))
    assert len(prompts) == 4


def test_the_calls_of_one_deals_games_overlap():
    together, numbers = threading.Barrier(4, timeout=20), count()

    def complete(prompt):
        if next(numbers) < 4:
            together.wait()
        return legal(prompt)[0]

    assert fantan.match(fantan.TextAgent(complete, calls=4), "random", "grand", deals=1).faults == 0
    assert next(numbers) > 4


@pytest.mark.parametrize(
    "field", ["heuristic", fantan.TextAgent(drawing), lambda view: view.legal_actions[0]]
)
def test_the_games_do_not_depend_on_the_overlap(field, tmp_path):
    for calls in (1, 5):
        fantan.match(fantan.TextAgent(drawing, calls=calls), field, **SMALL, records=f"{calls}.jsonl")
    assert lines_of(tmp_path / "1.jsonl") == lines_of(tmp_path / "5.jsonl")


def test_each_fault_costs_one_move(tmp_path):
    result = fantan.match(fantan.TextAgent(drawing, transcript="t.jsonl"), "random", **SMALL)
    calls = lines_of(tmp_path / "t.jsonl")
    assert 0 < result.faults == sum(it["attempt"] == 2 and not it["move"] for it in calls) < len(calls) / 3
    with pytest.raises(fantan.BotFault, match="asked twice"):
        fantan.match(fantan.TextAgent(drawing), "random", **SMALL, strict=True)


@pytest.mark.slow
def test_a_function_that_raises_is_not_asked_again_and_is_retired(tmp_path):
    (tmp_path / "down.py").write_text("def complete(prompt):\n    raise TimeoutError('no service')")
    ran = run_cli("match", "text:down.py:complete", "random", "--game=grand", "--deals=1")
    assert ran.status == 3 and "no service" in ran.out + ran.err
    assert {it["attempt"] for it in lines_of(tmp_path / "down-complete.transcript.jsonl")} == {1}


def test_it_plays_the_other_seats_of_an_environment(tmp_path):
    env = gymnasium.make("fantan:fantan/grand-v0", opponents="text:model.py:complete:transcript=t.jsonl")
    info, is_over = env.reset(seed=1)[1], False
    while not is_over:
        *_, is_over, _, info = env.step(int(np.flatnonzero(info["action_mask"])[0]))
    seats = {re.search(r"You are seat (\d)", it["prompt"])[1] for it in lines_of(tmp_path / "t.jsonl")}
    assert len(seats) == 3


def test_only_the_functions_settings_change_the_fingerprint(tmp_path):
    names = ("", ":calls=2,transcript=none", ":which=0", ":which=-1")
    plain, quiet, spelt, other = (enter(f"text:model.py:complete{it}").fingerprint for it in names)
    assert plain == quiet == spelt != other
    assert plain != enter("model.py:complete").fingerprint
    fantan.match("TEXT:model.py:complete:which=-1,transcript=own.jsonl", "random", "grand", deals=1)
    assert all(it["move"] == legal(it["prompt"])[-1] for it in lines_of(tmp_path / "own.jsonl"))
    assert sorted(path.name for path in tmp_path.glob("*.jsonl")) == ["own.jsonl"]


def test_without_a_second_colon_text_is_a_module(tmp_path, monkeypatch):
    (tmp_path / "text.py").write_text("class Bot:\n  def __init__(s, n=1): s.n = n\n  def act(s, view): ...")
    monkeypatch.syspath_prepend(tmp_path)
    assert (fantan.load_agent("text:Bot").n, fantan.load_agent("text:Bot:n=2").n) == (1, 2)


@pytest.mark.parametrize(
    "damage", [lambda line: line[:99] + bytes(99), lambda line: bytes(99), lambda line: b"\xff" + line * 2]
)
def test_a_damaged_transcript_goes_on_with_whole_lines(tmp_path, damage):
    before = damage((FIXTURES / "transcript_format_1.jsonl").read_bytes())
    (tmp_path / "t.jsonl").write_bytes(before)
    game = fantan.new_game("grand", seed=1)
    fantan.load_agent("text:model.py:complete:transcript=t.jsonl").act(game.view(game.current_player))
    after = (tmp_path / "t.jsonl").read_bytes()
    assert after.startswith(before) and json.loads(after.splitlines()[-1])["move"]


def test_a_transcript_is_added_to_and_no_other_file_is(tmp_path):
    stored = shutil.copy(FIXTURES / "transcript_format_1.jsonl", tmp_path / "old.jsonl")
    (first,) = lines_of(stored)
    fantan.match("text:model.py:complete:transcript=old.jsonl", "random", "grand", deals=1)
    kept, added, *_ = lines_of(stored)
    assert kept == first and first.keys() <= added.keys()
    with pytest.raises(fantan.InputError, match="py is no transcript"):
        fantan.load_agent("text:model.py:complete:transcript=model.py")


@pytest.mark.parametrize("agent", ["text:model.py:complete:transcript=t.jsonl", None])
def test_no_output_replaces_a_transcript(agent):
    with pytest.raises(fantan.InputError, match="named for two outputs"):
        fantan.match(agent or fantan.TextAgent(drawing, transcript="t.jsonl"), "random", records="t.jsonl")


def test_entrants_that_share_a_transcript_can_be_told_apart(tmp_path):
    fantan.match("text:model.py:complete", "text:model.py:complete:which=-1", "grand", deals=1)
    names = {it["agent"] for it in lines_of(tmp_path / "model-complete.transcript.jsonl")}
    assert names == {"complete", "complete:which=-1"}


def test_a_read_only_folder_is_refused_before_any_call(tmp_path, monkeypatch):
    monkeypatch.setattr("os.access", lambda path, mode: path != tmp_path)  # no mode stops root
    with pytest.raises(fantan.InputError, match=r"read-only.*transcript="):
        fantan.load_agent("text:model.py:complete")
    fantan.load_agent("text:model.py:complete:transcript=none")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("model.py", "name the function too"),
        ("model.py:complet", "did you mean 'complete'"),
        ("gone.py:complete", "there is no file"),
        ("model.py:complete:calls=0", "calls must be"),
        ("model.py:complete:whic=1", "did you mean 'which'"),
        ("model.py:complete:transcript=no/where.jsonl", "there is no folder"),
        ("odd.py:slow", "not a class or async def"),
        ("odd.py:needy", "takes the prompt, and then only settings"),
    ],
)
def test_a_wrong_name_is_refused_by_cause(name, message, tmp_path):
    (tmp_path / "odd.py").write_text("async def slow(prompt): ...\ndef needy(prompt, key): ...")
    with pytest.raises(fantan.InputError, match=message):
        fantan.load_agent(f"text:{name}")
