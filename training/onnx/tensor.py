"""An array that notes what numpy does to it as ONNX nodes, so that plain numpy code can be exported.

Each `Tensor` carries an example with a few rows, on which numpy itself works out shapes and types. The number
of rows must never reach a node as a constant: reshape with -1, or ask `shape_of`.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike
from onnx import helper, numpy_helper

from fantan.agents.neural.operations import Array

OPSET, IR_VERSION = 18, 8  # those of ONNX 1.13, so that older runtimes load the file
_END = 2**63 - 1


class Trace:
    """The nodes and constants so far. Equal ones are kept once."""

    def __init__(self) -> None:
        self._inputs: list[onnx.ValueInfoProto] = []
        self._constants: dict[object, onnx.TensorProto] = {}
        self._nodes: dict[object, onnx.NodeProto] = {}

    def input(self, name: str, example: Array) -> Any:
        self._inputs.append(_declared(name, example))
        return Tensor(self, name, example)

    def constant(self, value: object) -> "Tensor":
        array = np.asarray(value)
        array = array.astype(_widened(array.dtype))
        key = (array.dtype, array.shape, array.tobytes())
        if key not in self._constants:
            self._constants[key] = numpy_helper.from_array(array, f"c{len(self._constants)}")
        return Tensor(self, self._constants[key].name, array)

    def node(self, operator: str, inputs: Sequence[object], attributes: Mapping[str, Any]) -> str:
        names = [(it if isinstance(it, Tensor) else self.constant(it)).name for it in inputs]
        key = (operator, *names, repr(attributes))
        if key not in self._nodes:
            self._nodes[key] = helper.make_node(operator, names, [f"t{len(self._nodes)}"], **attributes)
        return str(self._nodes[key].output[0])

    def model(self, **outputs: Any) -> onnx.ModelProto:
        """With only what these outputs need."""
        nodes = [helper.make_node("Identity", [tensor.name], [name]) for name, tensor in outputs.items()]
        needed = {tensor.name for tensor in outputs.values()}
        for node in reversed(self._nodes.values()):
            if node.output[0] in needed:
                nodes.append(node)
                needed.update(node.input)
        declared = [_declared(name, tensor.example) for name, tensor in outputs.items()]
        constants = [constant for constant in self._constants.values() if constant.name in needed]
        graph = helper.make_graph(nodes[::-1], "policy", self._inputs, declared, constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)


class Tensor(NDArrayOperatorsMixin):
    def __init__(self, trace: Trace, name: str, example: Array) -> None:
        self.trace, self.name, self.example = trace, name, example
        self.dtype, self.shape, self.ndim = example.dtype, example.shape, example.ndim

    def __array__(self, *arguments: object, **keywords: object) -> Array:
        raise TypeError("a traced array has no values")

    def __bool__(self) -> bool:
        raise TypeError("traced code cannot branch on its data")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any) -> Any:
        name = ufunc.__name__
        if name in _DERIVED:
            return _DERIVED[name](*operands)
        with np.errstate(all="ignore"):
            example = np.asarray(getattr(ufunc, method)(*examples(operands)))
        if name in _LOGICAL and example.dtype == bool:
            return node(_LOGICAL[name], example, *(cast(it, bool) for it in operands))
        dtype = _numeric(np.result_type(example, *examples(operands)))
        operands = tuple(cast(it, dtype) for it in operands)
        if name in _COMPARISONS:
            return node(_COMPARISONS[name], example, *operands)
        return node(_ARITHMETIC[name], example.astype(dtype), *operands).astype(example.dtype)

    def __array_function__(self, function: Any, types: object, arguments: Any, keywords: Any) -> Any:
        return (_FUNCTIONS.get(function) or getattr(Tensor, function.__name__))(*arguments, **keywords)

    def __getitem__(self, key: Any) -> Any:
        """At most one of the indices may be an array."""
        parts = key if isinstance(key, tuple) else (key,)
        result, axis = self, 0
        for part in parts:
            if part is ...:
                axis += self.ndim - sum(it is not None and it is not ... for it in parts)
            elif part is None:
                result = node("Unsqueeze", np.expand_dims(result.example, axis), result, [axis])
                axis += 1
            elif isinstance(part, slice):
                result, axis = result._sliced(axis, part.start, part.stop, part.step), axis + 1
            else:
                example = result.example.take(examples(part), axis)
                result, axis = (
                    node("Gather", example, result, part, axis=axis),
                    axis + np.ndim(examples(part)),
                )
        return result

    def _sliced(self, axis: int, start: Any, stop: Any, step: int | None) -> "Tensor":
        if start is stop is step is None:
            return self
        step = step or 1
        first, last = (0, _END) if step > 0 else (-1, -_END)
        start, stop = first if start is None else start, last if stop is None else stop
        example = self.example[*[slice(None)] * axis, examples(start) : examples(stop) : step]
        return node("Slice", example, self, integers([start]), integers([stop]), [axis], [step])

    def astype(self, dtype: DTypeLike) -> "Tensor":
        if (held := _widened(dtype)) == self.dtype:
            return self
        return node("Cast", self.example.astype(held), self, to=helper.np_dtype_to_tensor_dtype(held))

    def reshape(self, *size: Any) -> "Tensor":
        sizes = size[0] if isinstance(size[0], Sequence) else size
        return node("Reshape", self.example.reshape(examples(sizes)), self, integers(sizes))

    def transpose(self, axes: Sequence[int]) -> "Tensor":
        return node("Transpose", self.example.transpose(axes), self, perm=[it % self.ndim for it in axes])

    def squeeze(self, axes: tuple[int, ...]) -> "Tensor":
        return node("Squeeze", self.example.squeeze(axes), self, axes) if axes else self

    def _reduced(self, name: str, axis: Any, keepdims: bool) -> "Tensor":
        numbers = self.astype(_numeric(self.dtype))
        example = getattr(numbers.example, name)(axis, keepdims=keepdims)
        axes = [] if axis is None else [np.atleast_1d(axis)]
        return node(f"Reduce{name.title()}", example, numbers, *axes, keepdims=int(keepdims))

    def sum(self, axis: Any, keepdims: bool = False) -> Any:
        return self._reduced("sum", axis, keepdims)

    def mean(self, axis: Any, keepdims: bool = False) -> Any:
        return self._reduced("mean", axis, keepdims)

    def max(self, axis: Any, keepdims: bool = False) -> Any:
        return self._reduced("max", axis, keepdims)

    def min(self, axis: Any, keepdims: bool = False) -> Any:
        return self._reduced("min", axis, keepdims)

    def any(self, axis: Any, keepdims: bool = False) -> Any:
        return self.astype(bool).sum(axis, keepdims) > 0

    def argmax(self, axis: int, keepdims: bool = False) -> "Tensor":
        example = self.example.argmax(axis, keepdims=keepdims)
        return node("ArgMax", example, self.astype(np.float32), axis=axis, keepdims=int(keepdims))

    def argmin(self, axis: int, keepdims: bool = False) -> Any:
        return (-self.astype(np.float32)).argmax(axis, keepdims)

    def cumsum(self, axis: int) -> "Tensor":
        return node("CumSum", self.example.cumsum(axis), self.astype(_numeric(self.dtype)), axis)

    def clip(self, low: Any, high: Any) -> Any:
        raised = self if low is None else np.maximum(self, low)
        return raised if high is None else np.minimum(raised, high)


def node(operator: str, example: Any, *inputs: object, **attributes: Any) -> Tensor:
    """The result of an ONNX operator. `example` is what it gives for the inputs' examples."""
    trace = next(it.trace for it in inputs if isinstance(it, Tensor))
    return Tensor(trace, trace.node(operator, inputs, attributes), np.asarray(example))


