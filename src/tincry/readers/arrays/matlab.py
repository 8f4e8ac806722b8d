"""MATLAB's .mat files."""

import math
import re
import struct
import zlib
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from tincry.core.data import Dataset
from tincry.readers.arrays.hdf5 import HDF5_START, read_hdf5
from tincry.readers.arrays.layout import InMemory
from tincry.readers.arrays.named import FAULTS, main_arrays, named_dataset
from tincry.readers.format import Format, Request, faults_of

_HEADER_BYTES = 128
_ORDERS = {b"IM": "<", b"MI": ">"}
_MATRIX, _COMPRESSED = 14, 15
_NUMBERS_AND_TEXT = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_SPARSE, _OPAQUE, _CLASSES_OF_VALUES = 5, 17, range(4, 16)
_COMPLEX = 0x800


@lru_cache(maxsize=1)
def _load_matlab(path: Path, modified: int) -> dict[str, np.ndarray]:
    """These files are compressed whole, so they cannot be read in parts. Fields and cells count as variables."""
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    with faults_of(path, MatReadError, struct.error, *FAULTS), path.open("rb") as file:
        variables = loadmat(_checked(file), simplify_cells=True)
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


def _checked(file: BinaryIO) -> BinaryIO:
    """The same variables, no longer compressed, or a ValueError. Version 4 has no tags, and is returned as it is.

    SciPy looks up the types of the tags unchecked, so one damaged byte could end the process.
    """
    header = file.read(_HEADER_BYTES)
    if 0 in header[:4] or not (order := _ORDERS.get(header[-2:])):
        return file
    whole = BytesIO()
    whole.write(header)
    while len(tag := file.read(8)) == 8:
        kind, size = struct.unpack(f"{order}II", tag)
        variable = zlib.decompressobj().decompress(file.read(size)) if kind == _COMPRESSED else tag + file.read(size)
        if not _is_sound(variable, order):
            raise ValueError("a variable is cut off, or is not what its tags say")
        whole.writelines([variable[:4], struct.pack(f"{order}I", len(variable) - 8), memoryview(variable)[8:]])
    return whole


def _is_sound(variable: bytes, order: str) -> bool:
    """Whether each matrix has a known class and a shape that fits, and its values follow in all their parts."""
    at = owed = 0
    while at + 8 <= len(variable):
        kind, start, size, following = _element(variable, at, order)
        if kind in _NUMBERS_AND_TEXT:
            at, owed = following, max(owed - 1, 0)
        elif kind != _MATRIX or owed:
            return False
        elif not size:
            at = start
        else:
            flags, at = struct.unpack_from(f"{order}I", variable, start + 8)[0], start + 16
            _, start, size, _ = _element(variable, at, order)
            shape, group = struct.unpack_from(f"{order}{size // 4}i", variable, start), flags & 0xFF
            fits = bool(shape) and (group == _SPARSE or 0 <= math.prod(shape) <= len(variable))
            if group != _OPAQUE and not (0 < group < _OPAQUE and fits):
                return False
            # Its shape, its name, its values, and their imaginary parts and indices.
            owed = (group in _CLASSES_OF_VALUES) * (3 + bool(flags & _COMPLEX) + 2 * (group == _SPARSE))
    return at > 0 and not owed


def _element(variable: bytes, at: int, order: str) -> tuple[int, int, int, int]:
    """Its type, the start and size of its data, and where the next begins. Up to four bytes stand in the tag itself."""
    kind, size = struct.unpack_from(f"{order}II", variable, at)
    return (
        (kind & 0xFFFF, at + 4, kind >> 16, at + 8) if kind >> 16 else (kind, at + 8, size, at + 8 + size + -size % 8)
    )
