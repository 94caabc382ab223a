"""Many games' deals as one array, from which a kernel can lay them."""

from collections.abc import Sequence

import numpy as np

from fantan.engine import state as s
from fantan.engine.compile.jit import inner, keep_small
from fantan.engine.deals import Deal
from fantan.engine.rounds import open_round
from fantan.engine.state import State
from fantan.support.arrays import Integers

# By game, round and word: the dealer, each seat's hand, and then the stock, a byte a card, its top one last.
PackedDeals = Integers

_NOT_GIVEN = -1  # in the dealer's place


def pack_deals(games: Sequence[Sequence[Deal]]) -> PackedDeals:
    """Each game has at least one deal, and all are checked against the same rules."""
    words = len(_words(games[0][0]))
    packed = np.full((len(games), max(map(len, games)), words), _NOT_GIVEN, np.int64)
    for rounds, deals in zip(packed, games, strict=True):
        rounds[: len(deals)] = [_words(deal) for deal in deals]
    return packed


def no_deals(games: int) -> PackedDeals:
    """For games whose rounds all come from their keys."""
    return np.empty((games, 0, 0), np.int64)


def _words(deal: Deal) -> list[int]:
    pile = bytes(deal.stock[::-1])
    stock = (int.from_bytes(pile[at : at + 8], "little") for at in range(0, len(pile), 8))
    return [deal.dealer, *deal.hands, *stock]


@inner
def lay_packed(state: State, packed: PackedDeals, game: int) -> None:
    """Put this game's own deal, if it has one for the round that was just dealt, in that deal's place."""
    keep_small()
    round = state[s.SHEET] * state[s.ROUND_COUNT] + state[s.ROUND_INDEX]
    if round >= packed.shape[1] or packed[game, round, 0] == _NOT_GIVEN:
        return
    state[s.DEALER] = packed[game, round, 0]
    for seat in range(state[s.PLAYERS]):
        state[s.HAND + seat] = packed[game, round, 1 + seat]
    for word in range(packed.shape[2] - 1 - state[s.PLAYERS]):
        state[s.STOCK + word] = packed[game, round, 1 + state[s.PLAYERS] + word]
    open_round(state)
