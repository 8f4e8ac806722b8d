"""What a step adds to a run, and a run's tables together."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from tincry.core.summary import Summary

Entry = TypeVar("Entry")


@dataclass(frozen=True, eq=False)
class Findings:
    """Entries of `summary.json`, and tables of `details/`. Of two that are joined by `|`, the later stands."""

    entries: Summary = field(default_factory=Summary)
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)

    def __or__(self, later: "Findings") -> "Findings":
        return Findings(self.entries | later.entries, {**self.tables, **later.tables})


@dataclass(frozen=True, eq=False, repr=False)
class RunTables:
    """The part of a run that plots and the report read."""

    hits: pd.DataFrame
    summary: Summary
    recipe: str
    details: dict[str, pd.DataFrame] = field(default_factory=dict)
    events: pd.DataFrame | None = None


def stacked(pieces: Iterable[tuple[str, pd.DataFrame]]) -> dict[str, pd.DataFrame]:
    """One table of the pieces that share a name."""
    named = defaultdict(list)
    for name, piece in pieces:
        named[name].append(piece)
    return {name: pd.concat(own, ignore_index=True) for name, own in named.items()}


def as_entries(table: pd.DataFrame, kind: type[Entry]) -> list[Entry]:
    """An entry for each row."""
    return [kind(**{str(key): value for key, value in row.items()}) for row in table.to_dict("records")]


def plain(value: Any) -> Any:
    """NumPy values as Python's, and NaN as None, which JSON can hold."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
