"""What a section is made of. A plain string is a paragraph; all text is escaped in the page."""

from collections.abc import Callable, Sequence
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
    """The first `text_columns` columns are words, the rest figures. `clusters` gives each row's cluster."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1
    clusters: Sequence[int] = ()


@dataclass(frozen=True)
class Listing:
    """Text that is shown as it is."""

    caption: str
    text: str


Block = str | Plot | Table | Listing
