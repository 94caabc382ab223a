"""What the trainer's benchmarks share: a run in a process of its own, and the deals that judge it."""

import os
import subprocess
import sys
from pathlib import Path

from fantan.training.logs import read_log

GAME, DEALS, SEED = "no_queens", 3000, 20_003


def train_command(folder, **settings):
    """The command that trains into FOLDER/run. With one evaluation, the policy kept is the last."""
    settings = {"game": GAME, "threads": 1, "evaluations": 1, "evaluation_deals": 2} | settings
    config = Path(folder, "config.toml")
    config.write_text("".join(f"{name} = {value!r}\n" for name, value in settings.items()))
    return [sys.executable, "-m", "fantan", "train", config, "--out", Path(folder, "run")]


def peak_gigabytes(command, **environment):
    """Run it, and return the most memory that any one of its processes held."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(list(map(str, command)), env=os.environ | environment, **quiet) as process:
        said = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(said.decode())
    return usage.ru_maxrss / 2 ** (30 if sys.platform == "darwin" else 20)


def steps_of(run):
    return int(read_log(run)["steps"][-1])
