import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from torch import nn

import fantan
from fantan.support.errors import InputError


def trained(**policy_kwargs):
    env = fantan.make_vec_env("no_queens", num_envs=8, seed=0)
    model = MaskablePPO("MlpPolicy", env, n_steps=8, n_epochs=2, seed=0, policy_kwargs=policy_kwargs)
    for weights in model.learn(64).policy.action_net.parameters():
        weights.data *= 100  # a new model's logits are so small that some would count as tied
    return model


def assert_plays_like(agent, model):
    batch = fantan.make_batch("no_queens", num_envs=50, seed=1)
    turn = batch.reset()
    wanted = model.predict(turn.observation, deterministic=True, action_masks=turn.action_mask)[0]
    assert len(np.unique(wanted)) > 3
    assert [agent.act(batch.view(table)) for table in range(50)] == wanted.tolist()


@pytest.mark.parametrize("shape", [{}, {"net_arch": [16], "activation_fn": nn.ReLU}, {"net_arch": []}])
def test_a_users_model_plays_the_same_as_an_agent_and_from_a_file(shape, tmp_path):
    model = trained(**shape)
    assert_plays_like(fantan.agent_from_model(model), model)
    assert_plays_like(fantan.load_agent(fantan.save_policy(model, tmp_path / "mine.safetensors")), model)


def test_an_unusual_network_is_an_agent_but_no_file(tmp_path):
    model = trained(activation_fn=nn.GELU)
    agent = fantan.agent_from_model(model)
    assert_plays_like(agent, model)
    assert fantan.match(agent, "random", "no_queens", deals=4).deals == 4
    with pytest.raises(InputError, match="use agent_from_model"):
        fantan.save_policy(model, tmp_path / "mine.safetensors")
    assert not any(tmp_path.iterdir())


def test_an_error_in_a_users_model_is_a_fault_in_a_match():
    model = trained(activation_fn=nn.GELU)
    agent = fantan.agent_from_model(model)
    model.policy.action_net = nn.Linear(1, 1)
    with pytest.raises(fantan.BotFault, match="raised RuntimeError"):
        fantan.match(agent, "random", "no_queens", deals=1)


def test_a_policy_is_saved_over_a_policy_but_not_over_its_model(tmp_path):
    model, archive = trained(net_arch=[]), tmp_path / "model.zip"
    model.save(archive)
    before = archive.read_bytes()
    with pytest.raises(InputError, match=r"model\.zip"):
        fantan.save_policy(model, archive)
    assert archive.read_bytes() == before
    fantan.save_policy(trained(net_arch=[4]), tmp_path / "mine.safetensors")
    assert_plays_like(fantan.load_agent(fantan.save_policy(model, tmp_path / "mine.safetensors")), model)


@pytest.mark.parametrize("given", ["model.zip", nn.Linear(755, 53)], ids=["path", "module"])
def test_what_is_no_model_is_refused(given, tmp_path):
    for export in (fantan.agent_from_model, lambda model: fantan.save_policy(model, tmp_path / "policy")):
        with pytest.raises(fantan.InputError, match="give a MaskablePPO"):
            export(given)
