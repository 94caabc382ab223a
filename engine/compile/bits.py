"""Operations on sets of cards, for compiled code. Most are one machine instruction."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from fantan.engine.cards import ACES, CARDS, CLUBS, Card, CardSet
from fantan.engine.compile.jit import inner

_WORD = ir.IntType(64)
# By card, since one load is quicker than working them out. What is no card has 0.
_SUITS = np.array([CLUBS << card // 13 * 13 if card < CARDS else 0 for card in range(64)], np.int64)
_BEATING = np.array(
    [0 if ACES >> card & 1 else suit & (ACES | -2 << card) for card, suit in enumerate(_SUITS.tolist())],
    np.int64,
)


def _word_operation(emit: Callable[[Any, Any], Any]) -> Callable[[CardSet], int]:
    def signature(context: Any, cards: Any) -> Any:
        return types.int64(types.int64), lambda context, builder, signature, args: emit(builder, args[0])

    return cast(Callable[[CardSet], int], intrinsic(signature))


_ZERO_IS_DEFINED = ir.Constant(ir.IntType(1), 0)

count = _word_operation(lambda builder, cards: builder.ctpop(cards))
lowest = _word_operation(lambda builder, cards: builder.cttz(cards, _ZERO_IS_DEFINED))
highest = _word_operation(
    lambda builder, cards: builder.sub(_WORD(63), builder.ctlz(cards, _ZERO_IS_DEFINED))
)


def _either_signature(context: Any, condition: Any, first: Any, second: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64, types.int64), emit


# (condition, first, second): `first if condition else second` with no branch. For conditions that
# depend on the cards, since one mispredicted branch costs about as much as the rest of a move.
either = cast(Callable[[object, int, int], int], intrinsic(_either_signature))


def _expectation(expected: bool) -> Callable[[object], bool]:
    def signature(context: Any, condition: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            bit = args[0].type
            expect = cgutils.get_or_insert_function(
                builder.module, ir.FunctionType(bit, [bit, bit]), "llvm.expect.i1"
            )
            return builder.call(expect, [args[0], bit(expected)])

        return types.boolean(types.boolean), emit

    return cast(Callable[[object], bool], intrinsic(signature))


# (condition): the same, with a hint by which the compiler lays out the code and shares out the registers.
usually, seldom = _expectation(True), _expectation(False)


def _from_nth(cards: CardSet, skip: int) -> CardSet:
    for _ in range(skip):
        cards &= cards - 1
    return cards


def _nth_signature(context: Any, cards: Any, skip: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if "+bmi2" in context.codegen().magic_tuple()[2]:  # one instruction, and no branch to mispredict
            deposit = cgutils.get_or_insert_function(
                builder.module, ir.FunctionType(_WORD, [_WORD, _WORD]), "llvm.x86.bmi.pdep.64"
            )
            rest = builder.call(deposit, [builder.shl(_WORD(1), args[1]), args[0]])
        else:
            rest = context.compile_internal(builder, _from_nth, signature, args)
        return builder.cttz(rest, _ZERO_IS_DEFINED)

    return types.int64(types.int64, types.int64), emit


# (cards, skip): the member that has `skip` members below it.
nth = cast(Callable[[CardSet, int], Card], intrinsic(_nth_signature))


@inner
def suit_number(card: Card) -> int:
    return card * 79 >> 10  # card // 13 for 0 to 52, without a signed division


@inner
def suit_of(card: Card) -> CardSet:
    """All thirteen cards of this card's suit."""
    return int(_SUITS[card & 63])


@inner
def rank_of(card: Card) -> int:
    return card - 13 * suit_number(card)


@inner
def whole_suits(cards: CardSet) -> CardSet:
    """All the cards of each suit that has a member in the set."""
    suits = 0
    for suit in range(4):
        if cards & CLUBS << 13 * suit:
            suits |= CLUBS << 13 * suit
    return suits


@inner
def beating(card: Card) -> CardSet:
    """The cards that would take a trick from this one: its suit, higher, with the ace on top."""
    return int(_BEATING[card & 63])
