"""What the benchmarks share: the peer that speeds are measured against, timing, and Markdown tables."""

import os
import platform
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

Clock = Callable[[], float]
# With these parameters OpenSpiel's hearts is exactly the preset `hearts`.
SAME_HEARTS = {"pass_cards": False, "no_pts_on_first_trick": False, "qs_breaks_hearts": False}


def rate(work: Callable[[], int], seconds: float = 1.0, clock: Clock = time.process_time) -> float:
    """Units a second, where each call of `work` does some and returns how many. CPU time by default."""
    work()  # compile, and warm the caches
    done, start = 0, clock()
    while (elapsed := clock() - start) < seconds:
        done += work()
    return done / elapsed


@cache
def _hearts() -> tuple[Any, list[Any], float]:
    """OpenSpiel's hearts, four of its uniform random bots, and the mean player moves in a game."""
    import pyspiel

    game = pyspiel.load_game("hearts", SAME_HEARTS)
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(game.num_players())]
    moves, games = 0, 2000
    for seed in range(games):
        state = game.new_initial_state()
        pyspiel.evaluate_bots(state, bots, seed)
        moves += sum(move.player >= 0 for move in state.full_history())
    return game, bots, moves / games


def openspiel_hearts_rate(seconds: float = 1.0, clock: Clock = time.process_time) -> float:
    """Player moves a second in OpenSpiel's C++ loop, with no observations.

    Dealing takes time but is not counted as moves, there as here.
    """
    import pyspiel

    game, bots, moves_a_game = _hearts()
    seeds = iter(range(1 << 31))

    def play() -> int:
        for _ in range(100):
            pyspiel.evaluate_bots(game.new_initial_state(), bots, next(seeds))
        return 100

    return moves_a_game * rate(play, seconds, clock)


def mean(samples: Sequence[float], form: str) -> str:
    """With its 95% interval."""
    from scipy import stats  # only now, since startup.py must stay small beside the processes it measures

    reach = stats.t.ppf(0.975, len(samples) - 1) * stats.sem(samples)
    return f"{statistics.fmean(samples):{form}} ± {reach:{form.lstrip('+')}}"


def margin(result: Any, digits: int = 2) -> str:
    """A match's, with its 95% interval."""
    return f"{result.margin:+.{digits}f} ± {result.margin_ci95[1] - result.margin:.{digits}f}"


def name_of(rules: Any) -> str:
    from fantan.configs.rule_flags import rule_flags

    return f"`{' '.join([rules.game, *rule_flags(rules)])}`"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table under a heading. Each row is printed as soon as it is known."""
    print(f"### {title}\n")
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()


def print_parts(parts: Mapping[str, tuple[Sequence[str], Callable[[], Iterable[Sequence[object]]]]]) -> None:
    """The tables that the command line names, or else all. A part is a header, and what makes the rows."""
    print(machine(), "\n")
    for name in sys.argv[1:] or parts:
        header, rows = parts[name]
        print_table(name, header, rows())


def machine() -> str:
    """The processor, the cores that this process may use, and the version of Python."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return f"{names[0] if names else platform.machine()}, {cores} cores, Python {platform.python_version()}"
