import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from command import tincry as command
from exports import aewin_waveform
from following import copy_rows, growing
from instrument_files import RATE_HZ, Hit, write_dta, write_vallen
from signals import burst

import tincry
from tincry.core.jobs import Jobs
from tincry.hits.streams.detection import cut_hits
from tincry.live import following, reporting
from tincry.live.alerts import alerts_for
from tincry.live.streams import cut_new
from tincry.store.journal import sole_writer
from tincry.store.recipes import load_recipe

RAW = {"read": {"raw_type": "float32", "raw_channels": 2, "rate_hz": RATE_HZ}}
KEYS = ["source", "section", "channel", "record"]


def stream(seed, samples=1_200_000):
    """Two channels whose bursts change their pitch half way."""
    random = np.random.default_rng(seed)
    signal = random.normal(0, 1e-5, (samples, 2))
    for start in range(1000, samples - 3000, 9973):
        shape = burst(1e5 if start < samples / 2 else 3e5)
        signal[start : start + len(shape)] += shape[:, None] * random.uniform(0.5, 1, 2)
    return signal.astype(np.float32)


@pytest.fixture(scope="module")
def models():
    stages = pd.DataFrame({"start_s": [0, 0.3], "end_s": [0.3, 0.6], "label": ["early", "late"]})
    options = {"rate_hz": RATE_HZ, "stages": stages}
    quick = {"classify.method": "lda", "features.sets": ["spectrum"], "detect.bandpass_hz": [2e4, 6e5]}
    segments = tincry.train(
        {"signal": stream(0)}, recipe="wood-stages", settings={"segment.length_s": 0.005}, **options
    )
    return {"segments": segments, "hits": tincry.train({"signal": stream(0)}, settings=quick, **options)}


def assert_as_predicted(live, whole):
    live, whole = (run.hits.sort_values(KEYS, ignore_index=True) for run in (live, whole))
    columns = [*KEYS, "time_s", "amplitude_db", "rms_v", "predicted", "confidence"]
    pd.testing.assert_frame_equal(live[columns], whole[columns], rtol=1e-5)
    assert live["hit_id"].is_unique
    assert pd.factorize(live["event_id"])[0].tolist() == pd.factorize(whole["event_id"])[0].tolist()


@pytest.mark.parametrize("kind", ["segments", "hits"])
def test_raw_samples_get_the_labels_of_the_finished_file_across_restarts(tmp_path, follow, models, kind):
    path, model = tmp_path / "test.raw", models[kind]
    run, alerts = follow(path, growing(path, stream(1).tobytes(), 12), restarts=(3, 9), model=model, settings=RAW)
    assert_as_predicted(run, tincry.predict(model, path, settings=RAW))
    assert [(each["alert"], each["stage"]) for each in alerts] == [("stage", "early"), ("stage", "late")]
    assert 0.3 < alerts[1]["time_s"] < 0.45
    assert [json.loads(line) for line in (run.folder / "alerts.jsonl").read_text().splitlines()] == alerts
    assert pd.read_csv(run.folder / "hits.csv")["record"].tolist() == run.hits["record"].tolist()
    assert len(run.events) == run.hits["event_id"].nunique() == len(run.hits) / 2


def test_a_channel_that_is_switched_on_late_holds_up_no_other():
    signal, cursors, found = stream(1, 1_700_000), {}, []
    signal[:1_200_000, 1] = 0
    for stop in (600_000, 700_000, 1_100_000, 1_700_000, None):
        recordings = tincry.read({"signal": signal[:stop]}, rate_hz=RATE_HZ).recordings
        found.append(cut_new(recordings, cursors, load_recipe(), 2e-4, stop is None, Jobs(1))[0].hits)
    assert 0.45 < found[2]["time_s"].max() < 0.55
    live, whole = (each.sort_values(KEYS)[KEYS[1:]] for each in (pd.concat(found), cut_hits(recordings).dataset.hits))
    assert np.array_equal(live, whole)


def event_hits(count=30):
    random = np.random.default_rng(0)
    pitches = [(n, channel, (1e5, 3e5)[n % 2]) for n in range(count) for channel in (1, 2)[: 1 + (n < 3 or n > 20)]]
    return [Hit(n + c * 2e-5, c, burst(hz) + random.normal(0, 1e-5, len(burst(hz)))) for n, c, hz in pitches]


