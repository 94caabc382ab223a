"""A state's words by name, for code that is not compiled."""

import numpy as np

from fantan.engine import state as s
from fantan.engine.cards import PASS, Action, Card, CardSet, Seat, cards_in
from fantan.engine.deals import Deal
from fantan.engine.description import Round, TrickRound
from fantan.engine.history import LoggedMove, Move, first_hand, first_stock, log_of, moves_of
from fantan.engine.rules import Rules, described
from fantan.engine.state import State


class PublicPosition:
    """What everyone at the table knows at one moment. Views inherit these members, so they are public."""

    __slots__ = ("_bytes", "_rules")
    _bytes: bytes
    _rules: Rules

    def __init__(self, rules: Rules, state: State) -> None:
        object.__setattr__(self, "_bytes", state.tobytes())
        object.__setattr__(self, "_rules", rules)

    def _word(self, index: int) -> int:
        return memoryview(self._bytes).cast("q")[index]

    def _by_seat(self, first: int) -> tuple[int, ...]:
        return tuple(memoryview(self._bytes).cast("q")[first : first + self.players])

    def _state(self) -> State:
        return np.frombuffer(self._bytes, np.int64).copy()

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def players(self) -> int:
        return self._rules.players

    @property
    def dealer(self) -> Seat:
        return self._word(s.DEALER)

    @property
    def current_player(self) -> Seat | None:
        """The seat to move; None once the game is over."""
        mover = self._word(s.MOVER)
        return None if mover == s.NOBODY else mover

    @property
    def round(self) -> str:
        """The name of the round in play."""
        return self._rules.rounds[self.round_index]

    @property
    def round_index(self) -> int:
        return self._word(s.ROUND_INDEX)

    @property
    def sheet(self) -> int:
        """Which Femkamp this is under `tie="replay"`, from 0."""
        return self._word(s.SHEET)

    @property
    def history(self) -> tuple[Move, ...]:
        """This round's `(seat, action)` pairs, in order."""
        return moves_of(self._bytes)

    @property
    def trick(self) -> tuple[Move, ...]:
        """The `(seat, card)` pairs of the unfinished trick, the lead first."""
        size = self._word(s.TRICK).bit_count()
        return self.history[-size:] if size else ()

    @property
    def move_kinds(self) -> tuple[str, ...]:
        """For each move of `history`: `play`, `pass`, `give`, or `decline` for an unused extra turn."""
        return tuple(move.kind for move in log_of(self._bytes))

    @property
    def gifts(self) -> tuple[tuple[Seat, Seat, Action], ...]:
        """This round's `(giver, receiver, card)`. Between two other seats the card is `fantan.HIDDEN`."""
        log = log_of(self._bytes)
        return tuple((move.seat, move.receiver, move.action) for move in log if move.receiver is not None)

    @property
    def asking(self) -> Seat | None:
        """The seat to which the mover must now give a card, if it must."""
        return self.history[-1][0] if self._word(s.PHASE) == s.GIVING else None

    @property
    def is_extra_turn(self) -> bool:
        return self._word(s.PHASE) == s.ON_EXTRA_TURN

    @property
    def rows(self) -> tuple[tuple[Card, ...], ...]:
        """By suit, the cards of its row, from the low end to the high. A trick round has empty ones."""
        round = described(self._rules, self.round)
        if isinstance(round, TrickRound):
            return ((),) * 4
        if round.base:
            laid = [action for _, action in self.history if action != PASS]
        else:
            laid = sorted(cards_in(self._word(s.TABLE)), key=lambda card: (card - round.ace_high) % 13)
        return tuple(tuple(card for card in laid if card // 13 == suit) for suit in range(4))

    @property
    def lacks(self) -> tuple[tuple[Card, ...], ...]:
        """By seat, the unplayed cards that its moves have shown everyone it does not hold."""
        unplayed = self._word(s.DECK) & ~self._word(s.TABLE)
        return tuple(tuple(cards_in(cards & unplayed)) for cards in self._by_seat(s.LACKS))

    @property
    def stock_size(self) -> int:
        return self._word(s.STOCK_SIZE)

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        return self._by_seat(s.SIZE)

    @property
    def scores(self) -> tuple[int, ...]:
        """The totals so far, by seat."""
        return self._by_seat(s.SCORE)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__.lower()} cannot be changed")


class Position(PublicPosition):
    """All that a state holds. In a concealed state the hidden hands are empty."""

    @property
    def description(self) -> Round:
        return described(self._rules, self.round)

    @property
    def log(self) -> list[LoggedMove]:
        return log_of(self._bytes)

    @property
    def hands(self) -> tuple[CardSet, ...]:
        return self._by_seat(s.HAND)

    @property
    def passes(self) -> tuple[int, ...]:
        return self._by_seat(s.PASSES)

    @property
    def round_points(self) -> list[int]:
        return [now - then for now, then in zip(self.scores, self._by_seat(s.SCORE_BEFORE), strict=True)]

    @property
    def winners(self) -> list[Seat]:
        return cards_in(self._word(s.WINNERS))

    @property
    def legal(self) -> CardSet:
        return self._word(s.LEGAL)

    @property
    def deck(self) -> CardSet:
        return self._word(s.DECK)

    @property
    def played(self) -> CardSet:
        return self._word(s.TABLE)

    @property
    def row_starts(self) -> CardSet:
        """In free_fan_tan, the cards that may start a row."""
        return self._word(s.BASE_CARDS)

    @property
    def trick_winner(self) -> Seat:
        """Who is winning the unfinished trick, or else took the last one."""
        return self._word(s.BEST_SEAT)

    @property
    def first_deal(self) -> Deal:
        """The round's cards as they were dealt."""
        state = self._state()
        hands = tuple(first_hand(state, seat) for seat in range(self.players))
        return Deal(self.dealer, hands, tuple(first_stock(state)))
