"""Seats at the self-play tables that a past policy plays, on the learner's own device and in its steps."""

import numpy as np
import torch
from torch import Tensor

from fantan.agents.neural.network import Network
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.state import movers
from fantan.support.arrays import Flags, Integers
from fantan.training.algorithms.learner import Setup
from fantan.training.self_play.seating import SELF
from fantan.training.self_play.seen import Seen
from fantan.training.stored import module_weights


class PastSeats:
    def __init__(self, setup: Setup, dtype: torch.dtype) -> None:
        config, self._tables = setup.config, setup.tables
        self._model = setup.frozen_model(dtype)
        draws = np.random.default_rng([config.seed, 0, 1]).random((config.tables, MAX_PLAYERS))
        is_self_play = (self._tables.rivals.seated == SELF).all(axis=1, keepdims=True)
        self._is_past = (draws[self._tables.numbers] < config.past_seats) & is_self_play
        self._is_past[0, :] = False  # so that every update has something to learn from

    def seat(self, past: Network) -> None:
        self._model.actor.load_state_dict(module_weights(past), strict=False)

    def are(self, seats: Integers) -> Flags:
        """For a seat at each table."""
        return np.asarray(self._is_past[np.arange(len(self._is_past)), seats])

    def overrule(self, logits: Tensor, seen: Seen[Tensor], part: slice = slice(None)) -> Tensor:
        """The learner's logits, but the past policy's where it is to move. `part` says of which tables."""
        is_to_move = self.are(movers(self._tables.states))[part]
        rows = torch.as_tensor(np.flatnonzero(is_to_move), device=logits.device)
        if not len(rows):
            return logits
        return logits.index_copy(0, rows, self._model.logits(Seen(seen.rows[rows], seen.layout)))
