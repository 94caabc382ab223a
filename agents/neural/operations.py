"""The operations that a stored graph may use, in numpy, under the names and arguments of torch's core set.

Each is plain arithmetic on arrays, so a graph from a stranger can do nothing else. Stored policies use them,
so none may change or go. The caller casts each result to the type that torch gave it.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Array = NDArray[Any]


def _axes(dim: int | list[int] | None) -> Any:
    return (tuple(dim) or None) if isinstance(dim, list) else dim


def _reduction(reduce: Any) -> Callable[..., Any]:
    return lambda x, dim=None, keepdim=False: reduce(x, _axes(dim), keepdims=keepdim)


def _extreme(reduce: Any, find: Any) -> Callable[..., Any]:
    return lambda x, dim, keepdim=False: (reduce(x, dim, keepdims=keepdim), find(x, dim, keepdims=keepdim))


def along(x: Any, dim: int, index: Any) -> tuple[Any, ...]:
    return (*[slice(None)] * (dim % x.ndim), index)


def _replaced(x: Array, place: tuple[Any, ...], values: Array) -> Array:
    result = x.copy()
    result[place] = values
    return result


def _places(index: Array, dim: int) -> tuple[Array, ...]:
    places: list[Array] = list(np.indices(index.shape, sparse=True))
    places[dim] = index
    return tuple(places)


def _scatter_add(x: Array, dim: int, index: Array, values: Array) -> Array:
    result = x.copy()
    np.add.at(result, _places(index, dim), values[tuple(map(slice, index.shape))])
    return result


def _expand(x: Array, size: list[int], implicit: bool = False) -> Array:
    own = [1] * (len(size) - x.ndim) + list(x.shape)
    return np.broadcast_to(x, [old if new == -1 else new for old, new in zip(own, size, strict=True)])


def _pad(x: Array, pad: list[int], value: float = 0) -> Array:
    widths = list(zip(pad[::2], pad[1::2], strict=True))[::-1]
    return np.pad(x, [(0, 0)] * (x.ndim - len(widths)) + widths, constant_values=value)


def _erf(x: Array) -> Any:
    from scipy.special import erf  # slow to import, and few networks need it

    return erf(x)


def _gelu(x: Array, approximate: str = "none") -> Any:
    if approximate == "tanh":
        return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)))
    return x / 2 * (1 + _erf(x / math.sqrt(2)))


def _divide(x: Array, y: Array, rounding_mode: str | None = None) -> Any:
    quotient = np.true_divide(x, y)
    return {"floor": np.floor, "trunc": np.trunc}[rounding_mode](quotient) if rounding_mode else quotient


def _softmax(x: Array, dim: int, half_to_float: bool = False) -> Any:
    weights = np.exp(x - x.max(dim, keepdims=True))
    return weights / weights.sum(dim, keepdims=True)


def _log_softmax(x: Array, dim: int, half_to_float: bool = False) -> Any:
    x = x - x.max(dim, keepdims=True)
    return x - np.log(np.exp(x).sum(dim, keepdims=True))


def _scaled(x: Array, weight: Array | None, bias: Array | None) -> Any:
    return x * (1 if weight is None else weight) + (0 if bias is None else bias)


def _layer_norm(x: Array, shape: list[int], weight: Array | None, bias: Array | None, eps: float) -> Any:
    axes = tuple(range(-len(shape), 0))
    x = x - x.mean(axes, keepdims=True)
    return (_scaled(x / np.sqrt((x * x).mean(axes, keepdims=True) + eps), weight, bias),)


def _batch_norm(x: Array, weight: Any, bias: Any, mean: Array, var: Array, *others: Any) -> Any:
    """By the stored statistics. The last argument is epsilon."""
    channels_last = (np.moveaxis(x, 1, -1) - mean) / np.sqrt(var + others[-1])
    return (np.moveaxis(_scaled(channels_last, weight, bias), -1, 1),)


def _convolution(
    x: Array, weight: Array, bias: Any, stride: Any, padding: Any, dilation: Any, *others: Any
) -> Any:
    transposed, _, groups = others
    if transposed or groups != 1:
        raise ValueError("a transposed or grouped convolution")
    axes = tuple(range(2, x.ndim))
    x = np.pad(x, [(0, 0), (0, 0), *((width, width) for width in padding)])
    spans = [(size - 1) * gap + 1 for size, gap in zip(weight.shape[2:], dilation, strict=True)]
    windows = sliding_window_view(x, spans, axes)
    windows = windows[:, :, *(slice(None, None, step) for step in (*stride, *dilation))]
    result = np.tensordot(windows, weight, ([1, *range(x.ndim, windows.ndim)], [1, *axes]))
    return np.moveaxis(_scaled(result, None, bias), -1, 1)


def _unary(function: Any) -> Callable[..., Any]:
    return lambda x: function(x)  # numpy would take a further argument as the place for the result


def _binary(function: Any) -> Callable[..., Any]:
    return lambda x, y: function(x, y)


_SAME_NAME_UNARY = (
    "abs exp expm1 log log1p sqrt reciprocal tanh sin cos floor ceil sign logical_not bitwise_not"
)
_SAME_NAME_BINARY = "maximum minimum remainder logical_and logical_or bitwise_and bitwise_or"

OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: _unary(getattr(np, name)) for name in _SAME_NAME_UNARY.split()},
    **{name: _binary(getattr(np, name)) for name in _SAME_NAME_BINARY.split()},
    **{name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge", "neg", "getitem")},
    **{name: _reduction(getattr(np, name)) for name in ("sum", "mean", "amax", "amin", "argmax", "any")},
    **dict.fromkeys(("clone", "alias", "_to_copy", "lift_fresh_copy", "scalar_tensor"), lambda x: x),
    "add": lambda x, y, alpha=1: np.add(x, y if alpha == 1 else np.multiply(alpha, y)),
    "sub": lambda x, y, alpha=1: np.subtract(x, y if alpha == 1 else np.multiply(alpha, y)),
    "mul": _binary(np.multiply),
    "pow": _binary(np.power),
    "div": _divide,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "erf": _erf,
    "sigmoid": lambda x: (1 + np.tanh(x / 2)) / 2,
    "relu": lambda x: np.maximum(x, 0),
    "leaky_relu": lambda x, slope=0.01: np.where(x > 0, x, slope * x),
    "elu": lambda x, alpha=1, scale=1, inner=1: scale * np.where(x > 0, x, alpha * np.expm1(inner * x)),
    "gelu": _gelu,
    "hardtanh": lambda x, low=-1, high=1: np.clip(x, low, high),
    "clamp": lambda x, min=None, max=None: np.clip(x, min, max),
    "where": lambda condition, x, y: np.where(condition, x, y),
    "mm": _binary(np.matmul),
    "bmm": _binary(np.matmul),
    "addmm": lambda bias, x, weight: x @ weight + bias,
    "convolution": _convolution,
    "max": _extreme(np.amax, np.argmax),
    "min": _extreme(np.amin, np.argmin),
    "var": lambda x, dim, correction=1, keepdim=False: x.var(_axes(dim), ddof=correction, keepdims=keepdim),
    "cumsum": lambda x, dim: x.cumsum(dim),
    "_softmax": _softmax,
    "_log_softmax": _log_softmax,
    "native_layer_norm": _layer_norm,
    "native_batch_norm": _batch_norm,
    "_native_batch_norm_legit_no_training": _batch_norm,
    "view": lambda x, size: x.reshape(size),
    "permute": lambda x, dims: x.transpose(dims),
    "expand": _expand,
    "repeat": lambda x, times: np.tile(x, times),
    "flip": lambda x, dims: np.flip(x, dims),
    "unsqueeze": lambda x, dim: np.expand_dims(x, dim),
    "squeeze": lambda x, dims: x.squeeze(tuple(dim for dim in np.atleast_1d(dims) if x.shape[dim] == 1)),
    "cat": lambda parts, dim=0: np.concatenate(parts, dim),
    "split_with_sizes": lambda x, sizes, dim=0: tuple(np.split(x, np.cumsum(sizes)[:-1], dim)),
    "constant_pad_nd": _pad,
    "slice": lambda x, dim=0, start=None, end=None, step=1: x[along(x, dim, slice(start, end, step))],
    "select": lambda x, dim, index: x[along(x, dim, index)],
    "index_select": lambda x, dim, index: x[along(x, dim, index)],
    "index": lambda x, indices: x[tuple(slice(None) if index is None else index for index in indices)],
    "embedding": lambda weight, indices, *for_training: weight[indices],
    "gather": lambda x, dim, index: x[_places(index, dim)],
    "scatter": lambda x, dim, index, values: _replaced(x, _places(index, dim), values),
    "scatter_add": _scatter_add,
    "slice_scatter": lambda x, values, dim=0, start=None, end=None, step=1: _replaced(
        x, along(x, dim, slice(start, end, step)), values
    ),
    "select_scatter": lambda x, values, dim, index: _replaced(x, along(x, dim, index), values),
    "copy": lambda x, values: np.broadcast_to(values, x.shape),
    "full": lambda size, value: np.broadcast_to(value, size),
    "full_like": lambda x, value: np.broadcast_to(value, x.shape),
    "arange": lambda *limits: np.arange(*limits[:3]),
}

# The operations whose result is as large as plain numbers in the file say.
_SIZES: dict[str, Callable[..., Any]] = {
    "full": lambda size, value: math.prod(size),
    "expand": lambda x, *size: _expand(x, *size).size,
    "arange": lambda start, end=0, step=1, *others: abs((end - start) / step),
    "repeat": lambda x, times: x.size * math.prod(times),
    "constant_pad_nd": lambda x, pad, *value: math.prod(
        size + sum(pad[2 * axis : 2 * axis + 2]) for axis, size in enumerate(x.shape[::-1])
    ),
}


def size_made(operation: str, arguments: list[Any]) -> float:
    """How many numbers a step asks for outright, found without making them."""
    return float(_SIZES[operation](*arguments)) if operation in _SIZES else 0
