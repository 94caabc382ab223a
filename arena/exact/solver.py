"""Solving a small game, into a file that plays the result and from which the work can go on."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fantan.agents.protocol import Sight
from fantan.agents.solved.solution import Solution, decision_keys, load_solution, save_solution
from fantan.arena.exact.cfr import ALGORITHMS, Cfr
from fantan.arena.exact.tree import DRAW_CHANCES, build_tree
from fantan.arena.exact.walk import WIDTH, Rows
from fantan.arena.progress import Reporter
from fantan.configs.reading import load_rules
from fantan.engine.rules import Rules
from fantan.support.arrays import Integers
from fantan.support.errors import InputError
from fantan.support.interrupts import deferred_interrupt
from fantan.support.parsing import choose, switch, whole_number
from fantan.support.paths import absolute_path
from fantan.support.resuming import Place, differences
from fantan.support.text import FilePath

MAX_ITERATIONS = 10_000_000
_USUAL_ALGORITHM = "dcfr"
_SECONDS_BETWEEN_SAVES = 60


@dataclass(frozen=True)
class Solved:
    """NashConv is in points of margin a game, and is that of the mixture which the file plays."""

    algorithm: str
    iterations: int
    nash_conv: float
    curve: tuple[tuple[int, float], ...]  # the iterations at which NashConv was measured, and what it was
    decisions: int  # pairs of a public history and a hand with more than one legal action


def solve(
    game: str,
    players: int | None = None,
    *,
    out: FilePath,
    iterations: int = 1000,
    algorithm: str | None = None,
    resume: bool = False,
    watch: Callable[[int, float], None] | None = None,
    progress: Reporter | None = None,
    **options: Any,
) -> Solved:
    """Run CFR until the file `out` holds this many iterations. Rule options are keywords.

    `algorithm` is dcfr, cfr+ or cfr; the default is the resumed file's, or dcfr. `watch` is called with the
    iterations and the NashConv whenever that is measured. Ctrl-C and SIGTERM save, and then raise
    KeyboardInterrupt.
    """
    rules, path = load_rules(game, players, **options), absolute_path(out)
    iterations = whole_number(iterations, "iterations", 1, MAX_ITERATIONS)
    algorithm = None if algorithm is None else choose(algorithm, ALGORITHMS, "algorithm")
    place = Place("solution", path, path)
    with place.claimed(switch(resume, "resume")) as is_resumed:
        earlier = load_solution(path) if is_resumed else None
        algorithm = algorithm or (earlier.algorithm if earlier else _USUAL_ALGORITHM)
        if earlier:
            stored = {**earlier.rules, "algorithm": earlier.algorithm}
            place.require_same(differences(stored, {**rules, "algorithm": algorithm}))
        run = _Run(rules, choose(algorithm, ALGORITHMS, "algorithm"), progress)
        if earlier:
            run.resume(earlier, path)
        _iterate(run, iterations, path, watch, progress)
    return Solved(run.algorithm, *run.curve[-1], tuple(run.curve), run.cfr.tree.decisions)


def _iterate(
    run: "_Run", last: int, path: Path, watch: Callable[[int, float], None] | None, progress: Reporter | None
) -> None:
    saved = time.monotonic()
    with deferred_interrupt() as interrupted:
        for iteration in range(run.iterations + 1, last + 1):
            run.cfr.iterate(ALGORITHMS[run.algorithm](iteration))
            stops = interrupted.is_set()
            is_due = stops or iteration == last or time.monotonic() - saved > _SECONDS_BETWEEN_SAVES
            if is_due or str(iteration).rstrip("0") in ("1", "2", "5"):
                run.curve.append((iteration, run.cfr.nash_conv()))
                if is_due:
                    save_solution(run.solution(), path)
                    saved = time.monotonic()
                if watch:
                    watch(*run.curve[-1])
            if stops:
                raise KeyboardInterrupt
            if progress:
                progress("solving", iteration / last)


def nash_conv_after(rules: Rules, iterations: int) -> float:
    """What `solve` would report, with no file."""
    run = _Run(rules, _USUAL_ALGORITHM, None)
    for iteration in range(1, iterations + 1):
        run.cfr.iterate(ALGORITHMS[run.algorithm](iteration))
    return run.cfr.nash_conv()


class _Run:
    """CFR's tables are in the order of the walk, which may change. A file's are sorted by key."""

    def __init__(self, rules: Rules, algorithm: str, progress: Reporter | None) -> None:
        self.rules, self.algorithm = rules, algorithm
        self.curve: list[tuple[int, float]] = []
        parts = [np.empty(0, np.int64)]
        tree = build_tree(rules, Sight.HISTORY, lambda states: parts.append(decision_keys(states)), progress)
        keys, widths = np.concatenate(parts), tree.steps[tree.steps[:, WIDTH] > 1, WIDTH]
        order = keys.argsort()
        self._keys, self._widths = keys[order], widths[order].astype(np.int8)
        shifts = _starts(widths)[order] - _starts(widths[order])
        self._places = len(DRAW_CHANCES) + shifts.repeat(self._widths) + np.arange(widths.sum())
        self.cfr = Cfr(tree, *np.zeros((2, len(DRAW_CHANCES) + len(self._places))))

    @property
    def iterations(self) -> int:
        return self.curve[-1][0] if self.curve else 0

    def resume(self, earlier: Solution, path: Path) -> None:
        if not (np.array_equal(earlier.keys, self._keys) and np.array_equal(earlier.widths, self._widths)):
            raise InputError(f"{path} is damaged: its decisions are not those of its game; use a whole copy")
        self.cfr.regrets[self._places], self.cfr.totals[self._places] = earlier.regrets, earlier.totals
        self.cfr, self.curve = Cfr(self.cfr.tree, self.cfr.regrets, self.cfr.totals), list(earlier.curve)

    def solution(self) -> Solution:
        regrets, totals = self.cfr.regrets[self._places], self.cfr.totals[self._places]
        return Solution(self.rules, self.algorithm, self.curve, self._keys, self._widths, regrets, totals)


def _starts(widths: Rows) -> Integers:
    return np.asarray(widths.cumsum(dtype=np.int64) - widths)
