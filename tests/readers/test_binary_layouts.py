"""Binary files as instruments and programs leave them."""

import shutil
import sqlite3
import struct
from contextlib import closing

import exports
import h5py
import numpy as np
import pytest
import scipy.io
import soundfile
from instrument_files import RATE_HZ, Hit, dta_hit, dta_opening, message, some_hits, write_vallen

from tincry import InputError, read
from tincry.readers.settings import ReadSettings

HITS = some_hits()
BURSTS = np.array([hit.volts for hit in HITS])


def signals_of(dataset):
    return {number: each.read(number) for each in dataset.recordings for number in each.channels}


def test_elsys_hits_have_their_triggers_and_units(tmp_path):
    exports.write_elsys(tmp_path / "test.tpc5", BURSTS.reshape(4, 3, -1).swapaxes(1, 2), 64, ("V", "mV", "kN"))
    dataset = read(tmp_path / "test.tpc5")
    assert dataset.hits["time_s"].tolist() == pytest.approx([1, 1, 2, 2, 3, 3, 4, 4], abs=1e-12)
    assert set(dataset.waveforms.index["pretrigger"]) == {64}
    np.testing.assert_allclose(dataset.waveforms[3], BURSTS[4], atol=1e-6)
    assert dataset.parametrics["load_n"].max() == pytest.approx(2e5 * BURSTS[2::3].max(), rel=1e-3)


def test_picoscopes_channels_keep_their_letters(tmp_path):
    exports.write_picoscope(tmp_path / "test.mat", A=BURSTS[0], C=BURSTS[1], D=BURSTS[2], Tstart=-1.0, Tinterval=5e-5)
    dataset = read(tmp_path / "test.mat")
    assert {(each.rate_hz, each.start_s) for each in dataset.recordings} == {(2e4, -1)}
    np.testing.assert_allclose([signals_of(dataset)[number] for number in (1, 3, 4)], BURSTS[:3], rtol=1e-6)
    assert list(signals_of(read(tmp_path / "test.mat", settings=ReadSettings(variable="A,D")))) == [1, 4]


def write_cells(path, members, version):
    if version == 5:
        cells = np.empty(len(members), object)
        cells[:] = members
        return scipy.io.savemat(path, {"rig": {"data": cells}, "Fs": 1e6})
    exports.write_mat73(path)
    with h5py.File(path, "r+") as file:
        references = [
            file.create_dataset(f"#refs#/{at}", data=np.atleast_2d(each)).ref for at, each in enumerate(members)
        ]
        cells = file.create_dataset("rig/data", data=np.array([references], h5py.ref_dtype))
        cells.attrs["MATLAB_class"] = np.bytes_("cell")


@pytest.mark.parametrize("version", [5, 7.3])
def test_cells_are_channels_or_if_many_or_unlike_hits(tmp_path, version):
    write_cells(tmp_path / "few.mat", [np.array([7.0]), *BURSTS[:3]], version)
    np.testing.assert_allclose(list(signals_of(read(tmp_path / "few.mat")).values()), BURSTS[:3], rtol=1e-6)
    write_cells(tmp_path / "unlike.mat", [BURSTS[at, : 300 + at] for at in range(12)], version)
    dataset = read(tmp_path / "unlike.mat", settings=ReadSettings(variable="rig/data"))
    np.testing.assert_allclose(dataset.waveforms[10], BURSTS[10, :310], rtol=1e-6)


def test_cells_of_hits_keep_their_columns(tmp_path):
    cells = np.empty(4, object)
    cells[:] = list(BURSTS[:4])
    scipy.io.savemat(
        tmp_path / "test.mat", {"data": cells, "Fs": 1e6, "time_s": [1, 2, 3, 4.0], "channel": [2, 1, 2, 1]}
    )
    assert read(tmp_path / "test.mat").hits[["time_s", "channel"]].to_numpy().tolist() == [
        [1, 2],
        [2, 1],
        [3, 2],
        [4, 1],
    ]


@pytest.mark.parametrize("block", [512, 4096])
def test_hdf5_with_a_user_block(tmp_path, block):
    with h5py.File(tmp_path / "test.h5", "w", userblock_size=block) as file:
        file.update({"waveforms": BURSTS, "rate_hz": RATE_HZ})
    np.testing.assert_allclose(read(tmp_path / "test.h5").waveforms.read(), BURSTS, rtol=1e-6)


@pytest.mark.parametrize("mode", ["r", "r+"])
def test_hdf5_that_the_user_has_open(tmp_path, mode):
    exports.write_hdf5(tmp_path / "test.h5", waveforms=BURSTS)
    with h5py.File(tmp_path / "test.h5", mode):
        np.testing.assert_allclose(read(tmp_path / "test.h5").waveforms.read(), BURSTS, rtol=1e-6)


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "FLOAT"])
@pytest.mark.parametrize("claimed", [0, 1200, b"LIST\x28\0\0\0INFO", b""])
def test_a_wav_header_that_claims_too_little(tmp_path, subtype, claimed):
    soundfile.write(path := tmp_path / "test.wav", 20 * BURSTS.reshape(2, -1).T, 500_000, subtype)
    content, whole = bytearray(path.read_bytes()), signals_of(read(path))
    if isinstance(claimed, bytes):
        content += claimed + bytes(36)
    else:
        struct.pack_into("<I", content, at := content.index(b"data") + 4, claimed)
        struct.pack_into("<I", content, 4, at + claimed - 4)
    path.write_bytes(content)
    np.testing.assert_array_equal(signals_of(read(path))[2], whole[2])
    assert len(read(path).warnings) <= isinstance(claimed, int)


