"""The figures of a review. Every loss is in points of margin."""

from dataclasses import dataclass, field

from fantan.arena.stats.intervals import Interval
from fantan.arena.summaries import NOT_IN_JSON
from fantan.engine.game import View
from fantan.engine.rules import Rules


@dataclass(frozen=True)
class Part:
    """The share of an agent's loss that falls on one round, stage or kind of move."""

    name: str
    choices: int
    mistakes: int
    loss: float
    loss_ci95: Interval


@dataclass(frozen=True)
class AgentLoss:
    agent: str
    games: int
    seats: int  # in all those games
    deals: int  # of the finished games
    choices: int
    mistakes: int
    loss: float  # for one seat in one game
    loss_ci95: Interval
    by_round: tuple[Part, ...]
    by_stage: tuple[Part, ...]
    by_kind: tuple[Part, ...]


@dataclass(frozen=True)
class Mistake:
    game: int
    round: int
    move: int
    seat: int
    agent: str
    played: str
    best: str
    loss: float
    loss_ci95: Interval
    round_name: str
    stage: str
    kind: str
    view: View = field(metadata=NOT_IN_JSON, repr=False)


@dataclass(frozen=True)
class Judging:
    """Who judged the games of one set of rules."""

    rules: Rules = field(metadata=NOT_IN_JSON)
    by: str
    exact: bool
    worlds: int
    games: int
    fingerprint: str | None = None  # the judge's, since a plain name moves on to new versions


@dataclass(frozen=True)
class Findings:
    games: int
    unfinished: int  # of those
    complete: bool  # whether it got through all the seats that were asked for
    seed: int
    judges: tuple[Judging, ...]
    agents: tuple[AgentLoss, ...]  # the least loss first
    worst: tuple[Mistake, ...]  # the costliest first
