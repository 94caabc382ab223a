"""Habits that work on Linux and fail on Windows. Most are caught on any system."""

import ast
import os
import shutil
import subprocess
import sys

import psutil
import pytest

import fantan
from fantan.support.files import write_or_warn
from tests.arena.common import random_policy
from tests.common import FIXTURES, package_files
from tests.platforms import IS_WINDOWS

# Where each takes its encoding, counted among the arguments that are given without a name.
ENCODING_AT = {"read_text": 0, "write_text": 1, "TextIOWrapper": 1, "open": 3, "fdopen": 3}
POSIX_ONLY = {"fcntl", "grp", "pty", "pwd", "resource", "termios", "tty"}


def uses_the_locale(call):
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", None)
    named = {keyword.arg: keyword.value for keyword in call.keywords}
    if "encoding" in named or name not in ENCODING_AT:
        return "text" in named and "encoding" not in named and "subprocess." in ast.unparse(call.func)
    if name in ("open", "fdopen"):
        owner = ast.unparse(call.func).rpartition(".")[0]
        if name == "open" and owner in ("os", "archive", "webbrowser", "Image"):
            return False
        modes = [*call.args, *named.values()]
        if any("b" in mode.value for mode in modes if isinstance(getattr(mode, "value", None), str)):
            return False
    return len(call.args) <= ENCODING_AT[name]


def faults_in(source):
    tree = ast.parse(source)
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call) and uses_the_locale(node)]
    imports = [top for top in tree.body if isinstance(top, ast.Import | ast.ImportFrom)]
    unguarded = [top for top in imports if ast.unparse(top).split()[1] in POSIX_ONLY]
    return [ast.unparse(node) for node in calls + unguarded]


@pytest.mark.slow
def test_text_names_its_encoding_and_no_module_needs_posix():
    bad = ["p.read_text()", "p.write_text(t)", "p.open('w')", "open(p)", "subprocess.run(c, text=True)"]
    assert faults_in("\n".join([*bad, "import fcntl"])) == [*bad, "import fcntl"]
    found = {name: faults_in(file.read_bytes()) for name, file in package_files().items()}
    assert {name: faults for name, faults in found.items() if faults} == {}


@pytest.mark.slow
@pytest.mark.parametrize(
    "words",
    [
        ["replay", FIXTURES / "records_format_1.jsonl"],
        ["match", "heuristic", "random", "--deals", "5", "--html", "♥.html", "--csv", "♥.csv"],
    ],
    ids=lambda words: words[0],
)
def test_output_loses_nothing_in_the_encoding_that_windows_gives_a_pipe(words, tmp_path):
    variables = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONUTF8": "0"}
    result = subprocess.run(
        [sys.executable, "-m", "fantan", *words], cwd=tmp_path, env=variables, capture_output=True
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout and b"?" not in result.stdout


def test_a_run_and_a_loaded_policy_keep_no_file_open(tmp_path):
    """Windows would neither replace nor remove it."""
    policy = random_policy(tmp_path / "policy.safetensors")
    kept = fantan.load_agent(policy), fantan.match(policy, "random", deals=2, seed=0, out=tmp_path / "run")
    if sys.platform == "linux":
        held = [*psutil.Process().open_files(), *psutil.Process().memory_maps()]
        assert [file.path for file in held if str(tmp_path) in file.path] == []
    random_policy(policy, seed=1)
    shutil.rmtree(tmp_path / "run")
    assert kept[1].margin != fantan.match(policy, "random", deals=2, seed=0).margin


@pytest.mark.skipif(not IS_WINDOWS, reason="only Windows keeps an open file from being replaced")
def test_a_log_that_is_open_elsewhere_stays_whole_and_is_written_later(tmp_path):
    log = tmp_path / "progress.csv"
    log.write_text("old")
    with log.open(), pytest.warns(RuntimeWarning, match=r"progress\.csv.*open elsewhere"):
        assert not write_or_warn(log, "new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("progress.csv", "old")]
    assert write_or_warn(log, "new") and log.read_text() == "new"
