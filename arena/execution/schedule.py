"""Handing out a plan's blocks, and taking them back in one fixed order whoever finishes first."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from fantan.agents.driver import Way
from fantan.arena.execution.changes import Watch
from fantan.arena.execution.store import Store
from fantan.arena.execution.workers import Workers
from fantan.arena.plan import Plan
from fantan.arena.play.blocks import Block, Task
from fantan.arena.play.players import strict_stop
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
    """Yields each task with its block. Only a few blocks are held at any time."""

    def __init__(
        self,
        plan: Plan,
        workers: Workers,
        store: Store | None,
        watch: Watch,
        strict: bool,
        with_records: bool,
    ) -> None:
        self._plan, self._workers, self._store, self._watch = plan, workers, store, watch
        self._strict, self._with_records = strict, with_records
        self._lives = [(plan.terms.restarts + 1,) * len(lineup) for lineup in plan.lineups]
        self._jobs: deque[_Job] = deque()

    def __iter__(self) -> Iterator[tuple[Task, Block]]:
        tasks = self._tasks()
        while True:
            for task in islice(tasks, max(0, self._workers.room() - len(self._jobs))):
                self._jobs.extend(self._begin(task))
            if not self._jobs:
                return
            block = self._finish(self._jobs[0])
            job = self._jobs.popleft()
            if job.earlier:
                if parts := self._keep_earlier(job, job.earlier, block):
                    self._jobs.extendleft(reversed(parts))
                    continue
                block = job.block or block
            self._account(job.task, block)
            yield job.task, block

    def _begin(self, task: Task) -> list[_Job]:
        stored = self._store.get(task) if self._store else None
        if stored and self._store and len(stored.samples) < task.count:
            if self._store.get(_split(task, stored)[1]):
                return self._begin_in_two(task, stored)
        elif stored and (stored.records is not None or not task.with_records):
            return [_Job(task, block=stored)]
        self._submit(job := _Job(task, earlier=stored))
        return [job]

    def _begin_in_two(self, task: Task, stored: Block) -> list[_Job]:
        return [job for part in _split(task, stored) for job in self._begin(part)]

    def _keep_earlier(self, job: _Job, earlier: Block, block: Block) -> list[_Job]:
        """Stored deals were played again, and their figures must stand. Returns any jobs that this takes."""
        assert self._store
        is_same = np.array_equal(block.samples[: len(earlier.samples)], earlier.samples)
        ways = [self._plan.entrants[index].way for index in self._plan.lineups[job.task.lineup]]
        if not self._still_holds(job.task, earlier):
            pass  # it was played ahead, and never counted
        elif len(earlier.samples) == job.task.count:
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

    def _tasks(self) -> Iterator[Task]:
        terms = self._plan.terms
        for number, lineup in enumerate(self._plan.lineups):
            size = self._plan.block_size(lineup)
            for first in range(0, terms.deals, size):
                count = min(size, terms.deals - first)
                yield Task(terms, number, first, count, (), self._strict, self._with_records)

    def _submit(self, job: _Job) -> None:
        job.task = replace(job.task, lives=self._lives[job.task.lineup])
        entrants = [self._plan.entrants[index] for index in self._plan.lineups[job.task.lineup]]
        job.block, job.future = None, self._workers.submit(job.task.with_own_deals(), entrants)

    def _finish(self, head: _Job) -> Block:
        """Wait for the oldest job, and meanwhile store the others as they end."""
        while head.block is None or not self._still_holds(head.task, head.block):
            if head.future is None:
                self._submit(head)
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
                    f"a worker died {job.deaths} times over the same deals. Enter a Python class that "
                    'crashes through cmd:; in a script, start workers under if __name__ == "__main__"'
                )
            self._submit(job)
        elif error is None or is_head:
            job.block, job.future = future.result(), None
            self._watch.check_block(job.task)
            if self._store and not job.earlier:
                self._store.put(job.task, job.block)

    def _still_holds(self, task: Task, block: Block) -> bool:
        """False if the block was played with restarts that earlier blocks have since turned out to use up."""
        return all(
            assumed == left or conduct.crashes < min(assumed, left)
            for assumed, left, conduct in zip(
                block.lives, self._lives[task.lineup], block.conduct, strict=True
            )
        )

    def _account(self, task: Task, block: Block) -> None:
        lives = zip(self._lives[task.lineup], block.conduct, strict=True)
        self._lives[task.lineup] = tuple(left - conduct.crashes for left, conduct in lives)
        for index, conduct in zip(self._plan.lineups[task.lineup], block.conduct, strict=True):
            if self._strict and conduct.faults:  # stored by a run that was not strict
                raise strict_stop(self._plan.entrants[index].name, conduct)


def _split(task: Task, stored: Block) -> tuple[Task, Task]:
    """The stored deals, and the rest."""
    count = len(stored.samples)
    return replace(task, count=count), replace(task, first=task.first + count, count=task.count - count)


def _course(block: Block) -> tuple[object, ...]:
    return block.moves, [conduct.faults for conduct in block.conduct]
