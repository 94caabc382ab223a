"""Proximal policy optimisation (Schulman et al. 2017, arXiv 1707.06347), whose critic sees all hands.

The network learns in the mode in which it played, `eval`, so that the ratio is 1 until the weights move.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from fantan.agents.neural.network import Network
from fantan.agents.neural.tensor_file import Arrays
from fantan.engine.options import MAX_PLAYERS
from fantan.support.arrays import Floats32, Integers
from fantan.support.parsing import warn
from fantan.training.algorithms.importance import sampled
from fantan.training.algorithms.learner import Learner, Setup
from fantan.training.algorithms.past_seats import PastSeats
from fantan.training.cuda import Graphed, Tensors, fetching
from fantan.training.layers import has_dropout
from fantan.training.machine import ROWS_IN_CACHE
from fantan.training.model import Batch, at_slots, require_finite
from fantan.training.network import SuitActor, masked_log_probs
from fantan.training.self_play.advantages import Payout, seat_advantages
from fantan.training.self_play.drawing import drawn_slots
from fantan.training.self_play.seen import Seen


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
        config, tables, model = self.config, self.tables, self.model
        self._past = PastSeats(setup, self.dtype) if config.past_seats else None
        if has_dropout(model.actor):
            warn(f"dropout has no effect in this run: {config.algorithm} must learn as it plays")

        shape = (config.n_steps, len(tables))
        self._rows = torch.empty((*shape, tables.layout.size), dtype=torch.int8, device=self.device)
        self._values = torch.empty(shape, device=self.device)
        # While a card works on one half of the tables, the processor plays at the other.
        self._parts = tables.parts(ROWS_IN_CACHE if self._rows.is_cpu else (len(tables) + 1) // 2)
        # A user's network may branch on its data, and past seats make minibatches of ever new sizes.
        fits_a_graph = self._rows.is_cuda and type(setup.actor) is SuitActor and not self._past
        self._losses_of = Graphed(self._losses, model) if fits_a_graph else self._losses

    def improve(self) -> None:
        config, model = self.config, self.model
        model.set_mode(is_training=False)
        rollout, own = self._play()

        advantages, log_probs = (it.cpu().numpy()[own] for it in (rollout.advantages, rollout.log_probs))
        chosen, weights = sampled(advantages, log_probs, config.update_share, self.rng)
        # A user's loss knows nothing of those weights, so it gets a sample in which all are equally likely.
        needs_even_sample = model.loss is not None and config.update_share < 1
        even = self.rng.spawn(1)[0].permutation(own) if needs_even_sample else None
        with self.at_scheduled_rate(self.stage()) as is_warming_up:
            for places in self.minibatches(len(chosen)):
                places = np.resize(places, max(2, len(places)))  # one alone has no spread
                minibatch = rollout.at(own[chosen[places]])
                for_user = None if even is None else rollout.at(even[places])
                self._learn_from(minibatch, self.tensor(weights[places]).float(), for_user)
        if not is_warming_up:
            model.update_statistics(Seen(minibatch.rows, self.tables.layout))

    @torch.no_grad()
    def _play(self) -> tuple[Rollout, Integers]:
        """Returns the rollout, and which of its decisions the learner made, and not a past policy."""
        tables, shape = self.tables, self._values.shape
        slots, log_probs = np.empty(shape, np.int64), np.empty(shape, np.float32)
        seats, rewards, ended = np.empty_like(slots), np.empty((*shape, MAX_PLAYERS)), np.empty(shape, bool)
        logits = [self._ask_network(0, part) for part in self._parts]
        for step in range(self.config.n_steps):
            for number, part in enumerate(self._parts):
                at = step, part
                slots[at], log_probs[at] = drawn_slots(logits[number](), tables.seen.mask[part], self.rng)
                seats[at], rewards[at], ended[at] = tables.step_part(part, slots[at])
                if step + 1 < self.config.n_steps:
                    logits[number] = self._ask_network(step + 1, part)
        require_finite(torch.from_numpy(log_probs))

        payouts, values = list(map(Payout, seats, rewards, ended)), self._values
        advantages = self.tensor(seat_advantages(payouts, values.cpu().numpy(), self.config.gae_lambda))
        returns = advantages + values
        self.noted("explained_variance", 1 - advantages.var() / returns.var())
        by_step = (self._rows, self.tensor(slots), self.tensor(log_probs), advantages, returns)
        is_own = [~self._past.are(movers) for movers in seats] if self._past else np.ones(shape)
        return Rollout(*(it.flatten(0, 1) for it in by_step)), np.flatnonzero(is_own)

    def _ask_network(self, step: int, part: slice) -> Callable[[], Floats32]:
        """Store these tables' rows and values. The function that it returns waits for their logits."""
        rows = self._rows[step, part].copy_(torch.from_numpy(self.tables.seen.rows[part]), non_blocking=True)
        seen = Seen(rows, self.tables.layout)
        logits, self._values[step, part] = self.model.logits_and_values(seen)
        return fetching(self._past.overrule(logits, seen, part) if self._past else logits)

    def _learn_from(self, minibatch: Rollout, weights: Tensor, for_user: Rollout | None) -> None:
        losses, logits, log_probs, values, advantages = self._losses_of(*minibatch, weights)
        policy_loss, entropy_loss, value_loss, approx_kl = losses.clone()
        ent_coef = self.config.ent_coef * (1 - self.stage())
        loss = policy_loss + ent_coef * self.noted("entropy_loss", entropy_loss)
        loss = loss + self.config.vf_coef * self.noted("value_loss", value_loss)
        self.noted("approx_kl", approx_kl)

        if for_user:
            minibatch = for_user
            _, logits, log_probs, values, advantages = self._losses(*minibatch, torch.ones_like(weights))
        outputs = {"logits": logits, "log_probs": log_probs, "values": values, "advantages": advantages}
        seen = Seen(minibatch.rows, self.tables.layout)
        batch = self.batch(seen, actions=minibatch.slots, returns=minibatch.returns, **outputs)
        self.descend(loss + self.penalty(batch), batch)

    def _losses(
        self,
        rows: Tensor,
        slots: Tensor,
        old_log_probs: Tensor,
        advantages: Tensor,
        returns: Tensor,
        weights: Tensor,
    ) -> Tensors:
        seen, clip_range = Seen(rows, self.tables.layout), self.config.clip_range
        logits, values = self.model.logits_and_values(seen)
        log_probs = masked_log_probs(logits, seen.mask)
        advantages = advantages - (advantages * weights).mean()
        advantages = advantages / ((advantages.square() * weights).mean().sqrt() + 1e-8)

        log_ratio = at_slots(log_probs, slots) - old_log_probs
        ratio = log_ratio.exp()
        policy_loss = -torch.min(advantages * ratio, advantages * ratio.clamp(1 - clip_range, 1 + clip_range))
        entropy_loss = (log_probs.softmax(1) * log_probs).sum(1)
        value_loss = (values - returns).square()
        approx_kl = (ratio - 1 - log_ratio).detach()
        losses = (torch.stack([policy_loss, entropy_loss, value_loss, approx_kl]) * weights).mean(1)
        return losses, logits, log_probs, values, advantages

    def meet(self, past: Network) -> None:
        if self._past:
            self._past.seat(past)

    def stage(self) -> float:
        """Where the schedules stand, from 0 to 1."""
        return self.progress

    def penalty(self, batch: Batch) -> Tensor | float:
        """What a method that builds on PPO adds to its loss."""
        return 0.0

    def load_arrays(self, arrays: Arrays) -> None:
        super().load_arrays(arrays)
        if self.steps and not any(self.model.optimizer.state.values()):
            raise KeyError("optimizer")
