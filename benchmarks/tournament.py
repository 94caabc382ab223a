"""The harness's speed beside OpenSpiel's C++ loop, what slows it, a second worker's gain, and its growth."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from common import openspiel_hearts_rate, print_parts, rate

import fantan

BASELINES = ("heuristic", "random")


def speed_rows() -> Iterator[list[str]]:
    peer = openspiel_hearts_rate(2)
    yield ["OpenSpiel's hearts, random bots in C++", f"{peer:,.0f}", ""]
    for game in ("hearts", "fan_tan", "femkamp"):
        rules = fantan.load_rules(game)
        own = rate(lambda rules=rules: fantan.match(*BASELINES, rules, deals=10_000).moves, 2)
        yield [f"`heuristic` v `random`, `{game}`", f"{own:,.0f}", f"{own / peer:.1f} x"]


class FirstLegal:
    def act(self, view):
        return view.legal_actions[0]


class HistoryReader:
    def act(self, view):
        self.history = view.history
        return view.legal_actions[0]


def cost_rows() -> Iterator[list[str]]:
    """Medians of short turns, taken in rotation. The classes sit in every seat, and make the same moves."""

    def moves_a_second(agents, game, deals, **options):
        return rate(lambda: fantan.match(*agents, game, deals=deals, **options).moves, 0.2)

    for game in ("hearts", "fan_tan", "femkamp"):
        with TemporaryDirectory() as folder:
            turns = [
                (
                    moves_a_second(BASELINES, game, 4000, records=Path(folder, "games.jsonl")),
                    moves_a_second(BASELINES, game, 4000),
                    moves_a_second([HistoryReader] * 2, game, 20),
                    moves_a_second([FirstLegal] * 2, game, 20),
                )
                for _ in range(5)
            ]
        rates = list(map(median, zip(*turns, strict=True)))
        names = "`heuristic` v `random`, `--records`", "A class, reading `view.history`"
        for name, slow, quick in zip(names, rates[::2], rates[1::2], strict=True):
            yield [f"{name}, `{game}`", f"{slow:,.0f}", f"{quick:,.0f}", f"{slow / quick:.2f} x"]


def worker_rows(deals: int = 1600) -> Iterator[list[str]]:
    """By the clock on the wall, the start of the workers included."""
    fantan.match("pimc", "heuristic", deals=1)  # compile
    seconds, results = [], []
    for workers in (1, 2):
        start = time.perf_counter()
        results.append(fantan.match("pimc", "heuristic", deals=deals, seed=0, workers=workers))
        seconds.append(time.perf_counter() - start)
    assert results[0] == results[1]
    gain = seconds[0] / seconds[1]
    yield ["1", f"{seconds[0]:.1f}", ""]
    yield ["2", f"{seconds[1]:.1f}", f"{gain:.2f} x"]


def cost_of(deals: int) -> tuple[float, float]:
    """A tournament's CPU-seconds, and the process's peak memory in MB."""
    fantan.tournament(BASELINES, deals=2)
    start = time.process_time()
    fantan.tournament(BASELINES, deals=deals)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.process_time() - start, peak / 1e6


def growth_rows(deals: int = 1_000_000) -> Iterator[list[str]]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
        (few_seconds, few_peak), (seconds, peak) = fresh.map(cost_of, (deals // 10, deals))
    ratio = seconds / few_seconds
    yield [f"{deals // 10:,}", f"{few_seconds:.1f}", "", f"{few_peak:.0f}"]
    yield [f"{deals:,}", f"{seconds:.1f}", f"{ratio:.1f} x", f"{peak:.0f}"]


PARTS = {
    # First, since a child's peak memory starts from its parent's.
    "growth": (["Deals", "CPU-seconds", "Ratio", "Peak MB"], growth_rows),
    "speed": (["Match", "Moves a second", "Ratio"], speed_rows),
    "costs": (["Match", "Moves a second", "Without that", "Ratio"], cost_rows),
    "workers": (["Workers", "Seconds", "Gain"], worker_rows),
}

if __name__ == "__main__":
    print_parts(PARTS)
