"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A fault in the input or the options. The message names the file or setting, the cause and the remedy."""


def suggest(wrong: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or lists them.

    >>> suggest("amplitude", ["amplitude_db", "counts"])
    "Did you mean 'amplitude_db'?"
    """
    names = {name.lower(): name for name in known}
    if nearest := get_close_matches(wrong.lower(), names, n=1):
        return f"Did you mean {names[nearest[0]]!r}?"
    return f"Choose from: {', '.join(names.values())}."
