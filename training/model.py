"""What an algorithm learns: a network, perhaps a critic and a user's loss, and their optimiser."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from fantan.agents.neural.features.sets import network_inputs
from fantan.agents.neural.layouts import rows_in
from fantan.agents.neural.network import prefixed, under
from fantan.agents.neural.tensor_file import Arrays
from fantan.engine.encoding.layout import Layout
from fantan.support.arrays import Integers
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import warn
from fantan.training.changes import blamed
from fantan.training.config import TrainConfig
from fantan.training.layers import is_compiled, is_frozen, layers_with_statistics, uncompiled
from fantan.training.muon import Muon, parameter_groups
from fantan.training.network import DeepCritic, SuitActor, SuitCritic, layout_read_by, masked_log_probs
from fantan.training.self_play.drawing import drawn_slots
from fantan.training.self_play.seen import Seen, row_layout
from fantan.training.stored import inputs_of, slot_logits
from fantan.training.workers import Workers

Critic = SuitCritic | DeepCritic

_LARGEST_GRADIENT = 1.0  # its norm over all the layers
_ADAM_EPSILON = 1e-5  # as in CleanRL and Stable-Baselines3
_ADAM_MEMORY = {"step", "exp_avg", "exp_avg_sq"}
_DIVERGED = "training has diverged: {} NaN or infinite; lower learning_rate, or look at your own changes"


@dataclass
class Batch(Seen[Tensor]):
    """A minibatch, as `loss` gets it. All is by slot, and None where the algorithm has no such thing."""

    rows: Tensor
    layout: Layout
    network: nn.Module
    progress: float
    actions: Tensor  # the slots that were played
    logits: Tensor  # what the network gives now, with gradients; under dmc, action values
    log_probs: Tensor
    values: Tensor | None = None
    returns: Tensor | None = None
    advantages: Tensor | None = None
    log: dict[str, float | Tensor] = field(default_factory=dict, init=False)  # for progress.csv

    def log_probs_of(self, network: nn.Module) -> Tensor:
        """Another network's log-probabilities at the same decisions, without gradients."""
        network, layout = network.to(self.rows.device), layout_read_by(uncompiled(network))
        with torch.no_grad():
            if layout is None or layout.size == self.observation.shape[1]:
                return masked_log_probs(slot_logits(network, inputs_of(network), self), self.mask)
            other = self._in_layout(layout)
            by_slot = slot_logits(network, inputs_of(network), other) * other.mask
            by_action = torch.zeros_like(by_slot).scatter_add(1, other.cards.long(), by_slot)
            return masked_log_probs(by_action.gather(1, self.cards.long()), self.mask)

    def _in_layout(self, layout: Layout) -> Seen[Tensor]:
        """The same decisions, with the features and slots of another layout of the observation."""
        masks = torch.zeros_like(self.mask).scatter_add(1, self.cards.long(), self.mask).cpu().numpy()
        observations = rows_in(layout, self.observation.cpu().numpy(), for_features=True)
        parts = [
            *network_inputs(observations, masks, False),
            observations,
            self.history.flatten(1).cpu().numpy(),
        ]
        rows = torch.as_tensor(np.concatenate(parts, 1), device=self.rows.device)
        return Seen(rows, row_layout(layout, True, self.history.shape[1]))


class _WithoutHands(Seen[Tensor]):
    @property
    def hidden(self) -> Tensor:
        return torch.zeros_like(super().hidden)


