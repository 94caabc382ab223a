import json
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import fantan
from fantan.agents.outside import command
from fantan.agents.outside.process import BotFault
from fantan.arena import plan
from fantan.arena.entrants.entrant import Kind
from tests.arena.common import (
    FANTAN,
    ROOT,
    FirstLegal,
    class_file,
    faulty,
    json_of,
    match,
    python_command,
    refusal,
    require_all_ended,
    started,
    tournament,
    wait_until,
)
from tests.common import run_cli
from tests.platforms import not_on_windows, press_ctrl_c, start_interruptible

PATIENT = {"move_time": 120, "start_time": 120}  # the machine may be busy
PATIENTLY = ("--move-time", 120, "--start-time", 120)

pytestmark = pytest.mark.filterwarnings("ignore:.*were faults")


@pytest.mark.parametrize(
    ("fault", "kind", "cause"),
    [
        ("raises", "exit", "ZeroDivisionError"),
        ("exits", "exit", "status 3"),
        ("hangs", "timeout", "no answer in 0.2 s"),
        ("floods", "flood", "65,536 bytes"),
        ("floods_lines", "protocol", '"id": 1'),
        ("floods_blank_lines", "flood", "65,536 bytes"),
        ("floods_errors", "timeout", "no answer"),
        ("babbles", "protocol", "thinking"),
        ("nests", "protocol", "[[["),
        ("newer", "protocol", '"protocol": 1'),
    ],
)
@pytest.mark.slow
def test_a_faulty_program_is_restarted_then_retired_and_leaves_nothing(fault, kind, cause, tmp_path):
    limits = PATIENT | ({"move_time": 0.2} if kind == "timeout" else {})
    results = tournament([faulty(fault, tmp_path), "heuristic"], players=2, deals=2, restarts=1, **limits)
    (bot,) = results.retired
    assert bot.fault_kinds == {kind: 2} and cause in bot.first_fault
    assert results.matches == results.ranking == ()
    assert "\x1b" not in str(results)
    require_all_ended(tmp_path)


def test_a_program_that_never_starts_is_timed_out(tmp_path):
    with pytest.raises(BotFault, match=r"no answer in 0\.3 s"):
        match(faulty("never_starts", tmp_path), "random", deals=1, start_time=0.3, strict=True)


def test_an_illegal_card_costs_the_move_and_no_restart(tmp_path):
    with pytest.raises(BotFault, match=r"(?s)retired.*'2X' is not a card"):
        match(faulty("illegal", tmp_path), "heuristic", deals=2, **PATIENT)
    assert len(started(tmp_path)) == 1


def test_much_talk_on_standard_error_is_no_fault(tmp_path):
    result = match(faulty("chatters", tmp_path), "random", deals=1, **PATIENT)
    assert (result.faults, result.margin) == (0, match(FirstLegal, "random", deals=1).margin)


@pytest.mark.slow
def test_restarts_are_counted_over_the_match_for_any_number_of_workers(tmp_path, monkeypatch):
    monkeypatch.setitem(plan._BLOCK_ROUNDS, Kind.USER_MOVES, 4)
    bot = faulty("sometimes_exits", tmp_path)
    alone, together = (
        tournament([bot, "random"], deals=60, restarts=1, workers=n, **PATIENT) for n in (1, 2)
    )
    assert alone.retired[0].fault_kinds == {"exit": 2}
    assert together.to_dict() == alone.to_dict()
    require_all_ended(tmp_path)


def test_a_program_hears_its_view_and_nothing_else(tmp_path):
    records = tmp_path / "games.jsonl"
    match(faulty("echoes", tmp_path), "random", "domino", deals=1, records=records, strict=True, **PATIENT)
    hello, reset, *rest = map(json.loads, (tmp_path / "heard.jsonl").read_text().splitlines())
    assert hello == {"type": "hello", "protocol": 1, "move_time": 120}
    assert set(reset) == {"type", "seed"}
    round = json.loads(records.read_text().splitlines()[0])["rounds"][0]
    game = fantan.new_game("domino", deals=[{part: round[part] for part in ("dealer", "hands", "stock")}])
    requests = iter(rest)
    for move in round["moves"]:
        if game.current_player == 0:
            heard, view = next(requests)["view"], game.view(0)
            assert heard.pop("observation") == view.observation().tolist()
            assert heard["hand"] == list(map(fantan.card_name, view.hand))
            known = {*view.hand, *(action for _, action in view.history)}
            assert not [
                c for c in range(52) if c not in known and f'"{fantan.card_name(c)}"' in json.dumps(heard)
            ]
        game.apply(move)
    assert next(requests)["type"] == "reset"


