"""Labels from a table that is joined to the hits."""

import pandas as pd

from tincry.core.errors import InputError
from tincry.labels.rows import LABEL_COLUMN, SOURCE_COLUMN, Labelling, described, labelled_rows, with_own_sources
from tincry.readers.side.tables import SideTable, name_of, read_side_table
from tincry.readers.tables.headings import Column, headings_for
from tincry.readers.tables.raw_tables import name_rows

_KEYS = (
    SOURCE_COLUMN,
    Column("channel", whole=True, also=("ch", "chan")),
    Column("record", whole=True),
    Column("hit_id", whole=True),
    Column("event_id", whole=True),
)


def from_table(task: Labelling, labels: SideTable, column: str | None) -> pd.DataFrame:
    """`label`, and `label_origin` if the table has it, indexed by the hits that it labels."""
    origin = name_of(labels)
    wanted = LABEL_COLUMN if column is None else Column(column, required=True)
    keys = [key for key in _KEYS if not headings_for(key, [wanted.name])]
    table = read_side_table(
        labels, [*keys, wanted, Column("label_origin")], others=False, encoding=task.hits.recipe.read.encoding
    ).rename(columns={wanted.name: "label"})
    key = _most_exact_key(task, table, origin)
    written = labelled_rows(task, table, origin)
    rows = with_own_sources(task, written, origin)

    hits = task.hits.all[key].assign(hit=task.hits.all.index).reset_index(drop=True)
    distinct = rows[[*key, "label"]].assign(row=rows.index).drop_duplicates([*key, "label"])
    matches = distinct.merge(hits.dropna().drop_duplicates(key), on=key)
    if matches.empty:
        raise InputError(
            f"{origin}: no row matches a hit. {name_rows(rows.index[:1]).capitalize()} has {described(written, key)}, "
            f"and the hits have, for example, {described(hits.dropna(), key) if len(hits.dropna()) else 'none'}. "
            "Check that the table was made for these recordings."
        )
    _refuse_two_labels(matches, key, str(rows.index.name), origin)
    joined = matches[[*key, "label", "row"]].merge(hits, on=key)
    if "label_origin" in rows:
        joined["label_origin"] = joined["row"].map(rows["label_origin"])
    if "record" in key and (shared := joined[joined.duplicated(key)]).size:
        absent = " and ".join(name for name in ("source", "channel") if name not in key)
        raise InputError(f"{origin}: several hits have {described(shared, key)}. Add {absent} to tell them apart.")
    unmatched = written[~pd.MultiIndex.from_frame(rows[key]).isin(pd.MultiIndex.from_frame(matches[key]))]
    if len(unmatched):
        task.warnings.append(
            f"{origin}: no hit matches {len(unmatched):,} of the {len(rows):,} labelled rows "
            f"({name_rows(unmatched.index)}). The first has {described(unmatched, key)}."
        )
    return joined.set_index("hit").filter(["label", "label_origin"])


def _most_exact_key(task: Labelling, table: pd.DataFrame, origin: str) -> list[str]:
    has = {name for name in table if table[name].notna().any()}
    if "record" in has and ({"source", "channel"} <= has or "hit_id" not in has):
        key = ["source", "channel", "record"]
    elif "hit_id" in has:
        key = ["source", "channel", "record", "hit_id"]
    elif "event_id" in has:
        if "event_id" not in task.hits.all:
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
            f"{origin} gives two labels to {described(twice, key)}: {first.label!r} in {row_word} {first.row} "
            f"and {second.label!r} in {row_word} {second.row}. Keep one of them."
        )
