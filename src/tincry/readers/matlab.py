"""MATLAB's .mat files."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from tincry.data import Dataset
from tincry.readers.arrays import InMemory
from tincry.readers.format import Format, Request, faults_of
from tincry.readers.hdf5 import HDF5_START, read_hdf5
from tincry.readers.named_arrays import FAULTS, main_array, named_dataset


@lru_cache(maxsize=1)
def _load_matlab(path: Path, modified: int) -> dict[str, np.ndarray]:
    """These files are compressed whole, so they cannot be read in parts. A struct's fields count as variables."""
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    with faults_of(path, MatReadError, *FAULTS), path.open("rb") as file:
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
    name = main_array(request, {key: value.shape for key, value in arrays.items() if value.dtype.kind in "iuf"})
    samples = _InMatlab(path, modified, name, arrays[name].shape, arrays[name].dtype)
    return named_dataset(
        request, name, samples, {key: value for key, value in arrays.items() if key != name}, MATLAB.name
    )


def _read_mat(request: Request) -> Dataset:
    with request.files[0].open("rb") as file:
        return (read_hdf5 if file.read(1024)[512:].startswith(HDF5_START) else _read_matlab)(request)


MATLAB = Format(
    "MATLAB", (".mat",), lambda path, head: head.startswith(b"MATLAB ") and head[126:128] in (b"IM", b"MI"), _read_mat
)
