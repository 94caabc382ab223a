import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import cfr, exploitability
from open_spiel.python.policy import UniformRandomPolicy

import fantan
from fantan.agents.openspiel import as_agent, as_policy
from fantan.arena.exploitability import nash_conv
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


class Reader:
    """Keeps what it is shown."""

    def __init__(self, read):
        self.read, self.seen = read, []

    def action_probabilities(self, state):
        self.seen.append(self.read(state))
        return {state.legal_actions()[0]: 1.0}


def choices(game):
    return [state for state in turns(game) if len(state.legal_actions()) > 1]


@pytest.mark.parametrize("name", ["no_queens", "domino", "ristiseiska"])
def test_a_policy_is_asked_about_the_same_information_state_with_other_hidden_cards(name):
    def known(state):
        return state.information_state_string(), state.information_state_tensor(), state.legal_actions()

    game, reader = load_game(name), Reader(lambda state: state)
    states = choices(game)[::3]
    for state in states:
        as_agent(game, reader).act(state.view(state.current_player()))
    assert list(map(known, reader.seen)) == list(map(known, states))
    assert str(reader.seen[0]) != str(states[0])


def test_later_rounds_have_their_observations_and_no_information_state():
    game = load_game("femkamp")
    state, reader = choices(game)[-1], Reader(lambda state: state.observation_tensor())
    view = state.view(state.current_player())
    as_agent(game, reader).act(view)
    assert view.round_index and reader.seen == [state.observation_tensor()]
    with pytest.raises(InputError, match="only the round in play"):
        as_agent(game, Reader(lambda state: state.information_state_string())).act(view)


@pytest.mark.slow
def test_a_policy_from_cfr_enters_a_match_and_keeps_its_nash_conv():
    rules = {"players": 2, "suits": 1, "ranks": 5, "free_passes": 1}
    game = load_game("sjuan", **rules)
    solver = cfr.CFRSolver(game)
    for _ in range(5):
        solver.evaluate_and_update_policy()
    agent, wanted = (
        as_agent(game, solver.average_policy()),
        exploitability.nash_conv(game, solver.average_policy()),
    )
    assert nash_conv(agent, "sjuan", **rules).nash_conv == pytest.approx(wanted) and wanted > 0
    first, again = (
        fantan.match(agent, "random", game.rules, deals=60, seed=1, strict=True) for _ in range(2)
    )
    assert first.margin == again.margin > 0


def test_a_wrong_policy_or_game_is_explained():
    game = load_game("no_queens")
    view = choices(game)[0].view(choices(game)[0].current_player())
    assert as_agent(game, UniformRandomPolicy(game)).policy(view).max() == pytest.approx(1 / 13)
    with pytest.raises(InputError, match="load_game"):
        as_agent(pyspiel.load_game("kuhn_poker"), UniformRandomPolicy(game))
    with pytest.raises(InputError, match="action_probabilities"):
        as_agent(game, "heuristic")
    with pytest.raises(InputError, match="only by the rules"):
        fantan.match(as_agent(game, UniformRandomPolicy(game)), "random", "grand", deals=2)
    illegal = Reader(None)
    illegal.action_probabilities = lambda state: {52: 1.0}
    with pytest.raises(InputError, match="legal actions"):
        as_agent(game, illegal).act(view)
