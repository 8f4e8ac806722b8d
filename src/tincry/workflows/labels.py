"""Each hit's label, as text: from a column, from a table joined by hit, or from spans of time."""

import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd

from tincry.errors import InputError, suggest
from tincry.readers.headings import headings_for
from tincry.readers.side_tables import SECONDS, Column, SideTable, name_of, name_rows, read_side_table
from tincry.readers.source_names import match_sources
from tincry.store.labels import SUFFIX, Labels, labels_path
from tincry.workflows.given_labels import GivenLabels
from tincry.workflows.study import Study

_SOURCE = Column("source", also=("file", "file name", "recording"))
_LABEL = Column("label", required=True, also=("labels", "class", "stage"))
_KEYS = (
    _SOURCE,
    Column("channel", whole=True, also=("ch", "chan")),
    Column("record", whole=True),
    Column("hit_id", whole=True),
    Column("event_id", whole=True),
)
_SPANS = (
    Column("start_s", SECONDS, required=True, also=("start time", "time start", "t start", "begin", "from")),
    Column("end_s", SECONDS, required=True, also=("end time", "time end", "t end", "stop", "stop time", "to")),
    _LABEL,
    _SOURCE,
    Column("section", whole=True),
)


def labels_of(
    study: Study, *, label: str | None = None, labels: SideTable | None = None, stages: SideTable | None = None
) -> pd.Series:
    """Text indexed like `study.hits`, and missing where a hit has no label.

    `label` is a column of the hits or, with `labels`, of that table. `stages` is a table of time spans.
    """
    if stages is not None and label is None and labels is None:
        found = _from_spans(study, stages)
    elif stages is None and (path := _explorers_labels(labels)):
        found = _from_explorer(study, path)
    elif stages is None and labels is not None:
        found = _from_table(study, labels, label)
    elif stages is None and label is not None:
        found = column_labels(study, label)
        if found.isna().all():
            raise InputError(f"The column {label!r} is blank for every hit. Name one that holds labels.")
        found = _spelt_alike(study, found)
    else:
        raise InputError(
            "Labels come from exactly one of --label COLUMN, --labels TABLE and --stages TABLE. "
            "Only --labels may have --label beside it, to name the table's column."
        )
    return found.reindex(study.hits.index).astype("str").rename("label")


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
    study.hits["label"] = labels


def _spelt_alike(study: Study, labels: pd.Series) -> pd.Series:
    """Labels that differ only in letter case or spacing take their commonest spelling."""
    classes: dict[str, list[str]] = {}
    for spelling in labels.value_counts(sort=False).sort_values(ascending=False, kind="stable").index:
        classes.setdefault(" ".join(unicodedata.normalize("NFC", spelling).casefold().split()), []).append(spelling)
    for commonest, *others in classes.values():
        if others:
            study.warnings.append(
                f"The label {commonest!r} is also spelt {', '.join(map(repr, others))}. They count as one class."
            )
    return labels.map({each: spellings[0] for spellings in classes.values() for each in spellings})


def _labelled_rows(study: Study, table: pd.DataFrame, origin: str) -> pd.DataFrame:
    rows = table.dropna(subset="label")
    if rows.empty:
        raise InputError(f"{origin} has no label in any row. Fill in its column of labels.")
    return rows.assign(label=_spelt_alike(study, rows["label"]))


def _with_own_sources(study: Study, rows: pd.DataFrame, origin: str) -> pd.DataFrame:
    if "source" not in rows:
        return rows
    return rows.assign(source=match_sources(rows["source"], study.dataset.sources, origin))


def _described(table: pd.DataFrame, key: list[str]) -> str:
    """The first row's key."""
    values = {name: table[name].iloc[:1].tolist()[0] for name in key}
    return ", ".join(f"no {name}" if pd.isna(value) else f"{name} {value!r}" for name, value in values.items())


def _explorers_labels(labels: SideTable | None) -> Path | None:
    """They are named by their file, or by the run that they lie beside."""
    if not isinstance(labels, str | Path) or not (Path(labels).is_dir() or Path(labels).suffix == SUFFIX):
        return None
    if not (path := labels_path(Path(labels)) if Path(labels).is_dir() else Path(labels)).is_file():
        raise InputError(f"{path} does not exist. Label some hits with `tincry view` first, or name a table of labels.")
    return path


