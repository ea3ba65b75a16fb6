import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """It is offline and west of UTC, and fails the test on a script error or a request."""
    context = browser.new_context(offline=True, timezone_id="America/Los_Angeles")
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))
    page.on("request", lambda sent: sent.url.startswith("http") and faults.append(sent.url))
    yield page
    context.close()
    assert faults == []
