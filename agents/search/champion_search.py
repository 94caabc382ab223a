"""`champion_search`: the champion's likeliest moves, tried on deals that explain the others' play."""

from functools import cache

import numpy as np

from fantan.agents.champion import LIMIT, STAND_IN, champion_network, warn_if_untrained
from fantan.agents.coverage import Limit, Limited
from fantan.agents.neural.policy import load_network, mover_logits
from fantan.agents.protocol import Actions, BatchedAgent, Keys
from fantan.agents.search.model_rollouts import try_actions
from fantan.agents.search.models import Model, NetworkModel
from fantan.agents.search.opponent_model import likely_worlds
from fantan.agents.search.rollouts import MAX_BUDGET, rivals_of
from fantan.engine.cards import Action, CardSet, cards_in
from fantan.engine.compile.jit import kernel
from fantan.engine.rng import Key
from fantan.engine.rules import Rules
from fantan.engine.state import State, States
from fantan.support.arrays import Floats
from fantan.support.arrays import Floats32 as Logits
from fantan.support.parsing import whole_number

_MOST_CANDIDATES = 4
_WIDEST_GAP = 6.0  # in logits, below the champion's own move
_INFERENCE_SHARE = 0.2  # of the effort
_FIRST_WORLDS, _FEWEST_WORLDS = 32, 8  # in a batch of rollouts; batches double while the effort lasts
_MOST_WORLDS = 2048
_ERRORS_APART = 1.5  # a candidate this far behind the leader is dropped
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
        logits = mover_logits(champion_network(), states)
        tables = zip(states, logits, keys.tolist(), strict=True)
        return np.array([self._search(rules, *table) for table in tables])

    def _search(self, rules: Rules, known: State, logits: Logits, key: Key) -> Action:
        actions = candidates(known, logits)
        return best_candidate(self.model, rules, known, logits, actions, key, self.effort)


def best_candidate(
    model: Model, rules: Rules, known: State, logits: Logits, actions: Actions, key: Key, effort: int
) -> Action:
    """The first of the actions, unless another does better by enough to outweigh its lower logit."""
    if len(actions) == 1:
        return int(actions[0])
    spent = int(_INFERENCE_SHARE * effort)
    pool, drawn = likely_worlds(model, rules, known, key, _MOST_WORLDS, spent)
    doubts = np.append(0, _DOUBT + _DOUBT_PER_LOGIT * (logits[actions[0]] - logits[actions[1:]]))
    margins = np.empty((0, len(actions)))
    batch = _FIRST_WORLDS
    while batch >= _FEWEST_WORLDS and len(actions) > 1:
        distinct, repeats = np.unique(drawn[len(margins) :][:batch], return_inverse=True)
        latest, cost = try_actions(model, pool[distinct], actions)
        margins, spent = np.vstack([margins, latest[repeats]]), spent + cost
        stays = _contenders(margins, doubts)
        affordable = (effort - spent) * batch * len(actions) // (len(stays) * max(cost, 1))
        batch = min(affordable, len(margins), _MOST_WORLDS - len(margins))
        actions, doubts, margins = actions[stays], doubts[stays], margins[:, stays]
    return int(actions[0])


def _contenders(margins: Floats, doubts: Floats) -> Actions:
    """The columns of the best move so far, and then of those that may yet be better."""
    spread = (margins[:, 1:] - margins[:, :1]).std(axis=0).max()
    worth = margins.mean(axis=0) - doubts * spread
    best = worth.argmax()
    errors = (margins - margins[:, best, None]).std(axis=0) / np.sqrt(len(margins))
    return np.append(best, np.flatnonzero(worth[best] - worth < _ERRORS_APART * errors))


def candidates(known: State, logits: Logits, most: int = _MOST_CANDIDATES) -> Actions:
    """The moves worth trying, the likeliest first."""
    favourite = int(logits.argmax())
    rivals = np.array(cards_in(_rivals(known, favourite)), np.int64)
    rivals = rivals[logits[rivals] > logits[favourite] - _WIDEST_GAP]
    return np.append(favourite, rivals[np.argsort(-logits[rivals], kind="stable")])[:most]


def do_the_same(known: State, first: Action, second: Action) -> bool:
    """Whether the choice between two legal actions plainly cannot change the round's points."""
    return _rivals(known, first) == _rivals(known, second)


@kernel
def _rivals(known: State, favourite: Action) -> CardSet:
    return rivals_of(known, favourite)


@cache
def _stand_in() -> Model:
    return NetworkModel(load_network(STAND_IN)[0])
