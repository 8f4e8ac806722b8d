"""MATLAB and HDF5 files: the layout of a .npz, or one array under any name."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from tincry.data import Dataset
from tincry.errors import InputError, suggest
from tincry.readers.arrays import SAMPLE_KEYS, SHORTEST_WAVEFORM, InMemory, Samples, kind_of, read_layout
from tincry.readers.format import Format, Request, faults_of
from tincry.readers.headings import key_of
from tincry.readers.timing import LONGEST_BARE_STEP_S, rate_from

_HDF5 = b"\x89HDF\r\n\x1a\n"
_FAULTS = (
    ValueError,
    TypeError,
    KeyError,
    IndexError,
    EOFError,
    RuntimeError,
    ArithmeticError,
    MemoryError,
    zlib.error,
)
_RATE_NAMES = ("fs", "samplerate", "samplingrate", "samplingfrequency")
_STEP_NAMES = ("dt", "tinterval", "sampleinterval")
_FEWEST_LIKELY_SAMPLES = 256
_MOST_COLUMN_VALUES = 2**25
_MOST_PACKING = 1032


@contextmanager
def _hdf5(path: Path) -> Iterator[Any]:
    import h5py

    with faults_of(path, *_FAULTS), h5py.File(path, "r", locking=False) as file:
        yield file


@dataclass(frozen=True)
class _Stored:
    """A dataset in an HDF5 file. MATLAB stores its matrices transposed."""

    path: Path
    name: str
    shape: tuple[int, ...]
    dtype: np.dtype
    transposed: bool

    def rows(self, positions: np.ndarray) -> np.ndarray:
        wanted, places = np.unique(positions, return_inverse=True)
        span = slice(wanted[0], wanted[-1] + 1) if wanted[-1] - wanted[0] < len(wanted) else wanted
        with _hdf5(self.path) as file:
            return (file[self.name][:, span].T if self.transposed else file[self.name][span])[places]

    def column(self, column: int, start: int, stop: int) -> np.ndarray:
        with _hdf5(self.path) as file:
            data = file[self.name]
            if data.ndim == 1:
                return data[start:stop]
            return data[column, start:stop] if self.transposed else data[start:stop, column]


@lru_cache(maxsize=1)
def _load_matlab(path: Path, modified: int) -> dict[str, np.ndarray]:
    """These files are compressed whole, so they cannot be read in parts. A struct's fields count as variables."""
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    with faults_of(path, MatReadError, *_FAULTS), path.open("rb") as file:
        content = {key: value for key, value in loadmat(file, simplify_cells=True).items() if key[:2] != "__"}
    while structs := {key: value for key, value in content.items() if isinstance(value, dict)}:
        content = {key: value for key, value in content.items() if key not in structs}
        content |= {f"{key}/{name}": value for key, fields in structs.items() for name, value in fields.items()}
    arrays = {
        key: np.asarray(value) for key, value in content.items() if isinstance(value, np.ndarray | str | int | float)
    }
    texts = {
        key: value for key, value in arrays.items() if value.size and all(isinstance(each, str) for each in value.flat)
    }
    arrays |= {key: np.strings.strip(value.astype(str)) for key, value in texts.items()}
    return {key: value for key, value in arrays.items() if value.dtype.kind in "iufbU"}


@dataclass(frozen=True)
class _InMatlab:
    path: Path
    modified: int
    name: str
    shape: tuple[int, ...]
    dtype: np.dtype
    transposed: bool = False

    def _array(self) -> InMemory:
        with faults_of(self.path):
            self.path.stat()
        array = _load_matlab(self.path, self.modified)[self.name]
        return InMemory(array.T if self.transposed else array)

    def rows(self, positions: np.ndarray) -> np.ndarray:
        return self._array().rows(positions)

    def column(self, column: int, start: int, stop: int) -> np.ndarray:
        return self._array().column(column, start, stop)


def _read_matlab(request: Request) -> Dataset:
    path = request.files[0]
    modified = path.stat().st_mtime_ns
    arrays = _load_matlab(path, modified)
    name = _main_array(request, {key: value.shape for key, value in arrays.items() if value.dtype.kind in "iuf"})
    samples = _InMatlab(path, modified, name, arrays[name].shape, arrays[name].dtype)
    return _dataset(request, name, samples, {key: value for key, value in arrays.items() if key != name}, MATLAB.name)


def _read_hdf5(request: Request) -> Dataset:
    import h5py

    path, found = request.files[0], {}
    with _hdf5(path) as file:
        file.visititems(lambda key, item: found.update({key: item}) if isinstance(item, h5py.Dataset) else None)
        # A dataset whose values lie in other files could be made to read any file.
        found = {key: each for key, each in found.items() if each.size and not (each.external or each.is_virtual)}
        is_matlab = any("MATLAB_class" in each.attrs for each in found.values()) or file.userblock_size == 512
        numeric = {
            key: each
            for key, each in found.items()
            if each.dtype.kind in "iuf" and key[0] != "#" and not _is_text(each)
        }
        name = _main_array(request, {key: each.shape for key, each in numeric.items()})
        data = found.pop(name)
        if data.nbytes > _MOST_PACKING * path.stat().st_size:
            raise ValueError(f"{name!r} claims more samples than the file can hold")
        samples = _Stored(path, name, data.shape[:: -1 if is_matlab else 1], data.dtype, is_matlab)
        others = {
            key: np.asarray(value)
            for item in (file, data.parent, data)
            for key, value in item.attrs.items()
            if "MATLAB" not in key
        }
        small = {key: each for key, each in found.items() if each.nbytes <= _MOST_COLUMN_VALUES * 8 and key[0] != "#"}
        others |= {
            key: _values(file, each)
            for key, each in small.items()
            if each.size < data.size or _last(key).lower() in ("t", "time")
        }
    others = {key: value.astype(str) if value.dtype.kind == "O" else value for key, value in others.items()}
    return _dataset(request, name, samples, others, MATLAB.name if is_matlab else HDF5.name)


