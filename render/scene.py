"""What lies on the table, as a drawing needs it. A game shows every hand, and a view only its own."""

from typing import NamedTuple

from fantan.engine.cards import PASS, Card, CardSet, Seat, cards_in
from fantan.engine.game import Game, View, position_of
from fantan.engine.history import Move
from fantan.engine.options import TRICK_ROUNDS
from fantan.engine.position import Position


class SeatScene(NamedTuple):
    hand: list[Card] | None  # in the order in which a player would hold them; None when face down
    size: int
    score: int
    passes: int
    notes: list[str]  # such as "dealer" and "to move"


class Scene(NamedTuple):
    title: str
    viewer: Seat | None
    mover: Seat | None
    winners: list[Seat]
    seats: list[SeatScene]
    rows: list[list[Card]]  # each suit's places from left to right; none in a trick round
    played: CardSet
    legal: CardSet  # the mover's actions, if its hand is shown
    trick: list[Move]  # the unfinished trick, or else the last one
    trick_winner: Seat | None
    is_trick_taken: bool
    stock_size: int | None  # None in a game with no stock
    last_move: Move | None


def scene_of(source: Game | View) -> Scene:
    viewer = source.seat if isinstance(source, View) else None
    position = position_of(source)
    players, moves = position.players, list(position.history)
    has_tricks = position.round in TRICK_ROUNDS
    trick = moves[-(len(moves) % players or players) :] if has_tricks else []
    return Scene(
        title=_heading(position),
        viewer=viewer,
        mover=position.current_player,
        winners=position.winners,
        seats=[_seat(position, seat, viewer in (None, seat), has_tricks) for seat in range(players)],
        rows=[] if has_tricks else _rows(position, moves),
        played=position.played,
        legal=position.legal,
        trick=trick,
        trick_winner=position.trick_winner if trick else None,
        is_trick_taken=len(trick) == players,
        stock_size=position.stock_size if "hand_size" in position.rules else None,
        last_move=moves[-1] if moves else None,
    )


def title(name: str) -> str:
    """A game's or a round's name in a heading."""
    return name.replace("_", " ").title()


def _heading(position: Position) -> str:
    round = title(position.round)
    if position.rules.game != "femkamp":
        return round
    sheet = f"sheet {position.sheet + 1}, " if position.sheet else ""
    return f"Femkamp, {sheet}round {position.round_index + 1} of {len(position.rules.rounds)}: {round}"


def _seat(position: Position, seat: Seat, is_shown: bool, is_ace_high: bool) -> SeatScene:
    hand = sorted(cards_in(position.hands[seat]), key=lambda card: (card // 13, (card - is_ace_high) % 13))
    notes = ["dealer"] * (seat == position.dealer) + ["to move"] * (seat == position.current_player)
    return SeatScene(
        hand=hand if is_shown else None,
        size=position.hand_sizes[seat],
        score=position.scores[seat],
        passes=position.passes[seat],
        notes=notes + ["winner"] * (seat in position.winners),
    )


def _rows(position: Position, moves: list[Move]) -> list[list[Card]]:
    """A row that is built upward only is laid out from its first card."""
    rows = []
    for suit in range(4):
        row = [card for card in cards_in(position.deck) if card // 13 == suit]
        if position.round == "free_fan_tan":
            laid = [card for _, card in moves if card != PASS and card in row]
            first = row.index(next((card for card in laid or row if position.row_starts >> card & 1), row[0]))
            row = row[first:] + row[:first]
        rows += [row] if row else []
    return rows
