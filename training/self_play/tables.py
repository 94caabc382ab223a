"""The tables that every algorithm learns at: many of them, at which any number of seats learn."""

import copy
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from fantan.agents.loading import AgentLike
from fantan.agents.neural.features.sets import room_for_features
from fantan.agents.neural.inputs import latest_moves
from fantan.agents.neural.tensor_file import Arrays
from fantan.configs.named_rules import named_rules
from fantan.configs.reading import check_config
from fantan.engine.actions import action_array
from fantan.engine.blank import mixed_blank_states
from fantan.engine.cards import NO_ACTION
from fantan.engine.encoding.observation import observe_movers
from fantan.engine.encoding.ordered_history import HISTORY_COLUMNS
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.rng import stream_key
from fantan.engine.rules import most_moves
from fantan.engine.state import States
from fantan.envs.rewards import WIN
from fantan.support.arrays import Bytes, Flags, Floats, Integers
from fantan.support.errors import IllegalMove, InputError
from fantan.support.parsing import truth
from fantan.support.text import FilePath
from fantan.training.config import TrainConfig
from fantan.training.self_play.advantages import Payout
from fantan.training.self_play.hands import write_hands
from fantan.training.self_play.kernels import DEAL, NO_CHOICE, look_up, play_to_next_choice
from fantan.training.self_play.positions import ROUND_COLUMNS, replay_positions, write_positions
from fantan.training.self_play.rivals import Rivals
from fantan.training.self_play.rows import write_rows
from fantan.training.self_play.seating import plan_tables
from fantan.training.self_play.seen import Seen, row_layout
from fantan.training.self_play.shaping import Shaping, Step, bonuses

T = TypeVar("T")

