"""Reading a round's moves, draws and first hands back out of a state."""

from fantan.engine import state as s
from fantan.engine.cards import PASS, Action, Card, CardSet, Seat, card_set
from fantan.engine.state import State

Move = tuple[Seat, Action]


def moves_of(state: State) -> list[Move]:
    """This round's moves in order. A pass always gives the turn to the left, which tells its seat."""
    players = int(state[s.PLAYERS])
    moves: list[Move] = []

    def add_passes(run: int, following: Seat) -> None:
        moves.extend(((following - back) % players, PASS) for back in range(run, 0, -1))

    cards_played = int(state[s.TABLE]).bit_count()
    for entry in state[s.LOG : s.SCORE_BEFORE].view("<u2")[:cards_played].tolist():
        seat = entry >> 6 & 7
        if entry >> 9:
            add_passes(entry >> 9, seat)
        moves.append((seat, entry & 63))
    add_passes(int(state[s.PASS_RUN]), int(state[s.MOVER]))
    return moves


def first_stock(state: State) -> list[Card]:
    """The stock as it was dealt, top card first. A concealed state holds only its seat's own draws."""
    if not state[s.HAND_SIZE]:
        return []
    size = int(state[s.DECK]).bit_count() - int(state[s.PLAYERS] * state[s.HAND_SIZE])
    return list(reversed(state[s.STOCK : s.KEY].view("u1")[:size].tolist()))


def draws_of(state: State, seat: Seat) -> list[Card]:
    """The cards that this seat drew from the stock, in order."""
    stock = first_stock(state)
    passers = [mover for mover, action in moves_of(state) if action == PASS] if stock else []
    return [card for mover, card in zip(passers, stock, strict=False) if mover == seat]


def first_hand(state: State, seat: Seat) -> CardSet:
    """The cards that this seat was dealt."""
    return int(state[s.HAND + seat] | state[s.PLAYED + seat]) & ~card_set(draws_of(state, seat))
