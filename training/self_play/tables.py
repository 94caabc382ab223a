"""The tables that every algorithm learns at: many of them, at which any number of seats learn."""

import copy
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from fantan.agents.coverage import require_cover
from fantan.agents.driver import Driver, dismiss, driver_for, seed_from
from fantan.agents.loading import AgentLike, agent_from, is_instance
from fantan.agents.neural.features.sets import feature_sizes, network_inputs
from fantan.agents.neural.inputs import latest_moves
from fantan.agents.protocol import Agent
from fantan.agents.styles.agent import StyledAgent
from fantan.configs.named_rules import named_rules
from fantan.configs.reading import check_config
from fantan.engine.actions import action_array
from fantan.engine.beliefs.conceal import conceal_for_movers
from fantan.engine.blank import mixed_blank_states
from fantan.engine.cards import ACTIONS
from fantan.engine.encoding.layout import OBSERVATION
from fantan.engine.encoding.observation import observe_movers
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.rng import stream_key
from fantan.engine.rules import most_moves
from fantan.engine.state import empty_states, movers, round_indexes
from fantan.envs.rewards import REWARDS, WIN
from fantan.support.arrays import Bytes, Flags, Floats, Integers
from fantan.support.errors import IllegalMove, InputError
from fantan.support.parsing import truth
from fantan.support.paths import staying
from fantan.support.text import FilePath
from fantan.training.config import TrainConfig, shown
from fantan.training.self_play.advantages import Payout
from fantan.training.self_play.kernels import (
    DEAL,
    HIDDEN_FEATURES,
    NO_STYLE,
    hidden_features,
    play_to_next_choice,
)
from fantan.training.self_play.seating import SELF, plan_seating, reward_units
from fantan.training.self_play.seen import Seen, row_layout
from fantan.training.self_play.shaping import Shaping, Step, bonuses

T = TypeVar("T")

_LEAST_PART = 256  # tables that are worth a thread
_MOST_TURNS_OF_RIVALS = 100_000
_EXAMPLES = 29
_NO_CHOICE = "a learning seat never gets a choice under these rules, so there is nothing to learn"


def make_self_play(
    game: FilePath = "fan_tan",
    players: int | None = None,
    *,
    tables: int = 512,
    reward: str = "margin",
    opponents: AgentLike | Sequence[AgentLike] = (),
    seed: int = 0,
    observation: bool = False,
    history: bool = False,
    layout: str | None = None,
    **options: Any,
) -> "SelfPlayTables":
    """The trainer's tables, for a learner of one's own. With `opponents`, only one seat at a table learns."""
    rules = named_rules(game, players, options)
    settings = {"game": rules.game, "players": rules.players, "rules": rules.options, "reward": reward}
    field = list(opponents) if isinstance(opponents, list | tuple) else [opponents]
    settings |= {"tables": tables, "opponents": field, "seed": seed, "layout": layout}
    config = check_config(settings, TrainConfig)
    return SelfPlayTables(config, truth(observation, "observation"), truth(history, "history"))


def _plain_rows(shape: tuple[int, int]) -> Bytes:
    return np.empty(shape, np.int8)


