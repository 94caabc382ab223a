"""What a move is worth and what it cost, from the mover's view alone.

A judge is a search, which chooses a move, and the rollouts of that search, which measure it. The largest of
several noisy means is too high. So the two never share a deal, and a cost is as often too low as too high.
"""

from copy import copy
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from fantan.agents.baselines import HeuristicAgent
from fantan.agents.champion_v1 import Champion, warn_if_untrained
from fantan.agents.coverage import require_cover
from fantan.agents.driver import Way, dismiss, driver_for, way_to_ask
from fantan.agents.loading import AgentLike, agent_from, is_instance
from fantan.agents.protocol import Actions, Agent, BatchedAgent, require_turn
from fantan.agents.search.attacker import Attacker
from fantan.agents.search.champion_search_v1 import ChampionSearch
from fantan.agents.search.ismcts import IsmctsAgent
from fantan.agents.search.model_rollouts import play_out
from fantan.agents.search.models import Model, model_of
from fantan.agents.search.opponent_model import likely_worlds
from fantan.agents.search.paired_means import PairedMeans
from fantan.agents.search.pimc import PimcAgent
from fantan.agents.search.policy_search import PolicySearch
from fantan.agents.search.racing import do_the_same
from fantan.agents.search.rollouts import MAX_BUDGET
from fantan.agents.solved.perfect import Perfect, has_open_cards
from fantan.engine.actions import legal_action
from fantan.engine.beliefs.sampling import sample_worlds
from fantan.engine.cards import Action
from fantan.engine.description import RowRound
from fantan.engine.game import View, position_of
from fantan.engine.rng import Key, checked_seed, stream_key, subkey
from fantan.engine.rules import Rules
from fantan.engine.state import States, scores_of
from fantan.engine.view import known_state
from fantan.support.arrays import Floats
from fantan.support.parsing import whole_number

_WORLDS_AT_ONCE = 512  # keeps the memory small, and lets Ctrl-C through
_FEWEST_READINGS, _WORLDS_A_READING = 8, 64
_READING_EFFORT = 20  # positions for each world, spent on what the others' moves say of their cards
_SEARCH_EFFORT = 10_000  # around an agent that has no search of its own
_TRIFLE, _TRIFLE_FOR_PLACES = 0.5, 0.1  # in points; a round that scores only who is out first has few to lose


class MoveValue(NamedTuple):
    """One legal action, with standard errors. The figures are for the whole round in play."""

    action: Action
    points: float  # the seat's own
    points_error: float
    loss: float  # margin below the first action's, on the same deals
    loss_error: float
    margin: float
    margin_error: float


class Verdict(NamedTuple):
    best: Action  # the judge's move; the one played, if that does the same
    loss: float  # in points of margin; below 0 where the move played did better on the second set of deals
    loss_ci95: tuple[float, float]
    is_mistake: bool


def strongest_judge(rules: Rules) -> str:
    """The agent that judges when none is named."""
    return "perfect" if has_open_cards(rules) else "champion_search"


class _Method(NamedTuple):
    search: BatchedAgent
    player: Agent  # plays on in every seat
    worlds: int
    reads_moves: bool  # whether the deals are weighed by how well they explain the others' play


def _method_of(agent: Agent) -> _Method:
    if way_to_ask(agent) is Way.STATES:  # or else a user has changed its play
        if isinstance(agent, Perfect):
            return _Method(agent, agent, 1, False)
        if isinstance(agent, ChampionSearch):
            return _Method(agent, agent, 384, True)
        if isinstance(agent, PolicySearch):
            search = copy(agent)  # which chooses by the measure of the rollouts: margin, among its like
            search.reads_styles, search.goal = False, "margin"
            return _Method(search, agent, 192, True)
        if isinstance(agent, PimcAgent | IsmctsAgent):
            return _Method(agent, HeuristicAgent(), 2048, False)
        if isinstance(agent, HeuristicAgent):
            return _Method(PimcAgent(), agent, 2048, False)
    return _Method(Attacker(agent, _SEARCH_EFFORT), agent, 128, True)


