"""NumPy's .npy and .npz files. Samples are read by range, and nothing is ever unpickled."""

import math
import struct
import zipfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from tincry.core.data import Dataset
from tincry.core.errors import InputError
from tincry.core.words import counted
from tincry.readers.arrays.layout import LAYOUT_ADVICE, SAMPLE_KEYS, read_bare_array, read_layout
from tincry.readers.byte_ranges import BLOCK_BYTES, Deflated, Plain
from tincry.readers.format import Format, Request, cut_short, faults_of

# What NumPy's header parser and zipfile raise on damage.
FAULTS = (
    ValueError,
    TypeError,
    SyntaxError,
    TokenError,
    EOFError,
    RuntimeError,
    zipfile.BadZipFile,
    zlib.error,
)
# An uncompressed member's checksum is verified up to this size; beyond it, opening would read a whole stream.
LARGEST_VERIFIED_BYTES = 2**25


@dataclass(frozen=True)
class StoredArray:
    """An array whose values begin `start` bytes into `data`."""

    data: Plain | Deflated
    start: int
    shape: tuple[int, ...]
    dtype: np.dtype
    by_column: bool

    def rows(self, positions: np.ndarray) -> np.ndarray:
        if self.by_column:
            return self._across(positions)
        if len(positions) and (np.diff(positions) == 1).all():
            return self._whole_lines(int(positions[0]), int(positions[-1]) + 1)
        return self._along(positions, 0, self.shape[1])

    def column(self, column: int, start: int, stop: int) -> np.ndarray:
        if self.by_column or len(self.shape) == 1:
            return self._along(np.array([column]), start, stop)[0]
        if self.shape[1] == 1:
            return self._whole_lines(start, stop)[:, 0]
        return self._across(np.array([column]), start, stop)[0]

    @property
    def _lines(self) -> tuple[int, int]:
        """How many runs of values lie one after another in the file, and their length."""
        if len(self.shape) == 1:
            return 1, self.shape[0]
        return (self.shape[1], self.shape[0]) if self.by_column else (self.shape[0], self.shape[1])

    def _whole_lines(self, start: int, stop: int) -> np.ndarray:
        """In one read, and without a copy."""
        size = self._lines[1] * self.dtype.itemsize
        with self.data.open() as read_at:
            block = read_at(self.start + start * size, (stop - start) * size)
        return np.frombuffer(block, self.dtype).reshape(stop - start, self._lines[1])

    def _along(self, lines: np.ndarray, start: int, stop: int) -> np.ndarray:
        """Values `start` to `stop` of these lines, read in the file's order."""
        values = np.empty((len(lines), stop - start), self.dtype)
        size, length = self.dtype.itemsize, self._lines[1]
        with self.data.open() as read_at:
            for row in np.argsort(lines):
                position = self.start + (int(lines[row]) * length + start) * size
                values[row] = np.frombuffer(read_at(position, (stop - start) * size), self.dtype)
        return values

    def _across(self, places: np.ndarray, start: int = 0, stop: int | None = None) -> np.ndarray:
        """For each place within a line, its value in lines `start` to `stop`, read a block at a time."""
        count, length = self._lines
        stop, size = count if stop is None else stop, self.dtype.itemsize
        values = np.empty((len(places), stop - start), self.dtype)
        step = max(BLOCK_BYTES // (length * size), 1)
        # Of long lines, only the stretch that holds the places is read.
        low, high = (0, length) if length * size < 2**14 else (int(places.min()), int(places.max()) + 1)
        step = step if high - low == length else 1
        # A slice makes no copy.
        within = slice(places[0] - low, places[0] - low + 1) if len(places) == 1 else places - low
        with self.data.open() as read_at:
            for first in range(start, stop, step):
                lines = min(step, stop - first)
                block = read_at(self.start + (first * length + low) * size, lines * (high - low) * size)
                picked = np.frombuffer(block, self.dtype).reshape(lines, -1)[:, within]
                values[:, first - start : first - start + lines] = picked.T
        return values


def _read_header(file: IO[bytes], data: Plain | Deflated) -> StoredArray:
    first_version = npy.read_magic(file) == (1, 0)
    shape, by_column, dtype = (npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0)(file)
    if min(shape, default=0) < 0:
        raise ValueError("an array has a negative size")
    return StoredArray(data, file.tell(), shape, dtype, by_column and len(shape) > 1)


def _end_of(array: StoredArray) -> int:
    return array.start + math.prod(array.shape) * array.dtype.itemsize


def _read_npy(request: Request) -> Dataset:
    path = request.files[0]
    with faults_of(path, *FAULTS), path.open("rb") as file:
        array = _read_header(file, Plain(path))
        if len(array.shape) == 2 and 1 in array.shape:
            array = replace(array, shape=(math.prod(array.shape),), by_column=False)
        warnings = []
        if not array.dtype.hasobject and _end_of(array) > (size := path.stat().st_size):
            rows = (size - array.start) // (math.prod(array.shape[1:]) * array.dtype.itemsize)
            if array.by_column or not rows:
                raise ValueError("it ends before its samples do")
            array = replace(array, shape=(rows, *array.shape[1:]))
            warnings.append(cut_short(request.shown(), counted(rows, "row" if array.shape[1:] else "sample")))
    dataset = read_bare_array(array, request, NPY.name)
    return replace(dataset, warnings=(*dataset.warnings, *warnings))


def _key(member: str) -> str:
    return member.removesuffix(".npy")


def _is_npz(path: Path, head: bytes) -> bool:
    if not head.startswith(b"PK\x03\x04"):
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return any(name.endswith(".npy") and _key(name).lower() in SAMPLE_KEYS for name in archive.namelist())
    except FAULTS:
        # A damaged archive of arrays is reported, not skipped.
        return b".npy" in head[:256]


def _read_npz(request: Request) -> Dataset:
    path = request.files[0]
    arrays: dict[str, Any] = {}
    warnings = []
    with faults_of(path, struct.error, *FAULTS), zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if not member.filename.endswith(".npy"):
                continue
            key = _key(member.filename)
            with archive.open(member) as file:
                array = _read_header(file, _member_bytes(path, member))
                if not array.dtype.hasobject and _end_of(array) != member.file_size:
                    raise ValueError(f"{key!r} is not as long as it says")
                if key.lower() in SAMPLE_KEYS:
                    arrays[key] = array
                    if isinstance(array.data, Plain) and member.file_size <= LARGEST_VERIFIED_BYTES:
                        file.read()
                elif array.dtype.hasobject:
                    warnings.append(
                        f"In {request.shown()}, {key!r} was left out: it holds Python objects, which are "
                        "unsafe to load. Save text as numpy.array(values, dtype=str)."
                    )
                else:
                    values = np.frombuffer(file.read(), array.dtype)
                    arrays[key] = values.reshape(array.shape, order="F" if array.by_column else "C")
    dataset = read_layout(arrays, request, NPZ.name)
    return replace(dataset, warnings=(*dataset.warnings, *warnings))


def _member_bytes(path: Path, member: zipfile.ZipInfo) -> Plain | Deflated:
    with Plain(path, member.header_offset).open() as read_at:
        # A member's own header is 30 bytes, and ends with the lengths of the two fields that follow it.
        offset = member.header_offset + 30 + sum(struct.unpack("<HH", read_at(26, 4)))
    room = path.stat().st_size - offset
    if member.compress_type == zipfile.ZIP_STORED and member.file_size <= room:
        return Plain(path, offset)
    # Deflate packs at most 1,032 bytes into one.
    if member.compress_type == zipfile.ZIP_DEFLATED and member.file_size <= 1032 * room:
        return Deflated(path, offset, member.file_size, member.CRC)
    raise InputError(f"{path} is damaged, or packed in a way that NumPy does not use. Save it with numpy.savez.")


NPZ = Format("NumPy .npz", (".npz",), _is_npz, _read_npz, remedy=LAYOUT_ADVICE)
NPY = Format("NumPy .npy", (".npy",), lambda path, head: head.startswith(npy.MAGIC_PREFIX), _read_npy)
