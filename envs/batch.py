"""Many tables in one call, with every seat played by the caller."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise
from threading import get_ident
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fantan.engine.actions import action_array, first_illegal, why_illegal
from fantan.engine.blank import blank_states
from fantan.engine.cards import ACTIONS, NO_ACTION
from fantan.engine.chosen.packed import PackedDeals
from fantan.engine.chosen.reading import read_chosen_deals
from fantan.engine.compile.direct import Direct, OwnsArrays
from fantan.engine.encoding.full_state import full_states
from fantan.engine.encoding.ordered_history import ordered_histories
from fantan.engine.encoding.packed import packed_layout
from fantan.engine.game import View, mover_view
from fantan.engine.moves import EVERY_SEAT, NO_SEAT
from fantan.engine.rules import Rules
from fantan.engine.state import scores_of
from fantan.envs.settings import MAX_TABLES, Settings, not_reset_error
from fantan.envs.tables.dealing import seed_keys
from fantan.envs.tables.every_seat import NO_TURN, STEPPED, Outputs, Tables, draw_actions, step_tables
from fantan.envs.threads import Claim, exclusive, require_still, two_threads_error
from fantan.support.arrays import Bytes, Integers
from fantan.support.errors import IllegalMove, InputError
from fantan.support.parsing import choose, truth, whole_number
from fantan.support.text import FilePath

MAX_THREADS = 256
TABLES_A_THREAD = 2048  # at least, since waking a thread takes as long as stepping some thousand tables
_BOOL, _INT8, _INT32, _INT64, _FLOAT32 = map(np.dtype, ("bool", "int8", "int32", "int64", "float32"))
_empty = np.empty  # a name in numpy is slow to look up
_STEP, _STEP_ON_CHOSEN, _DRAW = Direct(step_tables), Direct(step_tables), Direct(draw_actions)


class BatchStep(NamedTuple):
    """What a batch returns. The arrays are the caller's own; with `copy=False`, until the next step."""

    observation: Bytes  # (tables, the layout's size), for the seat now to move
    action_mask: Bytes  # (tables, 53)
    current_player: Integers  # (tables,)
    rewards: NDArray[np.float32]  # (tables, players), for the step just taken
    terminated: NDArray[np.bool_]  # (tables,)
    scores: NDArray[np.int32]  # (tables, players), after that step, so final where terminated
    history: Bytes | None = None  # (tables, moves, 3), with history=True


def make_batch(
    game: FilePath = "fan_tan",
    num_envs: int = 1024,
    players: int | None = None,
    seed: int | None = None,
    *,
    reward: str = "points",
    skip_forced: bool = False,
    history: bool = False,
    threads: int = 1,
    dtype: object = "int8",
    deals_from: object = None,
    layout: str | None = None,
    observation: str = "flat",
    copy: bool = True,
    **options: Any,
) -> "Batch":
    """`num_envs` tables that step together. Rule options are keywords.

    A table's deals depend on the seed and its index alone, never on `num_envs` or `threads`. With
    `deals_from`, a file of records or PBN or a list of games' deals, table t begins at its game t.
    With `copy=False` every step writes into the same arrays. `observation="packed"` gives the planes of cards
    as bits, and `fantan.unpack` makes the usual observation of those.
    """
    settings = Settings(game, players, options, reward, skip_forced, history, dtype=dtype, layout=layout)
    num_envs = whole_number(num_envs, "num_envs", 1, MAX_TABLES)
    threads = whole_number(threads, "threads", 1, MAX_THREADS)
    is_packed = choose(observation, ("flat", "packed"), "observation") == "packed"
    if is_packed and settings.is_float:
        raise InputError(
            "packed observations are int8: leave out dtype, and convert what fantan.unpack gives"
        )
    copy = truth(copy, "copy")
    chosen = None if deals_from is None else read_chosen_deals(deals_from, settings.rules).packed
    return Batch(settings, num_envs, seed, threads, chosen, is_packed, copy)


