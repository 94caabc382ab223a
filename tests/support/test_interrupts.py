import signal

import pytest

from fantan.support.interrupts import deferred_interrupt, exit_status, sigterm_as_interrupt
from tests.platforms import not_on_windows


def test_sigterm_interrupts_once_and_lets_the_saving_finish():
    before, saved = signal.getsignal(signal.SIGTERM), []
    with pytest.raises(KeyboardInterrupt) as caught, sigterm_as_interrupt():
        try:
            signal.raise_signal(signal.SIGTERM)
        finally:
            signal.raise_signal(signal.SIGTERM)
            saved.append(True)
    assert saved and exit_status(caught.value) == 143
    assert signal.getsignal(signal.SIGTERM) is before


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_deferred_signal_waits_for_the_block(number, status):
    seen = []
    with pytest.raises(KeyboardInterrupt) as caught, deferred_interrupt() as interrupted:
        signal.raise_signal(number)
        seen.append(interrupted.is_set())
        raise KeyboardInterrupt
    assert seen == [True] and exit_status(caught.value) == status


@not_on_windows("has no SIGHUP")
def test_a_closed_terminal_interrupts_unless_under_nohup():
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    with pytest.raises(KeyboardInterrupt), sigterm_as_interrupt():
        signal.raise_signal(signal.SIGHUP)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    with deferred_interrupt() as interrupted:
        signal.raise_signal(signal.SIGHUP)
    signal.signal(signal.SIGHUP, before)
    assert not interrupted.is_set()


def test_a_second_ctrl_c_stops_at_once():
    with deferred_interrupt():
        signal.raise_signal(signal.SIGINT)
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