def test_a_half_written_mistras_record_is_waited_for(tmp_path, follow, models):
    write_dta(tmp_path / "whole", event_hits())
    path = tmp_path / "test.DTA"
    run, _ = follow(path, growing(path, (tmp_path / "whole").read_bytes(), 15), restarts=(7,), model=models["hits"])
    assert_as_predicted(run, tincry.predict(models["hits"], path))


@pytest.mark.parametrize(("kind", "order"), [("segments", 1), ("hits", 1), ("hits", -1)])
def test_a_vallen_pair_of_which_one_lags(tmp_path, follow, models, kind, order):
    pieces = stream(1).T.reshape(2, 24, -1)
    records = [Hit(n * pieces.shape[2] / RATE_HZ, c + 1, pieces[c, n], pretrigger=0) for n in range(24) for c in (0, 1)]
    write_vallen(tmp_path / "whole.pridb", records if kind == "segments" else event_hits())

    def copy(suffix, last):
        copy_rows(tmp_path / f"whole{suffix}", tmp_path / f"test{suffix}", last)

    for suffix in (suffixes := (".pridb", ".tradb")):
        copy(suffix, 0)
    # Each step adds rows: on a busy computer, one that adds none is a pause that ends the latest event.
    lasts = (9, 20, 31, 38, 80)
    steps = [lambda each=each, last=last: copy(each, last) for last in lasts for each in suffixes[::order]]
    run, _ = follow(tmp_path / "test.pridb", steps, restarts=(6,), model=models[kind])
    assert_as_predicted(run, tincry.predict(models[kind], tmp_path / "test.pridb"))


def test_a_folder_that_gains_files_one_of_them_damaged(tmp_path, follow):
    steps = [
        lambda: write_dta(tmp_path / "a.DTA", event_hits(3)),
        lambda: (tmp_path / "bad.DTA").write_bytes(b"x" * 50),
    ]
    steps += [lambda: np.savez(tmp_path / "b.npz", waveforms=np.ones((4, 99)), rate_hz=1e6)]
    run, alerts = follow(tmp_path, steps, restarts=(0,))
    assert run.hits["source"].value_counts().to_dict() == {"a": 6, "b": 4}
    assert [(each["alert"], "bad.DTA" in each["reason"]) for each in alerts] == [("unreadable", True)]
    with pytest.raises(tincry.InputError, match="another path, model or settings"):
        tincry.watch(tmp_path, out=tmp_path / "live", threshold_db=40)


def test_copies_count_once_and_another_test_under_the_same_name_is_refused(tmp_path, follow):
    (data := tmp_path / "data").mkdir()
    write_dta(data / "a.DTA", event_hits(3))
    follow(data, [])
    (edited := tmp_path / "live" / "hits.csv").write_text(
        "my notes," + edited.read_text(encoding="utf-8"), encoding="utf-8"
    )
    (data / "a.DTA").rename(data / "b.DTA")
    write_dta(data / "a.DTA", [replace(hit, time_s=hit.time_s + 1) for hit in event_hits(5)])
    run, alerts = follow(data, [])
    assert (len(run.hits), len(pd.read_csv(edited)), "another test" in alerts[0]["reason"]) == (6, 6, True)
    assert edited.with_stem("hits (yours)").read_text(encoding="utf-8").startswith("my notes")
    with pytest.raises(tincry.InputError, match="belongs to `tincry watch`"):
        tincry.analyze(data, out=run.folder)


def test_waveform_files_in_any_order_after_a_start_with_wrong_settings(tmp_path, follow):
    (data := tmp_path / "data").mkdir()
    for number, options in ((10, {}), (10, {"rate_hz": RATE_HZ}), (2, {"rate_hz": RATE_HZ})):
        (data / f"test_1_{number}_{number}000000.txt").write_text(aewin_waveform(number * burst(1e5), header=False))
        run, _ = follow(data, [], **options)
    assert run.hits[["source", "record"]].to_numpy().tolist() == [["test", 10], ["test", 2]]