class Judge:
    """An answer depends on the view and the seed, and on nothing that was asked before. Use one a thread.

    Args:
        by: any agent; by default the strongest for these rules.
        worlds: the deals on which a move is measured; by default what suits the agent's speed.
    """

    def __init__(
        self, rules: Rules, by: AgentLike | None = None, worlds: int | None = None, seed: int | None = 0
    ) -> None:
        worlds = None if worlds is None else whole_number(worlds, "worlds", 2, MAX_BUDGET)
        self._seed, self._by = checked_seed(seed), strongest_judge(rules) if by is None else by
        self._agent = agent_from(self._by, 0)
        require_cover(self._agent, rules, self._by if isinstance(self._by, str) else None)
        self._method = _method_of(self._agent)
        self._driver = driver_for(self._method.player, forgetful=True, blamed=True)
        self.is_exact = isinstance(self._method.search, Perfect)
        self.worlds = self._method.worlds if self.is_exact or worlds is None else worlds
        self._readings = min(self.worlds, max(_FEWEST_READINGS, self.worlds // _WORLDS_A_READING))
        samples = self._readings if self._method.reads_moves else max(self.worlds, 2)
        self.errors_in_95 = float(stdtrit(samples - 1, 0.975))  # how far a 95% interval reaches
        if isinstance(self._agent, Champion | ChampionSearch):
            warn_if_untrained(rules)

    def close(self) -> None:
        """End an outside bot's process."""
        if not is_instance(self._by):
            dismiss(self._agent)

    def best(self, view: View) -> Action:
        """The move that the judge would make."""
        require_turn(view)
        keys = np.array([self._key(view, "choosing")], np.int64)
        return int(self._method.search.act_states(view.rules, known_state(view)[None], keys)[0])

    def values(self, view: View, first: Action | None = None) -> list[MoveValue]:
        """Every legal action by falling margin, after any `first`. In a near tie `best` need not lead."""
        require_turn(view)
        actions = view.legal_actions
        points, margins = self._measure(view, np.array(actions, np.int64))
        ranking = sorted(range(len(actions)), key=lambda at: (actions[at] != first, -margins.means[at]))
        return [
            MoveValue(actions[at], *points.mean(at), *margins.excess(ranking[0], at), *margins.mean(at))
            for at in ranking
        ]

    def verdict(self, view: View, played: Action | str) -> Verdict:
        """What a move cost beside the judge's own. It is a mistake if that is clearly more than a trifle."""
        best, known = self.best(view), known_state(view)
        played = legal_action(known, played)
        if do_the_same(known, best, played):
            return Verdict(played, 0.0, (0.0, 0.0), False)
        loss, error = self.cost(view, played, best)
        low, high = loss - self.errors_in_95 * error, loss + self.errors_in_95 * error
        return Verdict(best, loss, (low, high), low > trifle(view))

    def cost(self, view: View, played: Action, instead_of: Action) -> tuple[float, float]:
        """The margin that one legal action loses beside another, and its standard error."""
        return self._measure(view, np.array([instead_of, played], np.int64))[1].excess(0, 1)

    def _measure(self, view: View, actions: Actions) -> tuple[PairedMeans, PairedMeans]:
        """The mover's points and margin after each action."""
        key, search = self._key(view, "measuring"), self._method.search
        if isinstance(search, ChampionSearch | PolicySearch):
            model: Model = search.model
        else:
            model = model_of(self._driver, view.rules, key)
        samples = _on_likely_worlds if self._method.reads_moves else _on_uniform_worlds
        parts = self._readings if self._method.reads_moves else -(-self.worlds // _WORLDS_AT_ONCE)
        points, margins = PairedMeans(len(actions)), PairedMeans(len(actions))
        for part in range(parts):
            own, margin = samples(model, view, actions, subkey(key, part), (self.worlds + part) // parts)
            points.add(own)
            margins.add(margin)
        return points, margins

    def _key(self, view: View, purpose: str) -> Key:
        return stream_key(self._seed, f"{purpose} {view.key()}")


def _on_uniform_worlds(model: Model, view: View, actions: Actions, key: Key, worlds: int) -> Floats:
    return _outcomes(model, view, actions, sample_worlds(known_state(view), view.seat, key, worlds))


def _on_likely_worlds(model: Model, view: View, actions: Actions, key: Key, worlds: int) -> Floats:
    """One reading of the others' moves. Its worlds share its error, so their mean is one sample."""
    pool, drawn = likely_worlds(model, view.rules, known_state(view), key, worlds, _READING_EFFORT * worlds)
    distinct, repeats = np.unique(drawn, return_inverse=True)
    return np.asarray(_outcomes(model, view, actions, pool[distinct])[:, repeats].mean(axis=1, keepdims=True))


def _outcomes(model: Model, view: View, actions: Actions, worlds: States) -> Floats:
    """The mover's points in this round, and its margin, each by world and action."""
    trials = np.repeat(worlds, len(actions), axis=0)
    margins, _ = play_out(model, trials, actions)
    earlier = view.scores[view.seat] - position_of(view).round_points[view.seat]
    return np.stack([scores_of(trials, view.players)[:, view.seat].reshape(margins.shape) - earlier, margins])


def trifle(view: View) -> float:
    """The most that a move in this round can cost, and be no mistake."""
    round = position_of(view).description
    scores_places = isinstance(round, RowRound) and round.scoring in ("first_out", "places")
    return _TRIFLE_FOR_PLACES if scores_places else _TRIFLE
