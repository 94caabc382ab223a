"""What a user's network may have that the built-in one has not: compiled, frozen and random layers."""

from collections.abc import Iterator
from contextlib import contextmanager

from torch import nn


def uncompiled(module: nn.Module) -> nn.Module:
    """The module that `torch.compile` was given. It has the same weights, under their own names."""
    return getattr(module, "_orig_mod", module)


def is_compiled(module: nn.Module) -> bool:
    return uncompiled(module) is not module or module._compiled_call_impl is not None


def is_frozen(layer: nn.Module) -> bool:
    own = list(layer.parameters(recurse=False))
    return bool(own) and not any(weights.requires_grad for weights in own)


@contextmanager
def frozen(module: nn.Module) -> Iterator[None]:
    """For a while. Layers that were frozen before stay so."""
    learning = [weights for weights in module.parameters() if weights.requires_grad]
    module.requires_grad_(False)
    try:
        yield
    finally:
        for weights in learning:
            weights.requires_grad_(True)


def has_dropout(module: nn.Module) -> bool:
    return any(
        layer.p if isinstance(layer, nn.modules.dropout._DropoutNd) else layer.dropout
        for layer in module.modules()
        if isinstance(layer, nn.modules.dropout._DropoutNd | nn.MultiheadAttention | nn.RNNBase)
    )


def layers_with_statistics(module: nn.Module) -> list[nn.Module]:
    """Those that keep numbers of their own and are not frozen, such as batch norm."""
    return [
        layer for layer in module.modules() if list(layer.buffers(recurse=False)) and not is_frozen(layer)
    ]
