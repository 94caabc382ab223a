"""Proximal policy optimisation (Schulman et al. 2017, arXiv 1707.06347), whose critic sees all hands."""

import numpy as np
import torch
from stable_baselines3.common.utils import explained_variance
from torch import Tensor

from fantan.agents.neural.network import Network
from fantan.agents.neural.tensor_file import Arrays
from fantan.support.arrays import Integers
from fantan.training.algorithms.importance import sampled
from fantan.training.algorithms.learner import Learner, Setup, scheduled
from fantan.training.algorithms.past_seats import PastSeats
from fantan.training.algorithms.stable_baselines import SelfPlayPPO
from fantan.training.model import Batch, at_slots
from fantan.training.network import masked_log_probs
from fantan.training.self_play.seen import Seen

_MOST_WARM_UP = 0.25  # of the budget
_NEW_CRITIC_RATE = 0.01  # beside a trained actor, whose own rate is far too low for it


class Ppo(Learner, SelfPlayPPO):
    has_critic = True

    def __init__(self, setup: Setup) -> None:
        Learner.__init__(self, setup)
        self._past = PastSeats(setup, self.dtype) if self.config.past_seats else None
        SelfPlayPPO.__init__(self, setup, self.model, self._past)
        self.model.critic_leaves_actor = self.config.init is not None
        self._actor_weights = [weights for weights in self.model.actor.parameters() if weights.requires_grad]

    def begin(self) -> None:
        self.run_for(0)

    def improve(self) -> None:
        self.run_for(self.n_steps)

    def meet(self, past: Network) -> None:
        if self._past:
            self._past.seat(past)

    def stage(self) -> float:
        """Where the schedules stand, from 0 to 1."""
        return self.progress

    def train(self) -> None:
        config, rollout = self.config, self.rollout_buffer
        is_warming_up = self.steps < config.critic_warmup and self.progress < _MOST_WARM_UP
        for layer in self._actor_weights:
            layer.requires_grad_(not is_warming_up)
        rate = scheduled(config.learning_rate, self.stage())
        new_critic_rate = _NEW_CRITIC_RATE * (1 - self.stage()) if config.init is not None else 0
        self.model.set_learning_rates(rate, max(rate, new_critic_rate))
        self.model.train()
        own = np.arange(rollout.values.size)
        if self._past:
            own = np.flatnonzero(~np.stack([self._past.are(it.seats) for it in rollout.payouts], axis=1))
        weights = None
        if config.update_share < 1:
            advantages, log_probs = (
                it.cpu().numpy() for it in rollout.pick(("advantages", "log_probs"), own)
            )
            chosen, weights = sampled(advantages, log_probs, config.update_share)
            own = own[chosen]
        for places in self.minibatches(len(own)):
            places = np.resize(places, max(2, len(places)))  # one alone has no spread
            self._learn_from(own[places], None if weights is None else self.tensor(weights[places]).float())
        self.notes["explained_variance"] = [
            explained_variance(rollout.values.ravel(), rollout.returns.ravel())
        ]
        self.notes["learning_rate"] = [0.0 if is_warming_up else rate]

    def _learn_from(self, decisions: Integers, weights: Tensor | None) -> None:
        def mean(terms: Tensor) -> Tensor:
            return (terms if weights is None else terms * weights).mean()

        config = self.config
        names = ("rows", "slots", "log_probs", "advantages", "returns")
        rows, slots, old_log_probs, advantages, returns = self.rollout_buffer.pick(names, decisions)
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
