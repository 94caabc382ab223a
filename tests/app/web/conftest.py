import os
import shutil

import pytest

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


@pytest.fixture
def site():
    with serving() as running:
        yield running


def _no_browser(reason):
    if os.environ.get("FANTAN_REQUIRE_BROWSER") == "1":
        pytest.fail(f"FANTAN_REQUIRE_BROWSER is set, but {reason}", pytrace=False)
    pytest.skip(reason)


@pytest.fixture(scope="module")  # Playwright runs an event loop, which must not outlive these tests
def browser():
    wanted = (
        [os.environ["FANTAN_CHROMIUM"]]
        if os.environ.get("FANTAN_CHROMIUM")
        else ["chromium", "chromium-browser"]
    )
    path = next(filter(None, map(shutil.which, wanted)), None)
    if path is None:
        _no_browser(f"there is no {wanted[0]}: put chromium on PATH, or its path in FANTAN_CHROMIUM")
    try:
        from playwright.sync_api import expect, sync_playwright
    except ImportError:
        _no_browser("playwright is not installed: it comes with the dev extra")
    expect.set_options(timeout=_PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET, timeout=_PATIENCE)


@pytest.fixture
def page(browser, site):
    """The form, at the fastest pace. The test fails if a script does, or if the page looks elsewhere."""
    faults = []
    stored = {"origin": site.url.rstrip("/"), "localStorage": [{"name": "fantan.pace", "value": "instant"}]}
    with browser.new_context(
        viewport={"width": 1200, "height": 720}, reduced_motion="reduce", storage_state={"origins": [stored]}
    ) as context:
        context.set_default_timeout(_PATIENCE)
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on(
            "console",
            lambda line: "Failed to load" in line.text or line.type != "error" or faults.append(line),
        )
        context.on("request", lambda request: request.url.startswith(site.url) or faults.append(request.url))
        opened = context.new_page()
        opened.goto(site.url)
        yield opened
    assert faults == []
