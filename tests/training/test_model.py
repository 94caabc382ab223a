import pytest
import torch

import fantan
from fantan.training.checkpoint import read_checkpoint
from fantan.training.model import Model
from fantan.training.network import FlatActor
from fantan.training.self_play.seen import Seen
from tests.training.common import tiny


@pytest.mark.parametrize("critic_sees", ["hands", "view"])
@pytest.mark.parametrize(("actor", "blocks"), [(fantan.SuitActor, 0), (fantan.SuitActor, 1), (FlatActor, 0)])
def test_the_hidden_hands_reach_only_a_critic_that_may_see_them(critic_sees, actor, blocks):
    config = tiny(critic_sees=critic_sees, critic_blocks=blocks, critic_width=16)
    model = Model(actor(16), torch.device("cpu"), torch.float32, config)
    played = fantan.make_self_play("no_queens", tables=4).reset()
    seen, other = (Seen(torch.tensor(played.rows), played.layout) for _ in range(2))
    other.hidden[:] = other.hidden.roll(1, 0)
    (logits, values), (other_logits, other_values) = map(model.logits_and_values, (seen, other))
    assert logits.equal(other_logits)
    assert values.equal(other_values) == (critic_sees == "view")


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["ppo", "nfsp"])
def test_adam_takes_the_place_of_muon_in_every_network(algorithm, tmp_path):
    fantan.train(tiny(algorithm=algorithm, optimizer="adam", steps=512, evaluations=1), tmp_path)
    memories = {name.rpartition(".")[2] for name in read_checkpoint(tmp_path).arrays if "optimizer." in name}
    assert memories == {"step", "exp_avg", "exp_avg_sq"}
