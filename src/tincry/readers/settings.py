"""What the user can tell the readers."""

from typing import Annotated

from pydantic import Field, PositiveFloat

from tincry.settings import Auto, Settings


class ReadSettings(Settings):
    """For files that do not state these. A file that does keeps its own value, with a warning."""

    rate_hz: PositiveFloat | Auto = "auto"
    # Gain between the sensor and the stored samples.
    gain_db: Annotated[float, Field(ge=-200, le=200)] | Auto = "auto"
    # Headings of hit tables, load curves and text signals, and what to read in their place.
    columns: dict[str, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    # The array to read from a MATLAB or HDF5 file that holds several.
    variable: str = ""
