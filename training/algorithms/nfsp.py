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
from fantan.agents.neural.tensor_file import Arrays
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.state import movers
from fantan.support.arrays import Bytes, Flags, Integers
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
            Model(copy.deepcopy(setup.actor), self.device, self.dtype, optimizer=config.optimizer)
            for _ in range(2)
        )
        self._width = self.tables.layout["hidden"].start
        move: list[Any] = [("row", np.int8, self._width), ("slot", np.int8)]
        outcome = [("reward", np.float32), ("next", np.int8, self._width), ("ended", bool)]
        self._move = np.dtype(move)
        self._reservoir = Reservoir(config.reservoir_size, self._move)
        self._replay = Replay(max(1, config.replay_size // self.workers.size), np.dtype(move + outcome))
        # Each seat's latest decision. Its transition is whole at the seat's next, or at the episode's end.
        self._open = np.zeros((len(self.tables), MAX_PLAYERS), move + outcome)
        self._is_open = np.zeros(self._open.shape, bool)
        self._responds = self._draw_roles(len(self.tables))

    def improve(self) -> None:
        config = self.config
        self._reservoir.add(np.concatenate(self.workers.gathered(self._play())))
        rate = scheduled(config.learning_rate, self.progress)
        self.notes["learning_rate"] = [rate]
        if not self.workers.everywhere(min(self._replay.offered, self._reservoir.offered) > 0):
            return
        for model in (self.model, self._response):
            model.set_mode(is_training=True)
            model.set_learning_rates(rate, rate)
        self._target.eval().load_state_dict(self._response.state_dict())
        for number, picked in enumerate(self.minibatches(len(self.tables) * config.n_steps)):
            self._learn_response(self._replay.sample(len(picked), self.rng))
            if number % _AVERAGE_EVERY == 0:
                self._learn_average(self._reservoir.sample(len(picked), self.rng))
        self.workers.copy_from_leader(self._response)

    def _draw_roles(self, tables: int) -> Flags:
        return self.rng.random((tables, MAX_PLAYERS)) < self.config.anticipatory

    def _play(self) -> NDArray[Any]:
        """Fill the replay memory, and return the best response's moves."""
        tables, moves = np.arange(len(self.tables)), []
        for model in (self.model, self._response):
            model.set_mode(is_training=False)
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
            values, epsilon = self._response.logits(seen), self.config.epsilon_at(self.progress)
            slots[responds] = greedy_slots(values, seen.mask, epsilon, self.rng).cpu()
        if len(seen := self.seen(rows[~responds])):
            slots[~responds] = draw_slots(self.model.logits(seen), seen.mask, self.rng)
        return slots

    def _learn_response(self, records: NDArray[Any]) -> None:
        seen, later = self.seen(records["row"]), self.seen(records["next"])
        slots, rewards, ended = (self.tensor(records[name].copy()) for name in ("slot", "reward", "ended"))
        with torch.no_grad():
            best = self._target.logits(later).masked_fill(later.mask == 0, -torch.inf).amax(1)
        errors = at_slots(self._response.logits(seen), slots.long()) - (rewards + best * ~ended)
        self._response.descend(self.noted("value_loss", errors.square().mean()), self.workers)

    def _learn_average(self, records: NDArray[Any]) -> None:
        seen, slots = self.seen(records["row"]), self.tensor(records["slot"].astype(np.int64))
        logits = self.model.logits(seen)
        log_probs = masked_log_probs(logits, seen.mask)
        loss = self.noted("imitation_loss", -at_slots(log_probs, slots).mean())
        self.descend(loss, self.batch(seen, actions=slots, logits=logits, log_probs=log_probs))

    def to_arrays(self) -> Arrays:
        response = prefixed("response.", self._response.to_arrays())
        return super().to_arrays() | response | self._reservoir.to_arrays()

    def load_arrays(self, arrays: Arrays) -> None:
        super().load_arrays(arrays)
        self._response.load_arrays(under("response.", arrays))
        self._reservoir.load_arrays(arrays)

    def memory_to_arrays(self) -> Arrays:
        seats = {"open": self._open.view(np.int8), "is_open": self._is_open, "responds": self._responds}
        return self._replay.to_arrays() | seats

    def load_memory(self, arrays: Arrays) -> None:
        self._replay.load_arrays(arrays)
        self._open[:] = arrays["open"].view(self._open.dtype)
        self._is_open[:], self._responds[:] = arrays["is_open"], arrays["responds"]
