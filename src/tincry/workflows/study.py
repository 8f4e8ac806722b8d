"""What a workflow knows so far."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tincry.data import Dataset, Waveforms
from tincry.jobs import Jobs
from tincry.recipes import Recipe
from tincry.store import ModelFile

CLOCK = ["source", "section"]
FILTERED = "removed by the filter"


@dataclass
class Study:
    """`hits` is indexed by `hit_id`."""

    recipe: Recipe
    jobs: Jobs
    dataset: Dataset
    hits: pd.DataFrame
    auto: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    findings: dict[str, Any] = field(default_factory=dict)
    details: dict[str, pd.DataFrame] = field(default_factory=dict)
    fingerprints: dict[Path, dict[str, Any]] = field(default_factory=dict)
    model: ModelFile | None = None
    # Whether the features will serve a classifier.
    supervised: bool = False
    # The input's column that the labels came from.
    label_column: str | None = None
    # For images and checkpoints.
    workspace: Path | None = None

    @property
    def waveforms(self) -> Waveforms:
        return self.dataset.waveforms or Waveforms(pd.DataFrame(index=pd.Index([], "int64")), ())

    @property
    def has_waveform(self) -> np.ndarray:
        return self.hits.index.isin(self.waveforms.index.index)

    @property
    def counted(self) -> pd.Series:
        """The hits that fits, shares and indices rest on: the specimen's, by default only before its break."""
        late = self.hits.get("after_break", False) & self.recipe.cluster.before_break
        return self.hits["selected"] & np.logical_not(late)

    def leave_out(self, hit_ids: pd.Index, reason: str) -> None:
        self.hits.loc[hit_ids, "left_out"] = self.hits.loc[hit_ids, "left_out"].fillna(reason)

    def make_room_for(self, *names: str) -> None:
        """An input's column that has the name of a result is kept under another."""
        for name in (name for name in names if name in self.hits):
            other = f"{name}_input"
            while other in self.hits:
                other += "_input"
            self.warnings.append(f"The input's column {name!r} is kept as {other!r}, since tincry writes its own.")
            self.hits[other] = self.hits.pop(name)

    def add_detail(self, name: str, table: pd.DataFrame) -> None:
        earlier = [self.details[name]] if name in self.details else []
        self.details[name] = pd.concat([*earlier, table], ignore_index=True)
