import exports
import h5py
import numpy as np
import pytest
import scipy.io
from instrument_files import RATE_HZ

from tincry import InputError, read
from tincry.readers.settings import ReadSettings
from tincry.readers.text import columns as text_columns

SIGNAL = np.random.default_rng(0).normal(0, 0.01, (600, 2)).round(6)
ROWS = exports.lines(exports.timed(SIGNAL))


def signal_of(dataset):
    assert {each.rate_hz for each in dataset.recordings} == {RATE_HZ}
    return np.array([each.read(channel) for each in dataset.recordings for channel in each.channels]).T


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(text_columns, "_BLOCK_BYTES", 2**12)


@pytest.mark.parametrize("way", exports.resaved(""))
@pytest.mark.parametrize(
    ("text", "columns"),
    [("Time\tCH1\tCH2\n(s)\t(V)\t(V)\n" + ROWS, 2), (ROWS, 2), (exports.lines(SIGNAL[:, :1]), 1)],
    ids=["headed", "bare", "single"],
)
def test_a_signal_however_it_was_saved(tmp_path, text, columns, way):
    (path := tmp_path / "é test.txt").write_bytes(exports.resaved(text)[way])
    dataset = read(path, rate_hz=RATE_HZ if columns == 1 else None)
    np.testing.assert_array_equal(signal_of(dataset), SIGNAL[:, :columns].astype(np.float32))


@pytest.mark.parametrize(
    "text",
    [
        "Model,MSO64\nHorizontal Units,s\nSample Interval,%g\n\nTIME,CH1,CH2\n" % (1 / RATE_HZ)
        + ROWS.replace("\t", ","),
        "x-axis,1,2\nsecond,Volt,Volt\n" + exports.lines(exports.timed(SIGNAL, -1e-4), ",", "{:+.6E}"),
        "Time;Channel A;Channel B\n(us);(mV);(mV)\n\n"
        + exports.lines(exports.timed(SIGNAL) * [1e6, 1e3, 1e3], ";", "{:g}"),
        "# time (s)   sensor 1 (V)   sensor 2 (V)\n"
        + exports.lines(exports.timed(SIGNAL), "", "{:16.9f}")
        + "End of data\n",
        f"Sample rate: {RATE_HZ / 1e3:g} kHz\nAE1\tLoad (N)\tAE2\n" + exports.lines(np.insert(SIGNAL, 1, 5, axis=1)),
        "0,1,2\n" + ROWS.replace("\t", ","),
        f"Sample rate (Hz): {RATE_HZ:,.0f}\nUnit: mV\n" + exports.lines(SIGNAL * 1e3),
        "Sample rate: 100 MS/s\nTime (s)\tCH1V\tCH2V\n" + ROWS,
        ",time (s),a (V),b (V),Load (V)\n"
        + exports.lines(np.c_[np.arange(600), exports.timed(SIGNAL), SIGNAL[:, 0]], ","),
        "Source,CH1,CH2\nSecond,Value,Value\n" + "-1.0E-06,,\n" * 9 + ROWS.replace("\t", ","),
        f"X,CH1,CH2,Start,Increment,\nSequence,Volt,Volt,-6e-03,{1 / RATE_HZ:e},\n"
        + exports.lines(np.c_[np.arange(600), SIGNAL], ","),
        (",,," + ROWS.replace("\t", ",").replace("\n", "\n,,,")).replace(",,,", '"Record Length",600,"Points",', 1),
    ],
    ids=range(12),
)
def test_oscilloscopes_and_scripts(tmp_path, text):
    (path := tmp_path / "scope.csv").write_text(text)
    np.testing.assert_allclose(signal_of(read(path)), SIGNAL, rtol=1e-6)


def test_one_file_a_sensor_is_one_source(tmp_path):
    for at in (0, 1):
        (tmp_path / f"beech_sensor{at + 3}.txt").write_text(exports.lines(SIGNAL[:, at : at + 1]))
    dataset = read(tmp_path, rate_hz=RATE_HZ)
    assert [(each.source, each.channels) for each in dataset.recordings] == [("beech", (3,)), ("beech", (4,))]
    assert len(read(tmp_path / "beech_sensor3.txt", rate_hz=RATE_HZ).recordings) == 1
    with pytest.raises(InputError, match="--rate"):
        read(tmp_path)