def _from_explorer(study: Study, path: Path) -> pd.Series:
    labels = Labels(path)
    given = GivenLabels(labels, study.hits)
    table = given.table(labels.step_ids()).astype("str")
    advice = "Hits are known by their recording and trigger, so give the run's recipe.toml to --recipe."
    if table["label"].isna().all():
        raise InputError(f"No label in {path} belongs to one of these hits. {advice}")
    if given.unmatched:
        study.warnings.append(f"{given.unmatched:,} of the labels in {path} belong to none of these hits. {advice}")
    study.make_room_for("label_origin")
    study.hits["label_origin"] = table["label_origin"]
    return _spelt_alike(study, table["label"])


def _from_table(study: Study, labels: SideTable, column: str | None) -> pd.Series:
    origin = name_of(labels)
    wanted = _LABEL if column is None else Column(column, required=True)
    keys = [key for key in _KEYS if not headings_for(key, [wanted.name])]
    table = read_side_table(labels, [*keys, wanted, Column("label_origin")], others=False).rename(
        columns={wanted.name: "label"}
    )
    key = _most_exact_key(study, table, origin)
    written = _labelled_rows(study, table, origin)
    rows = _with_own_sources(study, written, origin)

    hits = study.hits[key].assign(hit=study.hits.index).reset_index(drop=True)
    distinct = rows[[*key, "label"]].assign(row=rows.index).drop_duplicates([*key, "label"])
    matches = distinct.merge(hits.dropna().drop_duplicates(key), on=key)
    if matches.empty:
        raise InputError(
            f"{origin}: no row matches a hit. {name_rows(rows.index[:1]).capitalize()} has {_described(written, key)}, "
            f"and the hits have, for example, {_described(hits.dropna(), key) if len(hits.dropna()) else 'none'}. "
            "Check that the table was made for these recordings."
        )
    _refuse_two_labels(matches, key, rows.index.name, origin)
    joined = matches[[*key, "label", "row"]].merge(hits, on=key)
    if "label_origin" in rows:
        study.make_room_for("label_origin")
        study.hits["label_origin"] = joined.set_index("hit")["row"].map(rows["label_origin"])
    if "record" in key and (shared := joined[joined.duplicated(key)]).size:
        absent = " and ".join(name for name in ("source", "channel") if name not in key)
        raise InputError(f"{origin}: several hits have {_described(shared, key)}. Add {absent} to tell them apart.")
    unmatched = written[~pd.MultiIndex.from_frame(rows[key]).isin(pd.MultiIndex.from_frame(matches[key]))]
    if len(unmatched):
        study.warnings.append(
            f"{origin}: no hit matches {len(unmatched):,} of the {len(rows):,} labelled rows "
            f"({name_rows(unmatched.index)}). The first has {_described(unmatched, key)}."
        )
    return joined.set_index("hit")["label"]


def _most_exact_key(study: Study, table: pd.DataFrame, origin: str) -> list[str]:
    has = {name for name in table if table[name].notna().any()}
    if "record" in has and ({"source", "channel"} <= has or "hit_id" not in has):
        key = ["source", "channel", "record"]
    elif "hit_id" in has:
        key = ["source", "channel", "record", "hit_id"]
    elif "event_id" in has:
        if "event_id" not in study.hits:
            raise InputError(f"{origin} labels events, but these hits form none. Label them by source and record.")
        key = ["source", "event_id"]
    elif "source" in has:
        key = ["source", "channel"]
    else:
        raise InputError(
            f"{origin} does not say which hits it labels. Give it the columns source, channel and record, "
            "or one of hit_id, event_id and source. For a table of time spans, use --stages."
        )
    return [name for name in key if name in has]


def _refuse_two_labels(matches: pd.DataFrame, key: list[str], row_word: str, origin: str) -> None:
    twice = matches[matches.duplicated(key, keep=False)]
    if len(twice):
        first, second = twice[twice["hit"] == twice["hit"].iloc[0]].iloc[:2].itertuples()
        raise InputError(
            f"{origin} gives two labels to {_described(twice, key)}: {first.label!r} in {row_word} {first.row} "
            f"and {second.label!r} in {row_word} {second.row}. Keep one of them."
        )


