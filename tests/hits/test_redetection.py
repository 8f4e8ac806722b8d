import sqlite3
from contextlib import closing

import numpy as np
import pytest
from instrument_files import some_hits, write_vallen
from made_runs import made_hits
from scipy.signal import butter, sosfilt

import tincry

RATE_HZ, PRETRIGGER = 2e6, 200
TIMES = np.arange(2048) / RATE_HZ


def burst(volts, hertz, start_s):
    since = (TIMES - start_s).clip(0)
    return volts * np.sin(2 * np.pi * hertz * since) * np.exp(-since / 1e-4) * (1 - np.exp(-since / 1e-5))


def records():
    """A loud knock at 30 kHz triggered each. In the first two, a crack at 300 kHz follows 100 µs later."""
    knock, crack = burst(0.01, 3e4, 1e-4), burst(0.001, 3e5, 2e-4)
    signals = np.array([knock + crack, knock + 2 * crack, knock], np.float32)
    stated = {"time_s": [1.0, 2.0, 3.0], "threshold_db": [40.0] * 3, "amplitude_db": [78.0] * 3, "counts": [9] * 3}
    return {"waveforms": signals, "rate_hz": RATE_HZ, "pretrigger_s": PRETRIGGER / RATE_HZ, **stated}


def test_a_band_finds_the_cracks_under_the_knocks():
    hits = tincry.find_hits(records(), settings={"detect.bandpass_hz": [2e5, 6e5]})
    table = hits.table
    filtered = sosfilt(butter(4, (2e5, 6e5), "bandpass", fs=RATE_HZ, output="sos"), records()["waveforms"][0])
    np.testing.assert_allclose(hits.waveforms[0], filtered, atol=1e-6)
    assert table["amplitude_db"][:2].tolist() == pytest.approx(
        20 * np.log10(np.abs(filtered).max() * np.r_[1e6, 2e6]), abs=0.1
    )
    assert table["peak_frequency_hz"][0] == pytest.approx(3e5, rel=0.01)
    assert (table["time_s"][:2] - [1, 2]).tolist() == pytest.approx([1e-4, 1e-4], abs=8e-6)
    assert table["left_out"].fillna("").tolist() == ["", "", "not detected again"]
    assert (table["amplitude_db_stored"].tolist(), table["time_s_stored"].tolist()) == ([78] * 3, [1, 2, 3])


def test_a_new_threshold_counts_anew_only_when_asked():
    assert tincry.find_hits(records(), threshold_db=90).table["selected"].all()
    again = {"detect.stored_hits": True}
    assert not tincry.find_hits(records(), threshold_db=90, settings=again).table["selected"].any()
    # The knock's first rise passes 6 mV, and its second does not.
    assert tincry.find_hits(records(), threshold_db=20 * np.log10(6000), settings=again).table["counts"][2] == 1


def test_a_filter_does_not_hide_clipping():
    clipped = records() | {"waveforms": records()["waveforms"].clip(-0.004, 0.004), "full_scale_v": 0.004}
    assert tincry.find_hits(clipped, settings={"detect.bandpass_hz": [2e5, 6e5]}).table["saturated"].all()


def test_a_table_without_waveforms_stays_as_it_is_and_says_so():
    hits = tincry.find_hits(made_hits(5), settings={"detect.bandpass_hz": [2e5, 6e5]})
    assert hits.table["selected"].all()
    assert "neither filtered nor detected again" in hits.warnings[0]


def test_a_threshold_that_stands_only_with_the_waveforms_serves(tmp_path):
    path, band = write_vallen(tmp_path / "test.pridb", some_hits()), {"detect.bandpass_hz": [5e4, 6e5]}
    stated = tincry.find_hits(path, settings=band)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE ae_data SET Thr = NULL")
    hits, columns = tincry.find_hits(path, settings=band), ["threshold_db", "duration_s", "counts", "time_s"]
    assert hits.table[columns].equals(stated.table[columns])
    assert (set(hits.table["threshold_db"]), hits.warnings) == ({40}, ())
    assert "threshold_db" not in tincry.find_hits(path).table


def test_without_any_threshold_the_run_says_so_and_an_empty_band_keeps_no_hit():
    bare = {key: value for key, value in records().items() if key != "threshold_db"}
    hits = tincry.find_hits(bare, settings={"detect.bandpass_hz": [2e5, 6e5]})
    assert hits.table["selected"].tolist() == [True, True, False]
    assert hits.warnings[-1].startswith("No threshold is known for 3 stored hits")
    empty = tincry.find_hits(bare, settings={"detect.bandpass_hz": [100, 600]})
    assert not empty.table["selected"].any()
    assert empty.warnings[-1].startswith("No stored hit was detected again")


def test_a_band_that_passes_everything_gives_the_instruments_durations(real_data):
    path = real_data / "pla-tensile" / "P0_90_2.pridb"
    table = tincry.find_hits(path, settings={"detect.bandpass_hz": [1e3, 2.4e6]}).table
    assert table["duration_s"].median() == pytest.approx(table["duration_s_stored"].median(), rel=0.15)
