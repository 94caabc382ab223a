"""`search`: a policy's likeliest moves, tried on deals and in styles that explain the other seats' play."""

from os import PathLike, fspath

import numpy as np

from fantan.agents.coverage import Limit, Limited, require_cover
from fantan.agents.loading import agent_from, built_in_name, policy_path
from fantan.agents.neural.policy import PolicyAgent, read_goal
from fantan.agents.protocol import Actions, BatchedAgent, Keys
from fantan.agents.search.model_rollouts import play_out
from fantan.agents.search.models import NetworkModel
from fantan.agents.search.opponent_model import likely_worlds
from fantan.agents.search.racing import FEWEST_WORLDS, FIRST_WORLDS, MOST_WORLDS, candidates, race
from fantan.agents.search.rollouts import MAX_BUDGET
from fantan.agents.search.style_reading import likely_worlds_and_styles
from fantan.agents.search.winning import win_chances
from fantan.agents.solved.perfect import Perfect, has_open_cards
from fantan.agents.styles.names import NO_STYLE
from fantan.engine.cards import Action
from fantan.engine.position import Position
from fantan.engine.rng import Key
from fantan.engine.rules import Rules
from fantan.engine.state import State, States, movers
from fantan.support.arrays import Floats, Floats32, Integers
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import whole_number

_EFFORT = 5000
_MOST_CANDIDATES = 4
_READING_SHARE = 0.2  # of the effort
# A rival starts behind the policy's move by this many standard deviations of one rollout. That lead is
# shared out over the worlds, so enough of them outweigh any logit.
_DOUBT, _DOUBT_PER_LOGIT, _WIDEST_GAP = 2.0, 1.5, 12.0


class PolicySearch(BatchedAgent, Limited):
    """Overrules a policy where rollouts show that another of its moves does better.

    `effort` is about the most positions that the policy is asked about for one move. `goal` is `margin` or
    `win`; by default it is what the policy plays for.
    """

    reads_styles = True  # or else it expects the policy in every seat

    def __init__(
        self,
        seed: int | None = None,
        policy: str | PathLike[str] | PolicyAgent = "champion-v2",
        effort: int | str = _EFFORT,
        goal: str | None = None,
    ) -> None:
        super().__init__(seed)
        self.effort = whole_number(effort, "effort", 1, MAX_BUDGET)
        agent = _policy_agent(policy)
        self.policy, self.model = agent, NetworkModel(agent.network)
        self.about = agent.about
        self.goal = agent.network.goal if goal is None else read_goal(goal)
        self._perfect: Perfect | None = None  # made when first needed, since its memory is large

    @property
    def limit(self) -> Limit:
        return self.policy.limit

    def act_states(self, rules: Rules, states: States, keys: Keys) -> Actions:
        require_cover(self, rules, "this policy")
        if has_open_cards(rules):
            self._perfect = self._perfect or Perfect()
            return self._perfect.act_states(rules, states, keys)
        tables = zip(states, keys.tolist(), strict=True)
        logits_of = self.policy.network.state_logits  # a table at a time, so that no batch changes a move
        return np.array([self._search(rules, known, logits_of(known[None])[0], key) for known, key in tables])

    def _search(self, rules: Rules, known: State, logits: Floats32, key: Key) -> Action:
        actions = candidates(known, logits)[:_MOST_CANDIDATES]
        if len(actions) == 1:
            return int(actions[0])
        reading = int(_READING_SHARE * self.effort)
        pool, tables = self._likely_tables(rules, known, key, reading)

        def rollouts(worlds: slice, running: Actions) -> tuple[Floats, int]:
            distinct, repeats = np.unique(tables[worlds], axis=0, return_inverse=True)
            setups = np.repeat(distinct, len(running), axis=0)
            trials = pool[setups[:, 0]]
            payoffs, cost = play_out(self.model, trials, running, setups[:, 1:].copy())
            if self.goal == "win":
                payoffs = win_chances(rules, trials, movers(known[None]).item()).reshape(payoffs.shape)
            return payoffs[repeats.ravel()], cost

        gaps = np.minimum(logits[actions[0]] - logits[actions[1:]], _WIDEST_GAP)
        doubts = np.append(0, _DOUBT + _DOUBT_PER_LOGIT * gaps)
        position = Position(rules, known)
        cards_to_play = (position.deck & ~position.played).bit_count()
        first = np.clip(
            (self.effort - reading) // (len(actions) * cards_to_play), FEWEST_WORLDS, FIRST_WORLDS
        )
        return race(rollouts, actions, lambda worlds: doubts / worlds, self.effort - reading, int(first))

    def _likely_tables(self, rules: Rules, known: State, key: Key, effort: int) -> tuple[States, Integers]:
        """A pool of worlds, and rows that each name one of them and then a style for each seat."""
        if self.reads_styles:
            pool, drawn, styles = likely_worlds_and_styles(self.model, rules, known, key, MOST_WORLDS, effort)
        else:
            pool, drawn = likely_worlds(self.model, rules, known, key, MOST_WORLDS, effort)
            styles = np.full((MOST_WORLDS, rules.players), NO_STYLE)
        return pool, np.column_stack([drawn, styles])


class ChampionSearchV2(PolicySearch):
    def __init__(self, seed: int | None = None, effort: int | str = _EFFORT, goal: str = "margin") -> None:
        super().__init__(seed, "champion-v2", effort, goal)


def _policy_agent(policy: str | PathLike[str] | PolicyAgent) -> PolicyAgent:
    """Only a bare name or a path is loaded, so that no code runs and a fingerprint covers all of it."""
    if isinstance(policy, PolicyAgent):
        return policy
    name = fspath(policy)
    is_bare = ":" not in name if built_in_name(name) else policy_path(name)
    if is_bare and isinstance(agent := agent_from(name, 0), PolicyAgent):
        return agent
    raise InputError(
        f"{quoted(name, 200)} is no policy; name champion, a run or a policy file, with no settings"
    )
