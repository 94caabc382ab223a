"""What libraries ask of the one-seat forms: the mask in the observation, autoreset modes and wrappers."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers

import fantan
from tests.envs.common import pick, pick_each, plain

ID = "fantan:fantan/fan_tan-v0"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("keywords", [{}, {"history": True, "dtype": "float32"}], ids=str)
def test_a_dict_observation_has_the_mask_which_is_never_empty(keywords):
    env, flat = gymnasium.make(ID, observation="dict", **keywords), gymnasium.make(ID)
    check_env(env, skip_render_check=True, skip_close_check=True)
    (seen, info), (vector, _), is_over = env.reset(seed=1), flat.reset(seed=1), False
    while not is_over:
        action = pick(seen["action_mask"], np.random.default_rng(1))
        (seen, _, is_over, _, info), vector = env.step(action), flat.step(action)[0]
        assert seen in env.observation_space and np.array_equal(seen["observation"], vector)
        assert plain(seen["action_mask"]) == plain(info["action_mask"])
    assert seen["action_mask"].nonzero()[0].tolist() == [fantan.PASS]


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("limit", [None, 5])
def test_each_autoreset_mode_steps_as_gymnasiums_own_vector_environment(mode, limit):
    keywords = {"observation": "dict", "history": True, "reward": "margin", "max_episode_steps": limit}
    ours = gymnasium.make_vec(ID, 3, autoreset_mode=mode, **keywords)
    theirs = gymnasium.make_vec(ID, 1, "sync", {"autoreset_mode": mode}, **keywords)
    assert ours.autoreset_mode is ours.metadata["autoreset_mode"] is mode
    seen, rng, games = ours.reset(seed=1)[0], np.random.default_rng(1), 0
    theirs.reset(seed=1)
    for turn in range(60):
        actions = pick_each(seen["action_mask"], rng)
        actions[0] = -1 if turn % 23 == 22 else actions[0]
        (seen, *flags, info), (wanted, *wanted_flags, wanted_info) = (
            ours.step(actions),
            theirs.step(actions[:1]),
        )
        assert [part[0] for part in flags] == [part[0] for part in wanted_flags]
        if "final_obs" in wanted_info:
            assert plain(info["final_obs"][0]) == plain(wanted_info["final_obs"][0])
        if "scores" in wanted_info:
            assert plain(info["scores"][0].tolist()) == wanted_info["scores"][0].tolist()
        ended = flags[1] | flags[2]
        games += ended[0]
        if mode is AutoresetMode.DISABLED and ended.any():
            assert seen["action_mask"].any(axis=1).all()
            with pytest.raises(fantan.InputError, match="has ended"):
                ours.step(actions)
            seen, info = ours.reset(options={"reset_mask": ended})
            wanted = theirs.reset()[0] if ended[0] else wanted
        assert {name: plain(part[:1]) for name, part in seen.items()} == plain(wanted)
        assert seen in ours.observation_space and seen["action_mask"].any(axis=1).all()
        assert plain(seen["action_mask"]) == plain(info["action_mask"]) == plain(ours.action_masks())
    assert games >= 4
    assert gymnasium.make_vec(ID, 1).metadata["autoreset_mode"] is AutoresetMode.SAME_STEP


def test_the_action_at_an_ended_table_is_ignored():
    env = gymnasium.make_vec(ID, 2, autoreset_mode="NextStep", on_illegal="raise", max_episode_steps=1)
    assert env.step(env.reset(seed=0)[1]["action_mask"].argmax(axis=1))[3].all()
    _, rewards, terminated, truncated, _ = env.step([-1, 99])
    assert not (rewards.any() or terminated.any() or truncated.any())


@pytest.mark.parametrize(
    "wrap",
    [
        wrappers.NormalizeObservation,
        wrappers.NormalizeReward,
        wrappers.FlattenObservation,
        wrappers.RecordEpisodeStatistics,
        wrappers.DictInfoToList,
        lambda env: wrappers.DtypeObservation(env, np.float64),
        lambda env: wrappers.TransformObservation(env, lambda seen: seen / 2),
        lambda env: wrappers.ClipReward(env, -1, 1),
    ],
)
def test_the_wrappers_that_take_cartpole_take_next_step(wrap):
    tables = gymnasium.make_vec(ID, 2, autoreset_mode=AutoresetMode.NEXT_STEP, dtype="float32")
    env, rng = wrap(tables), np.random.default_rng(0)
    env.reset(seed=0)
    assert sum(env.step(pick_each(tables.action_masks(), rng))[2].sum() for _ in range(30)) >= 2


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: gymnasium.make_vec(ID, 2, autoreset_mode="next"), "did you mean 'NEXT_STEP'"),
        (lambda: gymnasium.make_vec(ID, 2, "sync", autoreset_mode="NextStep"), "give it in vector_kwargs"),
        (lambda: gymnasium.make_vec(ID, 2, max_episode_steps=0), "max_episode_steps must be"),
        (lambda: gymnasium.make(ID, observation="dicts"), "did you mean 'dict'"),
        (lambda: fantan.make(observation="dict"), "does not take observation"),
        (lambda: disabled().reset(options={"reset_mask": [0, 1]}), "an array of 2 bools"),
        (lambda: disabled().reset(options={"reset_mask": [True, False]}), r"call reset\(\) first"),
        (lambda: disabled().reset(seed=1, options={"reset_mask": [True, False]}), "one seed serves all"),
    ],
)
def test_a_bad_setting_is_refused(use, message):
    with pytest.raises(fantan.InputError, match=message):
        use()


def disabled():
    return gymnasium.make_vec(ID, 2, autoreset_mode=AutoresetMode.DISABLED)
