"""Pages in a real browser."""

import os
import shutil
from contextlib import contextmanager

import pytest


@contextmanager
def chromium(*flags):
    """Headless. Without one the test skips, but in CI it fails."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=flags) as browser:
        yield browser


@contextmanager
def browser_page(width=1100, height=900):
    with chromium() as browser:
        yield browser.new_page(viewport={"width": width, "height": height})
