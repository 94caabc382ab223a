"""Networks with random, frozen or compiled layers."""

import pytest
import torch
from torch import nn

import fantan
from fantan.training.logs import read_log
from tests.common import FIXTURES
from tests.training.common import same_weights, tiny, weights_of


class Regularised(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(448, 16), nn.BatchNorm1d(16), nn.Dropout(), nn.Linear(16, 53))

    def forward(self, features):
        return self.layers(features.float())


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["ppo", "mmd"])
def test_the_ratio_is_1_until_the_weights_move_and_batch_norm_still_learns(tmp_path, algorithm):
    with pytest.warns(UserWarning, match="dropout has no effect"):
        fantan.train(tiny(network=Regularised, learning_rate=1e-12, algorithm=algorithm), tmp_path)
    assert max(read_log(tmp_path)["approx_kl"]) < 1e-6
    assert weights_of(tmp_path)["layers.1.running_mean"].any()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:dropout has no effect")
@pytest.mark.parametrize("changes", [{"critic_warmup": 256}, {"algorithm": "dmc"}], ids=str)
def test_a_layer_that_a_callback_freezes_stays_as_it_is_until_it_is_thawed(tmp_path, changes):
    seen = []

    def callback(update):
        seen.append({name: it.clone() for name, it in update.network.layers[:2].state_dict().items()})
        if update.steps in (512, 1024):
            update.network.layers[:2].requires_grad_(update.steps == 1024)

    fantan.train(tiny(network=Regularised, callback=callback, steps=1536, **changes), tmp_path)
    assert same_weights(seen[3], seen[1]) and not same_weights(seen[5], seen[1])


class PartlyCompiled(fantan.SuitActor):
    def __init__(self, width):
        super().__init__(width)
        self.suit_mix = torch.compile(self.suit_mix, backend="eager")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:precision has no effect")
def test_a_compiled_network_trains_compiled_and_gives_a_plain_policy(tmp_path):
    graphs, short = [], {"steps": 256, "evaluations": 1, "precision": "float32"}

    def compiled(width):
        return torch.compile(fantan.SuitActor(width), backend=lambda graph, _: graphs.append(graph) or graph)

    for name, network in (("plain", "suits"), ("compiled", compiled), ("partly", PartlyCompiled)):
        fantan.train(tiny(network=network, **short), tmp_path / name)
    kinds = [fantan.load_agent(tmp_path / name).network.kind for name in ("compiled", "partly")]
    assert graphs and kinds == ["suits-v1", "graph-v1"]
    plain, found = (weights_of(tmp_path / name)["cards.weight"] for name in ("plain", "compiled"))
    assert found == pytest.approx(plain, abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("policy", "inputs"), [("1-suits-v2", ["features"]), ("2-specialists", ["features", "observation"])]
)
def test_an_exported_network_takes_any_batch_size(policy, inputs):
    network = fantan.torch_network(FIXTURES / f"policy-{policy}.safetensors")
    seen = fantan.make_self_play("hearts", tables=7, observation=True).reset()
    given = [torch.tensor(getattr(seen, name)) for name in inputs]
    any_size = [{0: torch.export.Dim("rows")}] * len(given)
    exported = torch.export.export(network, tuple(it[:3] for it in given), dynamic_shapes=any_size).module()
    for rows in (1, 7):
        assert torch.allclose(exported(*(it[:rows] for it in given)), network(*given)[:rows], atol=1e-5)
