"""`champion_search-v1`: the likeliest moves of `champion-v1`, tried on deals that explain the play."""

from functools import cache

import numpy as np

from fantan.agents.champion_v1 import LIMIT, STAND_IN, champion_network, warn_if_untrained
from fantan.agents.coverage import Limit, Limited
from fantan.agents.neural.policy import load_network
from fantan.agents.protocol import Actions, BatchedAgent, Keys
from fantan.agents.search.model_rollouts import try_actions
from fantan.agents.search.models import Model, NetworkModel
from fantan.agents.search.opponent_model import likely_worlds
from fantan.agents.search.racing import MOST_WORLDS, candidates, race
from fantan.agents.search.rollouts import MAX_BUDGET
from fantan.engine.cards import Action
from fantan.engine.rng import Key
from fantan.engine.rules import Rules
from fantan.engine.state import State, States
from fantan.support.arrays import Floats
from fantan.support.arrays import Floats32 as Logits
from fantan.support.parsing import whole_number

_MOST_CANDIDATES = 4
_WIDEST_GAP = 6.0  # in logits, below the champion's own move
_INFERENCE_SHARE = 0.2  # of the effort
_DOUBT, _DOUBT_PER_LOGIT = 0.01, 0.025  # the lead a rival needs, in standard deviations of the rollouts


class ChampionSearch(BatchedAgent, Limited):
    """Overrules the champion where rollouts on likely deals show that another of its moves does better.

    `effort` is about the most positions that a network is asked about for one move. The first batch of
    rollouts always runs, and at the start of a round it takes some 4,000.
    """

    def __init__(self, seed: int | None = None, effort: int | str = 10_000) -> None:
        super().__init__(seed)
        self.effort = whole_number(effort, "effort", 1, MAX_BUDGET)
        self.model = _stand_in()

    @property
    def limit(self) -> Limit:
        return LIMIT

    def act_states(self, rules: Rules, states: States, keys: Keys) -> Actions:
        warn_if_untrained(rules)
        logits = champion_network().state_logits(states)
        tables = zip(states, logits, keys.tolist(), strict=True)
        return np.array([self._search(rules, *table) for table in tables])

    def _search(self, rules: Rules, known: State, logits: Logits, key: Key) -> Action:
        actions = candidates(known, logits)[:_MOST_CANDIDATES]
        actions = actions[logits[actions] > logits[actions[0]] - _WIDEST_GAP]
        return best_candidate(self.model, rules, known, logits, actions, key, self.effort)


def best_candidate(
    model: Model, rules: Rules, known: State, logits: Logits, actions: Actions, key: Key, effort: int
) -> Action:
    """The first of the actions, unless another does better by enough to outweigh its lower logit."""
    if len(actions) == 1:
        return int(actions[0])
    spent = int(_INFERENCE_SHARE * effort)
    pool, drawn = likely_worlds(model, rules, known, key, MOST_WORLDS, spent)
    gaps = np.minimum(logits[actions[0]] - logits[actions[1:]], _WIDEST_GAP)
    doubts = np.append(0, _DOUBT + _DOUBT_PER_LOGIT * gaps)

    def rollouts(worlds: slice, running: Actions) -> tuple[Floats, int]:
        distinct, repeats = np.unique(drawn[worlds], return_inverse=True)
        margins, cost = try_actions(model, pool[distinct], running)
        return margins[repeats], cost

    return race(rollouts, actions, lambda worlds: doubts, effort - spent)


@cache
def _stand_in() -> Model:
    return NetworkModel(load_network(STAND_IN)[0])
