"""A user's own network, from torch to a policy file."""

import numpy as np
import pytest
import torch
from torch import nn

import fantan
from fantan.arena.entrants.entrant import Kind, enter
from fantan.training.self_play.seen import Seen
from fantan.training.stored import inputs_of, slot_logits
from tests.training.common import tiny

pytestmark = pytest.mark.slow

BRANCHING = """
import torch
class Net(torch.nn.Linear):
    def __init__(self):
        super().__init__(448, 53)
    def forward(self, features):
        return super().forward(features / 8) * (2 if features.min() < -100 else 1)
"""


class Dense(nn.Module):
    """By action, from the plain observation. It keeps an output for a loss, and writes into a slice."""

    def __init__(self):
        super().__init__()
        layers = [
            nn.BatchNorm1d(16),
            nn.GELU(),
            nn.LayerNorm(16),
            nn.SiLU(),
            nn.Dropout(),
            nn.ELU(),
            nn.Tanh(),
        ]
        self.layers = nn.Sequential(nn.Linear(fantan.OBSERVATION.size, 16), *layers, nn.Linear(16, 53))

    def forward(self, observation):
        self.kept = self.layers(observation.float())
        logits = self.kept.clone()
        logits[:, :13] += logits.max(1, keepdim=True).values.clamp(max=0.5)
        return logits


class Convolving(nn.Module):
    def __init__(self):
        super().__init__()
        self.along = nn.Conv1d(5, 8, 3, padding=1)
        self.names = nn.Embedding(53, 8)

    def forward(self, features, mask, cards):
        planes = (features[:, :384] / 8).reshape(-1, 96)[:, :65].reshape(-1, 5, 13)
        slots = nn.functional.leaky_relu(self.along(planes)).transpose(1, 2).reshape(len(features), 52, 8)
        logits = torch.einsum("nsd,nsd->ns", nn.functional.pad(slots, (0, 0, 0, 1)), self.names(cards.long()))
        return logits.masked_fill(mask == 0, -torch.inf)


class Recurrent(nn.Module):
    def __init__(self):
        super().__init__()
        self.moves, self.memory = nn.Embedding(54, 8), nn.LSTM(8, 53, batch_first=True)

    def forward(self, history):
        return self.memory(self.moves(history[:, :4, 1].long() + 1))[0].mean(1)


@pytest.mark.parametrize("kind", [Dense, Convolving, Recurrent])
def test_a_stored_graph_gives_what_torch_does_at_other_positions(kind, tmp_path):
    torch.manual_seed(0)
    network = kind()
    tables = fantan.make_self_play("femkamp", tables=70, seed=3, observation=True, history=True)
    seen = tables.reset()
    for _ in range(9):
        seen, _ = tables.step(seen.mask.argmax(axis=1))
    wanted = slot_logits(network.eval(), inputs_of(network), Seen(torch.from_numpy(seen.rows), seen.layout))
    agent = fantan.load_agent(fantan.agent_from_network(network, tables).save(tmp_path / "mine.safetensors"))
    found = np.take_along_axis(agent.network.state_logits(tables.states), seen.cards, axis=1)
    assert agent.network.kind == "graph-v1"
    assert found[seen.mask == 1].std() > 0.01
    assert found[seen.mask == 1] == pytest.approx(wanted.detach().numpy()[seen.mask == 1], abs=1e-4)


def test_a_network_that_no_graph_can_hold_plays_once_its_class_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my.py").write_text(BRANCHING)
    with pytest.warns(UserWarning, match="branches on its data"):
        fantan.train(tiny(network="my.py:Net", past_play=0.5, pool_size=1), "run")
        fantan.train(tiny(network="my.py:Net", past_play=0.5, pool_size=1, steps=1280), "run", resume=True)
    entrant = enter("run:network=my.py:Net")
    assert entrant.kind is Kind.NETWORK
    assert fantan.match("run:network=my.py:Net", "random", "no_queens", deals=4, strict=True).faults == 0

    (tmp_path / "my.py").write_text(BRANCHING + "open('ran', 'w').close()")
    with pytest.raises(fantan.InputError, match=r"policy.safetensors:network=my.py:Net"):
        fantan.load_agent("run")
    assert not (tmp_path / "ran").exists()
    assert enter("run:network=my.py:Net").fingerprint != entrant.fingerprint


class Narrow(fantan.SuitActor):
    def forward(self, features):
        return super().forward(features)[:, :52]


@pytest.mark.parametrize(
    ("network", "message"),
    [
        (Narrow, r"logits of the shape \(\d+, 53\).*not \(\d+, 52\)"),
        (nn.Linear(448, 53), "forward takes 'input'; name its parameters from features"),
        (nn.Linear, "the network failed with TypeError"),
        (dict, "the network"),
    ],
)
def test_a_faulty_network_is_refused_before_any_work(tmp_path, network, message):
    with pytest.raises(fantan.InputError, match=message):
        fantan.train(tiny(network=network), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_the_published_features_are_those_of_the_tables():
    seen = fantan.make_self_play("grand", tables=8, observation=True).reset()
    masks = np.zeros((8, 53), np.int8)
    masks[seen.mask.nonzero()[0], seen.cards[seen.mask == 1]] = 1
    for found, wanted in zip(
        fantan.suit_features(seen.observation, masks), ("features", "mask", "cards"), strict=True
    ):
        assert (found == getattr(seen, wanted)).all()
    with pytest.raises(fantan.InputError, match="history=True"):
        _ = seen.history
