"""Finished parts of the work, kept beside the runs and found again by their input and settings."""

import hashlib
import os
import time
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np
import pandas as pd
from pydantic import BaseModel
from safetensors.numpy import load, save

from tincry.core.data import Waveforms
from tincry.core.jobs import Part
from tincry.core.summary import FileEntry

PARTS_FOLDER = ".tincry-parts"
_KEPT_S = 14 * 86_400


def stamp_of(path: Path) -> tuple[int, ...]:
    """Changes when a file is written to, or the log that SQLite keeps beside it."""
    files = [each.stat() for end in ("", "-wal", "-journal") if (each := path.with_name(path.name + end)).exists()]
    return tuple(number for each in files for number in (each.st_size, each.st_mtime_ns, each.st_ctime_ns))


class Fingerprint(NamedTuple):
    """The `stamp` is from before the file was read."""

    entry: FileEntry
    stamp: tuple[int, ...]


def fingerprint(path: Path) -> Fingerprint:
    stamp = stamp_of(path)
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
        return Fingerprint({"path": str(path), "bytes": file.tell(), "sha256": digest}, stamp)


@cache
def code_digest() -> str:
    """Of tincry's source: a part is only as good as the code that made it."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"), key=Path.as_posix)
    return hashlib.sha256(b"".join(each.read_bytes().replace(b"\r", b"") for each in files)).hexdigest()


class Parts:
    """An input counts by the checksum of its content, never by its name or date."""

    def __init__(self, folder: Path, fingerprints: Mapping[Path, Fingerprint]) -> None:
        self._folder, self._files = folder, fingerprints
        self._known: dict[int, tuple[object, bytes, set[Path]]] = {}

    def get_or_make(self, task: Callable[..., Part], arguments: tuple[Any, ...], make: Callable[[], Part]) -> Part:
        inputs: set[Path] = set()
        key = self._digest((code_digest(), np.__version__, task.__module__, task.__name__, arguments), inputs).hex()
        path = self._folder / key[:2] / key[2:40]
        if not self._are_unchanged(inputs):
            return make()
        if (part := _load(path)) is None:
            part = make()
            if self._are_unchanged(inputs):
                _save(path, part)
        return part

    def _are_unchanged(self, inputs: set[Path]) -> bool:
        # Rows in a database's log are in no checksum, and lengthen its stamp.
        return all(
            path in self._files and self._files[path].stamp == stamp_of(path)[:3] == stamp_of(path) for path in inputs
        )

    def _digest(self, value: Any, inputs: set[Path]) -> bytes:
        if isinstance(value, Path):
            inputs.add(value)
            content = self._files[value].entry["sha256"].encode() if value in self._files else b""
        elif isinstance(value, np.ndarray):
            content = f"{value.dtype}{value.shape}".encode() + value.tobytes()
        elif isinstance(value, pd.DataFrame):
            content = self._digest([(name, column.to_numpy()) for name, column in value.items()], inputs)
        elif isinstance(value, tuple | list):
            content = b"".join(self._digest(each, inputs) for each in value)
        elif isinstance(value, Waveforms):
            content = self._digest((value.index, value.stores), inputs)
        elif is_dataclass(value):
            content = self._digest_once(value, inputs)
        elif value is None or isinstance(value, BaseModel | str | int | float | np.generic | np.dtype):
            content = repr(value).encode()
        else:
            raise TypeError(f"A {type(value).__name__} cannot be part of a key.")
        return hashlib.sha256(type(value).__name__.encode() + content).digest()

    def _digest_once(self, store: Any, inputs: set[Path]) -> bytes:
        """A store may hold a long index, and stands in every part that reads from it."""
        if id(store) not in self._known:
            own: set[Path] = set()
            self._known[id(store)] = (
                store,
                self._digest([getattr(store, each.name) for each in fields(store)], own),
                own,
            )
        _, digest, own = self._known[id(store)]
        inputs |= own
        return digest

    def prune(self) -> None:
        """Remove what no run has used for two weeks."""
        for path in self._folder.glob("??/*"):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > _KEPT_S:
                    path.unlink()


def _load(path: Path) -> Part | None:
    try:
        content = path.read_bytes()
        os.utime(path)
    except OSError:
        return None
    if len(content) <= 4 or zlib.crc32(content[4:]).to_bytes(4) != content[:4]:
        return None
    return {name[4:]: values for name, values in sorted(load(content[4:]).items())}


def _save(path: Path, part: Part) -> None:
    """A part that cannot be kept is only computed again next time."""
    content = save(
        {f"{at:04}{name}": np.require(values, requirements="C") for at, (name, values) in enumerate(part.items())}
    )
    draft = path.with_name(uuid4().hex)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(zlib.crc32(content).to_bytes(4) + content)
        draft.replace(path)
    except OSError:
        with suppress(OSError):
            draft.unlink()
