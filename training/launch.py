"""Bringing a run's processes together: those that `workers` asks for, or those that torchrun has started."""

import os
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
import torch.distributed as dist
import torch.multiprocessing

from fantan.support.errors import InputError
from fantan.support.interrupts import ignoring_interrupts
from fantan.training.workers import WorkerLost, Workers, connected

_PATIENCE = timedelta(hours=2)  # the others wait while the leader evaluates
_LONGEST_START = timedelta(minutes=10)
_SECONDS_TO_END = 5  # in which a worker dismisses its bots
_INTERFACE = "GLOO_SOCKET_IFNAME"
_LOOPBACK = {
    "linux": "lo",
    "darwin": "lo0",
    "win32": os.environ.get(_INTERFACE, "Loopback Pseudo-Interface 1"),  # it may be renamed there
}


def torchrun_place() -> tuple[int, int] | None:
    """This process's rank and the number of all, if torchrun started it and others."""
    if not (dist.is_available() and dist.is_torchelastic_launched()) or os.environ["WORLD_SIZE"] == "1":
        return None
    return int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])


@contextmanager
def torchrun_workers(rank: int, size: int) -> Iterator[Workers]:
    """Its store outlives a run, so each run meets under keys of its own."""
    attempt = f"fantan/{os.environ.get('TORCHELASTIC_RESTART_COUNT')}"
    with connected():
        store = _torchrun_store(os.environ["MASTER_PORT"])
        run = store.add(f"{attempt}/runs of {rank}", 1)
    own_keys = dist.PrefixStore(f"{attempt}/{run}", store)  # type: ignore[attr-defined]
    with _joined(own_keys, rank, size) as workers:
        yield workers


@cache
def _torchrun_store(port: str) -> Any:
    """Kept open, since this process may be the one that serves it."""
    return next(dist.rendezvous("env://", timeout=_PATIENCE))[0]  # type: ignore[attr-defined]


@contextmanager
def started_workers(size: int, follow: Callable[[Workers], None]) -> Iterator[Workers]:
    """This process leads, and each of the others calls `follow`. They meet at a file."""
    if size == 1:
        yield Workers()
        return
    import loky  # noqa: F401 - its start method, unlike `spawn`, does not run the user's script again

    with TemporaryDirectory(prefix="fantan-workers-") as folder:
        path = str(Path(folder, "store"))
        store = dist.FileStore(path, size)  # type: ignore[attr-defined]
        with ignoring_interrupts():  # they are for the leader, which then has the others save
            others = torch.multiprocessing.start_processes(  # type: ignore[attr-defined, no-untyped-call]
                _work, (size, path, follow), size - 1, join=False, start_method="loky"
            )
        try:
            while not store.check([f"ready {rank}" for rank in range(1, size)]):
                others.join(0.05, grace_period=0)  # raises if one has died
            store.set("all ready", "")
            with _joined(store, 0, size, _LOOPBACK.get(sys.platform)) as workers:
                yield workers
        except torch.multiprocessing.ProcessExitedException:  # type: ignore[attr-defined]
            raise WorkerLost("a worker could not start") from None
        except WorkerLost:
            if store.check(["error"]):
                raise WorkerLost(store.get("error").decode()) from None
            raise
        finally:
            for process in others.processes:
                process.join(_SECONDS_TO_END if store.check(["all ready"]) else 0)
                if process.is_alive():
                    psutil.Process(process.pid).kill()
                    process.join()


def _work(index: int, size: int, path: str, follow: Callable[[Workers], None]) -> None:
    warnings.simplefilter("ignore")  # the leader gives the same ones
    rank, store = index + 1, dist.FileStore(path, size)  # type: ignore[attr-defined]
    with ignoring_interrupts():
        store.set(f"ready {rank}", "")
        store.wait(["all ready"], _LONGEST_START)  # so as not to outlive a leader that was killed
        with _joined(store, rank, size, _LOOPBACK.get(sys.platform)) as workers:
            try:
                with suppress(WorkerLost):
                    follow(workers)
            except Exception as error:
                cause = str(error) if isinstance(error, InputError) else traceback.format_exc()
                store.set("error", f"on worker {rank}: {cause}".encode(errors="replace").decode())
        sys.stdout.flush()
        os._exit(0)  # taking torch apart would keep the leader waiting


@contextmanager
def _joined(store: Any, rank: int, size: int, interface: str | None = None) -> Iterator[Workers]:
    if dist.is_initialized():
        raise InputError("workers need torch.distributed, and this program is already using it")
    hook, before = sys.excepthook, os.environ.get(_INTERFACE)
    try:
        if interface:
            os.environ[_INTERFACE] = interface  # gloo takes it from there alone
        with connected():
            dist.init_process_group("gloo", store=store, rank=rank, world_size=size, timeout=_PATIENCE)
    finally:
        sys.excepthook = hook  # torch would put a prefix on every later traceback
        os.environ.pop(_INTERFACE, None)
        os.environ.update({} if before is None else {_INTERFACE: before})
    try:
        yield Workers(rank, size)
    finally:
        dist.destroy_process_group()
