"""A user's model plays on the inputs that it learned on, or is refused."""

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnvWrapper, VecFrameStack, VecNormalize

import fantan
from fantan import OBSERVATION
from tests.envs.common import pick_each


def tables(game="no_queens", **keywords):
    return fantan.make_vec_env(game, 4, seed=0, **keywords)


def single(**keywords):
    return gymnasium.make("fantan:fantan/no_queens-v0", **keywords)


def trained(env, **keywords):
    policy = "MultiInputPolicy" if isinstance(env.observation_space, gymnasium.spaces.Dict) else "MlpPolicy"
    model = MaskablePPO(
        policy, env, n_steps=10, batch_size=10, n_epochs=1, seed=0, policy_kwargs={"net_arch": [8]}
    )
    return model.learn(10, **keywords)


def reloaded(model, tmp_path, **keywords):
    model.save(tmp_path / "model.zip")
    return MaskablePPO.load(tmp_path / "model.zip", **keywords)


class Changed(VecEnvWrapper):
    def __init__(self, env, change):
        super().__init__(env)
        self.change = change

    def reset(self):
        return self.change(self.venv.reset())

    def step_wait(self):
        seen, *rest = self.venv.step_wait()
        return self.change(seen), *rest


def hide(name):
    def change(seen):
        seen[..., fantan.OBSERVATION_V1[name]] = 0  # in place, on the array that the environment gave
        return seen

    return change


def hide_what_seats_lack(seen):
    seen[..., OBSERVATION["seats"]] = seen[..., OBSERVATION["seats"]].clip(0)
    return seen


def turn_the_suits(seen):
    planes = seen[..., : OBSERVATION["seats"].stop].reshape(*seen.shape[:-1], -1, 4, 13)
    turned = np.roll(planes, 1, axis=-2).reshape(*seen.shape[:-1], -1)
    return np.concatenate([turned, seen[..., OBSERVATION["seats"].stop :]], axis=-1)


def wrapped_single(change, **keywords):
    return gymnasium.wrappers.TransformObservation(single(**keywords), change, None)


def reverse_history(seen):
    for history in seen["history"]:
        history[history[:, 1] >= 0] = history[history[:, 1] >= 0][::-1]
    return seen


CHANGED = {
    "normalised": lambda: VecNormalize(tables()),
    "normalised and cut": lambda: VecNormalize(tables(dtype="int8")),
    "normalised dict": lambda: VecNormalize(tables(observation="dict"), norm_obs_keys=["observation"]),
    "normalised single": lambda: VecNormalize(DummyVecEnv([single])),
    "gymnasium's normalised": lambda: gymnasium.wrappers.NormalizeObservation(single()),
    "stacked": lambda: VecFrameStack(tables(), 2),
    "scaled": lambda: Changed(tables(), lambda seen: seen / 20),
    "scaled and cut": lambda: wrapped_single(lambda seen: seen / 2),
    "clipped": lambda: Changed(tables(), lambda seen: seen.clip(-1, 1)),
    "negated": lambda: wrapped_single(np.negative),
    "reversed": lambda: Changed(tables(), lambda seen: seen[:, ::-1].copy()),
    "no seats": lambda: Changed(tables(), hide("seats")),
    "no scores": lambda: Changed(tables(), hide("scores")),
    "no dealer": lambda: Changed(tables(), hide("dealer")),
    "no lacks": lambda: Changed(tables(), hide_what_seats_lack),
    "no lacks, single": lambda: wrapped_single(hide_what_seats_lack),
    "suits turned": lambda: Changed(tables("no_clubs"), turn_the_suits),
    "no trump": lambda: Changed(tables("tricks", trick_points=1, trump="S"), hide("trump")),
    "history reversed": lambda: Changed(tables(history=True), reverse_history),
}


