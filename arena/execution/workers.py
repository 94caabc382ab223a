"""Where blocks are played on this machine: in this process, or in several."""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import Protocol, TypeVar, cast

from threadpoolctl import threadpool_limits

from fantan.arena.entrants.entrant import Entrant
from fantan.arena.play.blocks import Block, Task, play_block
from fantan.support.children import ONE_THREAD, start_worker

BLOCKS_AHEAD = 4  # for each worker, so that one slow block leaves none idle

T = TypeVar("T")


class Workers(Protocol):
    is_remote: bool = False

    def room(self) -> int:
        """How many blocks may be under way at once."""

    def call(self, job: Callable[[], T]) -> "Future[T]":
        """Do any job that cloudpickle can send. If its worker dies, the future raises BrokenExecutor."""

    def on_each(self, job: Callable[[], T]) -> list[T]:
        """Do a quick job on each of a cluster's workers, however busy. One that fails gives no answer."""
        return []

    def submit(self, task: Task, entrants: Sequence[Entrant]) -> "Future[Block]":
        return self.call(partial(play_block, task, *entrants))


@contextmanager
def local_workers(count: int) -> Iterator[Workers]:
    """Each with one BLAS thread: more only fight over the cores, and can change the last bit of a sum."""
    if count == 1:
        with threadpool_limits(1, user_api="blas"):
            yield _ThisProcess()
        return
    with closing(_Processes(count)) as processes:
        yield processes


class _ThisProcess(Workers):
    def room(self) -> int:
        return 1

    def call(self, job: Callable[[], T]) -> "Future[T]":
        future: Future[T] = Future()
        future.set_result(job())
        return future


class _Processes(Workers):
    def __init__(self, count: int) -> None:
        self._count = count
        self._lifeline, self._our_end = multiprocessing.Pipe(duplex=False)  # loky's workers outlive a kill -9
        self._pool = self._new_pool()

    def _new_pool(self) -> Executor:
        from loky import ProcessPoolExecutor  # only now, since most runs have no workers

        starting = {"initializer": start_worker, "initargs": (self._lifeline,), "env": ONE_THREAD}
        return cast(Executor, ProcessPoolExecutor(self._count, **starting))

    def room(self) -> int:
        return BLOCKS_AHEAD * self._count

    def call(self, job: Callable[[], T]) -> "Future[T]":
        with suppress(BrokenExecutor):
            return self._pool.submit(job)
        self._pool.shutdown()
        self._pool = self._new_pool()
        return self.call(job)

    def close(self) -> None:
        self._our_end.close()
        # A worker may end in the middle of an answer. loky would wait for the rest while this end is open.
        self._pool._result_queue._writer.close()  # type: ignore[attr-defined]
        self._pool.shutdown()
        self._lifeline.close()