@pytest.mark.parametrize("example", ["bot.py", "bot.js"])
@pytest.mark.slow
def test_the_example_programs_play_without_a_fault(example, tmp_path):
    path = ROOT / "examples" / example
    if example == "bot.js" and not shutil.which("node"):
        pytest.skip("node is not installed")
    name = python_command(path) if example == "bot.py" else f"cmd:node '{path}'"
    results = [match(name, "random", "femkamp", deals=1, strict=True, **PATIENT) for _ in range(2)]
    assert results[0] == results[1] and results[0].faults == 0


def hosted(folder, source):
    return "cmd:" + shlex.join(
        [sys.executable, "-m", "fantan.agents.host", *class_file(folder, source).rsplit(":", 1)]
    )


@pytest.mark.slow
def test_a_hosted_class_plays_as_it_does_in_the_process(tmp_path):
    source = """
import zlib
class Bot:
    def reset(self, seed):
        self.seed = seed
    def act(self, view):
        print("thinking")
        seen = zlib.crc32(view.key().encode() + view.observation().tobytes(), self.seed)
        return "2X" if seen % 50 == 0 else view.legal_actions[seen % len(view.legal_actions)]
"""
    inside, outside = (
        match(name, "random", "femkamp", deals=2, opening="7C", **PATIENT)
        for name in (class_file(tmp_path, source), hosted(tmp_path, source))
    )
    assert inside.faults > 0 and replace(outside, agent=inside.agent) == inside


@pytest.mark.slow
def test_a_hosted_class_that_hangs_is_timed_out(tmp_path):
    bot = hosted(tmp_path, "import time\nclass Bot:\n    def act(self, view):\n        time.sleep(120)\n")
    results = tournament(
        [bot, "random", "heuristic"],
        players=3,
        mixed=True,
        deals=1,
        restarts=0,
        move_time=0.1,
        start_time=120,
    )
    assert results.agents[0].fault_kinds["timeout"] == 1
    assert "must flush" in str(results)


def test_the_hosts_kernels_are_compiled_before_its_time_to_start_begins(tmp_path, monkeypatch):
    steps = []

    def start(words):
        steps.append("started")
        raise BotFault("no need to")

    monkeypatch.setattr(command, "load_host_kernels", lambda: steps.append("compiled"))
    monkeypatch.setattr(command, "LineProcess", start)
    with pytest.raises(BotFault, match="no need to"):
        match(hosted(tmp_path, ""), "random", deals=1, strict=True)
    assert steps == ["compiled", "started"]


@pytest.mark.parametrize("way", ["class", "text", "host", "loading"])
@pytest.mark.slow
def test_a_bots_error_names_its_own_line_and_not_a_librarys(way, tmp_path):
    source = (
        "import json\ndef slip(_):\n    json.loads('{')\nclass Bot:\n    def act(self, view): slip(view)\n"
    )
    bot = class_file(tmp_path, source + "slip(0)" * (way == "loading"))
    names = {"text": f"text:{tmp_path / 'bot.py'}:slip:transcript=none"}
    with pytest.raises(ValueError, match=r"bot\.py, line 3: (JSONDecodeError: )?Expecting"):
        name = hosted(tmp_path, source) if way == "host" else names.get(way, bot)
        match(name, "random", deals=1, strict=True, **PATIENT if way == "host" else {})


class Raises:
    def act(self, view):
        raise KeyError("lost")


class Exits:
    def act(self, view):
        raise SystemExit(4)


class CannotReset(FirstLegal):
    def reset(self, seed):
        raise OSError("no reset")


class AnswersNothing:
    def act(self, view):
        return None


class WrongBatch(FirstLegal):
    def act_batch(self, observations, action_masks):
        return action_masks


