"""A game as a tree, in which the dealer and every card are outcomes of chance and no seed exists.

Solvers walk this tree, so it is as small as exactness allows: each hand is dealt in rising order, which
gives a deal one history and not one for each shuffle; a stock card is chosen only when it is drawn; and
chance does not move where it has one outcome.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import comb
from typing import NamedTuple

import numpy as np

from fantan.engine.cards import PASS, Action, Card, CardSet, Seat, card_name, cards_in, names_in
from fantan.engine.deals import Deal, hand_sizes, lay_deal, set_dealer, undrawn_stock
from fantan.engine.description import RowRound
from fantan.engine.game import Game, View, deal_game, live_state, position_of, round_states
from fantan.engine.position import Position
from fantan.engine.rules import Rules
from fantan.engine.state import State
from fantan.envs.rewards import REWARDS, table_rewards
from fantan.support.errors import IllegalMove
from fantan.support.parsing import whole_number

Outcome = int  # the first dealer's seat, or a card


class Node(NamedTuple):
    """One position. It never changes, so copies share it."""

    game: Game  # cards that chance has not chosen yet lie anywhere in it
    dealt: tuple[CardSet, ...] | None = None  # during a deal, the hands so far; () before there is a dealer
    drawing: bool = False  # the mover has passed, and chance chooses its card

    @classmethod
    def root(cls, rules: Rules) -> "Node":
        return cls(deal_game(rules, 0), ())

    @property
    def is_chance(self) -> bool:
        return self.drawing or self.dealt is not None

    def chances(self) -> list[tuple[Outcome, float]]:
        """What chance may choose here, in rising order, with each probability."""
        if self.dealt:
            return _lowest_card_chances(self._now().deck, self.dealt, self._due()[len(self.dealt) - 1])
        if self.drawing:
            outcomes = sorted(undrawn_stock(live_state(self.game)).tolist())
        else:
            outcomes = list(range(self.game.players)) if self.is_chance else []
        return [(outcome, 1 / len(outcomes)) for outcome in outcomes]

    def branches(self) -> list[Action | Outcome]:
        return [outcome for outcome, _ in self.chances()] if self.is_chance else self.game.legal_actions()

    def payoffs(self, reward: str) -> list[float]:
        """Each seat's whole reward at the end of the game, and 0 before it."""
        totals = table_rewards(live_state(self.game), REWARDS.index(reward), self.game.players)
        return totals if self.game.is_over else [0.0] * len(totals)

    def child(self, action: Action | Outcome) -> "Node":
        """The node after a move, or after an outcome of chance. Any other number raises IllegalMove."""
        if not self.is_chance:
            node = self._moved(action)
        elif action in dict(self.chances()):
            node = self._chosen(action)
        else:
            raise IllegalMove(f"chance cannot choose {action} here; take one of chance_outcomes()")
        while node.is_chance and len(chances := node.chances()) == 1:
            node = node._chosen(chances[0][0])
        return node

    def _moved(self, action: Action) -> "Node":
        if action == PASS and self._now().stock_size and PASS in self.game.legal_actions():
            return Node(self.game, drawing=True)
        game = self.game.clone()
        game.apply(action)
        return Node(game, (0,) if len(round_states(game)) > len(round_states(self.game)) else None)

    def _chosen(self, outcome: Outcome) -> "Node":
        if self.dealt:
            return self._with_card(self.dealt, outcome)
        game = self.game.clone()
        if not self.drawing:
            set_dealer(live_state(game), outcome)
            return Node(game, (0,))
        stock = undrawn_stock(live_state(game))
        stock[stock == outcome] = stock[-1]
        stock[-1] = outcome
        game.apply(PASS)
        return Node(game)

    def _with_card(self, dealt: tuple[CardSet, ...], card: Card) -> "Node":
        hands = (*dealt[:-1], dealt[-1] | 1 << card)
        due = self._due()
        if hands[-1].bit_count() < due[len(hands) - 1]:
            return Node(self.game, hands)
        if len(hands) < len(due):
            return Node(self.game, (*hands, 0))
        game = self.game.clone()
        now = self._now()
        lay_deal(live_state(game), Deal(now.dealer, hands, tuple(cards_in(now.deck - sum(hands)))))
        return Node(game)

    def _now(self) -> Position:
        return position_of(self.game)

    def _due(self) -> list[int]:
        now = self._now()
        return hand_sizes(now.rules, now.round, now.dealer)

    def rounds(self) -> Sequence[State]:
        """Each finished round as it ended, then the round in play unless it is still being dealt."""
        states = round_states(self.game)
        return states if self.dealt is None else states[:-1]

    def checked(self, seat: Seat) -> Seat:
        """OpenSpiel numbers chance and the end as players too, and no kernel checks a seat."""
        return whole_number(seat, "seat", 0, self.game.players - 1)

    def views(self, seat: Seat) -> list[View]:
        """All that the seat remembers: its last view of each of `rounds()`."""
        return [View(self.game.rules, state, seat) for state in self.rounds()]

    def describe(self, outcome: Outcome) -> str:
        """An outcome of chance at this node, in words."""
        if self.dealt == ():
            return f"Dealer {outcome}"
        return f"{'Draw' if self.drawing else 'Deal'} {card_name(outcome)}"

    def describe_move(self, action: Action) -> str:
        now = self._now()
        if now.asking is not None:
            return f"Give {card_name(action)}"
        return "Decline" if action == PASS and now.is_extra_turn else card_name(action)

    def __str__(self) -> str:
        """The position with every card shown: two nodes have the same text only if they are the same."""
        lines = []
        for position in (Position(self.game.rules, state) for state in self.rounds()):
            dealer, hands, stock = position.first_deal
            lines += [f"{position.round}, dealer {dealer}", *_hand_lines(hands)]
            if drawn := stock[: len(stock) - position.stock_size]:
                lines.append("drawn: " + " ".join(map(card_name, drawn)))
            lines.append("moves: " + " ".join(f"{seat}:{card_name(move)}" for seat, move in position.history))
        if self.dealt:
            lines += [f"dealing, dealer {self._now().dealer}", *_hand_lines(self.dealt)]
        return "\n".join([*lines, "drawing"] if self.drawing else lines)

    def __deepcopy__(self, memo: object) -> "Node":
        return self


