"""What the processes of one run exchange. Rank 0 leads: it alone keeps the folder."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import numpy as np
import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch._utils import _flatten_dense_tensors, _unflatten_dense_tensors

from fantan.support.arrays import Floats
from fantan.support.errors import InputError

T = TypeVar("T")


class WorkerLost(InputError):
    """Another process of the run has ended."""


@contextmanager
def connected() -> Iterator[None]:
    try:
        yield
    except RuntimeError:
        raise WorkerLost("a worker has died, or cannot be reached") from None


class Workers:
    """All must call the same methods in the same order. With one worker, each leaves things as they are."""

    def __init__(self, rank: int = 0, size: int = 1) -> None:
        self.rank, self.size = rank, size

    def total(self, numbers: Floats) -> Floats:
        """The sum over the workers."""
        if self.size > 1:
            with connected():
                dist.all_reduce(torch.from_numpy(numbers))
        return numbers

    def everywhere(self, is_true: bool) -> bool:
        return bool(self.total(np.array([float(is_true)]))[0] == self.size)

    def broadcast(self, value: T) -> T:
        """The leader's value."""
        box = [value]
        if self.size > 1:
            with connected():
                dist.broadcast_object_list(box, 0)
        return box[0]

    def gathered(self, part: T) -> list[T]:
        """Every worker's part, in their order."""
        parts = [part] * self.size
        if self.size > 1:
            with connected():
                dist.all_gather_object(parts, part)
        return parts

    def average_gradients(self, layers: Sequence[Tensor]) -> None:
        """A layer is left without a gradient if no worker has one for it, or any has frozen it."""
        if self.size == 1:
            return
        parts = [torch.zeros_like(w) if w.grad is None else w.grad for w in layers]
        parts.append(
            parts[0].new_tensor([w.grad is not None if w.requires_grad else -self.size for w in layers])
        )
        flat = _flat(parts)
        if self.size == 2:  # half the cost of gloo's own sum
            flat += self._swapped(flat, len(flat))
        else:
            with connected():
                dist.all_reduce(flat)
        *means, votes = _shaped_like(parts, flat.div_(self.size))
        for weights, mean, vote in zip(layers, means, votes.tolist(), strict=True):
            weights.grad = mean if vote > 0 else None

    def map_in_pairs(self, work: Callable[[Tensor], Tensor], stacks: Sequence[Tensor]) -> list[Tensor]:
        """`work` on each stack, where all workers have the same ones. A worker and its partner do half each.

        `work` must treat a stack's members one by one, and keep their shape.
        """
        if self.rank ^ 1 >= self.size or not stacks:
            return list(map(work, stacks))
        side = self.rank % 2
        halves = [stack.tensor_split([(len(stack) + at % 2) // 2]) for at, stack in enumerate(stacks)]
        own = [work(pair[side]) if len(pair[side]) else pair[side] for pair in halves]
        others = [pair[1 - side] for pair in halves]
        others = _shaped_like(others, self._swapped(_flat(own), sum(map(torch.numel, others))))
        return [torch.cat(pair[::-1] if side else pair) for pair in zip(own, others, strict=True)]

    def _swapped(self, given: Tensor, length: int) -> Tensor:
        """Send these numbers to the partner, and return the partner's."""
        partner, received = self.rank ^ 1, given.new_empty(length)
        with connected():
            for transfer in (dist.irecv(received, partner), dist.isend(given, partner)):
                assert transfer
                transfer.wait()
        return received

    @torch.no_grad()
    def copy_from_leader(self, module: nn.Module) -> None:
        """Processors round differently, and each sees its own batches, so copies would drift apart."""
        if self.size == 1:
            return
        alike: list[list[Tensor]] = [list(module.parameters()), *([buffer] for buffer in module.buffers())]
        for tensors in alike:
            flat = _flat(tensors)
            with connected():
                dist.broadcast(flat, 0)
            for tensor, values in zip(tensors, _shaped_like(tensors, flat), strict=True):
                tensor.copy_(values)


def _flat(tensors: Sequence[Tensor]) -> Tensor:
    """On the CPU, where gloo wants it. Of a single tensor, this may be a view."""
    flat: Tensor = _flatten_dense_tensors(tensors)  # type: ignore[no-untyped-call]
    return flat.cpu()


def _shaped_like(tensors: Sequence[Tensor], flat: Tensor) -> list[Tensor]:
    parts = _unflatten_dense_tensors(flat.to(tensors[0].device), tensors)  # type: ignore[no-untyped-call]
    return [part if part.numel() else like for part, like in zip(parts, tensors, strict=True)]
