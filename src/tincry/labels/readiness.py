"""Whether the labels so far are enough to train on, and to test honestly."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from tincry.classify.examples import check_classes
from tincry.core.columns import FROM_CLUSTER, floats
from tincry.core.errors import InputError
from tincry.core.words import listed
from tincry.prepare.space import event_numbers

# With so many events, Wilson's interval of a class that is always right starts at 84%.
_ENOUGH_EVENTS = 20


@dataclass(frozen=True)
class Readiness:
    """`classes` has each `label` with its `hits`, `events`, `recordings`, and the hits that have it `from_clusters`."""

    classes: pd.DataFrame
    unlabelled: int
    # Why training would be refused, if it would.
    obstacle: str
    advice: list[str]


def readiness(hits: pd.DataFrame, labels: pd.Series, origins: pd.Series | None = None) -> Readiness:
    """Of the specimen's hits."""
    is_selected = floats(hits, "selected") != 0
    known = labels.notna() & is_selected
    own = hits.loc[known, hits.columns.intersection(["source", "section", "event_id"])]
    own = own.assign(
        label=labels[known].astype("str"),
        event=event_numbers(own),
        inherited=False if origins is None else origins[known] == FROM_CLUSTER,
    )
    classes = own.groupby("label", as_index=False).agg(
        hits=("event", "size"),
        events=("event", "nunique"),
        recordings=("source", "nunique"),
        from_clusters=("inherited", "sum"),
    )
    unlabelled = int(is_selected.sum()) - len(own)
    try:
        check_classes(own["label"], own["event"].to_numpy())
    except InputError as refusal:
        return Readiness(classes, unlabelled, str(refusal), [])
    return Readiness(classes, unlabelled, "", list(_advice(classes, own["source"].nunique())))


def _advice(classes: pd.DataFrame, recordings: int) -> Iterator[str]:
    def named(marks: pd.Series) -> str:
        return listed(f"“{each}”" for each in classes["label"][marks])

    if few := named(classes["events"] < _ENOUGH_EVENTS):
        yield f"Label more of {few}. With under {_ENOUGH_EVENTS} events of a class, its accuracy is only a rough guess."
    if recordings == 1:
        yield "All labels are in one recording. Only with several can the test tell how well the next specimen will do."
    elif confined := named(classes["recordings"] == 1):
        yield f"Only one recording has {confined}. For an honest test, each class needs labels in two or more."
    if 2 * classes["from_clusters"].sum() >= classes["hits"].sum():
        yield "Most labels are the names of clusters, so the model will only learn to copy those clusters."
