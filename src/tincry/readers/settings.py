"""What the user can tell the readers."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, field_validator

from tincry.core.settings import Auto, Settings


class ReadSettings(Settings):
    """For files that do not state these. A file that does keeps its own value, with a warning."""

    rate_hz: PositiveFloat | Auto = "auto"
    # Gain between the sensor and the stored samples.
    gain_db: Annotated[float, Field(ge=-200, le=200)] | Auto = "auto"
    # Headings of hit tables, load curves and text signals, and what to read in their place.
    columns: dict[str, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    # The code page of text that is not Unicode. By default this computer's own.
    encoding: str = "auto"
    # The array to read from a MATLAB or HDF5 file that holds several.
    variable: str = ""
    # With a type, files named .raw, .bin, .pcm or .dat are bare little-endian samples.
    raw_type: Literal["", "int8", "int16", "int32", "float32", "float64"] = ""
    raw_channels: Annotated[int, Field(ge=1, le=256)] = 1
    raw_full_scale_v: PositiveFloat | Auto = "auto"

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, name: str) -> str:
        try:
            "".encode("ascii" if name == "auto" else name)
        except LookupError:
            raise ValueError(f"there is no encoding {name!r}. Give one such as cp1250, cp1251 or gbk.") from None
        return name
