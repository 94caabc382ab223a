"""One fingerprint stands for one bot, and a stored result stands for good."""

import json
import shlex
import shutil
import sys
from contextlib import suppress
from itertools import product
from pathlib import Path

import pytest

import fantan
from fantan import InputError
from fantan.arena import plan
from fantan.arena.entrants.entrant import Kind, enter
from fantan.arena.entrants.fingerprints import change_since, stored_form
from fantan.arena.entrants.sources import Conditions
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
READER = """
from pathlib import Path
AT_IMPORT = Path(__file__).with_name("w.txt").read_text()
class Bot:
    def __init__(self):
        self.place = int(Path("data/w.txt").read_text())
        print("built", file=open("reader.log", "a"))
    def act(self, view):
        return view.legal_actions[self.place]
"""
PATIENT = {"move_time": 120, "start_time": 120, "strict": True}
REMOTE = Conditions(is_remote=True, move_time=120, start_time=120)
PYTHON = shlex.quote(sys.executable)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setitem(plan._BLOCK_ROUNDS, Kind.USER_MOVES, 2)
    Path("data").mkdir()
    files = {"w.py": PROGRAM, "helper.py": "", "w.txt": "0", "data/w.txt": "0", "data/__main__.py": "#"}
    files["my own.txt"] = "0"
    for name, text in (files | {"reader.py": READER}).items():
        Path(name).write_text(text)
    class_file(tmp_path, FIRST_LEGAL + "    def __init__(self, **settings): pass\n")
    return tmp_path


@pytest.mark.parametrize(
    ("name", "changed"),
    [
        (f"cmd:{PYTHON} w.py w.txt", "w.txt"),
        (f"cmd:{PYTHON} w.py w.txt", "helper.py"),
        (f"cmd:{PYTHON} w.py --weights=w.txt --depth 3 --mode fast", "w.txt"),
        (f"cmd:{PYTHON} w.py data", "data/w.txt"),
        (f"cmd:{PYTHON} -m w", "helper.py"),
        (f"cmd:{PYTHON} -m data", "data/__main__.py"),
        (f"cmd:{PYTHON} -m fantan.agents.host bot Bot", "bot.py"),
        (f"cmd:{PYTHON} -m fantan.agents.host bot.py Bot", "bot.py"),
        (f"cmd:files=w.py;data {PYTHON} -c 'import w'", "helper.py"),
        (f"cmd:files='w.py; data' {PYTHON} -c 'import w'", "data/w.txt"),
        (f"cmd:folder=data {PYTHON} __main__.py w.txt", "data/w.txt"),
        ("bot.py:Bot:weights=w.txt", "w.txt"),
        ("bot.py:Bot:network=w.py:Net", "helper.py"),
        ("bot.py:Bot:network=w:Net", "helper.py"),
        ("reader.py:Bot", "w.txt"),
        ("reader.py:Bot", "data/w.txt"),
        ("reader.py:Bot:files=w.py", "w.py"),
    ],
    ids=lambda text: text.replace(PYTHON, "python"),
)
def test_a_fingerprint_covers_what_is_named_declared_or_read_while_loading(name, changed):
    before = enter(name).fingerprint
    Path("unrelated.py").write_text("#")
    assert before and enter(name).fingerprint == before
    Path(changed).write_text(Path(changed).read_text() + "\n")
    assert enter(name).fingerprint != before


@pytest.mark.parametrize(
    "name",
    [
        f"cmd:{PYTHON} w.py -fw.txt",
        f"cmd:{PYTHON} w.py bot.py,data/w.txt",
        f"cmd:{PYTHON} w.py bot.Bot",
        f"cmd:{PYTHON} w.py .",
        f"cmd:{PYTHON} w.py data.Bot",
        f"""cmd:{PYTHON} w.py '{{"weights": "my own.txt"}}'""",
        f"cmd:{PYTHON} -c 'import w'",
        f"cmd:{PYTHON} -m no_such_module w.txt",
        "bot.py:Bot:weights=w.txt;data/w.txt",
    ],
    ids=lambda text: text.replace(PYTHON, "python"),
)
def test_a_bot_whose_files_are_not_known_must_declare_them_to_be_stored_or_sent(name):
    assert enter(name).fingerprint is None
    for where in ({"out": "run"}, {"scheduler": ""}):
        with pytest.raises(InputError, match="files="):
            match(name, "random", **where)
    assert not Path("run").exists()


def test_a_declared_file_must_exist():
    with pytest.raises(InputError, match=r"lost\.txt"):
        enter(f"cmd:files=lost.txt {PYTHON} w.py")


def test_damaged_declarations_are_read_or_refused():
    text = f"cmd:files='w.txt;data' logs=a.log folder=. {PYTHON} w.py"
    for at, sign in product(range(4, 44), "\"'\0;= \\"):
        with suppress(InputError):
            assert enter(text[:at] + sign + text[at + 1 :]).is_program


def test_a_class_in_a_module_is_also_what_it_imports_from_its_folder():
    Path("in_a_module.py").write_text("import helper\n" + FIRST_LEGAL)
    stored = stored_form(enter("in_a_module:Bot"))
    del sys.modules["helper"]
    Path("helper.py").write_text("#")
    assert "helper.py" in change_since(stored, enter("in_a_module:Bot"))


def test_a_program_plays_on_a_worker_that_has_none_of_its_files(here):
    entrant = enter(
        f"cmd:files=w.py;data {PYTHON} -S -c \"import sys; sys.argv += ['data/w.txt']; import w\""
    )
    shutil.rmtree("data")
    Path("w.py").write_text("another")
    game = fantan.new_game("grand", seed=0)
    view = game.view(game.current_player)
    for agent in (
        entrant.source.build(0, REMOTE),
        fantan.load_agent(entrant.loadable_name(is_remote=True)),
    ):
        assert agent.act(view) == view.legal_actions[0]
        agent.close()


