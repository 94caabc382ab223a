"""A folder of entries, as a class hands them in."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import fantan
from fantan.agents.hosting import agent as hosted
from fantan.arena.contests import usual_deals
from fantan.arena.entrants.entries import enter_entry
from fantan.arena.entrants.folder import entries_in
from fantan.arena.entrants.sources import Conditions
from fantan.arena.execution import workers
from fantan.arena.summaries import Changes
from tests.arena.common import FANTAN, ROOT, is_running, random_policy, refusal, tournament, wait_until
from tests.common import FIXTURES, run_cli
from tests.damage import damaged_bytes
from tests.platforms import kill, not_on_windows

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:.*(not entered|its check|were faults)")]

FIRST = "def choose(view):\n    return view.legal_actions[0]\n"
LAST = "class Bot:\n    def act(self, view):\n        return view.legal_actions[-1]\n"
UNSEEDED = "import random\ndef choose(view):\n    return random.choice(view.legal_actions)\n"
HELPED = "import utils\ndef choose(view):\n    return utils.pick(view)\n"
HELPER = "def pick(view):\n    return view.legal_actions[0]\n"
PROGRAM = (ROOT / "examples" / "bot.py").read_text()
COMMAND = f"command = {json.dumps([sys.executable, '-S', 'bot.py'])}\n"
PATIENT = {"move_time": 120, "start_time": 120}
SHORT = {"game": "sjuan", "players": 2, "suits": 2, "ranks": 5, **PATIENT}
TERMS = fantan.Rules("fan_tan"), Conditions(**PATIENT)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def hand_in(files):
    for name, text in files.items():
        (path := Path("class", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())


def causes(files, **options):
    hand_in(files)
    return {check.agent: check.cause for check in fantan.check("class", **SHORT | options)}


def test_what_is_an_entry():
    scripts = ["Åsa Öberg (2).py", "a=b,c.py", "heuristic.py", "random.py", "rival.py"]
    hand_in(dict.fromkeys([*scripts, "_base.py", "._rival.py", "_old/bot.py", "notes.txt"], FIRST))
    hand_in(
        dict.fromkeys(["README.md", ".DS_Store", "__pycache__/x.pyc", "net.safetensors", "js/bot.toml"], "")
    )
    hand_in({"ada.py": "import random, rival, pkg.deep\n" + HELPED, "utils.py": HELPER, "pkg/deep.py": ""})
    with pytest.warns(UserWarning) as told:
        assert set(entries_in("class")) == {*scripts, "ada.py", "net.safetensors", "js"}
    assert [re.findall(r"[:,] ([\w.]+)(?=[,;]|$)", str(it.message)) for it in told] == [
        ["pkg", "utils.py"],
        ["_base.py", "_old", "notes.txt"],
    ]


def test_a_helper_stays_one_beside_a_syntax_error_or_the_organisers_own_module(monkeypatch):
    hand_in({"ada.py": HELPED.replace(":", ""), "bo.py": "import tools\n" + FIRST})
    hand_in({"utils.py": HELPER, "tools.py": HELPER})
    Path("tools.py").touch()
    monkeypatch.syspath_prepend(Path.cwd())  # as under `python -m`, or in a notebook
    assert list(entries_in("class")) == ["ada.py", "bo.py"]


def test_a_folder_stays_an_entry_when_a_rival_imports_from_it():
    hand_in({"ada.py": "from cy.bot import choose\n", "cy/bot.py": FIRST, "cy/bot.toml": 'python = "bot.py"'})
    assert list(entries_in("class")) == ["ada.py", "cy"]


def test_bots_as_people_write_and_save_them_pass():
    files = {
        "bom.py": b"\xef\xbb\xbf" + FIRST.replace("\n", "\r\n").encode(),
        "prints.py": "print('♥')\n" + FIRST.replace("    return", "    print(view)\n    return"),
        "random.py": UNSEEDED,
        "derived.py": LAST + "class Better(Bot):\n    pass\nAlias = Better\n",
        "functions.py": HELPER + "def rank(card): pass\ndef play(view):\n    return pick(view)\n",
        "wrapped.py": LAST + "BOT = Bot()\ndef choose(view):\n    return BOT.act(view)\n",
        "maker.py": "import fantan\ndef make():\n    return fantan.load_agent('heuristic')\n",
        "late.py": "def choose(view):\n    import utils\n    return utils.pick(view)\n",
        "data.py": "open('weights.txt').read()\n" + FIRST,
        "cached.py": "import functools\n@functools.cache\n" + FIRST,
        "main.py": FIRST + "if __name__ == '__main__':\n    input()\n",
    }
    others = {"utils.py": HELPER, "weights.txt": "", "program/bot.toml": COMMAND, "program/bot.py": PROGRAM}
    others |= {"own/bot.toml": 'python = "bot.py"', "own/bot.py": HELPED, "own/utils.py": HELPER}
    hand_in(others)
    random_policy(Path("class/net.safetensors"))
    assert causes(files) == dict.fromkeys([*files, "program", "own", "net.safetensors"])
    assert not Path("class/__pycache__").exists()


def test_a_cause_names_the_line_and_what_is_wrong():
    files = {
        "syntax.py": ("import os\n\ndef choose(view)\n", "^line 3: SyntaxError"),
        "exits.py": ("import sys\nsys.exit(0)\n" + FIRST, "^line 2: SystemExit"),
        "dies.py": ("import os\nos._exit(4)\n", "status 4"),
        "asks.py": ("def choose(view):\n    return input()\n", r"^line 2: .*input\(\)"),
        "library.py": ("import json\ndef choose(view):\n    json.loads('{')\n", "^line 3: JSONDecodeError"),
        "helped.py": (HELPED, r"^utils\.py, line 2: IndexError"),
        "illegal.py": ("\ndef choose(view):\n    return 'AS'\n", "^line 2: .*does not hold AS"),
        "lazy.py": ("def choose(view):\n    return filter(None, ())\n", "^line 1: .*<filter object>"),
        "no_self.py": (LAST.replace("self, ", ""), "^line 2: TypeError"),
        "no_return.py": (FIRST.replace("return ", ""), "^line 1: .*return missing"),
        "no_name.py": (LAST + "    def __init__(self, name): pass\n", "^line 4: TypeError"),
        "BIG.PY": (FIRST, r"\.py"),
        "loose/bot.py": (FIRST, r'bot\.toml.*python = "bot\.py"'),
        "crashes/bot.toml": (COMMAND, r"^bot\.py, line 2: .*KeyError"),
        "no_bot.py": (LAST.replace("act(", "play("), r"act\(self, view\)"),
        "two.py": (LAST + LAST.replace("Bot", "Other"), "Bot, Other"),
        "net.safetensors": ("nonsense", "damaged"),
        "typo/bot.toml": ("comand = 'x'", r"^bot\.toml, line 1: .*comand"),
        "lost/bot.toml": ("command = 'no_such_program bot'", "no_such_program"),
        "logger/bot.toml": (COMMAND, r'logs = \["log\.txt"\]'),
        "diary/bot.toml": ('python = "bot.py"', r'logs = \["log\.txt"\]'),
        "trained/bot.py": (FIRST, r"bot\.toml"),
    }
    hand_in(
        {
            "utils.py": HELPER.replace("0", "99"),
            "logger/bot.py": "print(file=open('log.txt', 'a'))\n" + PROGRAM,
        }
    )
    hand_in({"crashes/bot.py": "import os\nos.environ['no such name']\n"})
    hand_in({"diary/bot.py": "print(file=open('log.txt', 'a'), flush=True)\n" + FIRST, "trained/notes": ""})
    random_policy(Path("class/trained/policy.safetensors"))  # which must not play in the place of its bot
    found = causes({name: text for name, (text, _) in files.items()})
    assert len(found) == len(files)
    for name, (_, expected) in files.items():
        cause = found[name.partition("/")[0]]
        assert re.search(expected, cause) and str(Path.cwd()) not in cause, (name, cause)


@not_on_windows("cannot ask a process where it is")
def test_an_endless_loop_is_found_with_its_line():
    def is_found(source, limit):
        """On a busy machine, a short time may be up before it has reached the loop."""
        found = (causes({"a.py": source}, **{limit: seconds})["a.py"] for seconds in (0.3, 3, 30))
        return any(re.match("line 2: .*no answer", cause) for cause in found)

    assert is_found("\nwhile True: pass\n", "start_time")
    assert is_found("def choose(view):\n    while True: pass\n", "move_time")


def test_the_time_in_which_fantans_kernels_compile_is_not_the_bots():
    source = """
