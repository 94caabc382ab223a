"""Policy iteration on the values of all legal moves, which come from playing each of them out.

Seat 0 explores, and only its decisions are learned from. The other seats nearly keep to the policy, so the
hidden cards at those decisions are about as likely as they would be in real play, however seat 0 came there.
The values are therefore close to counterfactual ones with no importance weights (ESCHER, arXiv 2206.04122).

Policies that answer one another go round in circles. A pull towards a magnet, as in magnetic mirror descent
(arXiv 2206.05825), damps that. The magnet is an average of the recent weights, so the pull ends at rest.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from fantan.engine.cards import ACTIONS
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.rules import described_rounds
from fantan.engine.state import movers
from fantan.support.arrays import Integers
from fantan.support.parsing import warn
from fantan.training.algorithms.learner import Learner, Setup
from fantan.training.algorithms.rollout.playouts import FEW_CARDS, Playouts, Positions
from fantan.training.model import at_slots, move_towards
from fantan.training.network import masked_log_probs
from fantan.training.self_play.seen import Seen, slots_for

_OTHERS_EXPLORE = 0.2  # as a share of seat 0's chance, so that it also meets moves that the policy shuns
_FINAL_ENTROPY = 0.1  # the share of `ent_coef` that is left at the end
_MAGNET_MEMORY = 0.1  # as a share of the updates so far
_LEAST_PULL = 0.1  # what a move's advantage counts for when the policy never makes it
_LEAST_LOG_PROB = -6.0  # below it, a bad move is left to the policy gradient


class _Targets(NamedTuple):
    """A row for each different observation."""

    rows: Tensor
    slots: Tensor  # one that was played there
    move_values: Tensor  # by slot, the mean result of its playouts
    weights: Tensor


class RolloutLearner(Learner):
    def __init__(self, setup: Setup) -> None:
        decks = (it.deck for rules in setup.tables.plan.rules for it in described_rounds(rules))
        self.has_critic = any(deck.bit_count() > FEW_CARDS for deck in decks)
        self.temperature = 0.0 if self.has_critic else 1.0  # on a large deck, the likeliest move wins more
        super().__init__(setup)
        for name in ("vf_coef", "critic_sees", "critic_head", "critic_blocks"):
            if not self.has_critic and self.config.is_changed(name):
                warn(f"{name} is not used: rollout needs no critic for so small a deck")
        self._magnet = self.kept_models["magnet"] = setup.frozen_model(self.dtype)
        self._playouts = Playouts(self.model, self.tables, self.device)

    def improve(self) -> None:
        self.model.set_mode(is_training=False)
        self._move_magnet()
        self._playouts.forget()
        positions, slots = self._explore()
        if not self.workers.everywhere(len(slots) > 0):
            return
        targets = self._value_moves(positions, slots)
        self.model.set_mode(is_training=True)
        with self.at_scheduled_rate(self.progress):
            for picked in self.minibatches(len(targets.rows)):
                rows = self.tensor(np.resize(picked, max(2, len(picked))))  # batch norm needs two
                self._learn_from(_Targets(*(part.index_select(0, rows) for part in targets)))

    def _move_magnet(self) -> None:
        updates = self.steps / (self.config.tables * self.config.n_steps)
        move_towards(self._magnet.actor, self.model.actor, 1 / max(1, _MAGNET_MEMORY * updates))

    def _explore(self) -> tuple[Positions, Integers]:
        """Play `n_steps` at every table. Returns seat 0's decisions, and the slots that it chose."""
        tables, every, found = self.tables, np.arange(len(self.tables)), []
        epsilons = self.config.epsilon_at(self.progress) * np.where(
            np.arange(MAX_PLAYERS), _OTHERS_EXPLORE, 1
        )
        for _ in range(self.config.n_steps):
            now = Positions(tables.states, every)
            actions = self._playouts.choose(now, every, epsilons, self._streams(len(every)))
            slots = slots_for(tables.seen, actions)
            own = np.flatnonzero(movers(tables.states) == 0)
            found.append((*now.copies(own), slots[own]))
            tables.step(slots)
        states, origins, slots = map(np.concatenate, zip(*found, strict=True))
        return Positions(states, origins), slots

    def _value_moves(self, positions: Positions, played: Integers) -> _Targets:
        """Play out every legal move in every position, and pool the positions that look the same."""
        keys = self._playouts.keys(positions, np.arange(len(played)))
        _, firsts, groups, counts = np.unique(
            keys, return_index=True, return_inverse=True, return_counts=True
        )
        seen = self.tables.seen_at(*positions.copies(firsts))
        rows, slots = seen.mask[groups].nonzero()
        actions = seen.cards[groups[rows], slots].astype(np.int64)
        results = self._playouts.results(positions, rows, actions, self._streams(len(played)))
        sums = np.bincount(groups[rows] * ACTIONS + slots, results, seen.mask.size).reshape(-1, ACTIONS)
        # By the root of its count, a rare observation is not drowned, and nor does its noise drown the rest.
        weights = np.sqrt(counts) / np.sqrt(counts).mean()
        numbers = (it.astype(np.float32) for it in (sums / counts[:, None], weights))
        return _Targets(*map(self.tensor, (seen.rows, played[firsts], *numbers)))

    def _learn_from(self, targets: _Targets) -> None:
        config, model, seen = self.config, self.model, Seen(targets.rows, self.tables.layout)
        logits, values = model.logits_and_values(seen) if self.has_critic else (model.logits(seen), None)
        log_probs = masked_log_probs(logits, seen.mask)
        with torch.no_grad():
            policy, temperature = log_probs.softmax(1), config.ent_coef * _FINAL_ENTROPY**self.progress
            returns = (policy * targets.move_values).sum(1)
            self.noted("entropy_loss", (policy * log_probs).sum(1).mean())
            magnet = masked_log_probs(self._magnet.logits(seen), seen.mask)
            self.noted("magnet_kl", (policy * (log_probs - magnet)).sum(1).mean())
            fines = temperature * log_probs + config.magnet_coef * (log_probs - magnet)
            steps = logit_steps(log_probs, seen.mask, targets.move_values - fines)
        loss = -((steps * log_probs).sum(1) * targets.weights).mean()
        outputs = {"logits": logits, "log_probs": log_probs, "returns": returns}
        if values is not None:
            loss = loss + config.vf_coef * self.noted("value_loss", (values - returns).square().mean())
            outputs["values"] = values
        advantages = at_slots(targets.move_values, targets.slots) - returns
        self.descend(loss, self.batch(seen, actions=targets.slots, advantages=advantages, **outputs))

    def _streams(self, count: int) -> Integers:
        return self.rng.integers(1 << 62, size=count)


def logit_steps(log_probs: Tensor, mask: Tensor, gains: Tensor) -> Tensor:
    """How far each logit should move, given what each move gains. A row's steps add up to 0.

    The policy gradient weighs a move's advantage by its probability, so a move that has died out stays dead.
    Here a move has some pull whatever its probability, as in NeuRD (arXiv 1906.00190).
    """
    policy = log_probs.softmax(1)
    gains = gains - (policy * gains).sum(1, keepdim=True)
    pulls = policy + _LEAST_PULL * mask * ((gains > 0) | (log_probs > _LEAST_LOG_PROB))
    return pulls * (gains - (pulls * gains).sum(1, keepdim=True) / pulls.sum(1, keepdim=True))
