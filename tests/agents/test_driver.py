"""However an agent is written, every part of the package asks it in the same way."""

import functools

import gymnasium
import numpy as np
import pytest

import fantan
from fantan.agents.baselines import HeuristicAgent
from fantan.agents.champion_v1 import Champion
from fantan.agents.driver import driver_for
from fantan.agents.openspiel import as_policy
from fantan.arena.exploitability import nash_conv
from fantan.engine.view import known_state
from fantan.envs.openspiel import load_game

TINY = {"game": "fan_tan", "players": 2, "suits": 1, "ranks": 7}


class Highest:
    def act(self, view):
        return view.legal_actions[-1]


class Overriding(HeuristicAgent):
    def act(self, view):
        return view.legal_actions[-1]


class Wrapped(HeuristicAgent):
    @functools.wraps(HeuristicAgent.act)
    def act(self, view):
        return view.legal_actions[-1]


class WrappedBatch(Champion):
    @functools.wraps(Champion.act_batch)
    def act_batch(self, observations, action_masks):
        return 52 - action_masks[:, ::-1].argmax(axis=1)


class Proxy:
    """It hands on all but `act` to the champion."""

    act = Highest.act

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(Champion(), name)


def patched():
    agent = fantan.load_agent("heuristic")
    agent.act = Highest().act
    return agent


def lowest_cards_against(opponent, seed=1, env=None):
    env = env or gymnasium.make("fantan/no_tricks-v0", opponents=opponent)
    _, info = env.reset(seed=seed)
    while "scores" not in info:
        *_, info = env.step(info["action_mask"].argmax())
    return env.unwrapped.game.record()


def in_training(agent):
    batch = fantan.make_batch("no_tricks", 8, seed=0)
    batch.reset()
    states = np.array([known_state(batch.view(table)) for table in range(8)])
    agent = agent() if isinstance(agent, type) else agent
    return driver_for(agent, forgetful=True, blamed=True).moves(batch.rules, states, np.arange(8)).tolist()


def in_openspiel(agent):
    game = load_game("no_tricks")
    state = game.new_initial_state()
    while state.is_chance_node():
        state.apply_action(state.chance_outcomes()[-1][0])
    return as_policy(game, agent).action_probabilities(state)


ASKERS = {
    "match": lambda agent: fantan.match(agent, "random", "no_tricks", deals=5, seed=0).margin,
    "gymnasium": lowest_cards_against,
    "vector": lambda agent: fantan.make_vec_env("no_tricks", 8, seed=0, opponents=agent).reset().tolist(),
    "training": in_training,
    "openspiel": in_openspiel,
    "nash_conv": lambda agent: nash_conv(agent, **TINY).nash_conv,
}


@pytest.mark.parametrize("ask", ASKERS.values(), ids=ASKERS)
def test_the_users_own_method_is_what_plays(ask):
    wanted = ask(Highest())
    assert wanted != ask(HeuristicAgent())
    for agent in (Highest, Overriding, Wrapped, Wrapped(), WrappedBatch, Proxy, patched()):
        assert ask(agent) == wanted, agent


class Warm(Champion):
    def __init__(self):
        super().__init__(temperature=2)

    def act_batch(self, observations, action_masks):
        return super().act_batch(observations, action_masks)


def test_a_seed_decides_the_draws_of_a_subclass_with_its_own_batches():
    env = gymnasium.make("fantan/no_tricks-v0", opponents=Warm())
    first = lowest_cards_against(None, env=env)
    assert lowest_cards_against(None, env=env) == lowest_cards_against(Warm) == first
    assert in_training(Warm()) == in_training(Warm())


class FromHistory:
    """It plays the legal card that the number of moves so far points to."""

    def act(self, view):
        made = (view.ordered_history()[:, 1] >= 0).sum()
        assert made == len(view.history)
        return view.legal_actions[made % len(view.legal_actions)]


class FromHistoryInBatches(Champion):
    def act_batch(self, observations, action_masks, history):
        made = (history[:, :, 1] >= 0).sum(axis=1)
        return [mask.nonzero()[0][count % mask.sum()] for mask, count in zip(action_masks, made, strict=True)]


@pytest.mark.parametrize("ask", ASKERS.values(), ids=ASKERS)
def test_act_batch_gets_the_history_if_it_has_that_parameter(ask):
    assert ask(FromHistoryInBatches) == ask(FromHistory) != ask(Champion)


def test_a_views_ordered_history_is_the_environments():
    env = fantan.make("domino_fan_tan", history=True)
    env.reset(seed=1)
    for _ in range(20):
        env.step(env.last()[0]["action_mask"].argmax())
    for seat, agent in enumerate(env.agents):
        history = env.game.view(seat).ordered_history()
        assert history.tolist() == env.observe(agent)["history"].tolist() and (history[:, 2] >= 0).any()


@pytest.mark.parametrize(
    ("game", "asked", "size"), [("grand", None, 755), ("grand", "v1", 960), ("hearts", None, 960)]
)
def test_act_batch_gets_the_layout_that_it_asks_for_or_the_oldest_that_will_do(game, asked, size):
    sizes = set()

    class Measuring(Highest):
        observation_layout = asked

        def act_batch(self, observations, action_masks):
            sizes.add(observations.shape[1])
            return action_masks.argmax(axis=1)

    fantan.match(Measuring(), "random", game=game, deals=1, strict=True)
    assert sizes == {size}
