"""What the user can tell the readers."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, field_validator

from tincry.core.settings import Auto, Settings


class ReadSettings(Settings):
    """For files that do not state these. A file that does keeps its own value, with a warning."""

    rate_hz: PositiveFloat | Auto = "auto"
    """Sampling rate (kHz). For files that state none."""
    gain_db: Annotated[float, Field(ge=-200, le=200)] | Auto = "auto"
    """Gain (dB). Between the sensor and the stored samples, for files that state none."""
    columns: dict[str, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    """Headings. Those of hit tables, load curves and text signals, and what to read in their place."""
    encoding: str = "auto"
    """Encoding. The code page of text that is not Unicode, such as cp1250. By default this computer's own."""
    variable: str = ""
    """Array. The one to read from a MATLAB or HDF5 file that holds several."""
    raw_type: Literal["", "int8", "int16", "int32", "float32", "float64"] = ""
    """Type of raw samples. With one, files named .raw, .bin, .pcm or .dat are bare little-endian samples."""
    raw_channels: Annotated[int, Field(ge=1, le=256)] = 1
    """Channels in a raw file."""
    raw_full_scale_v: PositiveFloat | Auto = "auto"
    """Full scale of a raw file (V)."""

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, name: str) -> str:
        try:
            "".encode("ascii" if name == "auto" else name)
        except LookupError:
            raise ValueError(f"there is no encoding {name!r}. Give one such as cp1250, cp1251 or gbk.") from None
        return name
