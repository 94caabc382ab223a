"""The sums and scores that a description allows are those that play gives."""

from itertools import combinations

import numpy as np

import fantan
from fantan.engine.cards import cards_in
from fantan.engine.rules import Rules, described
from fantan.engine.stakes import scores_by_sum
from tests.common import HEARTS, play_randomly, random_rules


def of(rules):
    return {total: set(it) for total, it in scores_by_sum(described(rules, rules.game)).items()}


def test_the_usual_rounds_and_a_sweep():
    assert of(Rules("no_queens")) == {16: {0, 4, 8, 12, 16}}
    assert of(Rules("grand", 3)) == {-17: set(range(-17, 1))}
    assert of(HEARTS) == {26: set(range(26)), 78: {0, 26}}
    assert of(Rules("tricks", card_points={"KH": 9}, sweep="others")) == {27: {0, 9}}
    assert of(Rules("sjuan", 4, scoring="places")) == {6: {0, 1, 2, 3}}
    assert of(Rules("fan_tan")) == {}


def test_a_card_comes_only_with_a_trick():
    rules = Rules("tricks", 3, card_points={"A": 5, "QH": -7}, trick_points=100, suits=2, ranks=3)
    points = [described(rules, "tricks").card_points[card] for card in cards_in(rules.deck("tricks"))]
    expected = {100 * tricks + sum(it) for tricks in range(3) for it in combinations(points, 3 * tricks)}
    assert of(rules) == {203: expected} and 5 not in expected


def test_random_play_stays_within_them():
    rng, swept = np.random.default_rng(1), 0
    small = [
        Rules("tricks", 3, card_points={"H": 2, "AS": -3}, trick_points=1, sweep=it, suits=2, ranks=3)
        for it in ("zero", "others")
    ]
    for rules in [*small * 20, *(random_rules(rng, ("tricks", "sjuan", "free_fan_tan")) for _ in range(60))]:
        scores = play_randomly(fantan.new_game(**rules, seed=int(rng.integers(99))), rng).scores
        if by_sum := of(rules):
            assert set(scores) <= by_sum[sum(scores)], rules
            swept += sum(scores) != next(iter(by_sum))
    assert swept > 5
