"""Handing out a plan's blocks, and taking them back in one fixed order whoever finishes first."""

import json
from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from fantan.agents.driver import Way
from fantan.arena.entrants.entrant import Entrant
from fantan.arena.entrants.fingerprints import require_unchanged
from fantan.arena.execution.store import Store
from fantan.arena.execution.workers import Workers
from fantan.arena.plan import Lineup, Plan
from fantan.arena.play.blocks import LEAD, Block, Task, lead_unit
from fantan.arena.play.players import Conduct, strict_stop
from fantan.arena.stats.intervals import Moments
from fantan.support.errors import InputError

_MOST_WORKER_DEATHS = 4


@dataclass
class _Job:
    task: Task
    future: "Future[Block] | None" = None
    block: Block | None = None
    deaths: int = 0
    earlier: Block | None = None  # stored, but of fewer deals or without the records that are now wanted


class Schedule:
    """Yields each task with its block. Only a few blocks are held at any time.

    Once an entrant is `retired`, its other matches are not played. At mixed tables the others start again.
    """

    def __init__(
        self, plan: Plan, workers: Workers, store: Store | None, strict: bool, with_records: bool
    ) -> None:
        self._plan, self._workers, self._store = plan, workers, store
        self._strict, self._with_records = strict, with_records
        self._jobs: deque[_Job] = deque()
        self._conduct: dict[Lineup, list[Conduct]] = {}
        self.retired: dict[int, Conduct] = {}  # by entrant: how it behaved in its last match

    def __iter__(self) -> Iterator[tuple[Task, Block]]:
        sprt, margins = self._plan.terms.sprt, Moments(lead_unit(self._plan.terms))
        tasks = self._tasks(self._plan)
        while True:
            for task in islice(tasks, max(0, self._workers.room() - len(self._jobs))):
                self._jobs.extend(self._begin(task))
            if not self._jobs:
                return
            block = self._finish(self._jobs[0])
            job = self._jobs.popleft()
            if job.earlier and block.is_whole:
                if parts := self._keep_earlier(job, job.earlier, block):
                    self._jobs.extendleft(reversed(parts))
                    continue
                block = job.block or block
            if self._retires_anyone(job.task.lineup, block):
                self._jobs = deque(job for job in self._jobs if self._stands(job.task.lineup))
                if self._plan.terms.mixed:
                    tasks = self._tasks(self._plan.without(self.retired))
                continue
            yield job.task, block
            if sprt:
                margins.add(block.samples[:, 0, LEAD])
                if sprt.verdict(margins) != "undecided":
                    return

    def _tasks(self, plan: Plan) -> Iterator[Task]:
        terms = plan.terms
        for number, lineup in enumerate(plan.lineups):
            size, match = plan.block_size(lineup), self._match(number, lineup)
            for first in range(0, terms.deals, size):
                if not self._stands(lineup):
                    break
                count = min(size, terms.deals - first)
                yield Task(terms, match, lineup, first, count, self._strict, self._with_records)

    def _match(self, number: int, lineup: Lineup) -> int | str:
        """A pair's fresh deals go by its names, so that they are the same whoever else takes part."""
        if self._plan.terms.mixed or not self._plan.is_tournament:
            return number
        if self._store and (stored := self._store.dealt_by(lineup)) is not None:
            return stored
        return json.dumps([self._plan.entrants[index].name for index in lineup])

    def _stands(self, lineup: Lineup) -> bool:
        return self.retired.keys().isdisjoint(lineup)

    def _entrants(self, task: Task) -> list[Entrant]:
        return [self._plan.entrants[index] for index in task.lineup]

    def _begin(self, task: Task) -> list[_Job]:
        stored = self._stored(task)
        if stored and len(stored.samples) < task.count:
            if self._stored(_split(task, stored)[1]):
                return self._begin_in_two(task, stored)
        elif stored and (stored.records is not None or not task.with_records):
            return [_Job(task, block=stored)]
        self._submit(job := _Job(task, earlier=stored))
        return [job]

    def _stored(self, task: Task) -> Block | None:
        """A block that alone would retire an entrant is played again."""
        block = self._store.get(task) if self._store else None
        return None if block is None or any(map(self._is_out, task.lineup, block.conduct)) else block

    def _is_out(self, entrant: int, conduct: Conduct) -> bool:
        return conduct.is_out_of_restarts(self._plan.entrants[entrant].way, self._plan.terms.restarts)

    def _begin_in_two(self, task: Task, stored: Block) -> list[_Job]:
        return [job for part in _split(task, stored) for job in self._begin(part)]

    def _keep_earlier(self, job: _Job, earlier: Block, block: Block) -> list[_Job]:
        """Stored deals were played again, and their figures must stand. Returns any jobs that this takes."""
        assert self._store
        is_same = np.array_equal(block.samples[: len(earlier.samples)], earlier.samples)
        ways = [entrant.way for entrant in self._entrants(job.task)]
        if len(earlier.samples) == job.task.count:
            if not is_same or _course(block) != _course(earlier):
                raise InputError(
                    "these deals were stored without their records, and a bot plays them differently now; "
                    "resume without --records, or name a new folder"
                )
            job.block = block = replace(earlier, records=block.records)
        elif not is_same and Way.BATCH not in ways:  # the chances of `act_batch` go by the whole block
            return self._begin_in_two(job.task, earlier)
        self._store.put(job.task, block)
        return []

    def _submit(self, job: _Job) -> None:
        job.future = self._workers.submit(job.task.with_own_deals(), self._entrants(job.task))

    def _finish(self, head: _Job) -> Block:
        """Wait for the oldest job, and meanwhile store the others as they end."""
        while head.block is None:
            assert head.future
            running = [job.future for job in self._jobs if job.future and not job.future.done()]
            if not head.future.done():
                wait([head.future, *running], timeout=1, return_when=FIRST_COMPLETED)
                self._workers.room()  # raises if they are gone for good
            for job in reversed(self._jobs):  # the head last, as its error ends the run
                if job.future and job.future.done():
                    self._collect(job, job.future, job is head)
        return head.block

    def _collect(self, job: _Job, future: "Future[Block]", is_head: bool) -> None:
        error = future.exception()
        if isinstance(error, BrokenExecutor):
            job.deaths += is_head
            if job.deaths == _MOST_WORKER_DEATHS:
                raise InputError(
                    f"a worker died {job.deaths} times over the same deals; "
                    "enter a Python class that crashes through cmd:"
                )
            self._submit(job)
        elif error is None or is_head:
            job.block, job.future = future.result(), None
            for entrant in self._entrants(job.task):
                require_unchanged(entrant, self._workers.is_remote)
            if self._store and job.block.is_whole and not job.earlier:
                self._store.put(job.task, job.block)

    def _retires_anyone(self, lineup: Lineup, block: Block) -> bool:
        """Add up the faults of the match so far."""
        totals = self._conduct.setdefault(lineup, [Conduct() for _ in lineup])
        for index, total, conduct in zip(lineup, totals, block.conduct, strict=True):
            if self._strict and conduct.faults:  # stored by a run that was not strict
                raise strict_stop(self._plan.entrants[index].name, conduct)
            total.add(conduct)
            if self._is_out(index, total) or (block.is_whole and total.is_mostly_random):
                self.retired[index] = total
                if self._store:
                    self._store.forget_failures(index)
        return not self._stands(lineup)


def _split(task: Task, stored: Block) -> tuple[Task, Task]:
    """The stored deals, and the rest."""
    count = len(stored.samples)
    return replace(task, count=count), replace(task, first=task.first + count, count=task.count - count)


def _course(block: Block) -> tuple[object, ...]:
    return block.moves, [conduct.faults for conduct in block.conduct]
