"""What a section is made of. A plain string is a paragraph; all text is escaped in the page."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Plot:
    """`draw` fills an empty Matplotlib figure, which is saved under `name`."""

    name: str
    caption: str
    draw: Callable[[Any], None]


@dataclass(frozen=True)
class Table:
    """The first `text_columns` columns are words, the rest figures. `clusters` gives each row's cluster.

    `marked` holds the row and column of each cell that stands out.
    """

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1
    clusters: Sequence[int] = ()
    marked: Collection[tuple[int, int]] = ()


@dataclass(frozen=True)
class Listing:
    """Text that is shown as it is."""

    caption: str
    text: str


Block = str | Plot | Table | Listing
