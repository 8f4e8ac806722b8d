"""Each hit's label, as text: from a column, from a table joined by hit, or from spans of time."""

from pathlib import Path

import numpy as np
import pandas as pd

from tincry.errors import InputError, suggest
from tincry.readers.side_tables import SideTable, name_of
from tincry.store.labels import SUFFIX, Labels, labels_path
from tincry.workflows.given_labels import GivenLabels
from tincry.workflows.label_rows import spelt_alike
from tincry.workflows.label_spans import from_spans
from tincry.workflows.label_table import from_table
from tincry.workflows.study import Study

LabelTables = SideTable | list[SideTable] | tuple[SideTable, ...]


def labels_of(
    study: Study, *, label: str | None = None, labels: LabelTables | None = None, stages: SideTable | None = None
) -> pd.Series:
    """Text indexed like `study.hits`, and missing where a hit has no label.

    `label` is a column of the hits or, with `labels`, of those tables. `stages` is a table of time spans.
    """
    if stages is not None and label is None and labels is None:
        found = from_spans(study, stages)
    elif stages is None and labels is not None:
        found = _from_tables(study, list(labels) if isinstance(labels, list | tuple) else [labels], label)
    elif stages is None and label is not None:
        found = column_labels(study, label)
        if found.isna().all():
            raise InputError(f"The column {label!r} is blank for every hit. Name one that holds labels.")
        found = spelt_alike(study, found)
    else:
        raise InputError(
            "Labels come from exactly one of --label COLUMN, --labels TABLE and --stages TABLE. "
            "Only --labels may have --label beside it, to name the table's column."
        )
    return found.reindex(study.hits.index).astype("str").rename("label")


def _from_tables(study: Study, tables: list[SideTable], column: str | None) -> pd.Series:
    if not tables:
        raise InputError("The list of tables with labels is empty. Name at least one.")
    parts = [
        _from_explorer(study, path) if (path := _explorers_labels(each)) else from_table(study, each, column)
        for each in tables
    ]
    found = pd.concat([each.dropna(subset="label") for each in parts], keys=range(len(parts)), names=["table", "hit"])
    found = found.reset_index()
    found["label"] = spelt_alike(study, found["label"])
    if len(differing := found[found.groupby("hit")["label"].transform("nunique") > 1]):
        own = differing[differing["hit"] == differing["hit"].iloc[0]].drop_duplicates("label")
        said = " and ".join(f"{row.label!r} in {name_of(tables[row.table])}" for row in own.itertuples())
        raise InputError(f"The hit with hit_id {own['hit'].iloc[0]} has two labels: {said}. Keep one of them.")
    found = found.drop_duplicates("hit").set_index("hit")
    if "label_origin" in found:
        study.make_room_for("label_origin")
        study.hits["label_origin"] = found["label_origin"]
    return found["label"]


def stage_order(study: Study, labels: pd.Series) -> list[str]:
    """The labels by the median time of their hits. Those without times come last, by name."""
    times = study.hits.get("time_s", pd.Series(np.nan, study.hits.index))
    return list(times.groupby(labels).median().sort_values(kind="stable").index)


def column_labels(study: Study, column: str) -> pd.Series:
    if column not in study.hits:
        raise InputError(f"These hits have no column {column!r} to take labels from. {suggest(column, study.hits)}")
    return as_labels(study.hits[column])


def as_labels(values: pd.Series) -> pd.Series:
    """Text without padding, and missing where blank. The number 20.0, as a gap in a column makes of 20, is "20"."""
    if pd.api.types.is_float_dtype(values):
        values = values.map("{:.12g}".format, na_action="ignore")
    text = values.astype("str").str.strip()
    return text.where(text != "")


def set_labels(study: Study, labels: pd.Series, column: str | None = None) -> None:
    if column != "label":
        study.make_room_for("label")
    study.label_column = column
    study.hits["label"] = labels


def _explorers_labels(labels: SideTable | None) -> Path | None:
    """They are named by their file, or by the run that they lie beside."""
    if not isinstance(labels, str | Path) or not (Path(labels).is_dir() or Path(labels).suffix == SUFFIX):
        return None
    if not (path := labels_path(Path(labels)) if Path(labels).is_dir() else Path(labels)).is_file():
        raise InputError(f"{path} does not exist. Label some hits with `tincry view` first, or name a table of labels.")
    return path


def _from_explorer(study: Study, path: Path) -> pd.DataFrame:
    labels = Labels(path)
    given = GivenLabels(labels, study.hits)
    table = given.table(labels.step_ids()).astype("str")
    advice = "Hits are known by their recording and trigger, so give the run's recipe.toml to --recipe."
    if table["label"].isna().all():
        raise InputError(f"No label in {path} belongs to one of these hits. {advice}")
    if given.unmatched:
        study.warnings.append(f"{given.unmatched:,} of the labels in {path} belong to none of these hits. {advice}")
    return table
