import numpy as np
import pytest

import fantan
from fantan.agents.neural.mixture import Mixture
from fantan.agents.neural.policy import PolicyAgent, load_network
from tests.common import FIXTURES


@pytest.mark.parametrize("name", ["no_queens", "femkamp", "domino_fan_tan", "ristiseiska"])
def test_a_mixture_gives_each_run_of_own_moves_the_chance_that_drawing_a_member_would(name):
    file = "policy-1-suits-v2" if name == "ristiseiska" else "policy-1-suits"
    rng, first = np.random.default_rng(0), load_network(FIXTURES / f"{file}.safetensors")[0]
    networks = [
        first.with_weights(
            {key: rng.normal(0, 0.12, it.shape).astype("f4") for key, it in first.weights.items()}
        )
        for _ in range(3)
    ]
    shares = [0.5, 0.3, 0.2]
    agents = [PolicyAgent(network, temperature=1) for network in (Mixture.of(networks, shares), *networks)]
    game, chances, round = fantan.new_game(**fantan.load_rules(name), seed=2), np.ones(4), None
    for _ in range(75):
        view = game.view(game.current_player)
        action = int(rng.choice(view.legal_actions))
        if view.round != round:
            chances, round = np.ones(4), view.round
        if view.seat == 1:
            chances *= [agent.policy(view)[action] for agent in agents]
            assert chances[0] == pytest.approx(chances[1:] @ shares, rel=1e-3, abs=0)
        game.apply(action)
        if game.is_over:
            break
    assert chances[1:].max() > 1.2 * chances[1:].min()  # or any weighting would do


def test_a_mixture_cannot_play_from_observations_alone():
    turn = fantan.make_batch("no_queens", num_envs=2).reset()
    with pytest.raises(fantan.InputError, match=r"policy\(view\)"):
        fantan.load_agent(FIXTURES / "policy-2-mixture.safetensors").act_batch(
            turn.observation, turn.action_mask
        )