_ALL = slice(None)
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
    hands: bool = False,
    layout: str | None = None,
    **options: Any,
) -> "SelfPlayTables":
    """The trainer's tables, for a learner of one's own. With `opponents`, only one seat at a table learns."""
    rules = named_rules(game, players, options)
    settings = {"game": rules.game, "players": rules.players, "rules": rules.options, "reward": reward}
    field = list(opponents) if isinstance(opponents, list | tuple) else [opponents]
    settings |= {"tables": tables, "opponents": field, "seed": seed, "layout": layout}
    config = check_config(settings, TrainConfig)
    return SelfPlayTables(
        config, truth(observation, "observation"), truth(history, "history"), hands=truth(hands, "hands")
    )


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
        hands: bool = False,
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
        hands = hands or config.loss is not None
        self.layout = row_layout(self.observation_layout, observation, self._history_rows, hands)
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
        """Start each table's next game. The stream of deals goes on; it is never rewound.

        Random play spreads the tables over a game's rounds. In step, they would fill each rollout with one
        round, and an update for it would undo what was learned of the others.
        """
        rounds = np.array([len(rules.rounds) for rules in self.plan.rules])[self.plan.games]
        self._renew_rows()
        self._play(_ALL, DEAL - self.numbers % rounds)
        return self.seen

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
        self._renew_rows()
        self._play(_ALL, np.full(len(self), NO_ACTION))  # which takes the seats' totals

    @cached_property
    def examples(self) -> Seen[Bytes]:
        """Positions from all through random games under these rules, to try a network at."""
        others = copy.copy(self)
        others.states, others.games_dealt = self.states.copy(), np.zeros_like(self.games_dealt)
        others.rivals, others._shaping, others._totals = self.rivals.unseated(), None, self._totals.copy()
        rng, seen, rows = np.random.default_rng(0), others.reset(), []
        for _ in range(_EXAMPLES):
            rows.append(seen.rows[rng.integers(len(seen))])
            seen = others.step((seen.mask * (1 + rng.random(seen.mask.shape))).argmax(axis=1))[0]
        return Seen(np.array(rows), self.layout)

    def step(self, slots: ArrayLike) -> tuple[Seen[Bytes], Payout]:
        """Play a slot at each table. Rewards are in units of the round's spread in random play."""
        if not hasattr(self, "seen"):
            raise InputError("call reset before step")
        choices = self._choices(_ALL, slots)
        self._renew_rows()
        return self.seen, self._act(_ALL, *choices)

    def parts(self, most: int) -> list[slice]:
        """Equal stretches of no more than so many tables. `shaping` must get all the tables at once."""
        return _stretches(len(self), 1 if self._shaping else -(-len(self) // most))

    def step_part(self, part: slice, slots: Integers) -> Payout:
        """A step at one of the `parts`, whose rows in `seen` are written over."""
        return self._act(part, *self._choices(part, slots))

    def seen_at(self, states: States, tables: Integers) -> Seen[Bytes]:
        """What the movers see in these states, each of which is a copy of a position at that table."""
        seen = Seen(np.empty((len(states), self.layout.size), np.int8), self.layout)
        room = room_for_features(self.observation_layout)
        write_rows(states, self.shows_scores[tables], *room, self.layout["hidden"].start, seen.rows)
        self._write_optional_parts(states, seen.rows)
        return seen

    def close(self) -> None:
        """End the opponents that were made here, such as outside programs."""
        self.rivals.close()
        if self._helpers:
            self._helpers.shutdown()

    def _renew_rows(self) -> None:
        """The caller may keep the old ones."""
        self.seen: Seen[Bytes] = Seen(self.new_rows((len(self), self.layout.size)), self.layout)

    def _choices(self, part: slice, given: ArrayLike) -> tuple[Integers, Integers, Floats]:
        states, mask_at = self.states[part], self.layout["mask"].start
        slots = action_array(np.asarray(given), len(states))
        choices = np.empty_like(slots), np.empty_like(slots), np.empty(len(slots))
        if not look_up(states, self.seen.rows[part], mask_at, self.plan.units[part], slots, *choices):
            raise IllegalMove("a slot is not legal at its table; choose among those that seen.mask allows")
        return choices

    def _act(self, part: slice, actions: Integers, seats: Integers, units: Floats) -> Payout:
        states = self.states[part]
        before = observe_movers(states, self.observation_layout)[0] if self._shaping else None
        rewards, ended = self._play(part, actions)
        if self._shaping and before is not None:  # with copies, since the user may change the step or keep it
            step = Step(
                seats.copy(), actions, rewards.copy(), ended.copy(), self.progress, before, states.copy()
            )
            rewards += bonuses(self._shaping, step)
        rewards /= units[:, None]
        return Payout(seats, rewards, ended)

    def _play(self, part: slice, actions: Integers) -> tuple[Floats, Flags]:
        """Play on to the next choices, and write their rows. Returns the rewards, and what has ended."""
        gains, ended = np.zeros(self._totals.shape), np.zeros(len(self), bool)
        dealing = (self._deals, self.numbers, self.games_dealt)
        accounts = (self.plan.rewards, self.plan.only_rounds, self.plan.luck, self._totals, gains, ended)
        rivals, tables = self.rivals, self._tables[part]
        style_key = 0 if rivals.styles is None else int(self.rng.integers(1 << 63))

        def play(share: slice) -> int:
            packed, numbers = room_for_features(self.observation_layout)
            return play_to_next_choice(
                self.states,
                tables[share],
                actions[share],
                dealing,
                accounts,
                rivals.seated,
                rivals.styles,
                style_key,
                np.empty_like(self.states[0]),
                self.shows_scores,
                packed,
                numbers,
                self.layout["hidden"].start,
                self.seen.rows,
            )

        for _ in range(_MOST_TURNS_OF_RIVALS):
            waiting = self._in_threads(play, len(tables))
            if NO_CHOICE in waiting:
                break
            if not any(waiting):
                self._write_optional_parts(self.states[part], self.seen.rows[part])
                return gains[part], ended[part]
            tables = rivals.to_move(self.states, tables)
            actions = rivals.actions(self.states, tables, self.rng.integers(1 << 63, size=len(tables)))
        raise InputError(_NO_CHOICE)

    def _in_threads(self, work: Callable[[slice], T], rows: int) -> list[T]:
        """`work` on each stretch of these rows, side by side. The result does not depend on the threads."""
        first, *others = _stretches(rows, max(1, min(self._threads, rows // _LEAST_PART)))
        begun = [self._helpers.submit(work, share) for share in others] if self._helpers else []
        return [work(first), *(it.result() for it in begun)]

    def _write_optional_parts(self, states: States, rows: Bytes) -> None:
        if "observation" in self.layout:
            rows[:, self.layout["observation"]] = observe_movers(states, self.observation_layout)[0]
        if self._history_rows:
            moves = latest_moves(states, self._history_rows, self._most_moves)
            rows[:, self.layout["history"]] = moves.reshape(len(states), HISTORY_COLUMNS * self._history_rows)
        if "hands" in self.layout:
            write_hands(states, rows, self.layout["hands"].start)


def _stretches(rows: int, count: int) -> list[slice]:
    return [slice(rows * at // count, rows * (at + 1) // count) for at in range(count)]
