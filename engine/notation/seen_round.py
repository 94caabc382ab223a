"""A round as one player saw it, with the other hands unknown. That player is seat 0.

A move is possible when the engine allows it to a seat that holds just the card it shows, and some deal
still agrees with everything seen.
"""

from fantan.engine import state as s
from fantan.engine.beliefs.sampling import is_possible
from fantan.engine.cards import (
    FULL_DECK,
    PASS,
    Action,
    CardSet,
    Seat,
    card_name,
    card_set,
    cards_in,
    names_in,
)
from fantan.engine.compile.jit import kernel
from fantan.engine.deals import Deal, hand_sizes, undrawn_stock
from fantan.engine.game import game_from_deals, live_state
from fantan.engine.moves import give_turn, is_trick_round, play
from fantan.engine.notation.cards import TypedMove
from fantan.engine.rules import Rules, described, most_moves
from fantan.engine.state import State

YOU = 0


def seat_name(seat: Seat) -> str:
    return "you" if seat == YOU else f"seat {seat}"


class SeenRound:
    """`hand` may leave out cards that seat 0 was dealt; they come to light as it plays them."""

    def __init__(self, rules: Rules, dealer: Seat, first: Seat, hand: CardSet) -> None:
        self._most_moves = most_moves(rules)
        self.state = _undealt_state(rules, dealer, first)
        self.state[s.HAND + YOU] = hand
        _refresh_legal(self.state)

    @property
    def mover(self) -> Seat:
        return int(self.state[s.MOVER])

    @property
    def hand(self) -> CardSet:
        return int(self.state[s.HAND + YOU])

    @property
    def unlisted(self) -> int:
        """How many of seat 0's cards are not in `hand`."""
        return int(self.state[s.SIZE + YOU]) - self.hand.bit_count()

    def is_possible(self) -> bool:
        return is_possible(self.state, YOU)

    def follow_turn(self, action: Action) -> bool:
        """Make a move whoever holds what, to see whose turn comes. False if no hand could make it."""
        if self.mover == s.NOBODY or self._not_in_play(action):
            return False
        self.state[s.HAND + self.mover] = 0
        return _play_shown(self.state, action)

    def follow(self, move: TypedMove) -> str | None:
        """Make a move, or say why it is impossible; the round is of no use after that."""
        seat, state = self.mover, self.state
        if seat == s.NOBODY:
            return "the round is already over"
        if fault := self._not_in_play(move.action) or self._not_held(move.action) or self._lay_draw(move):
            return fault
        if not _play_shown(state, move.action):
            return self._why_illegal(move.action)
        if seat != YOU:
            state[s.HAND + seat] = 0  # whatever it drew is unknown
        if not self.is_possible():
            return "no deal agrees with it and the moves before it"
        return None

    def _not_in_play(self, action: Action) -> str | None:
        if self.state[s.MOVES] >= self._most_moves:  # the log has room for no more
            return "no round has so many moves"
        if action != PASS and not self.state[s.DECK] >> action & 1:
            return f"{card_name(action)} is not in this round's deck"
        return f"{card_name(action)} has been played" if self.state[s.TABLE] >> action & 1 else None

    def _not_held(self, action: Action) -> str | None:
        if action == PASS:
            return None
        if self.hand >> action & 1:
            return None if self.mover == YOU else f"{card_name(action)} is in your hand"
        if self.mover == YOU and not self.unlisted:
            return f"you do not hold {card_name(action)}"
        if self.state[s.LACKS + self.mover] >> action & 1:
            sign = "not following that suit" if is_trick_round(self.state) else "passing when it was open"
            return f"{seat_name(self.mover)} had denied holding {card_name(action)}, by {sign}"
        return None

    def _lay_draw(self, move: TypedMove) -> str | None:
        """Put the card that seat 0 draws on top of the stock."""
        stock = int(self.state[s.STOCK_SIZE])
        you_draw = move.action == PASS and self.mover == YOU and stock > 0
        if move.drawn is None:
            return "say which card you drew, as in pass:8H" if you_draw else None
        if not you_draw:
            return "only your own draws are given" if stock else "there is no card to draw"
        if self.hand >> move.drawn & 1:
            return f"you already hold {card_name(move.drawn)}"
        undrawn_stock(self.state)[-1] = move.drawn
        return self._not_in_play(move.drawn)

    def _why_illegal(self, action: Action) -> str:
        legal = int(self.state[s.LEGAL])
        if action == PASS and is_trick_round(self.state):
            return "nobody may pass in a trick"
        if is_trick_round(self.state):
            return f"you must follow suit, with {' '.join(names_in(legal))}"
        if self.state[s.OPENING] and not self.state[s.TABLE]:
            return f"the round opens with {names_in(int(self.state[s.OPENING]))[0]}"
        if action == PASS:
            return f"you could play {' '.join(names_in(legal))}, and so may not pass"
        return f"it does not fit the table; the open cards are {' '.join(names_in(int(self.state[s.OPEN])))}"


def _undealt_state(rules: Rules, dealer: Seat, first: Seat) -> State:
    """The round's start, with no card known. The engine opens it on a made-up deal."""
    opening = described(rules, rules.game).opening
    rest = cards_in(rules.deck(rules.game) & ~opening)
    hands = []
    for seat, size in enumerate(hand_sizes(rules, rules.game, dealer)):
        given = opening if seat == first else 0
        hands.append(given | card_set(rest.pop() for _ in range(size - given.bit_count())))
    state = live_state(game_from_deals(rules, (Deal(dealer, tuple(hands), tuple(rest)),)))
    state[s.HAND : s.HAND + rules.players] = state[s.STOCK : s.KEY + 1] = 0
    return state


@kernel
def _play_shown(state: State, action: Action) -> bool:
    """Make the move if it is legal to a mover that holds the card it shows."""
    seat = state[s.MOVER]
    opening = 0 if state[s.TABLE] else state[s.OPENING]  # whoever moves first holds it
    state[s.HAND + seat] |= 1 << action & FULL_DECK | opening
    give_turn(state, seat)
    if not state[s.LEGAL] >> action & 1:
        return False
    play(state, action)
    return True


@kernel
def _refresh_legal(state: State) -> None:
    give_turn(state, state[s.MOVER])
