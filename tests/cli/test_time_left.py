from types import SimpleNamespace

from tincry.cli import terminal


def test_without_a_terminal_a_long_step_says_its_time_left_now_and_then(monkeypatch, capsys):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(terminal, "time", SimpleNamespace(monotonic=lambda: clock.now))
    with terminal.working(1) as jobs:
        for label, parts in (("Reading", 8), ("Training", 126)):
            jobs.report(label, 0, parts)
            # The compiler.
            clock.now += 60
            for done in range(1, parts + 1):
                clock.now += 1
                jobs.report(label, done, parts)
    assert capsys.readouterr().err.splitlines() == [
        "Training: 5% done, about 2 min left",
        "Training: 29% done, about 2 min left",
        "Training: 52% done, about 60 s left",
        "Training: 76% done, about 30 s left",
    ]