def examples(value: Any) -> Any:
    """With each tensor in it replaced by its example."""
    if isinstance(value, list | tuple):
        return type(value)(map(examples, value))
    return value.example if isinstance(value, Tensor) else value


def cast(value: Any, dtype: DTypeLike) -> Any:
    return value.astype(dtype) if isinstance(value, Tensor) else np.asarray(value, dtype)


def shape_of(tensor: Tensor) -> Tensor:
    return node("Shape", np.array(tensor.shape, np.int64), tensor)


def integers(numbers: Sequence[Any]) -> Any:
    """A vector of these whole numbers, of which some may be traced."""
    return np.concatenate([np.zeros(0, np.int64), *(np.reshape(it, [1]) for it in numbers)])


def _declared(name: str, example: Array) -> onnx.ValueInfoProto:
    dtype = helper.np_dtype_to_tensor_dtype(example.dtype)
    return helper.make_tensor_value_info(name, dtype, ["N", *example.shape[1:]])


def _widened(dtype: DTypeLike) -> np.dtype[Any]:
    """onnxruntime has few operators for small integers, and its optimiser crashes on some."""
    return np.dtype(np.int64 if np.dtype(dtype).kind in "iu" else dtype)


def _numeric(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return _widened(np.int64 if dtype.kind == "b" else dtype)


def _where(condition: Any, first: Any, second: Any) -> Tensor:
    example = np.where(*examples((condition, first, second)))
    dtype = _numeric(example.dtype)
    operands = cast(condition, bool), cast(first, dtype), cast(second, dtype)
    return node("Where", example.astype(dtype), *operands).astype(example.dtype)


def _concatenate(parts: Sequence[Any], axis: int = 0) -> Tensor:
    example = np.concatenate(examples(parts), axis)
    return node("Concat", example, *(cast(it, example.dtype) for it in parts if examples(it).size), axis=axis)


def _pad(x: Tensor, widths: Any, constant_values: float = 0) -> Tensor:
    example = np.pad(x.example, widths, constant_values=constant_values)
    return node("Pad", example, x, np.transpose(widths).ravel(), cast(constant_values, x.dtype))


def _take_along_axis(x: Tensor, index: Tensor, axis: int) -> Tensor:
    """`index` is broadcast where its size is 1."""
    example = np.take_along_axis(x.example, index.example, axis)
    if index.shape != example.shape:
        index = index + np.zeros(np.where(np.equal(index.shape, 1), example.shape, 1), np.int64)
    return node("GatherElements", example, x, index, axis=axis)


def _moveaxis(x: Tensor, source: int, destination: int) -> Tensor:
    axes = list(range(x.ndim))
    axes.insert(destination % x.ndim, axes.pop(source))
    return x.transpose(axes)


_LOGICAL = {"bitwise_and": "And", "bitwise_or": "Or", "invert": "Not"}
_LOGICAL |= {"logical_and": "And", "logical_or": "Or", "logical_not": "Not"}
_COMPARISONS = {"equal": "Equal", "less": "Less", "greater": "Greater", "isnan": "IsNaN"}
_COMPARISONS |= {"less_equal": "LessOrEqual", "greater_equal": "GreaterOrEqual"}
_SAME_NAME = "Add Exp Log Sqrt Reciprocal Tanh Sin Cos Erf Floor Ceil Sign MatMul"
_ARITHMETIC = {name.lower(): name for name in _SAME_NAME.split()}
_ARITHMETIC |= {"subtract": "Sub", "multiply": "Mul", "divide": "Div", "power": "Pow", "negative": "Neg"}
_ARITHMETIC |= {"absolute": "Abs", "maximum": "Max", "minimum": "Min", "rint": "Round"}
_ARITHMETIC |= {"bitwise_and": "BitwiseAnd", "bitwise_or": "BitwiseOr", "invert": "BitwiseNot"}
_DERIVED: dict[str, Callable[..., Any]] = {
    "not_equal": lambda x, y: ~(x == y),
    "expm1": lambda x: np.exp(x) - 1,
    "log1p": lambda x: np.log(1 + x),
    "trunc": lambda x: np.sign(x) * np.floor(abs(x)),
    "floor_divide": lambda x, y: np.floor(x / y).astype(np.result_type(*examples((x, y)))),
    "remainder": lambda x, y: x - x // y * y,
}
# Any other function of numpy's is the tensor's method of that name.
_FUNCTIONS: dict[object, Callable[..., Any]] = {
    np.where: _where,
    np.concatenate: _concatenate,
    np.pad: _pad,
    np.take_along_axis: _take_along_axis,
    np.moveaxis: _moveaxis,
    np.amax: Tensor.max,
    np.amin: Tensor.min,
    np.expand_dims: lambda x, axis: x[*[slice(None)] * (axis % (x.ndim + 1)), None],
}