import time, types
from numba.core import event
kernel = types.SimpleNamespace(py_func=types.SimpleNamespace(__module__="MODULE.kernels"))
def compile():
    return event.trigger_event("numba:compile", data={"dispatcher": kernel})
with compile(), compile():
    time.sleep(SECONDS + 0.2)
"""

    def cause(module, seconds):
        compiling = source.replace("MODULE", module).replace("SECONDS", str(seconds))
        return causes({"a.py": compiling + FIRST}, start_time=seconds)["a.py"]

    assert "no answer" in cause("other", 0.5)
    assert any(cause("fantan", seconds) is None for seconds in (0.5, 3, 20))  # a busy machine needs longer


def test_the_command_takes_files_folders_and_any_agent():
    hand_in({"ada.py": FIRST, "bo.py": "import os\nos._exit(1)\n" + LAST})
    agents = ["class", "class/ada.py", "class/bo.py:Bot", "heuristic"]
    result = run_cli("check", *agents, "--start-time", 120, "--move-time", 120, "--json", "out.json")
    report = json.loads(Path("out.json").read_text())
    assert (result.status, report["format"]) == (3, 1) and "bo.py: exited" in result.out
    found = [(entry["agent"], entry["ok"]) for entry in report["entries"]]
    assert found == list(zip(["ada.py", "bo.py", *agents[1:]], [True, False, True, False, True], strict=True))
    assert run_cli("check", "random").status == 0
    Path("empty").mkdir()
    for name in ("lost.py", "lost.py:Bot", "heuristik", "empty"):
        assert name in refusal("check", "random", name)
    assert "lost" in refusal("tournament", "--entries", "lost")


@pytest.mark.parametrize("platform", [sys.platform, "win32"])
def test_an_entry_plays_as_its_class_does_inside_the_match(platform, monkeypatch):
    monkeypatch.setattr(hosted, "sys", type("sys", (), {"platform": platform, "executable": sys.executable}))
    source = """
