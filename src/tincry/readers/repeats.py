"""Hits that stand in two files count once.

Equal times prove nothing. A hit is a repeat if its samples are also equal, or if its stored values are and so
are those of all the hits around it.
"""

import filecmp
import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path

import numpy as np
import pandas as pd

from tincry.core.data import Dataset, Source, Waveforms, combine
from tincry.core.errors import InputError
from tincry.core.words import counted
from tincry.readers.format import faults_of
from tincry.readers.tables.hit_columns import MEASUREMENTS

# Equal values count as a repeat from this many hits in a row, or all of a shorter section.
SHORTEST_RUN = 10
_OUTLINE_BYTES = 2**12


def without_copied_streams(parts: list[Dataset]) -> list[Dataset]:
    """Of continuous recordings whose files are equal byte for byte, one is kept."""
    parts = list(parts)
    by_outline: dict[tuple[bytes, ...], list[Source]] = defaultdict(list)
    for at in sorted(range(len(parts)), key=lambda at: len(parts[at].sources[0].name)):
        source = parts[at].sources[0]
        if not (parts[at].recordings and source.files):
            continue
        alike = by_outline[tuple(map(_outline, source.files))]
        if original := next((each for each in alike if _same_files(each, source)), None):
            warning = f"{source.name} is a copy of {original.name}, so the recording counts once."
            parts[at] = Dataset(sources=(source,), warnings=(warning,))
        else:
            alike.append(source)
    return parts


