"""The default learner's speed: beside another release, and on two workers beside one. Needs idle cores.

Every run has a process of its own, and one thread a worker. Start-up and evaluation are off the clock.
"""

import argparse
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from common import machine, print_table
from training_runs import GAME, SEED, peak_gigabytes, train_command

import fantan
from fantan.training.logs import read_log

GOAL, DEALS, TABLES = 2.0, 6000, 4096
TABLE_GAMES = ("no_queens", "fan_tan", "femkamp")
FIRST_STEPS, MOST_TRIES = 2**20, 5
# Or else glibc may hand a step's arrays back to the system, and the tables' rates would hang on that.
KEEP_FREED = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(512 << 20)}


class Run(NamedTuple):
    steps: float
    seconds: float
    cpu_seconds: float
    margin: float
    gigabytes: float


def run(environment, **settings):
    with TemporaryDirectory() as folder:
        peak = peak_gigabytes(train_command(folder, **settings), **environment)
        log = read_log(Path(folder, "run"))
        result = fantan.match(Path(folder, "run"), "heuristic", GAME, deals=DEALS, seed=SEED, workers=1)
    return Run(log["steps"][-1], 60 * log["minutes"][-1], 60 * log["cpu_minutes"][-1], result.margin, peak)


def strength(runs):
    return f"{fmean(it.margin for it in runs):+.2f} ({', '.join(f'{it.margin:+.2f}' for it in runs)})"


def steps_a_second(game, steps=100):
    """Choosing the moves, which is the learner's work, is off the clock."""
    tables, rng, spent = fantan.make_self_play(game, tables=TABLES), np.random.default_rng(0), []
    seen = tables.reset()
    for _ in range(1 + steps):
        slots = (seen.mask * rng.integers(1, 128, seen.mask.shape, np.int8)).argmax(axis=1)
        start = time.process_time()
        seen, _ = tables.step(slots)
        spent.append(time.process_time() - start)
    return TABLES / fmean(spent[1:])


def print_tables(releases, rounds=3):
    def rates(environment):
        code = "from training_speed import *; print(*map(steps_a_second, TABLE_GAMES))"
        where = {"cwd": Path(__file__).parent, "env": os.environ | environment | KEEP_FREED}
        return list(map(float, subprocess.check_output([sys.executable, "-c", code], **where).split()))

    found = np.array([list(map(rates, releases.values())) for _ in range(rounds)])
    rows = [
        [f"`{game}`", *(f"{it:,.0f}" for it in np.median(its, 0)), f"{median(its[:, 0] / its[:, -1]):.1f} x"]
        for game, its in zip(TABLE_GAMES, found.transpose(2, 0, 1), strict=True)
    ]
    print_table(f"Steps a second of make_self_play, {TABLES:,} tables", ["Game", *releases, "Ratio"], rows)


def runs_around_goal(environment, seeds, pool):
    """The schedules follow the budget, so each try is a set of whole runs. The last two enclose the goal."""
    steps, tries = FIRST_STEPS, []
    while len({fmean(it.margin for it in runs) < GOAL for runs in tries}) < 2 and len(tries) < MOST_TRIES:
        begun = [pool.submit(run, environment, seed=seed, steps=round(steps)) for seed in seeds]
        tries.append([it.result() for it in begun])
        steps *= 2**0.5 if fmean(it.margin for it in tries[-1]) < GOAL else 2**-0.5
    return tries


def print_time_to_goal(releases, seeds):
    with ThreadPoolExecutor(2) as pool, ThreadPoolExecutor() as searches:  # a busy spell falls on all alike
        found = list(searches.map(lambda it: runs_around_goal(it, seeds, pool), releases.values()))
    rows, needs = [], []
    for name, tries in zip(releases, found, strict=True):
        means = [Run(*np.mean(runs, axis=0)) for runs in tries]
        for mean, runs in sorted(zip(means, tries, strict=True)):
            peak = max(it.gigabytes for it in runs)
            rows.append(
                [name, f"{mean.steps:,.0f}", f"{mean.cpu_seconds:.1f}", strength(runs), f"{peak:.2f}"]
            )
        ends = sorted((mean.margin, np.log(mean.cpu_seconds)) for mean in means[-2:])
        needs.append(np.exp(np.interp(GOAL, *zip(*ends, strict=True), left=np.nan, right=np.nan)))
    header = ["", "Decisions", "CPU-seconds", "Against heuristic (by seed)", "Peak GB"]
    print_table(f"To a margin of +{GOAL} in {GAME}", header, rows)
    for name, seconds in zip(releases, needs, strict=True):
        print(f"{name} needs {seconds:.1f} CPU-seconds, interpolated: {seconds / needs[-1]:.2f} x\n")


def print_workers(workers, seeds, steps):
    found = {count: [] for count in (1, workers)}
    for seed in seeds:  # in turns, so that a busy spell falls on both
        for count, runs in found.items():
            runs.append(run({}, seed=seed, steps=steps, workers=count))
    rows = []
    for count, runs in found.items():
        rates = [[it.steps / it.seconds for it in its] for its in (runs, found[1])]
        speed = [f"{median(rates[0]):,.0f}", f"{median(np.divide(*rates)):.2f} x"]
        rows.append([count, *speed, strength(runs), f"{max(it.gigabytes for it in runs):.2f}"])
    header = ["Workers", "Decisions a second", "Ratio", "Against heuristic (by seed)", "Peak GB a worker"]
    print_table(f"{steps:,} steps of {GAME}", header, rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["tables", "goal", "workers"])
    parser.add_argument("--release", type=Path, help="a clone of another release, to run beside this one")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--steps", type=int, default=3_000_000, help="of each run that compares the workers")
    arguments = parser.parse_args()
    releases = {"This release": {}}
    if arguments.release:
        releases["The other"] = {"PYTHONPATH": str(arguments.release.resolve() / "src")}
    print(machine(), end="\n\n")
    if arguments.only in (None, "tables"):
        print_tables(releases)
    if arguments.only in (None, "goal"):
        print_time_to_goal(releases, arguments.seeds)
    if arguments.only in (None, "workers"):
        print_workers(arguments.workers, arguments.seeds, arguments.steps)


if __name__ == "__main__":
    main()
