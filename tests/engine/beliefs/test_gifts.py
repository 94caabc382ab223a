"""Sampling under `stuck=ask`."""

from itertools import islice

import numpy as np
import pytest
from scipy.stats import chisquare

from fantan.engine import state as s
from fantan.engine.beliefs.gifts.histories import CEILING
from fantan.engine.beliefs.sampling import _prepare_sampling, sample_worlds, workspace
from fantan.engine.game import Game, game_from_deals, live_state, position_of
from fantan.engine.rules import Rules
from fantan.engine.view import known_state
from tests.common import RISTISEISKA, rules_id
from tests.engine.beliefs.histories import GIVERS, all_worlds, fingerprints, game_with_gifts, hides_a_gift

SMALL = [
    Rules("sjuan", 3, stuck="ask", suits=1, ranks=11),
    Rules("sjuan", 4, stuck="ask", suits=1, ranks=9, row_order="six_first", scoring="places"),
    Rules("fan_tan", 4, stuck="ask", suits=2, ranks=5),
]
LARGE = [
    RISTISEISKA,
    Rules("sjuan", 3, stuck="ask", scoring="places", ace="high"),
    Rules("sjuan", 8, stuck="ask", scoring="places", row_order="six_first", opening="7C", extra_turn=True),
]


def views_along(rules, rng, share):
    """That share of the positions of one game after another, with each kind of giver in turn."""
    while True:
        for givers in GIVERS:
            for game in game_with_gifts(rules, givers, rng):
                if rng.random() < share:
                    yield game.view(int(rng.integers(rules.players)))


def check_a_sample_replays(view):
    (world,) = sample_worlds(known_state(view), view.seat, 2, 1)
    position = position_of(Game(view.rules, world))
    game = game_from_deals(view.rules, (position.first_deal,))
    for _, action in position.history:
        game.apply(action)
    assert game.view(view.seat) == view
    assert len(set(fingerprints(np.array([world, live_state(game)])))) == 1


@pytest.mark.parametrize("rules", SMALL, ids=rules_id)
@pytest.mark.parametrize("is_hidden", [False, True])
def test_samples_are_the_legal_histories_and_equally_frequent(rules, is_hidden):
    views = views_along(rules, np.random.default_rng(1), 0.3)
    varied = 0
    for view in islice((v for v in views if v.gifts and hides_a_gift(v) == is_hidden), 5):
        worlds = all_worlds(view)
        drawn = fingerprints(sample_worlds(known_state(view), view.seat, 1, 40 * len(worlds)))
        found, times = np.unique(drawn, return_counts=True)
        assert found.tolist() == sorted(fingerprints(worlds))
        assert len(worlds) == 1 or chisquare(times).pvalue > 1e-5
        held = worlds[:, s.HAND : s.HAND + rules.players, None] >> np.arange(52) & 1
        np.testing.assert_allclose(view.card_chances(), held.mean(axis=0), atol=0.05 if is_hidden else 1e-12)
        if is_hidden:
            with pytest.raises(ValueError, match="cannot be counted once a card has been given between"):
                view.count_deals()
        else:
            assert view.count_deals() == len(worlds)
        varied += len(worlds) > 1
    assert varied


@pytest.mark.parametrize("rules", LARGE, ids=rules_id)
def test_every_sample_replays_whatever_the_givers_do(rules):
    views = filter(hides_a_gift, views_along(rules, np.random.default_rng(2), 0.15))
    for view in islice(views, 120):
        check_a_sample_replays(view)


@pytest.mark.parametrize(
    ("seed", "players", "givers"), [(38, 5, 1), (77, 8, 1), (119, 8, 2), (190, 7, 2), (203, 8, 1)]
)
def test_a_history_is_found_where_chance_finds_none(seed, players, givers):
    """Such views are rare; these games came from a search."""
    rules = Rules("sjuan", players, stuck="ask", scoring="places", row_order="six_first", opening="7C")
    plan, ways = workspace()
    scheduled = 0
    for game in game_with_gifts(rules, GIVERS[givers], np.random.default_rng(seed)):
        for view in map(game.view, range(players)):
            ways[CEILING] = 0
            assert _prepare_sampling(known_state(view), view.seat, plan, ways)
            if ways[CEILING] == -np.inf:
                check_a_sample_replays(view)
                scheduled += 1
    assert scheduled
