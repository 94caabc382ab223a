"""The intervals over seeds: known values, and their coverage in simulated experiments."""

import numpy as np
import pytest
from scipy import stats

from fantan.arena.stats.seeds import InterquartileMean, chance_above, mean_over_seeds


def coverage(estimates, truth):
    return np.mean([low <= truth <= high for _, (low, high) in estimates])


def test_the_mean_has_students_interval():
    assert mean_over_seeds([0.5, 0.7]) == (pytest.approx(0.6), pytest.approx((-0.67062, 1.87062), abs=1e-5))
    first, second = np.random.default_rng(0).normal(size=(2, 7))
    expected = stats.ttest_rel(first, second).confidence_interval()
    assert mean_over_seeds(first - second).ci95 == pytest.approx(tuple(expected))
    assert mean_over_seeds([2, 2, 2]) == (2, (2, 2))


@pytest.mark.parametrize("seeds", [2, 5])
def test_a_paired_difference_is_covered_though_the_seeds_share_their_luck(seeds):
    luck, first, second = np.random.default_rng(1).normal(size=(3, 2000, seeds))
    differences = (luck + 0.3 + 0.1 * first) - (luck + 0.5 * second)
    assert 0.935 < coverage(map(mean_over_seeds, differences), 0.3) < 0.965


def test_the_chance_counts_pairs_within_each_game_and_ties_as_half():
    first, second = np.array([[1.0, 2, 3], [10, 10, 10]]), np.array([[0.0, 2, 5], [11, 12, 13]])
    assert chance_above(first[:1], second[:1]).value == stats.mannwhitneyu(first[0], second[0]).statistic / 9
    assert chance_above(first, second).value == 0.25
    sweep = chance_above(np.arange(5.0)[None] + 10, np.arange(5.0)[None])
    assert sweep.value == sweep.ci95[1] == 1 and 0.6 < sweep.ci95[0] < 0.7
    assert chance_above(second, first).ci95 == pytest.approx(1 - np.flip(chance_above(first, second).ci95))


@pytest.mark.parametrize(("games", "seeds", "lead"), [(1, 5, 0), (1, 5, 1), (1, 10, 2.5), (3, 3, 0.5)])
def test_the_chance_is_covered(games, seeds, lead):
    trials = np.random.default_rng(2).normal(size=(500, 2, games, seeds))
    estimates = [chance_above(first + lead, second) for first, second in trials]
    assert 0.92 < coverage(estimates, stats.norm.cdf(lead / np.sqrt(2))) < 0.995


def test_the_interquartile_mean_ignores_the_outer_quarters():
    scores = np.array([[1.0, 2, 3, -100], [4, 5, 6, 100]])
    assert InterquartileMean(scores).estimate().value == 3.5
    assert InterquartileMean(scores + 1).minus(InterquartileMean(scores)) == (1, pytest.approx((1, 1)))


def test_the_bootstrap_is_stratified_so_games_that_differ_add_no_doubt():
    assert InterquartileMean(np.array([[0.0] * 4, [10] * 4])).estimate() == (5, (5, 5))


@pytest.mark.parametrize(("games", "seeds", "apart"), [(2, 3, 0), (3, 5, 2), (6, 5, 0.3)])
@pytest.mark.slow
def test_the_interquartile_mean_and_its_difference_are_covered(games, seeds, apart):
    rng = np.random.default_rng(3)
    means, spreads = apart * np.arange(games)[:, None], np.linspace(0.5, 1.5, games)[:, None]
    truth = stats.trim_mean((means + spreads * rng.normal(size=(games, 50_000))).ravel(), 0.25)
    trials = means + spreads * rng.normal(size=(200, 2, games, seeds))
    pairs = [(InterquartileMean(first, 200), InterquartileMean(second - 1, 200)) for first, second in trials]
    assert 0.91 < coverage([first.estimate() for first, _ in pairs], truth) < 0.995
    assert 0.91 < coverage([first.minus(second) for first, second in pairs], 1) < 0.995