def test_a_wav_header_that_wrapped_past_4_gb(tmp_path):
    soundfile.write(path := tmp_path / "test.wav", np.zeros(1000), 500_000, "PCM_16")
    if not hasattr(path.stat(), "st_blocks"):
        pytest.skip("this system would write all 4 GB")
    with path.open("r+b") as file:
        file.seek(0, 2)
        file.write(b"\1\0")
        file.seek(44 + 2**32 + 1998)
        file.write(struct.pack("<h", 2**14) + b"LIST" + struct.pack("<I", 8) + bytes(8))
    [stream] = read(path).recordings
    assert (stream.n_samples, stream.read(1, 2**31 + 998).tolist()) == (2**31 + 1000, [0, 0.5])


def ticks(seconds):
    return round(seconds * 4e6).to_bytes(6, "little")


@pytest.mark.parametrize(
    ("between", "section"),
    [
        (message(130, ticks(1.1)) + message(128, ticks(1.2)), 0),
        (message(129, ticks(2)) + message(11) + message(128, ticks(0)), 1),
    ],
)
def test_a_mistras_pause_starts_no_section(tmp_path, between, section):
    (tmp_path / "test.dta").write_bytes(dta_opening() + dta_hit(HITS[0]) + between + dta_hit(HITS[1]))
    assert read(tmp_path / "test.dta").hits["section"].tolist() == [0, section]


def test_mistras_threshold_and_gain_change_during_a_test(tmp_path):
    changes = message(211, ticks(1.3), message(22, 1, 55)) + message(211, ticks(1.3), message(23, 0, 6))
    early, late = (
        b"".join(dta_hit(hit, gain_db=gain) for hit in some) for some, gain in ((HITS[:2], 40), (HITS[2:4], 46))
    )
    (tmp_path / "test.dta").write_bytes(dta_opening() + early + message(211, ticks(1.3)) + changes + late)
    dataset = read(tmp_path / "test.dta")
    assert (dataset.hits["threshold_db"].tolist(), dataset.warnings) == ([45, 45, 55, 45], ())
    np.testing.assert_allclose([dataset.waveforms[hit] for hit in range(4)], BURSTS[:4], atol=3e-6)


def test_mistras_partial_powers_without_a_number_of_bands(tmp_path):
    features = (1, 22, 3, 6)
    (tmp_path / "test.dta").write_bytes(dta_opening(features) + dta_hit(Hit(1, 1, BURSTS[0], False), features))
    [hit] = read(tmp_path / "test.dta").hits.to_dict("records")
    assert [hit[name] for name in ("stored_partial_power_3", "counts", "para1_v")] == [0.03, 7, 1.25]


def test_vallen_rows_that_were_never_committed_are_not_read(tmp_path):
    path, crashed = write_vallen(tmp_path / "test.pridb", HITS), tmp_path / "crashed"
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript("PRAGMA cache_size = 1; BEGIN; UPDATE ae_data SET Amp = 1")
        database.executemany(
            "INSERT INTO ae_data (SetType, Time, Chan, Amp) VALUES (2, ?, 1, 5)", np.c_[:5000.0].tolist()
        )
        live = read(path).hits
        shutil.copytree(tmp_path, crashed, ignore=lambda *_: ["crashed"])
    before = {each: each.read_bytes() for each in crashed.iterdir()}
    for hits in (live, read(crashed / "test.pridb").hits):
        assert hits["amplitude_db"].tolist() == pytest.approx([20 * np.log10(hit.peak_v * 1e6) for hit in HITS])
    assert ({each: each.read_bytes() for each in crashed.iterdir()}, len(before)) == (before, 3)


@pytest.mark.parametrize(
    "at, byte", [(192, 0), (192, 8), (192, 14), (193, 77), (145, 8), (144, 5), (156, 1), (144, 0), (163, 127)]
)
def test_a_mat_file_whose_tags_would_crash_scipy_is_refused(tmp_path, at, byte):
    """The samples' type or class is unknown, their flags promise parts that are not there, or their shape is absurd."""
    scipy.io.savemat(path := tmp_path / "a.mat", {"waveforms": BURSTS.astype(float), "fs": RATE_HZ})
    content = bytearray(path.read_bytes())
    assert (content[144], content[192]) == (6, 9)
    content[at] = byte
    path.write_bytes(content)
    with pytest.raises(InputError, match=r"a\.mat.*not what its tags say"):
        read(path)
