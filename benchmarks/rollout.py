"""`rollout` beside `ppo`, each with its defaults and the same CPU time. Name the games, or none for all.

A small deck gives the exact NashConv of the last policy's probabilities. A full deck gives that policy's
margin against `heuristic`, which takes no part in training. Each run is a process of its own, on one core.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from common import machine, mean, print_table
from training_runs import DEALS, SEED, peak_gigabytes, steps_of, train_command

import fantan
from fantan.arena.exploitability import nash_conv

SMALL_DECKS = ("exact_domino_medium", "exact_domino_pot", "exact_tricks_small")
FULL_DECKS = ("no_queens", "fan_tan")


def trial(game, method, seed, cpu_minutes):
    with TemporaryDirectory() as folder:
        command = train_command(folder, game=game, algorithm=method, seed=seed, cpu_minutes=cpu_minutes)
        peak, run = peak_gigabytes(command), Path(folder, "run")
        if game in FULL_DECKS:
            figure = fantan.match(run, "heuristic", game, deals=DEALS, seed=SEED).margin
        else:
            figure = nash_conv(f"{run}:temperature=1", game).nash_conv
        return figure, steps_of(run), peak


def row(game, method, seeds, cpu_minutes):
    figures, steps, peaks = zip(*(trial(game, method, seed, cpu_minutes) for seed in seeds), strict=True)
    form = "+.2f" if game in FULL_DECKS else ".3f"
    by_seed = ", ".join(f"{figure:{form}}" for figure in figures)
    return f"`{game}`", f"`{method}`", mean(figures, form), by_seed, f"{min(steps):,}", f"{max(peaks):.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=SMALL_DECKS + FULL_DECKS)
    parser.add_argument("--methods", nargs="+", default=["rollout", "ppo"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--cpu-minutes", type=float, default=1.0)
    given = parser.parse_args()
    print(machine(), end="\n\n")
    print_table(
        f"{given.cpu_minutes:g} CPU-minutes a run",
        ["Game", "Method", "NashConv or margin", "By seed", "Fewest steps", "Peak GB"],
        (
            row(game, method, given.seeds, given.cpu_minutes)
            for game in given.games
            for method in given.methods
        ),
    )


if __name__ == "__main__":
    main()
