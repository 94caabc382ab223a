"""A round as one player saw it, with the other hands unknown. That player is seat 0.

A move is possible when the engine allows it to a seat that holds just the card it shows, and some deal
still agrees with everything seen.
"""

from fantan.engine import state as s
from fantan.engine.beliefs.sampling import is_possible
from fantan.engine.cards import FULL_DECK, HIDDEN, PASS, Action, CardSet, Seat, card_name, card_set, cards_in
from fantan.engine.compile.jit import kernel
from fantan.engine.deals import Deal, hand_sizes, undrawn_stock
from fantan.engine.game import game_from_deals, live_state
from fantan.engine.moves import give_turn, play
from fantan.engine.notation import reasons
from fantan.engine.notation.reasons import YOU, seat_name
from fantan.engine.rules import Rules, described, most_moves
from fantan.engine.state import State, has
from fantan.engine.typed_cards import TypedMove


class SeenRound:
    """`hand` may leave out cards that seat 0 was dealt; they come to light as it plays them."""

    def __init__(self, rules: Rules, dealer: Seat, first: Seat, hand: CardSet) -> None:
        self._most_moves = most_moves(rules)
        self._why_lacking: dict[tuple[Seat, int], str] = {}  # by seat and card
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

    @property
    def is_gift_due(self) -> bool:
        return bool(self.state[s.PHASE] == s.GIVING)

    def is_possible(self) -> bool:
        """With gifts only a whole hand is checked, and one that is still in play. No other gives a view."""
        is_unchecked = has(self.state, s.ASK) and bool(self.unlisted or not self.hand)
        return is_unchecked or is_possible(self.state, YOU)

    def follow_turn(self, move: TypedMove) -> bool:
        """Make a move whoever holds what, to see whose turn comes. False if no hand could make it."""
        for action in self._actions(move):
            if self.mover == s.NOBODY or self._not_in_play(action):
                return False
            self.state[s.HAND + self.mover] = 0
            if not _play_shown(self.state, action):
                return False
        return True

    def follow(self, move: TypedMove) -> str | None:
        """Make a move, or say why it is impossible; the round is of no use after that."""
        if self.mover == s.NOBODY:
            return "the round is already over"
        is_extra_turn = self.state[s.PHASE] == s.ON_EXTRA_TURN
        first, *gift = self._actions(move)
        fault = self._follow(first, None if gift else move.drawn)
        if gift and not fault:
            fault = self._follow(gift[0], None) if self.is_gift_due else reasons.why_no_gift(self.state)
        if fault and is_extra_turn:
            return f"{fault} (this is an extra turn; write pass if it was not used)"
        return fault

    def _actions(self, move: TypedMove) -> list[Action]:
        """A pass may be typed together with the gift that it brought."""
        return [PASS, move.drawn] if move.drawn is not None and has(self.state, s.ASK) else [move.action]

    def _follow(self, action: Action, drawn: Action | None) -> str | None:
        seat, state, before = self.mover, self.state, self.state.copy()
        if fault := (
            reasons.gift_fault(state, action)
            or self._not_in_play(action)
            or self._not_held(action)
            or self._lay_draw(action, None if drawn == HIDDEN else drawn)
        ):
            return fault
        if not _play_shown(state, action):
            return reasons.why_illegal(state, action)
        state[s.HAND + YOU + 1 : s.HAND + state[s.PLAYERS]] = 0  # the others' hands are unknown
        for card in cards_in(int(state[s.LACKS + seat] & ~before[s.LACKS + seat])):
            self._why_lacking[seat, card] = reasons.why_it_lacks(before, card)
        return None if self.is_possible() else reasons.why_no_deal(before, action)

    def _not_in_play(self, action: Action) -> str | None:
        if self.state[s.MOVES] >= self._most_moves:  # the log has room for no more
            return "no round has so many moves"
        if action in (PASS, HIDDEN):
            return None
        if not self.state[s.DECK] >> action & 1:
            return f"{card_name(action)} is not in this round's deck"
        return f"{card_name(action)} has been played" if self.state[s.TABLE] >> action & 1 else None

    def _not_held(self, action: Action) -> str | None:
        if action in (PASS, HIDDEN):
            return None
        if self.hand >> action & 1:
            return None if self.mover == YOU else f"{card_name(action)} is in your hand"
        if self.mover == YOU and not self.unlisted:
            return f"you do not hold {card_name(action)}"
        if self.state[s.LACKS + self.mover] >> action & 1:
            sign = self._why_lacking[self.mover, action]
            return f"{seat_name(self.mover)} had denied holding {card_name(action)}, by {sign}"
        return None

    def _lay_draw(self, action: Action, drawn: Action | None) -> str | None:
        """Put the card that seat 0 draws on top of the stock."""
        stock = int(self.state[s.STOCK_SIZE])
        you_draw = action == PASS and self.mover == YOU and stock > 0
        if drawn is None:
            return "say which card you drew, as in pass:8H" if you_draw else None
        if not you_draw:
            return "only your own draws are given" if stock else "there is no card to draw"
        if self.hand >> drawn & 1:
            return f"you already hold {card_name(drawn)}"
        undrawn_stock(self.state)[-1] = drawn
        return self._not_in_play(drawn)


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
    is_hidden_gift = action == HIDDEN and state[s.PHASE] == s.GIVING
    if not (is_hidden_gift or state[s.LEGAL] >> action & 1):
        return False
    play(state, action)
    return True


@kernel
def _refresh_legal(state: State) -> None:
    give_turn(state, state[s.MOVER])
