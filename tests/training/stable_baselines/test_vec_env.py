"""A user's own Stable-Baselines3 code on our environments."""

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import VecNormalize

import fantan
from fantan.engine.encoding.layout import beyond_v0
from tests.common import play_randomly
from tests.envs.common import every_rule_set, pick_each, plain

SHORT = {"n_steps": 16, "batch_size": 32, "n_epochs": 1, "seed": 0}


@pytest.mark.filterwarnings("error")
@every_rule_set
def test_stable_baselines_checks(rules):
    options, version = dict(rules), "v1" if beyond_v0(rules) else "v0"
    check_env(gymnasium.make(f"fantan:fantan/{options.pop('game')}-{version}", **options))


@pytest.mark.parametrize(("cost", "share"), [(-5, 1), (5, 0)])
def test_five_lines_learn_to_pass_exactly_when_it_pays_and_give_an_agent_and_a_policy_file(
    cost, share, tmp_path
):
    rules = {"game": "fan_tan", "free_passes": 10, "points": {"pass": cost}}
    env = fantan.make_vec_env(num_envs=64, opponents="random", **rules)
    model = MaskablePPO("MlpPolicy", env, 2e-3, n_steps=16, batch_size=256, n_epochs=2, gamma=0.5, seed=0)
    model.learn(3_000)
    agent = fantan.agent_from_model(model)
    path = fantan.save_policy(model, tmp_path / "policy.safetensors")

    games = [
        play_randomly(fantan.new_game(**rules, seed=n), np.random.default_rng(n), 12) for n in range(100)
    ]
    views = [game.view(game.current_player) for game in games if len(game.legal_actions()) > 1]
    actions = list(map(agent.act, views))
    assert actions.count(fantan.PASS) / len(views) == pytest.approx(share, abs=0.05)
    assert list(map(fantan.load_agent(path).act, views)) == actions


@pytest.mark.parametrize(
    ("policy", "make"),
    [
        ("MlpPolicy", lambda **rules: gymnasium.make("fantan:fantan/no_tricks-v0", **rules)),
        (
            "MlpPolicy",
            lambda **rules: VecNormalize(fantan.make_vec_env("no_tricks", 2, **rules), norm_obs=False),
        ),
        ("MultiInputPolicy", lambda **rules: fantan.make_vec_env("no_tricks", 2, history=True, **rules)),
    ],
    ids=["gymnasium", "wrapped", "history"],
)
def test_maskable_ppo_finds_the_masks_and_logs_the_episodes(policy, make):
    model = MaskablePPO(policy, make(on_illegal="raise"), **SHORT | {"batch_size": 16}).learn(32)
    assert [episode["l"] for episode in model.ep_info_buffer] == [13, 13]
    returns, lengths = evaluate_policy(model, model.get_env(), 2, return_episode_rewards=True)
    assert lengths == [13, 13] and all(-13 <= total <= 0 for total in returns)


def test_normalised_observations_keep_their_fractions_by_default():
    env = VecNormalize(fantan.make_vec_env("no_tricks", 2))
    learned_from = MaskablePPO("MlpPolicy", env, **SHORT).learn(32).rollout_buffer.observations
    assert (learned_from % 1).any()


def test_it_plays_the_games_of_gymnasiums_batched_form_and_returns_fresh_arrays():
    keywords = {"players": 3, "opponents": "random", "reward": "margin"}
    env = fantan.make_vec_env("fan_tan", 4, seed=1, **keywords)
    twin = gymnasium.make_vec("fantan:fantan/fan_tan-v0", 4, dtype="float32", **keywords)
    ours, theirs = [env.reset()], [twin.reset(seed=1)[0]]
    rng, totals, endings = np.random.default_rng(1), np.zeros(4), 0
    for _ in range(50):
        assert plain(get_action_masks(env)) == plain(twin.action_masks())
        assert plain(env.state()) == plain(twin.state())
        actions = pick_each(twin.action_masks(), rng)
        seen, rewards, dones, infos = env.step(actions)
        twin_seen, twin_rewards, terminated, _, twin_info = twin.step(actions)
        ours.append([seen, rewards, dones])
        theirs.append([twin_seen.copy(), np.float32(twin_rewards), terminated.copy()])
        totals += rewards
        for table in dones.nonzero()[0]:
            assert plain(infos[table]["terminal_observation"]) == plain(twin_info["final_obs"][table])
            assert infos[table]["episode"]["r"] == totals[table]
            totals[table] = 0
            endings += 1
    assert plain(ours) == plain(theirs) and endings > 4


def test_a_stored_seed_serves_the_next_reset_alone():
    env = fantan.make_vec_env(num_envs=4)
    env.seed(5)
    first, second = env.reset(), env.reset()
    env.seed(5)
    assert plain(env.reset()) == plain(first) != plain(second)


def test_attributes_and_methods_answer_as_a_vec_envs_should():
    env = fantan.make_vec_env("grand", 3, render_mode="ansi")
    env.reset()
    assert is_masking_supported(env) and not env.has_attr("anything")
    assert env.get_attr("rules", [0, 2]) == [fantan.Rules("grand")] * 2
    assert plain(env.env_method("action_masks", indices=2)) == [plain(env.action_masks()[2])]
    assert [text.splitlines()[0] for text in env.env_method("render")] == ["Grand"] * 3
    for use in (lambda: env.env_method("anything"), lambda: env.set_attr("reward", "win")):
        with pytest.raises(AttributeError):
            use()
    env.set_options({"deals": []})
    with pytest.raises(fantan.InputError, match="takes no deals"):
        env.reset()
