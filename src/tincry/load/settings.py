"""Where the load comes from."""

from typing import Annotated

from pydantic import Field

from tincry.settings import Auto, Settings


class Parametric(Settings):
    """A parametric input as `scale` × its value + `offset`, under a `name` that ends in the unit."""

    name: Annotated[str, Field(min_length=1)] = "load_n"
    scale: float = 1.0
    offset: float = 0.0


class LoadSettings(Settings):
    file: str = ""
    # Added to the load file's times to give AE times.
    offset_s: float | Auto = "auto"
    # A table with a row for each source.
    specimens: str = ""
    # By the input's name, such as pa0 or para1.
    parametrics: dict[str, Parametric] = {}  # noqa: RUF012 (pydantic copies defaults)
