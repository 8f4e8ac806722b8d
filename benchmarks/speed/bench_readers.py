"""`tincry.read` and loading every sample, against the library that a user would otherwise take."""

import os
import shutil
from functools import partial
from itertools import count

import exports
import h5py
import numpy as np
import pandas as pd
import scipy.io
import soundfile
from harness import REAL_DATA, race

import tincry

FILES, ROWS, HITS = 100, 2048, 100_000
AEWIN_HEADER = """SOURCE FILE NAME: C:\\AE\\beam.DTA
DATE: Friday, March 01, 2019
TIME: 14:27:09
SAMPLE INTERVAL (Seconds):   0.0000005000
SIGNAL UNITS: volts
TIME UNITS: Seconds
DATA TYPE: WAVEFORM
NUMBER OF DATA POINTS PER WAVEFORM: {rows}
CHANNEL NUMBER: 1
HIT NUMBER: {hit}
TIME OF TEST: {hit}.2500000
"""
# The lines above the numbers, the channels, the separator and the decimal mark.
SCOPES = {
    "plain": ("Time (s),CH1 (V)", 1, ",", "."),
    "with a header": ("Model,MSO54\nSample Interval,2e-07\nRecord Length,2048\n\nTIME,CH1,CH2", 2, ",", "."),
    "with decimal commas": ("Time;Channel A\n(s);(V)\n", 1, ";", ","),
}
_moments = count(1_700_000_000)


def loaded(path):
    """The number of samples. The files get a new date first, so that nothing of an earlier round is remembered."""
    moment = next(_moments)
    for file in path.rglob("*") if path.is_dir() else [path]:
        os.utime(file, (moment, moment))
    dataset = tincry.read(path, rate_hz=exports.RATE_HZ if file.suffix == ".npy" else None)
    signals = [each.read(channel) for each in dataset.recordings for channel in each.channels]
    return sum(map(len, [*signals, *(dataset.waveforms.read() if dataset.waveforms else ())]))


