"""A seat's legal moves in order, as `fantan advise` and every hint put them."""

from collections.abc import Sequence
from dataclasses import dataclass

from fantan.agents.search.advice import Advice
from fantan.agents.search.judge import MoveValue
from fantan.arena.reports.description import INTERVAL
from fantan.arena.reports.wording import named
from fantan.arena.stats.intervals import Interval
from fantan.engine.cards import PASS, card_name
from fantan.engine.game import View

LEAST_COST = 0.005  # less would be shown as 0.00
_MARGIN = "Margin: the others' mean points in this round minus the mover's, so higher is better."
_POINTS = "Points: your own for the whole round, so lower is better."
_BELOW_ZERO = (
    "A cost is below 0 where a move did better than the coach's. The coach chooses on some sampled deals and "
    "measures on others, so that can happen by luck."
)


@dataclass(frozen=True)
class Ranking:
    """The first move is the one to make, and each cost is measured beside it."""

    view: View
    moves: Sequence[Advice | MoveValue]
    errors_in_95: float  # how many standard errors a 95% interval reaches

    def interval(self, value: float, error: float) -> Interval:
        return value - self.errors_in_95 * error, value + self.errors_in_95 * error

    def conclusion(self) -> str:
        first, *others = self.moves
        move = f"{self._verb} {card_name(first.action)}"
        if first.action == PASS:
            move = "Decline" if self.view.is_extra_turn else "Pass"
        groups: dict[str, list[str]] = {}
        for other in others:
            groups.setdefault(self._remark(other), []).append(card_name(other.action))
        if worse := groups.pop("", None):
            move += f", which is clearly better than {named(worse) if groups else 'any other move'}"
        rest = "; ".join(
            f"{named(cards)} {'are' if cards[1:] else 'is'} {it}" for it, cards in groups.items()
        )
        return f"{move}. {rest[0].upper()}{rest[1:]}." if rest else f"{move}."

    def table(self, places: int) -> list[str]:
        def figure(value: float, error: float, sign: str = "") -> str:
            return f"{value:{sign}z.{places}f} +/- {self.errors_in_95 * error:.{places}f}"

        lines = [
            f"{self._verb:<6}{'Expected margin' if self._is_by_margin else 'Expected points':>18}{'Cost':>19}"
        ]
        for it in self.moves:
            if isinstance(it, MoveValue):
                worth = figure(it.margin, it.margin_error, "+")
            else:
                worth = figure(it.points, it.points_error)
            cost = "" if it is self.moves[0] else f"{figure(it.loss, it.loss_error):>19}  {self._remark(it)}"
            lines.append(f"{card_name(it.action):<6}{worth:>18}{cost}".rstrip())
        return lines

    def legend(self, reach: str = "+/-") -> str:
        worth = _MARGIN if self._is_by_margin else _POINTS
        legend = f"{worth} Cost: how much worse than the first move. {reach} gives the {INTERVAL}."
        return f"{legend} {_BELOW_ZERO}" if any(it.loss <= -LEAST_COST for it in self.moves) else legend

    @property
    def _verb(self) -> str:
        return "Play" if self.view.asking is None else "Give"

    @property
    def _is_by_margin(self) -> bool:
        return isinstance(self.moves[0], MoveValue)

    def _remark(self, move: Advice | MoveValue) -> str:
        """Nothing for a move that is clearly worse than the first."""
        low, high = self.interval(move.loss, move.loss_error)
        if low <= 0 <= high:
            return "too close to call" if move.loss_error else "as good"
        return "" if low > 0 else "better on these deals"
