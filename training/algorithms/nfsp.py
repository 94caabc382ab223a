"""Neural fictitious self-play (Heinrich and Silver 2016, arXiv 1603.01121).

Two networks learn. One is a best response, by Q-learning with a replay memory and a target network. The other
imitates all the best responses so far, from a reservoir of their moves. For each episode, a seat plays the
best response with the chance `anticipatory`, and else the average. The result is the average, a mixed policy.
"""

import copy
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from fantan.agents.neural.network import prefixed, under
from fantan.agents.neural.tensor_file import MAX_BYTES, Arrays
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.state import movers
from fantan.support.arrays import Bytes, Flags, Integers
from fantan.support.errors import InputError
from fantan.training.algorithms.learner import Learner, Setup, scheduled
from fantan.training.algorithms.memories import Replay, Reservoir
from fantan.training.model import Model, at_slots, draw_slots, greedy_slots
from fantan.training.network import masked_log_probs

# Updates of the best response for each of the average, which has far fewer moves to learn from.
_AVERAGE_EVERY = 2


class Nfsp(Learner):
    temperature = 1.0

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        config = self.config
        self._response, self._target = (
            Model(copy.deepcopy(setup.actor), self.device, self.dtype) for _ in range(2)
        )
        self._width = self.tables.layout["hidden"].start
        move: list[Any] = [("row", np.int8, self._width), ("slot", np.int8)]
        outcome = [("reward", np.float32), ("next", np.int8, self._width), ("ended", bool)]
        self._move = np.dtype(move)
        if config.reservoir_size > (most := MAX_BYTES * 3 // 4 // self._move.itemsize):
            raise InputError(
                f"reservoir_size may be at most {most:,} here, since it must fit in a checkpoint"
            )
        self._reservoir = Reservoir(config.reservoir_size, self._move)
        self._replay = Replay(max(1, config.replay_size // self.team.size), np.dtype(move + outcome))
        # Each seat's latest decision. Its transition is whole at the seat's next, or at the episode's end.
        self._open = np.zeros((len(self.tables), MAX_PLAYERS), move + outcome)
        self._is_open = np.zeros(self._open.shape, bool)
        self._responds = self._draw_roles(len(self.tables))

    def improve(self) -> None:
        config = self.config
        self._reservoir.add(np.concatenate(self.team.gathered(self._play())))
        rate = scheduled(config.learning_rate, self.progress)
        self.notes["learning_rate"] = [rate]
        if not self.team.everywhere(min(self._replay.offered, self._reservoir.offered) > 0):
            return
        for model in (self.model, self._response):
            model.train().set_learning_rates(rate, rate)
        self._target.eval().load_state_dict(self._response.state_dict())
        for number, picked in enumerate(self.minibatches(len(self.tables) * config.n_steps)):
            self._learn_response(self._replay.sample(len(picked)))
            if number % _AVERAGE_EVERY == 0:
                self._learn_average(self._reservoir.sample(len(picked)))
        self.team.adopt(list(self._response.parameters()))

    def _draw_roles(self, tables: int) -> Flags:
        return np.asarray((torch.rand(tables, MAX_PLAYERS) < self.config.anticipatory).numpy())

    def _play(self) -> NDArray[Any]:
        """Fill the replay memory, and return the best response's moves."""
        tables, moves = np.arange(len(self.tables)), []
        for _ in range(self.config.n_steps):
            rows, seats = self.tables.seen.rows[:, : self._width], movers(self.tables.states).copy()
            responds = self._responds[tables, seats]
            slots = self._choose(rows, responds)
            latest = self._open[tables, seats]
            latest["next"] = rows
            self._replay.add(latest[self._is_open[tables, seats]])
            latest["row"], latest["slot"], latest["reward"] = rows, slots, 0
            self._open[tables, seats], self._is_open[tables, seats] = latest, True
            moves.append(latest[responds][["row", "slot"]].astype(self._move))

            _, rewards, ended = self.tables.step(slots)[1]
            self._open["reward"] += rewards
            last = self._open[self._is_open & ended[:, None]]
            last["next"], last["ended"] = last["row"], True
            self._replay.add(last)
            self._is_open[ended], self._responds[ended] = False, self._draw_roles(int(ended.sum()))
        return np.concatenate(moves)

    @torch.no_grad()
    def _choose(self, rows: Bytes, responds: Flags) -> Integers:
        slots = np.empty(len(rows), np.int64)
        if len(seen := self.seen(rows[responds])):
            slots[responds] = greedy_slots(
                self._response.eval().logits(seen), seen.mask, self.config.epsilon
            ).cpu()
        if len(seen := self.seen(rows[~responds])):
            slots[~responds] = draw_slots(masked_log_probs(self.model.eval().logits(seen), seen.mask)).cpu()
        return slots

    def _learn_response(self, records: NDArray[Any]) -> None:
        seen, later = self.seen(records["row"]), self.seen(records["next"])
        slots, rewards, ended = (self.tensor(records[name].copy()) for name in ("slot", "reward", "ended"))
        with torch.no_grad():
            best = self._target.logits(later).masked_fill(later.mask == 0, -torch.inf).amax(1)
        errors = at_slots(self._response.logits(seen), slots.long()) - (rewards + best * ~ended)
        self._response.descend(self.noted("value_loss", errors.square().mean()), self.team)

    def _learn_average(self, records: NDArray[Any]) -> None:
        seen, slots = self.seen(records["row"]), self.tensor(records["slot"].astype(np.int64))
        logits = self.model.logits(seen)
        log_probs = masked_log_probs(logits, seen.mask)
        loss = self.noted("imitation_loss", -at_slots(log_probs, slots).mean())
        self.descend(loss, self.batch(seen, actions=slots, logits=logits, log_probs=log_probs))

    def to_arrays(self) -> Arrays:
        """The reservoir is the run's whole past, so it is kept. The replay memory soon fills again."""
        reservoir = {
            "moves": self._reservoir.held.view(np.int8),
            "offered": np.array(self._reservoir.offered),
        }
        return super().to_arrays() | prefixed("response.", self._response.to_arrays()) | reservoir

    def load_arrays(self, arrays: Arrays) -> None:
        super().load_arrays(arrays)
        self._response.load_arrays(under("response.", arrays))
        self._reservoir.restore(arrays["moves"].view(self._move), int(arrays["offered"]))
