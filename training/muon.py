"""The optimiser: Muon for the hidden layers, Adam for the rest.

torch's own Muon steps one matrix at a time and always in bfloat16, which is very slow on processors
without it. This one steps all the matrices of one shape together, in the precision that it is given.
"""

from collections import defaultdict
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from fantan.training.workers import Workers

_ALONE = Workers()
_MOMENTUM = 0.9
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)  # the coefficients that torch.optim.Muon uses
_STEP_SIZE = 0.1  # the size of a weight's step, in learning rates
_DECAY = 0.25  # keeps the weights from growing without end in a long run
_LEAST_HIDDEN = 16


class Muon(torch.optim.Adam):
    """For all the weights of these modules. Each module is a parameter group, in the order given."""

    def __init__(self, *modules: nn.Module, lr: float = 0.02, dtype: torch.dtype = torch.float32) -> None:
        self._dtype = dtype
        self._hidden = {weights for module in modules for weights in _hidden_layers(module)}
        super().__init__(parameter_groups(*modules), lr, betas=(0.9, 0.99), eps=1e-6, fused=True)

    @torch.no_grad()
    def step(self, closure: Any = None, *, _workers: Workers = _ALONE) -> Any:
        with torch.enable_grad():
            loss = closure() if closure else None
        layers = [
            (weights, group["lr"] * _STEP_SIZE)
            for group in self.param_groups
            for weights in group["params"]
            if weights.grad is not None and weights in self._hidden
        ]
        if layers:
            self._step_hidden(layers, _workers)
        super().step()
        return loss

    def _step_hidden(self, layers: list[tuple[Tensor, float]], workers: Workers) -> None:
        """With one call for all the layers wherever torch has one, since on a GPU the calls are the cost."""
        by_shape, gradients, momenta = defaultdict(list), [], []
        for weights, rate in layers:
            if "momentum" not in (memory := self.state[weights]):
                memory["momentum"] = torch.zeros_like(weights)
            assert weights.grad is not None
            gradients.append(weights.grad)
            momenta.append(memory["momentum"])
            by_shape[weights.shape].append((weights, weights.grad, rate))
            weights.grad = None  # so that Adam passes it over
        torch._foreach_lerp_(momenta, gradients, 1 - _MOMENTUM)
        torch._foreach_lerp_(gradients, momenta, _MOMENTUM)
        stacks = [torch.stack([direction for _, direction, _ in alike]) for alike in by_shape.values()]
        done = workers.map_in_pairs(partial(_orthogonalised, dtype=self._dtype), stacks)
        by_rate = defaultdict(list)
        for (shape, alike), steps in zip(by_shape.items(), done, strict=True):
            for (weights, _, rate), step in zip(alike, steps.contiguous(), strict=True):
                by_rate[rate, max(shape)].append((weights, step))
        for (rate, size), pairs in by_rate.items():
            matrices, steps_of_each = map(list, zip(*pairs, strict=True))
            torch._foreach_mul_(matrices, 1 - rate * _DECAY)
            torch._foreach_sub_(matrices, steps_of_each, alpha=rate * size**0.5)


def parameter_groups(*modules: nn.Module) -> list[dict[str, Any]]:
    """One for each module, with the weights that no earlier one has."""
    groups, taken = [], set[Tensor]()
    for module in modules:
        groups.append({"params": [weights for weights in module.parameters() if weights not in taken]})
        taken.update(module.parameters())
    return groups


def _hidden_layers(module: nn.Module) -> set[Tensor]:
    """The large matrices, but for embeddings and the layers that a module lists in `steps_by_adam`."""
    hidden: set[Tensor] = {w for w in module.parameters() if w.ndim == 2 and min(w.shape) >= _LEAST_HIDDEN}
    for part in module.modules():
        layers = [part.get_submodule(name) for name in getattr(part, "steps_by_adam", ())]
        for layer in [part] if isinstance(part, nn.Embedding) else layers:
            hidden -= set(layer.parameters())
    return hidden


def _orthogonalised(matrices: Tensor, dtype: torch.dtype) -> Tensor:
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalised(matrices.mT, dtype).mT
    a, b, c = _NEWTON_SCHULZ
    result = (matrices / (matrices.square().sum((1, 2), keepdim=True).sqrt() + 1e-12)).to(dtype)
    for _ in range(5):
        gram = result @ result.mT
        result = torch.baddbmm(result, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), result, beta=a)
    return result.float()
