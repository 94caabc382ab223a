import os
import shutil
from contextlib import contextmanager
from functools import partial

import pytest

from fantan.agents.search.judge import Judge
from fantan.app.table import coach
from tests.app.web.serving import serving

_PATIENCE = 180_000  # milliseconds; only a failing test waits so long, but a busy machine may be compiling
_QUIET = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def judge(request, monkeypatch):
    """A hasty one, unless a test asks for "usual"."""
    if getattr(request, "param", None) != "usual":
        monkeypatch.setattr(coach, "strongest_judge", lambda rules: "pimc:worlds=16")
        monkeypatch.setattr(coach, "Judge", partial(Judge, worlds=128))


@pytest.fixture
def site(request):
    with serving(getattr(request, "param", ["heuristic"])) as running:
        yield running


def no_browser(reason):
    if os.environ.get("FANTAN_REQUIRE_BROWSER") == "1":
        pytest.fail(f"FANTAN_REQUIRE_BROWSER is set, but {reason}", pytrace=False)
    pytest.skip(reason)


@pytest.fixture(scope="package")  # Playwright runs an event loop, which must not outlive these tests
def browser():
    wanted = (
        [os.environ["FANTAN_CHROMIUM"]]
        if os.environ.get("FANTAN_CHROMIUM")
        else ["chromium", "chromium-browser"]
    )
    path = next(filter(None, map(shutil.which, wanted)), None)
    if path is None:
        no_browser(f"there is no {wanted[0]}: put chromium on PATH, or its path in FANTAN_CHROMIUM")
    try:
        from playwright.sync_api import expect, sync_playwright
    except ImportError:
        no_browser("playwright is not installed: it comes with the dev extra")
    expect.set_options(timeout=_PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET, timeout=_PATIENCE)


@contextmanager
def _new_tab(browser):
    with browser.new_context(reduced_motion="reduce") as context:
        context.set_default_timeout(_PATIENCE)
        context.add_init_script("location.host && localStorage.setItem('fantan.pace', 'instant')")
        yield context.new_page()


@pytest.fixture(scope="package")
def _shared_tab(browser):
    with _new_tab(browser) as tab:
        yield tab


@pytest.fixture
def tab(request, browser):
    """Tests share one, which is quicker. With the parameter "own", a test may spoil it."""
    if getattr(request, "param", None) == "own":
        with _new_tab(browser) as own:
            yield own
    else:
        yield request.getfixturevalue("_shared_tab")


@pytest.fixture
def page(tab, site):
    """The form, at the fastest pace. The test fails if a script does, or if the page looks elsewhere."""
    faults, context = [], tab.context

    def is_own(url):
        return url.startswith(site.url) or url.endswith("/leave")  # the last test's page may be late with it

    listeners = {
        "weberror": lambda fault: faults.append(fault.error),
        "console": lambda line: "Failed to load" in line.text or line.type != "error" or faults.append(line),
        "request": lambda request: is_own(request.url) or faults.append(request.url),
    }
    for name, listener in listeners.items():
        context.on(name, listener)
    tab.set_viewport_size({"width": 1200, "height": 720})
    tab.goto(site.url)
    yield tab
    tab.evaluate("localStorage.clear(), sessionStorage.clear()")  # a later server may get the same port
    tab.unroute_all()
    for other in set(context.pages) - {tab}:
        other.close()
    tab.goto("about:blank")
    for name, listener in listeners.items():
        context.remove_listener(name, listener)
    assert faults == []
