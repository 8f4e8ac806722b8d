"""What the page may ask. The server keeps no selection: each question carries its own."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from tincry.app.questions import AboutRun
from tincry.core.columns import MOST_CLASSES
from tincry.core.settings import Settings

Span = tuple[float | None, float | None]
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]
K = Annotated[int, Field(ge=2, le=MOST_CLASSES)]
Corners = Annotated[tuple[tuple[float, float], ...], Field(min_length=2, max_length=2000)]


class Axis(Settings):
    """Places on it are in the unit that the page shows, or their logarithms."""

    column: str
    log: bool = False


class Region(Settings):
    """Two corners make a box, and more a lasso."""

    x: Axis
    y: Axis
    corners: Corners


class Colouring(Settings):
    """With `k`, the clusters of that preview."""

    colour: str = ""
    k: K | None = None


class Group(Colouring):
    """An empty name means the hits that are in no group."""

    name: str


class Filters(Settings):
    """`removed` shows the hits that the run's own filter removed, too."""

    source: str | None = None
    channel: int | None = None
    cluster: str | None = None
    time_s: Span = (None, None)
    amplitude_db: Span = (None, None)
    removed: bool = False

    @property
    def spans(self) -> dict[str, Span]:
        return {"time_s": self.time_s, "amplitude_db": self.amplitude_db}


class Choice(Colouring):
    """The filters, and the selection within them: the hits in any of its parts."""

    filters: Filters = Filters()
    selection: Annotated[tuple[Region | Group, ...], Field(max_length=100)] = ()


class Plot(Settings):
    x: Axis
    y: Axis
    # Left, right, bottom and top, once the user has zoomed.
    zoom: tuple[float, float, float, float] | None = None


class AboutHits(AboutRun):
    """`run_id` is of the run as the page found it."""

    run_id: str = ""
    choice: Choice = Choice()


class Whereabouts(AboutRun):
    """The `folder` that now holds the run's recordings."""

    folder: Path


class View(AboutHits):
    plots: Annotated[tuple[Plot, ...], Field(max_length=8)] = ()


class Step(View):
    """To the hit `step` places from `row` in the selection, or without a row to its first."""

    row: int | None = None
    step: int = 0
    order: Literal["time", "confidence", "amplitude"] = "time"


class Labelling(AboutHits):
    """Of one `row`, of a `cluster`, or else of the selection."""

    tab: Text
    label: Text = ""
    row: int | None = None
    cluster: str | None = None


class Preview(AboutHits):
    k: K


class Filtering(AboutHits):
    """Whether the chosen hits are kept, or else left out."""

    keep: bool


class Rerun(AboutHits):
    study: str
    k: K | Literal["auto"] | None = None
    filter: str | None = None
    # Whether it takes the onsets that have been corrected in the study.
    onsets: bool = False
