import pytest
from browser import browser_page
from served import app_in, without_errors

from tincry.app.tasks import Tasks


@pytest.fixture
def app(tmp_path, monkeypatch):
    """Its commands get a process only when one is started, as most tests start none."""
    monkeypatch.setattr(Tasks, "get_ready", lambda _: None)
    with app_in(tmp_path / "studies") as app:
        yield app


@pytest.fixture
def page():
    """Of a laptop's size. An error in its console fails the test."""
    with browser_page(1366, 768) as page, without_errors(page):
        from playwright.sync_api import expect

        expect.set_options(timeout=90_000)
        yield page
