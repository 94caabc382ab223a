"""Every operation that a stored graph may use gives the same under onnxruntime, for any number of rows."""

import numpy as np
import pytest

from fantan.agents.neural.graph import Graph
from fantan.agents.neural.operations import OPERATIONS
from fantan.training.onnx.check import session_for
from fantan.training.onnx.steps import traced_step
from fantan.training.onnx.tensor import Trace, shape_of

RNG = np.random.default_rng(0)
WEIGHTS = {
    name: RNG.random(shape, np.float32) + 0.5
    for name, shape in {"row": 4, "channels": 3, "square": (4, 4), "kernel": (2, 3, 2), "two": 2}.items()
}
ROW, CHANNELS, SQUARE, KERNEL, TWO = ({"weights": name} for name in WEIGHTS)
ROWS, MINUS_INFINITY = {"rows": [0, 1]}, {"number": "-inf"}
X = {"input": "x"}  # (N, 3, 4)


def step(operation, *arguments, dtype="float32", **keywords):
    return (operation, arguments, keywords, dtype)


def first(operation, *arguments, place=0):
    return step("getitem", step(operation, *arguments, dtype=None), place)


POSITIVE, OTHER = step("add", step("abs", X), 0.5), step("flip", X, [1, 2])
FLAGS, MORE_FLAGS = step("gt", X, 0, dtype="bool"), step("lt", OTHER, 1, dtype="bool")
SMALL = step("_to_copy", step("mul", X, 9), dtype="int8")
ORDER = step(
    "remainder", step("add", step("select", SMALL, 2, 0, dtype="int8"), 0, dtype="int64"), 3, dtype="int64"
)
INDEX = step("unsqueeze", ORDER, -1, dtype="int64")  # (N, 3, 1), from 0 to 2
EACH_ROW = step("unsqueeze", step("arange", 0, ROWS, dtype="int64"), 1, dtype="int64")

