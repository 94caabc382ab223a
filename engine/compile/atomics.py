"""For kernels on several threads: words that they share, and giving way to one another.

Whoever reads such a word also sees all that its writer had written before it.
"""

import ctypes
import sys
from collections.abc import Callable
from typing import Any, cast

from llvmlite import binding
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from fantan.support.arrays import Integers

_WORDS, _INT = types.int64[::1], types.int64
_GIVE_WAY = "fantan_give_way"

# Kernels call it by name, since one that held its address could not be kept on disk.
if sys.platform == "win32":
    _give_way = ctypes.WinDLL("kernel32").SwitchToThread
else:
    _give_way = ctypes.CDLL(None).sched_yield
binding.add_symbol(_GIVE_WAY, ctypes.cast(_give_way, ctypes.c_void_p).value)


def _at_address(emit: Callable[..., Any]) -> Callable[..., Any]:
    def lowered(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words = context.make_array(_WORDS)(context, builder, args[0])
        return emit(builder, cgutils.get_item_pointer(context, builder, _WORDS, words, [args[1]]), *args[2:])

    return lowered


def _read(context: Any, words: Any, at: Any) -> Any:
    return _INT(_WORDS, _INT), _at_address(lambda build, address: build.load_atomic(address, "acquire", 8))


def _write(context: Any, words: Any, at: Any, value: Any) -> Any:
    def emit(build: Any, address: Any, value: Any) -> None:
        build.store_atomic(value, address, "release", 8)

    return types.void(_WORDS, _INT, _INT), _at_address(emit)


def _add(context: Any, words: Any, at: Any, amount: Any) -> Any:
    def emit(build: Any, address: Any, amount: Any) -> None:
        build.atomic_rmw("add", address, amount, "acq_rel")

    return types.void(_WORDS, _INT, _INT), _at_address(emit)


def _replace(context: Any, words: Any, at: Any, old: Any, new: Any) -> Any:
    def emit(build: Any, address: Any, old: Any, new: Any) -> Any:
        return build.extract_value(build.cmpxchg(address, old, new, "acq_rel", "acquire"), 1)

    return types.boolean(_WORDS, _INT, _INT, _INT), _at_address(emit)


read = cast(Callable[[Integers, int], int], intrinsic(_read))
write = cast(Callable[[Integers, int, int], None], intrinsic(_write))
add = cast(Callable[[Integers, int, int], None], intrinsic(_add))
# (words, at, old, new): whether the word was still `old`, and so became `new`.
replace = cast(Callable[[Integers, int, int, int], bool], intrinsic(_replace))
# Lets any other thread that waits for this core have it.
give_way = cast(Callable[[], int], types.ExternalFunction(_GIVE_WAY, types.int32()))
