"""What each round of a sheet hands out."""

from typing import NamedTuple

from fantan.engine.cards import CLUBS, QUEENS
from fantan.engine.rules import Rules


class Stakes(NamedTuple):
    """The tricks, clubs or queens of a round, and the points for each."""

    kind: str  # its key in the `points` option
    number: int
    each: int

    @property
    def check_sum(self) -> int:
        return self.number * self.each

    def can_give(self, points: int) -> bool:
        return points in [taken * self.each for taken in range(self.number + 1)]


def stakes(rules: Rules, round: str) -> Stakes | None:
    """None for Fan Tan, whose points have no fixed sum."""
    deck = rules.deck(round)
    tricks = deck.bit_count() // rules.players
    counted = {
        "no_tricks": ("trick", tricks),
        "no_clubs": ("club", (deck & CLUBS).bit_count()),
        "no_queens": ("queen", (deck & QUEENS).bit_count()),
        "grand": ("grand_trick", tricks),
    }
    if round not in counted:
        return None
    kind, number = counted[round]
    return Stakes(kind, number, rules["points"][kind])