def _outline(path: Path) -> bytes:
    """Equal for equal files. An instrument's files often have one size, and comparing each pair would take long."""
    with faults_of(path), path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        digest = blake2b(str(size).encode(), digest_size=8)
        for start in (size // 4, max(size - _OUTLINE_BYTES, 0)):
            file.seek(start)
            digest.update(file.read(_OUTLINE_BYTES))
    return digest.digest()


def _same_files(one: Source, other: Source) -> bool:
    return all(filecmp.cmp(*pair, shallow=False) for pair in zip(one.files, other.files, strict=True))


def without_repeated_hits(dataset: Dataset) -> Dataset:
    """`dataset` has its hits in order of source, section and time, with `hit_id` equal to the position."""
    hits = dataset.hits
    if hits.empty or len(dataset.sources) < 2 or hits["source"].nunique() < 2:
        return dataset
    rows = _suspects(dataset)
    if rows.empty:
        return dataset
    originals = pd.concat([_equal_values(hits, rows), _equal_samples(dataset.waveforms, rows)])
    if originals.empty:
        return dataset
    names = hits["source"]
    pairs = pd.DataFrame({"copy": names.array[originals.index], "kept": names.array[originals.to_numpy()]})
    warnings = [
        f"{copy} repeats {counted(count, 'hit')} of {kept}; they count once, under {kept}."
        for copy, kept, count in pairs.groupby(["copy", "kept"]).size().reset_index().to_numpy()
    ]
    kept = hits.drop(index=originals.index)
    curves = dataset.parametrics
    if curves is not None:
        emptied = _sections(hits.loc[originals.index]).difference(_sections(kept))
        curves = curves[~_sections(curves).isin(emptied)]
    dataset = replace(dataset, warnings=(*dataset.warnings, *warnings), repeats=len(hits) - len(kept))
    return combine([replace(dataset, hits=kept, parametrics=curves)])


def _sections(table: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(table[["source", "section"]])


def _hashed(table: pd.DataFrame) -> pd.Series:
    return pd.util.hash_pandas_object(table, index=False)


def _suspects(dataset: Dataset) -> pd.DataFrame:
    """Hits that share their channel and time (or position, without times), the copy to prefer first."""
    hits = dataset.hits
    times = hits["time_s"] if "time_s" in hits else pd.Series(np.nan, hits.index)
    place = _hashed(pd.DataFrame({"channel": hits["channel"], "when": times.fillna(hits["record"])}))
    shared = place.duplicated(keep=False)
    if not shared.any():
        return pd.DataFrame()
    rows = pd.DataFrame({"place": place, "source": pd.factorize(hits["source"])[0], "timed": times.notna()})
    rows["section"] = hits.groupby(["source", "section"]).ngroup()
    for name in ("section", "source"):
        rows[f"{name}_size"] = rows.groupby(name)["place"].transform("size")
    rows = rows[shared]
    rows = rows[rows.groupby("place")["source"].transform("nunique") > 1]
    suspects = hits.loc[rows.index]
    rows = rows.assign(
        has_waveform=rows.index.isin(dataset.waveforms.index.index if dataset.waveforms else []),
        measured=suspects.filter(MEASUREMENTS).notna().any(axis=1),
        name_length=suspects["source"].str.len(),
    )
    # A hit table beats bare waveforms, a whole test a piece of it, and a test the file that went on from it.
    order = {
        "measured": False,
        "section_size": False,
        "source_size": True,
        "name_length": True,
        "source": True,
    }
    return rows.sort_values(list(order), ascending=list(order.values()), kind="stable")


def _first_of_equals(rows: pd.DataFrame, content: pd.Series) -> pd.Series:
    """For each hit, the first with the same place and content. Hits of one source never match each other."""
    table = rows[["source", "place"]].assign(content=content, hit_id=rows.index)
    table["turn"] = table.groupby(["source", "place", "content"]).cumcount()
    return table.groupby(["place", "content", "turn"])["hit_id"].transform("first")


def _equal_values(hits: pd.DataFrame, rows: pd.DataFrame) -> pd.Series:
    """The hit to keep, indexed by each repeat that has no waveform."""
    rows = rows[rows["measured"]]
    if rows["has_waveform"].all():
        return pd.Series(dtype="int64")
    first = _first_of_equals(rows, _hashed(hits.filter(MEASUREMENTS).loc[rows.index]))
    matched = first[first != first.index]
    sections = [rows["section"].loc[ids].to_numpy() for ids in (matched.index, matched)]
    for _, run in matched.groupby(sections):
        smaller = rows["section_size"].loc[[run.index[0], run.iloc[0]]].min()
        unbroken = any(ids.max() - ids.min() + 1 == len(run) for ids in (run.index, run))
        if not (unbroken and len(run) >= min(SHORTEST_RUN, smaller)):
            first.loc[run.index] = run.index
    first = first.loc[rows.sort_values("has_waveform", ascending=False, kind="stable").index]
    kept = first.index.to_series().groupby(first).transform("first")
    return kept[(kept != kept.index) & ~rows["has_waveform"].loc[kept.index]]


def _equal_samples(waveforms: Waveforms | None, rows: pd.DataFrame) -> pd.Series:
    """The hit to keep, indexed by each repeat that has a waveform."""
    rows = rows[rows["has_waveform"]]
    if waveforms is None or rows.empty:
        return pd.Series(dtype="int64")
    # Files without times share every place, so their first waveforms must agree before the rest are read.
    leaders = rows[~rows["timed"]].drop_duplicates("source")
    opening = _digests(waveforms, leaders.index).set_axis(leaders["source"]).reindex(rows["source"], fill_value=0)
    shape = waveforms.index.loc[rows.index, ["n_samples", "rate_hz"]]
    rows = rows.assign(place=_hashed(shape.assign(place=rows["place"], opening=opening.to_numpy())))
    rows = rows[rows["place"].duplicated(keep=False)]
    digests = _digests(waveforms, rows.index)
    kept = _first_of_equals(rows, digests)
    repeats = kept != kept.index
    # Dead channels are alike in any two tests.
    proven = rows["source"].isin(rows["source"][repeats & (digests != 0)])
    return kept[repeats & proven]


def _digests(waveforms: Waveforms, hit_ids: pd.Index) -> pd.Series:
    """A fingerprint of each waveform; 0 for a flat one."""
    in_order, digests = hit_ids.sort_values(), np.zeros(len(hit_ids), np.uint64)
    for positions, batch in waveforms.select(in_order).batches():
        # A damaged waveform is reported when it is measured, where its source can be set aside.
        with suppress(InputError):
            digests[positions] = [
                int.from_bytes(blake2b(signal.tobytes(), digest_size=8).digest()) if (signal != signal[:1]).any() else 0
                for signal in batch.read()
            ]
    return pd.Series(digests, in_order).loc[hit_ids]
