"""Each hit's label, as text: from a column, from a table joined by hit, or from spans of time."""

from pathlib import Path

import pandas as pd

from tincry.classify.examples import Target
from tincry.core.columns import ON_HIT
from tincry.core.errors import InputError, suggest
from tincry.hits.table import Hits
from tincry.labels.rows import Labelling, spelt_alike
from tincry.labels.spans import from_spans
from tincry.labels.table import from_table
from tincry.readers.side.tables import SideTable, name_of
from tincry.store.given_labels import GivenLabels
from tincry.store.labels import SUFFIX, Labels, labels_path

LabelTables = SideTable | list[SideTable] | tuple[SideTable, ...]


def with_labels(
    hits: Hits, label: str | None, labels: LabelTables | None, stages: SideTable | None, group: str | None = None
) -> tuple[Hits, Target]:
    """Give the hits `label`. The argument `label` is a column of the hits or, with `labels`, of those tables.

    Beside a column of the hits or `stages`, the explorer's labels are corrections.
    """
    task, more, corrections = Labelling(hits, []), {}, None
    if (stages is not None or label in hits.all) and (corrections := _only_explorers(labels)):
        labels = None
    if stages is not None and label is None and labels is None:
        found = from_spans(task, stages)
    elif stages is None and labels is not None:
        table = _from_tables(task, list(labels) if isinstance(labels, list | tuple) else [labels], label)
        found, more = table["label"], {name: table[name] for name in table.columns if name == "label_origin"}
    elif stages is None and label is not None:
        found = _column_labels(task, label)
        if found.isna().all():
            raise InputError(f"The column {label!r} is blank for every hit. Name one that holds labels.")
        found = spelt_alike(task, found)
    else:
        raise InputError(
            "Labels come from exactly one of --label COLUMN, --labels TABLE and --stages TABLE. "
            "Beside --labels, --label names the table's column. A run as --labels corrects either of the others."
        )
    target, found = (
        Target(label if labels is None else None, stages is not None, group),
        found.reindex(hits.all.index).astype("str"),
    )
    if corrections:
        found = _corrected(task, found, corrections)
    hits = hits.warned(*task.warnings).with_results(**more)
    return hits.assigning(label=found) if target.column == "label" else hits.with_results(label=found), target


def _from_tables(task: Labelling, tables: list[SideTable], column: str | None) -> pd.DataFrame:
    if not tables:
        raise InputError("The list of tables with labels is empty. Name at least one.")
    parts = [
        _from_explorer(task, path) if (path := _explorers_labels(each)) else from_table(task, each, column)
        for each in tables
    ]
    found = pd.concat([each.dropna(subset="label") for each in parts], keys=range(len(parts)), names=["table", "hit"])
    found = found.reset_index()
    found["label"] = spelt_alike(task, found["label"])
    if len(differing := found[found.groupby("hit")["label"].transform("nunique") > 1]):
        own = differing[differing["hit"] == differing["hit"].iloc[0]].drop_duplicates("label")
        said = " and ".join(f"{row.label!r} in {name_of(tables[row.table])}" for row in own.itertuples())
        raise InputError(f"The hit with hit_id {own['hit'].iloc[0]} has two labels: {said}. Keep one of them.")
    return found.drop_duplicates("hit").set_index("hit")


def _column_labels(task: Labelling, column: str) -> pd.Series:
    if column not in task.hits.all:
        raise InputError(
            f"These hits have no column {column!r} to take labels from. {suggest(column, task.hits.all.columns)}"
        )
    return as_labels(task.hits.all[column])


def as_labels(values: pd.Series) -> pd.Series:
    """Text without padding, and missing where blank. The number 20.0, as a gap in a column makes of 20, is "20"."""
    if pd.api.types.is_float_dtype(values):
        values = values.map("{:.12g}".format, na_action="ignore")
    text = values.astype("str").str.strip()
    return text.where(text != "")


def _explorers_labels(labels: SideTable | None) -> Path | None:
    """They are named by their file, or by the run that they lie beside."""
    if not isinstance(labels, str | Path) or not (Path(labels).is_dir() or Path(labels).suffix == SUFFIX):
        return None
    if not (path := labels_path(Path(labels)) if Path(labels).is_dir() else Path(labels)).is_file():
        raise InputError(f"{path} does not exist. Label some hits with `tincry view` first, or name a table of labels.")
    return path


def _only_explorers(labels: LabelTables | None) -> Path | None:
    tables = labels if isinstance(labels, list | tuple) else [labels]
    return _explorers_labels(tables[0]) if len(tables) == 1 else None


def _corrected(task: Labelling, found: pd.Series, path: Path) -> pd.Series:
    """Labels of other classes, and the names of clusters, were given for another purpose."""
    given = _from_explorer(task, path)
    own = given["label"].where((given["label_origin"] == ON_HIT) & given["label"].isin(found.dropna().unique()))
    if others := given["label"].count() - own.count():
        task.warnings.append(
            f"{others:,} of your labels came from a cluster or name another class, and so correct nothing."
        )
    return own.fillna(found)


def _from_explorer(task: Labelling, path: Path) -> pd.DataFrame:
    labels = Labels(path)
    given = GivenLabels(labels, task.hits.all)
    table = given.table(labels.step_ids()).astype("str")
    advice = "Hits are known by their recording and trigger, so use the recordings and the recipe of the labelled run."
    if table["label"].isna().all():
        raise InputError(f"No label in {path} belongs to one of these hits. {advice}")
    if given.unmatched:
        task.warnings.append(f"{given.unmatched:,} of the labels in {path} belong to none of these hits. {advice}")
    return table
