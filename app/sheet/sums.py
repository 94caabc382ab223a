"""What each round of a sheet hands out."""

from typing import NamedTuple

from fantan.engine.cards import CLUBS, QUEENS
from fantan.engine.rules import Rules


class Stakes(NamedTuple):
    """The tricks, clubs or queens of a round, and the points for each."""

    number: int
    each: int

    @property
    def check_sum(self) -> int:
        return self.number * self.each

    def can_give(self, points: int) -> bool:
        return points in [taken * self.each for taken in range(self.number + 1)]


def stakes(rules: Rules, round: str) -> Stakes | None:
    """None for Fan Tan, whose points have no fixed sum."""
    deck, points = rules.deck(round), rules["points"]
    tricks = deck.bit_count() // rules.players
    return {
        "no_tricks": Stakes(tricks, points["trick"]),
        "no_clubs": Stakes((deck & CLUBS).bit_count(), points["club"]),
        "no_queens": Stakes((deck & QUEENS).bit_count(), points["queen"]),
        "grand": Stakes(tricks, points["grand_trick"]),
    }.get(round)
