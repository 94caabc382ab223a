"""Ctrl-C, SIGTERM from a scheduler, and SIGHUP from a closed terminal. All raise KeyboardInterrupt."""

import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from types import FrameType


class Terminated(KeyboardInterrupt):
    """The KeyboardInterrupt of SIGTERM and SIGHUP."""


def exit_status(interrupt: KeyboardInterrupt) -> int:
    """As a shell reports a program that the signal ended."""
    return 128 + (signal.SIGTERM if isinstance(interrupt, Terminated) else signal.SIGINT)


@contextmanager
def sigterm_as_interrupt() -> Iterator[None]:
    """Raise Terminated, once: a job may get one signal from its scheduler and another from its launcher."""
    terminated = threading.Event()

    def terminate(*_: object) -> None:
        if not terminated.is_set():
            terminated.set()
            raise Terminated

    with _handling(_terminating(), terminate):
        yield


@contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """Turn the signals into a flag, so that no step is cut in half. A second Ctrl-C stops at once.

    A block that sees the flag saves, and raises KeyboardInterrupt.
    """
    interrupted, terminated = threading.Event(), threading.Event()

    def interrupt(*_: object) -> None:
        interrupted.set()
        os.write(2, b"\nSaving after this update; Ctrl-C again stops at once.\n")  # print is not re-entrant
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def terminate(*_: object) -> None:
        terminated.set()
        interrupted.set()

    with _handling([signal.SIGINT], interrupt), _handling(_terminating(), terminate):
        try:
            yield interrupted
        except KeyboardInterrupt:
            if terminated.is_set():
                raise Terminated from None
            raise


@contextmanager
def ignoring_interrupts() -> Iterator[None]:
    """A process that is started in this block ignores them too, even while it imports."""
    with _handling([signal.SIGINT, *_terminating()], signal.SIG_IGN):
        yield


def _terminating() -> list[int]:
    """Windows has no SIGHUP, and `nohup` has had it ignored."""
    hang_up = getattr(signal, "SIGHUP", None)
    return [signal.SIGTERM, *([hang_up] if hang_up and signal.getsignal(hang_up) != signal.SIG_IGN else [])]


@contextmanager
def _handling(
    numbers: Iterable[int], handler: Callable[[int, FrameType | None], None] | int
) -> Iterator[None]:
    gets_signals = threading.current_thread() is threading.main_thread()
    previous = {number: signal.signal(number, handler) for number in numbers if gets_signals}
    try:
        yield
    finally:
        for number, usual in previous.items():
            signal.signal(number, usual)
