"""What a machine without a card can tell of the code for one."""

from contextlib import contextmanager

import pytest
import torch

from fantan.training.algorithms import ppo
from fantan.training.cuda import Graphed
from fantan.training.job import new_job
from fantan.training.model import at_slots
from fantan.training.network import masked_log_probs
from fantan.training.self_play.seen import Seen
from fantan.training.trainer import set_up
from fantan.training.workers import Workers
from tests.training.common import same_weights, tiny


@contextmanager
def trainer_of(**changes):
    with set_up(new_job(tiny(precision="float32", **changes)), Workers()) as trainer:
        yield trainer


def test_a_part_of_the_tables_is_played_while_the_other_is_with_the_network(monkeypatch):
    events, fetching = [], ppo.fetching

    def watched(logits):
        events.append("ask")
        return lambda: events.append("wait") or fetching(logits)()

    monkeypatch.setattr(ppo, "fetching", watched)
    monkeypatch.setattr(ppo, "ROWS_IN_CACHE", 8)
    with trainer_of(tables=15, self_play=0.5, opponents=["random"]) as trainer:
        learner = trainer.learner
        rollout, _ = learner._play()
    assert events == ["ask", "ask", *["wait", "ask"] * 30, "wait", "wait"]
    seen = Seen(rollout.rows, learner.tables.layout)
    logits, values = learner.model.logits_and_values(seen)
    chosen = at_slots(masked_log_probs(logits, seen.mask), rollout.slots)
    assert torch.allclose(chosen, rollout.log_probs, atol=1e-5)
    assert torch.allclose(values, rollout.returns - rollout.advantages, atol=1e-5)


@pytest.mark.parametrize("critic_blocks", [0, 1])
def test_the_losses_never_look_at_a_number_and_so_can_be_a_graph(critic_blocks):
    """Tensors on the device `meta` have no numbers."""
    with trainer_of(critic_blocks=critic_blocks) as trainer:
        learner = trainer.learner
        inputs = [it.to("meta") for it in (*learner._play()[0], torch.ones(256))]
        learner.model.to("meta")
        learner._losses(*inputs)[0].sum().backward()
    assert all(weights.grad.is_meta for weights in learner.model.parameters())


def test_a_graph_is_made_once_for_each_size_and_set_of_frozen_layers(monkeypatch):
    made = []

    def capture(module, examples, allow_unused_input):
        made.append((len(examples[0]), sum(it.requires_grad for it in module.parameters())))
        return module

    def trained(is_graphed):
        with trainer_of(update_share=0.3, critic_warmup=256) as trainer:
            learner = trainer.learner
            if is_graphed:
                learner._losses_of = Graphed(learner._losses, learner.model)
            for _ in range(4):
                trainer.update()
        return learner.to_arrays()

    monkeypatch.setattr(torch.cuda, "make_graphed_callables", capture)
    assert same_weights(trained(True), trained(False))
    assert len(made) == len(set(made)) == 4
