from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
from browser import chromium
from served import app_in, commands_in_this_process, without_errors

from tincry.app.tasks import Tasks

# Imitating a graphics card, and drawing each new window's address bar, take longer than the app's own work.
_FLAGS = (
    "--disable-gpu",
    "--disable-gpu-rasterization",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess",
)
_open = ExitStack()


@pytest.fixture
def app(tmp_path, monkeypatch, request):
    """Its commands run in this process and render no figure, unless the test is marked `worker`."""
    monkeypatch.setattr(Tasks, "get_ready", lambda _: None)
    if not request.node.get_closest_marker("worker"):
        commands_in_this_process(monkeypatch)
        request.getfixturevalue("unrendered")
    with app_in(tmp_path / "studies") as app:
        yield app


@cache
def _browser():
    return _open.enter_context(chromium(*_FLAGS))


@pytest.fixture
def page():
    """Of a laptop's size, and with nothing stored. An error in its console fails the test."""
    with _browser().new_page(viewport={"width": 1366, "height": 768}) as page, without_errors(page):
        from playwright.sync_api import expect

        expect.set_options(timeout=90_000)
        yield page


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown(nextitem):
    """These tests share a browser. Its event loop must not run beside any others."""
    if nextitem is None or not nextitem.path.is_relative_to(Path(__file__).parent):
        _browser.cache_clear()
        _open.close()
