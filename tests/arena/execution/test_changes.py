"""One fingerprint stands for one bot, and a stored result stands for good."""

import json
import os
import shlex
import sys
from pathlib import Path

import pytest

from fantan import InputError
from fantan.arena import plan
from fantan.arena.entrants.entrant import Kind, Venue, enter
from fantan.arena.execution import running
from fantan.arena.ladder import ladder
from tests.arena.common import FIRST_LEGAL, class_file, match, python_command, tournament

PROGRAM = """
import json, sys
import helper
place = int(open(sys.argv[1].rpartition("=")[2]).read())
for line in sys.stdin:
    asked = json.loads(line)
    if asked["type"] == "hello":
        for log in sys.argv[2:]:
            print("started", file=open(log, "a"))
        print('{"protocol": 1}', flush=True)
    elif asked["type"] == "act":
        print(json.dumps({"id": asked["id"], "action": asked["view"]["legal_actions"][place]}), flush=True)
"""
UNSEEDED = (
    "import random\nclass Bot:\n    def act(self, view):\n        return random.choice(view.legal_actions)\n"
)
PATIENT = {"move_time": 120, "start_time": 120, "strict": True}
PYTHON = shlex.quote(sys.executable)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setitem(plan._BLOCK_ROUNDS, Kind.USER_MOVES, 2)
    Path("data").mkdir()
    files = {"w.py": PROGRAM, "helper.py": "", "w.txt": "0", "data/w.txt": "0", "data/__main__.py": "#"}
    for name, text in files.items():
        Path(name).write_text(text)
    class_file(tmp_path, FIRST_LEGAL + "    def __init__(self, **settings): pass\n")
    return tmp_path


@pytest.mark.parametrize(
    ("name", "changed"),
    [
        (f"cmd:{PYTHON} w.py w.txt", "w.txt"),
        (f"cmd:{PYTHON} w.py w.txt", "helper.py"),
        (f"cmd:{PYTHON} w.py --weights=w.txt", "w.txt"),
        (f"cmd:{PYTHON} w.py -fw.txt", "w.txt"),
        (f"cmd:{PYTHON} w.py bot.py,data/w.txt", "data/w.txt"),
        (f"cmd:{PYTHON} w.py data", "data/w.txt"),
        (f"cmd:{PYTHON} w.py bot.Bot", "bot.py"),
        (f"cmd:{PYTHON} -m w", "helper.py"),
        (f"cmd:{PYTHON} -m data", "data/__main__.py"),
        (f"cmd:{PYTHON} -c 'import w'", "w.py"),
        (f"cmd:{PYTHON} -c 'exec(open(\"w.py\").read())'", "w.py"),
        (f"cmd:{PYTHON} -m fantan.agents.host bot Bot", "bot.py"),
        pytest.param(
            "cmd:sh -c 'exec python3 w.py < w.txt'",
            "w.txt",
            marks=pytest.mark.skipif(os.name != "posix", reason="sh"),
        ),
        ("bot.py:Bot:weights=w.txt", "w.txt"),
        ("bot.py:Bot:network=w.py:Net", "helper.py"),
    ],
    ids=lambda text: text.replace(PYTHON, "python"),
)
def test_a_fingerprint_covers_what_is_named_in_any_way(name, changed):
    before = enter(name).fingerprint
    Path("unrelated.py").write_text("#")
    assert enter(name).fingerprint == before
    Path(changed).write_text(Path(changed).read_text() + "\n")
    assert enter(name).fingerprint != before


def test_settings_make_another_agent_however_they_are_spelt(here):
    class_file(here, FIRST_LEGAL + "    def __init__(self, depth=1, rate=0.5): pass\n")
    plain, default, deep, same = (
        enter(f"bot.py:Bot{it}") for it in ("", ":depth=1", ":depth=2,rate=1", ": Rate=1.0, depth=2")
    )
    assert plain.fingerprint == default.fingerprint != deep.fingerprint == same.fingerprint
    assert len(tournament(["bot.py:Bot", "bot.py:Bot:depth=2"], deals=1).ranking) == 2
    with pytest.raises(InputError, match="entered twice"):
        tournament(["bot.py:Bot", "bot.py:Bot:depth=1"])


def test_what_a_setting_names_travels(here):
    class_file(here, FIRST_LEGAL + "    def __init__(self, network): self.network = network\n")
    entrant = enter("bot.py:Bot:network=w.py:Net")
    for path in here.glob("*.py"):
        path.unlink()
    file, _, member = entrant.build(0, Venue(1, 1, is_remote=True)).network.rpartition(":")
    assert (Path(file).read_text(), member) == (PROGRAM, "Net") and Path(file).with_name("helper.py").exists()


@pytest.mark.parametrize("word", ["w.txt", "--weights=data/w.txt"])
def test_data_that_is_edited_in_mid_run_stops_it_and_spoils_no_block(word):
    bot, weights = python_command("w.py", word), Path(word.rpartition("=")[2])
    options = {"deals": 4, "out": "run", **PATIENT}
    with pytest.raises(InputError, match="txt was changed in mid-run"):
        match(bot, "random", **options, progress=lambda done, _: done and weights.write_text("-1"))
    with pytest.raises(InputError, match="txt is not as it was"):
        match(bot, "random", **options, resume=True)
    weights.write_text("0")
    assert match(bot, "random", **options, resume=True) == match(bot, "random", deals=4, **PATIENT)


