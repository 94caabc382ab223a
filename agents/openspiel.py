"""Any agent as an OpenSpiel policy."""

import numpy as np

from fantan.agents.coverage import require_cover
from fantan.agents.driver import Chances, driver_for
from fantan.agents.loading import AgentLike, agent_from
from fantan.agents.protocol import Agent
from fantan.engine.cards import Action
from fantan.engine.game import View
from fantan.engine.rng import checked_seed
from fantan.engine.rules import Rules
from fantan.support.errors import InputError, quoted
from fantan.support.extras import require_extra

require_extra("openspiel", "pyspiel")

import pyspiel  # noqa: E402
from open_spiel.python.policy import Policy  # noqa: E402


def as_policy(game: pyspiel.Game, agent: AgentLike, seed: int | None = None) -> "AgentPolicy":
    """An agent, or its name, as an `open_spiel.python.policy.Policy` for every seat.

    The probabilities are the agent's `policy(view)`. An agent without that method is asked once about each
    view and held to its answer, so a random one gives one of the pure strategies that it mixes.
    """
    if not (isinstance(game, pyspiel.Game) and isinstance(getattr(game, "rules", None), Rules)):
        raise InputError(f"as_policy takes a game from fantan.envs.openspiel.load_game, not {quoted(game)}")
    loaded = agent_from(agent, seed)
    require_cover(loaded, game.rules, agent if isinstance(agent, str) else None)
    return AgentPolicy(game, loaded, seed)


class AgentPolicy(Policy):  # type: ignore[misc]
    """It shows the agent the mover's view, and so no hidden card."""

    def __init__(self, game: pyspiel.Game, agent: Agent, seed: int | None) -> None:
        sampler = np.random.RandomState(np.random.PCG64(checked_seed(seed)))
        super().__init__(game, list(range(game.num_players())), sampler)
        self._driver = driver_for(agent, blamed=True)
        self._answers: dict[View, Action] = {}

    def action_probabilities(self, state: pyspiel.State, player_id: int | None = None) -> Chances:
        mover = state.current_player()
        if mover < 0 or player_id not in (None, mover):
            raise InputError("a policy answers only for the seat that is to move")
        legal = state.legal_actions()
        if len(legal) == 1:
            return {legal[0]: 1.0}
        view = state.view(mover)
        if self._driver.has_policy:
            return dict.fromkeys(legal, 0.0) | self._driver.chances(view)
        if view not in self._answers:
            self._driver.begin(self._random_state.randint(1 << 31))
            self._answers[view] = self._driver.move(view)
        return {action: float(action == self._answers[view]) for action in legal}
