"""`nfsp` beside OpenSpiel's NFSP, by the exact NashConv of the last policy. It needs the package dm-tree.

As in OpenSpiel's examples, each seat has an agent. Like `nfsp`, it gets the observation and is spared the
forced moves, so a step is the same for both.
"""

from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
import torch
from common import mean, print_parts
from open_spiel.python.pytorch.nfsp import NFSP
from open_spiel.python.rl_environment import StepType, TimeStep

import fantan
from fantan.agents.protocol import Sight, StatedAgent, drawn_actions
from fantan.arena.exploitability import nash_conv
from fantan.configs.reading import load_rules
from fantan.engine.encoding.observation import observe_movers
from fantan.engine.game import deal_game
from fantan.engine.state import movers

GAME, STEPS, SEEDS = "exact_domino_medium", 50_000, (1, 2, 3)
# Those of OpenSpiel's example for Leduc poker.
EXAMPLE = {
    "hidden_layers_sizes": [128],
    "replay_buffer_capacity": 200_000,
    "reservoir_buffer_capacity": 2_000_000,
    "anticipatory_param": 0.1,
    "update_target_network_every": 19_200,
    "epsilon_start": 0.06,
    "epsilon_end": 0.001,
}
# The example is for twenty million games. These suit a short run; the rate beat 0.001 and 0.003.
TUNED = EXAMPLE | {
    "optimizer_str": "adam",
    "rl_learning_rate": 0.01,
    "sl_learning_rate": 0.01,
    "update_target_network_every": 100,
    "replay_buffer_capacity": 50_000,
    "learn_every": 32,
    "epsilon_decay_schedule_str": "linear",
}


class AveragePolicy(StatedAgent):
    sight = Sight.VIEW  # since each seat has a network of its own

    def __init__(self, agents):
        super().__init__(0)
        self._networks = [agent._avg_network for agent in agents]

    @torch.no_grad()
    def policy_states(self, rules, states):
        observations, masks = map(torch.from_numpy, observe_movers(states, fantan.OBSERVATION))
        by_seat = torch.stack([network(observations.float()) for network in self._networks])
        logits = by_seat[movers(states).copy(), np.arange(len(states))]
        return logits.double().masked_fill(masks == 0, -torch.inf).softmax(1).numpy()

    def act_states(self, rules, states, keys):
        return drawn_actions(self.policy_states(rules, states), keys)


def theirs(settings, seed, steps=STEPS):
    """The average policy after this many decisions of self-play."""
    torch.set_num_threads(1)
    # An agent's schedule counts only its own moves as the best response.
    settings = settings | {"epsilon_decay_duration": int(steps / 2 * settings["anticipatory_param"])}
    agents = [NFSP(seat, fantan.OBSERVATION.size, 53, seed=10 * seed + seat, **settings) for seat in (0, 1)]
    rules, rng = load_rules(GAME), np.random.default_rng(seed)
    while steps > 0:
        game = deal_game(rules, int(rng.integers(2**62)))
        while not game.is_over:
            action, *others = game.legal_actions()
            if others:
                steps -= 1
                action = agents[game.current_player].step(_time_step(game)).action
            game.apply(int(action))
        for agent in agents:
            agent.step(_time_step(game))
    return AveragePolicy(agents)


def _time_step(game):
    views, (first, second) = [game.view(seat) for seat in (0, 1)], game.scores
    observations = {
        "info_state": [view.observation().astype(np.float32) for view in views],
        "legal_actions": [list(view.legal_actions) for view in views],
        "current_player": game.current_player,
    }
    if game.is_over:
        return TimeStep(observations, [second - first, first - second], [0, 0], StepType.LAST)
    return TimeStep(observations, [0, 0], [1, 1], StepType.MID)


def ours(seed, steps=STEPS):
    config = {"game": GAME, "algorithm": "nfsp", "steps": steps, "seed": seed, "threads": 1}
    with TemporaryDirectory() as folder:
        return fantan.load_agent(fantan.train(config | {"evaluations": 1, "evaluation_deals": 2}, folder))


def rows():
    learners = {
        "`nfsp`": ours,
        "OpenSpiel's, tuned": partial(theirs, TUNED),
        "OpenSpiel's, as in its example": partial(theirs, EXAMPLE),
    }
    for name, learn in learners.items():
        yield name, mean([nash_conv(learn(seed), GAME).nash_conv for seed in SEEDS], ".2f")


if __name__ == "__main__":
    print_parts({"nfsp": (("Learner", "NashConv"), rows)})
