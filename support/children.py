"""How a worker process starts. This imports little, so that it runs before Ctrl-C can find the worker."""

import os
import signal
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection

APPLE_BLAS_THREADS = "VECLIB_MAXIMUM_THREADS"  # threadpoolctl cannot limit Apple's Accelerate
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", APPLE_BLAS_THREADS), "1"
)


def start_worker(lifeline: Connection) -> None:
    """It leaves Ctrl-C and SIGTERM to its parent, and ends when the parent's end of `lifeline` closes."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)  # its own children would inherit SIG_IGN
    sys.stdout = sys.stderr  # a bot's prints are no results
    threading.Thread(target=_end_with, args=(lifeline,), daemon=True).start()


def _end_with(lifeline: Connection) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(0)
