"""Each hit's label, as text."""

import pandas as pd

from tincry.errors import InputError, suggest
from tincry.workflows.gather import Study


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
    study.hits["label"] = labels
