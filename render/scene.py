"""What lies on the table, as a drawing needs it. A game shows every hand, and a view only its own."""

from typing import NamedTuple

from fantan.engine.cards import Card, CardSet, Seat, cards_in
from fantan.engine.description import RowRound, TrickRound
from fantan.engine.game import Game, View, position_of
from fantan.engine.history import LoggedMove, Move
from fantan.engine.position import Position
from fantan.engine.rules import Rules
from fantan.engine.taken_tricks import sweeper
from fantan.engine.wording import title


class SeatScene(NamedTuple):
    hand: list[Card] | None  # in the order in which a player would hold them; None when face down
    size: int
    score: int
    passes: int
    notes: list[str]  # such as "dealer", "to move" and "out"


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
    last_move: LoggedMove | None  # a gift between two seats other than the viewer is HIDDEN
    trumps: int | None  # the suit
    sweeper: Seat | None
    asking: Seat | None  # the seat to which the mover must give a card
    is_extra_turn: bool


def scene_of(source: Game | View, game_title: str | None = None) -> Scene:
    viewer = source.seat if isinstance(source, View) else None
    position = position_of(source)
    players, moves = position.players, list(position.history)
    round = position.description
    trick = moves[-(len(moves) % players or players) :] if isinstance(round, TrickRound) else []
    trumps = cards_in(round.trumps) if isinstance(round, TrickRound) else []
    return Scene(
        title=_heading(position, game_title),
        viewer=viewer,
        mover=position.current_player,
        winners=position.winners,
        seats=[_seat(position, seat, viewer in (None, seat)) for seat in range(players)],
        rows=_rows(position, round) if isinstance(round, RowRound) else [],
        played=position.played,
        legal=position.legal,
        trick=trick,
        trick_winner=position.trick_winner if trick else None,
        is_trick_taken=len(trick) == players,
        stock_size=position.stock_size if isinstance(round, RowRound) and round.hand_size else None,
        last_move=position.log[-1] if moves else None,
        trumps=trumps[0] // 13 if trumps else None,
        sweeper=sweeper(position),
        asking=position.asking,
        is_extra_turn=position.is_extra_turn,
    )


def round_title(rules: Rules, round: str, game_title: str | None) -> str:
    """The only round of a game is called what the game is."""
    return game_title if game_title and "order" not in rules else title(round)


def _heading(position: Position, game_title: str | None) -> str:
    round = round_title(position.rules, position.round, game_title)
    if "order" not in position.rules:
        return round
    sheet = f"sheet {position.sheet + 1}, " if position.sheet else ""
    return f"Femkamp, {sheet}round {position.round_index + 1} of {len(position.rules.rounds)}: {round}"


def _in_order(cards: CardSet, position: Position) -> list[Card]:
    round = position.description
    is_ace_high = isinstance(round, TrickRound) or round.ace_high
    return sorted(cards_in(cards), key=lambda card: (card // 13, (card - is_ace_high) % 13))


def _seat(position: Position, seat: Seat, is_shown: bool) -> SeatScene:
    round = position.description
    plays_on = isinstance(round, RowRound) and round.scoring == "places"
    notes = {
        "dealer": seat == position.dealer,
        "to move" if position.asking is None else "to give": seat == position.current_player,
        "asking": seat == position.asking,
        "out": plays_on and not position.hand_sizes[seat],
        "winner": seat in position.winners,
    }
    return SeatScene(
        hand=_in_order(position.hands[seat], position) if is_shown else None,
        size=position.hand_sizes[seat],
        score=position.scores[seat],
        passes=position.passes[seat],
        notes=[note for note, applies in notes.items() if applies],
    )


def _rows(position: Position, round: RowRound) -> list[list[Card]]:
    """A row that is built upward only is laid out from its first card."""
    deck, rows = _in_order(position.deck, position), []
    for suit, laid in enumerate(position.rows):
        row = [card for card in deck if card // 13 == suit]
        if round.base:
            first = row.index(next((card for card in laid or row if position.row_starts >> card & 1), row[0]))
            row = row[first:] + row[:first]
        rows += [row] if row else []
    return rows
