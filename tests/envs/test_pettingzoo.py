"""PettingZoo's own checks and conventions."""

import pickle
from functools import partial
from importlib import import_module

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, render_test, seed_test
from pettingzoo.utils import turn_based_aec_to_parallel

import fantan
from tests.envs.common import every_rule_set, pick, plain, play

# PettingZoo says this of every environment with a mask, its own aside, which it lists by name.
pytestmark = pytest.mark.filterwarnings(
    "error",
    "ignore:Observation is not a NumPy array",
    "ignore:Observation space for each agent probably should be",
)


@every_rule_set
def test_api(rules):
    api_test(fantan.make(**rules), num_cycles=20)


@pytest.mark.parametrize("game", ["fan_tan", "femkamp", "domino_fan_tan", "hearts", "ristiseiska"])
@pytest.mark.parametrize(
    "keywords",
    [
        {"reward": "margin", "skip_forced": True},
        {"reward": "win", "history": True},
        {"on_illegal": "forfeit"},
    ],
    ids=str,
)
def test_api_to_the_end_of_a_game(game, keywords):
    api_test(fantan.make(game, **keywords), num_cycles=100)


@pytest.mark.parametrize("game", [*fantan.GAMES, "hearts", "ristiseiska"])
def test_seeding(game):
    seed_test(partial(fantan.make, game), num_cycles=60)


@pytest.mark.parametrize("game", ["no_queens", "domino_fan_tan"])
def test_rendering(game):
    render_test(partial(fantan.make, game))


@pytest.mark.parametrize("game", fantan.GAMES)
def test_every_way_to_make_a_game_gives_the_same(game):
    module = import_module(f"fantan.envs.{game}_v0")
    assert module is getattr(fantan.envs, f"{game}_v0")
    makers = [
        partial(fantan.make, game),
        partial(pettingzoo.make, "aec", f"fantan/{game}-v0"),
        module.env,
        module.raw_env,
        pickle.loads(pickle.dumps(module.env)),  # as a worker process receives it
    ]
    players, played = 2 if game == "domino_fan_tan" else 3, []
    for make in makers:
        env = pickle.loads(pickle.dumps(make(players=players, reward="margin")))
        env.reset(seed=1)
        played.append((play(env, np.random.default_rng(0)), env.unwrapped.game.record()))
        assert str(env) == f"{game}_v0"
        assert env.possible_agents == [f"player_{seat}" for seat in range(players)]
    assert played == played[:1] * len(makers)


def test_the_turn_based_parallel_wrapper_plays_a_game():
    env, rng = turn_based_aec_to_parallel(fantan.make("no_tricks")), np.random.default_rng(0)
    seen, _ = env.reset(seed=0)
    total = 0
    for _ in range(52):
        mover = env.aec_env.agent_selection
        seen, rewards, *_ = env.step({mover: pick(seen[mover]["action_mask"], rng)})
        total += sum(rewards.values())
    assert total == -13


def test_one_space_serves_every_game_and_is_the_same_object_at_each_call():
    envs = [fantan.make(game) for game in fantan.GAMES] + [fantan.make("sjuan", 8)]
    for env in envs:
        assert env.observation_space("player_1") is env.observation_space("player_1")
        assert env.observation_space("player_1") == envs[0].observation_space("player_0")


def test_agent_iter_stops_at_its_limit_and_last_can_leave_the_observation_out():
    env = fantan.make()
    env.reset(seed=0)
    assert list(env.agent_iter(3)) == [env.agent_selection] * 3
    assert plain(env.last(observe=False)) == [None, 0.0, False, False, {}]
