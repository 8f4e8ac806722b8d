"""What every format must do. A new format adds a writer to `WRITERS`."""

import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from uuid import uuid4

import exports
import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from instrument_files import RATE_HZ, Hit, some_hits, write_dta, write_vallen

from tincry.core.errors import InputError
from tincry.readers.format import HEAD_BYTES
from tincry.readers.formats import FORMATS
from tincry.readers.reading import read

HITS = some_hits()
BURSTS = np.array([hit.volts for hit in HITS])
SIGNAL = BURSTS.reshape(2, -1).T


def npz(path, save, **arrays):
    with path.open("wb") as file:
        save(file, rate_hz=RATE_HZ, **arrays)


def npy(path, array):
    with path.open("wb") as file:
        np.save(file, array)


def lone_tradb(path):
    write_vallen(path.with_suffix(".PRIDB" if path.suffix.isupper() else ".pridb"), HITS).unlink()


def vallen_stream(path):
    pieces = SIGNAL.T.reshape(2, -1, 512)
    hits = [Hit(n * 512 / RATE_HZ, c + 1, pieces[c, n], pretrigger=0) for n in range(6) for c in range(2)]
    write_vallen(path, hits)


def audio(path, kind):
    with path.open("wb") as file:
        soundfile.write(file, SIGNAL, 500_000, "PCM_24", format=kind)


# The format, the suffix, the writer, and what must come back: `BURSTS` or `SIGNAL`.
WRITERS = {
    "vallen": ("Vallen", ".pridb", lambda path: write_vallen(path, HITS), BURSTS),
    "vallen-flac-wal": (
        "Vallen",
        ".pridb",
        lambda path: write_vallen(path, HITS, flac=True, wal=True),
        BURSTS,
    ),
    "vallen-lone": ("Vallen", ".tradb", lone_tradb, BURSTS),
    "vallen-stream": ("Vallen", ".pridb", vallen_stream, SIGNAL),
    "mistras": ("Mistras", ".dta", lambda path: write_dta(path, HITS), BURSTS),
    "npy-hits": ("NumPy .npy", ".npy", partial(npy, array=BURSTS.astype(">f4")), BURSTS),
    "npy-signal": ("NumPy .npy", ".npy", partial(npy, array=SIGNAL), SIGNAL),
    "wav": ("WAV", ".wav", partial(audio, kind="WAV"), SIGNAL),
    "rf64": ("WAV", ".wav", partial(audio, kind="RF64"), SIGNAL),
    "flac": ("FLAC", ".flac", partial(audio, kind="FLAC"), SIGNAL),
    "tdms": ("NI TDMS", ".tdms", lambda path: exports.write_tdms(path, np.split(SIGNAL, 6)), SIGNAL),
    "lvm": ("LabVIEW .lvm", ".lvm", lambda path: exports.write_lvm(path, np.split(SIGNAL, 3)), SIGNAL),
    "mat-hits": ("MATLAB", ".mat", partial(exports.write_mat, waveforms=BURSTS), BURSTS),
    "mat-signal": ("MATLAB", ".mat", partial(exports.write_mat, signal=SIGNAL), SIGNAL),
    "mat73-hits": ("MATLAB", ".mat", partial(exports.write_mat73, waveforms=BURSTS), BURSTS),
    "mat73-signal": ("MATLAB", ".mat", partial(exports.write_mat73, signal=SIGNAL), SIGNAL),
    "hdf5-hits": ("HDF5", ".h5", partial(exports.write_hdf5, waveforms=BURSTS), BURSTS),
    "hdf5-signal": ("HDF5", ".h5", partial(exports.write_hdf5, signal=SIGNAL), SIGNAL),
    "elsys-signal": ("Elsys", ".tpc5", lambda path: exports.write_elsys(path, [SIGNAL]), SIGNAL),
    "elsys-hits": (
        "Elsys",
        ".tpc5",
        lambda path: exports.write_elsys(path, BURSTS.reshape(6, 2, -1).swapaxes(1, 2)),
        BURSTS,
    ),
    "mat4": ("MATLAB", ".mat", lambda path: exports.write_picoscope(path, A=SIGNAL[:, 0], B=SIGNAL[:, 1]), SIGNAL),
    "wave": ("Digital Wave", ".wave", lambda path: exports.write_wave(path, BURSTS.reshape(6, 2, -1)), BURSTS),
    "wave-text": (
        "Digital Wave",
        ".txt",
        lambda path: path.write_text(exports.wave_text(BURSTS.reshape(6, 2, -1))),
        BURSTS,
    ),
    "scope": ("Text signal", ".csv", lambda path: path.write_text(exports.scope_text(SIGNAL)), SIGNAL),
} | {
    f"{save.__name__}-{key}-{order}": (
        "NumPy .npz",
        ".npz",
        partial(npz, save=save, **{key: np.array(array, order=order)}),
        array,
    )
    for save in (np.savez, np.savez_compressed)
    for key, array in {"waveforms": BURSTS, "signal": SIGNAL}.items()
    for order in "CF"
}


