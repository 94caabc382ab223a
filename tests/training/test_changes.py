"""A user's loss, shaping, callback and opponents."""

import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import fantan
from fantan.agents.neural.policy import load_network
from fantan.training.checkpoint import read_checkpoint
from fantan.training.logs import read_log
from fantan.training.self_play.seating import reward_units
from fantan.training.self_play.tables import SelfPlayTables
from tests.common import FIXTURES
from tests.training.common import same_weights, tiny, weights_of

BOT = Path(__file__).parents[2] / "examples/bot.py"
LOGGING_BOT = "import sys\nprint('seated', file=open(sys.argv[1], 'a'), flush=True)\n" + BOT.read_text()
CODE = """
import fantan
class Net(fantan.SuitActor): pass
def loss(batch): return batch.logits.square().mean()
def shaping(step): return 0 * step.seats
def callback(update): pass
def bot(view): return view.legal_actions[0]
"""


def test_changes_that_do_nothing_leave_the_run_exactly_as_it_was(tmp_path):
    fantan.train(tiny(), tmp_path / "plain")
    idle = {"loss": lambda batch: 0 * batch.logits.sum(), "shaping": lambda step: np.zeros((16, 8))}
    fantan.train(tiny(**idle, callback=lambda update: update.agent()), tmp_path / "changed")
    assert same_weights(weights_of(tmp_path / "plain"), weights_of(tmp_path / "changed"))


@pytest.mark.parametrize("algorithm", ["ppo", "dmc", "nfsp"])
def test_a_loss_is_minimised_and_its_own_weights_are_learned_and_kept(tmp_path, algorithm):
    class Pull(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.own = torch.nn.Parameter(torch.zeros(()))

        def forward(self, batch):
            assert batch.mask.gather(1, batch.actions[:, None]).all()
            assert batch.history.shape[1:] == (52, 3)
            return 100 * (batch.network.passing.bias - 5).square() + (self.own - 5).square()

    fantan.train(tiny(algorithm=algorithm, loss=Pull), tmp_path)
    assert weights_of(tmp_path)["passing.bias"] > 0.005  # nobody passes here, so nothing else moves it
    assert read_checkpoint(tmp_path).arrays["weights.loss.own"] > 0.005
    assert read_log(tmp_path)["extra_loss"][-1] < 101 * 25


def test_a_loss_without_a_gradient_gets_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="loss.*gradient"):
        fantan.train(tiny(steps=256, loss=lambda batch: batch.log_probs.detach().mean()), tmp_path)


def test_a_loss_may_call_the_network_in_a_bfloat16_run(tmp_path):
    config = tiny(steps=256, precision="bfloat16", loss=lambda batch: batch.network(batch.features).mean())
    assert fantan.train(config, tmp_path).is_file()


def test_a_bonus_goes_to_the_mover_in_points():
    steps = []
    plain = SelfPlayTables(tiny())
    shaped = SelfPlayTables(tiny(), shaping=lambda step: steps.append(step) or step.actions)
    slots = plain.reset().mask.argmax(axis=1)
    shaped.reset()
    (_, without), (_, payout) = plain.step(slots), shaped.step(slots)
    added = (payout.rewards - without.rewards) * reward_units(fantan.Rules("no_queens"), "margin")[0]
    (step,) = steps
    assert added[np.arange(16), payout.seats] == pytest.approx(step.actions)
    assert added.sum() == pytest.approx(step.actions.sum())
    hands = (seen[:, fantan.OBSERVATION["hand"]] for seen in (step.observation, step.next_observation))
    assert (np.subtract(*hands) == np.eye(52)[step.actions]).all()


def test_a_step_that_is_kept_still_shows_its_own_moment():
    steps, shown = [], []
    tables = SelfPlayTables(
        tiny(game="hearts", tables=600),
        True,
        shaping=lambda step: steps.append(step) or step.seats,
        threads=2,
    )
    seen = tables.reset()
    for _ in range(3):
        shown.append(seen.observation)
        seen = tables.step(seen.mask.argmax(axis=1))[0]
    tables.close()
    hand = fantan.OBSERVATION["hand"]
    for step, observation in zip(steps, shown, strict=True):
        assert (step.observation == observation).all()
        assert (observation[:, hand] - step.next_observation[:, hand] == np.eye(52)[step.actions]).all()


@pytest.mark.parametrize("layout", ["v0", "v1"])
def test_a_network_that_takes_the_inputs_for_floats_is_told_so(tmp_path, layout):
    class Plain(torch.nn.Linear):
        def __init__(self, layout):
            super().__init__(layout.size, 53)

        def forward(self, observation):
            return super().forward(observation)

    with pytest.raises(fantan.InputError, match=r"int8.*\.float\(\)"):
        fantan.train(tiny(network=Plain, layout=layout), tmp_path)


def test_a_callback_adds_a_column_and_stops_the_run(tmp_path):
    def callback(update):
        if update.steps == 768:
            update.log["mine"] = 7
            update.stop()

    fantan.train(tiny(callback=callback), tmp_path)
    log = read_log(tmp_path)
    assert log["steps"] == [512, 768]
    assert np.isnan(log["mine"][0])
    assert log["mine"][1] == 7


