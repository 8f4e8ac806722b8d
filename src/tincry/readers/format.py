"""The contract between `read` and a format, and what the formats share."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from itertools import groupby
from operator import itemgetter
from pathlib import Path, PurePosixPath
from typing import Protocol

import numpy as np

from tincry.core.data import Dataset
from tincry.core.errors import CutShort, InputError, RateNeeded
from tincry.core.needs import Need
from tincry.readers.growing import Done
from tincry.readers.settings import ReadSettings

# A recogniser sees this much of a file.
HEAD_BYTES = 4096


@dataclass(frozen=True)
class Folder:
    """A folder, listed once however many of its files look for companions.

    `chosen` are the files that the user named, or that lie in a folder that the user named.
    """

    path: Path
    chosen: Collection[Path] = ()

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        """By their lower case, in its order."""
        pairs = sorted((each.name.lower(), each.name) for each in self.path.iterdir())
        return {key: [name for _, name in own] for key, own in groupby(pairs, itemgetter(0))}

    @cached_property
    def _keys(self) -> list[str]:
        return list(self._names)

    @cached_property
    def chosen_by_suffix(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for path in filter(self.chosen.__contains__, self.starting_with("")):
            found[path.suffix.lower()].append(path)
        return found

    def _files(self, keys: Iterable[str]) -> list[Path]:
        return [path for key in keys for name in self._names.get(key, ()) if (path := self.path / name).is_file()]

    def starting_with(self, prefix: str) -> list[Path]:
        """The files whose names begin like this, in any letter case."""
        first, last = (bisect_left(self._keys, prefix.lower() + end) for end in ("", "\U0010ffff"))
        return self._files(self._keys[first:last])

    def named(self, stem: str, endings: Iterable[str]) -> list[Path]:
        return self._files((stem + end).lower() for end in endings)


@dataclass(frozen=True)
class Request:
    """One source to read. Input in memory has no files."""

    name: str
    files: tuple[Path, ...]
    settings: ReadSettings
    chosen: Collection[Path] = ()

    def shown(self, path: Path | None = None) -> str:
        """A file of the source, by default its first, as warnings name it."""
        if not self.files:
            return self.name
        return str(PurePosixPath(self.name).parent / (path or self.files[0]).name)

    @property
    def origin(self) -> str:
        """The source as errors name it."""
        return str(self.files[0]) if self.files else self.name

    @property
    def attenuation(self) -> float:
        """The factor that undoes the gain that the user gave."""
        return 1.0 if self.settings.gain_db == "auto" else 10 ** (-self.settings.gain_db / 20)

    def given_rate(self) -> float:
        if self.settings.rate_hz == "auto":
            raise RateNeeded(
                f"{self.origin} does not state its sampling rate. "
                "Give it in hertz with --rate, such as --rate 2e6 (in Python, rate_hz=2e6).",
                Need("read.rate_hz", Path(self.origin)),
            )
        return self.settings.rate_hz

    def gain_not_used(self, reason: str) -> list[str]:
        """A warning if the user gave a gain."""
        if self.settings.gain_db == "auto":
            return []
        return [f"The gain of {self.settings.gain_db:g} dB was not applied to {self.shown()}: {reason}."]


class Tail(Protocol):
    """Reads one source again and again as it grows. After an error it is of no more use."""

    def read(self, request: Request) -> Dataset:
        """What was not forgotten, and what is new. A file that no longer holds what was read of it is an error."""

    def forget(self, done: Done) -> None:
        """All but what later reads need to give the rest as the whole file would."""


def alone(path: Path, folder: Folder) -> tuple[Path, ...]:
    return (path,)


@dataclass(frozen=True)
class Format:
    """A kind of file.

    `read` gives one source's hits in any order, with `hit_id`, `channel` and `record`. Its caller adds
    `source` and `folder`, sorts, and numbers hits and events across the input. A hit table may name its own sources.
    """

    name: str
    # Only for the message when a file with such a name is something else.
    suffixes: tuple[str, ...]
    recognise: Callable[[Path, bytes], bool]
    read: Callable[[Request], Dataset]
    # Every file of the source that a file belongs to, the leading one first.
    parts: Callable[[Path, Folder], tuple[Path, ...]] = alone
    remedy: str = "Copy or export it again."
    # A path whose stem names the source, given its files.
    title: Callable[[tuple[Path, ...]], Path] = itemgetter(0)
    # Without one, a file that has grown is read anew.
    tail: Callable[[], Tail] | None = None

    def __post_init__(self) -> None:
        _BY_NAME.setdefault(self.name, self)

    def __reduce__(self) -> tuple[Callable[[str], "Format"], tuple[str]]:
        """A worker is sent the name alone, since a lambda cannot be sent."""
        return _named, (self.name,)


_BY_NAME: dict[str, Format] = {}


def _named(name: str) -> Format:
    import_module("tincry.readers.formats")
    return _BY_NAME[name]


def damaged(origin: Path | str, cause: object) -> InputError:
    return InputError(f"{origin} is damaged or incomplete ({cause}). Copy or export it again.")


def cut_short(shown: str, kept: str) -> str:
    return CutShort(f"{shown} is cut short; the {kept} before the cut were read.")


@contextmanager
def faults_of(path: Path, *kinds: type[Exception]) -> Iterator[None]:
    """Turn the system's errors, and these of a library, into a message about the file."""
    try:
        yield
    except InputError:
        raise
    except OSError as error:
        raise InputError(
            f"{error.filename or path} cannot be read ({error.strerror or error}). "
            "Check that it is still there, that you may read it and that no other program locks it."
        ) from None
    except kinds as error:
        raise damaged(path, str(error).rstrip(".")) from None


def to_volts(samples: np.ndarray, scale: float, origin: Path | str, place: str) -> np.ndarray:
    """A new float32 array, refusing samples that are not numbers."""
    with np.errstate(over="ignore", invalid="ignore"):
        volts = np.multiply(samples, scale, dtype=np.float32)
    if samples.dtype.kind == "f" and not np.isfinite(volts).all():
        raise InputError(
            f"{origin} holds NaN or infinite samples {place}. Remove or repair them and save the data again."
        )
    return volts
