"""The algorithms beside each other, and `nfsp` beside OpenSpiel's.

`strength` trains each for a million steps of no_queens, in a process of its own on one core, and gives its
margins and its memory. `random` takes no part in training or in choosing the policy. `nfsp` gives the exact
NashConv of the last policy on exact_domino_medium, and needs the package dm-tree.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from common import machine, mean, print_table
from training_runs import GAME, margin, peak_gigabytes, shown, train_command

import fantan
from fantan.arena.exploitability import nash_conv
from fantan.training.catalogue import ALGORITHMS

SMALL_GAME = "exact_domino_medium"


def trial(method, seed, steps):
    with TemporaryDirectory() as folder:
        peak = peak_gigabytes(train_command(folder, algorithm=method, seed=seed, steps=steps))
        margins = [shown(margin(Path(folder, "run"), field)) for field in ("random", "heuristic")]
    return [f"`{method}`", seed, *margins, f"{peak:.2f}"]


def strength(methods, seeds, steps):
    print_table(
        f"{steps:,} steps of {GAME}",
        ["Method", "Seed", "Against random", "Against heuristic", "Peak GB"],
        (trial(method, seed, steps) for seed in seeds for method in methods),
    )


def nfsp(seeds, steps):
    from openspiel_nfsp import EXAMPLE, TUNED, trained

    def ours(seed):
        config = {"game": SMALL_GAME, "algorithm": "nfsp", "steps": steps, "seed": seed, "threads": 1}
        with TemporaryDirectory() as folder:
            return fantan.load_agent(fantan.train(config | {"evaluations": 1, "evaluation_deals": 2}, folder))

    def row(name, learn):
        figures, seconds = [], 0
        for seed in seeds:
            start = time.process_time()
            agent = learn(seed)
            seconds += time.process_time() - start
            figures.append(nash_conv(agent, SMALL_GAME).nash_conv)
        each = ", ".join(f"{figure:.3f}" for figure in figures)
        return [name, mean(figures, ".2f") if len(seeds) > 1 else "", each, f"{seconds / len(seeds):.0f}"]

    learners = {
        "`nfsp`": ours,
        "OpenSpiel's, tuned": lambda seed: trained(SMALL_GAME, steps, seed, TUNED),
        "OpenSpiel's, as in its example": lambda seed: trained(SMALL_GAME, steps, seed, EXAMPLE),
    }
    print_table(
        f"{steps:,} steps of {SMALL_GAME}",
        ["Learner", "NashConv", "By seed", "CPU-seconds a run"],
        (row(*learner) for learner in learners.items()),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=("strength", "nfsp"), default="strength")
    parser.add_argument("--methods", nargs="+", choices=ALGORITHMS, default=list(ALGORITHMS))
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--steps", type=int)
    arguments = parser.parse_args()
    print(machine(), end="\n\n")
    if arguments.part == "nfsp":
        nfsp(arguments.seeds, arguments.steps or 100_000)
    else:
        strength(arguments.methods, arguments.seeds, arguments.steps or 1_000_000)


if __name__ == "__main__":
    main()