def test_an_opponent_may_be_an_object(tmp_path):
    fantan.train(tiny(opponents=["heuristic"]), tmp_path / "named")
    fantan.train(tiny(opponents=[fantan.load_agent("heuristic")]), tmp_path / "given")
    assert same_weights(weights_of(tmp_path / "named"), weights_of(tmp_path / "given"))
    assert "HeuristicAgent" in read_checkpoint(tmp_path / "given").config.opponents[0]


@pytest.mark.parametrize("setting", ["network", "loss", "shaping", "callback", "opponents"])
@pytest.mark.slow
def test_a_run_records_its_code_and_notices_an_edit(tmp_path, setting):
    file = tmp_path / "my.py"
    file.write_text(CODE)
    name = f"{file}:" + {"network": "Net", "opponents": "bot"}.get(setting, setting)
    changes = {setting: [name] if setting == "opponents" else name, "evaluations": 1}
    about = load_network(fantan.train(tiny(**changes, steps=256), tmp_path / "run"))[1]
    assert about["config"][setting] == changes[setting]
    assert about["fingerprints"][setting.replace("opponents", "opponent 1")].startswith("sha256:")
    file.write_text(CODE + "# edited")
    with pytest.raises(fantan.InputError, match=r"my\.py.*changed"):
        fantan.train(tiny(**changes, steps=512), tmp_path / "run", resume=True)
    file.write_text(CODE)
    moved = name.replace("my.py", file.rename(tmp_path / "moved.py").name)
    changes[setting] = [moved] if setting == "opponents" else moved
    fantan.train(tiny(**changes, steps=512), tmp_path / "run", resume=True)


@pytest.mark.slow
def test_an_opponents_log_may_change_between_sittings_and_its_data_may_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script, data = tmp_path / "bot.py", tmp_path / "data.txt"
    script.write_text(LOGGING_BOT)
    data.write_text("1")
    bot = f"cmd:logs=moves.log {shlex.quote(sys.executable)} bot.py moves.log data.txt"
    small = {"opponents": [bot], "tables": 2, "evaluations": 1, "evaluation_deals": 2}
    fantan.train(tiny(**small, steps=32, batch_size=32), "run")
    longer = tiny(**small, steps=64, batch_size=32)
    for file, before in ((script, LOGGING_BOT), (data, "1")):
        file.write_text(before + "# edited")
        with pytest.raises(fantan.InputError, match=f"changed.*{file.name}"):
            fantan.train(longer, "run", resume=True)
        file.write_text(before)
    fantan.train(longer, "run", resume=True)
    assert read_log(tmp_path / "run")["steps"] == [32, 64]


def test_a_field_that_is_replaced_in_mid_run_plays_as_it_did(tmp_path):
    field = shutil.copy(FIXTURES / "policy-1-suits.safetensors", tmp_path)
    fantan.train(tiny(evaluate_against=field), tmp_path / "kept")
    other = FIXTURES / "policy-1-mlp.safetensors"
    fantan.train(
        tiny(evaluate_against=field), tmp_path / "replaced", watch=lambda *_: shutil.copy(other, field)
    )
    assert read_log(tmp_path / "replaced")["margin"] == read_log(tmp_path / "kept")["margin"]


def test_a_loss_object_resumes_as_it_began_or_as_it_was_left_and_not_with_another_weight(tmp_path):
    class Pull(torch.nn.Linear):
        def __init__(self, strength):
            super().__init__(53, 1)
            self.strength, self.calls = strength, 0

        def forward(self, batch):
            self.calls += 1
            return self.strength * super().forward(batch.logits).square().mean()

    def train(loss, steps):
        fantan.train(tiny(loss=loss, steps=steps, evaluations=1), tmp_path, resume=True)

    train(first := Pull(0.1), 256)
    train(first, 512)
    train(Pull(0.1), 768)
    with pytest.raises(fantan.InputError, match=r"\(loss\) has changed"):
        train(Pull(0.2), 1024)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"loss": lambda batch: batch.logits.mean() * np.nan}, "the loss returned nan"),
        ({"loss": lambda batch: (0 * batch.logits).sum().sqrt()}, "gradient is NaN"),
        ({"loss": lambda batch: batch.logits, "update_share": 1}, r"one number.*\(128, 53\)"),
        ({"loss": lambda batch: 1 / 0}, r"the loss failed at .*test_changes.py:\d+ with ZeroDivisionError"),
        ({"loss": "nowhere.py:kl"}, "cannot load the loss"),
        ({"shaping": lambda step: [1, 2]}, r"shape \(16,\)"),
        ({"shaping": lambda step: np.full(16, np.inf)}, "NaN or infinite"),
        ({"callback": lambda update: update.nothing}, "the callback failed"),
    ],
)
def test_a_faulty_change_is_named_and_leaves_the_folder_free(tmp_path, changes, message):
    with pytest.raises(fantan.InputError, match=message):
        fantan.train(tiny(**changes), tmp_path)
    assert not any(tmp_path.iterdir())


def test_a_loss_that_turns_nan_later_spares_the_checkpoint(tmp_path):
    config = tiny(loss=lambda batch: batch.logits.mean() * (np.nan if batch.progress > 0.6 else 1))
    with pytest.raises(fantan.InputError, match="nan at 75%"):
        fantan.train(config, tmp_path)
    stored = read_checkpoint(tmp_path)
    assert stored.status.steps == 512
    assert all(np.isfinite(array).all() for array in stored.arrays.values())
