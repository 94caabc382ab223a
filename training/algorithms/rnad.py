"""Regularised Nash dynamics, the method of DeepNash (Perolat et al. 2022, arXiv 2206.15378).

The rewards are changed so that a seat pays the others `magnet_coef` * KL(policy, magnet) at each decision.
NeuRD's update follows the replicator dynamics to the one equilibrium of that game, and this becomes the next
magnet. The result is the target network, a running average of the weights, played as the mixture that it is.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from fantan.agents.neural.network import Network
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.state import PLAYERS
from fantan.support.arrays import Floats32, Integers
from fantan.training.algorithms.learner import Learner, Setup
from fantan.training.model import at_slots, draw_slots, move_towards
from fantan.training.network import masked_log_probs
from fantan.training.self_play.advantages import Payout, seat_advantages
from fantan.training.self_play.seen import Seen


class _Decisions(NamedTuple):
    rows: Tensor
    slots: Tensor
    chances: Tensor  # with which the slots were drawn
    magnet: Tensor  # its log-probabilities
    values: Tensor  # by the target network


class Rnad(Learner):
    temperature = 1.0
    has_critic = True

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.periods = self.config.magnet_refreshes
        self._target, self._magnet, self._last_magnet = (
            setup.frozen_model(self.dtype, critic_for) for critic_for in (self.config, None, None)
        )
        self._target.load_state_dict(self.model.state_dict(), strict=False)  # but for a user's loss
        self.kept_models["copies"] = torch.nn.ModuleList([self._target, self._magnet, self._last_magnet])

    def improve(self) -> None:
        self.model.set_mode(is_training=False)
        played, advantages = self._play()
        with self.at_scheduled_rate(self.progress):
            self.model.set_mode(is_training=True)
            for picked in map(self.tensor, self.minibatches(len(advantages))):
                self._learn_from(_Decisions(*(part[picked] for part in played)), advantages[picked])
                move_towards(self._target, self.model, self.config.target_rate)
        self.workers.copy_from_leader(self._target)

    @torch.no_grad()
    def _play(self) -> tuple[_Decisions, Tensor]:
        """Returns a row for each decision, and its advantage in the changed game."""
        config, steps, payouts = self.config, [], []
        newness = min(1.0, 2 * (self.progress * self.periods % 1))  # a magnet fades in over half its period
        for _ in range(config.n_steps):
            seen = self.seen(self.tables.seen.rows.copy())
            log_probs = masked_log_probs(self.model.logits(seen), seen.mask)
            magnet = masked_log_probs(self._magnet.logits(seen), seen.mask)
            if newness < 1:
                magnet = masked_log_probs(self._last_magnet.logits(seen), seen.mask).lerp(magnet, newness)
            slots, policy = self.tensor(draw_slots(log_probs, seen.mask, self.rng)), log_probs.softmax(1)
            values = self._target.logits_and_values(seen)[1]
            steps.append(_Decisions(seen.rows, slots, at_slots(policy, slots), magnet, values))
            divergences = (policy * (log_probs - magnet)).sum(1)
            self.noted("magnet_kl", divergences.mean())
            payout = self.tables.step(slots.cpu().numpy())[1]
            fines = config.magnet_coef * divergences.cpu().numpy()
            payouts.append(fined(payout, fines, self.tables.states[:, PLAYERS]))
        played = _Decisions(*map(torch.cat, zip(*steps, strict=True)))
        values_by_step = played.values.cpu().numpy().reshape(config.n_steps, -1)
        return played, self.tensor(seat_advantages(payouts, values_by_step, config.gae_lambda)).flatten()

    def _learn_from(self, played: _Decisions, advantages: Tensor) -> None:
        config, seen = self.config, Seen(played.rows, self.tables.layout)
        logits, values = self.model.logits_and_values(seen)
        log_probs, returns = masked_log_probs(logits, seen.mask), played.values + advantages
        with torch.no_grad():
            # Each move's value above the position's. Its fine is known; the rest is sampled for the one made.
            gains = -config.magnet_coef * (log_probs - played.magnet)
            gains.scatter_add_(1, played.slots[:, None], (advantages / played.chances)[:, None])
            gains -= (log_probs.softmax(1) * gains).sum(1, keepdim=True)
        loss = neurd_loss(logits, seen.mask, gains, config.logit_threshold)
        loss = loss + config.vf_coef * self.noted("value_loss", (values - returns).square().mean())
        self.noted("entropy_loss", (log_probs.softmax(1) * log_probs).sum(1).mean())
        outputs = {"logits": logits, "log_probs": log_probs, "values": values, "returns": returns}
        self.descend(loss, self.batch(seen, actions=played.slots, advantages=advantages, **outputs))

    def end_period(self) -> None:
        self._last_magnet.load_state_dict(self._magnet.state_dict())
        self._magnet.actor.load_state_dict(self._target.actor.state_dict())

    def network(self) -> Network:
        return self.actor_copy(self._target.actor)


def fined(payout: Payout, fines: Floats32, players: Integers) -> Payout:
    """Each mover pays its fine to the other seats in equal parts, so a zero-sum game stays one."""
    seats = np.arange(MAX_PLAYERS)
    shares = np.where(seats == payout.seats[:, None], -1, (seats < players[:, None]) / (players[:, None] - 1))
    return payout._replace(rewards=payout.rewards + fines[:, None] * shares)


def neurd_loss(logits: Tensor, mask: Tensor, gains: Tensor, threshold: float) -> Tensor:
    """Its gradient moves each legal logit by its gain, but no further than `threshold` from their mean."""
    is_legal = mask != 0
    logits = logits.masked_fill(~is_legal, 0)
    centred = logits - logits.sum(1, keepdim=True) / is_legal.sum(1, keepdim=True)
    may_move = is_legal & (centred * gains.sign() < threshold)
    return -(centred * gains * may_move).sum(1).mean()
