"""The errors and warnings that users are meant to see."""

import sys
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from tincry.core.needs import Need


class InputError(ValueError):
    """The error for a fault in the input or the options. It is a kind of `ValueError`.

    The message names the file or setting, the cause and the remedy.

    Examples:
        >>> import tincry
        >>> try:
        ...     tincry.read([])
        ... except tincry.InputError as error:
        ...     print(error)
        No input was given. Name at least one file or folder.
    """


class AnswerNeeded(InputError):
    """A setting would let the input be read, and `need` says which."""

    # The default is for unpickling, which sets it afterwards.
    def __init__(self, message: str, need: Need | None = None) -> None:
        super().__init__(message)
        self.need = need


class RateNeeded(AnswerNeeded):
    """The input states no sampling rate, and none was given."""


class TooFew(InputError):
    """These hits are too few, or too alike, for the step."""


class NoWaveform(InputError, KeyError):
    """A hit was asked for its waveform, and has none."""

    # `KeyError` would put the message in quotes.
    __str__ = ValueError.__str__


class CutShort(str):
    """A warning that a file ends before its content does. Code knows a warning by its class, never by its words."""


class WaveformsAbsent(str):
    """A warning that the file which holds the waveforms of some hits is missing."""


class Skipped(str):
    """A warning that lists the files of a folder that are in no known format."""


class Fault(str):
    """Why some `files` were not read, or not used in full, with the `need` that would mend it, if there is one."""

    files: tuple[Path, ...] = ()
    need: Need | None = None

    @classmethod
    def of(cls, error: InputError, files: Iterable[Path], opening: str = "") -> "Fault":
        fault = cls(f"{opening}{error}")
        fault.files, fault.need = tuple(files), error.need if isinstance(error, AnswerNeeded) else None
        return fault


class NotInTheRecipe(str):
    """A warning that the run's recipe does not repeat it."""


def suggest(wrong: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or lists them.

    >>> suggest("amplitude", ["amplitude_db", "counts"])
    "Did you mean 'amplitude_db'?"
    """
    names = {name.lower(): name for name in known}
    if nearest := get_close_matches(wrong.lower(), names, n=1):
        return f"Did you mean {names[nearest[0]]!r}?"
    return f"Choose from: {', '.join(names.values())}."


def how_to_install(package: str) -> str:
    """With this very Python: where `run.py` has installed tincry, a plain `pip` is another's."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"Install it with: {python} -m pip install {package}"