def _from_spans(study: Study, stages: SideTable) -> pd.Series:
    origin = name_of(stages)
    written = _labelled_rows(study, read_side_table(stages, _SPANS, others=False), origin)
    clock = [name for name in ("source", "section") if name in written and written[name].notna().any()]
    _refuse_odd_spans(written, clock, origin)
    spans, times = _with_own_sources(study, written, origin), _middles(study, origin)
    _warn_of_shared_spans(study, clock, origin)
    hits_of = _groups(study.hits[clock].assign(time_s=times), clock)
    holder = pd.Series(-1, study.hits.index)
    for key, group in _groups(spans.sort_values("start_s", kind="stable"), clock).items():
        _refuse_overlap(group, origin)
        if key in hits_of:
            time = hits_of[key]["time_s"]
            at = np.searchsorted(group["start_s"], time, side="right") - 1
            inside = (at >= 0) & (time.to_numpy() < group["end_s"].to_numpy()[at])
            holder.loc[time.index[inside]] = group.index[at[inside]]
    empty = written[~written.index.isin(holder)]
    if len(empty):
        cause = (
            f"{origin}: no hit lies in the spans in {name_rows(empty.index)}. The first has "
            f"{_described(empty, [*clock, 'start_s', 'end_s'])}; the hits run from {times.min():g} to "
            f"{times.max():g} s and have, for example, {_described(study.hits, ['source', 'section'])}."
        )
        if len(empty) == len(written):
            raise InputError(f"{cause} Check the names and units, and count times from the start of the recording.")
        study.warnings.append(cause)
    return holder.map(spans["label"])


def _groups(table: pd.DataFrame, clock: list[str]) -> dict[tuple, pd.DataFrame]:
    return dict(iter(table.groupby(clock, observed=True))) if clock else {(): table}


def _refuse_odd_spans(spans: pd.DataFrame, clock: list[str], origin: str) -> None:
    for name in ("start_s", "end_s", *clock):
        if (blank := spans.index[spans[name].isna()]).size:
            raise InputError(f"{origin}, {name_rows(blank)}: {name} is blank. Fill it in for every span.")
    if len(backwards := spans[spans["end_s"] <= spans["start_s"]]):
        raise InputError(
            f"{origin}, {name_rows(backwards.index)}: the end is before the start, or equal to it "
            f"({_described(backwards, ['start_s', 'end_s'])}). Correct the times."
        )


def _refuse_overlap(spans: pd.DataFrame, origin: str) -> None:
    """The spans are sorted by their start. Times worked out in a spreadsheet can differ in their last digit."""
    starts, ends = spans["start_s"].to_numpy()[1:], spans["end_s"].to_numpy()[:-1]
    for at in np.flatnonzero((starts < ends) & ~np.isclose(starts, ends, rtol=1e-14, atol=0))[:1]:
        pair = spans.iloc[at : at + 2]
        first, second = (f"{span.label!r} ({span.start_s:.10g} to {span.end_s:.10g} s)" for span in pair.itertuples())
        raise InputError(
            f"{origin}, {name_rows(pair.index)}: the spans {first} and {second} overlap. "
            "End one where the next starts or, if they are of different recordings, name these in a column source."
        )


def _middles(study: Study, origin: str) -> pd.Series:
    """The time that decides each hit's span."""
    times = study.hits.get("time_s", pd.Series(np.nan, study.hits.index))
    if times.isna().all():
        raise InputError(
            f"{origin} gives spans of time, but these hits have no times (time_s). Use --label or --labels."
        )
    if untimed := times.isna().sum():
        study.warnings.append(f"{untimed:,} of the hits have no time, so {origin} gives them no label.")
    if segments := study.findings.get("segments"):
        # Segments are numbered after any stored hits.
        is_segment = times.index >= len(study.dataset.hits) - segments["count"]
        return times + is_segment * segments["length_s"] / 2
    return times


def _warn_of_shared_spans(study: Study, clock: list[str], origin: str) -> None:
    hits = study.hits
    if "source" not in clock and (count := hits["source"].nunique()) > 1:
        study.warnings.append(f"{origin} has no column source, so its spans apply to all {count:,} sources alike.")
    if "section" not in clock and hits.groupby("source", observed=True)["section"].nunique().max() > 1:
        study.warnings.append(f"{origin} has no column section, so its spans apply to every section of a recording.")