class SelfPlayTables:
    """Each step is one real choice by a learning seat; forced moves and rivals' moves are played between.

    An action is a slot (see agents/neural/features/). Of several workers, each has every so-manyth table.
    """

    def __init__(
        self,
        config: TrainConfig,
        observation: bool = False,
        history: bool = False,
        *,
        history_rows: int = 0,
        sees_scores: bool = False,
        shaping: Shaping | None = None,
        worker: int = 0,
        workers: int = 1,
        threads: int = 1,
    ) -> None:
        seating = plan_seating(config)
        games = [
            rules
            for kind, _, tables in seating
            for rules in kind.games(tables.stop - tables.start, tables.start)
        ]
        numbered = {rules: number for number, rules in enumerate(dict.fromkeys(games))}
        self._rules = list(numbered)
        self._most_moves = max(map(most_moves, self._rules))
        self._history_rows = history_rows or self._most_moves * history
        self.observation_layout = config.observation_layout
        self.layout = row_layout(self.observation_layout, observation, self._history_rows)
        plays_to_win = {(it.kind.reward or config.reward) == "win" for it in seating}
        self.sees_scores = sees_scores or plays_to_win == {True}  # at every table
        self.has_both_goals = len(plays_to_win) == 2 and not sees_scores
        self.new_rows: Callable[[tuple[int, int]], Bytes] = _plain_rows
        self.progress = 0.0
        self._shaping = shaping
        self._threads = threads
        self._pool = ThreadPoolExecutor(threads - 1) if threads > 1 else None
        self._deals = stream_key(config.seed, "training deals")  # no match ever uses this stream
        self._rng = np.random.default_rng([config.seed, worker])

        self.numbers = np.arange(worker, config.tables, workers)
        kinds = [
            seating[at] for at in np.searchsorted([k.tables.stop for k in seating], self.numbers, "right")
        ]
        self._tables = np.arange(len(kinds))
        self._games = np.array([numbered[games[number]] for number in self.numbers])
        self.states = mixed_blank_states(self._rules)[self._games]
        rewards, units = [it.kind.reward or config.reward for it in kinds], cache(reward_units)
        self._rewards = np.array(list(map(REWARDS.index, rewards)))
        self._units = np.array(list(map(units, map(games.__getitem__, self.numbers), rewards)))
        if self.has_both_goals:  # a win is spread over all the rounds, and must not be drowned either
            rounds = np.array([len(rules.rounds) for rules in self._rules])[self._games]
            self._units /= np.where(self._rewards == WIN, np.sqrt(rounds), 1)[:, None]
        self.shows_scores = self.sees_scores | (self._rewards == WIN)  # by table
        self._totals = np.zeros((len(kinds), MAX_PLAYERS))
        self.games_dealt = np.zeros(len(kinds), np.int64)

        self.rivals: list[Driver] = []
        self.rival_at = np.array([[SELF] + [kind.rival] * (MAX_PLAYERS - 1) for kind in kinds])  # by seat
        self._loaded: list[Agent] = []
        styles = np.full(len(kinds), NO_STYLE)
        try:
            for given in config.opponents:
                with staying():
                    agent = agent_from(given, seed_from(stream_key(config.seed, "opponents")))
                self._loaded += [] if is_instance(given) else [agent]
                for rules in self._rules:
                    require_cover(agent, rules, shown(given))
                driver = driver_for(agent, forgetful=True, blamed=True)
                # The kernel plays a style, with no call for each turn and game.
                if type(agent) is StyledAgent and driver.is_built_in:
                    styles[self.rival_at[:, 1] == len(self.rivals)] = agent.number
                self.rivals.append(driver)
        except BaseException:
            self.close()
            raise
        self._styles = styles if (styles != NO_STYLE).any() else None

    def __len__(self) -> int:
        return len(self._tables)

    def reset(self) -> Seen[Bytes]:
        """Start each table's next game. The stream of deals goes on; it is never rewound."""
        self._play(np.full(len(self), DEAL))
        return self._observe()

    @cached_property
    def examples(self) -> Seen[Bytes]:
        """Positions from all through random games under these rules, to try a network at."""
        others = copy.copy(self)
        others.states, others.games_dealt = self.states.copy(), np.zeros_like(self.games_dealt)
        others.rival_at, others._styles, others._shaping = np.full_like(self.rival_at, SELF), None, None
        rng, seen, rows = np.random.default_rng(0), others.reset(), []
        for _ in range(_EXAMPLES):
            rows.append(seen.rows[rng.integers(len(seen))])
            seen = others.step((seen.mask * (1 + rng.random(seen.mask.shape))).argmax(axis=1))[0]
        return Seen(np.array(rows), self.layout)

    def step(self, slots: ArrayLike) -> tuple[Seen[Bytes], Payout]:
        """Play a slot at each table. Rewards are in units of the round's spread in random play."""
        if not hasattr(self, "seen"):
            raise InputError("call reset before step")
        slots = action_array(np.asarray(slots), len(self))
        if slots.min() < 0 or slots.max() >= ACTIONS or not self.seen.mask[self._tables, slots].all():
            raise IllegalMove("a slot is not legal at its table; choose among those that seen.mask allows")
        seats, before = movers(self.states).copy(), self._totals
        units = self._units[self._tables, round_indexes(self.states)]
        observations = observe_movers(self.states, self.observation_layout)[0] if self._shaping else None
        actions = self.seen.cards[self._tables, slots].astype(np.int64)
        after, ended = self._play(actions)
        rewards = after - before
        if self._shaping:
            given = (array.copy() for array in (seats, actions, rewards, ended))  # the user may change them
            step = Step(*given, self.progress, observations, self.states)  # type: ignore[call-arg, arg-type]
            rewards += bonuses(self._shaping, step)
        return self._observe(), Payout(seats, rewards / units[:, None], ended)

    def close(self) -> None:
        """End the opponents that were made here, such as outside programs."""
        while self._loaded:
            dismiss(self._loaded.pop())
        if self._pool:
            self._pool.shutdown()

    def _in_parts(self, work: Callable[[slice], T], rows: int) -> list[T]:
        """`work` on each stretch of these rows, side by side. The result does not depend on the threads."""
        count = max(1, min(self._threads, rows // _LEAST_PART))
        first, *others = (slice(rows * at // count, rows * (at + 1) // count) for at in range(count))
        begun = [self._pool.submit(work, part) for part in others] if self._pool else []
        return [work(first), *(it.result() for it in begun)]

    def _play(self, actions: Integers) -> tuple[Floats, Flags]:
        (totals, final), ended = np.zeros((2, *self._totals.shape)), np.zeros(len(self), bool)
        accounts = (self._rewards, self._deals, self.numbers, self.games_dealt, totals, final, ended)
        whims, tables = 0 if self._styles is None else int(self._rng.integers(1 << 63)), self._tables

        def play(part: slice) -> bool:
            styled = (self._styles, whims, np.empty_like(self.states[0]))
            return play_to_next_choice(self.states, tables[part], actions[part], *accounts, *styled)

        for _ in range(_MOST_TURNS_OF_RIVALS):
            if not all(self._in_parts(play, len(tables))):
                break
            rivals = self.rival_at[tables, movers(self.states)[tables]]
            tables, rivals = tables[rivals != SELF], rivals[rivals != SELF]
            if not len(tables):
                self._totals = totals
                return np.where(ended[:, None], final, totals), ended
            actions = self._rival_actions(tables, rivals)
        raise InputError(_NO_CHOICE)

    def _rival_actions(self, tables: Integers, rivals: Integers) -> Integers:
        known = empty_states(len(tables), self.states)
        conceal_for_movers(self.states, tables, known)
        keys = self._rng.integers(1 << 63, size=len(tables))
        actions = np.empty(len(tables), np.int64)
        groups = rivals * len(self._rules) + self._games[tables]
        for group in np.unique(groups).tolist():
            (rival, game), own = divmod(group, len(self._rules)), groups == group
            actions[own] = self.rivals[rival].moves(self._rules[game], known[own], keys[own])
        return actions

    def _observe(self) -> Seen[Bytes]:
        rows = self.new_rows((len(self), self.layout.size))
        self._in_parts(lambda part: self._write_rows(part, rows[part]), len(self))
        self.seen: Seen[Bytes] = Seen(rows, self.layout)
        return self.seen

    def _write_rows(self, part: slice, out: Bytes) -> None:
        layout, states = self.observation_layout, self.states[part]
        observations, masks = observe_movers(states, layout)
        features, mask, cards = network_inputs(observations, masks, self.sees_scores or self.has_both_goals)
        sizes = feature_sizes(layout)
        if self.has_both_goals:
            features[~self.shows_scores[part], sizes.scores :] = 0
        hidden = np.zeros((len(states), 4 * HIDDEN_FEATURES), np.int8)
        hidden_features(states, features, sizes.suit, cards, layout is not OBSERVATION, hidden)
        parts = {"features": features, "mask": mask, "cards": cards, "hidden": hidden}
        parts["observation"] = observations
        if self._history_rows:
            moves = latest_moves(states, self._history_rows, self._most_moves)
            parts["history"] = moves.reshape(len(states), -1)
        np.concatenate([parts[name] for name in self.layout], 1, out=out)