def _folder(scratch, name):
    shutil.rmtree(folder := scratch / "readers" / name, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def _copied(scratch, pattern):
    folder = _folder(scratch, "real")
    return [folder / shutil.copyfile(each, folder / each.name).name for each in sorted(REAL_DATA.glob(pattern))]


def _volts(seed, *shape):
    return np.random.default_rng(seed).normal(0, 200, shape).round() * 10 / 32768


def scope_folders(scratch):
    for kind, (header, channels, separator, decimal) in SCOPES.items():
        folder = _folder(scratch, "scope")
        for shot in range(FILES):
            table = pd.DataFrame(np.c_[(np.arange(ROWS) - 200) * 2e-7, _volts(shot, ROWS, channels)])
            rows = table.to_csv(sep=separator, decimal=decimal, float_format="%.6e", header=False, index=False)
            (folder / f"shot{shot:04}.csv").write_text(f"{header}\n{rows}", newline="")
        read = partial(pd.read_csv, sep=separator, decimal=decimal, skiprows=header.count("\n") + 1, header=None)
        yield f"Oscilloscope CSVs, {kind}", folder, partial(_each, read, folder), "pandas.read_csv", 0.25


def _each(read, folder):
    return [read(file) for file in sorted(folder.iterdir())]


def aewin_folders(scratch):
    for rows in (2048, 5120):
        folder = _folder(scratch, "aewin")
        for hit in range(1, FILES + 1):
            text = AEWIN_HEADER.format(rows=rows, hit=hit) + "".join(f"\n{each:11.8f}" for each in _volts(hit, rows))
            (folder / f"beam_1_{hit}_{hit}250000.txt").write_text(text + "\n", newline="\r\n")
        read = partial(np.loadtxt, skiprows=AEWIN_HEADER.count("\n"))
        yield f"AEwin waveforms of {rows:,} samples", folder, partial(_each, read, folder), "np.loadtxt", 0.5


def mistras_files(scratch):
    from MistrasDTA import read_bin

    # The peer cannot read the other two.
    for path in _copied(scratch, "mistras/210527-CH1-15.DTA"):
        yield f"Mistras, {path.stem}", path, partial(read_bin, path), "MistrasDTA", 2


def vallen_files(scratch):
    from vallenae.io import PriDatabase, TraDatabase

    def peer(pridb, tradb):
        with PriDatabase(str(pridb)) as hits, TraDatabase(str(tradb)) as records:
            return pd.DataFrame(hits.iread_hits()), pd.DataFrame(hits.iread_parametric()), list(records.iread())

    for name in ("plate-location/PLBS8_QI090_ST3", "pla-tensile/P90_2", "pla-series/P45_4", "vallen/bearing"):
        if files := _copied(scratch, f"{name}.*db"):
            yield f"Vallen, {files[0].stem}", files[0], partial(peer, *files), "vallenae", 2


def tdms_files(scratch):
    from nptdms import ChannelObject, TdmsFile, TdmsWriter

    facts = {"wf_increment": 1e-6, "wf_start_offset": 0.0, "unit_string": "V"}
    for channels, samples, restated in ((1, 100, False), (4, 250, True)):
        path = _folder(scratch, "tdms") / "stream.tdms"
        with TdmsWriter(path) as writer:
            for at, chunk in enumerate(_volts(0, 2000 // channels, channels, samples).astype(np.float32)):
                stated = facts if restated or not at else {}
                writer.write_segment([ChannelObject("AE", f"ai{n}", own, stated) for n, own in enumerate(chunk)])
        yield f"TDMS, {channels} × {samples} samples a chunk", path, partial(TdmsFile.read, path), "npTDMS", 1
    for kind, chunks, samples in (("a new start with each of", 500, 250), ("in", 8, 500_000)):
        path = _folder(scratch, "tdms") / "stream.tdms"
        with TdmsWriter(path) as writer:
            for at, chunk in enumerate(_volts(0, chunks, 4, samples).astype(np.float32)):
                stated = facts | {"wf_start_offset": at * samples * 1e-6}
                writer.write_segment([ChannelObject("AE", f"ai{n}", own, stated) for n, own in enumerate(chunk)])
        yield f"TDMS, {kind} {chunks} chunks of 4 × {samples:,}", path, partial(TdmsFile.read, path), "npTDMS", 1


def hit_tables(scratch):
    random = np.random.default_rng(0)
    hits = pd.DataFrame({"Time (s)": random.exponential(0.01, HITS).cumsum().round(7)})
    hits["Channel"], hits["Counts"] = random.integers(1, 9, HITS), random.integers(1, 500, HITS)
    for name in ("Amplitude (dB)", "Rise time (µs)", "Duration (µs)", "Energy (aJ)", "Peak frequency (kHz)"):
        hits[name] = random.uniform(40, 100, HITS).round(2)
    for kind, marks in {"points": {}, "commas": {"sep": ";", "decimal": ","}}.items():
        hits.to_csv(path := _folder(scratch, "table") / "hits.csv", index=False, **marks)
        yield f"{HITS:,} hits with decimal {kind}", path, partial(pd.read_csv, path, **marks), "pandas.read_csv", None


def _npz(path, volts, save=np.savez, key="signal"):
    save(path, **{key: volts.reshape(-1, ROWS) if key == "waveforms" else volts}, rate_hz=exports.RATE_HZ)


def _sound(path, volts):
    soundfile.write(path, volts, 500_000, "PCM_16")


def _atf(path, volts):
    header = f"ATF v1.00\nTracePoints={len(volts)}; TSamp=0.5; TimeUnits=1e-06; AmpToVolts=1;\n[TraceData]\n"
    path.write_text(header + exports.lines(volts[:, :1]))


def _events(volts):
    return volts.reshape(-1, 2, ROWS) / 10


def _by_numpy(path):
    with np.load(path) as arrays:
        return dict(arrays)


def _by_h5py(path):
    with h5py.File(path) as file:
        file.visititems(lambda _, each: (getattr(each, "shape", None) is None or each[()], None)[1])


def _by_pandas(skipped):
    return partial(pd.read_csv, sep="\t", skiprows=skipped, header=None)


_by_soundfile = partial(soundfile.read, dtype="float32")
# By format: the suffix, a writer of samples × 2 channels, the peer with its name, and the rows of one large file.
FORMATS = {
    "npy": (".npy", np.save, np.load, "np.load", 2**22),
    "npz signal": (".npz", _npz, _by_numpy, "np.load", 2**22),
    "npz waveforms": (".npz", partial(_npz, key="waveforms"), _by_numpy, "np.load", 2**22),
    "compressed npz": (".npz", partial(_npz, save=np.savez_compressed), _by_numpy, "np.load", 2**23),
    "WAV": (".wav", _sound, _by_soundfile, "soundfile", 2**22),
    "FLAC": (".flac", _sound, _by_soundfile, "soundfile", 2**21),
    "MATLAB": (".mat", lambda path, each: exports.write_mat(path, signal=each), scipy.io.loadmat, "loadmat", 2**20),
    "HDF5": (".h5", lambda path, each: exports.write_hdf5(path, signal=each), _by_h5py, "h5py", 2**20),
    "Elsys": (".tpc5", lambda path, each: exports.write_elsys(path, [each / 20]), _by_h5py, "h5py", 2**22),
    "Digital Wave": (
        ".wave",
        lambda path, each: exports.write_wave(path, _events(each)),
        np.fromfile,
        "np.fromfile",
        2**22,
    ),
    "Digital Wave export": (
        ".txt",
        lambda path, each: path.write_text(exports.wave_text(_events(each))),
        _by_pandas(1),
        "pandas.read_csv",
        2**18,
    ),
    "lvm": (".lvm", lambda path, each: exports.write_lvm(path, [each]), _by_pandas(15), "pandas.read_csv", 2**18),
    "InSite": (".atf", _atf, _by_pandas(3), "pandas.read_csv", 2**18),
}


def other_formats(scratch):
    """A peer only loads. It does not find out what a file is, check it, or convert it to volts."""
    for name, (suffix, write, read, peer_name, rows) in FORMATS.items():
        for kind, files, length in (("one large file", 1, rows), (f"{FILES // 2} small files", FILES // 2, ROWS)):
            folder = _folder(scratch, "other")
            for number in range(files):
                write(folder / f"shot{number:04}{suffix}", _volts(number, length, 2).astype(np.float32))
            yield f"{name}, {kind}", folder, partial(_each, read, folder), peer_name, None


KINDS = (scope_folders, aewin_folders, mistras_files, vallen_files, tdms_files, hit_tables, other_formats)


def main(scratch):
    for kind in KINDS:
        for name, path, peer, peer_name, target in kind(scratch):
            race(name, partial(loaded, path), peer, peer_name, target, rounds=3)
