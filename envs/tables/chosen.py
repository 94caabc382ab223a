"""A batch's tables on chosen deals. Where `chosen` is None, numba leaves their laying out."""

from math import gcd

from fantan.engine.cards import NO_ACTION
from fantan.engine.chosen.packed import PackedDeals, lay_packed
from fantan.engine.compile.jit import inner, keep_small
from fantan.engine.rounds import play_to_deal
from fantan.engine.state import State

_SPREAD = 2_654_435_761  # a large prime, so that neighbouring tables get unlike strides


@inner
def play_on_chosen(
    state: State, always_asked: int, chosen: PackedDeals | None, table: int, games_before: int
) -> None:
    """`play_on` with no action, in which each later round gets its chosen deal before its forced moves."""
    keep_small()
    while play_to_deal(state, NO_ACTION, always_asked):
        if chosen is not None:
            lay_chosen(state, chosen, table, games_before)


@inner
def lay_chosen(state: State, chosen: PackedDeals, table: int, games_before: int) -> None:
    """Table t begins at game t, and strides through all the games before it meets one again.

    With one stride for all, each table would play what its neighbour had just played.
    """
    keep_small()
    games = len(chosen)
    stride = 1 + table * _SPREAD % games
    while gcd(stride, games) > 1:
        stride += 1
    lay_packed(state, chosen, (table + games_before * stride) % games)
