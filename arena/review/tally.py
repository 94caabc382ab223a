"""Adding up verdicts, in memory that does not grow with the games."""

import heapq
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from fantan.agents.search.judge import Verdict
from fantan.arena.review.choices import KINDS, STAGES, Choice
from fantan.arena.review.findings import AgentLoss, Mistake, Part
from fantan.arena.review.games import ChosenGame
from fantan.arena.stats.intervals import GROUPS, UNBOUNDED, Interval, ratio_interval
from fantan.engine.cards import card_name
from fantan.engine.deals import deal_key
from fantan.engine.records import CheckedRecord
from fantan.engine.rules import Rules
from fantan.support.arrays import Floats

MOST_MISTAKES = 1_000
FEWEST_COSTLY_DEALS = 3  # for an interval: fewer say too little of how the deals vary
_UNSEEN_MISTAKES = 2
_UNFINISHED = -1  # the group of all the games that stopped early

Judged = Sequence[tuple[Choice, Verdict]]


@dataclass
class _Sums:
    choices: int = 0
    mistakes: int = 0
    losses: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))  # by group of deals

    def add(self, group: int, verdict: Verdict) -> None:
        self.choices += 1
        self.mistakes += verdict.is_mistake
        self.losses[group] += verdict.loss


class _AgentTally:
    """The games of one deal are one sample, since a match plays each deal from every seat."""

    def __init__(self) -> None:
        self._games = self._latest_game = 0
        self._seats: defaultdict[int, int] = defaultdict(int)  # by group of deals
        self._largest_cost = 0.0
        self._whole = _Sums()
        self._rounds: defaultdict[str, _Sums] = defaultdict(_Sums)
        self._stages = {stage: _Sums() for stage in STAGES}
        self._kinds = {kind: _Sums() for kind in KINDS}

    def add(self, game: int, group: int, judged: Judged) -> None:
        self._games, self._latest_game = self._games + (game != self._latest_game), game
        self._seats[group] += 1
        for choice, verdict in judged:
            self._largest_cost = max(self._largest_cost, abs(verdict.loss))
            parts = self._rounds[choice.view.round], self._stages[choice.stage], self._kinds[choice.kind]
            for sums in (self._whole, *parts):
                sums.add(group, verdict)

    def result(self, agent: str) -> AgentLoss:
        whole, deals = self._part("", self._whole), len(self._finished())
        counts = self._games, sum(self._seats.values()), deals, whole.choices, whole.mistakes
        rounds, stages, kinds = (
            tuple(self._part(name, sums) for name, sums in split.items() if sums.choices)
            for split in (self._rounds, self._stages, self._kinds)
        )
        return AgentLoss(agent, *counts, whole.loss, whole.loss_ci95, rounds, stages, kinds)

    def _finished(self) -> list[int]:
        return [group for group in self._seats if group != _UNFINISHED]

    def _part(self, name: str, sums: _Sums) -> Part:
        groups = self._finished() or [_UNFINISHED]  # among whole games, those would lower the loss
        seats = np.array([self._seats[group] for group in groups], float)
        losses = np.array([sums.losses.get(group, 0.0) for group in groups])
        loss = float(losses.sum() / seats.sum())
        return Part(name, sums.choices, sums.mistakes, loss, self._interval(losses, seats))

    def _interval(self, losses: Floats, seats: Floats) -> Interval:
        """Student's t, with its upper end raised as if the costliest move had been made twice more.

        Much of a loss comes from rare large mistakes. Deals that happen to lack them have both a low mean and
        a small spread, so Student's t alone is too low far more often than it claims.
        """
        if sum(bool(self._whole.losses.get(group)) for group in self._finished()) < FEWEST_COSTLY_DEALS:
            return UNBOUNDED
        low, high = ratio_interval(losses, seats)
        return low, high + _UNSEEN_MISTAKES * self._largest_cost / float(seats.sum())


class Tally:
    def __init__(self) -> None:
        self.games = Counter[Rules]()
        self.unfinished = self._latest_game = 0
        self._agents: defaultdict[str, _AgentTally] = defaultdict(_AgentTally)
        self._groups: dict[int, int] = {}
        self._worst: list[Mistake] = []

    def add(self, game: ChosenGame, seat: int, judged: Judged) -> None:
        """One seat's game. Games come in order."""
        if game.number != self._latest_game:
            self._latest_game = game.number
            self.games[game.record.rules] += 1
            self.unfinished += not game.is_over
        agent = game.record.agents[seat]
        self._agents[agent].add(
            game.number, self._group_of(game.record) if game.is_over else _UNFINISHED, judged
        )
        self._worst += [_mistake(game.number, agent, choice, it) for choice, it in judged if it.is_mistake]
        if len(self._worst) > 2 * MOST_MISTAKES:
            self._worst = _costliest(self._worst)

    def agents(self) -> tuple[AgentLoss, ...]:
        results = (tally.result(agent) for agent, tally in self._agents.items())
        return tuple(sorted(results, key=lambda result: result.loss))

    def worst(self) -> tuple[Mistake, ...]:
        return tuple(_costliest(self._worst))

    def _group_of(self, record: CheckedRecord) -> int:
        """Past GROUPS deals, a deal shares a group with others. Groups are as independent as deals."""
        deal = zlib.crc32(str(deal_key(record.deals[0], record.rules).as_record()).encode())
        if len(self._groups) < GROUPS:
            self._groups.setdefault(deal, len(self._groups))
        return self._groups.get(deal, deal % GROUPS)


def _costliest(mistakes: Iterable[Mistake]) -> list[Mistake]:
    return heapq.nsmallest(MOST_MISTAKES, mistakes, key=lambda it: (-it.loss, it.game, it.round, it.move))


def _mistake(game: int, agent: str, choice: Choice, verdict: Verdict) -> Mistake:
    return Mistake(
        game=game,
        round=choice.round,
        move=choice.move,
        seat=choice.view.seat,
        agent=agent,
        played=card_name(choice.played),
        best=card_name(verdict.best),
        loss=verdict.loss,
        loss_ci95=verdict.loss_ci95,
        round_name=choice.view.round,
        stage=choice.stage,
        kind=choice.kind,
        view=choice.view,
    )
