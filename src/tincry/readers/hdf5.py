"""HDF5 files, which MATLAB's version 7.3 are too. Samples are read by range."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tincry.data import Dataset
from tincry.readers.format import Format, Request, faults_of
from tincry.readers.named_arrays import FAULTS, last_name, main_array, named_dataset

HDF5_START = b"\x89HDF\r\n\x1a\n"
_MOST_COLUMN_VALUES = 2**25
_MOST_PACKING = 1032


@contextmanager
def _hdf5(path: Path) -> Iterator[Any]:
    import h5py

    with faults_of(path, *FAULTS), h5py.File(path, "r", locking=False) as file:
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


def read_hdf5(request: Request) -> Dataset:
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
        name = main_array(request, {key: each.shape for key, each in numeric.items()})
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
            if each.size < data.size or last_name(key).lower() in ("t", "time")
        }
    others = {key: value.astype(str) if value.dtype.kind == "O" else value for key, value in others.items()}
    return named_dataset(request, name, samples, others, "MATLAB" if is_matlab else HDF5.name)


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


HDF5 = Format("HDF5", (".h5", ".hdf5"), lambda path, head: head.startswith(HDF5_START), read_hdf5)
