"""Asking the processor for memory before it is needed. Its own guesses stop at the end of each page."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

CACHE_LINE = 64  # bytes
_ADDRESS, _INT = ir.IntType(8).as_pointer(), ir.IntType(32)
_READ, _KEEP_CLOSE, _DATA = _INT(0), _INT(3), _INT(1)


def _ask_for(context: Any, builder: Any, kind: Any, array: Any, *bytes_on: Any) -> None:
    start = builder.bitcast(context.make_array(kind)(context, builder, array).data, _ADDRESS)
    signature = ir.FunctionType(ir.VoidType(), [_ADDRESS, _INT, _INT, _INT])
    hint = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    for byte in bytes_on:
        builder.call(hint, [builder.gep(start, [byte]), _READ, _KEEP_CLOSE, _DATA])


def prefetcher(*spans: tuple[int, int]) -> Callable[[NDArray[Any], int], None]:
    """Makes (array, byte): ask for the lines in these spans of bytes, counted from that byte of the array.

    It is a hint, so any address is harmless.
    """

    def signature(context: Any, array: Any, byte: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
            lines = [
                builder.add(args[1], args[1].type(at)) for span in spans for at in range(*span, CACHE_LINE)
            ]
            _ask_for(context, builder, array, args[0], *lines)

        return types.void(array, types.int64), emit

    return cast(Callable[[NDArray[Any], int], None], intrinsic(signature))


prefetch = prefetcher((0, 1))  # the one line
