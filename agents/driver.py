"""The one way to ask an agent for its moves. Every answer is checked."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from enum import Enum
from functools import partial
from inspect import signature
from typing import Any

import numpy as np

from fantan.agents.protocol import STOCK_METHODS, Actions, Agent, Keys, StatedAgent
from fantan.engine import state as s
from fantan.engine.actions import action_array, are_illegal, first_illegal, legal_action, why_illegal
from fantan.engine.cards import ACTIONS, Action, card_name
from fantan.engine.compile.jit import kernel
from fantan.engine.encoding.layout import layout_for
from fantan.engine.encoding.observation import observe_movers
from fantan.engine.encoding.ordered_history import ordered_histories
from fantan.engine.game import View, mover_view
from fantan.engine.rules import Rules, most_moves
from fantan.engine.state import State, States, legal_sets, movers
from fantan.engine.view import known_state
from fantan.support.arrays import Floats
from fantan.support.errors import IllegalMove, InputError, quoted

Answer = Action | InputError
Chances = dict[Action, float]
_ROUNDING = 1e-4  # wide enough for a network's 32-bit softmax


class Way(Enum):
    """The method through which an agent is asked."""

    STATES = "act_states"
    BATCH = "act_batch"
    VIEW = "act"
    VIEWS = "answers"


class SlowAgent(ABC):
    """An agent that waits for its moves, and so is asked about many games at once. It remembers nothing."""

    @abstractmethod
    def answers(self, views: Sequence[View], seeds: Sequence[int]) -> list[Answer]:
        """For each view a legal action, or the fault that came instead."""


def way_to_ask(agent: object) -> Way:
    """A method that the user wrote comes before any that was inherited from a built-in agent."""
    if isinstance(agent, SlowAgent):
        return Way.VIEWS
    for way in (Way.BATCH, Way.VIEW):
        if _has_own(agent, way.value):
            return way
    return Way.STATES if hasattr(agent, "act_states") else Way.VIEW


def _has_own(agent: object, name: str) -> bool:
    method = getattr(agent, name, None)
    return callable(method) and getattr(method, "__func__", None) not in STOCK_METHODS


def _takes_history(agent: Any) -> bool:
    try:
        if not (_has_own(agent, "act_batch") and "history" in signature(agent.act_batch).parameters):
            return False
        own = signature(agent.act_batch, follow_wrapped=False).parameters  # functools.wraps hides them
        return "history" in own or any(it.kind is it.VAR_KEYWORD for it in own.values())
    except ValueError:  # compiled code may have no signature
        return False


class IllegalAnswers(IllegalMove):
    """Some of a batch's `actions` are illegal: those in `rows`."""

    actions: Actions
    rows: Actions


