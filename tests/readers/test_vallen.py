import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from instrument_files import RATE_HZ, Hit, some_hits, write_vallen

from tincry.core.errors import InputError
from tincry.readers.reading import read

HITS = some_hits()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "x.pridb"


def change(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(statement)


def test_stored_values_flags_and_parametrics(path):
    hits = [replace(hit, status=status) for hit, status in zip(HITS, [0, 16, 1, 64, 2048], strict=False)]
    dataset = read(write_vallen(path, hits, load=[(0.5, 2.5)]))
    first = dataset.hits.iloc[0]
    assert first.amplitude_db == pytest.approx(20 * np.log10(HITS[0].peak_v / 1e-6))
    assert (first.threshold_db, first.noise_rms_v, first.signal_strength_vs) == pytest.approx((40, 4e-6, 5e-9))
    flagged = {name: np.flatnonzero(dataset.hits[name]).tolist() for name in ("saturated", "truncated", "pulser")}
    assert flagged == {"saturated": [1], "truncated": [2], "pulser": [3, 4]}
    assert dataset.parametrics.to_dict("records") == [{"source": "x", "section": 0, "time_s": 0.5, "pa0_v": 2.5}]
    assert dataset.waveforms.index.loc[0, "full_scale_v"] == pytest.approx(32768 * 3e-6)


def test_either_file_or_both_give_one_source(path):
    write_vallen(path, HITS)
    tradb = path.with_suffix(".tradb").rename(path.with_name("X.TraDB"))
    for inputs in (path, tradb, [tradb, path, path.parent]):
        dataset = read(inputs)
        assert (dataset.sources[0].files, len(dataset.hits), dataset.warnings) == ((path, tradb), 12, ())


def test_a_restarted_trai_does_not_give_a_hit_another_hits_waveform(path):
    earlier = [replace(hit, has_waveform=False) for hit in some_hits(seed=1)]
    later = some_hits(5, start_s=375)
    dataset = read(write_vallen(path, earlier, later))
    assert dataset.hits["section"].tolist() == [0] * 12 + [1] * 5
    assert dataset.waveforms.index.index.tolist() == list(range(12, 17))
    np.testing.assert_allclose(dataset.waveforms.read(), [hit.volts for hit in later], atol=2e-6)


def test_a_record_triggered_before_its_hit_has_a_longer_pretrigger(path):
    write_vallen(path, HITS)
    change(path.with_suffix(".tradb"), "UPDATE tr_data SET Time = Time - 100")
    assert (read(path).waveforms.index["pretrigger"] == 120).all()


def test_a_gap_in_a_stream_makes_a_new_recording(path):
    step_s = 512 / RATE_HZ
    slices = [Hit(1000 + at * step_s, 1, HITS[at].volts, pretrigger=0) for at in (0, 1, 2, 5, 6)]
    dataset = read(write_vallen(path, slices))
    assert dataset.hits.empty
    assert "5 stored hits" in dataset.warnings[0]
    assert [(each.n_samples, each.first_sample) for each in dataset.recordings] == [(1536, 0), (1024, 1536)]
    assert dataset.recordings[1].start_s == pytest.approx(1000 + 5 * step_s, abs=1e-8)


def test_bursts_without_a_pretrigger_are_no_stream(path):
    dataset = read(write_vallen(path, [replace(hit, pretrigger=0) for hit in HITS]))
    assert (len(dataset.waveforms), dataset.recordings) == (12, ())


@pytest.mark.parametrize("suffix", [".pridb", ".tradb"])
@pytest.mark.parametrize("share", [0.5, 0.77, 0.995])
def test_a_cut_file_gives_what_lies_before_the_cut(path, suffix, share):
    whole = read(write_vallen(path, some_hits(400, samples=2500)))
    signals = whole.waveforms.read()
    file = path.with_suffix(suffix)
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    dataset = read(path)
    count = len(dataset.waveforms)
    assert 400 * (share - 0.4) < count < 400
    assert f"x{suffix} is cut short" in dataset.warnings[0]
    assert dataset.hits.equals(whole.hits[: len(dataset.hits)])
    np.testing.assert_array_equal(dataset.waveforms.read(), signals[:count])


@pytest.mark.parametrize("damage", ["Data = x'0102'", "Data = x'010203', DataFormat = 2", "Data = NULL"])
def test_damaged_samples_are_refused_when_read(path, damage):
    write_vallen(path, HITS)
    change(path.with_suffix(".tradb"), f"UPDATE tr_data SET {damage} WHERE SetID = 3")
    with pytest.raises(InputError, match=r"x\.tradb is damaged"):
        read(path).waveforms.read()


def test_rows_of_a_running_acquisition_are_seen(path):
    write_vallen(path, HITS, wal=True)
    with closing(sqlite3.connect(path)) as writer:
        writer.execute("INSERT INTO ae_data (SetType, Time, Chan, Amp) VALUES (2, 990000000, 1, 100)")
        writer.commit()
        assert len(read(path).hits) == 13


def test_another_database_is_refused(path):
    change(path, "CREATE TABLE other (x)")
    with pytest.raises(InputError, match="not the Vallen file"):
        read(path)


def test_a_given_gain_is_not_applied_in_silence(path):
    assert "not applied to x.pridb" in read(write_vallen(path, HITS), gain_db=34).warnings[0]
