"""Sharing a step's tables among threads, through a board of words that all their kernels read.

Each thread has a share of the tables, which so stay in its core's cache, and takes them a run at a time. When
its own are gone it takes from the others' shares, so a step never waits for a thread that has not woken yet.
"""

import numpy as np

from fantan.engine.compile import atomics
from fantan.engine.compile.jit import inner, keep_small
from fantan.engine.compile.prefetch import CACHE_LINE
from fantan.support.arrays import Integers

LEADER = 0  # the thread that was called, among the numbers of the threads

_LINE = CACHE_LINE // 8  # words that different threads write lie this far apart
_THREADS, _RUN = range(2)
_OPEN = _LINE  # the number of the last step that was opened
_DONE = 2 * _LINE  # how many of its tables have been stepped
_FAILED = _DONE + 1
_SHARES = 3 * _LINE  # for each thread: the step's number, and below it the first table not yet taken
_TABLE_BITS = 21
_TABLES_A_RUN = 128
_READS_A_RUN = 50_000  # how often a word can be read while a run is stepped, at most
_PATIENCE = 500  # times of giving way: some tenths of a millisecond, a few times what waking a thread takes


def new_board(tables: int, threads: int) -> Integers:
    board = np.zeros(_SHARES + threads * _LINE, np.int64)
    board[_THREADS] = threads
    board[_RUN] = tables if threads == 1 else _TABLES_A_RUN
    return board


@inner
def begin_step(board: Integers, thread: int, step: int, tables: int) -> None:
    """The leader opens the step, and the others wait a moment for that."""
    keep_small()
    if thread != LEADER:
        _wait_for_step(board, step)
        return
    board[_DONE] = board[_FAILED] = 0
    for share in range(board[_THREADS]):
        atomics.write(board, _SHARES + share * _LINE, step << _TABLE_BITS | tables * share // board[_THREADS])
    atomics.write(board, _OPEN, step)


@inner
def take_tables(board: Integers, thread: int, step: int, tables: int) -> tuple[int, int]:
    """The first table of a run and its end; an empty run if none is left, or if the step is an old one."""
    keep_small()
    for turn in range(board[_THREADS]):
        share = (thread + turn) % board[_THREADS]
        at, end = _SHARES + share * _LINE, tables * (share + 1) // board[_THREADS]
        while True:
            seen = atomics.read(board, at)
            first = seen - (step << _TABLE_BITS)
            if not 0 <= first < end:
                break
            size = min(board[_RUN], end - first)
            if atomics.replace(board, at, seen, seen + size):
                return first, first + size
    return 0, 0


@inner
def hand_in(board: Integers, tables: int, has_failed: bool) -> None:
    if has_failed:
        atomics.write(board, _FAILED, 1)
    atomics.add(board, _DONE, tables)


@inner
def end_step(board: Integers, thread: int, step: int, tables: int) -> bool:
    """The leader waits for the last runs, and learns whether all went well.

    The others wait a moment for the next step, which spares waking them.
    """
    keep_small()
    if thread != LEADER:
        _wait_for_step(board, step + 1)
        return True
    reads = 0
    while atomics.read(board, _DONE) < tables:
        reads += 1
        if reads > _READS_A_RUN:  # the thread that has the run has lost its core
            atomics.give_way()
    return not board[_FAILED]


@inner
def _wait_for_step(board: Integers, step: int) -> None:
    for _ in range(_PATIENCE):
        if atomics.read(board, _OPEN) >= step:
            return
        atomics.give_way()


def call_off(board: Integers) -> None:
    """End all waiting, for a thread whose kernel raised, and before the threads are joined."""
    board[_FAILED] = 1
    board[_DONE] = board[_OPEN] = 1 << 62
