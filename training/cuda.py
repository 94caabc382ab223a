"""All that is particular to a CUDA card. None of it has yet run on one."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from fantan.support.arrays import Bytes

Tensors = tuple[Tensor, ...]


def as_current(device: torch.device) -> AbstractContextManager[Any]:
    """Or else every worker's streams, graphs and pinned memory would belong to the first card."""
    return torch.cuda.device(device) if device.type == "cuda" else nullcontext()


def page_locked_rows(shape: tuple[int, int]) -> Bytes:
    """Memory that a card reads directly. torch keeps it for the next call, once the array is gone."""
    return torch.empty(shape, dtype=torch.int8, pin_memory=True).numpy()


def fetching(tensor: Tensor) -> Callable[[], NDArray[Any]]:
    """Begin a copy to the CPU. The function waits for it, but not for what the card was given later."""
    if not tensor.is_cuda:
        return tensor.cpu().numpy
    copy, done = tensor.to("cpu", non_blocking=True), torch.cuda.Event()  # type: ignore[no-untyped-call]
    done.record()

    def fetched() -> NDArray[Any]:
        done.synchronize()
        return copy.numpy()

    return fetched


class Graphed:
    """A function of tensors and of a module's weights, which is replayed, with its gradient, as CUDA graphs.

    It must not branch on its numbers. Each call writes over the results of the last.
    """

    def __init__(self, function: Callable[..., Tensors], module: nn.Module) -> None:
        self._function, self._module = function, module
        self._graphs: dict[object, Any] = {}

    def __call__(self, *inputs: Tensor) -> Tensors:
        kind = (*(it.shape for it in inputs), *(it.requires_grad for it in self._module.parameters()))
        if kind not in self._graphs:
            holder = nn.ModuleList([self._module])  # whose weights torch takes for further inputs
            holder.forward = self._function
            examples = tuple(it.clone() for it in inputs)
            self._graphs[kind] = torch.cuda.make_graphed_callables(holder, examples, allow_unused_input=True)
        outputs: Tensors = self._graphs[kind](*inputs)
        return outputs
