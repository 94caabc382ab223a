"""Deep Monte Carlo, the method of DouZero (Zha et al. 2021, arXiv 2106.06135).

The network's outputs are action values. Seats play epsilon-greedily, and once an episode has ended each of
its decisions is regressed on the return that followed it. There is no critic and no bootstrapping.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from fantan.agents.neural.tensor_file import Arrays
from fantan.engine.options import MAX_PLAYERS
from fantan.support.arrays import Bytes, Floats32, Integers
from fantan.training.algorithms.learner import Learner, Setup, scheduled
from fantan.training.model import at_slots, greedy_slots
from fantan.training.network import masked_log_probs
from fantan.training.self_play.advantages import Payout, seat_advantages


class Dmc(Learner):
    rival_temperature = 0.0

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._width = self.tables.layout["hidden"].start
        decision: list[Any] = [("row", np.int8, self._width), ("slot", np.int64), ("is_waiting", bool)]
        payout = [("seats", np.int64), ("rewards", np.float64, MAX_PLAYERS), ("ended", bool)]
        # By step and table, back to the first decision that is still waiting for its episode to end.
        self._played = np.zeros((0, len(self.tables)), np.dtype(decision + payout, align=True))

    def improve(self) -> None:
        played = self._played = np.concatenate([self._played, self._play()])
        rate = scheduled(self.config.learning_rate, self.progress)
        self.model.set_learning_rates(rate, rate)
        self.notes["learning_rate"] = [rate]
        is_ready = np.logical_or.accumulate(played["ended"][::-1])[::-1] & played["is_waiting"]
        if not self.workers.everywhere(is_ready.sum() >= len(self.tables) * self.config.n_steps / 2):
            return  # episodes are longer than rollouts
        payouts = [Payout(step["seats"], step["rewards"], step["ended"]) for step in played]
        returns = seat_advantages(payouts, np.zeros(played.shape), gae_lambda=1.0)[is_ready]
        self._learn_from(played["row"][is_ready], played["slot"][is_ready], returns)
        played["is_waiting"] &= ~is_ready
        self._played = played[len(played) - played["is_waiting"].any(axis=1).sum() :]

    @torch.no_grad()
    def _play(self) -> NDArray[Any]:
        self.model.set_mode(is_training=False)
        played = np.zeros((self.config.n_steps, len(self.tables)), self._played.dtype)
        epsilon = self.config.epsilon_at(self.progress)
        for step in played:
            step["row"], step["is_waiting"] = self.tables.seen.rows[:, : self._width], True
            seen = self.seen(step["row"])
            step["slot"] = greedy_slots(self.model.logits(seen), seen.mask, epsilon, self.rng).cpu()
            step["seats"], step["rewards"], step["ended"] = self.tables.step(step["slot"].copy())[1]
        return played

    def _learn_from(self, rows: Bytes, slots: Integers, returns: Floats32) -> None:
        self.model.set_mode(is_training=True)
        for picked in self.minibatches(len(rows)):
            seen = self.seen(rows[picked])
            actions, targets = self.tensor(slots[picked]), self.tensor(returns[picked])
            values = self.model.logits(seen)
            loss = self.noted("value_loss", (at_slots(values, actions) - targets).square().mean())
            log_probs = masked_log_probs(values, seen.mask)
            self.descend(
                loss, self.batch(seen, actions=actions, logits=values, log_probs=log_probs, returns=targets)
            )

    def memory_to_arrays(self) -> Arrays:
        return {name: self._played[name] for name in self._played.dtype.names or ()}

    def load_memory(self, arrays: Arrays) -> None:
        self._played = np.zeros((len(arrays["slot"]), len(self.tables)), self._played.dtype)
        for name, part in self.memory_to_arrays().items():
            part[:] = arrays[name]
