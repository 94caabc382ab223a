"""Spreading the bits of card sets into bytes, as one vector operation."""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from fantan.engine.cards import ACTIONS, CARDS, CardSet

Bytes = NDArray[np.int8]
_LANES = 64
_BYTE, _WORD = ir.IntType(8), ir.IntType(64)


def _store(context: Any, builder: Any, array_type: Any, array: Any, at: Any, value: Any, size: int) -> None:
    out = context.make_array(array_type)(context, builder, array)
    if numba.config.BOUNDSCHECK:
        for index in (at, builder.add(at, _WORD(size - 1))):
            cgutils.do_boundscheck(context, builder, index, out.nitems)
    builder.store(value, builder.bitcast(builder.gep(out.data, [at]), value.type.as_pointer()), align=1)


def _is_byte_row(array_type: Any) -> bool:
    return bool(array_type.dtype == types.int8 and array_type.ndim == 1 and array_type.layout == "C")


def _plane_writer(width: int) -> Callable[[Bytes, int, CardSet, int, CardSet], None]:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        out, at, marked, value, negative = args
        flags, lanes = ir.VectorType(ir.IntType(1), _LANES), ir.VectorType(_BYTE, _LANES)
        index = ir.IntType(32)
        single = builder.insert_element(lanes(None), builder.trunc(value, _BYTE), index(0))
        values = builder.shuffle_vector(single, single, ir.VectorType(index, _LANES)(None))
        plane = builder.or_(
            builder.and_(builder.sext(builder.bitcast(marked, flags), lanes), values),
            builder.sext(builder.bitcast(negative, flags), lanes),
        )
        plane = builder.shuffle_vector(plane, plane, ir.VectorType(index, width)(list(range(width))))
        _store(context, builder, signature.args[0], out, at, plane, width)

    def signature(context: Any, out: Any, at: Any, marked: Any, value: Any, negative: Any) -> Any:
        return (types.void(out, *[types.int64] * 4), emit) if _is_byte_row(out) else None

    return cast(Callable[[Bytes, int, CardSet, int, CardSet], None], intrinsic(signature))


def _word_signature(context: Any, out: Any, at: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        _store(context, builder, signature.args[0], *args, size=8)  # type: ignore[misc]

    return (types.void(out, types.int64, types.int64), emit) if _is_byte_row(out) else None


# (out, at, marked, value, negative): from out[at], `value` for each card in `marked`, -1 for each in
# `negative`, and 0 for the others.
put_cards = _plane_writer(CARDS)
put_actions = _plane_writer(ACTIONS)
# The same in one full-width store, which is faster. It zeroes the 12 bytes after the plane.
put_cards_and_spill = _plane_writer(_LANES)
# (out, at, word): the word's eight bytes.
put_word = cast(Callable[[Bytes, int, int], None], intrinsic(_word_signature))