class Batch(OwnsArrays):
    """Tables that are each dealt again in the step that ends their game. Batches come from `make_batch`."""

    def __init__(
        self,
        settings: Settings,
        num_envs: int,
        seed: int | None,
        threads: int,
        chosen: PackedDeals | None = None,
        is_packed: bool = False,
        copy: bool = True,
    ) -> None:
        self._settings, self._size, self._chosen, self._copy = settings, num_envs, chosen, copy
        self._key, self._choices = seed_keys(seed)
        self._states = blank_states(settings.rules, num_envs)
        self._legal = np.zeros(num_envs, np.int64)
        games, paid = np.zeros(num_envs, np.int64), np.zeros(num_envs * settings.rules.players, np.int32)
        always_asked = NO_SEAT if settings.skip_forced else EVERY_SEAT
        self._tables = Tables(settings.reward, always_asked, chosen, self._states, games, self._legal, paid)
        width = (packed_layout(settings.layout) if is_packed else settings.layout).size
        self._shapes = num_envs, (num_envs, width), (num_envs, ACTIONS), (num_envs, settings.rules.players)
        self._kept: tuple[Outputs, BatchStep] | None = None  # with copy=False
        self._threads = max(1, min(threads, num_envs // TABLES_A_THREAD))
        self._pools: dict[int, ThreadPoolExecutor] = {}  # by process, since a forked child has no threads
        self._claim: Claim = {}
        self._is_dealt = False

    @property
    def rules(self) -> Rules:
        return self._settings.rules

    @property
    def num_envs(self) -> int:
        return self._size

    @exclusive
    def reset(self, seed: int | None = None) -> BatchStep:
        """Deal every table its next game, or with `seed` the first games of that seed."""
        if seed is not None:
            self._key, self._choices = seed_keys(seed)
            self._tables.games[:] = 0
        step = self._run(np.full(self.num_envs, NO_ACTION), True)
        rewards, terminated, scores = (self._kept[0] if self._kept else step)[3:6]  # not the caller's views
        rewards[:] = terminated[:] = 0
        scores[:] = scores_of(self._states, self.rules.players)
        self._is_dealt = True
        return step

    def step(self, actions: object) -> BatchStep:
        """Make one move at each table. If any is illegal, IllegalMove is raised and no table moves."""
        if self._claim.setdefault("thread", thread := get_ident()) != thread:  # `exclusive`, written out
            raise two_threads_error()
        try:
            if not self._is_dealt:
                raise not_reset_error()
            return self._run(action_array(actions, self._size), False)
        finally:
            self._claim.pop("thread", None)

    def _run(self, actions: Integers, is_reset: bool) -> BatchStep:
        arrays, step = self._kept or self._new_arrays()
        kernel = (_STEP if self._chosen is None else _STEP_ON_CHOSEN).call
        if self._threads == 1:
            outcome = kernel(0, self._size, actions, is_reset, self._key, self._tables, arrays)
        else:
            outcome = self._in_threads(kernel, actions, is_reset, arrays)
        if outcome == STEPPED:
            return step if self._settings.is_plain else self._converted(step, arrays[2])
        if outcome == NO_TURN:
            self._is_dealt = False
            raise self._settings.no_turn_error("a table")
        raise IllegalMove(f"table {outcome}: {why_illegal(self._states[outcome], int(actions[outcome]))}")

    def _new_arrays(self) -> tuple[Outputs, BatchStep]:
        """What the kernel writes into, and what the caller gets."""
        tables, observations, masks, by_seat = self._shapes
        arrays = (
            _empty(observations, _INT8),
            _empty(masks, _INT8),
            _empty(tables, _INT64),
            _empty(by_seat, _FLOAT32),
            _empty(tables, _BOOL),
            _empty(by_seat, _INT32),
        )
        if self._copy:  # `tuple.__new__` spares a call that shows in the benchmarks
            return arrays, tuple.__new__(BatchStep, (*arrays, None))
        # Views, so that a caller who changes an array's shape or flags leaves the kernel's as they are.
        self._kept = arrays, BatchStep(*(array.view() for array in arrays))
        return self._kept

    def _converted(self, step: BatchStep, movers: Integers) -> BatchStep:
        settings, history = self._settings, None
        if settings.history_rows:
            history = ordered_histories(self._states, movers, settings.history_rows)
            history = history.astype(settings.dtype, copy=False)
        return BatchStep._make((step.observation.astype(settings.dtype, copy=False), *step[1:-1], history))

    def _in_threads(self, kernel: Callable[..., int], actions: Integers, is_reset: bool, out: Outputs) -> int:
        """Each thread steps an equal share of the tables, the caller's thread among them."""
        if not is_reset and (illegal := first_illegal(self._legal, actions)) >= 0:
            return illegal
        if (process := os.getpid()) not in self._pools:
            self._pools[process] = ThreadPoolExecutor(self._threads - 1, "fantan-batch")
        own, *others = pairwise(self._size * share // self._threads for share in range(self._threads + 1))
        arguments = actions, is_reset, self._key, self._tables, out
        futures = [self._pools[process].submit(kernel, *share, *arguments) for share in others]
        try:
            return min(kernel(*own, *arguments), *(future.result() for future in futures))  # NO_TURN wins
        except BaseException:
            wait(futures)  # so that no table is still moving after Ctrl-C
            raise

    def random_actions(self) -> Integers:
        """A uniformly random legal action for each table. The seed decides these too."""
        if self._claim or not self._is_dealt:
            self._require_deal()
        actions = _empty(self._size, _INT64)
        self._choices = _DRAW.call(self._legal, self._choices, actions)
        return actions

    def view(self, table: int) -> View:
        """The view of the seat to move at this table."""
        self._require_deal()
        state = self._states[whole_number(table, "table", 0, self.num_envs - 1)]
        return mover_view(self.rules, state)

    def state(self) -> Bytes:
        """Every table with its cards face up, for a central critic; `fantan.FULL_STATE` names the parts."""
        self._require_deal()
        return full_states(self._states, self._settings.layout).astype(self._settings.dtype, copy=False)

    def _require_deal(self) -> None:
        require_still(self._claim)
        if not self._is_dealt:
            raise not_reset_error()

    def close(self) -> None:
        """End the threads now rather than when the batch is collected."""
        require_still(self._claim)
        if pool := self._pools.pop(os.getpid(), None):
            pool.shutdown()

    def __getstate__(self) -> dict[str, Any]:
        require_still(self._claim)
        return self.__dict__ | {"_pools": {}, "_kept": None}

    def __repr__(self) -> str:
        return f"<Batch of {self.num_envs:,} tables of {self.rules.game}>"
