import errno
import os
import pickle
import subprocess
import sys
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd
import pytest
from command import tincry as command
from instrument_files import some_hits, write_dta, write_vallen

import tincry
from tincry.core import scheduler
from tincry.core.jobs import Jobs
from tincry.core.parts import PARTS_FOLDER
from tincry.hits import measuring as table
from tincry.simulate import simulate
from tincry.store import load_run

pytestmark = pytest.mark.usefixtures("no_report")


@pytest.fixture
def no_report(monkeypatch):
    monkeypatch.setattr("tincry.report.write_report", lambda *_: None)


@pytest.fixture(scope="module")
def campaign(tmp_path_factory):
    folder = tmp_path_factory.mktemp("campaign")
    write_vallen(folder / "a.pridb", some_hits())
    write_dta(folder / "b.DTA", some_hits()[3:])
    recording = simulate("stream").dataset.recordings[0]
    signal = np.array([recording.read(channel, 0, 2_500_000) for channel in recording.channels[:2]]).T
    np.savez(folder / "stream.npz", signal=signal, rate_hz=recording.rate_hz)
    return folder


@pytest.fixture(scope="module")
def undisturbed(campaign):
    return tincry.analyze(campaign, clusters=2)


def assert_same(one, other):
    pd.testing.assert_frame_equal(one.hits, other.hits, check_exact=True)
    pd.testing.assert_frame_equal(one.events, other.events, check_exact=True)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler and two worker processes, on loopback."""
    distributed = pytest.importorskip("distributed")
    folder = tmp_path_factory.mktemp("dask")
    shared = ["--scheduler-file", folder / "scheduler.json", "--host", "127.0.0.1", "--no-dashboard"]
    commands = [["scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0"]]
    commands += [["worker", "--nthreads", "1", "--no-nanny", "--dashboard-address", "127.0.0.1:0"]] * 2
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *each, *shared], stderr=subprocess.DEVNULL) for each in commands
    ]
    try:
        with distributed.Client(
            scheduler_file=str(folder / "scheduler.json"), timeout=60, set_as_default=False
        ) as client:
            client.wait_for_workers(2, timeout=60)
            yield client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_one_job_two_jobs_and_a_scheduler_that_loses_a_worker_give_the_same_tables(campaign, cluster):
    client, workers = cluster
    address, segments = client.scheduler.address, {"segment.length_s": 0.02, "detect.bandpass_hz": [2e4, 4e5]}
    for settings in (segments, {}):
        alone = tincry.analyze(campaign, jobs=1, clusters=2, settings=settings)
        assert_same(alone, tincry.analyze(campaign, jobs=Jobs(2, batch_samples=2**15), clusters=2, settings=settings))
        assert_same(alone, tincry.analyze(campaign, scheduler=address, clusters=2, settings=settings))
    assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    def kill_one(label, done, total):
        if label == "Measuring hits" and done:
            workers[0].kill()

    assert_same(
        alone, tincry.analyze(campaign, jobs=Jobs(None, kill_one, batch_samples=2**15), scheduler=address, clusters=2)
    )
    assert workers[0].poll() is not None


@pytest.fixture
def measured(monkeypatch):
    """The number of waveforms in each batch that was measured."""
    counts, measure = [], table.measured_columns
    monkeypatch.setattr(
        table, "measured_columns", lambda signals, *rest: counts.append(len(signals)) or measure(signals, *rest)
    )
    return counts


def test_parts_are_kept_until_their_input_or_settings_change(tmp_path, measured):
    waveforms = np.random.default_rng(0).normal(size=(40, 4096))
    for name in "bc":
        np.savez(tmp_path / f"{name}.npz", waveforms=waveforms * ord(name), rate_hz=1e6)

    def analyze(names="bc", **options):
        measured.clear()
        return tincry.analyze([tmp_path / f"{name}.npz" for name in names], out=tmp_path / "runs" / names, **options)

    first = analyze(clusters=2)
    assert analyze(clusters=3).hits["cluster"].max() == 3
    np.testing.assert_array_equal(analyze("c").hits["rms_v"], first.hits["rms_v"][40:])
    assert not measured
    analyze(settings={"measure.rolloff": 0.5})
    assert sum(measured) == 80
    # The same size and date, and other samples.
    before = (tmp_path / "b.npz").stat()
    np.savez(tmp_path / "b.npz", waveforms=waveforms, rate_hz=1e6)
    os.utime(tmp_path / "b.npz", ns=(before.st_atime_ns, before.st_mtime_ns))
    np.testing.assert_allclose(analyze().hits["rms_v"][:40], first.hits["rms_v"][:40] / ord("b"), rtol=1e-5)
    assert sum(measured) == 40
    for part in (tmp_path / "runs" / PARTS_FOLDER).glob("*/*"):
        part.write_bytes(part.read_bytes()[:-9] + b"corrupted")
    pd.testing.assert_frame_equal(analyze("c", clusters=2).hits, tincry.analyze(tmp_path / "c.npz", clusters=2).hits)


KILLED = """
import os, sys, pathlib, tincry, tincry.report, tincry.store.run as run, tincry.features.sets as sets
tincry.report.write_report = lambda *_: None
moments = {"features": (sets, "_compute_part"), "writing": (run, "write_run"), "swap": (pathlib.Path, "rename")}
owner, name = moments[sys.argv[3]]
real = getattr(owner, name)
setattr(owner, name, lambda *a: (real(*a), os._exit(9)))
tincry.analyze(sys.argv[1], out=sys.argv[2], clusters=2)
"""


@pytest.mark.parametrize("moment", ["features", "writing", "swap"])
def test_a_killed_run_leaves_the_earlier_one_and_resumes(campaign, undisturbed, tmp_path, measured, moment):
    out = tmp_path / "run"
    earlier = tincry.analyze(campaign, out=out, clusters=3, settings={"keep_parts": False})
    assert subprocess.run([sys.executable, "-c", KILLED, campaign, out, moment]).returncode == 9
    assert_same(load_run(out), earlier)
    measured.clear()
    again = tincry.analyze(campaign, out=out, clusters=2)
    assert not measured
    assert_same(again, undisturbed)


def test_a_full_disk_leaves_the_earlier_run(campaign, undisturbed, tmp_path, monkeypatch):
    def half(path, content):
        with path.open("wb") as file:
            file.write(content[: len(content) // 2])
        raise OSError(errno.ENOSPC, "No space left on device")

    earlier = tincry.analyze(campaign / "a.pridb", out=tmp_path / "run", clusters=2)
    with monkeypatch.context() as full, pytest.raises(tincry.InputError, match="No space left"):
        full.setattr(Path, "write_bytes", half)
        tincry.analyze(campaign, out=tmp_path / "run", clusters=2)
    assert_same(load_run(tmp_path / "run"), earlier)
    assert_same(tincry.analyze(campaign, out=tmp_path / "run", clusters=2), undisturbed)


def test_unreadable_files_are_named_and_the_others_analysed(tmp_path, monkeypatch):
    monkeypatch.undo()
    (data := tmp_path / "data").mkdir()
    write_dta(data / "good.DTA", some_hits())
    (data / "foreign.DTA").write_bytes(b"x" * 99)
    (data / "empty.pridb").touch()
    np.savez(data / "nan.npz", waveforms=np.full((3, 99), np.nan), rate_hz=1e6)
    outcome = command("analyze", data, "--out", tmp_path / "run")
    report = (tmp_path / "run" / "report.html").read_text(encoding="utf-8")
    assert (outcome.status, len(load_run(tmp_path / "run").hits)) == (2, len(some_hits()))
    assert all(name in report and name in outcome.out for name in ("foreign.DTA", "empty.pridb", "nan.npz"))


def test_a_path_travels_as_text_so_that_another_system_can_make_its_own():
    content = scheduler._packed([PureWindowsPath(r"\\server\share\a.npz")])
    assert (b"Windows" in content, b"Posix" in content) == (False, False)
    assert pickle.loads(content) == [Path("//server/share/a.npz")]


def test_a_run_ends_once_every_worker_is_lost(campaign, cluster, monkeypatch):
    client, workers = cluster
    monkeypatch.setattr(scheduler, "_WITHOUT_WORKERS_S", 3)

    def kill_all(label, done, total):
        for each in workers * (label == "Reading files"):
            each.kill()

    with pytest.raises(tincry.InputError, match="no worker for 3 s"):
        tincry.analyze(campaign, jobs=Jobs(None, kill_all), scheduler=client.scheduler.address)