UNARY = "exp expm1 tanh sin cos floor ceil sign neg erf sigmoid relu leaky_relu elu gelu hardtanh clone alias"
CASES = [
    *(step(name, X) for name in UNARY.split()),
    *(step(name, POSITIVE) for name in ("log", "log1p", "sqrt", "rsqrt", "reciprocal", "lift_fresh_copy")),
    *(step(name, X, POSITIVE) for name in ("add", "sub", "mul", "div", "maximum", "minimum", "remainder")),
    *(step(name, SMALL, 2, dtype="bool") for name in ("eq", "ne", "lt", "le", "gt", "ge")),
    *(step(name, FLAGS, MORE_FLAGS, dtype="bool") for name in ("logical_and", "logical_or", "add", "mul")),
    *(step(name, FLAGS, MORE_FLAGS, dtype="bool") for name in ("bitwise_and", "bitwise_or")),
    *(step(name, SMALL, 6, dtype="int8") for name in ("bitwise_and", "bitwise_or", "remainder")),
    *(step(name, FLAGS, dtype="bool") for name in ("logical_not", "bitwise_not")),
    *(step(name, SMALL, dtype="int8") for name in ("bitwise_not", "abs", "neg", "relu", "sign")),
    *(step(name, X, [1, -1], True) for name in ("sum", "mean", "amax", "amin")),
    *(step(name, X, -1, False) for name in ("_softmax", "_log_softmax")),
    *(first(name, X, 1, place=place) for name in ("max", "min") for place in (0, 1)),
    *(step("div", SMALL, 4, dtype="int8", rounding_mode=mode) for mode in ("floor", "trunc")),
    step("mul", SMALL, 100, dtype="int8"),
    step("_to_copy", SMALL, dtype="uint8"),
    step("sum", FLAGS, [2], dtype="int64"),
    step("amax", SMALL, [2], dtype="int8"),
    step("any", FLAGS, 1, dtype="bool"),
    step("argmax", SMALL, 2, dtype="int64"),
    step("sub", X, ROW, alpha=2),
    step("pow", X, 2),
    step("pow", 2, X),
    step("gelu", X, approximate="tanh"),
    step("clamp", X, None, 0.5),
    step("clamp", SMALL, min=-2, dtype="int8"),
    step("where", FLAGS, step("scalar_tensor", MINUS_INFINITY), X),
    step("where", FLAGS, MORE_FLAGS, FLAGS, dtype="bool"),
    step("mm", step("select", X, 1, -1), SQUARE),
    step("bmm", X, step("permute", X, [0, -1, 1])),
    step("addmm", ROW, step("view", X, [{"rows": [0, 3]}, 4]), SQUARE),
    step("convolution", X, KERNEL, TWO, [2], [1], [2], False, [0], 1),
    step("var", X, [1, 2], correction=0, keepdim=True),
    step("cumsum", X, 1),
    step("cumsum", FLAGS, -1, dtype="int64"),
    first("native_layer_norm", X, [4], ROW, None, 1e-5),
    first("native_batch_norm", X, CHANNELS, CHANNELS, CHANNELS, CHANNELS, False, 0.1, 1e-5),
    first("_native_batch_norm_legit_no_training", X, None, None, CHANNELS, CHANNELS, 0.1, 1e-5),
    step("expand", ROW, [ROWS, -1]),
    step("expand", step("unsqueeze", X, 1), [-1, 2, 3, -1]),
    step("repeat", ROW, [ROWS, 2]),
    step("squeeze", INDEX, [1, 2], dtype="int64"),
    step("cat", [X, SMALL, step("full", [ROWS, 3, 1], 2.5)], -1),
    first("split_with_sizes", X, [1, 3], 2, place=1),
    step("constant_pad_nd", X, [1, 0, 0, 2], 7),
    step("slice", X, 2, 1, 2**63 - 1, 2),
    step("slice", X, 0, 0, ROWS),
    step("index_select", X, 2, step("arange", 1, 3, dtype="int64")),
    step("index", X, [EACH_ROW, ORDER]),
    step("index", X, [EACH_ROW, None, ORDER]),
    step("index", X, [None, *[step("arange", 2, dtype="int64")] * 2]),
    step("index", SQUARE, [ORDER]),
    step("embedding", SQUARE, ORDER, -1),
    step("gather", X, -1, INDEX),
    step("scatter", X, 2, INDEX, 1.5),
    step("scatter", X, 2, INDEX, step("slice", OTHER, 2, 0, 1)),
    step("scatter_add", X, 1, INDEX, OTHER),
    step("slice_scatter", X, step("slice", OTHER, 2, 0, 2), -1, 1, None, 2),
    step("slice_scatter", X, OTHER, 0, 0, 2**63 - 1),
    step("select_scatter", X, step("select", X, 1, 0), 1, -1),
    step("copy", X, ROW),
    step("copy", X, SMALL),
    step("full_like", X, False, dtype="bool"),
]


def as_graph(case):
    steps = []

    def plain(argument):
        if isinstance(argument, list):
            return list(map(plain, argument))
        if not isinstance(argument, tuple):
            return argument
        operation, arguments, keywords, dtype = argument
        steps.append([operation, plain(list(arguments)), keywords, dtype])
        return {"step": len(steps) - 1}

    plain(case)
    return steps


def test_every_operation_has_a_case():
    assert {operation for case in CASES for operation, *_ in as_graph(case)} == OPERATIONS.keys()


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES, ids=lambda case: as_graph(case)[-1][0])
def test_an_operation_gives_what_numpy_does(case):
    graph, trace = Graph(as_graph(case), WEIGHTS), Trace()
    numbers = np.random.default_rng(1).normal(size=(7, 3, 4)).astype(np.float32)
    traced = trace.input("x", numbers[:2])
    model = trace.model(result=graph.follow({"x": traced}, shape_of(traced)[0], traced_step))
    session = session_for(model.SerializeToString())
    for rows in (1, 7):
        (found,), wanted = session.run(None, {"x": numbers[:rows]}), graph({"x": numbers[:rows]}, rows)
        assert found.shape == wanted.shape
        np.testing.assert_allclose(found.astype(float), wanted.astype(float), rtol=1e-5, atol=1e-5)
