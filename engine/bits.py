"""Operations on sets of cards, for compiled code. Most are one machine instruction."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from fantan.engine.cards import ACES, CLUBS, Card, CardSet
from fantan.engine.jit import inner

_WORD = ir.IntType(64)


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


@inner
def nth(cards: CardSet, skip: int) -> Card:
    """The member that has `skip` members below it."""
    for _ in range(skip):
        cards &= cards - 1
    return lowest(cards)


@inner
def suit_number(card: Card) -> int:
    return card * 79 >> 10  # card // 13 for 0 to 52, without a signed division


@inner
def suit_of(card: Card) -> CardSet:
    """All thirteen cards of this card's suit."""
    return CLUBS << 13 * suit_number(card)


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
    return 0 if ACES >> card & 1 else suit_of(card) & (ACES | -2 << card)