class IllegalBatch(FirstLegal):
    def act_batch(self, observations, action_masks):
        return np.where(np.arange(len(action_masks)) % 2, 64, action_masks.argmin(axis=1))


@pytest.mark.parametrize(
    ("bot", "kind"),
    [
        (Raises, "error"),
        (Exits, "exit"),
        (CannotReset, "error"),
        (AnswersNothing, "illegal"),
        (WrongBatch, "illegal"),
        (IllegalBatch, "illegal"),
    ],
)
def test_a_class_that_makes_no_moves_of_its_own_has_no_margin(bot, kind):
    with pytest.raises(BotFault, match="retired") as fault:
        match(bot, "heuristic", deals=3)
    assert fault.value.kind == kind


def test_faults_are_marked_in_every_output_and_spare_the_other_matches(tmp_path):
    bot = class_file(
        tmp_path,
        "class Bot:\n    def act(self, view):\n        print('noise')\n"
        "        return 99 if len(view.hand) == 13 else view.legal_actions[0]\n",
    )
    result = run_cli("tournament", bot, "heuristic", "random", "--deals", 3, "--out", tmp_path / "run")
    assert result.status == 0 and "noise" not in result.out and "Results marked !" in result.out
    assert "--strict stops" in result.out and "flush" not in result.out
    stored = json.loads((tmp_path / "run" / "result.json").read_text())
    for entry in stored["matches"]:
        assert (entry["faults"] > 0, entry["field_faults"] > 0) == (
            entry["agent"] == bot,
            entry["field"] == bot,
        )
    assert f"{stored['agents'][0]['faults']:,} faults" in (tmp_path / "run" / "report.html").read_text()
    assert f",{stored['matches'][0]['faults']},0," in (tmp_path / "run" / "matches.csv").read_text()
    assert "first fault" in refusal(
        "tournament", bot, "heuristic", "random", "--out", tmp_path / "run", "--resume", "--strict"
    )


def test_strict_stops_with_the_position(tmp_path):
    message = refusal(
        "match",
        faulty("raises", tmp_path),
        "random",
        "--strict",
        "--seed",
        0,
        "--json",
        tmp_path / "r",
        *PATIENTLY,
    )
    hand = " ".join(map(fantan.card_name, fantan.new_game("fan_tan", seed=0).view(0).hand))
    assert "ZeroDivisionError" in message and "seed 0, deal 0, rotation 0, fan_tan, seat 0" in message
    assert f"hand: {hand}" in message and not (tmp_path / "r").exists()
    require_all_ended(tmp_path)


@not_on_windows("lets a hanging bot outlive a killed run")
@pytest.mark.parametrize(
    ("stop", "workers"), [(subprocess.Popen.kill, 2), (subprocess.Popen.terminate, 1), (press_ctrl_c, 2)]
)
@pytest.mark.slow
def test_no_bot_outlives_a_run_that_is_stopped(stop, workers, tmp_path):
    command = [*FANTAN, "match", faulty("hangs", tmp_path), "random", "--deals=2", "--workers", workers]
    with start_interruptible([*command, *PATIENTLY], stderr=subprocess.PIPE, text=True) as run:
        try:
            wait_until(lambda: len(started(tmp_path)) == 2)
            stop(run)
            errors = run.communicate(timeout=60)[1]  # ends only once the workers have let go of the pipe
        finally:
            run.kill()
    assert "Traceback" not in errors
    assert run.returncode == {press_ctrl_c: 130, subprocess.Popen.terminate: 143}.get(stop, -9)
    require_all_ended(tmp_path)


@pytest.mark.slow
def test_a_local_worker_that_dies_is_replaced(tmp_path):
    source = f"""
import os, pathlib
class Bot:
    def act(self, view):
        if pathlib.Path({str(tmp_path / "die")!r}).exists():
            os.remove({str(tmp_path / "die")!r})
            os._exit(1)
        return view.legal_actions[0]
"""
    arguments = ("match", class_file(tmp_path, source), "random", "--deals", 5)
    expected = json_of(tmp_path, *arguments)
    (tmp_path / "die").touch()
    assert json_of(tmp_path, *arguments, "--workers", 2) == expected
    assert not (tmp_path / "die").exists()