def test_what_a_class_reads_while_it_loads_travels(here):
    entrant = enter("reader.py:Bot")
    Path("w.txt").unlink()
    Path("data/w.txt").write_text("-1")
    assert entrant.source.build(0, REMOTE).place == 0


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
    file, _, member = entrant.source.build(0, REMOTE).network.rpartition(":")
    assert (Path(file).read_text(), member) == (PROGRAM, "Net") and Path(file).with_name("helper.py").exists()


@pytest.mark.parametrize("word", ["w.txt", "--weights=data/w.txt"])
@pytest.mark.slow
def test_data_that_is_edited_in_mid_run_stops_it_and_spoils_no_block(word):
    bot, weights = python_command("w.py", word), Path(word.rpartition("=")[2])
    options = {"deals": 4, "out": "run", **PATIENT}
    with pytest.raises(InputError, match=r"w\.txt.*mid-run"):
        match(bot, "random", **options, progress=lambda done, _: done and weights.write_text("-1"))
    with pytest.raises(InputError, match=r"resume.*w\.txt"):
        match(bot, "random", **options, resume=True)
    weights.write_text("0")
    assert match(bot, "random", **options, resume=True) == match(bot, "random", deals=4, **PATIENT)


def test_a_file_in_an_unclear_word_is_watched_in_a_run_that_is_not_stored():
    bot = python_command("-c", "import sys; sys.argv += ['w.txt']; import w")
    with pytest.raises(InputError, match=r"w\.txt.*mid-run"):
        match(
            bot,
            "random",
            deals=4,
            **PATIENT,
            progress=lambda done, _: done and Path("w.txt").write_text("-1"),
        )


def test_a_log_must_be_declared_and_then_the_run_goes_on():
    Path("bot.log").write_text("of an earlier run\n")
    bot, options = python_command("w.py", "w.txt", "bot.log"), {"deals": 2, "out": "run", **PATIENT}
    with pytest.raises(InputError, match=r"logs=bot\.log"):
        match(bot, "random", **options)
    declared = bot.replace("cmd:", "cmd:logs=bot.log ")
    assert match(declared, "random", **options, resume=True) == match(declared, "random", deals=2, **PATIENT)


def test_a_class_declares_its_log_as_a_setting(here):
    class_file(here, FIRST_LEGAL + "    def __init__(self, log): print(1, file=open(log, 'a'))\n")
    options = {"deals": 2, "out": "run"}
    with pytest.raises(InputError, match=r"logs=bot\.log"):
        match("bot.py:Bot:log=bot.log", "random", **options)
    assert match("bot.py:Bot:log=bot.log,logs=bot.log", "random", **options, resume=True).deals == 2


def test_a_file_that_is_new_on_resuming_can_be_moved_away():
    bot, options = (
        python_command("w.py", "data/w.txt").replace("cmd:", "cmd:files=data "),
        {"deals": 1, "out": "run", **PATIENT},
    )
    expected = match(bot, "random", **options)
    Path("data/errors.txt").write_text("rare")
    with pytest.raises(InputError, match=r"errors\.txt"):
        match(bot, "random", **options, resume=True)
    Path("data/errors.txt").unlink()
    assert match(bot, "random", **options, resume=True) == expected


def test_a_file_that_a_class_did_not_read_before_is_a_change_unless_an_earlier_release_stored_the_run(here):
    source = "    def __init__(self): self.weights = [it.read_text() for it in Path().glob('*.npy')]\n"
    bot = class_file(here, "from pathlib import Path\n" + FIRST_LEGAL + source)
    expected = match(bot, "random", deals=1, out="run")
    Path("new.npy").write_text("1")
    with pytest.raises(InputError, match=r"new\.npy"):
        match(bot, "random", out="run", resume=True)
    stored = json.loads(Path("run/plan.json").read_text())
    stored["agents"][0] = {key: stored["agents"][0][key] for key in ("name", "fingerprint")}
    Path("run/plan.json").write_text(json.dumps(stored))
    assert match(bot, "random", out="run", resume=True) == expected


def test_a_run_of_the_first_release_is_compared_by_the_fingerprint_of_that_release():
    bot, options = python_command("w.py", "--weights=w.txt"), {"deals": 1, "out": "run", **PATIENT}
    expected, entrant = match(bot, "random", **options), enter(bot)
    assert entrant.earlier_fingerprints[0] != entrant.fingerprint
    stored = json.loads(Path("run/plan.json").read_text())
    stored["agents"][0] = {"name": bot, "fingerprint": entrant.earlier_fingerprints[0]}
    Path("run/plan.json").write_text(json.dumps(stored))
    assert match(bot, "random", **options, resume=True) == expected
    assert json.loads(Path("run/plan.json").read_text())["agents"] == stored["agents"]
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
    with pytest.raises(InputError, match=r"already holds|is not empty"):
        match("heuristic", "random", deals=5, out="run")
    assert json.loads(Path("run/result.json").read_text())["agents"][0]["name"] == "random"


def test_a_ladders_folder_holds_one_agent():
    def intrude(done, total):
        with pytest.raises(InputError, match="another run is using"):
            ladder("random", "fan_tan", "random", out="run", resume=True)

    ladder("random", "sjuan", "random", out="run", progress=intrude)
    with pytest.raises(InputError, match="the agents were"):
        ladder("heuristic", "fan_tan", "random", out="run", resume=True)
