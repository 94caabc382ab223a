"""Deals that a user gives: checked against the rules, then laid into a state."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fantan.engine import state as s
from fantan.engine.cards import Card, CardSet, Seat, card_name, card_set, names_in
from fantan.engine.compile.jit import kernel
from fantan.engine.rounds import open_round
from fantan.engine.rules import Rules, described_rounds
from fantan.engine.state import State
from fantan.engine.typed_cards import listed, read_cards
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import whole_number, with_known_keys


class Deal(NamedTuple):
    dealer: Seat
    hands: tuple[CardSet, ...]
    stock: tuple[Card, ...]  # top card first

    def as_record(self) -> dict[str, Any]:
        hands = [names_in(hand) for hand in self.hands]
        return {"dealer": self.dealer, "hands": hands, "stock": [card_name(card) for card in self.stock]}

    def turned(self, dealer: Seat) -> "Deal":
        """The same deal, moved round the table until this seat deals."""
        cut = (self.dealer - dealer) % len(self.hands)
        return Deal(dealer % len(self.hands), self.hands[cut:] + self.hands[:cut], self.stock)


def deal_key(deal: Deal, rules: Rules) -> Deal:
    """Equal for two deals that give the same play, with the hands at other seats or not."""
    if all(round.opening for round in described_rounds(rules)):  # then it does not matter who dealt
        deal = deal._replace(dealer=deal.hands.index(max(deal.hands)))
    return deal.turned(0)


def hand_sizes(rules: Rules, round: str, dealer: Seat) -> list[int]:
    """How many cards each seat is dealt. The seats just left of the dealer get the extra ones."""
    if "hand_size" in rules:
        return [rules["hand_size"]] * rules.players
    each, extra = divmod(rules.deck(round).bit_count(), rules.players)
    return [each + ((seat - dealer - 1) % rules.players < extra) for seat in range(rules.players)]


def read_deals(rules: Rules, given: object) -> tuple[Deal, ...]:
    """Check a `deals` argument: one entry for each round in turn."""
    entries = listed(given, "deals")
    if len(entries) > rules.most_rounds:
        raise InputError(f"{len(entries)} deals are given, but this game has at most {rules.most_rounds}")
    deals: list[Deal] = []
    for index, entry in enumerate(entries):
        dealer = (deals[-1].dealer + 1) % rules.players if deals else None
        try:
            deals.append(read_deal(rules, rules.rounds[index % len(rules.rounds)], entry, dealer))
        except InputError as error:
            raise InputError(f"deal {index + 1}: {error}") from None
    return tuple(deals)


def read_deal(rules: Rules, round: str, entry: object, due_dealer: Seat | None = None) -> Deal:
    """Check one round's deal. After the first round the dealer is due, and may be left out."""
    if not isinstance(entry, Mapping):
        raise InputError(f"a deal is a table with dealer and hands, not {quoted(entry)}")
    parts = with_known_keys(entry, ("dealer", "hands", "stock"), "part of a deal")
    if due_dealer is None and "dealer" not in parts:
        raise InputError("the first deal must name its dealer")
    dealer = whole_number(parts.get("dealer", due_dealer), "dealer", 0, rules.players - 1)
    if due_dealer not in (None, dealer):
        raise InputError(
            f"the deal moves one seat left each round, so the dealer is {due_dealer}, not {dealer}"
        )
    hands = [read_cards(hand) for hand in listed(parts.get("hands"), "hands")]
    stock = read_cards(parts.get("stock", ()))
    if len(hands) != rules.players:
        raise InputError(f"there are {len(hands)} hands for {rules.players} players")
    if stock and "hand_size" not in rules:
        raise InputError(f"{round} has no stock")
    undealt = deck = rules.deck(round)
    for card in (card for cards in (*hands, stock) for card in cards):
        if not undealt >> card & 1:
            fault = "is dealt twice" if deck >> card & 1 else f"is not in the deck of this {round}"
            raise InputError(f"{card_name(card)} {fault}")
        undealt ^= 1 << card
    for seat, (hand, size) in enumerate(zip(hands, hand_sizes(rules, round, dealer), strict=True)):
        if len(hand) != size:
            raise InputError(f"seat {seat} has {len(hand)} cards, but gets {size} when seat {dealer} deals")
    if undealt:
        raise InputError(f"the stock lacks {' '.join(names_in(undealt))}")
    return Deal(dealer, tuple(card_set(hand) for hand in hands), tuple(stock))


def lay_deal(state: State, deal: Deal) -> None:
    """Put a checked deal in the place of the one that was just dealt."""
    state[s.DEALER] = deal.dealer
    state[s.HAND : s.HAND + len(deal.hands)] = deal.hands
    undrawn_stock(state)[:] = deal.stock[::-1]
    _reopen(state)


def set_dealer(state: State, dealer: Seat) -> None:
    """For a round whose cards are yet to be laid."""
    state[s.DEALER] = dealer


def undrawn_stock(state: State) -> NDArray[np.uint8]:
    """The stock in place, its top card last, so that a caller can choose what is drawn next."""
    return state[s.STOCK : s.KEY].view(np.uint8)[: state[s.STOCK_SIZE]]


@kernel
def _reopen(state: State) -> None:
    open_round(state)
