"""The optimiser: Muon for the hidden layers, Adam for the rest.

torch's own Muon steps one matrix at a time and always in bfloat16, which is very slow on processors
without it. This one steps all the matrices of one shape together, in the precision that it is given.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.9
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)  # the coefficients that torch.optim.Muon uses
_STEP_SIZE = 0.1  # the size of a weight's step, in learning rates
_DECAY = 0.25  # keeps the weights from growing without end in a long run
_LEAST_HIDDEN = 16


class Muon(torch.optim.Adam):
    def __init__(
        self, named: Iterable[tuple[str, Tensor]], lr: float, dtype: torch.dtype = torch.float32
    ) -> None:
        self._dtype = dtype
        self._by_shape: dict[torch.Size, list[Tensor]] = defaultdict(list)
        parameters = dict(named)
        for name, weights in parameters.items():
            if weights.ndim == 2 and min(weights.shape) >= _LEAST_HIDDEN and name != "actor.table_in.weight":
                self._by_shape[weights.shape].append(weights)
        super().__init__(parameters.values(), lr, betas=(0.9, 0.99), eps=1e-6, fused=True)

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for shape, matrices in self._by_shape.items():
            directions = []
            for weights in matrices:
                assert weights.grad is not None
                momentum = self.state[weights].setdefault("momentum", torch.zeros_like(weights))
                directions.append(weights.grad.lerp_(momentum.lerp_(weights.grad, 1 - _MOMENTUM), _MOMENTUM))
                weights.grad = None  # so that Adam passes it over
            rate = self.param_groups[0]["lr"] * _STEP_SIZE
            for weights, step in zip(
                matrices, _orthogonalised(torch.stack(directions), self._dtype), strict=True
            ):
                weights.mul_(1 - rate * _DECAY).sub_(step, alpha=rate * max(shape) ** 0.5)
        super().step()


def _orthogonalised(matrices: Tensor, dtype: torch.dtype) -> Tensor:
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalised(matrices.mT, dtype).mT
    a, b, c = _NEWTON_SCHULZ
    result = (matrices / (matrices.square().sum((1, 2), keepdim=True).sqrt() + 1e-12)).to(dtype)
    for _ in range(5):
        gram = result @ result.mT
        result = torch.baddbmm(result, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), result, beta=a)
    return result.float()
