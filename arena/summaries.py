"""The figures of matches, tournaments and ladders, as plain data for the reports."""

import dataclasses
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from fantan.arena.plan import Terms
from fantan.arena.stats.intervals import Interval
from fantan.arena.stats.sprt import Verdict

NOT_IN_JSON = {"json": False}
ON_REQUEST = {"json": "unless empty"}


@dataclass(frozen=True)
class RoundResult:
    """One round's share of a Femkamp margin."""

    round: str
    margin: float
    margin_ci95: Interval


@dataclass(frozen=True)
class SprtResult:
    verdict: Verdict
    low: float
    high: float
    alpha: float
    beta: float
    llr: float  # the log-likelihood ratio
    llr_bounds: Interval


@dataclass(frozen=True)
class MatchResult:
    """How `agent` did from every seat against `field`, or at mixed tables (`field` is None)."""

    agent: str
    field: str | None
    deals: int
    margin: float
    margin_ci95: Interval
    win_rate: float
    win_rate_ci95: Interval
    mean_score: float
    mean_score_ci95: Interval
    rounds: tuple[RoundResult, ...]  # empty unless the game is Femkamp
    moves: int  # by all seats
    faults: int  # the agent's moves that had to be made at random
    field_faults: int
    seed: int = dataclasses.field(compare=False, metadata=NOT_IN_JSON)  # which has it among the terms
    sprt: SprtResult | None = None
    deal_margins: tuple[float, ...] = dataclasses.field(default=(), repr=False, metadata=ON_REQUEST)


@dataclass(frozen=True)
class Standing:
    """An agent's place. Its `rating` is its mean margin over all its matches."""

    rank: int
    agent: str
    rating: float
    rating_ci95: Interval
    rank_ci95: tuple[int, int]
    win_rate: float
    lead_ci95: Interval | None  # its rating minus the next agent's; None for the last
    tied_with_next: bool  # that interval holds 0, so these two cannot be told apart
    faults: int
    rounds: tuple[RoundResult, ...]  # the rating's parts; empty unless the game is Femkamp


@dataclass(frozen=True)
class Comparison:
    """`first`'s margin minus `second`'s, deal by deal against the same field."""

    first: str
    second: str
    field: str
    deals: int
    difference: float
    difference_ci95: Interval
    faults: int  # by either, or by the field
    seed: int = dataclasses.field(compare=False, metadata=NOT_IN_JSON)
    deal_differences: tuple[float, ...] = dataclasses.field(default=(), repr=False, metadata=ON_REQUEST)


@dataclass(frozen=True)
class AgentSummary:
    name: str
    fingerprint: str | None
    faults: int
    fault_kinds: dict[str, int]
    first_fault: str | None
    retired: bool  # it failed so often that it has no result, and its games count for no one
    # Left out of the JSON, which is the same byte for byte at every run.
    seconds_per_move: float = field(compare=False, metadata=NOT_IN_JSON)
    files: tuple[Path, ...] = field(default=(), compare=False, repr=False, metadata=NOT_IN_JSON)


@dataclass(frozen=True)
class Check:
    """Whether an agent started, and played a few games without a fault."""

    agent: str
    ok: bool
    cause: str | None = None  # one line, for its author
    position: str | None = None  # some lines, if it failed at a move


@dataclass(frozen=True)
class Changes:
    """The agents, by name, in which a stored tournament differed when they last changed."""

    changed: tuple[str, ...] = ()  # their matches were played again
    joined: tuple[str, ...] = ()
    withdrawn: tuple[str, ...] = ()


@dataclass(frozen=True)
class Contest:
    """Everything that was played, and on what terms."""

    terms: Terms
    agents: tuple[AgentSummary, ...]
    matches: tuple[MatchResult, ...]
    ranking: tuple[Standing, ...] = ()
    comparison: Comparison | None = None
    unsaved: str = field(default="", compare=False)  # why a report is missing from the run's folder
    failed: tuple[Check, ...] = ()  # entries that took no part, and are not among the `agents`
    changes: Changes = field(default=Changes(), compare=False)  # not in the JSON, which is a fresh run's

    @property
    def retired(self) -> tuple[AgentSummary, ...]:
        return tuple(agent for agent in self.agents if agent.retired)


@dataclass(frozen=True)
class LadderSteps:
    """One agent's results: a match for each game and opponent, in `steps`."""

    version: str
    steps: tuple[Contest, ...]
    unsaved: str = field(default="", compare=False)

    @property
    def retired(self) -> tuple[AgentSummary, ...]:
        return (self.summary(),) if any(step.retired for step in self.steps) else ()

    def summary(self) -> AgentSummary:
        """The agent's faults and time, over all its matches."""
        parts = [step.agents[0] for step in self.steps]
        kinds = sum((Counter(part.fault_kinds) for part in parts), Counter[str]())
        return replace(
            next((part for part in parts if part.faults), parts[0]),
            faults=kinds.total(),
            retired=any(part.retired for part in parts),
            fault_kinds=dict(sorted(kinds.items())),
            seconds_per_move=sum(part.seconds_per_move for part in parts) / len(parts),
        )


Summary = Contest | LadderSteps