@pytest.mark.parametrize("name", CHANGED)
@pytest.mark.slow
def test_a_model_that_learned_on_changed_inputs_is_refused_before_and_after_loading(name, tmp_path):
    model = trained(CHANGED[name]())
    for one in (model, reloaded(model, tmp_path)):
        with pytest.raises(fantan.InputError, match=r"unchanged_inputs|reads observations of shape"):
            fantan.agent_from_model(one)
    with pytest.raises(fantan.InputError):
        fantan.save_policy(one, tmp_path / "policy.safetensors")


UNCHANGED = {
    "plain": (tables, {}),
    "bytes": (tables, {"dtype": "int8"}),
    "single floats": (single, {"dtype": "float32"}),
    "rewards normalised": (lambda: VecNormalize(tables(), norm_obs=False), {}),
    "own wrapper": (lambda: Changed(tables(), np.copy), {}),
    "dict": (tables, {"observation": "dict"}),
    "history": (tables, {"history": True}),
    "everything": (single, {"history": True, "observation": "dict", "dtype": "float32"}),
}


@pytest.mark.parametrize("name", UNCHANGED)
@pytest.mark.slow
def test_any_other_model_plays_its_own_moves(name, tmp_path):
    make, keywords = UNCHANGED[name]
    model = trained(make(**keywords))
    agents = [fantan.agent_from_model(one) for one in (model, reloaded(model, tmp_path))]
    without_last_input = reloaded(model, tmp_path, env=make(**keywords))
    with pytest.raises(fantan.InputError, match="pass unchanged_inputs=True"):
        fantan.agent_from_model(without_last_input)
    agents.append(fantan.agent_from_model(without_last_input, unchanged_inputs=True))
    model.env.reset()  # as an evaluation would
    agents.append(fantan.agent_from_model(reloaded(model, tmp_path)))

    batch = fantan.make_batch("no_queens", 30, seed=1, history=True)
    batch.reset()
    turn = [batch.step(batch.random_actions()) for _ in range(12)][-1]
    space = model.observation_space
    seen = {key: getattr(turn, key) for key in space} if space.shape is None else turn.observation
    wanted = model.predict(seen, deterministic=True, action_masks=turn.action_mask)[0].tolist()
    for agent in agents:
        assert [agent.act(batch.view(table)) for table in range(30)] == wanted


def test_a_history_model_gets_its_history_in_a_match_and_under_rules_with_another_length():
    agent = fantan.agent_from_model(trained(tables("femkamp", history=True)))

    class MoveByMove:
        def act(self, view):
            return agent.act(view)

    margins = [
        fantan.match(one, "heuristic", "no_queens", deals=2, seed=0, strict=True).margin
        for one in (agent, MoveByMove())
    ]
    assert margins[0] == margins[1]
    short = fantan.agent_from_model(trained(tables(history=True)))
    with pytest.raises(fantan.InputError, match="at most 52 moves"):
        short.act_batch(np.zeros((1, 755), np.int8), np.ones((1, 53)), np.zeros((1, 208, 3), np.int8))


def test_a_loaded_model_that_learns_on_is_checked_against_its_new_environment(tmp_path):
    model = reloaded(trained(tables()), tmp_path, env=tables("grand")).learn(10)
    assert fantan.agent_from_model(model).network.kind == "mlp-v1"


def test_a_model_is_an_agent_in_the_middle_of_its_training():
    class Snapshots(BaseCallback):
        def _on_step(self):
            agents.append(fantan.agent_from_model(self.model))
            return True

    agents = []
    trained(tables("fan_tan", free_passes=10), callback=Snapshots())
    assert len(agents) == 10


def test_a_tensor_is_an_action_and_a_time_limit_is_reported_as_one():
    env, seat = tables(max_episode_steps=1, on_illegal="raise"), single(on_illegal="raise")
    env.reset()
    actions = pick_each(env.action_masks(), np.random.default_rng(0))
    _, _, dones, infos = env.step(torch.tensor(actions)[:, None])
    assert dones.all() and all(info["TimeLimit.truncated"] for info in infos)
    assert not seat.step(torch.tensor([seat.reset()[1]["action_mask"].argmax()]))[2]
