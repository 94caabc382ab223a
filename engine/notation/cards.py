"""A hand or a run of moves, as text or a list, read as a person at a table types it."""

from fantan.engine.card_text.one_by_one import NoCard, TypedMove, move_named
from fantan.engine.card_text.reading import check_length, hand_in, moves_in
from fantan.engine.cards import HIDDEN, PASS, CardSet, card_name
from fantan.engine.deals import listed
from fantan.support.errors import InputError

__all__ = ["TypedMove", "read_hand", "read_moves"]


def read_hand(typed: object) -> CardSet:
    """Cards, as text or a list."""
    try:
        cards = hand_in(typed) if isinstance(typed, str) else [move.action for move in _listed(typed)]
    except InputError as error:
        raise InputError(f"in the hand: {error}") from None
    hand = 0
    for card in cards:
        if card in (PASS, HIDDEN):
            raise InputError(f"{card_name(card)} is not a card, so it cannot be in the hand")
        if hand >> card & 1:
            raise InputError(f"{card_name(card)} is in the hand twice")
        hand |= 1 << card
    return hand


def read_moves(typed: object) -> list[TypedMove]:
    """Cards, passes and gifts in order, as text or a list. A pass that brought the eight is `pass:8H`."""
    try:
        return moves_in(typed) if isinstance(typed, str) else _listed(typed)
    except InputError as error:
        where = f"move {error.read + 1}" if isinstance(error, NoCard) else "the moves"
        raise InputError(f"{where}: {error}") from None


def _listed(typed: object) -> list[TypedMove]:
    items = listed(typed, "cards that are not text")
    check_length(len(items))
    moves: list[TypedMove] = []
    for item in items:
        if (move := move_named(item)) is None:
            raise NoCard(item, len(moves))
        moves.append(move)
    return moves
