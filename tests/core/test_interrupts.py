import os
import shutil
import signal
import subprocess
import sys
import venv
from contextlib import suppress
from pathlib import Path

import pytest
from signals import two_tones

import tincry
from tincry.report import page
from tincry.store import load_run

SAVES_SLOWLY = """
import time
try:
    print("working", flush=True)
    time.sleep(60)
except KeyboardInterrupt:
    time.sleep(1)
    print("saved")
"""


@pytest.fixture
def ctrl_c():
    """A shell starts background jobs deaf to Ctrl+C."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("then", [None, ValueError])
def test_ctrl_c_that_a_library_swallows_still_keeps_the_old_run(tmp_path, monkeypatch, ctrl_c, then):
    def save(view, plot, folder):
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
        if then:
            raise then
        return ""

    monkeypatch.setattr(page, "_save", lambda view, plot, folder: "")
    tincry.analyze(two_tones(40), out=tmp_path / "run")
    monkeypatch.setattr(page, "_save", save)
    with pytest.raises(KeyboardInterrupt):
        tincry.analyze(two_tones(60), out=tmp_path / "run")
    assert len(load_run(tmp_path / "run").hits) == 40
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert len(tincry.analyze(two_tones(30)).hits) == 30


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl+C to one group of processes")
def test_run_py_lets_the_command_save_after_ctrl_c(tmp_path, ctrl_c):
    for name in ("run.py", "pyproject.toml"):
        shutil.copy(Path(__file__).parents[2] / name, tmp_path)
    venv.create(tmp_path / ".venv", symlinks=True)
    stamp = bytes(tmp_path.resolve()) + (tmp_path / "pyproject.toml").read_bytes()
    (tmp_path / ".venv" / "installed").write_bytes(stamp)
    (tmp_path / "tincry.py").write_text(SAVES_SLOWLY)
    with subprocess.Popen(
        [sys.executable, "run.py", "watch"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        text=True,
        process_group=0,
    ) as process:
        assert process.stdout.readline() == "working\n"
        os.killpg(process.pid, signal.SIGINT)
        assert (process.stdout.read(), process.wait()) == ("saved\n", 0)
