"""A batch's tables on chosen deals. Where `chosen` is None, numba compiles these to the usual calls."""

from math import gcd

from fantan.engine import state as s
from fantan.engine.cards import NO_ACTION, Action
from fantan.engine.chosen.packed import PackedDeals, lay_packed
from fantan.engine.compile.jit import inlined, inner, keep_small
from fantan.engine.moves import play_to_choice
from fantan.engine.rounds import finish_round, play_on
from fantan.engine.state import State

_SPREAD = 2_654_435_761  # a large prime, so that neighbouring tables get unlike strides


@inlined
def play_on_chosen(
    state: State, action: Action, always_asked: int, chosen: PackedDeals | None, table: int, games_before: int
) -> None:
    """`play_on`, in which each later round gets its chosen deal before any forced move is made."""
    if chosen is None:
        play_on(state, action, always_asked)
        return
    while True:
        play_to_choice(state, action, always_asked)
        if state[s.MOVER] != s.NOBODY or state[s.WINNERS]:
            return
        finish_round(state)
        if not state[s.WINNERS]:
            lay_chosen(state, chosen, table, games_before)
        action = NO_ACTION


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
