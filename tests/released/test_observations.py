"""What the `-v0` environments give for a seed never changes."""

import gymnasium
import numpy as np
import pytest

import fantan
from tests.released.cases import RULES, USUAL, Batched, Seeded, pick, pick_each
from tests.released.pins import Digest, Pins

PINS = Pins("observations")
# Between them: the defaults, and each setting that changes what a step gives.
SETTINGS = {
    "plain": {},
    "margin, history": {"reward": "margin", "history": True},
    "win, history, skip_forced": {"reward": "win", "history": True, "skip_forced": True},
    "skip_forced": {"skip_forced": True},
}
OPPONENTS = {
    "heuristic": lambda others: "heuristic-v1",
    "random": lambda others: "random-v1",
    "list": lambda others: ["random-v1", Seeded(), "heuristic-v1", Batched(), *["random-v1"] * 3][:others],
    "act": lambda others: Seeded(),
    "act_batch": lambda others: Batched(),
}
ONE_SEAT_RULES = [
    *USUAL,
    "fan_tan-2-suits=2-ranks=5",
    "sjuan-7-scoring=points-opening=7S-free_passes=3",
    "femkamp-4-order-tie=replay",
]


def arrays(seen):
    if not isinstance(seen, dict):
        return [seen]
    return [seen[key] for key in ("observation", "action_mask", "history") if key in seen]


def through_aec(rules, settings):
    env, digest = fantan.make(**rules, **settings), Digest()
    for seed in (11, None):  # the second is the seed's next game
        env.reset(seed=seed)
        for turn, agent in enumerate(env.agent_iter()):
            seen, reward, terminated, truncated, _ = env.last()
            waiting = env.observe(env.agents[turn % len(env.agents)])
            digest.add(agent, *arrays(seen), *arrays(waiting), env.state())
            digest.add(np.array([reward], float), [terminated, truncated])
            env.step(None if terminated else pick(np.flatnonzero(seen["action_mask"]), turn))
    return str(digest)


def through_batch(rules, settings):
    batch, digest = fantan.make_batch(**rules, num_envs=3, seed=12, **settings), Digest()
    step, ended, turn = batch.reset(), 0, 0
    while ended < 4:  # so that some table plays a second game out
        turn += 1
        digest.add(step.observation, step.action_mask, step.current_player, step.history, batch.state())
        step = batch.step(batch.random_actions() if turn % 2 else pick_each(step.action_mask, turn))
        digest.add(step.rewards, step.terminated, step.scores)
        ended += step.terminated.sum()
    return str(digest)


def through_one_seat(game, keywords):
    env, digest = gymnasium.make(f"fantan/{game}-v0", **keywords), Digest()
    for seed in (13, None):
        seen, info = env.reset(seed=seed)
        terminated, turn = False, 0
        while not terminated:
            turn += 1
            digest.add(*arrays(seen), info["action_mask"], info["seat"], env.unwrapped.state())
            seen, reward, terminated, truncated, info = env.step(
                pick(np.flatnonzero(info["action_mask"]), turn)
            )
            digest.add(np.array([reward], float), truncated)
        digest.add(*arrays(seen), list(info["scores"]), info["forfeit"])
    return str(digest)


def through_vector(game, keywords):
    envs, digest = gymnasium.make_vec(f"fantan/{game}-v0", num_envs=2, **keywords), Digest()
    seen, info = envs.reset(seed=14)
    ended = turn = 0
    while ended < 3:
        turn += 1
        digest.add(*arrays(seen), info["action_mask"], info["seat"], envs.state())
        seen, rewards, terminated, truncated, info = envs.step(pick_each(info["action_mask"], turn))
        digest.add(rewards, terminated, truncated)
        for table in np.flatnonzero(terminated):
            digest.add(*arrays(info["final_obs"][table]), list(info["final_info"]["scores"][table]))
            ended += 1
    return str(digest)


@pytest.mark.parametrize("name", RULES)
@pytest.mark.parametrize("form", [through_aec, through_batch])
@pytest.mark.slow
def test_every_seat(form, name):
    digests = {label: form(RULES[name], settings) for label, settings in SETTINGS.items()}
    PINS.check(f"{name} {form.__name__}", digests)


@pytest.mark.parametrize("name", ONE_SEAT_RULES)
@pytest.mark.parametrize("form", [through_one_seat, through_vector])
@pytest.mark.slow
def test_one_seat(form, name):
    rules = dict(RULES[name])
    game = rules.pop("game")
    skipping = {"skip_forced": True, "history": True, "reward": "margin", "seat": 1}
    digests = {
        label: [
            form(game, rules | more | {"opponents": field(rules["players"] - 1)}) for more in ({}, skipping)
        ]
        for label, field in OPPONENTS.items()
    }
    PINS.check(f"{name} {form.__name__}", digests)
