"""The decorators that compile kernels."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.extending import intrinsic, register_jitable

from fantan.engine.compile.cache import keep_on_disk

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS: dict[str, object] = {"error_model": "numpy"}
with suppress(ImportError):  # these two only save time, and numba may drop them without warning
    from numba.core.cpu import CPUTargetOptions

    _SHORTCUTS = {"_nrt": False, "no_cfunc_wrapper": True}  # no reference counting, no entry point for C
    _OPTIONS |= {name: value for name, value in _SHORTCUTS.items() if hasattr(CPUTargetOptions, name)}


def inner(function: F) -> F:
    """A piece of a kernel, for other compiled code to call. It may not allocate arrays.

    It stays a plain function, so a formula without intrinsics can serve Python callers too.
    """
    # Left unsaid, `forceinline` would be inherited from each caller.
    return cast(F, register_jitable(forceinline=False, **_OPTIONS)(function))


def inlined(function: F) -> F:
    """An `inner` that every step runs, so that it is worth a copy in each of its callers."""
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


def _marker(*attributes: str) -> Callable[[], None]:
    def signature(context: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
            for attribute in attributes:
                builder.function.attributes.add(attribute)

        return numba.types.void(), emit

    return cast(Callable[[], None], intrinsic(signature))


# Call it in an `inner` that runs once a round: unrolling and copying that code only slows the compilation.
keep_small = _marker("noinline", "optsize", "cold")
# The same where the loops go round the table: LLVM would vectorise them, which is slower for so few seats.
keep_scalar = _marker("noinline", "optsize", "cold", "noimplicitfloat")
# Call it in an `inner` whose loop is to be optimised alone, whatever its caller is.
keep_apart = _marker("noinline")


def kernel(function: F) -> F:
    """An entry point from Python. It may not allocate arrays, which spares all reference counting."""
    return _compile(function)


def bulk_kernel(function: F) -> F:
    """A `kernel` that runs long enough to be worth letting other threads run beside it."""
    return _compile(function, nogil=True)


def _compile(function: F, **options: bool) -> F:
    dispatcher = numba.njit(**_OPTIONS, **options)(function)
    keep_on_disk(dispatcher)
    return cast(F, dispatcher)
