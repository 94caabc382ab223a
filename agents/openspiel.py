"""Any agent as an OpenSpiel policy, and the reverse."""

from functools import partial

import numpy as np

from fantan.agents.coverage import Limit, Limited, require_cover
from fantan.agents.driver import Chances, driver_for
from fantan.agents.loading import AgentLike, agent_from
from fantan.agents.protocol import Agent, require_turn
from fantan.engine.cards import ACTIONS, Action
from fantan.engine.game import View
from fantan.engine.rng import checked_seed
from fantan.engine.rules import Rules
from fantan.support.arrays import Floats
from fantan.support.errors import InputError, quoted
from fantan.support.extras import require_extra

require_extra("openspiel", "pyspiel")

import pyspiel  # noqa: E402
from open_spiel.python.policy import Policy  # noqa: E402

_ROUNDING = 1e-4  # wide enough for a network's 32-bit softmax


def as_policy(game: pyspiel.Game, agent: AgentLike, seed: int | None = None) -> "AgentPolicy":
    """An agent, or its name, as an `open_spiel.python.policy.Policy` for every seat.

    The probabilities are the agent's `policy(view)`. An agent without that method is asked once about each
    view and held to its answer, so a random one gives one of the pure strategies that it mixes.
    """
    _require_our_game(game, "as_policy")
    loaded = agent_from(agent, seed)
    require_cover(loaded, game.rules, agent if isinstance(agent, str) else None)
    return AgentPolicy(game, loaded, seed)


def as_agent(game: pyspiel.Game, policy: Policy) -> "SpielAgent":
    """An OpenSpiel policy for this game, or anything with its `action_probabilities(state)`, as an agent."""
    _require_our_game(game, "as_agent")
    if isinstance(policy, type) or not callable(getattr(policy, "action_probabilities", None)):
        raise InputError(f"as_agent takes a policy with action_probabilities(state), not {quoted(policy)}")
    return SpielAgent(game, policy)


def _require_our_game(game: object, function: str) -> None:
    if not (isinstance(game, pyspiel.Game) and isinstance(getattr(game, "rules", None), Rules)):
        raise InputError(f"{function} takes a game from fantan.envs.openspiel.load_game, not {quoted(game)}")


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


class SpielAgent(Limited):
    """It asks the policy about a state that is made up from the view, and so shows it no hidden card."""

    def __init__(self, game: pyspiel.Game, policy: Policy) -> None:
        self._game, self._policy = game, policy
        self.reset()

    @property
    def limit(self) -> Limit:
        return partial(_only, self._game.rules)

    def reset(self, seed: int | None = None) -> None:
        self._rng = np.random.default_rng(seed)

    def act(self, view: View) -> Action:
        return int(self._rng.choice(ACTIONS, p=self.policy(view)))

    def policy(self, view: View) -> Floats:
        require_turn(view)
        require_cover(self, view.rules, "this OpenSpiel policy")
        legal, chances = list(view.legal_actions), np.zeros(ACTIONS)
        answer = {legal[0]: 1.0}
        if len(legal) > 1:
            answer = self._policy.action_probabilities(self._game.state_from(view))
        chances[legal] = [answer.get(action, 0.0) for action in legal]
        if not (chances >= 0).all() or abs(chances.sum() - 1) > _ROUNDING:
            raise InputError(
                f"the policy's probabilities of the legal actions must add up to 1; at {view!r} it gave "
                f"{quoted(answer)}"
            )
        return np.asarray(chances / chances.sum())

    def __deepcopy__(self, memo: object) -> "SpielAgent":
        return SpielAgent(self._game, self._policy)  # all seats share the policy, which may be a large table


def _only(own: Rules, rules: Rules) -> str | None:
    return None if rules == own else "plays only by the rules of the OpenSpiel game that it was made for"
