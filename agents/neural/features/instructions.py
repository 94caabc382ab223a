"""The few operations on sets of cards that only the features need, as machine instructions."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from fantan.engine.cards import CARDS, CardSet
from fantan.engine.compile.emitter import BYTE, INT, LANES, VECTOR, WORD, Emitter, lowered
from fantan.support.arrays import Bytes

_BYTES = types.Array(types.int8, 1, "C", readonly=True)


def _word_at(context: Any, row: Any, at: Any) -> Any:
    def emit(code: Emitter) -> Any:
        row, at = code.arguments
        return code.build.load(code.address(row, at, WORD(8), WORD), align=1)

    return INT(_BYTES, INT), lowered(emit)


def _places_where(code: Emitter, row: Any, at: Any, test: Callable[[Any], Any]) -> Any:
    """A bit for each of the 52 bytes from there that passes the test, which takes a vector of them."""
    build, places = code.build, WORD(0)
    for first in (WORD(0), WORD(CARDS - LANES)):  # they overlap, so that neither passes the plane's end
        passed = test(build.load(code.address(row, build.add(at, first), WORD(LANES), VECTOR), align=1))
        places = build.or_(
            places, build.shl(build.zext(build.bitcast(passed, ir.IntType(LANES)), WORD), first)
        )
    return places


def _cards_with(context: Any, row: Any, at: Any, value: Any) -> Any:
    def emit(code: Emitter) -> Any:
        row, at, value = code.arguments
        values = code.repeat(code.build.trunc(value, BYTE), LANES)
        return _places_where(code, row, at, lambda numbers: code.build.icmp_signed("==", numbers, values))

    return INT(_BYTES, INT, INT), lowered(emit)


def _slots_of(context: Any, cards: Any, slots: Any) -> Any:
    def emit(code: Emitter) -> Any:
        (cards, slots), build = code.arguments, code.build

        def is_member(numbers: Any) -> Any:
            if not code.has_avx2:
                words = build.lshr(code.repeat(cards, LANES), build.zext(numbers, ir.VectorType(WORD, LANES)))
                return build.trunc(words, ir.VectorType(ir.IntType(1), LANES))
            sets, bits = (
                build.bitcast(code.repeat(cards, 4), VECTOR),
                VECTOR([1 << at % 8 for at in range(LANES)]),
            )
            own_byte = code.avx2("pshuf.b", VECTOR, sets, build.lshr(numbers, VECTOR(3)))
            own_bit = code.avx2("pshuf.b", VECTOR, bits, numbers)
            return build.icmp_unsigned("==", build.and_(own_byte, own_bit), own_bit)

        return _places_where(code, slots, WORD(0), is_member)

    return INT(INT, _BYTES), lowered(emit)


def _plainly_squeezed(cards: CardSet, kept: CardSet) -> CardSet:
    found, place = 0, 1
    while kept:
        found |= place if cards & kept & -kept else 0
        kept, place = kept & kept - 1, place << 1
    return found


def _squeezed(context: Any, cards: Any, kept: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if "+bmi2" not in context.codegen().magic_tuple()[2]:
            return context.compile_internal(builder, _plainly_squeezed, signature, args)
        kind = ir.FunctionType(WORD, [WORD, WORD])
        return builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.bmi.pext.64"), args
        )

    return INT(INT, INT), emit


def _upside_down(context: Any, ranks: Any) -> Any:
    def emit(code: Emitter) -> Any:
        return code.build.lshr(code.build.bitreverse(code.arguments[0]), WORD(64 - 13))

    return INT(INT), lowered(emit)


# (row, at): the eight bytes from there, as a packed observation holds a set.
word_at = cast(Callable[[Bytes, int], CardSet], intrinsic(_word_at))
# (row, at, value): the cards that have this value in the plane that begins there.
cards_with = cast(Callable[[Bytes, int, int], CardSet], intrinsic(_cards_with))
# (cards, slots): a bit for each of the 52 slots whose card is in the set.
slots_of = cast(Callable[[CardSet, Bytes], int], intrinsic(_slots_of))
# (cards, kept): the bits of `cards` at the places that `kept` has, with the gaps closed.
squeezed = cast(Callable[[CardSet, CardSet], CardSet], intrinsic(_squeezed))
# (ranks): a suit's 13 bits in the opposite order.
upside_down = cast(Callable[[int], int], intrinsic(_upside_down))
