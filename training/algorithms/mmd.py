"""Magnetic mirror descent (Sokota et al. 2023, arXiv 2206.05825), in its deep form on top of PPO.

An update maximises  advantage - magnet_coef * KL(policy, magnet) - kl_coef * KL(policy, last policy).
The magnet is uniform, or now and then refreshed to the current policy. The result is the last policy,
played as the mixture that it is.
"""

from torch import Tensor

from fantan.training.algorithms.learner import Setup
from fantan.training.algorithms.ppo import Ppo
from fantan.training.model import Batch
from fantan.training.network import masked_log_probs


class Mmd(Ppo):
    temperature = 1.0

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.periods = self.config.magnet_refreshes
        self._last, self._magnet = (setup.frozen_model(self.dtype) for _ in range(2))
        self.kept_models["magnet"] = self._magnet

    def improve(self) -> None:
        self._last.actor.load_state_dict(self.model.actor.state_dict())
        super().improve()

    def penalty(self, batch: Batch) -> Tensor:
        config = self.config
        is_uniform = config.magnet == "uniform"
        magnet = batch.logits.new_zeros(batch.logits.shape) if is_uniform else self._magnet.logits(batch)
        penalty = config.magnet_coef * self.noted("magnet_kl", _divergence(batch, magnet))
        if config.kl_coef:
            penalty = penalty + config.kl_coef * _divergence(batch, self._last.logits(batch))
        return penalty

    def end_period(self) -> None:
        self._magnet.actor.load_state_dict(self.model.actor.state_dict())


def _divergence(batch: Batch, logits: Tensor) -> Tensor:
    """The mean KL(policy, other), for another policy's logits."""
    return (
        (batch.log_probs.softmax(1) * (batch.log_probs - masked_log_probs(logits, batch.mask))).sum(1).mean()
    )
