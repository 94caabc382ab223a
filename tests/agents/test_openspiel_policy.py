import numpy as np
import pytest

import fantan
from fantan.agents.openspiel import as_policy
from fantan.envs.openspiel.game import load_game
from fantan.support.errors import InputError
from tests.envs.openspiel.test_game import random_states


def turns(game):
    return [state for state in random_states(game, np.random.default_rng(0)) if state.current_player() >= 0]


@pytest.mark.parametrize("name", ["random", "heuristic", "pimc:worlds=4", "ismcts"])
@pytest.mark.parametrize("game_name", ["no_queens", "domino"])
def test_any_agent_gives_one_distribution_for_each_information_state(name, game_name):
    game = load_game(game_name)
    policy, rng = as_policy(game, name, seed=1), np.random.default_rng(1)
    for state in turns(game)[::5]:
        chances = policy.action_probabilities(state)
        assert list(chances) == state.legal_actions()
        assert sum(chances.values()) == pytest.approx(1)
        assert policy(state.resample_from_infostate(state.current_player(), rng.random)) == chances
        assert chances[policy.sample_action(state)] > 0


@pytest.mark.parametrize("name", ["femkamp", "hearts", "ristiseiska"])
def test_the_policy_plays_as_the_agent_does(name):
    game, agent = load_game(name), fantan.load_agent("heuristic")
    policy = as_policy(game, agent)
    for state in turns(game):
        assert policy(state)[agent.act(state.view(state.current_player()))] == 1


def test_bad_input_is_explained():
    game = load_game("grand")
    with pytest.raises(InputError, match="load_game"):
        as_policy(fantan.new_game("grand"), "random")
    with pytest.raises(InputError, match="stuck=ask"):
        as_policy(load_game("ristiseiska"), "champion-v1")
    state = turns(game)[0]
    with pytest.raises(InputError, match="to move"):
        as_policy(game, "random")(state, (state.current_player() + 1) % 4)
