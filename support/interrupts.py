"""Ctrl-C, and SIGTERM, with which a scheduler ends a job. Both raise KeyboardInterrupt, so both save."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Terminated(KeyboardInterrupt):
    """SIGTERM's KeyboardInterrupt."""


def exit_status(interrupt: KeyboardInterrupt) -> int:
    """As a shell reports a program that the signal ended."""
    return 128 + (signal.SIGTERM if isinstance(interrupt, Terminated) else signal.SIGINT)


@contextmanager
def sigterm_as_interrupt() -> Iterator[None]:
    """SIGTERM raises Terminated, once: a job may get one from its scheduler and another from its launcher."""

    def terminate() -> None:
        signal.signal(signal.SIGTERM, lambda *_: None)  # children would inherit SIG_IGN
        raise Terminated

    with _handling(signal.SIGTERM, terminate):
        yield


@contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """Turn Ctrl-C and SIGTERM into a flag, so that no step is cut in half. A second Ctrl-C stops at once.

    A block that sees the flag saves, and raises KeyboardInterrupt.
    """
    interrupted, terminated = threading.Event(), threading.Event()

    def interrupt() -> None:
        interrupted.set()
        os.write(2, b"\nSaving after this update; Ctrl-C again stops at once.\n")  # print is not re-entrant
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def terminate() -> None:
        terminated.set()
        interrupted.set()

    with _handling(signal.SIGINT, interrupt), _handling(signal.SIGTERM, terminate):
        try:
            yield interrupted
        except KeyboardInterrupt:
            if terminated.is_set():
                raise Terminated from None
            raise


@contextmanager
def _handling(number: signal.Signals, handle: Callable[[], None]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():  # only that one gets signals
        yield
        return
    previous = signal.signal(number, lambda *_: handle())
    try:
        yield
    finally:
        signal.signal(number, previous)