def resampled_path(node: Node, seat: Seat, rng: np.random.Generator) -> Iterator[int]:
    """The actions from the root to a node that this seat cannot tell from the given one.

    Each round is drawn as by `View.sample`, so the cards that were never shown in earlier rounds change too.
    A finished round of pips alone stays as it was, which is of no help in the play to come.
    """
    if node.dealt == ():
        return
    if node.drawing and seat != node.game.current_player:
        # Views show the pass only once its card is drawn. So draw any card, resample, and drop that draw.
        yield from list(resampled_path(node.child(node.branches()[0]), seat, rng))[:-1]
        return
    yield Position(node.game.rules, round_states(node.game)[0]).dealer
    for state in node.rounds():
        world = Position(node.game.rules, state)
        if not _has_shown_pips(world):
            world = position_of(View(node.game.rules, state, seat).sample(rng))
        _, hands, stock = world.first_deal
        yield from _deal_path(world.deck, hands)
        draws = iter(stock[:-1])  # the last card is drawn without a move by chance
        for _, action in world.history:  # which names the gifts that the seat did not see
            yield action
            if action == PASS:
                yield from islice(draws, 1)
    if node.drawing:
        yield PASS


def _has_shown_pips(position: Position) -> bool:
    """Then the scores tell what each hidden hand adds up to, and no other such deal can be drawn."""
    round = position.description
    return isinstance(round, RowRound) and round.scoring == "pips" and position.current_player is None


def _deal_path(deck: CardSet, hands: Sequence[CardSet]) -> Iterator[Card]:
    for seat, hand in enumerate(hands):
        given = 0
        for card in cards_in(hand):
            if len(_candidates(deck, (*hands[:seat], given))) > (hand - given).bit_count():
                yield card
            given |= 1 << card


def _candidates(deck: CardSet, dealt: tuple[CardSet, ...]) -> list[Card]:
    """The undealt cards above all those of the hand that is being dealt."""
    return cards_in((deck - sum(dealt)) & -1 << dealt[-1].bit_length())


def _lowest_card_chances(deck: CardSet, dealt: tuple[CardSet, ...], size: int) -> list[tuple[Card, float]]:
    """Each card's chance of being the lowest of those that the hand still lacks."""
    cards = _candidates(deck, dealt)
    lacking = size - dealt[-1].bit_count()
    ways = comb(len(cards), lacking)
    return [
        (cards[place], comb(len(cards) - place - 1, lacking - 1) / ways)
        for place in range(len(cards) - lacking + 1)
    ]


def _hand_lines(hands: Sequence[CardSet]) -> list[str]:
    return [f"seat {seat}: {' '.join(names_in(hand))}" for seat, hand in enumerate(hands)]
