"""Many tables in one call, with every seat played by the caller."""

import os
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fantan.engine.actions import action_array, first_illegal, why_illegal
from fantan.engine.blank import blank_states
from fantan.engine.cards import ACTIONS, NO_ACTION
from fantan.engine.chosen.packed import PackedDeals
from fantan.engine.chosen.reading import read_chosen_deals
from fantan.engine.encoding.full_state import full_states
from fantan.engine.encoding.ordered_history import ordered_histories
from fantan.engine.game import View, mover_view
from fantan.engine.moves import EVERY_SEAT, NO_SEAT
from fantan.engine.rng import Key
from fantan.engine.rules import Rules
from fantan.engine.state import scores_of
from fantan.envs.settings import MAX_TABLES, Settings, not_reset_error
from fantan.envs.tables.dealing import seed_keys
from fantan.envs.tables.every_seat import draw_actions, step_tables
from fantan.envs.threads import exclusive, require_still
from fantan.support.arrays import Bytes, Integers
from fantan.support.errors import IllegalMove
from fantan.support.parsing import whole_number
from fantan.support.text import FilePath

MAX_THREADS = 256
_BOOL, _INT8, _INT32, _INT64, _FLOAT32 = map(np.dtype, ("bool", "int8", "int32", "int64", "float32"))


class BatchStep(NamedTuple):
    """What a batch returns. The arrays are the caller's own: no later step changes them."""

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
    **options: Any,
) -> "Batch":
    """`num_envs` tables that step together. Rule options are keywords.

    A table's deals depend on the seed and its index alone, never on `num_envs` or `threads`. With
    `deals_from`, a file of records or PBN or a list of games' deals, table t begins at its game t.
    """
    settings = Settings(game, players, options, reward, skip_forced, history, dtype=dtype, layout=layout)
    num_envs = whole_number(num_envs, "num_envs", 1, MAX_TABLES)
    threads = whole_number(threads, "threads", 1, MAX_THREADS)
    chosen = None if deals_from is None else read_chosen_deals(deals_from, settings.rules).packed
    return Batch(settings, num_envs, seed, threads, chosen)


class Batch:
    """Tables that are each dealt again in the step that ends their game. Batches come from `make_batch`."""

    def __init__(
        self,
        settings: Settings,
        num_envs: int,
        seed: int | None,
        threads: int,
        chosen: PackedDeals | None = None,
    ) -> None:
        self._settings, self._chosen = settings, chosen
        self._key, self._choices = seed_keys(seed)
        self._states = blank_states(settings.rules, num_envs)
        self._games = np.zeros(num_envs, np.int64)  # how many each table has been dealt
        self._legal = np.zeros(num_envs, np.int64)  # a copy, so that checking actions reads little memory
        self._paid = np.zeros((num_envs, settings.rules.players))
        self._threads = min(threads, num_envs)
        self._pool: ThreadPoolExecutor | None = None
        self._pool_owner = 0  # a forked child inherits the pool without its threads
        self._is_dealt = False

    @property
    def rules(self) -> Rules:
        return self._settings.rules

    @property
    def num_envs(self) -> int:
        return len(self._states)

    @exclusive
    def reset(self, seed: int | None = None) -> BatchStep:
        """Deal every table its next game, or with `seed` the first games of that seed."""
        if seed is not None:
            self._key, self._choices = seed_keys(seed)
            self._games[:] = 0
        step = self._run(np.full(self.num_envs, NO_ACTION))
        step.rewards[:] = step.terminated[:] = 0
        step.scores[:] = scores_of(self._states, self.rules.players)
        self._is_dealt = True
        return step

    @exclusive
    def step(self, actions: object) -> BatchStep:
        """Make one move at each table. If any is illegal, IllegalMove is raised and no table moves."""
        if not self._is_dealt:
            raise not_reset_error()
        checked = action_array(actions, len(self._states))
        table = first_illegal(self._legal, checked)
        if table >= 0:
            raise IllegalMove(f"table {table}: {why_illegal(self._states[table], int(checked[table]))}")
        return self._run(checked)

    def _run(self, actions: Integers) -> BatchStep:
        settings = self._settings
        tables, _ = by_seat = self._paid.shape
        arrays = (
            np.empty((tables, settings.layout.size), _INT8),
            np.empty((tables, ACTIONS), _INT8),
            np.empty(tables, _INT64),
            np.empty(by_seat, _FLOAT32),
            np.empty(tables, _BOOL),
            np.empty(by_seat, _INT32),
        )
        shared = self._key, settings.reward, NO_SEAT if settings.skip_forced else EVERY_SEAT, self._chosen
        rows: tuple[Any, ...] = self._states, self._games, self._legal, self._paid, actions, *arrays
        if not (step_tables(0, *shared, *rows) if self._threads == 1 else self._in_threads(shared, rows)):
            self._is_dealt = False
            raise settings.no_turn_error("a table")
        if settings.is_plain:
            return tuple.__new__(BatchStep, (*arrays, None))  # spares a call that shows in the benchmarks
        history = None
        if settings.history_rows:
            history = ordered_histories(self._states, arrays[2], settings.history_rows)
            history = history.astype(settings.dtype, copy=False)
        return BatchStep._make((arrays[0].astype(settings.dtype, copy=False), *arrays[1:], history))

    def _in_threads(self, shared: tuple[Key, int, int, PackedDeals | None], rows: tuple[Any, ...]) -> bool:
        def step_part(part: int) -> bool:
            first, end = (self.num_envs * cut // self._threads for cut in (part, part + 1))
            return step_tables(first, *shared, *(array[first:end] for array in rows))

        if self._pool is None or self._pool_owner != os.getpid():
            self._pool, self._pool_owner = ThreadPoolExecutor(self._threads - 1, "fantan-batch"), os.getpid()
        parts = [self._pool.submit(step_part, part) for part in range(1, self._threads)]
        try:
            return step_part(0) and all(part.result() for part in parts)
        finally:
            wait(parts)  # also after Ctrl-C, no thread may still be moving tables

    def random_actions(self) -> Integers:
        """A uniformly random legal action for each table. The seed decides these too."""
        self._require_deal()
        actions = np.empty(len(self._legal), _INT64)
        self._choices = draw_actions(self._legal, self._choices, actions)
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
        require_still(self)
        if not self._is_dealt:
            raise not_reset_error()

    def close(self) -> None:
        """End the threads now rather than when the batch is collected."""
        require_still(self)
        if self._pool is not None and self._pool_owner == os.getpid():
            self._pool.shutdown()
        self._pool = None

    def __getstate__(self) -> dict[str, Any]:
        require_still(self)
        return self.__dict__ | {"_pool": None}

    def __repr__(self) -> str:
        return f"<Batch of {self.num_envs:,} tables of {self.rules.game}>"
