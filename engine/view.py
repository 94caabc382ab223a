"""All that one seat may know of a game, and nothing more."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fantan.engine import state as s
from fantan.engine.beliefs.conceal import conceal_into
from fantan.engine.beliefs.sampling import card_chances, count_deals
from fantan.engine.cards import ACTIONS, Action, Card, Seat, card_name, cards_in, names_in
from fantan.engine.display import Drawable
from fantan.engine.encoding.layout import layout_for
from fantan.engine.encoding.observation import observe
from fantan.engine.encoding.ordered_history import ordered_histories
from fantan.engine.history import draws_of, first_hand
from fantan.engine.position import PublicPosition
from fantan.engine.rules import Rules, most_moves
from fantan.engine.state import State


class SeatView(PublicPosition, Drawable):
    """Every member of a `View` but `sample`, which makes a game and so stands beside `Game`."""

    __slots__ = ("_seat",)
    _seat: Seat

    def __init__(self, rules: Rules, state: State, seat: Seat) -> None:
        known = np.empty(len(state), np.int64)
        conceal_into(state, seat, known)
        object.__setattr__(self, "_bytes", known.tobytes())  # not by super(), since every move makes a view
        object.__setattr__(self, "_rules", rules)
        object.__setattr__(self, "_seat", seat)

    @property
    def seat(self) -> Seat:
        return self._seat

    @property
    def hand(self) -> tuple[Card, ...]:
        return tuple(cards_in(self._word(s.HAND + self._seat)))

    @property
    def legal_actions(self) -> tuple[Action, ...]:
        """Empty when it is not this seat's turn."""
        return tuple(cards_in(self._word(s.LEGAL)))

    @property
    def draws(self) -> tuple[Card, ...]:
        """The cards that this seat drew from the stock, in order."""
        return tuple(draws_of(known_state(self), self._seat))

    def observation(self, layout: str | None = None) -> NDArray[np.int8]:
        """The vector that the environments give this seat: `v0` where that can show the rules, else `v1`."""
        observation = np.empty(layout_for(self._rules, layout).size, np.int8)
        observe(known_state(self), self._seat, observation, np.empty(ACTIONS, np.int8))
        return observation

    def ordered_history(self) -> NDArray[np.int8]:
        """This round's moves as the array that the environments give with `history=True`."""
        rows = most_moves(self._rules)
        return np.asarray(ordered_histories(known_state(self)[None], np.array([self._seat]), rows)[0])

    def key(self) -> str:
        """A perfect-recall information state: equal exactly when the seat cannot tell two rounds apart."""
        parts = (
            f"{self.round} {self.sheet}.{self.round_index}",
            f"seat {self._seat} dealer {self.dealer} turn {self.current_player}",
            "totals " + " ".join(map(str, self._by_seat(s.SCORE_BEFORE))),
            "dealt " + " ".join(names_in(first_hand(known_state(self), self._seat))),
            "drew " + " ".join(map(card_name, self.draws)),
            "moves " + " ".join(f"{seat}:{card_name(action)}" for seat, action in self.history),
        )
        return "|".join(parts)

    def count_deals(self) -> int:
        """How many deals of the round agree with the view: first hands, and in Domino the stock's order.

        It refuses once a gift is hidden from the view.
        """
        return count_deals(known_state(self), self._seat)

    def card_chances(self) -> NDArray[np.float64]:
        """Each seat's chance of holding each card now, over those deals. The shape is (players, 52).

        Once a gift is hidden from the view, it is an estimate from samples.
        """
        return card_chances(known_state(self), self._seat)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, SeatView):
            return NotImplemented
        return (self._seat, self._bytes, self._rules) == (other._seat, other._bytes, other._rules)

    def __hash__(self) -> int:
        return hash((self._seat, self._bytes))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._rules, known_state(self), self._seat)

    def __repr__(self) -> str:
        return f"<View of {self.round}, seat {self._seat}: {' '.join(map(card_name, self.hand))}>"


def known_state(view: SeatView) -> State:
    """A copy of the view's state row, in which all that is hidden is zero. For kernels."""
    return view._state()
