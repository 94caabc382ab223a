"""Vector operations on rows of eight words, one for each seat and 0 for an absent one."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from fantan.engine.cards import Seat
from fantan.engine.compile.emitter import (
    BYTE,
    FOUR,
    IN,
    INDEX,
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

_WORDS, _INTS = ir.VectorType(WORD, 4), ir.VectorType(INDEX, 8)
_PACKED_AT = 0, 1, 4, 5, 2, 3, 6, 7  # where AVX2's packing leaves each seat of a row


def _row(code: Emitter, words: Any, first: Any, seats: int) -> Any:
    """Only so many seats are read, and the others are 0."""
    row = code.load(words, first, seats)
    return code.build.shuffle_vector(row, row.type(None), _INTS(list(range(8))))


def _turned(code: Emitter, rows: list[Any], seat: Any, players: Any) -> Any:
    """Up to four rows as a word each: clipped to bytes, and turned so that `seat` comes first."""
    if code.has_avx2:
        return code.build.bitcast(_turned_with_avx2(code, (rows + rows[-1:] * 3)[:4], seat, players), _WORDS)
    build, words = code.build, _WORDS(None)
    for place, row in enumerate(rows):
        numbers = code.bound(code.bound(build.trunc(row, _INTS), "<", -127), ">", 127)
        word = build.bitcast(build.trunc(numbers, ir.VectorType(BYTE, 8)), WORD)
        words = build.insert_element(words, word, INDEX(place))
    own, end = (build.shl(seats, WORD(3)) for seats in (seat, players))
    seated = code.repeat(build.lshr(WORD(-1), build.sub(WORD(64), end)), 4)
    before = code.repeat(build.and_(build.sub(end, own), WORD(63)), 4)
    return build.and_(build.or_(build.lshr(words, code.repeat(own, 4)), build.shl(words, before)), seated)


def _turned_with_avx2(code: Emitter, rows: list[Any], seat: Any, players: Any) -> Any:
    """Packing clips numbers to half their width. A word's upper half is all sign, so it packs away too."""
    build = code.build

    def packed(*pair: Any) -> Any:
        return code.avx2("packssdw", ir.VectorType(SHORT, 16), *(build.bitcast(half, _INTS) for half in pair))

    rows = [packed(code.pick(row, [0, 1, 2, 3]), code.pick(row, [4, 5, 6, 7])) for row in rows]
    numbers = code.bound(code.avx2("packsswb", VECTOR, packed(*rows[:2]), packed(*rows[2:])), "<", -127)
    numbers = build.bitcast(code.pick(build.bitcast(numbers, _INTS), [0, 4, 1, 5, 2, 6, 3, 7]), VECTOR)
    turn = code.entry("seat_turns", _turns(), build.add(build.shl(players, WORD(3)), seat))
    return code.avx2("pshuf.b", VECTOR, numbers, turn)


def _turns() -> list[Any]:
    """By players and seat: which packed byte goes to each place, or -1 for an absent seat."""

    def source(players: int, seat: Seat, lane: int) -> int:
        return (lane & 8) + _PACKED_AT[(seat + lane % 8) % players] if lane % 8 < players else -1

    return [
        VECTOR([source(players, seat, lane) for lane in range(LANES)])
        for players in range(9)
        for seat in range(8)
    ]


def _put_seat_rows(context: Any, out: Any, at: Any, words: Any, first: Any, seat: Any, players: Any) -> Any:
    def emit(code: Emitter) -> None:
        (out, at, words, first, seat, players), build = code.arguments, code.build
        with build.if_else(build.icmp_signed("<=", players, WORD(4)), likely=True) as cases:
            for case, seats in zip(cases, (4, 8), strict=True):
                with case:
                    rows = [_row(code, words, build.add(first, WORD(row)), seats) for row in (0, 8, 16)]
                    code.store(out, at, _turned(code, rows, seat, players), LANES)

    return types.void(OUT, INT, IN, INT, INT, INT), lowered(emit)


def _seat_changes(context: Any, words: Any, now: Any, before: Any, seat: Any, players: Any) -> Any:
    def emit(code: Emitter) -> Any:
        words, now, before, seat, players = code.arguments
        changes = code.build.sub(code.load(words, now, 8), code.load(words, before, 8))
        return code.build.extract_element(_turned(code, [changes], seat, players), INDEX(0))

    return INT(IN, INT, INT, INT, INT), lowered(emit)


def _four_sets(context: Any, words: Any, whole: Any, masked: Any, mask: Any, seat: Any, players: Any) -> Any:
    def emit(code: Emitter) -> Any:
        (words, whole, masked, mask, seat, players), build = code.arguments, code.build
        masked = build.and_(code.load(words, masked, 4), code.repeat(mask, 4))
        sets = build.or_(code.load(words, whole, 4), masked)
        turn = code.entry("four_turns", _four_turns(), build.add(build.shl(players, WORD(3)), seat))
        if code.has_avx2:
            sets = build.bitcast(code.avx2("permd", _INTS, build.bitcast(sets, _INTS), turn), _WORDS)
            sources = [INDEX(place) for place in range(4)]
        else:
            sources = [build.lshr(build.extract_element(turn, INDEX(at)), INDEX(1)) for at in range(0, 8, 2)]
        return cgutils.pack_array(build, [build.extract_element(sets, source) for source in sources])

    return FOUR(IN, INT, INT, INT, INT, INT), lowered(emit)


def _four_turns() -> list[Any]:
    """By players and seat: which half of a word goes to each place. An absent seat stays where it is."""

    def source(players: int, seat: Seat, place: int) -> int:
        return (seat + place) % players if place < players else place

    return [
        _INTS([2 * source(players, seat, half // 2) + half % 2 for half in range(8)])
        for players in range(5)
        for seat in range(8)
    ]


def _put_by_seat(context: Any, out: Any, words: Any, first: Any, players: Any) -> Any:
    def emit(code: Emitter) -> None:
        (out, words, first, players), build = code.arguments, code.build

        def copy(count: int, skip: Any) -> None:
            numbers = code.load(words, build.add(first, skip), count)
            code.store(out, skip, build.trunc(numbers, ir.VectorType(INDEX, count)), count)

        with build.if_else(build.icmp_signed(">=", players, WORD(4))) as cases:
            for case, count in zip(cases, (4, 2), strict=True):
                with case:
                    copy(count, WORD(0))
                    with build.if_then(build.icmp_signed(">", players, WORD(count))):
                        copy(count, build.sub(players, WORD(count)))  # the two may overlap

    return types.void(types.int32[::1], IN, INT, INT), lowered(emit)


# (out, at, words, first, seat, players): the three rows from words[first], as bytes. Each number is clipped
# to -127..127, and each row is turned so that `seat` comes first. The next eight bytes are overwritten too.
put_seat_rows = cast(Callable[[Bytes, int, Integers, int, Seat, int], None], intrinsic(_put_seat_rows))
# (words, now, before, seat, players): the row at `now` less the row at `before`, likewise, as a word.
seat_changes = cast(Callable[[Integers, int, int, Seat, int], int], intrinsic(_seat_changes))
# (words, whole, masked, mask, seat, players): with up to four players, `words[whole] | words[masked] & mask`
# for the first four words of those two rows, turned likewise.
four_sets = cast(Callable[[Integers, int, int, int, Seat, int], FourWords], intrinsic(_four_sets))
# (out, words, first, players): the players' numbers in the row from words[first], as they are.
put_by_seat = cast(Callable[[NDArray[np.int32], Integers, int, int], None], intrinsic(_put_by_seat))
