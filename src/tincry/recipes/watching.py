"""When `watch` raises an alert, and how often it draws its report."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat

from tincry.settings import Settings


class WatchSettings(Settings):
    """A limit of 0 is no limit."""

    stage_events: Annotated[int, Field(ge=1, le=10_000)] = 30
    hit_rate_above: Annotated[float, Field(ge=0, le=10_000)] = 0
    rate_window_s: Annotated[float, Field(gt=0, le=60)] = 1.0
    b_value_below: NonNegativeFloat = 0
    historic_above: NonNegativeFloat = 0
    severity_above: NonNegativeFloat = 0
    behind_s: PositiveFloat = 2.0
    # A file that has not changed for so long counts as finished.
    finished_s: PositiveFloat = 30.0
    report_s: PositiveFloat = 10.0
    report_hits: Annotated[int, Field(ge=100)] = 50_000
