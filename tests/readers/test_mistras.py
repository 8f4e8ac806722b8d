import struct
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from instrument_files import RATE_HZ, dta_hit, dta_opening, message, some_hits, write_dta

from tincry.core.errors import InputError
from tincry.readers.reading import read

HITS = some_hits(6)
WHOLE = dta_opening() + b"".join(dta_hit(hit) for hit in HITS)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "x.DTA"


def assert_waveforms(dataset, hits, atol=2e-6):
    np.testing.assert_allclose(dataset.waveforms.read(), [hit.volts for hit in hits], atol=atol)


def test_stored_values_in_tincrys_units(path):
    dataset = read(write_dta(path, HITS, load=[(0.5, -2.5), (1.5, 5)], features=(1, 3, 5, 6, 17, 21)))
    first = dataset.hits.iloc[0]
    assert (first.time_s, first.channel, first.counts, first.threshold_db) == (1.0, 1, 7, 45)
    assert (first.duration_s, first.para1_v, first.noise_rms_v) == pytest.approx((205e-6, 1.25, 1e-4))
    assert first.energy_aj == pytest.approx(HITS[0].energy_aj)
    assert dataset.parametrics.to_numpy().tolist() == [["x", 0, 0.5, -2.5], ["x", 0, 1.5, 5.0]]
    record = dataset.waveforms.index.loc[0]
    assert (record.rate_hz, record.pretrigger, record.full_scale_v) == (RATE_HZ, 100, 0.1)
    assert not dataset.warnings


def test_hits_out_of_order_with_equal_times_and_a_missing_waveform(path):
    hits = [HITS[2], replace(HITS[0], has_waveform=False), replace(HITS[1], time_s=HITS[0].time_s)]
    dataset = read(write_dta(path, hits))
    assert dataset.hits["record"].tolist() == [1, 2, 0]
    assert sorted(dataset.waveforms.index.index) == [1, 2]
    np.testing.assert_allclose(dataset.waveforms[1], HITS[1].volts, atol=2e-6)


def test_times_keep_every_tick_after_weeks(path):
    hits = [replace(HITS[0], time_s=3e6), replace(HITS[2], time_s=3e6 + 0.25e-6)]
    dataset = read(write_dta(path, hits))
    assert np.diff(dataset.hits["time_s"]) == pytest.approx(0.25e-6, rel=0.01)
    assert_waveforms(dataset, hits)


@pytest.mark.parametrize(("features", "has_counts"), [((1, 77, 3, 5, 6, 21), True), ((77, 3, 78, 6), False)])
def test_unlisted_features_are_stepped_over(path, features, has_counts):
    dataset = read(write_dta(path, HITS, features=features))
    assert dataset.hits["amplitude_db"].tolist() == [int(20 * np.log10(hit.peak_v * 1e6)) for hit in HITS]
    assert (dataset.hits["para1_v"] == 1.25).all()
    assert ("counts" in dataset.hits) == has_counts
    assert "ID 77" in dataset.warnings[0]


@pytest.mark.parametrize("delay", [-100, 50])
def test_trigger_delay_of_either_sign(path, delay):
    assert (read(write_dta(path, HITS, delay=delay)).waveforms.index["pretrigger"] == -delay).all()


def test_waveforms_five_times_too_high_are_rescaled(path):
    dataset = read(write_dta(path, HITS, gains_db={0: 26}))
    assert_waveforms(dataset, HITS)
    assert "5.0 times" in dataset.warnings[0]
    assert dataset.waveforms.index["full_scale_v"].tolist() == pytest.approx([0.1] * 6)


def test_a_channel_without_a_gain(path):
    assert_waveforms(read(write_dta(path, HITS, gains_db={1: 40})), HITS)
    write_dta(path, HITS, gains_db={1: 40}, features=(3,))
    assert not read(path).sources[0].calibrated
    assert read(path, gain_db=40).sources[0].calibrated
    assert_waveforms(read(path, gain_db=40), HITS)


