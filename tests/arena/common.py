"""What the arena's tests share: bots on disk, and watching processes."""

import json
import shlex
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import psutil

import fantan
from fantan.agents.neural.network import FlatNetwork
from fantan.agents.neural.policy import save_network
from tests.common import run_cli


def _seeded(play, *arguments, **options):
    return play(*arguments, **{"seed": 0} | options)


# On fixed deals, so that two runs can be compared.
match, tournament, compare = (
    partial(_seeded, play) for play in (fantan.match, fantan.tournament, fantan.compare)
)
ROOT = Path(__file__).parents[2]
FANTAN = [sys.executable, "-m", "fantan"]
FIRST_LEGAL = "class Bot:\n    def act(self, view):\n        return view.legal_actions[0]\n"


class FirstLegal:
    def act(self, view):
        return view.legal_actions[0]


def python_command(*words):
    return "cmd:" + shlex.join([sys.executable, "-S", *map(str, words)])


def faulty(fault, folder):
    """The name of a bot with this fault. Its process ids are the names in `folder / "pids"`."""
    (folder / "pids").mkdir(exist_ok=True)
    return python_command(Path(__file__).parent / "bots" / "faulty.py", fault, folder / "pids")


def class_file(folder, source=FIRST_LEGAL, name="bot.py"):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(source)
    return f"{folder / name}:Bot"


def random_policy(path, seed=0):
    weights = np.random.default_rng(seed).normal(size=(53, fantan.OBSERVATION.size)).astype(np.float32)
    save_network(FlatNetwork({"actions.weight": weights}, {"activation": "relu"}), path, {})
    return path


def started(folder):
    return [int(path.name) for path in (folder / "pids").iterdir()]


def is_running(pid):
    try:
        return psutil.Process(pid).status() not in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD)
    except psutil.NoSuchProcess:
        return False


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


def require_all_ended(folder):
    assert started(folder)
    wait_until(lambda: not any(map(is_running, started(folder))), 30)


def json_of(folder, *args):
    """The --json of a command that must succeed. Its seed is 0 unless it names one, or resumes."""
    seed = () if {"--seed", "--resume", "ladder"} & set(map(str, args)) else ("--seed", 0)
    result = run_cli(*args, *seed, "--json", folder / "result.json")
    assert result.status == 0, result.err
    return json.loads((folder / "result.json").read_text())


def refusal(*args):
    """The message of a command that must end as bad input."""
    result = run_cli(*args)
    assert (result.status, result.out) == (2, ""), result
    return result.err


def address_in(path):
    wait_until(lambda: path.exists() and path.read_text().rstrip().endswith("}"))
    return json.loads(path.read_text())["address"]