def _is_text(data: Any) -> bool:
    return data.attrs.get("MATLAB_class") in (b"char", "char")


def _values(file: Any, data: Any) -> np.ndarray:
    import h5py

    if _is_text(data):
        return np.array(["".join(map(chr, row)).strip() for row in np.atleast_2d(data[()]).T.tolist()])
    if h5py.check_ref_dtype(data.dtype):
        cells = [file[each] for each in data[()].flat]
        return np.array([_values(file, each)[0] if _is_text(each) else "" for each in cells])
    return np.asarray(data.asstr(errors="replace")[()] if h5py.check_string_dtype(data.dtype) else data[()])


def _main_array(request: Request, shapes: Mapping[str, tuple[int, ...]]) -> str:
    if wanted := request.settings.variable.strip("/"):
        if wanted not in shapes:
            raise InputError(f"{request.origin} has no array {wanted!r}. {suggest(wanted, shapes)}")
        return wanted
    names = [key for key in shapes if _last(key).lower() in SAMPLE_KEYS]
    large = {key: prod(shape) for key, shape in shapes.items() if key_of(_last(key)) not in ("t", "time", "times")}
    names = names or [key for key, size in large.items() if size >= max(SHORTEST_WAVEFORM, max(large.values()) / 16)]
    if len(names) != 1:
        cause = f"several arrays that could be the samples: {', '.join(names[:10])}" if names else "no array of samples"
        raise InputError(f"{request.origin} holds {cause}. Name one with --set read.variable=NAME.")
    return names[0]


def _last(name: str) -> str:
    return name.rpartition("/")[2]


def _dataset(request: Request, name: str, samples: Any, others: dict[str, np.ndarray], format_name: str) -> Dataset:
    key, shape = _last(name).lower(), samples.shape
    arrays = {_last(each): value for each, value in others.items() if _last(each).lower() not in SAMPLE_KEYS}
    sizes = {arrays[each].size for each in ("time_s", "channel", "label") if each in arrays}
    if len(shape) == 2 and (shape[0] == 1 if key != "waveforms" else shape[1] in sizes and shape[0] not in sizes):
        samples = replace(samples, shape=shape[::-1], transposed=not samples.transposed)
    key = key if key in SAMPLE_KEYS else kind_of(samples, request)
    _refuse_other_layouts(request, key, samples, bool(sizes))
    dataset = read_layout({key: samples} | _rate_among(arrays) | arrays, request, format_name)
    [source] = dataset.sources
    return replace(dataset, sources=(replace(source, details={"Variable": name} | source.details),))


def _refuse_other_layouts(request: Request, key: str, samples: Samples, has_columns: bool) -> None:
    rows, columns = (*samples.shape, 1)[:2]
    if key == "waveforms" and not has_columns and rows > _FEWEST_LIKELY_SAMPLES > columns:
        raise InputError(
            f"{request.origin} would be {rows:,} hits of only {columns} samples. Save one hit in each row; "
            "if that is so already, add `channel` or `time_s` with a value for each hit."
        )
    if key == "signal" and rows > columns > 1 and (np.diff(samples.column(0, 0, min(rows, 1000))) > 0).all():
        raise InputError(f"{request.origin}: its first column only rises, as times do. Save the signals without it.")


def _rate_among(arrays: Mapping[str, np.ndarray]) -> dict[str, float]:
    """From a rate, a step or a vector of times, if its size leaves no doubt of its unit."""
    for name, values in ((key_of(name), each.ravel()) for name, each in arrays.items() if each.dtype.kind in "iuf"):
        step = np.nan
        if name in _RATE_NAMES + _STEP_NAMES and values.size == 1 and values[0] > 0:
            step = 1 / float(values[0]) if name in _RATE_NAMES else float(values[0])
        elif name in ("t", "time") and values.size > 2:
            step = (float(values[-1]) - float(values[0])) / (values.size - 1)
            step = step if np.abs(np.diff(values) - step).max() < 0.3 * step else np.nan
        if step < LONGEST_BARE_STEP_S and (rate := rate_from(step, 1e-7 * step)):
            return {"rate_hz": rate}
    return {}


def _read_mat(request: Request) -> Dataset:
    with request.files[0].open("rb") as file:
        return (_read_hdf5 if file.read(1024)[512:].startswith(_HDF5) else _read_matlab)(request)


MATLAB = Format(
    "MATLAB", (".mat",), lambda path, head: head.startswith(b"MATLAB ") and head[126:128] in (b"IM", b"MI"), _read_mat
)
HDF5 = Format("HDF5", (".h5", ".hdf5"), lambda path, head: head.startswith(_HDF5), _read_hdf5)