@pytest.mark.parametrize("earlier", [None, "of an earlier run\n"])
def test_a_bot_that_writes_a_log_plays_on_and_resumes(earlier):
    if earlier:
        Path("log.txt").write_text(earlier)
    bot = python_command("w.py", "w.txt", "log.txt")
    begun = enter(bot).fingerprint
    with pytest.warns(UserWarning, match=r"writes to log\.txt, so that is taken for its log"):
        match(bot, "random", deals=2, out="run", **PATIENT)
        match(bot, "random", deals=4, out="run", resume=True, **PATIENT)
    assert Path("log.txt").read_text() == (earlier or "") + "started\n" * 2
    for name in ("plan.json", "result.json"):
        assert json.loads(Path("run", name).read_text())["agents"][0]["fingerprint"] == begun


def test_a_log_is_not_taken_for_the_module_of_its_name():
    bot = python_command("w.py", "w.txt", "bot.log")
    assert "bot.py" not in enter(bot).arguments.digests
    match(bot, "random", deals=1, out="run", **PATIENT)
    with pytest.warns(UserWarning, match=r"writes to bot\.log"):
        match(bot, "random", deals=1, out="run", resume=True, **PATIENT)


def test_a_new_file_that_the_bot_is_not_seen_to_write_can_be_moved_away():
    bot, options = python_command("w.py", "errors.txt=w.txt"), {"deals": 1, "out": "run", **PATIENT}
    expected = match(bot, "random", **options)
    Path("errors.txt").write_text("rare")
    with pytest.raises(InputError, match=r"errors\.txt was not there when the run began.*move it away"):
        match(bot, "random", **options, resume=True)
    Path("errors.txt").unlink()
    assert match(bot, "random", **options, resume=True) == expected


def test_a_run_of_the_first_release_is_compared_by_the_fingerprint_of_that_release():
    bot, options = python_command("w.py", "--weights=w.txt"), {"deals": 1, "out": "run", **PATIENT}
    expected, entrant = match(bot, "random", **options), enter(bot)
    assert entrant.first_fingerprint != entrant.fingerprint
    stored = json.loads(Path("run/plan.json").read_text())
    stored["agents"][0] = {"name": bot, "fingerprint": entrant.first_fingerprint}
    Path("run/plan.json").write_text(json.dumps(stored))
    assert match(bot, "random", **options, resume=True) == expected
    assert json.loads(Path("run/plan.json").read_text()) == stored
    Path("w.py").write_text(PROGRAM + "\n")
    with pytest.raises(InputError, match="has changed"):
        match(bot, "random", **options, resume=True)


def test_asking_for_records_later_changes_no_figure(here):
    for bot in ("bot.py:Bot", class_file(here, UNSEEDED, "unseeded.py")):
        options = {"deals": 6, "out": f"run {len(bot)}"}
        match(bot, "random", **options)
        before = {path: path.read_bytes() for path in Path(options["out"]).glob("[rm]*")}
        if bot == "bot.py:Bot":
            match(bot, "random", **options, resume=True, records="games.jsonl")
            assert len(Path("games.jsonl").read_text().splitlines()) == 6 * 4
        else:
            with pytest.raises(InputError, match="resume without --records"):
                match(bot, "random", **options, resume=True, records="games.jsonl")
        match(bot, "random", **options, resume=True)
        assert len(before) == 3 and {path: path.read_bytes() for path in before} == before


def test_added_deals_leave_the_stored_ones_as_they_are(here, monkeypatch):
    monkeypatch.setitem(plan._BLOCK_ROUNDS, Kind.USER_MOVES, 12)
    bot, lines = class_file(here, UNSEEDED), []
    for deals in (8, 11, 14, 14):
        match(bot, "random", deals=deals, out="run", resume=bool(lines), records="games.jsonl")
        earlier, lines = lines, Path("games.jsonl").read_text().splitlines()
        assert len(lines) == 4 * deals and lines[: len(earlier)] == earlier


@pytest.mark.parametrize("rival", ["match", "ladder"])
def test_of_two_runs_that_start_together_one_is_refused(rival, monkeypatch):
    open_workers = running.open_workers

    def overtaken(*arguments):  # it has passed its first check, and has no lock yet
        monkeypatch.setattr(running, "open_workers", open_workers)
        if rival == "match":
            match("random", "heuristic", deals=5, out="run")
        else:
            ladder("random", "sjuan", "random", out="run")
        return open_workers(*arguments)

    monkeypatch.setattr(running, "open_workers", overtaken)
    with pytest.raises(InputError, match=r"already holds a run|is not empty"):
        match("heuristic", "random", deals=5, out="run")
    assert json.loads(Path("run/result.json").read_text())["agents"][0]["name"] == "random"


def test_a_ladders_folder_holds_one_agent():
    def intrude(done, total):
        with pytest.raises(InputError, match="another run is using"):
            ladder("random", "fan_tan", "random", out="run", resume=True)

    ladder("random", "sjuan", "random", out="run", progress=intrude)
    with pytest.raises(InputError, match="the agents were"):
        ladder("heuristic", "fan_tan", "random", out="run", resume=True)
