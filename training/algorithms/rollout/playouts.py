"""Playing moves out on copies of the tables.

The network, and not the table, is what a playout costs. So it is asked once about each observation, and a
playout with many cards to go is cut short and valued by the critic.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from fantan.agents.neural.inputs import by_action
from fantan.engine.cards import ACTIONS
from fantan.engine.encoding.packed import packed_layout
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.state import NOBODY, States, round_indexes
from fantan.support.arrays import Bytes, Floats, Integers
from fantan.training.algorithms.rollout.kernels import (
    draw_actions,
    find_places,
    hash_observations,
    play_actions,
)
from fantan.training.machine import ROWS_IN_CACHE
from fantan.training.model import Model, require_finite
from fantan.training.network import masked_log_probs
from fantan.training.self_play.seating import SELF
from fantan.training.self_play.seen import Seen
from fantan.training.self_play.tables import SelfPlayTables

FEW_CARDS = 14  # with no more than these still unplayed, a playout goes on to the end
_CACHE_SIZE = 1 << 17
_MOST_COPIES = 16384  # played at once
_NO_EXPLORATION = np.zeros(MAX_PLAYERS)


class Positions(NamedTuple):
    states: States
    tables: Integers  # where each comes from, which decides its reward and its opponents

    def copies(self, rows: Integers) -> "Positions":
        return Positions(self.states[rows], self.tables[rows])


class Playouts:
    def __init__(self, model: Model, tables: SelfPlayTables, device: torch.device) -> None:
        self._model, self._tables, self._device = model, tables, device
        self._packed = np.zeros((packed_layout(tables.observation_layout).size + 7) // 8 * 8, np.int8)
        # A hash table of the policy's probabilities, by action.
        self._keys = np.zeros(_CACHE_SIZE, np.int64)
        self._chances = np.zeros((_CACHE_SIZE, ACTIONS), np.float32)
        self._held = 0

    def forget(self) -> None:
        """Call it when the network has changed."""
        self._keys[:] = self._held = 0

    def keys(self, positions: Positions, rows: Integers) -> Integers:
        """For each of these rows, a hash of all that the network is shown there."""
        keys = self._tables.plan.rewards[positions.tables[rows]]  # they decide whether it sees the totals
        if "history" in self._model.inputs:
            moves = self._tables.seen_at(*positions.copies(rows)).rows[:, self._tables.layout["history"]]
            keys += moves @ np.random.default_rng(0).integers(1 << 63, size=moves.shape[1])
        hash_observations(positions.states, rows, self._packed, keys)
        return keys

    @torch.no_grad()
    def choose(self, positions: Positions, rows: Integers, epsilons: Floats, streams: Integers) -> Integers:
        """The policy's action in each of these rows, or with the mover's chance in `epsilons` any action."""
        if self._held + len(rows) > _CACHE_SIZE // 2:
            self.forget()
        places, actions, is_new = np.empty_like(rows), np.empty_like(rows), np.empty(len(rows), bool)
        find_places(self.keys(positions, rows), self._keys, places, is_new)
        for new in _pieces(np.flatnonzero(is_new), ROWS_IN_CACHE):
            seen = self._tables.seen_at(*positions.copies(rows[new]))
            chances = masked_log_probs(self._model.logits(self._on_device(seen)), seen.mask).softmax(1)
            require_finite(chances)
            self._chances[places[new]] = by_action(chances.cpu().numpy(), seen.mask, seen.cards)
            self._held += len(new)
        draw_actions(positions.states, rows, self._chances, places, epsilons, streams[rows], actions)
        return actions

    def results(self, positions: Positions, rows: Integers, actions: Integers, streams: Integers) -> Floats:
        """What seat 0 gains from each of these rows on if it makes that action, in the tables' units.

        Playouts from one position share its hidden cards and its stream, so that luck cancels between them.
        """
        results = np.empty(len(rows))
        for part in _pieces(np.arange(len(rows)), _MOST_COPIES):
            results[part] = self._play_out(positions.copies(rows[part]), actions[part], streams[rows[part]])
        return results

    @torch.no_grad()
    def _play_out(self, copies: Positions, actions: Integers, streams: Integers) -> Floats:
        (states, tables), plan = copies, self._tables.plan
        rewards, units = plan.rewards[tables], plan.units[tables, round_indexes(states)]
        rivals, live = self._tables.rivals.at(tables), np.arange(len(states))
        gains, is_cut = np.zeros(len(states)), np.zeros(len(states), bool)
        while len(live):
            movers, cards_left = np.empty((2, len(live)), np.int64)
            play_actions(states, live, actions[live], rewards, gains, movers, cards_left)
            is_cut[live] = (movers == 0) & (cards_left > FEW_CARDS)
            goes_on = (movers != NOBODY) & ~is_cut[live]
            live, movers = live[goes_on], movers[goes_on]
            is_own = rivals.seated[live, movers] == SELF
            own, others = live[is_own], live[~is_own]
            actions[own] = self.choose(copies, own, _NO_EXPLORATION, streams)
            if len(others):
                streams[others] += 1
                actions[others] = rivals.actions(states, others, streams[others])
        gains /= units
        for cut in _pieces(np.flatnonzero(is_cut), ROWS_IN_CACHE):
            seen = self._on_device(self._tables.seen_at(*copies.copies(cut)))
            gains[cut] += self._model.logits_and_values(seen)[1].cpu().numpy()
        return gains

    def _on_device(self, seen: Seen[Bytes]) -> Seen[Tensor]:
        return Seen(torch.as_tensor(seen.rows, device=self._device), seen.layout)


def _pieces(rows: Integers, most: int) -> Iterator[Integers]:
    return (rows[start : start + most] for start in range(0, len(rows), most))
