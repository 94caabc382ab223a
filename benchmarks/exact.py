"""Exact NashConv and the solver, by CPU time. Name the parts: nash_conv, peer, suite, solve, inputs."""

import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import print_parts

import fantan
from fantan.agents.neural.features.sets import network_inputs
from fantan.agents.protocol import Sight, certain_policies
from fantan.agents.solved.solution import SolutionAgent, load_solution
from fantan.arena.exact.cfr import ALGORITHMS, Cfr
from fantan.arena.exact.tree import DRAW_CHANCES, build_tree
from fantan.arena.exploitability import nash_conv
from fantan.engine.encoding.layout import OBSERVATION
from fantan.engine.encoding.observation import observe_movers

SUITE = [
    *("domino_small", "domino_medium", "domino_large", "domino_pot"),
    *("fan_tan_small", "fan_tan_large", "tricks_small"),
]
DOMINO = {"game": "domino_fan_tan", "scoring": "points"}
LARGE = {
    "Domino 1 x 13, hand 4": {"game": "exact_domino_large"},
    "Domino 4 x 3, hand 3": DOMINO | {"suits": 4, "ranks": 3, "hand_size": 3},
    "Fan Tan 2 x 7 for three": {"game": "exact_fan_tan_large"},
}

warnings.filterwarnings("ignore", "champion-v1 was not trained")


class Likeliest(SolutionAgent):
    def policy_states(self, rules, states):
        return certain_policies(super().policy_states(rules, states).argmax(axis=1))


def timed(work, *args, **keywords):
    start = time.process_time()
    return work(*args, **keywords), time.process_time() - start


def measured(agent, options):
    import resource

    nash_conv(agent, "exact_domino_small")  # load the kernels
    result, seconds = timed(nash_conv, agent, **options)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{result.choices:,}", f"{result.nash_conv:.4f}", f"{seconds:.1f}", f"{peak / 1e9:.1f}"


def nash_conv_rows():
    for name, options in LARGE.items():
        for agent in ("random", "champion-v1:temperature=1"):
            with ProcessPoolExecutor(1, get_context("spawn")) as process:  # to forget earlier rows' peaks
                yield name, f"`{agent}`", *process.submit(measured, agent, options).result()


def peer_rows():
    sys.path.insert(0, str(Path(__file__).parents[1]))
    from tests.arena.openspiel_tree import openspiel_nash_conv

    options = DOMINO | {"suits": 3, "ranks": 3, "hand_size": 3}
    for agent in ("random", "champion-v1:temperature=1"):
        nash_conv(agent, **options)
        ours, seconds = timed(nash_conv, agent, **options)
        theirs, slow = timed(openspiel_nash_conv, agent, **options)
        gap = abs(ours.nash_conv - theirs.nash_conv)
        yield f"`{agent}`", f"{seconds:.3f}", f"{slow:.1f}", f"{slow / seconds:.0f} x", f"{gap:.0e}"


def suite_rows():
    with TemporaryDirectory() as folder:
        fantan.solve("exact_domino_small", out=Path(folder, "warm"), iterations=1)
        for game in (f"exact_{name}" for name in SUITE):
            solved, seconds = timed(fantan.solve, game, out=Path(folder, game), iterations=100)
            agents = ("random", "heuristic", Likeliest(load_solution(Path(folder, game))))
            results = [nash_conv(agent, game) for agent in agents]
            sizes = f"{solved.decisions:,}", f"{results[0].choices:,}", f"{results[0].histories:,}"
            uniform, heuristic, pure = (f"{result.nash_conv:.3f}" for result in results)
            yield f"`{game}`", *sizes, uniform, heuristic, f"{solved.nash_conv:.4f}", pure, f"{seconds:.1f}"


def solve_rows():
    curve, start = [], time.process_time()

    def watch(iterations, value):
        curve.append((iterations, f"{value:.5f}", f"{time.process_time() - start:.0f}"))

    with TemporaryDirectory() as folder:
        fantan.solve("exact_domino_large", out=Path(folder, "solved"), iterations=200, watch=watch)
    return curve


def alike_nash_conv(tree, inputs, masks, iterations=100):
    """CFR with the regrets pooled over decisions with equal inputs. The best such policy may do better."""
    numbers = {}
    groups = np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in np.hstack([inputs, masks])])
    decisions, actions = masks.nonzero()
    cells = np.append(np.zeros(len(DRAW_CHANCES), int), (1 + groups[decisions]) * masks.shape[1] + actions)
    regrets, totals = np.zeros((2, len(cells)))
    for iteration in range(1, iterations + 1):
        discounts, apart = ALGORITHMS["dcfr"](iteration), regrets.copy()
        Cfr(tree, apart, totals).iterate(discounts._replace(positive=1.0, negative=1.0))
        regrets += np.bincount(cells, apart - regrets)[cells]
        regrets *= np.where(regrets > 0, discounts.positive, discounts.negative)
    mixed, table = np.bincount(cells, totals)[cells], np.full(masks.shape, -1.0)
    table[decisions, actions] = mixed[len(DRAW_CHANCES) :]
    pure = np.append(DRAW_CHANCES, certain_policies(table.argmax(axis=1))[decisions, actions])
    return f"{len(numbers):,}", *(f"{Cfr(tree, regrets, policy).nash_conv():.3f}" for policy in (mixed, pure))


def inputs_rows():
    parts, rules = [], fantan.load_rules("exact_domino_medium")
    tree = build_tree(rules, Sight.HISTORY, lambda states: parts.append(states.copy()))
    seen, masks = observe_movers(np.concatenate(parts), OBSERVATION)
    yield "The observation", *alike_nash_conv(tree, seen, masks)
    yield "The network's features", *alike_nash_conv(tree, network_inputs(seen, masks, False).features, masks)


PARTS = {
    "nash_conv": (("Game", "Agent", "Information states", "NashConv", "Seconds", "Peak GB"), nash_conv_rows),
    "peer": (("Agent, in Domino 3 x 3", "Seconds", "Through OpenSpiel", "Ratio", "Difference"), peer_rows),
    "suite": (
        (
            *("Preset", "Decisions", "Information states", "Histories", "`random`", "`heuristic`"),
            *("Solved", "Its likeliest moves", "Seconds"),
        ),
        suite_rows,
    ),
    "solve": (("Iterations in exact_domino_large", "NashConv", "Seconds"), solve_rows),
    "inputs": (
        ("A table in exact_domino_medium, by", "Rows", "NashConv", "Its likeliest moves"),
        inputs_rows,
    ),
}

if __name__ == "__main__":
    print_parts(PARTS)
