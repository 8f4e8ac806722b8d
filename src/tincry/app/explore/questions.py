"""What the page may ask. The server keeps no selection: each question carries its own."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from tincry.core.settings import Settings

Span = tuple[float | None, float | None]
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]


class Axis(Settings):
    """Places on it are in the unit that the page shows, or their logarithms."""

    column: str
    log: bool = False


class Region(Settings):
    x: Axis
    y: Axis
    corners: Annotated[tuple[tuple[float, float], ...], Field(min_length=3, max_length=2000)]


class Choice(Settings):
    """The filters, and the selection within them: a region of one plot, or one group of the colouring."""

    source: str | None = None
    channel: int | None = None
    cluster: str | None = None
    time_s: Span = (None, None)
    amplitude_db: Span = (None, None)
    colour: str = ""
    region: Region | None = None
    group: str | None = None


class PlotQuestion(Settings):
    choice: Choice
    x: Axis
    y: Axis
    # Left, right, bottom and top, once the user has zoomed.
    view: tuple[float, float, float, float] | None = None


class HitQuestion(Settings):
    """The hit `step` places from `row` in the selection, or without a row its first."""

    choice: Choice
    row: int | None = None
    step: int = 0
    order: Literal["time", "confidence", "amplitude"] = "time"
    # The plots' axes, on which the hit is to be marked.
    axes: Annotated[tuple[Axis, ...], Field(max_length=16)] = ()


class Labelling(Settings):
    """Of one `row`, of a `cluster`, or else of the selection."""

    tab: Text
    label: Text = ""
    choice: Choice = Choice()
    row: int | None = None
    cluster: str | None = None
