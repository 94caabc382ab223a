"""What a finished run is measured by, and the deals on which that is done."""

from dataclasses import dataclass
from statistics import fmean

import numpy as np

from fantan.agents.loading import AgentLike
from fantan.arena.api import match
from fantan.arena.exact.solver import nash_conv_after
from fantan.arena.exploitability import nash_conv
from fantan.arena.reports.wording import MARGIN as MARGIN_NOTE
from fantan.engine.blank import blank_state
from fantan.engine.playouts import random_games
from fantan.engine.rng import stream_key
from fantan.engine.rules import Rules
from fantan.training.config import TrainConfig
from fantan.training.experiment.design import Game

_RANDOM_GAMES = 10_000


@dataclass(frozen=True)
class Measure:
    """All that the statistics and the reports know of the figure that they compare."""

    key: str  # in a run's result, its progress log, and the JSON and CSV
    title: str
    note: str
    higher_is_better: bool
    is_signed: bool = True  # whether it lies on either side of 0, so that a plus sign says something
    least_places: int = 2

    def form(self, places: int = 0) -> str:
        """The format of one figure."""
        return f"{'+' * self.is_signed}z.{max(places, self.least_places)}f"


MARGIN = Measure("margin", "Margin", MARGIN_NOTE, higher_is_better=True)
NASH_CONV = Measure(
    "nash_conv",
    "NashConv",
    "NashConv: what best responses to the mixed policy gain, exactly, in points a game. Lower is better.",
    higher_is_better=False,
    is_signed=False,
    least_places=3,
)
MEASURES = {measure.key: measure for measure in (MARGIN, NASH_CONV)}
CFR_ITERATIONS = 100


def judge(policy: AgentLike, config: TrainConfig, game: Game, deals: int, seed: int) -> dict[str, float]:
    """Play deals from a stream that neither training nor its evaluations use.

    All methods meet the same deals at a seed, so their differences are paired. Each seed has its own, so an
    interval over the seeds covers the luck of the deals too.
    """
    results = [
        match(policy, config.yardstick, rules, deals=deals, seed=judging_seed(seed, game), strict=True)
        for rules in game.tables
    ]
    figures = {name: fmean(getattr(result, name) for result in results) for name in ("margin", "win_rate")}
    if config.measure == NASH_CONV.key:
        figures[NASH_CONV.key] = fmean(nash_conv(policy, **rules).nash_conv for rules in game.tables)
    return figures


def solved_nash_conv(game: Game) -> float:
    """What discounted CFR reaches in CFR_ITERATIONS, as a yardstick for the learners."""
    return fmean(nash_conv_after(rules, CFR_ITERATIONS) for rules in game.tables)


def judging_seed(seed: int, game: Game) -> int:
    return stream_key(seed, f"judging in {'+'.join(rules.game for rules in game.tables)}") % 2**63


def unit_of(game: Game) -> float:
    """The standard deviation of a seat's margin in random play. It makes games' points comparable."""
    return fmean(map(_spread, game.tables)) or 1.0


def _spread(rules: Rules) -> float:
    scores = np.zeros((_RANDOM_GAMES, rules.players), np.int64)
    random_games(blank_state(rules).copy(), 1, 2, scores)
    return float(np.sqrt(scores.var(axis=1).mean())) * rules.players / (rules.players - 1)
