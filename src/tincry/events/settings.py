"""How hits are grouped into events."""

from typing import Annotated

from pydantic import Field

from tincry.settings import Auto, Settings


class EventSettings(Settings):
    # Hits on other channels within this time of an event's first hit belong to it.
    window_s: Annotated[float, Field(ge=0, le=60)] | Auto = "auto"
