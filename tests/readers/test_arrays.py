import tracemalloc
import zlib

import numpy as np
import pandas as pd
import pytest
import soundfile

from tincry.core.errors import InputError
from tincry.readers import byte_ranges
from tincry.readers.reading import read
from tincry.readers.settings import ReadSettings

NOISE = np.random.default_rng(0).normal(0, 0.01, (6, 4000)).astype(np.float32)


def test_the_whole_layout(tmp_path):
    np.savez(
        tmp_path / "x.npz",
        Waveforms=NOISE[:3],
        rate_hz=[1e6],
        pretrigger_s=1e-4,
        full_scale_v=10,
        time_s=[3.0, 1.0, 2.0],
        label=np.array(["é".encode(), b"b", b"c"]),
        source=["fibre", "matrix", "fibre"],
        event_id=[7, -1, 7],
        specimen="A1",
        odd=np.zeros(5),
        load_time_s=[0, 1, 2],
        load_curve_n=[0, 50, 100],
    )
    dataset = read(tmp_path / "x.npz", gain_db=40)
    assert dataset.hits[["record", "label", "source", "user_source", "folder"]].to_numpy().tolist()[::2] == [
        [1, "b", "x", "matrix", tmp_path.name],
        [0, "é", "x", "fibre", tmp_path.name],
    ]
    assert dataset.hits["event_id"].tolist() == [pd.NA, 7, 7]
    assert dataset.hits["source"].dtype.storage == "pyarrow"
    np.testing.assert_allclose(dataset.waveforms[0], NOISE[1] / 100, rtol=1e-6)
    assert dataset.waveforms.index.loc[0, ["pretrigger", "full_scale_v"]].tolist() == pytest.approx([100, 0.1])
    assert dataset.parametrics["load_n"].tolist() == [0, 50, 100]
    assert dataset.sources[0].details["specimen"] == "A1"
    assert "'odd'" in dataset.warnings[1]


def test_objects_are_never_unpickled(tmp_path):
    np.savez(tmp_path / "x.npz", waveforms=NOISE[:1], rate_hz=1e6, notes=np.array([{}], object))
    assert "'notes' was left out" in read(tmp_path / "x.npz").warnings[0]
    np.save(tmp_path / "y.npy", np.array([{}], object))
    with pytest.raises(InputError, match="object values"):
        read(tmp_path / "y.npy", rate_hz=1e6)


def test_arrays_in_memory_and_settings():
    assert read(NOISE, settings=ReadSettings(rate_hz=5)).waveforms.index["rate_hz"].tolist() == [5] * 6
    (recording,) = read(NOISE[0], rate_hz=7, settings=ReadSettings(rate_hz=5)).recordings
    assert (recording.rate_hz, recording.n_samples) == (7, 4000)
    dataset = read({"signal": NOISE.T, "rate_hz": 1e6})
    np.testing.assert_array_equal(dataset.recordings[0].read(6), NOISE[5])
    assert read(dataset) is dataset


def test_integers_are_calibrated_only_with_a_full_scale():
    counts = np.array([-32768, 16384], np.int16)
    assert not read(counts, rate_hz=1).sources[0].calibrated
    dataset = read({"signal": counts, "rate_hz": 1, "full_scale_v": 10})
    assert dataset.sources[0].calibrated
    assert dataset.recordings[0].read(1).tolist() == [-10, 5]


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"waveforms": NOISE, "rate_hz": None}, "rate_hz"),
        ({"waveforms": NOISE, "rate_hz": 0}, "positive"),
        ({"waveforms": NOISE[0]}, "shape"),
        ({"signal": NOISE}, "Transpose"),
        ({"signal": []}, "no samples"),
        ({"data": NOISE}, "neither"),
        ({"waveforms": [[1, 2], [3]]}, "differ in length"),
        ({"waveforms": NOISE, "channel": list("abcdef")}, "'channel' must hold numbers"),
        ({"waveforms": NOISE, "load_time_s": [1]}, "load_curve_n"),
    ],
)
def test_faulty_layouts_name_their_cause(arrays, cause):
    with pytest.raises(InputError, match=cause):
        read({"rate_hz": 1e6} | arrays)


