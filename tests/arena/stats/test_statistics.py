"""Simulations with a known truth. Each bound is about three standard errors of the simulation."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from fantan import Rules
from fantan.arena.api import match
from fantan.arena.entrants.entrant import enter
from fantan.arena.plan import Terms
from fantan.arena.play.blocks import LEAD, Task, play_block
from fantan.arena.stats.intervals import GROUPS, Bootstrap, Moments
from fantan.arena.stats.sprt import ENOUGH_DEALS, Sprt, read_sprt


def moments_of(samples, unit=1):
    moments = Moments(unit)
    moments.add(np.asarray(samples))
    return moments


def holds(interval, truth):
    return interval[0] <= truth <= interval[1]


def test_the_interval_is_students():
    samples = np.random.default_rng(0).integers(-50, 90, 17)
    expected = stats.ttest_1samp(samples / 12, 0).confidence_interval()
    assert moments_of(samples, 12).interval == pytest.approx(tuple(expected))
    assert moments_of([3]).interval == (-math.inf, math.inf)


@pytest.mark.slow
def test_intervals_of_real_matches_cover_a_known_margin():
    # Against copies of itself an agent's true margin is 0, and it wins one game in four.
    results = [match("random", "random", deals=30, seed=seed) for seed in range(600)]
    assert 0.92 < np.mean([holds(result.margin_ci95, 0) for result in results]) < 0.975
    assert 0.92 < np.mean([holds(result.win_rate_ci95, 0.25) for result in results]) < 0.975


@pytest.mark.slow
def test_bootstrap_intervals_cover_ratings_and_leads():
    rng = np.random.default_rng(1)
    covered, twins_apart = [], []
    for _ in range(400):
        luck = rng.poisson(40, 30) - 40  # shared by all agents on a deal
        bootstrap = Bootstrap(3, 30, 1)
        for agent, truth in enumerate((10, 10, 0)):
            bootstrap.add(agent, 0, luck + rng.poisson(9, 30) - 9 + truth)
        first, _, last = bootstrap.ranking(rng, resamples=300)
        covered.append(holds(last.interval, 0))
        twins_apart.append(first.lead[0] > 0)
    assert 0.915 < np.mean(covered) < 0.98
    assert 0.02 < np.mean(twins_apart) < 0.09


def test_groupd_deals_give_the_interval_of_single_ones():
    rng = np.random.default_rng(2)
    samples = rng.integers(-20, 40, 5 * GROUPS + 77)
    bootstrap = Bootstrap(1, len(samples), 4)
    for first in range(0, len(samples), 1000):
        bootstrap.add(0, first, samples[first : first + 1000])
    (placing,), exact = bootstrap.ranking(rng), moments_of(samples, 4)
    assert placing.mean == exact.mean
    assert np.ptp(placing.interval) == pytest.approx(np.ptp(exact.interval), rel=0.1)


@pytest.mark.parametrize(
    ("share", "spread", "is_long"),
    [(1, 14, True), (0.1, 50, True), (0.1, 20, False), (0.025, 60, False)],
)
@pytest.mark.parametrize(("truth", "error", "rate"), [(0.0, "better", 0.05), (0.1, "not better", 0.1)])
@pytest.mark.slow
def test_the_sequential_test_keeps_its_error_rates(share, spread, is_long, truth, error, rate):
    # Two versions of one bot differ on only a `share` of the deals.
    test, rng, verdicts = Sprt(0, 0.1, alpha=0.05, beta=0.1), np.random.default_rng(3), []
    for _ in range(1000):
        moments = Moments(12)
        while (verdict := test.verdict(moments)) == "undecided":
            moments.add(np.rint(rng.normal(12 * truth / share, spread, 50)) * (rng.random(50) < share))
        verdicts.append(verdict)
    found = verdicts.count(error) / len(verdicts)
    assert found < rate + 0.015
    if is_long:  # one that ends at its first look errs less than it may
        assert found > rate / 5


def test_agents_that_never_differ_are_found_no_better_in_the_end():
    assert Sprt(0, 0.1).verdict(moments_of(np.zeros(ENOUGH_DEALS - 1))) == "undecided"
    assert Sprt(0, 0.1).verdict(moments_of(np.zeros(ENOUGH_DEALS))) == "not better"


def test_margins_are_read_as_typed():
    assert read_sprt("0.1") == read_sprt(0.1) == read_sprt(" 0, 0.1") == Sprt(0, 0.1)
    assert read_sprt("−0.2,0") == Sprt(-0.2, 0)


@pytest.mark.parametrize("text", ["0", "-1", "nan", "inf", "2,1", "1,2,3", "big", ""])
def test_bad_margins_are_refused(text):
    with pytest.raises(ValueError, match="sprt"):
        read_sprt(text)


@pytest.mark.parametrize("game", ["fan_tan", "sjuan"])  # the second has few different margins
@pytest.mark.parametrize("deals", [2, 3, 5, 10])
@pytest.mark.slow
def test_few_deals_seldom_tell_equal_agents_apart(game, deals):
    trials, sure = 1000, Counter()
    terms = Terms(Rules(game), 2 * trials * deals)
    block = play_block(Task(terms, 0, (0, 1), 0, terms.deals), enter("random"), enter("random"))
    for first, second in block.samples[:, 0, LEAD].reshape(trials, 2, deals):
        bootstrap = Bootstrap(2, deals, 12)
        bootstrap.add(0, 0, first)
        bootstrap.add(1, 0, second)
        winner, _ = bootstrap.ranking(np.random.default_rng(0))
        sure["lead"] += winner.lead[0] > 0
        sure["rank"] += winner.ranks == (1, 1)
        sure["margin"] += not holds(moments_of(first, 12).interval, 0)
        sure["comparison"] += not holds(moments_of(first - second, 12).interval, 0)
    assert max(sure.values()) < 0.07 * trials
    if deals >= 5:  # with fewer, the margins are too coarse to use up the 5%
        assert sure["lead"] > 0.03 * trials


def test_a_few_equal_samples_prove_nothing():
    assert holds(moments_of([4, 4]).interval, 0) and holds(moments_of([4, 4, 4]).interval, 0)
    assert moments_of([0, 0]).interval == (0, 0) and moments_of([4] * 4).interval == (4, 4)


def test_a_pair_of_margins_that_may_be_one_number_is_refused():
    with pytest.raises(ValueError, match=r"0\.5 for one, or 0\.0,5\.0 for two"):
        read_sprt("0,5")
    assert read_sprt("0.0,5.0", "0,01") == read_sprt((0, 5), 0.01) == Sprt(0, 5, 0.01)
