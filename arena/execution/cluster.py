"""Playing blocks on the workers of a dask.distributed scheduler."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import contextmanager
from functools import partial
from typing import Any

import distributed
from threadpoolctl import threadpool_limits

from fantan.arena.entrants.entrant import Entrant
from fantan.arena.execution.workers import BLOCKS_AHEAD, T, Workers
from fantan.arena.play.blocks import Block, Task, play_block
from fantan.support.errors import InputError, quoted
from fantan.support.version import VERSION

CONNECT_SECONDS = 5
WORKER_SECONDS = 60
_RECOUNT_SECONDS = 2
_dask: Any = distributed  # it is only partly annotated


@contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
    if not address.strip():  # dask would start a cluster of its own, with a dashboard open to the network
        raise InputError("--scheduler takes an address, as in tcp://HOST:8786")
    try:
        client = _dask.Client(address.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"cannot reach the scheduler {quoted(address, 200)}: {str(error)[:200]}. "
            "Start one with `dask scheduler`, and give the address that it prints"
        ) from None
    try:
        _check_workers(client)
        yield _Cluster(client)
    finally:
        client.close()


def _check_workers(client: Any) -> None:
    def installed_version() -> str | None:  # local, so that it is sent whole and needs no fantan to run
        try:
            return str(__import__("fantan").__version__)
        except ImportError:
            return None

    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError:
        raise InputError("the scheduler has no workers; start some with `dask worker ADDRESS`") from None
    for worker, found in client.run(installed_version, on_error="ignore").items():
        if found != VERSION:
            has = f"fantan {found}" if found else "no fantan"
            raise InputError(f"the worker {worker} has {has}; install fantan {VERSION} there")


class _Cluster:
    is_remote = True

    def __init__(self, client: Any) -> None:
        self._client = client
        self._sent: dict[Entrant, Any] = {}
        self._threads, self._counted = 1, -float(_RECOUNT_SECONDS)

    def room(self) -> int:
        if time.monotonic() - self._counted > _RECOUNT_SECONDS:  # workers come and go
            self._threads = max(1, sum(self._ask(self._client.nthreads).values()))
            self._counted = time.monotonic()
        return BLOCKS_AHEAD * self._threads

    def submit(self, task: Task, entrants: Sequence[Entrant]) -> "Future[Block]":
        for entrant in entrants:  # as tasks, not scattered data, so the scheduler can restore a lost copy
            if entrant not in self._sent:
                self._sent[entrant] = self._submit(lambda entrant=entrant: entrant)
        remote = self._submit(partial(play_block, task, is_remote=True), *(self._sent[it] for it in entrants))
        death = InputError("workers keep dying over the same deals; enter a class that crashes through cmd:")
        return self._outcome(remote, death)

    def call(self, job: Callable[[], T]) -> "Future[T]":
        return self._outcome(self._submit(job), BrokenExecutor())

    def on_each(self, job: Callable[[], T]) -> list[T]:
        return list(self._ask(partial(self._client.run, job, on_error="ignore")).values())

    def _submit(self, job: Callable[..., object], *entrants: Any) -> Any:
        return self._ask(partial(self._client.submit, _run_parcel, _Parcel(job), *entrants, pure=False))

    def _outcome(self, remote: Any, death: Exception) -> "Future[Any]":
        """Awaited in the client's loop. All clients share one thread for `add_done_callback`, and a
        `result()` there waits for ever if its client closes meanwhile.
        """
        future: Future[Any] = Future()
        self._client.loop.add_callback(_pass_on, future, death, remote)
        return future

    def _ask(self, question: Any) -> Any:
        if self._client.status != "running":
            raise _lost()
        try:
            return question()
        except (OSError, RuntimeError, CancelledError):
            raise _lost() from None


class _Parcel:
    """Keeps dask from taking a dataclass apart in search of futures."""

    def __init__(self, job: Callable[..., object]) -> None:
        self.job = job


def _run_parcel(parcel: _Parcel, *entrants: Entrant) -> object:
    threadpool_limits(1, user_api="blas")
    return parcel.job(*entrants)


async def _pass_on(future: "Future[Any]", death: Exception, remote: Any) -> None:
    try:
        future.set_result(await remote)
    except _dask.KilledWorker:
        future.set_exception(death)
    except (CancelledError, _dask.comm.CommClosedError):
        future.set_exception(_lost())
    except BaseException as error:
        future.set_exception(error)


def _lost() -> InputError:
    return InputError("the scheduler is gone. With --out, start it again and add --resume: nothing is lost")
