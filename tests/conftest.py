"""Fixtures that several folders' tests use, and the skips for a machine without torch."""

import re
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.platforms import HAS_TORCH

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
_LACKS_THE_EXTRA = re.compile(
    r"^E .*(this needs|No module named) \W*(torch|stable_baselines3|sb3_contrib|tensorboard|matplotlib"
    r"|pyspiel|open_spiel)",
    re.MULTILINE,
)


@pytest.fixture(autouse=True, scope="session")
def _own_cache_folder(tmp_path_factory):
    """The notes on outputs stay out of the contributor's home."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True, scope="session")
def _ctrl_c_interrupts():
    """A shell's background job begins with it ignored."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def start_dask(tmp_path):
    """Starts `dask ...` in an empty folder, and ends it with the test."""
    (tmp_path / "elsewhere").mkdir()
    with ExitStack() as stack:
        log = stack.enter_context((tmp_path / "dask.log").open("w"))

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path / "elsewhere", stderr=log))
            stack.callback(process.kill)
            return process

        yield start


def _skip_for_lack_of_torch(report):
    """An Intel Mac has neither torch nor OpenSpiel, so what fails for lack of them is skipped."""
    if not HAS_TORCH and report.failed and _LACKS_THE_EXTRA.search(report.longreprtext):
        report.outcome, report.longrepr = "skipped", (report.fspath, 0, "needs the train or openspiel extra")
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _skip_for_lack_of_torch((yield))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _skip_for_lack_of_torch((yield))
