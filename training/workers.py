"""What the processes of one run exchange. Rank 0 leads: it alone keeps the folder.

They form a tree, in which each has a link to its parent and to each of its children.
"""

import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from operator import add
from typing import Any, Protocol, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch._utils import _flatten_dense_tensors, _unflatten_dense_tensors

from fantan.support.arrays import Floats, Floats32
from fantan.support.errors import InputError

T = TypeVar("T")


class WorkerLost(InputError):
    """Another process of the run has ended."""


@contextmanager
def connected() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, EOFError, OSError):
        raise WorkerLost("a worker has died, or cannot be reached") from None


class Link(Protocol):
    """As one end of a `multiprocessing.Pipe`."""

    def send_bytes(self, message: bytes, /) -> None: ...

    def recv_bytes(self) -> bytes: ...


def parent_of(rank: int) -> int:
    """That of an odd rank is its partner, the one before it."""
    return rank & rank - 1


class Workers:
    """All must call the same methods in the same order. With one worker, each leaves things as they are."""

    def __init__(self, rank: int = 0, size: int = 1, links: Mapping[int, Link] = {}) -> None:
        self.rank, self.size = rank, size
        self._links = links  # by the rank at the other end
        self._children = sorted(other for other in links if other > rank)

    def broadcast(self, value: T) -> T:
        """The leader's value."""
        if self.rank:
            value = self._receive(parent_of(self.rank))
        for child in reversed(self._children):
            self._send(value, child)
        return value

    def total(self, numbers: Floats) -> Floats:
        """The sum over the workers."""
        return self._added(numbers)

    def everywhere(self, is_true: bool) -> bool:
        return self._added(int(is_true)) == self.size

    def gathered(self, part: T) -> list[T]:
        """Every worker's part, in their order."""
        return self._added([part])

    def average_gradients(self, layers: Sequence[Tensor]) -> None:
        """A layer is left without a gradient if no worker has one for it, or any has frozen it."""
        if self.size == 1:
            return
        parts = [torch.zeros_like(w) if w.grad is None else w.grad for w in layers]
        parts.append(
            parts[0].new_tensor([w.grad is not None if w.requires_grad else -self.size for w in layers])
        )
        *means, votes = _shaped_like(parts, self._added(_flat(parts) / np.float32(self.size)))
        for weights, mean, vote in zip(layers, means, votes.tolist(), strict=True):
            weights.grad = mean if vote > 0 else None

    def map_in_pairs(self, work: Callable[[Tensor], Tensor], stacks: Sequence[Tensor]) -> list[Tensor]:
        """`work` on each stack, where all workers have the same ones. A worker and its partner do half each.

        `work` must treat a stack's members one by one, and keep their shape.
        """
        partner, side = self.rank ^ 1, self.rank % 2
        if partner >= self.size or not stacks:
            return list(map(work, stacks))
        halves = [stack.tensor_split([(len(stack) + at % 2) // 2]) for at, stack in enumerate(stacks)]
        own = [work(pair[side]) if len(pair[side]) else pair[side] for pair in halves]
        if side:  # one must listen while the other speaks
            self._send(_flat(own), partner)
        others = _shaped_like([pair[1 - side] for pair in halves], self._receive(partner))
        if not side:
            self._send(_flat(own), partner)
        return [torch.cat(pair[::-1] if side else pair) for pair in zip(own, others, strict=True)]

    @torch.no_grad()
    def copy_from_leader(self, module: nn.Module) -> None:
        """Processors round differently, and each sees its own batches, so copies would drift apart."""
        if self.size == 1:
            return
        alike: list[list[Tensor]] = [list(module.parameters()), *([buffer] for buffer in module.buffers())]
        for tensors in alike:
            for tensor, values in zip(
                tensors, _shaped_like(tensors, self.broadcast(_flat(tensors))), strict=True
            ):
                tensor.copy_(values)

    def _added(self, value: T) -> T:
        """Everyone's value, added up in the order of their ranks."""
        for child in self._children:
            value = add(value, self._receive(child))
        if self.rank:
            self._send(value, parent_of(self.rank))
        return self.broadcast(value)

    def _send(self, value: object, rank: int) -> None:
        message = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        with connected():
            self._links[rank].send_bytes(message)

    def _receive(self, rank: int) -> Any:
        with connected():
            message = self._links[rank].recv_bytes()
        return pickle.loads(message)


def _flat(tensors: Sequence[Tensor]) -> Floats32:
    """In numpy, which is quick to pickle and has no bfloat16. Of a single tensor, this may be a view."""
    flat: Tensor = _flatten_dense_tensors(tensors)  # type: ignore[no-untyped-call]
    return (flat.float() if flat.dtype == torch.bfloat16 else flat).numpy(force=True)


def _shaped_like(tensors: Sequence[Tensor], numbers: Floats32) -> list[Tensor]:
    parts = _unflatten_dense_tensors(torch.from_numpy(numbers).to(tensors[0]), tensors)  # type: ignore[no-untyped-call]
    return [part if part.numel() else like for part, like in zip(parts, tensors, strict=True)]
