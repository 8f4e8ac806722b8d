"""MATLAB's .mat files."""

import re
import struct
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from tincry.core.data import Dataset
from tincry.readers.arrays.hdf5 import HDF5_START, read_hdf5
from tincry.readers.arrays.layout import InMemory
from tincry.readers.arrays.mat_tags import checked
from tincry.readers.arrays.named import FAULTS, main_arrays, named_dataset
from tincry.readers.format import Format, Request, faults_of


@lru_cache(maxsize=1)
def _load_matlab(path: Path, modified: int) -> dict[str, np.ndarray]:
    """These files are compressed whole, so they cannot be read in parts. Fields and cells count as variables."""
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    with faults_of(path, MatReadError, struct.error, *FAULTS), path.open("rb") as file:
        variables = loadmat(checked(file), simplify_cells=True)
    content = {key: value for key, value in variables.items() if key[:2] != "__"}
    while nested := {key: members for key, value in content.items() if (members := _members(key, value))}:
        content = {key: value for key, value in content.items() if key not in nested}
        content |= {name: value for members in nested.values() for name, value in members.items()}
    arrays = {
        key: np.asarray(value) for key, value in content.items() if isinstance(value, np.ndarray | str | int | float)
    }
    texts = {
        key: value for key, value in arrays.items() if value.size and all(isinstance(each, str) for each in value.flat)
    }
    arrays |= {key: np.strings.strip(value.astype(str)) for key, value in texts.items()}
    return {key: value for key, value in arrays.items() if value.dtype.kind in "iufbU"}


def _members(key: str, value: Any) -> dict[str, Any]:
    """A struct's fields, or the cells of an array that holds more than text."""
    if isinstance(value, dict):
        return {f"{key}/{name}": each for name, each in value.items()}
    cells = list(value.ravel("F")) if isinstance(value, np.ndarray) and value.dtype.kind == "O" else value
    if not isinstance(cells, list) or all(isinstance(each, str) for each in cells):
        return {}
    return {f"{key}{{{at}}}": each for at, each in enumerate(cells, 1)}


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
    names = main_arrays(request, {key: value.shape for key, value in arrays.items() if value.dtype.kind in "iuf"})
    samples = {name: _InMatlab(path, modified, name, arrays[name].shape, arrays[name].dtype) for name in names}
    others = {key: value for key, value in arrays.items() if key not in samples and key[-1] != "}"}
    return named_dataset(request, samples, others, MATLAB.name)


def _read_mat(request: Request) -> Dataset:
    with request.files[0].open("rb") as file:
        return (read_hdf5 if file.read(1024)[512:].startswith(HDF5_START) else _read_matlab)(request)


def _recognise(path: Path, head: bytes) -> bool:
    if head.startswith(b"MATLAB ") and head[126:128] in (b"IM", b"MI"):
        return True
    # Version 4, which PicoScope writes, opens with its first array: a type, a shape, 0 for real, and a name.
    for order in "<>" * (len(head) > 22):
        kind, rows, columns, is_complex, length = struct.unpack_from(f"{order}5I", head)
        fits = kind % 1000 < 52 and kind < 2000 and is_complex < 2 and rows * columns <= path.stat().st_size
        if fits and re.fullmatch(rb"[A-Za-z]\w{0,63}\0", head[20 : 20 + length]):
            return True
    return False


MATLAB = Format("MATLAB", (".mat",), _recognise, _read_mat)
