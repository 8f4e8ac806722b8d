import pytest

import tincry
from tincry.live import reporting
from tincry.store import load_run


@pytest.fixture
def follow(monkeypatch, tmp_path):
    """Watch while each of `steps` is taken between two looks. Those at `restarts` end the watch, as Ctrl+C does."""
    monkeypatch.setattr(reporting, "write_report", lambda *_: None)

    def follow(path, steps, restarts=(), **options):
        steps, alerts = list(enumerate(steps))[::-1], []

        def step(*_):
            if steps:
                number, take = steps.pop()
                take()
                if number in restarts:
                    raise KeyboardInterrupt

        monkeypatch.setattr(reporting.Reporter, "keep_current", step)
        for _ in range(len(restarts) + 1):
            tincry.watch(path, out=tmp_path / "live", stop_after_s=0.7, on_alert=alerts.append, **options)
        return load_run(tmp_path / "live"), alerts

    return follow
