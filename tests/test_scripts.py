"""The scripts of the README, in a clone of their own whose pip, pytest and fantan only note their calls."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.platforms import not_on_windows

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent
STAND_IN = """
import json, os, pathlib, sys
name = pathlib.Path(__file__).stem
with open("calls.jsonl", "a") as calls:
    print(json.dumps([name, *sys.argv[1:]]), file=calls)
if sys.argv[1] == "train":
    print(os.path.join("runs", "\\u2665 1", "policy.safetensors"))
sys.exit(7 if os.environ.get("FAILING") == name else 0)
"""
AS_INTEL_MAC = "import platform, subprocess; sys.platform, platform.machine = 'darwin', lambda: 'x86_64'"


@pytest.fixture
def clone(tmp_path):
    root = tmp_path / "min klone på disk"
    shutil.copytree(ROOT / "scripts", root / "scripts")
    for name in ("pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, root)
    (root / "examples/browser/node_modules").mkdir(parents=True)
    for name in ("package-lock.json", "node_modules/installed-lock.json"):
        (root / "examples/browser" / name).write_text("{}")
    venv.create(root / ".venv", symlinks=os.name != "nt")
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": root / ".venv"}))
    for name in ("pip", "pytest", "fantan"):
        (packages / f"{name}.py").write_text(STAND_IN)
    return root


def run(clone, *command, **variables):
    """The status, the calls that were made and the standard error, of a command run from elsewhere."""
    calls = clone / "calls.jsonl"
    calls.write_text("")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    result = subprocess.run(command, cwd=clone.parent, env=inherited | variables, capture_output=True)
    return result.returncode, list(map(json.loads, calls.read_text().splitlines())), result.stderr.decode()


def script(clone, name, *arguments, first="", **variables):
    scripts = clone / "scripts"
    if not first:
        return run(clone, sys.executable, scripts / name, *arguments, **variables)
    source = f"import runpy, sys; {first}; sys.path[0] = sys.argv.pop(1); sys.argv.pop(0); "
    source += "runpy.run_path(sys.argv[0], run_name='__main__')"
    return run(clone, sys.executable, "-c", source, scripts, scripts / name, *arguments)


def test_the_tests_install_again_only_after_a_failure_or_a_change(clone):
    status, calls, _ = script(clone, "test.py", FAILING="pip")
    assert (status, [call[0] for call in calls]) == (7, ["pip"])
    status, (pip, tests), _ = script(clone, "test.py", "-k", "a or b", FAILING="pytest")
    assert (status, pip[-1], tests[0], tests[-2:]) == (7, ".[dev]", "pytest", ["-k", "a or b"])
    assert script(clone, "test.py", "-k", "a or b") == (0, [tests], "")
    (clone / "constraints.txt").write_text("")
    assert script(clone, "install.py", "dev")[:2] == (0, [pip])


@not_on_windows("runs no shell script")
def test_the_tests_install_the_examples_packages_when_they_change_and_run_without_them_too(clone, tmp_path):
    def calls(path=tmp_path, **variables):
        return [call[0] for call in script(clone, "test.py", PATH=str(path), **variables)[1]]

    (tmp_path / "npm").write_text('#!/bin/sh\necho \'["npm"]\' >> ../../calls.jsonl\n[ "$FAILING" != npm ]\n')
    (tmp_path / "npm").chmod(0o755)
    (clone / "examples/browser/package-lock.json").write_text("[]")
    assert calls(path=clone) == ["pip", "pytest"]
    assert [calls(FAILING="npm"), calls(), calls()] == [["npm", "pytest"], ["npm", "pytest"], ["pytest"]]


def test_the_quickstart_ranks_what_it_trained(clone):
    status, (pip, train, tournament), _ = script(clone, "quickstart.py", "--minutes", "1")
    assert (status, pip[-1], train) == (0, ".[train]", ["fantan", "train", "fan_tan", "--minutes", "1"])
    assert tournament[1:5] == ["tournament", str(Path("runs", "♥ 1")), "heuristic", "random"]
    assert script(clone, "quickstart.py", "--minutes", "1", FAILING="fantan")[:2] == (7, [train])


def test_an_intel_mac_is_told_that_it_cannot_train(clone):
    status, (pip, tournament), said = script(clone, "quickstart.py", first=AS_INTEL_MAC)
    assert (status, pip[-1], tournament[2]) == (0, ".", "champion") and "trains nothing" in said
    status, calls, said = script(clone, "install.py", "train", first=AS_INTEL_MAC)
    assert (status, calls) == (2, []) and "Intel Macs" in said


def test_a_misspelt_extra_installs_nothing(clone):
    status, calls, said = script(clone, "install.py", "wbe")
    assert (status, calls) == (2, []) and "train, web, cluster, openspiel, minari, onnx, all, dev" in said
    assert script(clone, "install.py", "web,minari")[1][0][-1] == ".[web,minari]"


def test_an_old_python_is_told_so(clone):
    shutil.rmtree(clone / ".venv")
    status, calls, said = script(clone, "test.py", first="sys.version_info = (3, 9)")
    assert (status, calls) == (2, []) and "3.11 or newer" in said and not (clone / ".venv").exists()
