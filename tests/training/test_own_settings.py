"""Settings for a user's own code, as in `my.py:guess:weight=0.3`, and the numbers that it logs."""

from functools import partial

import pytest

import fantan
from fantan.engine.encoding.layout import OBSERVATION
from fantan.training.checkpoint import read_checkpoint
from fantan.training.logs import read_log
from fantan.training.stored import new_module
from tests.arena.common import refusal
from tests.common import run_cli
from tests.training.common import tiny, tiny_file

CODE = """
import torch
class Net(torch.nn.Module):
    def __init__(self, width, blocks, branches=False, scale=1.0):
        super().__init__()
        self.first, self.last = torch.nn.Linear(53, width), torch.nn.Linear(width, 53)
        self.branches, self.scale = branches, scale
    def forward(self, mask):
        if self.branches and mask.sum() < 0:
            return None
        return self.scale * self.last(self.first(mask.float()))
def guess(batch, weight=0.1, label="plain"):
    batch.log[label] = torch.tensor(weight)
    return weight * batch.logits.square().mean()
class Counter:
    def __init__(self, start):
        self.count = start
    def __call__(self, update):
        update.log["count"] = self.count = self.count + 1
def bonus(step, size=0):
    assert size == 2
    return 0 * step.seats
built = Net(8, 1)
"""


@pytest.fixture
def code(tmp_path):
    (tmp_path / "my.py").write_text(CODE)
    return tmp_path / "my.py"


@pytest.mark.slow
def test_settings_reach_each_kind_of_code_and_may_not_change_on_resuming(tmp_path, code):
    config = tiny_file(tmp_path, steps=512, network="my.py:Net:width=9", callback="my.py:Counter:start=10")
    command = ("train", config, "--shaping", f"{code}:bonus:size=2", "--out", tmp_path / "run", "--loss")
    result = run_cli(*command, f"{code}:guess:weight=0.25,label=mine")
    assert result.status == 0, result.err
    log, stored = read_log(tmp_path / "run"), read_checkpoint(tmp_path / "run")
    assert (log["mine"], log["count"], stored.status.logged) == ([0.25] * 2, [11, 12], ["mine", "count"])
    assert stored.arrays["weights.actor.first.weight"].shape == (9, 53)
    assert "weight=0.5" in refusal(*command, f"{code}:guess:weight=0.5,label=mine", "--resume")
    assert run_cli(*command, f"{code}:guess:label=mine,weight=.25", "--resume").status == 0


@pytest.mark.parametrize(
    ("key", "name", "cause"),
    [
        ("loss", "guess:wieght=1", "did you mean 'weight'"),
        ("loss", "guess:batch=1", "unknown setting.*'batch'"),
        ("loss", "guess:weight=much", "weight.*must be a number"),
        ("loss", "guess:weight=0,3", "decimals with a point"),
        ("network", "Net:depth=3", "unknown setting.*'depth'"),
        ("network", "built:scale=3", "already built.*'scale'"),
    ],
)
def test_a_wrong_setting_is_refused_by_name(tmp_path, code, key, name, cause):
    with pytest.raises(fantan.InputError, match=cause):
        fantan.train(tiny(**{key: f"{code}:{name}"}), tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:a policy file cannot hold")
def test_a_class_that_is_named_for_a_policy_gets_the_settings_that_it_was_trained_with(tmp_path, code):
    policy = fantan.train(tiny(steps=256, network=f"{code}:Net:branches=true,scale=0"), tmp_path / "run")
    assert fantan.torch_network(policy, f"{code}:Net").scale == 0
    game = fantan.new_game("no_queens", seed=1)
    view = game.view(game.current_player)
    chances = fantan.load_agent(f"{policy}:temperature=1,network={code}:Net").policy(view)
    assert chances.max() == pytest.approx(1 / len(view.legal_actions)) != 1


def test_a_width_that_is_bound_in_python_is_not_replaced_by_the_runs():
    assert new_module(partial(fantan.SuitActor, width=9), {"width": 64}, OBSERVATION).cards.in_features == 9


def test_a_logged_number_cannot_pass_for_the_margin(tmp_path, code):
    with pytest.warns(UserWarning, match="margin is a column"):
        fantan.train(tiny(steps=256, loss=f"{code}:guess:weight=77,label=margin"), tmp_path / "run")
    assert (
        read_log(tmp_path / "run")["margin"] != [77] and not read_checkpoint(tmp_path / "run").status.logged
    )
