import numpy as np
import pytest

import fantan
from fantan.training.algorithms.meta_game import MetaGame, nash
from fantan.training.checkpoint import read_checkpoint
from fantan.training.logs import read_log
from fantan.training.workers import Workers
from tests.training.common import tiny


def test_the_meta_solver_finds_the_equilibrium():
    assert nash(np.array([[0, -1, 2], [1, 0, -1], [-2, 1, 0]])) == pytest.approx([0.25, 0.5, 0.25])
    assert nash(np.array([[0, 2], [-2, 0]])).tolist() == [1, 0]


def settled(strengths, rng):
    """Members whose gains have a spread of 1 on a deal. Returns the game, and the deals of each pair."""
    game, deals = MetaGame(), np.zeros((len(strengths),) * 2)

    def sample(first, second, count, played):
        assert played == deals[first, second]
        deals[first, second] += count
        return rng.normal(strengths[first] - strengths[second], count**-0.5), 1 / count

    for _ in strengths[1:]:
        game.add_member()
        game.settle(sample, 100, Workers())
    return game, deals


def test_a_close_pair_plays_on_until_its_sign_is_right():
    """After its first deals, one such pair in five has the wrong sign."""
    rng = np.random.default_rng(0)
    assert all(settled([0.08, 0], rng)[0].gains[0, 1] > 0 for _ in range(20))


def test_clear_pairs_get_no_more_deals_and_equal_ones_not_endlessly_many():
    deals = settled([0, 1, 1], np.random.default_rng(1))[1]
    assert deals[np.triu_indices(3, 1)].tolist() == [100, 100, 1600]


@pytest.mark.slow
@pytest.mark.parametrize("budget", [{"steps": 512}, {"steps": None, "cpu_minutes": 1e-6}])
def test_a_run_has_all_its_generations_however_short_it_is(budget, tmp_path):
    fantan.train(
        tiny(algorithm="psro", generations=8, meta_solver="uniform", evaluations=1, **budget), tmp_path
    )
    assert len(fantan.load_agent(tmp_path).network.members) == 9
    assert read_log(tmp_path)["generations"] == [8]
    assert read_checkpoint(tmp_path).status.steps == (budget["steps"] or 8 * 256)
