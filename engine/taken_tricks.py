"""The finished tricks of a round, and who took them."""

from typing import NamedTuple

from fantan.engine.cards import Seat
from fantan.engine.description import TrickRound
from fantan.engine.history import Move
from fantan.engine.position import Position


class TakenTrick(NamedTuple):
    moves: tuple[Move, ...]
    taker: Seat


def taken_tricks(position: Position) -> list[TakenTrick]:
    """In order. A round of rows has none."""
    if not isinstance(position.description, TrickRound):
        return []
    moves, players = position.history, position.players
    takers = [seat for seat, _ in moves[players::players]] + [position.trick_winner]  # a taker leads next
    return [
        TakenTrick(moves[at * players : (at + 1) * players], takers[at])
        for at in range(len(moves) // players)
    ]


def sweeper(position: Position) -> Seat | None:
    """The seat that took every costly card, once a round in which that counts is over."""
    round = position.description
    if not isinstance(round, TrickRound) or round.sweep == "none" or position.played != round.deck:
        return None
    costly = round.costly_cards
    takers = {it.taker for it in taken_tricks(position) if any(costly >> card & 1 for _, card in it.moves)}
    return takers.pop() if len(takers) == 1 else None
