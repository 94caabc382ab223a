"""The tables that every algorithm learns at: many of them, at which any number of seats learn."""

import copy
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from fantan.agents.loading import AgentLike
from fantan.agents.neural.features.sets import feature_sizes, network_inputs
from fantan.agents.neural.inputs import latest_moves
from fantan.agents.neural.tensor_file import Arrays
from fantan.configs.named_rules import named_rules
from fantan.configs.reading import check_config
from fantan.engine.actions import action_array
from fantan.engine.blank import mixed_blank_states
from fantan.engine.cards import ACTIONS, NO_ACTION
from fantan.engine.encoding.layout import OBSERVATION
from fantan.engine.encoding.observation import observe_movers
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.rng import stream_key
from fantan.engine.rules import most_moves
from fantan.engine.state import States, movers, round_indexes
from fantan.envs.rewards import WIN
from fantan.support.arrays import Bytes, Flags, Floats, Integers
from fantan.support.errors import IllegalMove, InputError
from fantan.support.parsing import truth
from fantan.support.text import FilePath
from fantan.training.config import TrainConfig
from fantan.training.self_play.advantages import Payout
from fantan.training.self_play.kernels import DEAL, HIDDEN_FEATURES, hidden_features, play_to_next_choice
from fantan.training.self_play.positions import ROUND_COLUMNS, replay_positions, write_positions
from fantan.training.self_play.rivals import Rivals
from fantan.training.self_play.seating import plan_tables
from fantan.training.self_play.seen import Seen, row_layout
from fantan.training.self_play.shaping import Shaping, Step, bonuses

T = TypeVar("T")

