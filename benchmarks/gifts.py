"""How far from uniform the samples are once a gift is hidden. docs/beliefs.md explains the figures.

`small` compares with every legal history of small decks, and `full` bounds the error on the whole deck.
It times nothing, and takes about two minutes. Run it from a clone, since it uses the tests' games.
"""

import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from common import print_parts
from numpy.typing import NDArray

import fantan
from fantan.engine import state as s
from fantan.engine.beliefs.counting import Plan, Ways
from fantan.engine.beliefs.gifts.histories import CEILING, TRIES, propose
from fantan.engine.beliefs.sampling import _prepare_sampling, sample_worlds, workspace
from fantan.engine.compile.jit import kernel
from fantan.engine.state import State, States
from fantan.engine.view import known_state

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.common import RISTISEISKA
from tests.engine.beliefs.histories import GIVERS, all_worlds, fingerprints, game_with_gifts, hides_a_gift

SMALL = [(3, 1, 13), (4, 1, 11), (4, 2, 5), (5, 1, 9)]  # players, suits and ranks
SMALL_VIEWS, MOST_HISTORIES = 25, 500  # with more, the noise of the draws would drown any error
DRAWS, AT_ONCE = 200_000, 10_000
FULL = [(4, "first_out"), (8, "first_out"), (8, "places")]
FULL_VIEWS, PROPOSALS = 400, 2000


def views_of(rules: fantan.Rules, givers: tuple[str, ...]) -> Iterator[fantan.View]:
    """Views with a hidden gift, of any seat, from a tenth of the positions of seeded games."""
    rng = np.random.default_rng(0)
    while True:
        for game in game_with_gifts(rules, givers[rng.integers(len(givers))], rng):
            if rng.random() < 0.1 and hides_a_gift(view := game.view(int(rng.integers(rules.players)))):
                yield view


def small_errors(view: fantan.View, worlds: States, rng: np.random.Generator) -> tuple[float, ...]:
    legal, known = np.sort(fingerprints(worlds)), known_state(view)
    parts = [fingerprints(sample_worlds(known, view.seat, key, AT_ONCE)) for key in range(DRAWS // AT_ONCE)]
    drawn = np.concatenate(parts)
    times = np.searchsorted(np.sort(drawn), legal, "right") - np.searchsorted(np.sort(drawn), legal)
    uniform = np.full(len(legal), 1 / len(legal))
    ours, exact = (
        abs(counts / DRAWS - uniform).sum() / 2 for counts in (times, rng.multinomial(DRAWS, uniform))
    )
    held = worlds[:, s.HAND : s.HAND + view.players, None] >> np.arange(52) & 1
    return len(legal), DRAWS - times.sum(), ours, exact, abs(view.card_chances() - held.mean(axis=0)).max()


def small() -> Iterator[list[object]]:
    rng = np.random.default_rng(1)
    for players, suits, ranks in SMALL:
        rules = fantan.Rules("sjuan", players, stuck="ask", scoring="places", suits=suits, ranks=ranks)
        cases = ((view, all_worlds(view)) for view in views_of(rules, GIVERS))
        chosen = (case for case in cases if 1 < len(case[1]) <= MOST_HISTORIES)
        errors = [small_errors(*case, rng) for case in islice(chosen, SMALL_VIEWS)]
        histories, illegal, ours, exact, chances = np.array(errors).T
        distances = [f"{distance.mean():.4f} ({distance.max():.4f})" for distance in (ours, exact)]
        yield [
            players,
            suits * ranks,
            int(histories.max()),
            int(illegal.sum()),
            *distances,
            f"{chances.max():.3f}",
        ]


@kernel
def _weigh_proposals(known: State, plan: Plan, ways: Ways, weights: NDArray[np.float64]) -> None:
    for number in range(len(weights)):
        weights[number] = propose(known, plan, ways, np.int64(-1 - number))


def error_bound(view: fantan.View) -> float:
    """The share of the weight that lies above the ceiling, and the chance that all the tries fail."""
    known, (plan, ways), weights = known_state(view), workspace(), np.empty(PROPOSALS)
    if not _prepare_sampling(known, view.seat, plan, ways):
        raise RuntimeError(f"no history is found for {view.key()}")
    _weigh_proposals(known, plan, ways, weights)
    if -np.inf in (ways[CEILING], weights.max()):
        return 1.0
    weights = np.exp(weights - ways[CEILING])
    accepted = np.minimum(weights, 1).mean()
    return float(min(1 - accepted / weights.mean() + (1 - accepted) ** TRIES, 1))


def full() -> Iterator[list[object]]:
    for players, scoring in FULL:
        rules = fantan.Rules.from_options("sjuan", players, {**RISTISEISKA.options, "scoring": scoring})
        for name, givers in (("random", GIVERS[:1]), ("hard", GIVERS[1:])):
            bounds = [error_bound(view) for view in islice(views_of(rules, givers), FULL_VIEWS)]
            yield [
                players,
                scoring,
                name,
                *(f"{x:.4f}" for x in (np.mean(bounds), *np.percentile(bounds, [99, 100]))),
            ]


if __name__ == "__main__":
    small_header = ["Players", "Cards", "Most histories", "Illegal", "Distance", "If exact", "Worst chance"]
    print_parts(
        {
            "small": (small_header, small),
            "full": (["Players", "Scoring", "Games", "Mean", "99%", "Worst"], full),
        }
    )
