import numpy as np
import pytest

import fantan
from fantan.agents.protocol import Sight
from fantan.arena.exact.tree import build_tree
from fantan.arena.exact.walk import _observation_key
from fantan.engine.encoding.layout import OBSERVATION_V1
from fantan.engine.encoding.observation import observe_movers
from fantan.engine.game import mover_view
from fantan.engine.rules import Rules
from fantan.engine.view import known_state
from tests.common import HEARTS, RISTISEISKA, play_randomly, rules_id


def shown(state):
    return np.hstack(observe_movers(state[None], OBSERVATION_V1)).tobytes()


@pytest.mark.parametrize("rules", [HEARTS, RISTISEISKA, Rules("domino", scoring="pot")], ids=rules_id)
def test_each_word_that_changes_an_observation_changes_its_key(rules):
    game, rng, states = fantan.new_game(**rules, seed=1), np.random.default_rng(1), []
    while not game.is_over:
        states.append(known_state(game.view(game.current_player)))
        play_randomly(game, rng, 1)
    base = states[len(states) // 2 + 1]
    for word, values in enumerate(np.transpose(states)):
        for value in np.unique(values):
            changed = base.copy()
            changed[word] = value
            with np.errstate(over="ignore"):
                assert shown(changed) == shown(base) or _observation_key(changed) != _observation_key(base)


@pytest.mark.parametrize(
    "rules",
    [
        Rules("fan_tan", 2, suits=1, ranks=5, stuck="ask"),
        Rules("domino", suits=1, ranks=5, hand_size=1),
        Rules("tricks", 3, suits=2, ranks=3, card_points={"H": 1}, opening="KH", sweep="zero"),
    ],
    ids=rules_id,
)
def test_an_agent_is_asked_about_states_that_are_concealed_as_a_game_s(rules):
    asked = []
    build_tree(rules, Sight.VIEW, lambda states: asked.extend(states.copy()))
    assert asked and all(np.array_equal(known_state(mover_view(rules, state)), state) for state in asked)