class Driver:
    """One instance of an agent, which `build` makes from a seed when it is first needed.

    Args:
        way: how to ask it. `Way.VIEW` works for every agent.
        forgetful: reset it before each call, so that it can serve many games at once.
        blamed: turn any exception that it raises into an InputError.
    """

    def __init__(
        self, build: Callable[[int], Agent], way: Way, *, forgetful: bool = False, blamed: bool = False
    ) -> None:
        self.way, self.is_built_in = way, way is Way.STATES
        self._build, self._is_forgetful, self._is_blamed = build, forgetful, blamed
        self._agent: Any = None
        self._seed: int | None = None
        self._is_reset = self.wants_history = False

    def begin(self, seed: int) -> None:
        """A new game starts. The agent is reset with this seed before its next move."""
        self._seed, self._is_reset = seed, False

    def ready(self) -> Any:
        """The agent, built and reset if that is due."""
        if self._is_reset:
            return self._agent
        if self._agent is None:
            self._agent = self._build(self._seed or 0)
            self.wants_history = _takes_history(self._agent)
        if self._seed is not None and callable(getattr(self._agent, "reset", None)):
            self._agent.reset(self._seed)
        self._is_reset = True
        return self._agent

    def release(self) -> object:
        """Give up the agent, if there is one, for the caller to dismiss. The next move builds another."""
        agent, self._agent, self._is_reset = self._agent, None, False
        return agent

    def moves(self, rules: Rules, states: States, keys: Keys) -> Actions:
        """A legal action for the mover of each concealed state. `keys` decide any random choices."""
        if self.is_built_in:
            actions: Actions = self.ready().act_states(rules, states, keys)
            return actions if _are_legal(states, actions) else _checked_actions(actions, states)
        if self.way is Way.VIEW:
            return np.array([self.move_in(rules, states[row], keys.item(row)) for row in range(len(keys))])
        if self.way is Way.VIEWS:
            answers = self.answers(rules, states, keys)
            for fault in (answer for answer in answers if isinstance(answer, InputError)):
                raise fault
            return np.array(answers, np.int64)
        if self._is_forgetful:
            self.begin(seed_from(keys[0]))
        return self._ask_batch(rules, states)

    def answers(self, rules: Rules, states: States, keys: Keys) -> list[Answer]:
        """A `SlowAgent`'s, of which some may be faults."""
        agent: SlowAgent = self.ready()
        return agent.answers([mover_view(rules, state) for state in states], list(map(seed_from, keys)))

    def _ask_batch(self, rules: Rules, states: States) -> Actions:
        layout = layout_for(rules, getattr(self.ready(), "observation_layout", None))
        more = {}
        if self.wants_history:
            more["history"] = ordered_histories(states, movers(states).copy(), most_moves(rules))
        return _checked_actions(self._call("act_batch", *observe_movers(states, layout), **more), states)

    def move_in(self, rules: Rules, state: State, key: int = 0) -> Action:
        """The agent's `act` on the mover's view of this state."""
        if self._is_forgetful:
            self.begin(seed_from(key))
        return legal_action(state, self._call("act", mover_view(rules, state)))

    def move(self, view: View) -> Action:
        """One move, for a caller that has a view and no key."""
        agent, state = self.ready(), known_state(view)
        if _has_own(agent, "act_batch") and not _has_own(agent, "act"):
            return int(self._ask_batch(view.rules, state[None])[0])
        return self.move_in(view.rules, state)

    @property
    def has_policy(self) -> bool:
        """An inherited `policy` does not count once the user has changed the play."""
        agent = self.ready()
        is_built_in = way_to_ask(agent) is Way.STATES
        return _has_own(agent, "policy") or (is_built_in and callable(getattr(agent, "policy", None)))

    def chances(self, view: View) -> Chances:
        """The agent's `policy(view)`, without the actions that it never takes."""
        self.begin(0)  # views come in any order, so each is asked about as if in a new game
        return _checked_chances(self._call("policy", view), view)

    def policies(self, rules: Rules, states: States) -> Floats:
        """The 53 probabilities of each concealed state's mover, from an agent that `has_policy`."""
        if stated := self.stated_agent:
            return np.asarray(stated.policy_states(rules, states))
        policies = np.zeros((len(states), ACTIONS))
        for policy, state in zip(policies, states, strict=True):
            chances = self.chances(mover_view(rules, state))
            policy[list(chances)] = list(chances.values())
        return policies

    @property
    def stated_agent(self) -> StatedAgent | None:
        """The agent, if its probabilities are those that it inherits from a built-in one."""
        return self.ready() if self.has_policy and not _has_own(self.ready(), "policy") else None

    def _call(self, method: str, *question: object, **more: object) -> object:
        try:
            return getattr(self.ready(), method)(*question, **more)
        except (Exception, SystemExit) as error:
            if not self._is_blamed or isinstance(error, InputError):
                raise
            where = f" at {question[0]!r}" if isinstance(question[0], View) else ""
            raise InputError(f"{type(self._agent).__name__}.{method} raised {error!r}{where}") from error


def driver_for(agent: Agent, **settings: bool) -> Driver:
    """A driver of this very instance."""
    return Driver(partial(_itself, agent), way_to_ask(agent), **settings)


def _itself(agent: Agent, seed: int) -> Agent:
    return agent


def dismiss(agent: object) -> None:
    """End an outside bot's process."""
    if hasattr(agent, "close"):
        agent.close()


def seed_from(key: int) -> int:
    """A seed of 31 bits, which the generators of every language take."""
    return int(key) >> 33 & (1 << 31) - 1


@kernel
def _are_legal(states: States, actions: Actions) -> bool:
    """One quick call, since a match with a user's `act` asks built-in agents about one table at a time."""
    return len(actions) == len(states) and first_illegal(states[:, s.LEGAL], actions) < 0


def _checked_actions(answers: object, states: States) -> Actions:
    try:
        actions = action_array(answers, len(states))
    except InputError as error:
        raise IllegalMove(f"act_batch: {error}") from None
    if (row := first_illegal(legal_sets(states), actions)) >= 0:
        fault = IllegalAnswers(why_illegal(states[row], int(actions[row])))
        fault.actions, fault.rows = (
            actions.copy(),
            np.flatnonzero(are_illegal(legal_sets(states), actions)),
        )
        raise fault
    return actions


def _checked_chances(answer: object, view: View) -> Chances:
    try:
        chances = np.asarray(answer, np.float64)
    except (TypeError, ValueError):
        chances = np.empty(0)
    if chances.shape != (ACTIONS,):
        raise InputError(f"policy(view) must return {ACTIONS} probabilities, not {quoted(answer)}")
    if not (chances >= 0).all() or abs(chances.sum() - 1) > _ROUNDING:
        raise InputError(
            f"policy(view) must return probabilities that add up to 1; at {view!r} the least is "
            f"{chances.min():g} and the sum is {chances.sum():g}"
        )
    legal = list(view.legal_actions)
    total = chances[legal].sum()
    if total < chances.sum() - _ROUNDING:
        names = " ".join(map(card_name, legal))
        raise InputError(f"policy(view) gives a chance to an illegal action at {view!r}; legal: {names}")
    return {action: float(chances[action] / total) for action in legal if chances[action]}
