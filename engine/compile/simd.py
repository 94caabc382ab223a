"""Writing planes of cards and runs of bytes with vector operations, which numba does not find by itself.

They are plain LLVM, so that every processor gets the instructions that it has.
"""

from collections.abc import Callable
from typing import Any, cast

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from fantan.engine.cards import ACTIONS, CARDS, CardSet
from fantan.engine.compile.emitter import (
    BYTE,
    FOUR,
    IN,
    INT,
    LANES,
    OUT,
    SHORT,
    VECTOR,
    WORD,
    Emitter,
    FourWords,
    lowered,
)
from fantan.support.arrays import Bytes, Integers

Values = Callable[[int], Any]  # from a card's number, a vector with the values of 32 cards from it on


def _members(code: Emitter, sets: Any, which: int, first: int) -> tuple[Any, Any]:
    """For each of 32 cards from `first` on: its bit within its byte if it is in the set, and that bit.

    Each half of `sets` holds the same two sets, since crossing halves is slow. `which` picks one.
    """
    shown = range(first, first + LANES)
    lanes = [(lane & 16) + 8 * which + card // 8 for lane, card in enumerate(shown)]
    bits = VECTOR([1 << card % 8 for card in shown])
    return code.build.and_(code.pick(code.build.bitcast(sets, VECTOR), lanes), bits), bits


def _plane(code: Emitter, at: Any, sets: Any, values: Values, which: int = 0, width: int = CARDS) -> None:
    """Two stores that overlap, so that neither passes the plane's end."""
    build = code.build
    for first in (0, width - LANES):
        held, bits = _members(code, sets, which, first)
        if code.has_avx2:
            # It keeps a value where the byte is not 0, but negates it for the top bit: so negate those first.
            signs = VECTOR([-1 if card % 8 == 7 else 0 for card in range(first, first + LANES)])
            part = code.avx2("psign.b", VECTOR, build.sub(build.xor(values(first), signs), signs), held)
        else:
            part = build.and_(build.sext(build.icmp_unsigned("==", held, bits), VECTOR), values(first))
        code.store(code.arguments[0], build.add(at, WORD(first)), part, LANES)


def _signs(code: Emitter, positive: Any) -> Values:
    def from_card(first: int) -> Any:
        is_positive = code.build.icmp_unsigned("==", *_members(code, code.repeat(positive, 4), 0, first))
        return code.build.select(is_positive, VECTOR(1), VECTOR(-1))

    return from_card


def _put_cards(context: Any, out: Any, at: Any, cards: Any, value: Any) -> Any:
    def emit(code: Emitter) -> None:
        _, at, cards, value = code.arguments
        values = code.repeat(code.build.trunc(value, BYTE), LANES)
        _plane(code, at, code.repeat(cards, 4), lambda first: values)

    return types.void(OUT, INT, INT, INT), lowered(emit)


def _put_signed_cards(context: Any, out: Any, at: Any, cards: Any, positive: Any) -> Any:
    def emit(code: Emitter) -> None:
        _, at, cards, positive = code.arguments
        _plane(code, at, code.repeat(cards, 4), _signs(code, positive))

    return types.void(OUT, INT, INT, INT), lowered(emit)


def _put_four_planes(context: Any, out: Any, at: Any, sets: Any, positive: Any) -> Any:
    def emit(code: Emitter) -> None:
        _, at, sets, positive = code.arguments
        for plane in range(4):
            pair = code.pick(code.vector(sets), [plane & 2, plane | 1] * 2)
            _plane(code, code.build.add(at, WORD(CARDS * plane)), pair, _signs(code, positive), plane & 1)

    return types.void(OUT, INT, FOUR, INT), lowered(emit)


def _put_actions(context: Any, out: Any, actions: Any) -> Any:
    def emit(code: Emitter) -> None:
        _plane(code, WORD(0), code.repeat(code.arguments[1], 4), lambda first: VECTOR(1), width=ACTIONS)

    return types.void(OUT, INT), lowered(emit)


def _put_word(context: Any, out: Any, at: Any, word: Any) -> Any:
    def emit(code: Emitter) -> None:
        out, at, word = code.arguments
        code.store(out, at, word, 8)

    return types.void(OUT, INT, INT), lowered(emit)


def _put_four_words(context: Any, out: Any, at: Any, words: Any) -> Any:
    def emit(code: Emitter) -> None:
        out, at, words = code.arguments
        code.store(out, at, code.vector(words), LANES)

    return types.void(OUT, INT, FOUR), lowered(emit)


def _put_short(context: Any, words: Any, place: Any, value: Any) -> Any:
    def emit(code: Emitter) -> None:
        words, place, value = code.arguments
        address = code.byte_address(words, code.build.shl(place, WORD(1)), WORD(2), SHORT)
        code.build.store(code.build.trunc(value, SHORT), address)

    return types.void(types.int64[::1], INT, INT), lowered(emit)


def _put_bytes(context: Any, out: Any, at: Any, size: Any, words: Any, byte: Any) -> Any:
    def emit(code: Emitter) -> None:
        out, at, size, words, byte = code.arguments
        source = code.byte_address(words, byte, size, BYTE)
        cgutils.raw_memcpy(code.build, code.address(out, at, size, BYTE), source, size, 1)

    return types.void(OUT, INT, INT, IN, INT), lowered(emit)


def _clear(code: Emitter, out: Any, at: Any, size: Any) -> None:
    cgutils.memset(code.build, code.address(out, at, size, BYTE), size, 0)


def _put_zeros(context: Any, out: Any, at: Any, size: Any) -> Any:
    return types.void(OUT, INT, INT), lowered(lambda code: _clear(code, *code.arguments))


def _clear_around(context: Any, out: Any, at: Any, size: Any) -> Any:
    def emit(code: Emitter) -> None:
        (out, at, size), build = code.arguments, code.build
        early = build.and_(build.ptrtoint(build.gep(out.data, [at]), WORD), WORD(LANES - 1))
        _clear(
            code, out, build.sub(at, early), build.and_(build.add(size, WORD(2 * LANES - 2)), WORD(-LANES))
        )

    return types.void(OUT, INT, INT), lowered(emit)


# (out, at, cards, value): a plane from out[at], with `value` for each of the cards and 0 for the others.
put_cards = cast(Callable[[Bytes, int, CardSet, int], None], intrinsic(_put_cards))
# (out, at, cards, positive): the same with 1 for those of the cards that are in `positive`, else -1.
put_signed_cards = cast(Callable[[Bytes, int, CardSet, CardSet], None], intrinsic(_put_signed_cards))
# (out, at, sets, positive): four of those, one after another.
put_four_planes = cast(Callable[[Bytes, int, FourWords, CardSet], None], intrinsic(_put_four_planes))
# (out, actions): 1 for each action in the set.
put_actions = cast(Callable[[Bytes, CardSet], None], intrinsic(_put_actions))
# (out, at, word): the word's eight bytes.
put_word = cast(Callable[[Bytes, int, int], None], intrinsic(_put_word))
# (out, at, words): four of those, in one store.
put_four_words = cast(Callable[[Bytes, int, FourWords], None], intrinsic(_put_four_words))
# (words, place, value): 16 bits, where `place` counts four to a word.
put_short = cast(Callable[[Integers, int, int], None], intrinsic(_put_short))
# (out, at, size, words, byte): the words' bytes from that one on; a few vector stores if `size` is constant.
put_bytes = cast(Callable[[Bytes, int, int, Integers, int], None], intrinsic(_put_bytes))
# (out, at, size): likewise zeros.
put_zeros = cast(Callable[[Bytes, int, int], None], intrinsic(_put_zeros))
# The same with aligned stores, which take half the time. Up to 31 bytes before and 62 after are cleared too.
clear_around = cast(Callable[[Bytes, int, int], None], intrinsic(_clear_around))
