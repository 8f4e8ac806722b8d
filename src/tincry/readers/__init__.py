"""Files, folders and arrays in; one `Dataset` out, in volts at the sensor, seconds and hertz."""

from typing import TYPE_CHECKING, Any

from tincry.readers.settings import ReadSettings

if TYPE_CHECKING:
    from tincry.readers.reading import read

__all__ = ["ReadSettings", "read"]


def __getattr__(name: str) -> Any:
    # Recipes need only the settings, and should not pay for pandas.
    if name == "read":
        from tincry.readers.reading import read

        return read
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