def test_the_parts_of_an_aewin_stream_sort_by_number(tmp_path):
    top = f"SAMPLE INTERVAL (Seconds): {1 / RATE_HZ:.10f}\nPRE-AMP GAIN (dB): 40\nTIME UNITS: Seconds\n\n"
    for start, stop in ((0, 90), (90, 200), (200, 600)):
        rows = exports.timed(100 * SIGNAL[start:stop, 0], start / RATE_HZ)
        (tmp_path / f"STREAM_2_{start}.csv").write_text(top + exports.lines(rows, ", "))
    dataset = read(tmp_path)
    assert [(each.source, each.channels) for each in dataset.recordings] == [("STREAM", (2,))]
    np.testing.assert_allclose(signal_of(dataset), SIGNAL[:, :1], rtol=1e-6)
    np.testing.assert_allclose(dataset.recordings[0].read(2, 85, 205), SIGNAL[85:205, 0], rtol=1e-6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (exports.lines(np.delete(exports.timed(SIGNAL), [400, 401], axis=0)), "do not rise evenly"),
        (ROWS.replace(ROWS.splitlines()[300], "overload"), "row 301 .* 'overload'"),
        (ROWS.replace(f"{SIGNAL[300, 0]:.9f}", "NaN"), "NaN"),
        ("12,5\n13,7\n" * 50, "decimal mark or may part two columns"),
        ("Time,CH1\n" + exports.lines(np.c_[np.arange(600), SIGNAL[:, 0]], ","), "--rate"),
    ],
    ids=range(5),
)
def test_faults_are_named(tmp_path, text, message):
    (path := tmp_path / "scope.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        signal_of(read(path))


def test_times_keep_their_step_at_10_mhz_after_100_s(tmp_path):
    (path := tmp_path / "late.csv").write_text(
        "Time (s),CH1 (V)\n" + exports.lines(np.c_[150 + np.arange(600) / 1e7, SIGNAL[:, 0]], ",", "{:.7f}")
    )
    [recording] = read(path).recordings
    assert (recording.start_s, recording.rate_hz) == (150, 1e7)


def test_a_signal_cut_in_its_last_row(tmp_path):
    (path := tmp_path / "scope.txt").write_text(ROWS[:-20])
    dataset = read(path)
    assert (len(signal_of(dataset)), "cut short" in dataset.warnings[0]) == (599, True)


@pytest.mark.parametrize("x_columns", ["No", "One", "Multi"])
@pytest.mark.parametrize("point", ".,")
def test_lvm(tmp_path, x_columns, point):
    exports.write_lvm(path := tmp_path / "test.lvm", np.split(SIGNAL, 2), x_columns)
    path.write_text(path.read_text().replace(".", point))
    np.testing.assert_allclose(signal_of(read(path)), SIGNAL, rtol=1e-6)


def test_a_rounded_delta_x_is_not_believed(tmp_path):
    exports.write_lvm(path := tmp_path / "test.lvm", [SIGNAL], "One", "{:.6f}")
    assert read(path).recordings[0].rate_hz == RATE_HZ
    exports.write_lvm(path, [SIGNAL], "No", "{:.6f}")
    with pytest.raises(InputError, match="--rate"):
        read(path)


def test_short_segments_with_pauses_are_hits(tmp_path):
    exports.write_lvm(path := tmp_path / "test.lvm", np.split(SIGNAL, 3), pause_s=1)
    dataset = read(path)
    assert dataset.hits["event_id"].tolist() == [0, 0, 1, 1, 2, 2]
    np.testing.assert_allclose(dataset.waveforms[3], SIGNAL[200:400, 1], rtol=1e-6)


def test_tdms_in_chunks_of_one_value_cut_short_and_with_a_load(tmp_path):
    exports.write_tdms(path := tmp_path / "test.tdms", np.split(SIGNAL, 600))
    np.testing.assert_allclose(signal_of(read(path)), SIGNAL, rtol=1e-6)
    exports.write_tdms(path, np.split(SIGNAL, 2), units=("mV", "kN"))
    np.testing.assert_allclose(read(path).parametrics["load_n"], 1e3 * SIGNAL[:, 1], rtol=1e-6)
    path.write_bytes(path.read_bytes()[:-3000])
    dataset = read(path)
    assert "cut short" in dataset.warnings[0]
    np.testing.assert_allclose(signal_of(dataset)[:300, 0], SIGNAL[:300, 0] / 1e3, rtol=1e-6)


def test_a_wave_file_cut_short(tmp_path):
    exports.write_wave(path := tmp_path / "test.wave", SIGNAL.reshape(3, 2, 200))
    path.write_bytes(path.read_bytes()[:-10])
    dataset = read(path)
    assert (dataset.hits["time_s"].tolist(), "2 events" in dataset.warnings[0]) == ([0, 0, 1, 1], True)


def test_matlab_variables_under_any_name(tmp_path):
    path = tmp_path / "test.mat"
    scipy.io.savemat(path, {"test": {"data": SIGNAL[:, 0], "Fs": RATE_HZ, "t": np.arange(600)}})
    np.testing.assert_allclose(signal_of(read(path)), SIGNAL[:, :1], rtol=1e-6)
    scipy.io.savemat(path, {"y": SIGNAL[:, 0] * 1e3, "t": np.arange(600) / RATE_HZ, "units": "mV"})
    np.testing.assert_allclose(signal_of(read(path)), SIGNAL[:, :1], rtol=1e-6)
    scipy.io.savemat(path, {"waveforms": SIGNAL, "rate_hz": RATE_HZ, "time_s": [1, 2]})
    np.testing.assert_allclose(read(path).waveforms[1], SIGNAL[:, 1], rtol=1e-6)
    scipy.io.savemat(path, {"p": SIGNAL[:, 0], "q": SIGNAL[:, 1], "Fs": 2})
    with pytest.raises(InputError, match=r"p, q\. Name one"):
        read(path)
    with pytest.raises(InputError, match="--rate"):
        read(path, settings=ReadSettings(variable="q"))
    scipy.io.savemat(path, {"waveforms": SIGNAL.T, "rate_hz": RATE_HZ, "kind": np.array(["top", "side"], object)})
    assert read(path).hits["kind"].tolist() == ["top", "side"]


def test_hdf5_columns_are_read_and_other_files_are_not(tmp_path):
    (secret := tmp_path / "secret").write_bytes(bytes(range(256)) * 10)
    exports.write_hdf5(path := tmp_path / "test.h5", waveforms=SIGNAL.T, kind=["top", "side"])
    assert read(path).hits["kind"].tolist() == ["top", "side"]
    with h5py.File(path, "w") as file:
        file.create_dataset("signal", (2560,), "i1", external=[(str(secret), 0, 2560)])
    with pytest.raises(InputError, match="no array of samples"):
        read(path, rate_hz=RATE_HZ)
