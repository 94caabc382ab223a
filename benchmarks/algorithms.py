"""Each algorithm after a million steps of no_queens: its strength and its memory.

Each run is a process of its own, on one core. `random` takes no part in training or in choosing the policy.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from common import machine, print_table
from training_runs import GAME, margin, peak_gigabytes, shown, train_command

METHODS = ("ppo", "mmd", "dmc", "nfsp", "psro")


def trial(method, seed, steps):
    with TemporaryDirectory() as folder:
        peak = peak_gigabytes(train_command(folder, algorithm=method, seed=seed, steps=steps))
        margins = [shown(margin(Path(folder, "run"), field)) for field in ("random", "heuristic")]
    return [f"`{method}`", seed, *margins, f"{peak:.2f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--steps", type=int, default=1_000_000)
    arguments = parser.parse_args()
    print(machine(), end="\n\n")
    print_table(
        f"{arguments.steps:,} steps of {GAME}",
        ["Method", "Seed", "Against random", "Against heuristic", "Peak GB"],
        (trial(method, seed, arguments.steps) for seed in arguments.seeds for method in arguments.methods),
    )


if __name__ == "__main__":
    main()
