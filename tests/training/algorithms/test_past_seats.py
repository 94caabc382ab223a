import numpy as np
import torch

import fantan
from fantan.training.algorithms.ppo import Ppo
from fantan.training.checkpoint import read_checkpoint
from fantan.training.model import at_slots
from fantan.training.network import masked_log_probs
from fantan.training.self_play.seen import Seen
from fantan.training.stored import to_module
from tests.training.common import tiny


def test_past_seats_move_by_the_past_policy_and_teach_nothing(tmp_path, monkeypatch):
    past, checked, meet, play = [], [], Ppo.meet, Ppo._play

    def checked_play(self):
        rollout, own = play(self)
        is_past, seen = ~np.isin(np.arange(256), own), Seen(rollout.rows, self.tables.layout)
        for network, its in ((to_module(past[-1]), is_past), (self.model.actor, ~is_past)):
            wanted = at_slots(masked_log_probs(network(seen.features), seen.mask), rollout.slots)
            assert torch.allclose(wanted[its], rollout.log_probs[its], atol=1e-4)
        checked.append(is_past.mean())
        rollout.returns[is_past] = np.nan  # which would end the run if it were learned from
        return rollout, own

    monkeypatch.setattr(Ppo, "meet", lambda self, network: (past.append(network), meet(self, network)))
    monkeypatch.setattr(Ppo, "_play", checked_play)
    fantan.train(tiny(past_seats=0.4, steps=2048, precision="float32"), tmp_path / "run")
    assert len(set(map(id, past))) > 1 and 0.2 < np.mean(checked) < 0.6


def test_a_deep_critic_is_in_the_checkpoint_and_not_in_the_policy(tmp_path):
    fantan.train(tiny(critic_blocks=2, critic_width=24, steps=256), tmp_path)
    assert read_checkpoint(tmp_path).arrays["weights.critic.blocks.1.suit.weight"].shape == (24, 24)
    assert not any("critic" in name for name in fantan.load_agent(tmp_path).network.weights)
