import numpy as np
import pytest
import torch

import fantan
from fantan.training.algorithms.rnad import fined, neurd_loss
from fantan.training.self_play.advantages import Payout
from tests.training.common import same_weights, tiny, weights_of


def test_the_mover_pays_its_fine_to_the_other_seats():
    payout = Payout(np.array([0, 2]), np.zeros((2, 8)), np.zeros(2, bool))
    rewards = fined(payout, np.array([1.0, 3.0]), np.array([2, 4])).rewards
    assert rewards.tolist() == [[-1, 1, 0, 0, 0, 0, 0, 0], [1, 1, -3, 1, 0, 0, 0, 0]]


@pytest.mark.parametrize(("lead", "gain", "push"), [(1, 1, 1), (5, 1, 0), (5, -1, -1)])
def test_a_logit_follows_its_gain_however_unlikely_it_is_but_not_past_the_threshold(lead, gain, push):
    logits = torch.tensor([[lead, 0, -torch.inf]], requires_grad=True)
    neurd_loss(logits, torch.tensor([[1, 1, 0]]), torch.tensor([[gain, -gain, 9.0]]), threshold=2).backward()
    assert (-logits.grad[0]).tolist() == [push, -push, 0]


@pytest.mark.slow
def test_a_trained_actor_waits_while_the_new_critic_warms_up(tmp_path):
    first = fantan.train(tiny(steps=256, evaluations=1), tmp_path / "first")
    config = tiny(algorithm="rnad", init=first, evaluations=1, callback=lambda update: update.stop())
    fantan.train(config, tmp_path / "tuned")
    assert same_weights(weights_of(tmp_path / "first"), weights_of(tmp_path / "tuned"))
