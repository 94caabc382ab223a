"""Bringing a run's processes together: those that `workers` asks for, or those that torchrun has started."""

import os
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cache
from multiprocessing.connection import Connection
from typing import Any

import psutil
import torch
import torch.distributed as dist

from fantan.support.errors import InputError
from fantan.support.interrupts import ignoring_interrupts
from fantan.training.workers import WorkerLost, Workers, connected, parent_of

_PATIENCE = timedelta(hours=2)  # under torchrun, where the others wait while the leader evaluates
_SECONDS_TO_END = 5  # in which a worker dismisses its bots
_LONGEST_CAUSE = 1500  # characters; a pipe takes so many with nobody reading


@contextmanager
def started_workers(size: int, follow: Callable[[Workers], None]) -> Iterator[Workers]:
    """This process leads, and each of the others calls `follow`.

    Their links are pipes. One closes when a process ends, in whatever way, so nobody waits for the dead.
    gloo would not do: it misses a death in the middle of a message.
    """
    if size == 1:
        yield Workers()
        return
    from loky.backend import get_context

    context = get_context("loky")  # unlike `spawn`, it does not run the user's script again
    links: list[dict[int, Connection]] = [{} for _ in range(size)]
    processes, causes = [], []
    try:
        for rank in reversed(range(1, size)):  # children first, so that few pipes are open at a time
            links[rank][parent_of(rank)], links[parent_of(rank)][rank] = context.Pipe()
            heard, told = context.Pipe(duplex=False)
            causes.append(heard)
            process = context.Process(target=_work, args=(Workers(rank, size, links[rank]), told, follow))
            with ignoring_interrupts():  # they are for the leader, which then has the others save
                process.start()
            processes.append(process)
            for end in (told, *links[rank].values()):
                end.close()
        yield Workers(0, size, links[0])
    except WorkerLost:
        for heard in causes:
            with suppress(EOFError, OSError):
                if heard.poll():
                    raise WorkerLost(heard.recv()) from None
        raise
    finally:
        for end in (*causes, *(end for ends in links for end in ends.values())):
            end.close()
        for process in processes:
            process.join(_SECONDS_TO_END)
            if process.is_alive():
                psutil.Process(process.pid).kill()
                process.join()


def _work(workers: Workers, told: Connection, follow: Callable[[Workers], None]) -> None:
    warnings.simplefilter("ignore")  # the leader gives the same ones
    with ignoring_interrupts():
        try:
            with suppress(WorkerLost):
                follow(workers)
        except Exception as error:
            cause = str(error) if isinstance(error, InputError) else traceback.format_exc()
            with suppress(OSError):
                told.send(f"on worker {workers.rank}: {cause[-_LONGEST_CAUSE:]}")
        sys.stdout.flush()
        os._exit(0)  # taking torch apart would keep the leader waiting


def torchrun_place() -> tuple[int, int] | None:
    """This process's rank and the number of all, if torchrun started it and others."""
    if not (dist.is_available() and dist.is_torchelastic_launched()) or os.environ["WORLD_SIZE"] == "1":
        return None
    return int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])


@contextmanager
def torchrun_workers(rank: int, size: int) -> Iterator[Workers]:
    """torchrun ends them all if one dies. Its store outlives a run, so each meets under keys of its own."""
    if dist.is_initialized():
        raise InputError("workers need torch.distributed, and this program is already using it")
    attempt, hook = f"fantan/{os.environ.get('TORCHELASTIC_RESTART_COUNT')}", sys.excepthook
    try:
        with connected():
            store = _torchrun_store(os.environ["MASTER_PORT"])
            run = store.add(f"{attempt}/runs of {rank}", 1)
            own_keys = dist.PrefixStore(f"{attempt}/{run}", store)  # type: ignore[attr-defined]
            dist.init_process_group("gloo", store=own_keys, rank=rank, world_size=size, timeout=_PATIENCE)
    finally:
        sys.excepthook = hook  # torch would put a prefix on every later traceback
    linked = [other for other in range(size) if parent_of(max(rank, other)) == min(rank, other)]
    try:
        yield Workers(rank, size, {other: _GlooLink(other) for other in linked if other != rank})
    finally:
        dist.destroy_process_group()


@cache
def _torchrun_store(port: str) -> Any:
    """Kept open, since this process may be the one that serves it."""
    return next(dist.rendezvous("env://", timeout=_PATIENCE))[0]  # type: ignore[attr-defined]


class _GlooLink:
    def __init__(self, rank: int) -> None:
        self._rank = rank

    def send_bytes(self, message: bytes) -> None:
        dist.send(torch.tensor([len(message)]), self._rank)
        dist.send(torch.frombuffer(bytearray(message), dtype=torch.uint8), self._rank)

    def recv_bytes(self) -> bytes:
        dist.recv(length := torch.tensor([0]), self._rank)
        dist.recv(message := torch.empty(int(length), dtype=torch.uint8), self._rank)
        return message.numpy().tobytes()
