"""A seed keeps its deals, and the deals are fair."""

import os
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import fantan
from tests.common import FIXTURES, play_randomly
from tests.engine.pinned_deals import pinned_deals_hold

SURE = 1e-4  # the seeds are fixed, so these tests cannot flake


def test_a_seed_keeps_its_deals_in_every_release():
    pinned_deals_hold()


@pytest.mark.slow
def test_and_in_another_process_with_another_hash_seed():
    code = "from tests.engine.pinned_deals import pinned_deals_hold; pinned_deals_hold()"
    environment = {**os.environ, "PYTHONHASHSEED": "4242"}
    subprocess.run([sys.executable, "-c", code], env=environment, cwd=FIXTURES.parent.parent, check=True)


def test_later_deals_do_not_depend_on_the_moves():
    games = [play_randomly(fantan.new_game("femkamp", seed=3), np.random.default_rng(n)) for n in (1, 2)]
    first, second = ([entry["hands"] for entry in game.record()["rounds"]] for game in games)
    assert first == second
    assert len(set(map(str, first))) == 5


def test_no_seed_gives_a_fresh_deal():
    assert len({fantan.new_game("fan_tan").view(0).hand for _ in range(5)}) == 5


@pytest.mark.parametrize("seed", [-1, 2**128, 1.5, "1", True])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(ValueError, match="a seed must be a whole number"):
        fantan.new_game("fan_tan", seed=seed)


def first_deals(count, game, **options):
    return [fantan.new_game(game, seed=seed, **options).record()["rounds"][0] for seed in range(count)]


@pytest.mark.slow
def test_every_order_of_a_small_deck_is_as_likely_with_either_dealer():
    deals = first_deals(4800, "domino_fan_tan", suits=1, ranks=5, hand_size=1)
    counts = Counter(str((deal["dealer"], deal["hands"], deal["stock"])) for deal in deals)
    assert len(counts) == 2 * 120
    assert stats.chisquare(list(counts.values())).pvalue > SURE


def test_every_card_is_as_likely_in_every_place_of_a_full_deck():
    counts = np.zeros((52, 52))
    for deal in first_deals(2600, "domino_fan_tan", hand_size=1):
        pile = [*deal["hands"][deal["dealer"]], *deal["hands"][1 - deal["dealer"]], *deal["stock"]]
        counts[np.arange(52), list(map(fantan.parse_card, pile))] += 1
    # For random permutations, Pearson's statistic times 51/52 is chi-squared with 51 * 51 degrees of freedom.
    tail = stats.chi2.sf(stats.chisquare(counts, axis=None).statistic * 51 / 52, 51 * 51)
    assert SURE < tail < 1 - SURE


@pytest.mark.parametrize("players", [3, 7])
def test_every_seat_is_as_likely_to_deal(players):
    dealers = [fantan.new_game("sjuan", players, seed=seed).view(0).dealer for seed in range(1000)]
    assert stats.chisquare(np.bincount(dealers, minlength=players)).pvalue > SURE