@pytest.fixture(params=WRITERS)
def case(request, tmp_path):
    """A file with an awkward path and an upper-case suffix."""
    name, suffix, write, truth = WRITERS[request.param]
    folder = tmp_path / "Prüfung #1 50%20"
    folder.mkdir()
    path = folder / f"é test.1{suffix.upper()}"
    write(path)
    return name, path, truth


def samples_of(dataset):
    if dataset.waveforms:
        return np.array(dataset.waveforms.read())
    return np.array([each.read(channel) for each in dataset.recordings for channel in each.channels]).T


def test_every_format_has_a_writer():
    # Tables hold no samples, and a waveform file holds one hit: test_tables.py has both.
    # An InSite trace has one channel, and is in test_layouts.py.
    assert {each.name for each in FORMATS} - {"Hit table", "AEwin waveforms", "InSite"} == {
        name for name, *_ in WRITERS.values()
    }


def test_only_its_own_recogniser_knows_a_file(case):
    name, path, _ = case
    head = path.read_bytes()[:HEAD_BYTES]
    for file in (path, path.with_name("no suffix")):
        file.write_bytes(path.read_bytes())
        known = [each.name for each in FORMATS if each.recognise(file, head)]
        assert known in ([name], [name, "Text signal"], [name, "HDF5"])


def test_a_read_only_folder_gives_the_samples_and_stays_as_it_was(case):
    name, path, truth = case
    before = {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in path.parent.iterdir()}
    for mode in (0o755, 0o555):
        path.parent.chmod(mode)
        dataset = read(path.parent, rate_hz=RATE_HZ)
        samples = samples_of(dataset)
        path.parent.chmod(0o755)
        assert {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in path.parent.iterdir()} == before
    assert samples.dtype == np.float32
    np.testing.assert_allclose(samples, truth, atol=2e-6)
    (source,) = dataset.sources
    assert (source.name, source.format, set(source.files)) == ("é test.1", name, set(before))
    assert dataset.hits["hit_id"].tolist() == list(range(len(HITS) if truth is BURSTS else 0))
    assert not dataset.hits.duplicated(["source", "channel", "record"]).any()


def test_pieces_equal_the_whole_after_pickling_and_in_threads(case):
    dataset = read(case[1], rate_hz=RATE_HZ)
    whole = samples_of(dataset)
    sent = pickle.loads(pickle.dumps(dataset))
    pd.testing.assert_frame_equal(sent.hits, dataset.hits)
    with ThreadPoolExecutor(4) as pool:
        if sent.waveforms:
            choices = [[3], [11, 0, 5], [4, 4], [9, 8, 7]]
            pieces = pool.map(lambda ids: sent.waveforms.select(ids).read(), choices)
            expected = [whole[ids] for ids in choices]
        else:
            ranges = [(0, 1), (511, 513), (512, 1024), (700, 2900), (3071, 3072), (3000, 9999)]
            pieces = pool.map(lambda span: sent.recordings[-1].read(2, *span), ranges)
            expected = [whole[start:stop, 1] for start, stop in ranges]
        for piece, wanted in zip(pieces, expected, strict=True):
            np.testing.assert_array_equal(piece, wanted)


def test_a_question_mark_in_the_path(case):
    _, path, truth = case
    try:
        folder = path.parent.rename(path.parent.with_name("why?mode=rwc"))
    except OSError:
        pytest.skip("this file system has no such names")
    np.testing.assert_allclose(samples_of(read(folder / path.name, rate_hz=RATE_HZ)), truth, atol=2e-6)


@pytest.mark.parametrize(
    "case",
    [
        "mistras",
        "npy-hits",
        "tdms",
        "lvm",
        "wave",
        "wave-text",
        "scope",
        "elsys-hits",
        "mat4",
        "mat-hits",
        "mat73-signal",
        "hdf5-hits",
        "wav",
    ],
    indirect=True,
)
@given(st.data())
def test_a_cut_or_corrupted_file_gives_a_result_or_a_refusal(case, data):
    _, path, _ = case
    broken = path.with_name(f"broken-{uuid4().hex}{path.suffix}")
    broken.write_bytes(data.draw(exports.damaged(path.read_bytes())))
    with suppress(InputError):
        dataset = read(broken, rate_hz=RATE_HZ)
        signals = (
            dataset.waveforms.read()
            if dataset.waveforms
            else [each.read(each.channels[0]) for each in dataset.recordings]
        )
        assert all(np.isfinite(each).all() for each in signals)
        assert sum(map(len, signals)) <= 2 * SIGNAL.size


@pytest.mark.parametrize("keep", [0, 9, 40])
def test_an_empty_file_or_a_stump_is_refused_by_name(case, keep):
    _, path, _ = case
    path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(InputError, match=re.escape(path.name)):
        read(path, rate_hz=RATE_HZ)


def test_a_file_that_vanishes_after_opening_is_named(case):
    dataset = read(case[1], rate_hz=RATE_HZ)
    for file in dataset.sources[0].files:
        file.unlink()
    with pytest.raises(InputError, match="é test"):
        samples_of(dataset)