def test_given_values_neither_win_nor_pass_in_silence(path):
    dataset = read(write_dta(path, HITS), gain_db=20, rate_hz=1e6)
    assert_waveforms(dataset, HITS)
    assert "states 40 dB" in dataset.warnings[0]
    assert "2,000,000 Hz" in dataset.warnings[1]
    assert not read(path, gain_db=40, rate_hz=RATE_HZ).warnings


def test_a_missing_rate_is_asked_for(path):
    with pytest.raises(InputError, match="--rate"):
        read(write_dta(path, HITS, rate=0))
    assert len(read(path, rate_hz=RATE_HZ).waveforms) == 6


def test_pulses_are_flagged(path):
    dataset = read(write_dta(path, HITS, kind=10))
    assert dataset.hits["pulser"].all()
    assert "6 sensor-test pulses and no hits" in dataset.warnings[0]


def test_parts_join_in_numeric_order_if_their_dates_match(path):
    write_dta(path, HITS[:2])
    path.write_bytes(path.read_bytes() + message(8, bytes(8)))
    write_dta(path.with_name("x__10.dta"), HITS[4:], continued=True)
    write_dta(path.with_name("x__2.DTA"), HITS[2:4], continued=True)
    write_dta(path.with_name("x__3.DTA"), some_hits(3, seed=1), continued=True, date="Tue May  7 2024")
    for named in (path, path.with_name("x__10.dta")):
        dataset = read(named)
        assert dataset.hits[["section", "record"]].to_numpy().tolist() == [[0, n] for n in range(6)]
        assert_waveforms(dataset, HITS)
        assert "lacks 9 continuation files" in dataset.warnings[0]
    assert read(path.parent).hits["source"].value_counts().to_dict() == {"x": 6, "x__3": 3}


def test_without_a_start_date_files_are_read_but_not_joined(path):
    write_dta(path.with_name("x__0.DTA"), HITS[2:], continued=True, date=None)
    assert len(read(write_dta(path, HITS[:2], date=None)).hits) == 2


def test_a_restart_begins_a_section(path):
    path.write_bytes(dta_opening() + dta_hit(HITS[1]) + message(128, bytes(7)) + dta_hit(HITS[0]))
    assert read(path).hits[["section", "record"]].to_numpy().tolist() == [[0, 0], [1, 1]]


def test_waveforms_beyond_4_gb(path):
    dataset = read(write_dta(path, HITS[:1]))
    address = int(dataset.waveforms.index.loc[0, "address"])
    with path.open("r+b") as file:
        file.seek(2**32 + address)
        file.write(struct.pack("<h", 16384))
    far = dataset.waveforms.stores[0].read(np.array([2**32 + address]), np.array([1]))
    path.unlink()
    assert far[0] == pytest.approx([0.05])


def test_zeros_at_the_end_count_as_a_cut(path):
    path.write_bytes(WHOLE + bytes(10_000))
    dataset = read(path)
    assert len(dataset.hits) == 6
    assert "cut short" in dataset.warnings[0]


@given(size=st.integers(len(dta_opening()), len(WHOLE)))
def test_a_cut_file_gives_the_hits_before_the_cut(tmp_path_factory, size):
    path = tmp_path_factory.mktemp("cut") / "x.DTA"
    path.write_bytes(WHOLE[:size])
    count, rest = divmod(size - len(dta_opening()), len(dta_hit(HITS[0])))
    dataset = read(path)
    assert len(dataset.hits) == len(dataset.waveforms or []) == count
    assert bool(dataset.warnings) == bool(rest)


@given(st.dictionaries(st.integers(0, 170) | st.integers(0, len(WHOLE) - 1), st.integers(0, 255), max_size=8))
def test_a_corrupt_file_gives_a_result_or_a_refusal(tmp_path_factory, changes):
    path = tmp_path_factory.mktemp("corrupt") / "x.DTA"
    path.write_bytes(bytes(changes.get(at, byte) for at, byte in enumerate(WHOLE)))
    try:
        dataset = read(path)
        signals = dataset.waveforms.read() if dataset.waveforms else []
    except InputError as error:
        assert "x.DTA" in str(error)
    else:
        assert 2 * sum(map(len, signals)) < len(WHOLE)
        assert all(np.isfinite(signal).all() for signal in signals)
