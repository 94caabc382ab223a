import numpy as np
import pytest
import torch

import fantan
from fantan.training.algorithms.importance import sampled
from fantan.training.algorithms.ppo import Ppo
from tests.training.common import tiny, weights_of


def rollout(size=2000):
    rng = np.random.default_rng(0)
    advantages = (rng.standard_normal(size) * rng.random(size) ** 3).astype(np.float32)
    return advantages, np.log(rng.random(size)).astype(np.float32)


@pytest.mark.parametrize("share", [0.05, 0.25, 0.8])
@pytest.mark.slow
def test_each_decision_counts_once_on_average(share):
    given, counted, rng = rollout(200), np.zeros(200), np.random.default_rng(0)
    for _ in range(4000):
        chosen, weights = sampled(*given, share, rng)
        counted[chosen] += weights * 200 / len(chosen) / 4000
    assert counted.mean() == pytest.approx(1, abs=0.02) and np.abs(counted - 1).mean() < 0.1


def test_about_the_share_is_taken_and_surprises_in_doubtful_moves_come_first():
    advantages, log_probs = rollout()
    chosen, _ = sampled(advantages, log_probs, 0.25, np.random.default_rng(0))
    assert len(chosen) == len(set(chosen)) == pytest.approx(500, rel=0.03)
    assert np.abs(advantages[chosen]).mean() > 2 * np.abs(advantages).mean()
    assert np.exp(log_probs[chosen]).mean() < np.exp(log_probs).mean() - 0.03


def test_a_rollout_without_advantages_is_sampled_evenly():
    nothing = np.zeros(100, np.float32)
    chosen, weights = sampled(nothing, nothing, 0.5, np.random.default_rng(0))
    assert len(chosen) == 50 and weights == pytest.approx(np.ones(50))


@pytest.mark.parametrize(("share", "settings"), [(0.25, {}), (0.05, {"tables": 1, "n_steps": 16})])
@pytest.mark.slow
def test_a_run_learns_from_that_share(share, settings, tmp_path, monkeypatch):
    sizes, learn_from = [], Ppo._learn_from
    monkeypatch.setattr(Ppo, "_learn_from", lambda *it: (sizes.append(len(it[1].rows)), learn_from(*it)))
    fantan.train(tiny(update_share=share, steps=1024, **settings), tmp_path / "run")
    assert sum(sizes) == pytest.approx(max(share * 1024, 2 * len(sizes)), rel=0.1)


@pytest.mark.slow
def test_a_users_loss_gets_an_even_sample_and_leaves_the_rest_of_the_update_alone(tmp_path, monkeypatch):
    def those_with_most_moves(advantages, log_probs, share, rng):
        return np.argsort(log_probs)[:64], np.ones(64)

    def loss(batch):
        assert torch.allclose(batch.logits, batch.network(batch.features), atol=1e-5)
        moves.append(batch.mask.sum(1).float().mean())
        return 0 * batch.logits.sum()

    moves, settings = [], {"steps": 768, "precision": "float32"}
    fantan.train(tiny(update_share=1, loss=loss, **settings), tmp_path / "all")
    of_all, moves = np.mean(moves), []
    monkeypatch.setattr("fantan.training.algorithms.ppo.sampled", those_with_most_moves)
    fantan.train(tiny(update_share=0.25, loss=loss, **settings), tmp_path / "some")
    assert np.mean(moves) == pytest.approx(of_all, rel=0.15)
    fantan.train(tiny(update_share=0.25, **settings), tmp_path / "control")
    control = weights_of(tmp_path / "control")
    assert all(
        it == pytest.approx(control[name], abs=1e-4) for name, it in weights_of(tmp_path / "some").items()
    )