import random
class Bot:
    def __init__(self, seed):
        self.first = seed
    def reset(self, seed):
        self.random = random.Random(seed + self.first)
    def act(self, view):
        return self.random.choice(view.legal_actions)
"""
    hand_in({"ada.py": source})
    entry = enter_entry("ada.py", Path("class/ada.py").absolute(), *TERMS)
    inside, outside = (
        fantan.match(agent, "random", deals=10, seed=0, **PATIENT if agent is entry else {})
        for agent in ("class/ada.py:Bot", entry)
    )
    assert replace(inside, agent="ada.py") == outside


@pytest.mark.parametrize("fresh_deals", [False, True])
def test_entries_are_mended_withdrawn_and_added(fresh_deals, monkeypatch):
    hand_in({"ada.py": UNSEEDED, "bo.py": HELPED, "cy.py": "def choose(", "di.py": LAST, "utils.py": HELPER})
    terms = {"entries": "class", "deals": 3, "fresh_deals": fresh_deals, **SHORT}
    first = tournament(["random"], **terms, out="run")
    assert ([it.agent for it in first.failed], len(first.ranking)) == (["cy.py"], 4)

    Path("class/di.py").unlink()
    hand_in({"cy.py": FIRST, "utils.py": HELPER.replace("0", "-1"), "random.py": "?"})
    played, play_block = [], workers.play_block
    monkeypatch.setattr(workers, "play_block", lambda *job: played.append(job[1:]) or play_block(*job))
    resumed = tournament(["random"], **terms, out="run", resume=True)
    assert resumed.changes == Changes(("bo.py",), ("cy.py",), ("di.py",))
    assert re.search(
        r"bo\.py changed.*cy\.py joined.*di\.py dropped", Path("run/report.html").read_text("utf-8")
    )
    assert len(played) == 10 and all({"bo.py", "cy.py"} & {it.name for it in pair} for pair in played)
    tournament(["random"], **terms).save_json("fresh.json")
    assert Path("run/result.json").read_bytes() == Path("fresh.json").read_bytes()


def test_the_games_of_an_entry_that_breaks_count_again_once_it_is_put_back(monkeypatch):
    hand_in({"ada.py": FIRST, "bo.py": HELPED, "utils.py": HELPER})
    terms = {"entries": "class", "deals": 2, "fresh_deals": True, "out": "run", **SHORT}
    first = tournament(["random"], **terms)
    monkeypatch.setattr(workers, "play_block", lambda *job: pytest.fail("a match was played again"))
    hand_in({"bo.py": HELPED + "?"})
    broken = tournament(["random"], **terms, resume=True)
    assert ([it.agent for it in broken.failed], len(broken.ranking)) == (["bo.py"], 2)
    hand_in({"bo.py": HELPED})
    assert tournament(["random"], **terms, resume=True).ranking == first.ranking


def test_one_that_dies_or_is_replaced_in_mid_tournament_harms_no_other():
    dying = "import os\ndef choose(view):\n    if os.path.exists('../begun'): os._exit(1)\n" + FIRST[17:]
    hand_in({"ada.py": FIRST, "bo.py": UNSEEDED, "cy/bot.toml": COMMAND, "cy/bot.py": PROGRAM})
    expected = tournament(entries="class", deals=3, **SHORT)
    hand_in({"aaron.py": dying})

    def meddle(done, total):
        Path("begun").touch()
        hand_in(dict.fromkeys(["ada.py", "cy/bot.py"], "a late version, which is no Python"))

    found = tournament(entries="class", deals=3, **SHORT, progress=meddle)
    assert [agent.name for agent in found.retired] == ["aaron.py"]
    assert (found.ranking, found.matches) == (expected.ranking, expected.matches)


@pytest.mark.slow
def test_a_folder_that_is_named_by_a_detour_leaves_the_run_where_it_was_asked_for(tmp_path):
    hand_in({"cy/bot.toml": COMMAND, "cy/bot.py": PROGRAM})
    fantan.tournament(["random"], entries="class/../class", deals=2, out="cup", **SHORT)
    assert Path.cwd() == tmp_path.resolve()
    assert (tmp_path / "cup" / "report.html").exists()


def test_a_report_blames_the_check_only_if_too_few_passed_it():
    hand_in(
        {"ada.py": "import os\n" + FIRST.replace("[0]", "[99 * os.path.exists('../begun')]"), "bo.py": "?"}
    )
    terms = {"entries": "class", "deals": 3, **SHORT}
    assert "Too few" in str(tournament(**terms))
    results = tournament(["random"], **terms, progress=lambda *_: Path("begun").touch())
    assert results.retired and results.failed and "Too few" not in str(results)


def test_a_tournament_file_names_the_folder_and_a_failure_gives_status_3():
    hand_in({"ada.py": FIRST, "bo.py": "?"})
    Path("files").mkdir()
    Path("files/cup.toml").write_text('entries = "../class"\ndeals = 1\nstart_time = 120\nmove_time = 120')
    for agents, ranked in ((["random"], 2), ([], 0)):
        result = run_cli("tournament", *agents, "--config", "files/cup.toml", "--json", "out.json")
        assert result.status == 3 and "bo.py" in result.err
        assert len(json.loads(Path("out.json").read_text()).get("ranking", ())) == ranked


def test_every_file_in_a_python_entrys_own_folder_is_part_of_it_but_for_its_logs():
    hand_in({"cy/bot.toml": 'python = "bot.py"\nlogs = ["log"]', "cy/bot.py": FIRST})
    prints = []
    for files in ({"cy/rare/endings.txt": "1"}, {"cy/log": "1"}, {"cy/rare/endings.txt": "2"}):
        hand_in(files)
        prints.append(enter_entry("cy", Path("class/cy").absolute(), *TERMS).fingerprint)
    assert prints[0] == prints[1] != prints[2]


@pytest.mark.parametrize(
    "reader",
    [
        "PLACE = int(open('place.txt').read())\n" + FIRST.replace("[0]", "[PLACE]"),
        FIRST.replace("[0]", "[int(open('place.txt').read())]"),
    ],
    ids=["as it loads", "as it plays"],
)
def test_the_data_that_an_entry_reads_is_part_of_it_and_travels(reader):
    hand_in({"ada.py": reader, "place.txt": "-1"})
    entry = enter_entry("ada.py", path := Path("class/ada.py").absolute(), *TERMS)
    hand_in({"notes.txt": "the teacher's"})
    assert enter_entry("ada.py", path, *TERMS).fingerprint == entry.fingerprint
    hand_in({"place.txt": "0"})
    assert enter_entry("ada.py", path, *TERMS).fingerprint != entry.fingerprint
    shutil.rmtree("class")
    game, agent = fantan.new_game("grand", seed=0), entry.source.build(0, Conditions(True, **PATIENT))
    try:
        assert agent.act(view := game.view(game.current_player)) == view.legal_actions[-1]
    finally:
        agent.close()


@not_on_windows("has no process group that outlives its leader")
def test_no_entry_outlives_a_command_that_is_killed():
    hand_in({"ada.py": "import os, time\nos.mkdir(f'../pid {os.getpid()}')\ntime.sleep(300)\n"})
    with subprocess.Popen([*FANTAN, "check", "class", "--start-time", "300"]) as command:
        try:
            wait_until(lambda: any(Path().glob("pid *")))
        finally:
            kill(command)
    pid = int(next(Path().glob("pid *")).name.split()[1])
    try:
        wait_until(lambda: not is_running(pid), 60)
    finally:
        if is_running(pid):
            os.kill(pid, 9)


def test_the_examples_pass_and_the_json_keeps_its_format():
    flags = ("--start-time", 120, "--move-time", 120, "--json", "out.json")
    assert run_cli("check", ROOT / "examples" / "entries", *flags).status == 0
    assert json.loads(Path("out.json").read_text()) == json.loads((FIXTURES / "check-1.json").read_text())


def test_a_damaged_bot_file_is_read_or_refused():
    rng, content = np.random.default_rng(0), (COMMAND + 'logs = ["a.log"]\n').encode()
    for _ in range(200):
        hand_in({"cy/bot.py": PROGRAM, "cy/bot.toml": damaged_bytes(content, rng)})
        with suppress(fantan.InputError):
            assert enter_entry("cy", Path("class/cy").absolute(), *TERMS).is_program


@pytest.mark.parametrize(("flags", "hands"), [([], 16), (["--same-deals"], 2)])
def test_an_entry_never_meets_a_deal_twice_unless_the_organiser_says_so(flags, hands):
    hand_in({"ada.py": FIRST})
    command = ["tournament", "random", "--entries", "class", "--deals", "2", "--out", "run"]
    command += ["--move-time", "120", "--start-time", "120"]
    for more in (flags, ["--resume", "--records", "games.jsonl"]):
        assert run_cli(*command, *more).status == 0
    dealt = {frozenset(map(str, it["rounds"][0]["hands"])) for it in fantan.read_records("games.jsonl")}
    assert len(dealt) == hands
    assert fantan.tournament(["random"], entries="class", deals=2, **PATIENT).to_dict()["fresh_deals"]


def test_a_larger_class_plays_fewer_deals_a_match():
    assert [usual_deals(agents) for agents in (2, 5, 8, 14, 20, 30, 200)] == [
        1000,
        1000,
        300,
        100,
        50,
        20,
        20,
    ]