class Model(nn.Module):
    """The critic builds on what a `SuitActor` encodes. Beside any other actor it has a trunk of its own."""

    def __init__(
        self,
        actor: nn.Module,
        device: torch.device,
        dtype: torch.dtype,
        critic_for: TrainConfig | None = None,
        loss: Callable[[Batch], Tensor] | None = None,
        optimizer: str = "muon",
    ) -> None:
        super().__init__()
        self._forward, self._is_compiled = actor.__call__, is_compiled(actor)
        actor = uncompiled(actor)
        self.actor, self.inputs = actor, inputs_of(actor)
        self.dtype = dtype if type(actor) is SuitActor else torch.float32
        self.trunk: SuitActor | None
        self.critic: Critic | None
        self.trunk, self.critic = _trunk_and_critic(actor, critic_for) if critic_for else (None, None)
        self._hides_hands = critic_for is not None and critic_for.critic_sees == "view"
        # A new critic's loss must not change a trained actor.
        self.critic_leaves_actor = critic_for is not None and critic_for.init is not None
        self.loss = loss  # if it is a module, its weights are learned too
        self.logged: defaultdict[str, list[float]] = defaultdict(list)  # by the loss, in this update
        self.to(device)
        critics = nn.ModuleList(part for part in (self.critic, self.trunk) if part is not None)
        self.optimizer: torch.optim.Adam
        if optimizer == "adam":
            groups = parameter_groups(actor, critics, self)
            self.optimizer = torch.optim.Adam(groups, eps=_ADAM_EPSILON, fused=True)
        else:
            self.optimizer = Muon(actor, critics, self, dtype=self.dtype)

    def set_learning_rates(self, actor: float, others: float) -> None:
        for group, rate in zip(self.optimizer.param_groups, (actor, others, others), strict=True):
            group["lr"] = rate

    def set_mode(self, is_training: bool) -> None:
        """The actor's. A frozen layer keeps its statistics, and cuDNN's recurrent ones learn in no other."""
        self.actor.train(is_training)
        for layer in self.actor.modules():
            if is_frozen(layer):
                layer.training = False
            if isinstance(layer, nn.RNNBase) and not layer.dropout:
                layer.training = True

    @torch.no_grad()
    def update_statistics(self, seen: Seen[Tensor]) -> None:
        """Show batch norm and its like a batch, for an actor that learns in `eval` mode."""
        if layers := layers_with_statistics(self.actor):
            for layer in layers:
                layer.training = True
            self.logits(seen)
            self.set_mode(is_training=False)

    def logits(self, seen: Seen[Tensor]) -> Tensor:
        with self._in_precision(seen):
            return slot_logits(self._forward, self.inputs, seen)

    def logits_and_values(self, seen: Seen[Tensor]) -> tuple[Tensor, Tensor]:
        assert self.critic
        for_critic = _WithoutHands(seen.rows, seen.layout) if self._hides_hands else seen
        if self.trunk:
            return self.logits(seen), self.critic.values(for_critic, *self.trunk.encode(seen.features))
        actor: Any = self.actor
        encoded: list[tuple[Tensor, Tensor]] = []
        hook = actor.blocks[-1].register_forward_hook  # spares a second pass, but not in compiled code
        with (
            nullcontext() if self._is_compiled else hook(lambda block, given, result: encoded.append(result))
        ):
            logits = self.logits(seen)
        with self._in_precision(seen):
            suits, table = encoded[-1] if encoded else actor.encode(seen.features)
            if self.critic_leaves_actor:
                suits, table = suits.detach(), table.detach()
            return logits, self.critic.values(for_critic, suits, table)

    @contextmanager
    def _in_precision(self, seen: Seen[Tensor]) -> Iterator[None]:
        """Only for a while, since users' code may call the same actor."""
        if self.dtype == torch.float32:
            yield
            return
        actor: Any = self.actor
        actor.precision = self.dtype
        try:
            with torch.autocast(seen.rows.device.type, self.dtype):
                yield
        finally:
            actor.precision = torch.float32

    def extra_loss(self, batch: Batch) -> Tensor:
        assert self.loss is not None
        with blamed("loss"):
            extra = self.loss(batch)
            for name, value in batch.log.items():
                self.logged[str(name)].append(value.item() if isinstance(value, Tensor) else float(value))
        if not isinstance(extra, Tensor) or extra.numel() != 1:
            found = f"the shape {tuple(extra.shape)}" if isinstance(extra, Tensor) else quoted(extra)
            raise InputError(f"the loss must return a tensor of one number, such as a mean, not {found}")
        if not extra.isfinite():
            raise InputError(f"the loss returned {extra.item()} at {batch.progress:.0%} of the run")
        if batch.logits.requires_grad and not extra.requires_grad and extra != 0:
            warn("the loss has no gradient, so it changes nothing; is it detached, or made from .item()?")
        return extra.reshape(())

    def descend(self, loss: Tensor, workers: Workers) -> None:
        """One step of the optimiser, on the mean of all the workers' gradients."""
        self.optimizer.zero_grad()
        if loss.requires_grad:  # or else all its layers are frozen
            with blamed("gradient of the loss"):
                loss.backward()  # type: ignore[no-untyped-call]
        layers = [weights for group in self.optimizer.param_groups for weights in group["params"]]
        workers.average_gradients(layers)
        if not nn.utils.clip_grad_norm_(layers, _LARGEST_GRADIENT, foreach=True).isfinite():
            raise InputError(_DIVERGED.format("the loss's gradient is"))
        if isinstance(self.optimizer, Muon):
            self.optimizer.step(_workers=workers)
        else:
            self.optimizer.step()

    def to_arrays(self) -> Arrays:
        return state_arrays(self, self.optimizer)

    def load_arrays(self, arrays: Arrays) -> None:
        load_state(self, self.optimizer, arrays)


