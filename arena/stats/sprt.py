"""The sequential probability ratio test of a match's margin."""

import math
import re
from dataclasses import dataclass
from typing import Literal

from fantan.arena.stats.intervals import Moments
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import real_number, tidy

# The variance is estimated, and the mean must be near normal. Two versions of one bot play most deals alike,
# and then it is the deals with a margin that count, unless next to none has one.
FEWEST_DEALS = 50
FEWEST_WITH_A_MARGIN = 30
ENOUGH_DEALS = 5_000
_LARGEST_MARGIN = 1e6
_UNSEEN_SPREAD = 1.0  # squared points, so that a run of equal deals does not pass for certainty

Verdict = Literal["better", "not better", "undecided"]


@dataclass(frozen=True)
class Sprt:
    """Decides between a true margin of at most `low` and one of at least `high`.

    `alpha` is the chance of "better" when the margin is `low`, and `beta` that of "not better" when it is
    `high`. The bounds are Wald's; the ratio is the generalised one for normal samples of unknown variance.
    """

    low: float
    high: float
    alpha: float = 0.05
    beta: float = 0.05

    def __post_init__(self) -> None:
        if not -_LARGEST_MARGIN < self.low < self.high < _LARGEST_MARGIN:
            raise InputError(
                f"sprt needs a margin above 0, or a rising pair LOW,HIGH, not {self.low:g},{self.high:g}"
            )
        for name, rate in (("alpha", self.alpha), ("beta", self.beta)):
            if not 0 < rate < 0.5:
                raise InputError(f"{name} is an error rate, above 0 and below 0.5, not {quoted(rate)}")

    @property
    def bounds(self) -> tuple[float, float]:
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def log_likelihood_ratio(self, margins: Moments) -> float:
        variance = (margins.spread + _UNSEEN_SPREAD) / margins.count
        if_low, if_high = (variance + (margins.mean - margin) ** 2 for margin in (self.low, self.high))
        return margins.count / 2 * math.log(if_low / if_high)

    def verdict(self, margins: Moments) -> Verdict:
        if margins.count < (FEWEST_DEALS if margins.nonzero >= FEWEST_WITH_A_MARGIN else ENOUGH_DEALS):
            return "undecided"
        ratio = self.log_likelihood_ratio(margins)
        lower, upper = self.bounds
        return "better" if ratio >= upper else "not better" if ratio <= lower else "undecided"


def read_sprt(margin: object, alpha: float = 0.05, beta: float = 0.05) -> Sprt:
    """The test for one margin (against 0) or for a pair of them, as numbers or text."""
    if isinstance(margin, str):
        text = tidy(margin)
        if pair := re.fullmatch(r"([+-]?[0-9]+),([0-9]+)", text):  # also how half of Europe writes one number
            raise InputError(
                f"sprt {text} may be one margin or two; write {pair[1]}.{pair[2]} for one, "
                f"or {pair[1]}.0,{pair[2]}.0 for two"
            )
        margin = text.split(",")
    margins = margin if isinstance(margin, list | tuple) else [margin]
    if len(margins) not in (1, 2):
        raise InputError(f"sprt takes a margin such as 0.1, or LOW,HIGH, not {len(margins)} numbers")
    low, high = (0.0, *(real_number(part, "sprt") for part in margins))[-2:]
    return Sprt(low, high, real_number(alpha, "alpha"), real_number(beta, "beta"))