def test_a_killed_watch_goes_on_and_says_that_it_is_behind(tmp_path):
    (path := tmp_path / "test.raw").write_bytes(np.tile(stream(1), (9, 1)).tobytes())
    arguments = ["watch", path, "--out", tmp_path / "live", "--rate", RATE_HZ, "--set", "read.raw_type=float32"]
    arguments += ["--set", "read.raw_channels=2", "--set", "watch.behind_s=1"]
    with subprocess.Popen([sys.executable, "-m", "tincry", *map(str, arguments)], stdout=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["alert"] == "behind"
        assert "Another `tincry watch`" in command(*arguments).err
        process.kill()
    with (tmp_path / "live" / "hits.csv").open("a") as file:
        file.write("half a row")
    assert command(*arguments, "--stop-after", 0).status == 0
    whole = tincry.analyze(path, settings=RAW, clusters=1).hits
    assert pd.read_csv(tmp_path / "live" / "hits.csv")["record"].tolist() == whole["record"].tolist()
    assert f"{len(whole):,} hits" in (tmp_path / "live" / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("size", [7, 1000])
def test_limits_raise_one_alert_each_however_the_hits_come(size):
    random = np.random.default_rng(0)
    amplitudes = 40 + np.r_[random.exponential(4, 600), random.exponential(12, 400)]
    hits = pd.DataFrame({"time_s": np.r_[np.arange(600) / 10, 60 + np.arange(400) / 100], "amplitude_db": amplitudes})
    hits = hits.assign(selected=True, energy_aj=np.where(hits.index < 600, 1.0, 50))
    limits = {"hit_rate_above": 50, "b_value_below": 1.2, "historic_above": 3, "severity_above": 25}
    recipe, memory = load_recipe().changed({"watch": limits}), {}
    alerts = [each for at in range(0, 1000, size) for each in alerts_for(hits[at : at + size], memory, recipe)]
    times = {each["alert"]: each["time_s"] for each in alerts}
    historic = tincry.indices.historic_index(hits["energy_aj"])
    assert len(alerts) == 4
    assert (times["severity"], times["historic_index"]) == (60.09, hits["time_s"][np.argmax(historic > 3)])
    assert times["hit_rate"] == pytest.approx(60.45, abs=0.011)
    assert 60 < times["b_value"] < 61.5


def test_a_watch_goes_on_when_the_usual_settings_of_clustering_have_changed(follow, tmp_path):
    stream(1, 100_000).tofile(path := tmp_path / "test.raw")
    before, _ = follow(path, [], settings=RAW | {"cluster.before_break": False})
    assert len(follow(path, [], settings=RAW)[0].hits) == len(before.hits) > 0


def test_a_log_that_keeps_its_size_and_time_is_still_seen_to_change(tmp_path, follow, monkeypatch):
    path = write_vallen(tmp_path / "test.pridb", [Hit(1, 1, burst(1e5), has_waveform=False)], wal=True)
    monkeypatch.setattr("tincry.live.following.stamp_of", lambda path: (0,))
    with closing(sqlite3.connect(path)) as database:

        def add():
            row = "SELECT 2, max(Time) + 1e7, 1, 0, 500 FROM ae_data"
            database.executescript(
                f"PRAGMA wal_checkpoint; INSERT INTO ae_data (SetType, Time, Chan, Status, Amp) {row}"
            )

        run, _ = follow(path, [add] * 3)
    assert run.hits["time_s"].tolist() == [1, 2, 3, 4]


def test_a_long_tests_report_shows_its_latest_hits_and_leaves_the_tables_alone(tmp_path, follow, monkeypatch):
    """In a folder that counts as large, whose first file is finished before the others come."""
    monkeypatch.setattr(following, "_FEW_FILES", 0)
    (data := tmp_path / "data").mkdir()
    write_dta(data / "a.DTA", event_hits(3))
    steps = [lambda: None, lambda: write_dta(data / "b.DTA", event_hits(80)[6:105])]
    run, _ = follow(data, steps, settings={"watch.report_hits": 100, "watch.finished_s": 0.001})
    shown, table = [], run.folder / "hits.parquet"
    monkeypatch.setattr(reporting, "write_report", lambda run, _: shown.extend(run.hits["time_s"].round()))
    table.write_text("as it was")
    reporting.refresh_report(run.folder)
    assert (shown, table.read_text()) == (run.hits["time_s"][5:].round().tolist(), "as it was")
    reporting.refresh_tables(run.folder)
    assert pd.read_parquet(table)["source"].tolist() == ["a"] * 6 + ["b"] * 99


def test_the_reporter_ends_when_its_watch_is_gone(tmp_path):
    code = "from tincry.live import reporting as r\n"
    code += "r.main(lambda _: (print(flush=True), r.time.sleep(60)))"
    with sole_writer(tmp_path):
        process = subprocess.Popen([sys.executable, "-c", code, tmp_path], stdout=subprocess.PIPE)
        process.stdout.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(1.2)
    with process:
        assert process.wait(20) == 0
