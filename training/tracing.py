"""Writing down what a torch network does, as the steps that agents/neural/graph.py follows."""

import math
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, fx, nn

from fantan.agents.neural.graph import TYPES, Steps
from fantan.agents.neural.operations import OPERATIONS
from fantan.agents.neural.tensor_file import Arrays
from fantan.support.arrays import Bytes

_ROWS = 5  # traced with this many rows and one more, which shows how each size depends on their number
_PLACEMENT = {"dtype", "layout", "device", "pin_memory", "memory_format", "non_blocking"}


def trace(module: nn.Module, inputs: Mapping[str, Bytes]) -> tuple[Steps, Arrays]:
    """The steps, and the constants that they need beside the module's weights.

    It raises if the module branches on its data, or uses an operation that no graph has.
    """
    (steps, constants), (longer, _) = (_trace_rows(module, inputs, rows) for rows in (_ROWS, _ROWS + 1))
    return _for_any_rows(steps, longer), constants


def _trace_rows(module: nn.Module, inputs: Mapping[str, Bytes], rows: int) -> tuple[Steps, Arrays]:
    from torch._decomp import core_aten_decompositions
    from torch.fx.experimental.proxy_tensor import make_fx

    def forward(*tensors: Tensor) -> Any:
        return module(**dict(zip(inputs, tensors, strict=True)))

    examples = [torch.from_numpy(array[np.arange(rows) % len(array)]) for array in inputs.values()]
    decompositions: Any = core_aten_decompositions()
    with _plain_operations():
        plain_forward = make_fx(forward, decompositions)(*examples)
        # Once more, to be rid of the operations that write in place. The first pass brings in some itself.
        traced = make_fx(torch.func.functionalize(plain_forward), decompositions)(*examples)
    traced.graph.eliminate_dead_code()
    stored = {id(tensor): name for name, tensor in module.state_dict(keep_vars=True).items()}
    steps: Steps = []
    constants: Arrays = {}
    references: dict[fx.Node, Any] = {}
    names = iter(inputs)

    def plain(argument: Any) -> Any:
        if isinstance(argument, list | tuple):
            return list(map(plain, argument))
        if isinstance(argument, float) and not math.isfinite(argument):
            return {"number": str(argument)}
        return references[argument] if isinstance(argument, fx.Node) else argument

    def add_step(operation: str, arguments: Any, keywords: Mapping[str, Any], result: object) -> Any:
        dtype = str(result.dtype).removeprefix("torch.") if isinstance(result, Tensor) else None
        if operation not in OPERATIONS or dtype not in (None, *TYPES):
            raise NotImplementedError(f"it uses {operation if operation not in OPERATIONS else dtype}")
        kept = {name: plain(value) for name, value in keywords.items() if name not in _PLACEMENT}
        steps.append([operation, plain(arguments), kept, dtype])
        return {"step": len(steps) - 1}

    for node in traced.graph.nodes:
        if node.op == "placeholder":
            references[node] = {"input": next(names)}
        elif node.op == "get_attr":
            tensor = getattr(traced, node.target)
            if (name := stored.get(id(tensor))) is None:
                constants[name := f"constant {len(constants)}"] = as_stored(tensor)
            references[node] = add_step("alias", [{"weights": name}], {}, tensor)
        elif node.op == "output":
            add_step("alias", node.args[:1], {}, None)
        else:
            operation = node.target.__name__.partition(".")[0].removesuffix("_copy")
            operation = (
                "_to_copy" if operation == "_to" else "alias" if operation == "lift_fresh" else operation
            )
            references[node] = add_step(operation, node.args, node.kwargs, node.meta.get("val"))
    return steps, constants


def as_stored(tensor: Tensor) -> Any:
    """A copy in float32. The infinities of an attention mask become the largest finite numbers."""
    return np.nan_to_num(tensor.detach().cpu().float().numpy(), nan=np.nan)


@contextmanager
def _plain_operations() -> Iterator[None]:
    """Without the fused kernels that torch would choose for attention and recurrent layers."""
    from torch.nn.attention import SDPBackend, sdpa_kernel

    backends: Any = torch.backends
    before = backends.mha.get_fastpath_enabled(), backends.mkldnn.enabled
    backends.mha.set_fastpath_enabled(False)
    backends.mkldnn.enabled = False
    try:
        with (
            torch.no_grad(),
            sdpa_kernel(SDPBackend.MATH),
            torch._dynamo.config.patch(error_on_nested_fx_trace=False),  # compiled layers then run plain
            warnings.catch_warnings(action="ignore"),
        ):
            yield
    finally:
        backends.mha.set_fastpath_enabled(before[0])
        backends.mkldnn.enabled = before[1]


def _for_any_rows(first: Any, second: Any) -> Any:
    if first == second:
        return first
    if isinstance(first, list) and len(first) == len(second):
        return list(map(_for_any_rows, first, second))
    if isinstance(first, int):
        return {"rows": [first - _ROWS * (second - first), second - first]}
    raise NotImplementedError("its steps depend on the number of rows")
