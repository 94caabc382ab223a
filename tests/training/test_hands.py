"""The true hands are targets for a loss, and no input."""

import numpy as np
import pytest
import torch

import fantan
from fantan.engine.state import movers
from tests.training.common import tiny


@pytest.mark.parametrize(
    ("game", "players"), [("no_queens", 4), ("hearts", 4), ("fan_tan", 3), ("fan_tan", 8)]
)
def test_the_hands_are_those_that_the_seats_see_and_play_from(game, players):
    tables = fantan.make_self_play(game, players, tables=8, observation=True, hands=True)
    seen, parts, checked = tables.reset(), tables.observation_layout, 0
    for _ in range(30):
        hands, seats = seen.hands, movers(tables.states).copy()
        assert (hands[:, 0] == seen.observation[:, parts["hand"]]).all()
        assert (hands.sum(2) == seen.observation[:, parts["hand_sizes"]]).all() and hands.sum(1).max() == 1
        seen, payout = tables.step(seen.mask.argmax(1))
        later = seen.hands[:, 0] * ~payout.ended[:, None]
        if game != "hearts":  # where cards change hands
            assert (later <= hands[np.arange(8), (movers(tables.states) - seats) % players]).all()
        checked += later.sum()
    assert checked > 100


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["ppo", "rnad", "rollout"])
def test_a_loss_gets_the_hands_of_its_own_rows(tmp_path, algorithm):
    def loss(batch):
        checked.append((batch.hands[:, 0] == batch.observation[:, fantan.OBSERVATION["hand"]]).all())
        return batch.hands[:, 1:4].float().mean() * batch.logits.square().mean()

    checked = []
    fantan.train(tiny(steps=256, algorithm=algorithm, loss=loss), tmp_path)
    assert checked and all(checked)


def test_a_network_cannot_ask_for_them(tmp_path):
    class Peeking(torch.nn.Linear):
        def __init__(self):
            super().__init__(8 * 52, 53)

        def forward(self, mask, hands):
            return super().forward(hands.flatten(1).float())

    with pytest.raises(fantan.InputError, match="forward takes 'hands'"):
        fantan.train(tiny(network=Peeking, loss=lambda batch: batch.logits.mean()), tmp_path)
