"""The steps of a network of one's own (agents/neural/graph.py) on traced arrays.

Most operations are traced just as agents/neural/operations.py has them. Here are those that build on shapes
or write into a copy.
"""

from collections.abc import Callable, Mapping
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from fantan.agents.neural.graph import run_step
from fantan.agents.neural.operations import OPERATIONS, Array, along
from fantan.support.errors import InputError, quoted
from fantan.training.onnx.tensor import Tensor, cast, examples, integers, node, shape_of

_MAY_OVERFLOW = {"add", "sub", "mul", "pow", "neg", "bitwise_not", "_to_copy"}


def traced_step(operation: str, arguments: list[Any], keywords: Mapping[str, Any], dtype: Any) -> Any:
    traced = next(filter(None, map(_trace_in, (*arguments, *keywords.values()))), None)
    if traced is None:
        return run_step(operation, arguments, keywords, dtype)
    arguments = [traced.constant(it) if isinstance(it, np.ndarray) else it for it in arguments]
    try:
        if operation in _WITH_EXAMPLE:
            named = {name: examples(value) for name, value in keywords.items()}
            example = run_step(operation, examples(arguments), named, dtype)
            example = example.astype(np.int64) if example.dtype.kind in "iu" else example
            return _WITH_EXAMPLE[operation](example, *arguments, **keywords)
        result = (_REWRITTEN.get(operation) or OPERATIONS[operation])(*arguments, **keywords)
        if operation in _MAY_OVERFLOW and dtype in (np.int8, np.uint8):  # traced integers are wider
            low = np.iinfo(dtype).min
            return (cast(result, dtype) - low) % 256 + low
        return result if dtype is None else cast(result, dtype)
    except Exception as error:
        raise InputError(f"its network's operation {operation} has no ONNX form ({quoted(error)})") from error


def _trace_in(argument: object) -> Any:
    if isinstance(argument, list | tuple):
        return next(filter(None, map(_trace_in, argument)), None)
    return argument.trace if isinstance(argument, Tensor) else None


def _spread(example: Array, value: Any, shape: Any) -> Tensor:
    return node("Expand", example, cast(value, example.dtype), shape)


def _like(value: Any, other: Tensor, dtype: Any) -> Tensor:
    return _spread(np.broadcast_to(examples(value), other.shape).astype(dtype), value, shape_of(other))


def _arange(example: Array, *limits: Any) -> Tensor:
    start, stop, step = (0, *limits, 1) if len(limits) == 1 else (*limits, 1)[:3]
    return node("Range", example, *(cast(it, example.dtype) for it in (start, stop, step)))


def _full(example: Array, size: list[Any], value: Any) -> Tensor:
    return _spread(example, value, integers(size))


def _full_like(example: Array, x: Tensor, value: Any) -> Tensor:
    return _spread(example, value, shape_of(x))


def _expand(example: Array, x: Tensor, size: list[Any], implicit: bool = False) -> Tensor:
    return _spread(example, x, abs(integers(size)))  # torch keeps a size with -1, and ONNX with 1


def _repeat(example: Array, x: Tensor, times: list[Any]) -> Tensor:
    return node("Tile", example, x[*[None] * (len(times) - x.ndim), ...], integers(times))


def _convolution(example: Array, x: Tensor, weight: Tensor, bias: Any, *settings: Any) -> Tensor:
    stride, padding, dilation = settings[:3]
    weights = [weight] if bias is None else [weight, bias]
    return node("Conv", example, x, *weights, strides=stride, pads=padding * 2, dilations=dilation)


def _index(x: Tensor, indices: list[Any]) -> Tensor:
    """GatherND takes the leading axes. numpy leaves the result in the indices' place if they are adjacent."""
    axes = [axis for axis, index in enumerate(indices) if index is not None]
    if any(indices[axis].dtype == bool for axis in axes):
        raise TypeError("it indexes with flags")
    zero: Any = 0 * sum(indices[axis] for axis in axes)  # in the shape that they broadcast to
    places = [indices[axis] + zero for axis in axes]
    x = x.transpose([*axes, *(axis for axis in range(x.ndim) if axis not in axes)])
    stacked = np.concatenate([place[..., None] for place in places], -1)
    found = node("GatherND", x.example[tuple(examples(places))], x, stacked)
    before, order = axes[0] * (axes[-1] - axes[0] < len(axes)), list(range(found.ndim))
    return found.transpose(order[zero.ndim :][:before] + order[: zero.ndim] + order[zero.ndim + before :])


def _gather(example: Array, x: Tensor, dim: int, index: Tensor) -> Tensor:
    return node("GatherElements", example, x, index, axis=dim)


def _scatter(example: Array, x: Tensor, dim: int, index: Tensor, values: Any) -> Tensor:
    return node("ScatterElements", example, x, index, _like(values, index, x.dtype), axis=dim)


def _scatter_add(example: Array, x: Tensor, dim: int, index: Tensor, values: Tensor) -> Tensor:
    used = values[tuple(slice(shape_of(index)[axis]) for axis in range(index.ndim))]
    return node("ScatterElements", example, x, index, used, axis=dim, reduction="add")


def _slice_scatter(
    example: Array, x: Tensor, values: Tensor, dim: int = 0, start: Any = None, end: Any = None, step: int = 1
) -> Tensor:
    places = _arange(np.arange(x.shape[dim]), shape_of(x)[dim])[start:end:step]
    index = _like(places[..., *[None] * (x.ndim - 1 - dim % x.ndim)], values, np.int64)
    return _scatter(example, x, dim, index, values)


def _select_scatter(example: Array, x: Tensor, values: Any, dim: int, index: int) -> Tensor:
    values = np.expand_dims(values, dim)
    return _scatter(example, x, dim, _like(index, values, np.int64), values)


def _var(x: Tensor, dim: list[int], correction: int = 1, keepdim: bool = False) -> Any:
    size = int(np.prod([x.shape[axis] for axis in dim]))
    return ((x - x.mean(tuple(dim), keepdims=True)) ** 2).sum(tuple(dim), keepdim) / (size - correction)


def _flip(x: Tensor, dims: list[int]) -> Tensor:
    return _flip(x[along(x, dims[0], slice(None, None, -1))], dims[1:]) if dims else x


def _split(x: Tensor, sizes: list[Any], dim: int = 0) -> tuple[Tensor, ...]:
    return tuple(x[along(x, dim, slice(*ends))] for ends in pairwise(accumulate(sizes, initial=0)))


_REWRITTEN: dict[str, Callable[..., Any]] = {
    "index": _index,
    "var": _var,
    "flip": _flip,
    "split_with_sizes": _split,
}
# These first take what numpy gives for the examples.
_WITH_EXAMPLE: dict[str, Callable[..., Tensor]] = {
    "arange": _arange,
    "expand": _expand,
    "repeat": _repeat,
    "convolution": _convolution,
    "scatter": _scatter,
    "scatter_add": _scatter_add,
    "slice_scatter": _slice_scatter,
    "select_scatter": _select_scatter,
    "gather": _gather,
    "full": _full,
    "full_like": _full_like,
    "copy": _full_like,
}