@pytest.mark.parametrize("shape", [(2, 100_000), (500, 30)])
def test_an_ambiguous_npy_is_refused(tmp_path, shape):
    np.save(tmp_path / "x.npy", np.zeros(shape, np.int8))
    with pytest.raises(InputError, match="could be hits or"):
        read(tmp_path / "x.npy", rate_hz=1e6)


def test_a_missing_rate_names_the_file_and_the_option(tmp_path):
    np.save(tmp_path / "x.npy", NOISE[0])
    with pytest.raises(InputError, match=r"x\.npy.*--rate"):
        read(tmp_path / "x.npy")


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e300])
def test_samples_that_are_no_numbers_are_refused_when_read(tmp_path, bad):
    samples = NOISE.astype(float)
    samples[4, 9] = bad
    np.savez(tmp_path / "hits.npz", waveforms=samples, rate_hz=1e6)
    soundfile.write(tmp_path / "stream.wav", samples[4], 48000, "DOUBLE")
    dataset = read(tmp_path)
    with pytest.raises(InputError, match=r"hits\.npz holds NaN or infinite samples in waveform 4"):
        dataset.waveforms.read()
    with pytest.raises(InputError, match=r"stream\.wav holds NaN"):
        dataset.recordings[0].read(1)


@pytest.mark.parametrize("name", ["x.npy", "x.wav", "x.flac"])
def test_a_cut_stream_gives_its_beginning(tmp_path, name):
    path = tmp_path / name
    if name == "x.npy":
        np.save(path, NOISE.ravel())
    else:
        soundfile.write(path, NOISE.ravel(), 48000)
    whole = read(path, rate_hz=48000).recordings[0].read(1)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 5 | 1])
    dataset = read(path, rate_hz=48000)
    beginning = dataset.recordings[0].read(1)
    assert len(whole) / 3 < len(beginning) < len(whole)
    np.testing.assert_array_equal(beginning, whole[: len(beginning)])
    assert f"{name} is cut short" in dataset.warnings[0]


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_a_changed_byte_in_an_npz_is_noticed(tmp_path, save):
    path = tmp_path / "x.npz"
    save(path, waveforms=NOISE, rate_hz=1e6)
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        read(path).waveforms.read()


def test_integer_audio_is_uncalibrated_and_keeps_its_rate(tmp_path):
    soundfile.write(tmp_path / "x.wav", NOISE[0], 48000)
    dataset = read(tmp_path / "x.wav", gain_db=20, rate_hz=1e6)
    assert (dataset.recordings[0].rate_hz, dataset.recordings[0].full_scale_v) == (48000, 0.1)
    assert not dataset.sources[0].calibrated
    assert "48,000 Hz" in dataset.warnings[0]


def test_a_compressed_stream_is_inflated_once_and_never_held_whole(tmp_path, monkeypatch):
    signal = (np.arange(2**21) % 1009).astype(np.float32)
    np.savez_compressed(tmp_path / "x.npz", signal=signal, rate_hz=1e6)
    blocks = []
    monkeypatch.setattr(byte_ranges, "BLOCK_BYTES", 2**17)
    monkeypatch.setattr(zlib, "crc32", lambda *given, crc32=zlib.crc32: blocks.append(1) or crc32(*given))
    (recording,) = read(tmp_path / "x.npz").recordings
    tracemalloc.start()
    for start in range(0, len(signal), 9000):
        assert (recording.read(1, start, start + 500) == signal[start : start + 500]).all()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(blocks) <= signal.nbytes // 2**17 + 1
    assert peak < signal.nbytes * 0.75
    assert (recording.read(1, 30_000, 70_000) == signal[30_000:70_000]).all()


def test_a_table_keeps_its_sources_and_is_not_changed():
    table = pd.DataFrame(
        {"source": ["b", "a", "a"], "time_s": [1, 3, 2], "amplitude_db": [40, 50, 60], "hit_id": [9, 9, 9]},
        index=[5, 5, 7],
    )
    before = table.copy()
    hits = read(table).hits
    assert hits[["hit_id", "source", "channel", "record", "amplitude_db"]].to_numpy().tolist() == [
        [0, "a", 1, 1, 60],
        [1, "a", 1, 0, 50],
        [2, "b", 1, 0, 40],
    ]
    pd.testing.assert_frame_equal(table, before)
    pd.testing.assert_frame_equal(read(hits).hits, hits)
    with pytest.raises(InputError, match="no column that tincry knows"):
        read(pd.DataFrame({"Pegel": [1]}))
