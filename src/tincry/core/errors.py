"""The errors and warnings that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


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


class RateNeeded(InputError):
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
