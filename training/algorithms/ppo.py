"""Proximal policy optimisation (Schulman et al. 2017, arXiv 1707.06347), whose critic sees all hands.

The network learns in the mode in which it played, `eval`, so that the ratio is 1 until the weights move.
"""

from contextlib import nullcontext
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from fantan.agents.neural.network import Network
from fantan.agents.neural.tensor_file import Arrays
from fantan.support.arrays import Integers
from fantan.support.parsing import warn
from fantan.training.algorithms.importance import sampled
from fantan.training.algorithms.learner import Learner, Setup, scheduled
from fantan.training.algorithms.past_seats import PastSeats
from fantan.training.layers import frozen, has_dropout
from fantan.training.model import Batch, at_slots, draw_slots
from fantan.training.network import masked_log_probs
from fantan.training.self_play.advantages import seat_advantages
from fantan.training.self_play.seen import Seen

_MOST_WARM_UP = 0.25  # of the budget
_NEW_CRITIC_RATE = 0.01  # beside a trained actor, whose own rate is far too low for it
_ROWS_IN_CACHE = 512  # with more at once, a processor waits for its memory


class Rollout(NamedTuple):
    """A row for each decision, on the learner's device."""

    rows: Tensor
    slots: Tensor
    log_probs: Tensor
    advantages: Tensor
    returns: Tensor

    def at(self, decisions: Integers) -> "Rollout":
        places = torch.as_tensor(decisions, device=self.rows.device)
        return Rollout(*(part.index_select(0, places) for part in self))


class Ppo(Learner):
    has_critic = True

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._past = PastSeats(setup, self.dtype) if self.config.past_seats else None
        self.model.critic_leaves_actor = self.config.init is not None
        shape = (self.config.n_steps, len(self.tables), self.tables.layout.size)
        self._rows = torch.empty(shape, dtype=torch.int8, device=self.device)
        if has_dropout(self.model.actor):
            warn(f"dropout has no effect in this run: {self.config.algorithm} must learn as it plays")

    def meet(self, past: Network) -> None:
        if self._past:
            self._past.seat(past)

    def stage(self) -> float:
        """Where the schedules stand, from 0 to 1."""
        return self.progress

    def improve(self) -> None:
        config, model = self.config, self.model
        model.set_mode(is_training=False)
        rollout, own = self._play()

        is_warming_up = self.steps < config.critic_warmup and self.progress < _MOST_WARM_UP
        rate = scheduled(config.learning_rate, self.stage())
        new_critic_rate = _NEW_CRITIC_RATE * (1 - self.stage()) if config.init is not None else 0
        model.set_learning_rates(rate, max(rate, new_critic_rate))
        self.notes["learning_rate"] = [0.0 if is_warming_up else rate]

        weights = None
        if config.update_share < 1:
            advantages, log_probs = (it.cpu().numpy()[own] for it in (rollout.advantages, rollout.log_probs))
            chosen, weights = sampled(advantages, log_probs, config.update_share, self.rng)
            own = own[chosen]
        with frozen(model.actor) if is_warming_up else nullcontext():
            for places in self.minibatches(len(own)):
                places = np.resize(places, max(2, len(places)))  # one alone has no spread
                minibatch = rollout.at(own[places])
                self._learn_from(minibatch, None if weights is None else self.tensor(weights[places]).float())
        if not is_warming_up:
            model.update_statistics(Seen(minibatch.rows, self.tables.layout))

    @torch.no_grad()
    def _play(self) -> tuple[Rollout, Integers]:
        """Returns the rollout, and which of its decisions the learner made, and not a past policy."""
        layout, steps, payouts = self.tables.layout, [], []
        for rows in self._rows:
            seen = Seen(rows.copy_(torch.from_numpy(self.tables.seen.rows)), layout)
            pieces = torch.split(rows, _ROWS_IN_CACHE) if rows.is_cpu else [rows]
            outputs = [self.model.logits_and_values(Seen(piece, layout)) for piece in pieces]
            logits, values = map(torch.cat, zip(*outputs, strict=True))
            log_probs = masked_log_probs(
                self._past.overrule(logits, seen) if self._past else logits, seen.mask
            )
            slots = draw_slots(log_probs, self.rng)
            steps.append((slots, at_slots(log_probs, slots), values))
            payouts.append(self.tables.step(slots.cpu().numpy())[1])
        slots, log_probs, values = map(torch.stack, zip(*steps, strict=True))
        advantages = self.tensor(seat_advantages(payouts, values.cpu().numpy(), self.config.gae_lambda))
        returns = advantages + values
        self.noted("explained_variance", 1 - advantages.var() / returns.var())

        rollout = Rollout(*(it.flatten(0, 1) for it in (self._rows, slots, log_probs, advantages, returns)))
        if not self._past:
            return rollout, np.arange(values.numel())
        return rollout, np.flatnonzero([~self._past.are(payout.seats) for payout in payouts])

    def _learn_from(self, minibatch: Rollout, weights: Tensor | None) -> None:
        def mean(terms: Tensor) -> Tensor:
            return (terms if weights is None else terms * weights).mean()

        config, (rows, slots, old_log_probs, advantages, returns) = self.config, minibatch
        seen = Seen(rows, self.tables.layout)
        logits, values = self.model.logits_and_values(seen)
        log_probs = masked_log_probs(logits, seen.mask)
        advantages = advantages - mean(advantages)
        advantages = advantages / (mean(advantages.square()).sqrt() + 1e-8)

        log_ratio = at_slots(log_probs, slots) - old_log_probs
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - config.clip_range, 1 + config.clip_range)
        loss = -mean(torch.min(advantages * ratio, advantages * clipped))
        entropy_loss = self.noted("entropy_loss", mean((log_probs.softmax(1) * log_probs).sum(1)))
        value_loss = self.noted("value_loss", mean((values - returns).square()))
        loss = loss + config.ent_coef * (1 - self.stage()) * entropy_loss + config.vf_coef * value_loss
        self.noted("approx_kl", mean((ratio - 1 - log_ratio).detach()))

        outputs = {"logits": logits, "log_probs": log_probs, "values": values}
        batch = self.batch(seen, actions=slots, returns=returns, advantages=advantages, **outputs)
        self.descend(loss + self.penalty(batch), batch)

    def penalty(self, batch: Batch) -> Tensor | float:
        """What a method that builds on PPO adds to its loss."""
        return 0.0

    def load_arrays(self, arrays: Arrays) -> None:
        super().load_arrays(arrays)
        if self.steps and not any(self.model.optimizer.state.values()):
            raise KeyError("optimizer")