_LEAST_PART = 256  # tables that are worth a thread
_MOST_TURNS_OF_RIVALS = 100_000
_EXAMPLES = 29  # no layer is likely to have this size, so a wrong shape cannot pass by chance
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
        self.numbers = np.arange(worker, config.tables, workers)  # of its tables in the whole run
        plan = self.plan = plan_tables(config, self.numbers, sees_scores)
        self.sees_scores, self.has_both_goals = plan.sees_scores, plan.has_both_goals
        self.shows_scores = plan.sees_scores | (plan.rewards == WIN)  # by table
        self.observation_layout = config.observation_layout
        self._most_moves = max(map(most_moves, plan.rules))
        self._history_rows = history_rows or self._most_moves * history
        self.layout = row_layout(self.observation_layout, observation, self._history_rows)
        self.new_rows: Callable[[tuple[int, int]], Bytes] = _plain_rows

        self.states = mixed_blank_states(plan.rules)[plan.games]
        self._tables = np.arange(len(self.states))
        self._totals = np.zeros((len(self), MAX_PLAYERS))
        self.games_dealt = np.zeros(len(self), np.int64)
        self._deals = stream_key(config.seed, "training deals")  # no match ever uses this stream
        self.rng = np.random.default_rng([config.seed, worker])  # for the rivals' moves
        self._shaping, self.progress = shaping, 0.0
        self.rivals = Rivals(config, plan)
        self._threads = threads
        self._helpers = ThreadPoolExecutor(threads - 1) if threads > 1 else None

    def __len__(self) -> int:
        return len(self._tables)

    def reset(self) -> Seen[Bytes]:
        """Start each table's next game. The stream of deals goes on; it is never rewound."""
        self._play(np.full(len(self), DEAL))
        return self._observe()

    def to_arrays(self) -> Arrays:
        """With `games_dealt`, all that is needed to rebuild the games in progress."""
        rounds = np.zeros((len(self), ROUND_COLUMNS), np.int64)
        moves = np.full((len(self), self._most_moves), NO_ACTION, np.int8)
        write_positions(self.states, rounds, moves)
        return {"rounds": rounds, "moves": moves}

    def load_arrays(self, arrays: Arrays) -> None:
        """In the place of `reset`. Arrays that do not fit raise KeyError or ValueError."""
        rounds = arrays["rounds"].reshape(len(self), ROUND_COLUMNS).astype(np.int64)
        moves = arrays["moves"].reshape(len(self), -1).astype(np.int64)
        if not replay_positions(self.states, self._deals, self.numbers, self.games_dealt, rounds, moves):
            raise ValueError("moves")
        self._play(np.full(len(self), NO_ACTION))  # which takes the seats' totals
        self._observe()

    @cached_property
    def examples(self) -> Seen[Bytes]:
        """Positions from all through random games under these rules, to try a network at."""
        others = copy.copy(self)
        others.states, others.games_dealt = self.states.copy(), np.zeros_like(self.games_dealt)
        others.rivals, others._shaping = self.rivals.unseated(), None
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
        units = self.plan.units[self._tables, round_indexes(self.states)]
        actions = self.seen.cards[self._tables, slots].astype(np.int64)
        after, ended = self._play(actions)
        rewards = after - before
        if self._shaping:
            rewards += bonuses(self._shaping, self._as_step(seats, actions, rewards, ended))
        return self._observe(), Payout(seats, rewards / units[:, None], ended)

    def _as_step(self, seats: Integers, actions: Integers, rewards: Floats, ended: Flags) -> Step:
        """It has copies, since the user may change the step or keep it."""
        observation, states = np.concatenate(self._observations), self.states.copy()
        return Step(seats.copy(), actions, rewards.copy(), ended.copy(), self.progress, observation, states)

    def close(self) -> None:
        """End the opponents that were made here, such as outside programs."""
        self.rivals.close()
        if self._helpers:
            self._helpers.shutdown()

    def _in_parts(self, work: Callable[[slice], T], rows: int) -> list[T]:
        """`work` on each stretch of these rows, side by side. The result does not depend on the threads."""
        count = max(1, min(self._threads, rows // _LEAST_PART))
        first, *others = (slice(rows * at // count, rows * (at + 1) // count) for at in range(count))
        begun = [self._helpers.submit(work, part) for part in others] if self._helpers else []
        return [work(first), *(it.result() for it in begun)]

    def _play(self, actions: Integers) -> tuple[Floats, Flags]:
        """Play on to the next choices. Returns the seats' total rewards, and where an episode ended."""
        (totals, final), ended = np.zeros((2, *self._totals.shape)), np.zeros(len(self), bool)
        accounts = (self.plan.rewards, self._deals, self.numbers, self.games_dealt, totals, final, ended)
        styles, tables = self.rivals.styles, self._tables
        style_key = 0 if styles is None else int(self.rng.integers(1 << 63))

        def play(part: slice) -> bool:
            styled = (styles, style_key, np.empty_like(self.states[0]))
            return play_to_next_choice(self.states, tables[part], actions[part], *accounts, *styled)

        for _ in range(_MOST_TURNS_OF_RIVALS):
            if not all(self._in_parts(play, len(tables))):
                break
            tables = self.rivals.to_move(self.states, tables)
            if not len(tables):
                self._totals = totals
                return np.where(ended[:, None], final, totals), ended
            actions = self.rivals.actions(self.states, tables, self.rng.integers(1 << 63, size=len(tables)))
        raise InputError(_NO_CHOICE)

    def _observe(self) -> Seen[Bytes]:
        rows = self.new_rows((len(self), self.layout.size))
        self._observations = self._in_parts(
            lambda part: self._write_rows(self.states[part], self._tables[part], rows[part]), len(self)
        )
        self.seen: Seen[Bytes] = Seen(rows, self.layout)
        return self.seen

    def seen_at(self, states: States, tables: Integers) -> Seen[Bytes]:
        """What the movers see in these states, each of which is a copy of a position at that table."""
        rows = np.empty((len(states), self.layout.size), np.int8)
        self._write_rows(states, tables, rows)
        return Seen(rows, self.layout)

    def _write_rows(self, states: States, tables: Integers, out: Bytes) -> Bytes:
        """Returns the plain observations, which `shaping` gets whether or not the rows hold them."""
        layout = self.observation_layout
        observations, masks = observe_movers(states, layout)
        features, mask, cards = network_inputs(observations, masks, self.sees_scores or self.has_both_goals)
        sizes = feature_sizes(layout)
        if self.has_both_goals:
            features[~self.shows_scores[tables], sizes.scores :] = 0
        hidden = np.zeros((len(states), 4 * HIDDEN_FEATURES), np.int8)
        hidden_features(states, features, sizes.suit, cards, layout is not OBSERVATION, hidden)
        parts = {"features": features, "mask": mask, "cards": cards, "hidden": hidden}
        parts["observation"] = observations
        if self._history_rows:
            moves = latest_moves(states, self._history_rows, self._most_moves)
            parts["history"] = moves.reshape(len(states), -1)
        np.concatenate([parts[name] for name in self.layout], 1, out=out)
        return observations
