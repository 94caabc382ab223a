"""What the hand-written vector operations are made with."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils

LANES = 32
BYTE, SHORT, INDEX, WORD = map(ir.IntType, (8, 16, 32, 64))
VECTOR = ir.VectorType(BYTE, LANES)
# numba's types for the arguments.
OUT, IN, INT = types.int8[::1], types.Array(types.int64, 1, "C", readonly=True), types.int64
FOUR = types.UniTuple(INT, 4)
FourWords = tuple[int, int, int, int]


class Emitter:
    """The code of one call: `arguments` are the call's own, and the methods add instructions."""

    def __init__(self, context: Any, builder: Any, signature: Any, args: Any) -> None:
        self.context, self.build = context, builder
        self.has_avx2 = "+avx2" in context.codegen().magic_tuple()[2]
        self.arguments = [
            context.make_array(kind)(context, builder, value) if isinstance(kind, types.Array) else value
            for kind, value in zip(signature.args, args, strict=True)
        ]

    def address(self, array: Any, at: Any, items: Any, kind: Any) -> Any:
        self._check(array.nitems, at, self._last(at, items))
        return self.build.bitcast(self.build.gep(array.data, [at]), kind.as_pointer())

    def byte_address(self, words: Any, byte: Any, size: Any, kind: Any) -> Any:
        self._check(words.nitems, *(self.build.ashr(end, WORD(3)) for end in (byte, self._last(byte, size))))
        start = self.build.bitcast(words.data, BYTE.as_pointer())
        return self.build.bitcast(self.build.gep(start, [byte]), kind.as_pointer())

    def _last(self, first: Any, items: Any) -> Any:
        return self.build.sub(self.build.add(first, items), WORD(1))

    def _check(self, length: Any, *indexes: Any) -> None:
        if numba.config.BOUNDSCHECK:
            for index in indexes:
                cgutils.do_boundscheck(self.context, self.build, index, length)

    def load(self, words: Any, at: Any, count: int) -> Any:
        return self.build.load(self.address(words, at, WORD(count), ir.VectorType(WORD, count)), align=8)

    def store(self, out: Any, at: Any, value: Any, items: int) -> None:
        self.build.store(value, self.address(out, at, WORD(items), value.type), align=1)

    def entry(self, name: str, vectors: list[Any], index: Any) -> Any:
        """One of these constants, from a table with this name."""
        constants = ir.ArrayType(vectors[0].type, len(vectors))(vectors)
        table = self.context.insert_unique_const(self.build.module, name, constants)
        self._check(WORD(len(vectors)), index)
        return self.build.load(self.build.gep(table, [WORD(0), index]), align=1)

    def pick(self, vector: Any, lanes: list[int]) -> Any:
        return self.build.shuffle_vector(vector, vector, ir.VectorType(INDEX, len(lanes))(lanes))

    def repeat(self, value: Any, count: int) -> Any:
        single = self.build.insert_element(ir.VectorType(value.type, 1)(None), value, INDEX(0))
        return self.pick(single, [0] * count)

    def vector(self, words: Any) -> Any:
        """Of a tuple's words. LLVM drops this where the tuple was made of a vector."""
        vector = ir.VectorType(WORD, len(words.type))(None)
        for place, word in enumerate(cgutils.unpack_tuple(self.build, words)):
            vector = self.build.insert_element(vector, word, INDEX(place))
        return vector

    def bound(self, vector: Any, beyond: str, limit: int) -> Any:
        limits = vector.type(limit)
        return self.build.select(self.build.icmp_signed(beyond, vector, limits), limits, vector)

    def avx2(self, name: str, result: Any, *vectors: Any) -> Any:
        """An instruction that LLVM does not find by itself. Each use has a plain form beside it."""
        signature = ir.FunctionType(result, [vector.type for vector in vectors])
        instruction = cgutils.get_or_insert_function(self.build.module, signature, f"llvm.x86.avx2.{name}")
        return self.build.call(instruction, vectors)


def lowered(emit: Callable[[Emitter], object]) -> Callable[..., object]:
    return lambda *call: emit(Emitter(*call))
