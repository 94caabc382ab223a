import numpy as np
import pytest
import torch

import fantan
from fantan.training.algorithms.ppo import Ppo
from fantan.training.checkpoint import read_checkpoint
from fantan.training.network import masked_log_probs
from fantan.training.self_play.seen import Seen
from fantan.training.stored import to_module
from tests.training.common import interrupt_at, tiny


def test_past_seats_move_by_the_past_policy_and_teach_nothing(tmp_path, monkeypatch):
    past, learned, checked = [], [], []
    meet, train, learn_from = Ppo.meet, Ppo.train, Ppo._learn_from

    def checked_train(self):
        rollout = self.rollout_buffer
        is_past = np.stack([self._past.are(payout.seats) for payout in rollout.payouts], axis=1).ravel()
        rows, slots, log_probs = rollout.pick(("rows", "slots", "log_probs"), np.arange(is_past.size))
        seen = Seen(rows, self.tables.layout)
        for network, own in ((to_module(past[-1]), is_past), (self.model.actor, ~is_past)):
            wanted = masked_log_probs(network(seen.features), seen.mask).gather(1, slots[:, None])[:, 0]
            assert torch.allclose(wanted[own], log_probs[own], atol=1e-4)
        learned.clear()
        train(self)
        assert sorted(learned) == np.flatnonzero(~is_past).tolist()
        checked.append(is_past.mean())

    monkeypatch.setattr(Ppo, "meet", lambda self, network: (past.append(network), meet(self, network)))
    monkeypatch.setattr(Ppo, "_learn_from", lambda *given: (learned.extend(given[1]), learn_from(*given)))
    monkeypatch.setattr(Ppo, "train", checked_train)
    fantan.train(tiny(past_seats=0.4, steps=2048, precision="float32"), tmp_path / "run")
    assert len(set(map(id, past))) > 1 and 0.2 < np.mean(checked) < 0.6


def test_a_run_with_past_seats_and_a_deep_critic_resumes(tmp_path):
    config = tiny(past_seats=0.5, critic_blocks=2, critic_width=24, steps=2048)
    with pytest.raises(KeyboardInterrupt):
        fantan.train(config, tmp_path / "run", watch=interrupt_at(1024))
    fantan.train(config, tmp_path / "run", resume=True)
    checkpoint = read_checkpoint(tmp_path / "run")
    assert checkpoint.status.steps == 2048
    assert checkpoint.arrays["weights.critic.blocks.1.suit.weight"].shape == (24, 24)
    assert not any("critic" in name for name in fantan.load_agent(tmp_path / "run").network.weights)
