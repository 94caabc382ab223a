"""The threads that help to step a batch. tables/sharing.py shares the work among them."""

import os
import weakref
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread, current_thread
from typing import Any

from fantan.envs.tables.sharing import LEADER, call_off, new_board
from fantan.support.arrays import Integers

Kernel = Callable[..., int]


class Crew:
    """Calls `kernel(board, thread, step, *arguments)` on every thread, the caller's among them.

    With a pool of futures, waking and waiting would take as long as stepping a thousand tables.
    """

    def __init__(self, kernel: Kernel, tables: int, threads: int) -> None:
        self._board, self.process = new_board(tables, threads), os.getpid()
        self._kernel, self._step = kernel, 0
        self._helpers: list[_Helper] = []
        self.close = weakref.finalize(self, _dismiss, self._board, self._helpers, self.process)
        for number in range(LEADER + 1, threads):
            self._helpers.append(_Helper(kernel, self._board, number))

    def run(self, arguments: tuple[Any, ...]) -> int:
        """What the leader's call returns."""
        self._step += 1
        job = self._step, *arguments
        try:
            for helper in self._helpers:
                helper.job = job
                if helper.calls.empty():
                    helper.calls.put(True)
            return self._kernel(self._board, LEADER, *job)
        finally:
            for helper in self._helpers:
                helper.job = None


class _Helper(Thread):
    def __init__(self, kernel: Kernel, board: Integers, number: int) -> None:
        super().__init__(name=f"fantan-batch-{number}", daemon=True)
        self._kernel, self._board, self._number = kernel, board, number
        self.calls: SimpleQueue[bool] = SimpleQueue()
        self.job: tuple[Any, ...] | None = None
        self.start()

    def run(self) -> None:
        while self.calls.get():
            self._work()

    def _work(self) -> None:
        try:
            if job := self.job:
                self._kernel(self._board, self._number, *job)
        except Exception:
            call_off(self._board)
            raise


def _dismiss(board: Integers, helpers: list[_Helper], process: int) -> None:
    if process == os.getpid():  # a forked child inherits the helpers without their threads
        call_off(board)
        for helper in helpers:
            helper.calls.put(False)
        for helper in helpers:
            if helper is not current_thread():  # any thread may be the one to collect a batch
                helper.join()
