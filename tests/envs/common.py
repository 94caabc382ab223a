"""What the tests of the environments share."""

import pickle

import numpy as np
import pytest

from fantan import Rules
from tests.common import RULE_SETS, V1_RULE_SETS, rules_id

REWARDS = ("points", "margin", "win")
# Every move of every game is forced, whoever holds the three cards.
NO_CHOICES = Rules("fan_tan", 3, suits=1, ranks=3)

ALL_RULE_SETS = [*RULE_SETS, *V1_RULE_SETS]
every_rule_set = pytest.mark.parametrize("rules", ALL_RULE_SETS, ids=rules_id)


def results(reward, scores, winners):
    """What each seat's rewards must add up to."""
    seats = range(len(scores))
    if reward == "win":
        return [(seat in winners) / len(winners) for seat in seats]
    if reward == "margin":
        return [np.mean(np.delete(scores, seat)) - scores[seat] for seat in seats]
    return [-score for score in scores]


def pick(mask, rng):
    legal = mask.nonzero()[0]
    return legal[int(rng.random() * len(legal))]


def pick_each(masks, rng):
    return (masks * (1 + rng.random(masks.shape))).argmax(axis=1)


def an_illegal_action(mask):
    return int(np.argmin(mask))


def play(env, rng, moves=2**63):
    """Play an AEC environment at random. Returns what `last()` paid each seat."""
    paid = dict.fromkeys(env.possible_agents, 0.0)
    for agent in env.agent_iter(moves):
        seen, reward, terminated, _, _ = env.last()
        paid[agent] += reward
        env.step(None if terminated else pick(seen["action_mask"], rng))
    return list(paid.values())


def deals_and_moves(game):
    rounds = game.record()["rounds"]
    deals = [{part: entry[part] for part in ("dealer", "hands", "stock")} for entry in rounds]
    return deals, [move for entry in rounds for move in entry["moves"]]


def plain(value):
    """Nested arrays as values that compare with ==, their types included."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, [*map(plain, value)] if value.dtype == object else value.tobytes()
    if isinstance(value, dict):
        return {key: plain(part) for key, part in value.items()}
    return [plain(part) for part in value] if isinstance(value, list | tuple) else value


def from_shared_memory(env):
    """A copy unpickled from read-only memory, as Ray does it, and that memory."""
    buffers = []
    pickled = pickle.dumps(env, 5, buffer_callback=buffers.append)
    memory = [bytes(buffer) for buffer in buffers]
    return pickle.loads(pickled, buffers=memory), memory


def scribble(value):
    """Overwrite every array in something that an environment returned."""
    if isinstance(value, np.ndarray) and value.dtype != object:
        value[...] = 1
    elif isinstance(value, dict | list | tuple | np.ndarray):
        for part in value.values() if isinstance(value, dict) else value:
            scribble(part)
