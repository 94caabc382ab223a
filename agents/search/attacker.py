"""The search that knows its opponent: it asks the very agent what each seat would have done, and will do."""

import numpy as np

from fantan.agents.driver import Driver, dismiss, driver_for
from fantan.agents.loading import AgentLike, agent_from, is_instance
from fantan.agents.protocol import Actions, Agent, BatchedAgent, Keys, legal_masks
from fantan.agents.search.champion_search_v1 import best_candidate
from fantan.agents.search.models import NetworkModel, OneApart, model_of
from fantan.agents.search.racing import candidates
from fantan.agents.search.rollouts import MAX_BUDGET
from fantan.engine.cards import Action
from fantan.engine.rng import Key
from fantan.engine.rules import Rules
from fantan.engine.state import State, States, movers
from fantan.support.parsing import whole_number

_MOST_CANDIDATES = 4  # where logits rank them
_LEAST_CHANCE = 0.1  # a move that is never made is doubted about as much as one with this chance


class Attacker(BatchedAgent):
    """Plays as `guide` does, or else as its target, except where rollouts on likely deals show a better move.

    `effort` is about the most positions that those two are asked about for one move.
    """

    def __init__(
        self, target: AgentLike, effort: int, guide: Agent | None = None, seed: int | None = None
    ) -> None:
        super().__init__(seed)
        self._target, self._effort, self._guide = target, checked_effort(effort), guide
        self._driver: Driver | None = None  # made when first needed, so that a worker can make its own

    def act_states(self, rules: Rules, states: States, keys: Keys) -> Actions:
        return np.array([self._search(rules, *table) for table in zip(states, keys.tolist(), strict=True)])

    def close(self) -> None:
        if self._driver and not is_instance(self._target):
            dismiss(self._driver.release())
        self._driver = None

    def _search(self, rules: Rules, known: State, key: Key) -> Action:
        if self._driver is None:
            self._driver = driver_for(agent_from(self._target, 0), forgetful=True, blamed=True)
        own = model = model_of(self._driver, rules, key)
        if self._guide:
            own = model_of(driver_for(self._guide), rules, key)
            model = OneApart(model, movers(known[None]).item(), own)
        if isinstance(own, NetworkModel):
            logits = own.network.state_logits(known[None])[0]
            actions = candidates(known, logits)[:_MOST_CANDIDATES]
        else:
            logits = np.log(own.chances(known[None])[0] + _LEAST_CHANCE).astype(np.float32)
            logits[~legal_masks(known[None])[0]] = -np.inf
            actions = candidates(known, logits)
        return best_candidate(model, rules, known, logits, actions, key, self._effort)


def checked_effort(effort: int) -> int:
    return whole_number(effort, "effort", 1, MAX_BUDGET)
