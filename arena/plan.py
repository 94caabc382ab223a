"""What is to be played: everything that the result depends on, checked."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from pathlib import Path
from typing import Any

from fantan.agents.coverage import require_within
from fantan.agents.outside.command import MOVE_TIME, START_TIME
from fantan.arena.entrants.entrant import Entrant, Kind
from fantan.arena.stats.sprt import Sprt
from fantan.engine.chosen.reading import ChosenDeals
from fantan.engine.rng import checked_seed
from fantan.engine.rules import Rules
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import real_number, switch, whole_number

DEFAULT_DEALS = 1_000
MAX_DEALS = 100_000_000
MAX_AGENTS = 200
MOST_KEPT_MARGINS = 10_000_000
RESTARTS = 3
MOST_RESTARTS = 1_000_000
LONGEST_WAIT = 86_400

# Rounds in a block: enough to hide the cost of starting one, and few enough to share out and show progress.
_BLOCK_ROUNDS = {
    Kind.BASELINE: 2_048,
    Kind.NETWORK: 256,
    Kind.USER_BATCHES: 256,
    Kind.USER_MOVES: 50,
    Kind.USER_TEXT: 50,
    Kind.SEARCH: 8,
}
_DEALS_BETWEEN_LOOKS = 50

Lineup = tuple[int, ...]  # indices of entrants: an agent and its field, or everyone for mixed tables


@dataclass(frozen=True)
class Terms:
    """The conditions of play."""

    rules: Rules
    deals: int = DEFAULT_DEALS
    seed: int = 0
    fresh_deals: bool = False
    mixed: bool = False
    move_time: float = MOVE_TIME
    start_time: float = START_TIME
    restarts: int = RESTARTS
    sprt: Sprt | None = None
    deals_from: ChosenDeals | None = None
    per_deal: bool = False  # keep each deal's margin. This changes no game, so it is not stored
    source: str | None = field(default=None, compare=False)  # the game, preset or file named, for headings

    def __post_init__(self) -> None:
        checked = {
            "deals": whole_number(self.deals, "deals", 1, MAX_DEALS),
            "seed": checked_seed(self.seed),
            "fresh_deals": switch(self.fresh_deals, "fresh_deals"),
            "mixed": switch(self.mixed, "mixed"),
            "move_time": _seconds(self.move_time, "move_time"),
            "start_time": _seconds(self.start_time, "start_time"),
            "restarts": whole_number(self.restarts, "restarts", 0, MOST_RESTARTS),
            "per_deal": switch(self.per_deal, "per_deal"),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        if self.deals_from is not None:
            self._check_chosen(len(self.deals_from))

    def _check_chosen(self, chosen: int) -> None:
        if self.fresh_deals:
            raise InputError(
                "give --deals-from or --fresh-deals, not both: a chosen deal is shown to every seat"
            )
        if self.deals > chosen:
            raise InputError(
                f"{self.deals:,} deals are asked for, but --deals-from has only {chosen:,} that differ"
            )

    @property
    def inputs(self) -> tuple[Path, ...]:
        """The files that no output may replace."""
        return (self.deals_from.path,) if self.deals_from and self.deals_from.path else ()

    def to_dict(self) -> dict[str, Any]:
        return {
            "game": self.rules.game,
            "players": self.rules.players,
            "rules": self.rules.options,
            "seed": self.seed,
            "deals": self.deals,
            "fresh_deals": self.fresh_deals,
            "mixed": self.mixed,
            "move_time": self.move_time,
            "start_time": self.start_time,
            "restarts": self.restarts,
            **({"deals_from": self.deals_from.fingerprint} if self.deals_from else {}),
        }


@dataclass(frozen=True)
class Plan:
    terms: Terms
    entrants: tuple[Entrant, ...]
    lineups: tuple[Lineup, ...]
    is_tournament: bool = False

    def __post_init__(self) -> None:
        for entrant in self.entrants:
            require_within(entrant.limit, self.terms.rules, entrant.name)
        margins = self.terms.deals * (len(self.entrants) if self.terms.mixed else len(self.lineups))
        if self.terms.per_deal and margins > MOST_KEPT_MARGINS:
            raise InputError(
                f"--per-deal keeps at most {MOST_KEPT_MARGINS:,} margins, and this run has {margins:,}"
            )

    def without(self, retired: Collection[int]) -> "Plan":
        """The matches that count once these entrants are out. Mixed tables need enough others."""
        lineups = [tuple(index for index in lineup if index not in retired) for lineup in self.lineups]
        fewest = self.terms.rules.players if self.terms.mixed else len(self.lineups[0])
        return replace(self, lineups=tuple(lineup for lineup in lineups if len(lineup) >= fewest))

    def block_size(self, lineup: Lineup) -> int:
        """Deals in a block. It depends on neither the workers nor the number of deals, so no result does."""
        rounds = min(_BLOCK_ROUNDS[self.entrants[index].kind] for index in lineup)
        if self.terms.mixed:  # a deal is then played once for each entrant
            rounds = rounds * self.terms.rules.players // len(lineup)
        size = max(1, rounds // len(self.terms.rules.rounds))
        return min(size, _DEALS_BETWEEN_LOOKS) if self.terms.sprt else size


def require_distinct(entrants: Sequence[Entrant]) -> None:
    for place, entrant in enumerate(entrants):
        for earlier in entrants[:place]:
            if earlier.name == entrant.name or earlier.identity == entrant.identity:
                also = "" if earlier.name == entrant.name else f", also as {quoted(earlier.name, 200)}"
                raise InputError(
                    f"{quoted(entrant.name, 200)} is entered twice{also}; enter each agent once "
                    "(`fantan match` plays an agent against itself)"
                )


def _seconds(value: object, what: str) -> float:
    value = real_number(value, what) if isinstance(value, str) else value
    if isinstance(value, Real) and math.isfinite(value) and 0 < float(value) <= LONGEST_WAIT:
        return float(value)
    raise InputError(f"{what} must be above 0 and at most {LONGEST_WAIT:,} seconds, not {quoted(value)}")
