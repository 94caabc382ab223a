"""Handing long jobs to workers, so that one which kills its worker costs no other."""

import signal
from collections import Counter, deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import NamedTuple, TypeVar

from fantan.arena.execution.workers import BLOCKS_AHEAD, Workers
from fantan.support.interrupts import deferred_interrupt
from fantan.training.experiment.job import Failure, Job, Outcome

T = TypeVar("T")

_DEATHS_IN_COMPANY = 2
_DIED = Failure("its worker keeps dying, of a crash or for lack of memory")


class Stop(NamedTuple):
    """How Ctrl-C or SIGTERM in this process reaches the runs in others."""

    asked: Event
    file: Path  # once it exists, each run saves and ends


def run_in_processes(jobs: Sequence[Job], workers: Workers) -> Generator[tuple[int, Outcome], None, None]:
    """On this machine's processes. Ctrl-C and SIGTERM make each save its run."""
    with TemporaryDirectory(prefix="fantan-") as folder, deferred_interrupt() as interrupted:
        stop = Stop(interrupted, Path(folder, "stop"))
        yield from as_they_end([partial(job.run, partial(_obey, stop.file)) for job in jobs], workers, stop)


def _obey(stop_file: Path, *_: object) -> None:
    if stop_file.exists():
        signal.raise_signal(signal.SIGTERM)


def as_they_end(
    jobs: Sequence[Callable[[], T]],
    workers: Workers,
    stop: Stop | None = None,
    meanwhile: Callable[[], None] = lambda: None,
) -> Generator[tuple[int, T | Failure], None, None]:
    """Each job's index and outcome. `meanwhile` is called every second or so.

    A death takes all the local workers with it, so a job that has seen some is tried alone before it is
    blamed. A cluster has tried it several times by itself.
    """
    waiting, suspects = deque(range(len(jobs))), deque[int]()
    running: dict[Future[T], int] = {}
    deaths = Counter[int]()
    while waiting or suspects or running:
        if stop and stop.asked.is_set():
            stop.file.touch()
            wait(running)
            yield from ((index, it.result()) for it, index in running.items() if it.exception() is None)
            raise KeyboardInterrupt
        while waiting and len(running) < max(1, workers.room() // BLOCKS_AHEAD):
            running[workers.call(jobs[waiting[0]])] = waiting[0]
            waiting.popleft()
        if not running:
            running[workers.call(jobs[suspects[0]])] = suspects[0]
            suspects.popleft()
        for future in sorted(
            wait(running, 1, FIRST_COMPLETED).done, key=lambda done: done.exception() is not None
        ):
            index = running.pop(future)
            if stop and isinstance(future.exception(), KeyboardInterrupt):  # the worker was signalled too
                stop.asked.set()
                waiting.append(index)
            elif not isinstance(future.exception(), BrokenExecutor):
                yield index, future.result()
            else:
                deaths[index] += 1
                if workers.is_remote or deaths[index] > _DEATHS_IN_COMPANY:
                    yield index, _DIED
                else:
                    (suspects if deaths[index] == _DEATHS_IN_COMPANY else waiting).appendleft(index)
        if running:
            workers.room()  # raises if they are gone for good
            meanwhile()
