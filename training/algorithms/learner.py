"""What every algorithm is given, and what a run asks of it."""

import copy
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from fantan.agents.neural.network import Network
from fantan.agents.neural.tensor_file import Arrays
from fantan.support.arrays import Bytes, Integers
from fantan.training.config import TrainConfig, shown
from fantan.training.layers import frozen
from fantan.training.machine import chosen_dtype, keep_freed_memory
from fantan.training.model import Batch, Model, load_weights, weight_arrays
from fantan.training.self_play.seen import Seen
from fantan.training.self_play.tables import SelfPlayTables
from fantan.training.stored import to_stored
from fantan.training.workers import Workers

_RAMP = 0.01  # the share of the run in which the learning rate rises
_MOST_WARM_UP = 0.25  # of the budget
_NEW_CRITIC_RATE = 0.01  # beside a trained actor, whose own rate is far too low for it


@dataclass(frozen=True)
class Setup:
    config: TrainConfig
    tables: SelfPlayTables
    workers: Workers
    device: torch.device
    actor: nn.Module
    loss: Callable[[Batch], Tensor] | None

    def frozen_model(self, dtype: torch.dtype, critic_for: TrainConfig | None = None) -> Model:
        """With a copy of the actor, which no gradient changes."""
        return Model(copy.deepcopy(self.actor), self.device, dtype, critic_for).eval().requires_grad_(False)


class Learner(ABC):
    temperature = 0.0  # 1 if the method's result is a mixed policy, and 0 if it is its likeliest move
    rival_temperature = 1.0  # of its past networks in the pool, and its own when NashConv judges it
    has_critic = False
    periods = 1  # equal parts of the budget
    needs_every_period = False  # if so, each gets at least one update, even past the budget

    def __init__(self, setup: Setup) -> None:
        keep_freed_memory()
        config = self.config = setup.config
        self.tables, self.workers, self.device = setup.tables, setup.workers, setup.device
        self.dtype = chosen_dtype(config.precision, self.device)
        critic_for = config if self.has_critic else None
        self.model = Model(setup.actor, self.device, self.dtype, critic_for, setup.loss, config.optimizer)
        self.rng = np.random.default_rng([config.seed, self.workers.rank, 2])  # each update gets a new one
        self.steps = 0  # the decisions of all the workers before this update
        self.progress = 0.0  # the share of the budget that was spent before it
        # Of this update; the means are logged. Tensors are read only then, so that a GPU need not stop.
        self.notes: defaultdict[str, list[float | Tensor]] = defaultdict(list)
        self.kept_models = nn.ModuleDict()  # frozen ones, such as a magnet, that a checkpoint holds too
        self._latest: Network | None = None

    @abstractmethod
    def improve(self) -> None:
        """One update: play `n_steps` at every table, and learn."""

    def meet(self, past: Network) -> None:  # noqa: B027 - not every method has such seats
        """This policy has the `past_seats` in the next update."""

    def end_period(self) -> None:  # noqa: B027 - most methods have nothing to do
        """One of the run's `periods` is over."""

    def network(self) -> Network:
        """A copy of the method's result, as it would be stored."""
        return self.actor_copy()

    def to_arrays(self) -> Arrays:
        """What a checkpoint needs of that which all workers have in common."""
        return self.model.to_arrays() | weight_arrays(self.kept_models)

    def load_arrays(self, arrays: Arrays) -> None:
        """The reverse of `to_arrays`. Arrays that do not fit raise KeyError or ValueError."""
        self.model.load_arrays(arrays)
        load_weights(self.kept_models, arrays)

    def memory_to_arrays(self) -> Arrays:
        """What it needs of this worker's own: the play that is still to be learned from."""
        return {}

    def load_memory(self, arrays: Arrays) -> None:  # noqa: B027 - PPO keeps none
        """The reverse of `memory_to_arrays`."""

    def actor_copy(self, actor: nn.Module | None = None) -> Network:
        """Of the actor that is learning, or of another of its kind."""
        config = self.config
        made_by = {"name": shown(config.network), "size": {"width": config.width, "blocks": config.blocks}}
        self._latest = to_stored(
            self.model.actor if actor is None else actor, self.tables, made_by, self._latest
        )
        return self._latest

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def seen(self, rows: Bytes) -> Seen[Tensor]:
        return Seen(self.tensor(rows), self.tables.layout)

    def batch(self, seen: Seen[Tensor], **outputs: Tensor) -> Batch:
        return Batch(seen.rows, seen.layout, self.model.actor, self.progress, **outputs)

    @contextmanager
    def at_scheduled_rate(self, stage: float) -> Iterator[bool]:
        """For an update's steps. Yields whether the critic is warming up, while the actor is frozen."""
        config = self.config
        is_warming_up = (
            self.has_critic and self.steps < config.critic_warmup and self.progress < _MOST_WARM_UP
        )
        rate = scheduled(config.learning_rate, stage)
        new_critic_rate = _NEW_CRITIC_RATE * (1 - stage) if config.init is not None else 0
        self.model.set_learning_rates(rate, max(rate, new_critic_rate))
        self.notes["learning_rate"] = [0.0 if is_warming_up else rate]
        with frozen(self.model.actor) if is_warming_up else nullcontext():
            yield is_warming_up

    def descend(self, loss: Tensor, batch: Batch) -> None:
        """One step of the optimiser on the method's loss, plus the user's."""
        if self.model.loss is not None:
            loss = loss + self.noted("extra_loss", self.model.extra_loss(batch))
        self.model.descend(loss, self.workers)

    def noted(self, name: str, value: Tensor) -> Tensor:
        self.notes[name].append(value.detach())
        return value

    def minibatches(self, rows: int) -> Iterator[Integers]:
        """`n_epochs` shuffled passes over this worker's rows. All workers get equally many minibatches."""
        whole, least = self.config.tables * self.config.n_steps, 4 * self.workers.size - 2
        starts = [start for start in range(0, whole, self.config.batch_size) if whole - start >= least]
        for _ in range(self.config.n_epochs):
            order = self.rng.permutation(rows)
            for start, end in pairwise([*starts, whole]):
                yield order[start * rows // whole : end * rows // whole]


def scheduled(peak: float, progress: float) -> float:
    """A learning rate that rises quickly, and falls to 0 in a straight line."""
    return peak * min(1 - progress, 0.1 + progress / _RAMP)


def crosses(before: float, after: float, parts: int) -> bool:
    """Whether one of this many equal parts of the run ended between two shares of it."""
    return int(after * parts) > int(before * parts)