def _trunk_and_critic(actor: nn.Module, config: TrainConfig) -> tuple[SuitActor | None, Critic]:
    layout = config.observation_layout
    encoder = actor if isinstance(actor, SuitActor) else SuitActor(config.width, config.blocks, layout)
    trunk, width = None if encoder is actor else encoder, encoder.suit_in.out_features
    if config.critic_blocks:
        return trunk, DeepCritic(width, config.critic_width, config.critic_blocks, layout)
    return trunk, SuitCritic(width, config.critic_head)


def state_arrays(module: nn.Module, optimizer: torch.optim.Optimizer) -> Arrays:
    """The weights, the optimiser's memory, and which layers are frozen."""
    arrays = prefixed("weights.", weight_arrays(module))
    for name, weights in module.named_parameters():
        arrays[f"learns.{name}"] = np.array(weights.requires_grad)
        memory = optimizer.state.get(weights, {})
        arrays |= {f"optimizer.{name}.{part}": tensor.cpu().numpy() for part, tensor in memory.items()}
    return arrays


def load_state(module: nn.Module, optimizer: torch.optim.Optimizer, arrays: Arrays) -> None:
    """The reverse of `state_arrays`. Arrays that do not fit raise KeyError or ValueError."""
    load_weights(module, under("weights.", arrays))
    for name, weights in module.named_parameters():
        weights.requires_grad_(bool(arrays.get(f"learns.{name}", weights.requires_grad)))
        memory = optimizer.state[weights]
        for part in ("momentum", *sorted(_ADAM_MEMORY)):
            if (stored := arrays.get(f"optimizer.{name}.{part}")) is not None:
                memory[part] = _fitting(stored, () if part == "step" else weights.shape).to(weights)
        if set(memory) not in (set(), {"momentum"}, _ADAM_MEMORY):
            raise KeyError(name)


def weight_arrays(module: nn.Module) -> Arrays:
    return {name: tensor.cpu().numpy() for name, tensor in module.state_dict().items()}


def load_weights(module: nn.Module, arrays: Arrays) -> None:
    for name, tensor in module.state_dict().items():
        tensor.copy_(_fitting(arrays[name], tensor.shape))


def move_towards(average: nn.Module, learned: nn.Module, share: float) -> None:
    """One step of a running average of the weights."""
    weights = learned.state_dict()
    for name, own in average.state_dict().items():
        if own.is_floating_point():
            own.lerp_(weights[name], share)


def _fitting(array: NDArray[Any], shape: tuple[int, ...]) -> Tensor:
    if array.shape != shape or np.isnan(array).any():
        raise ValueError(shape)
    return torch.tensor(array)


def draw_slots(logits: Tensor, mask: Tensor, rng: np.random.Generator) -> Integers:
    """A legal slot for each row, by the chances that these logits give."""
    slots, log_probs = drawn_slots(logits.cpu().numpy(), mask.cpu().numpy(), rng)
    require_finite(torch.from_numpy(log_probs))
    return slots


def greedy_slots(values: Tensor, mask: Tensor, epsilon: float, rng: np.random.Generator) -> Tensor:
    """The legal slot of the highest value or, with the chance `epsilon`, any legal slot."""
    require_finite(values.masked_fill(mask == 0, 0))
    explores = _uniform(values[:, :1], rng) < epsilon
    return torch.where(explores, _uniform(values, rng), values).masked_fill(mask == 0, -torch.inf).argmax(1)


def _uniform(like: Tensor, rng: np.random.Generator) -> Tensor:
    return torch.as_tensor(rng.random(tuple(like.shape), np.float32), device=like.device)


def at_slots(by_slot: Tensor, slots: Tensor) -> Tensor:
    return by_slot.gather(1, slots[:, None])[:, 0]


def require_finite(outputs: Tensor) -> None:
    if not outputs.sum().isfinite():
        raise InputError(_DIVERGED.format("the network's output is"))
