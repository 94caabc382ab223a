"""No command or function replaces a file that it should not, or loses its way among the folders."""

import json
import os
import shutil
from pathlib import Path

import pytest

import fantan
from fantan.support.outputs import check_outputs, save_output
from tests.arena.common import FIRST_LEGAL, ROOT, class_file, python_command, random_policy, refusal
from tests.common import FIXTURES, run_cli

pytestmark = pytest.mark.slow

PROGRAM = python_command(ROOT / "examples" / "bot.py", "--weights=w.txt")
WRITERS = [
    *(f"match heuristic random --deals 2 --{flag}" for flag in ("json", "html", "csv", "records")),
    "tournament heuristic random --deals 2 --html",
    "compare heuristic random --deals 2 --records",
    "ladder random --game sjuan --field random --csv",
    *(f"review mine.jsonl --{flag}" for flag in ("json", "html")),
    "games --json",
    "solve --game exact_domino_small --iterations 1 --out solved.safetensors --json",
    "score scores.csv --json",
    "exploit random --players 2 --rule suits=1 --rule ranks=5 --json",
]


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    class_file(tmp_path)
    random_policy(tmp_path / "pol.safetensors")
    shutil.copytree(FIXTURES / "tournament_v1", "cup")
    shutil.copy(FIXTURES / "score_sheet.csv", "scores.csv")
    shutil.copy(FIXTURES / "records_format_1.jsonl", "games.npz")
    Path("w.txt").write_text("1")
    Path("house.rules").write_text('game = "femkamp"')
    return tmp_path


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", WRITERS)
def test_a_command_replaces_its_earlier_output_and_no_other_work(command, here):
    shutil.copytree(FIXTURES / "experiment_v1", "idea")
    Path("idea/result.json").write_text("{}")
    game = fantan.new_game("fan_tan", 2, seed=1, suits=1, ranks=7)
    while not game.is_over:
        game.apply(game.legal_actions()[0])
    Path("mine.jsonl").write_text(json.dumps(game.record()))
    before = contents()
    for name in ("pol.safetensors", "bot.py", "mine.jsonl", "cup/result.json", "idea/result.json"):
        assert "an output would replace it" in refusal(*command.split(), name)
    assert contents() == before
    save_output("output", "earlier")
    result = run_cli(*command.split(), "output")
    assert result.status == 0, result.err
    assert Path("output").read_bytes() != b"earlier"
    check_outputs("output")  # so the command can run again


@pytest.mark.parametrize(
    "words",
    [
        ["match", PROGRAM, "random", "--records", "w.txt"],
        ["ladder", PROGRAM, "--json", "w.txt"],
        ["exploit", PROGRAM, "--json", "w.txt"],
        ["match", "random", "random", "--game", "house.rules", "--csv", "house.rules"],
        ["tournament", "random", "heuristic", "--config", "house.rules", "--csv", "house.rules"],
        ["games", "house.rules", "--json", "house.rules"],
        ["score", "scores.csv", "--json", "scores.csv"],
        ["export", "games.npz", "--out", "games.npz"],
        ["review", "games.npz", "--html", "games.npz"],
        ["review", "games.npz", "--by", PROGRAM, "--json", "w.txt"],
    ],
    ids=lambda words: words[0],
)
def test_no_command_replaces_its_input(words, here):
    before = contents()
    assert "is an input" in refusal(*words)
    assert contents() == before


def test_no_picture_replaces_a_policy(here):
    shutil.copy("pol.safetensors", "pol.png")
    before = contents()
    assert "other work" in refusal("plot", "cup", "--out", "pol.png")
    assert contents() == before


def test_a_runs_reports_are_its_own(here):
    match = ("match", "heuristic", "random", "--deals", 2, "--out", "run")
    assert "two outputs" in refusal(*match, "--csv", "run/result.json")
    assert run_cli(*match, "--json", "run/result.json", "--csv", "run/mine.csv").status == 0
    assert json.loads(Path("run/result.json").read_text())["deals"] == 2
    assert "other work" in refusal("sheet", "--out", "run/report.html")


def test_python_is_held_to_the_same(here):
    class_file(here, FIRST_LEGAL + "    def __init__(self, weights): pass\n")
    results = fantan.tournament(["bot.py:Bot:weights=w.txt", "random"], deals=2, out="run")
    before = contents()
    for save in (results.save_json, results.save_html, results.save_csv):
        for name in ("pol.safetensors", "bot.py", "w.txt", "run/plan.json"):
            with pytest.raises(fantan.InputError, match="an output would replace it"):
                save(name)
    with pytest.raises(fantan.InputError, match="is an input"):
        fantan.match("pol.safetensors", "random", records="pol.safetensors")
    results.save_json("run/result.json")
    assert contents() == before


def test_a_bot_that_changes_folder_moves_no_path_and_keeps_its_own(here):
    source = "import os\nos.chdir(os.path.dirname(__file__))\n" + FIRST_LEGAL.replace(
        "[0]", "[-len(open('n').read())]"
    )
    class_file(here / "away", source)
    Path("away/n").write_text("1")
    shutil.copy(ROOT / "examples" / "bot.py", "program.py")
    agents = ("away/bot.py:Bot", python_command("program.py"), "pol.safetensors")
    files = ("--out", "run", "--json", "a.json", "--records", "a.jsonl")
    limits = ("--strict", "--move-time", 120, "--start-time", 120)
    result = run_cli("tournament", *agents, "--deals", 1, "--players", 2, *limits, *files)
    assert result.status == 0, result.err
    assert Path.cwd() == here and sorted(os.listdir("away")) == ["bot.py", "n"]  # noqa: PTH208
    assert all(Path(name).exists() for name in ("run/result.json", "a.json", "a.jsonl"))


@pytest.mark.parametrize(
    "command",
    ["match heuristic random --deals 2", "ladder random --game sjuan --field random", "export games.npz"],
)
def test_litter_leaves_a_folder_empty(command, here):
    Path("out").mkdir()
    for name in (".DS_Store", ".plan.json.0123abcd.partial"):
        Path("out", name).touch()
        os.utime(Path("out", name), (0, 0))
    assert run_cli(*command.split(), "--out", "out").status == 0
    assert [path.name for path in Path("out").glob(".*")] == [".DS_Store"]


def test_a_report_that_is_open_elsewhere_ends_no_run(here, monkeypatch):
    replace = Path.replace

    def refuse_csv(partial, target):
        if target.suffix == ".csv":
            raise PermissionError(13, "Access is denied", str(partial))
        return replace(partial, target)

    monkeypatch.setattr(Path, "replace", refuse_csv)
    match = ("match", "heuristic", "random", "--deals", 2)
    result = run_cli(*match, "--out", "run")
    assert result.status == 3 and "matches.csv" in result.err and "Access is denied" in result.err
    result = run_cli(*match, "--csv", "mine.csv", "--html", "mine.html")
    assert result.status == 3 and "mine.csv" in result.err and "Access is denied" in result.err
    assert "Margin" in result.out and Path("mine.html").exists()
