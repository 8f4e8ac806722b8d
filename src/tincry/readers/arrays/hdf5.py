"""HDF5 files, which MATLAB's version 7.3 are too. Samples are read by range."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tincry.core.data import Dataset
from tincry.readers.arrays.named import FAULTS, last_name, main_arrays, named_dataset
from tincry.readers.format import Format, Request, faults_of

HDF5_START = b"\x89HDF\r\n\x1a\n"
_MOST_COLUMN_VALUES = 2**25
_MOST_PACKING = 1032
_VALUES_AT_ONCE = 2**18


def is_hdf5(path: Path, head: bytes) -> bool:
    """A block of the user's may come first, of 512 bytes or twice that as often as it takes."""
    with path.open("rb", buffering=0) as file:
        starts = (0, *(2**power for power in range(9, path.stat().st_size.bit_length())))
        return any(file.seek(start) == start and file.read(len(HDF5_START)) == HDF5_START for start in starts)


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    import h5py

    # Through a file of Python's, HDF5 neither locks it nor minds that the user's notebook has it open.
    with faults_of(path, *FAULTS), path.open("rb") as raw:
        try:
            with h5py.File(raw, "r") as file:
                yield file
        except OSError as error:
            # Those of the library itself have no number.
            raise error if error.errno else ValueError(error) from None


def is_own_data(data: Any, path: Path) -> bool:
    """A dataset whose values lie in other files could be made to read any file."""
    return not (data.external or data.is_virtual) and data.nbytes <= _MOST_PACKING * path.stat().st_size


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
        with opened(self.path) as file:
            return (file[self.name][:, span].T if self.transposed else file[self.name][span])[places]

    def column(self, column: int, start: int, stop: int) -> np.ndarray:
        with opened(self.path) as file:
            data = file[self.name]
            if data.ndim == 1:
                return data[start:stop]
            if self.transposed:
                return data[column, start:stop]
            if data.chunks:
                return data[start:stop, column]
            # HDF5 would ask the file for each sample by itself.
            step = max(_VALUES_AT_ONCE // data.shape[1], 1)
            blocks = (data[at : min(at + step, stop)] for at in range(start, stop, step))
            return np.concatenate([block[:, column].copy() for block in blocks])


def read_hdf5(request: Request) -> Dataset:
    import h5py

    path, found = request.files[0], {}
    with opened(path) as file:
        file.visititems(lambda key, item: found.update({key: item}) if isinstance(item, h5py.Dataset) else None)
        is_matlab = any("MATLAB_class" in each.attrs for each in found.values()) or _has_matlabs_header(path)
        for key, cells in [(key, each) for key, each in found.items() if each.attrs.get("MATLAB_class") == b"cell"]:
            members = (file[each] for each in cells[()].flat) if key[0] != "#" else ()
            found |= {f"{key}{{{at}}}": each for at, each in enumerate(members, 1) if isinstance(each, h5py.Dataset)}
        found = {key: each for key, each in found.items() if each.size and not (each.external or each.is_virtual)}
        numeric = {
            key: each
            for key, each in found.items()
            if each.dtype.kind in "iuf" and key[0] != "#" and not _is_text(each)
        }
        samples = {}
        for name in main_arrays(request, {key: each.shape for key, each in numeric.items()}):
            if not is_own_data(data := found.pop(name), path):
                raise ValueError(f"{name!r} claims more samples than the file can hold")
            samples[name] = _Stored(path, data.name, data.shape[:: -1 if is_matlab else 1], data.dtype, is_matlab)
        others = {
            key: np.asarray(value)
            for item in (file, data.parent, data)
            for key, value in item.attrs.items()
            if "MATLAB" not in key
        }
        small = {
            key: each
            for key, each in found.items()
            if each.nbytes <= _MOST_COLUMN_VALUES * 8 and key[0] != "#" and key[-1] != "}"
        }
        others |= {
            key: _values(file, each)
            for key, each in small.items()
            if each.size < data.size or last_name(key).lower() in ("t", "time")
        }
    others = {key: value.astype(str) if value.dtype.kind == "O" else value for key, value in others.items()}
    return named_dataset(request, samples, others, "MATLAB" if is_matlab else HDF5.name)


def _has_matlabs_header(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(7) == b"MATLAB "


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


HDF5 = Format("HDF5", (".h5", ".hdf5"), is_hdf5, read_hdf5)
