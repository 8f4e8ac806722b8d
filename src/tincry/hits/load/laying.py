"""Each source's curve from the testing machine, laid on the clock of its hits."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tincry.core.columns import INPUT, loading_column, rows_by_source
from tincry.core.data import Source
from tincry.core.errors import InputError
from tincry.core.summary import LoadEntry, OffsetCandidate
from tincry.hits.load.breaks import energies_of
from tincry.hits.load.by_load import has_load, require_recorded_load
from tincry.hits.load.candidates import candidate_offsets
from tincry.hits.load.offset import Match, match_by_channel, offset_by_break
from tincry.hits.settings import LoadSettings
from tincry.readers.side.load_curves import LoadCurve, read_load_curve
from tincry.readers.side.specimens import NO_LOAD_FILE

if TYPE_CHECKING:
    from tincry.hits.table import Hits

_SAME_OFFSET_S = 1


@dataclass
class Laid:
    """`curves` has each curve on every section that it overlaps. The others are on the machine's clock."""

    curves: list[pd.DataFrame] = field(default_factory=list)
    entries: list[LoadEntry] = field(default_factory=list)
    by_load: list[tuple[pd.DataFrame, LoadEntry]] = field(default_factory=list)
    unsure: list[pd.DataFrame] = field(default_factory=list)
    candidates: list[OffsetCandidate] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class _Unsure(InputError):
    """The offset is not known."""

    def __init__(self, source: str, path: Path, offsets: list[tuple[float, str]]) -> None:
        self.candidates = [OffsetCandidate(source=source, offset_s=each, found_by=how) for each, how in offsets]
        best = "; ".join(f"{each:.1f} s ({how})" for each, how in offsets)
        super().__init__(
            f"The offset between the clocks of {source} and {path.name} is not certain from the data. "
            + (f"Candidates, the best first: {best}. " if best else "")
            + "Give the AE time at which the load file's time is 0: --load-offset S, or load_offset_s in --specimens."
        )


def load_file_of(source: Source, settings: LoadSettings, specimen: Mapping[Any, Any]) -> Path | None:
    """`specimen` has the settings that its row gives."""
    if not (named := settings.file or specimen.get("load_file")):
        return source.load_file
    return None if named == NO_LOAD_FILE else Path(named)


def laid_curves(
    hits: "Hits", inputs: pd.DataFrame, specimens: pd.DataFrame, only: Mapping[str, LoadCurve] | None = None
) -> Laid:
    """`only` limits it to some sources, whose curves have been read."""
    settings, sources = hits.recipe.load, [each for each in hits.dataset.sources if each.name in specimens.index]
    rows_of, inputs_of, laid = rows_by_source(hits.all), rows_by_source(inputs), Laid()
    named = specimens["load_file"].dropna()
    is_series = sum(bool(load_file_of(each, settings, {"load_file": named.get(each.name)})) for each in sources) > 1
    for_all = np.nan if settings.offset_s == "auto" else settings.offset_s
    for source in (each for each in sources if only is None or each.name in only):
        specimen = specimens.loc[source.name].dropna().to_dict()
        if not (path := load_file_of(source, settings, specimen)):
            continue
        # Each specimen has its own offset, so in a series one for all serves only where the data show none.
        offsets = specimen.get("load_offset_s", np.nan if is_series else for_all), for_all
        own, own_inputs = hits.all.iloc[rows_of.get(source.name, [])], inputs.iloc[inputs_of.get(source.name, [])]
        try:
            curve = only[source.name] if only else read_load_curve(path, hits.recipe.read)
            if len(own):
                _lay(laid, curve, path, *offsets, own, own_inputs)
        except _Unsure as error:
            if settings.file and settings.stop_if_unsure:
                raise InputError(f"{error} To see each drawn, add --set load.stop_if_unsure=false.") from None
            laid.notes.append(f"{source.name} is shown without its load. {error}")
            laid.unsure.append(curve.table[["time_s", loading_column(curve.table)]].assign(source=source.name))
            laid.candidates += error.candidates
        except InputError as error:
            # A file that merely lay there must not stop the analysis.
            if settings.file or "load_file" in specimen:
                raise
            laid.notes.append(f"{source.name} is shown without its load. {error}")
    return laid


def _lay(
    laid: Laid, curve: LoadCurve, path: Path, offset: float, otherwise: float, hits: pd.DataFrame, inputs: pd.DataFrame
) -> None:
    """Without `offset` it is the data's, or `otherwise`. Failing that, the hits' recorded load serves."""
    source, how = hits["source"].iloc[0], "given"
    entry = LoadEntry(
        source=source,
        file=str(path),
        columns=curve.understood,
        offset_s=None,
        offset_by="recorded load",
        hits_outside=0,
    )
    if "time_s" not in hits or hits["time_s"].isna().all():
        require_recorded_load(hits, path, source)
        laid.curves.append(curve.table.assign(source=source, section=hits["section"].max()))
        offset = np.nan
    elif np.isnan(offset):
        try:
            offset, how = _offset(curve.table, path, source, hits, inputs, otherwise)
        except _Unsure:
            if not (has_load(hits) or has_load(inputs)):
                raise
    if np.isnan(offset):
        laid.by_load.append((curve.table, entry))
    else:
        table = curve.table.assign(time_s=curve.table["time_s"] + offset, source=source)
        inside = hits["time_s"].between(table["time_s"].iloc[0], table["time_s"].iloc[-1])
        if not inside.any():
            raise InputError(f"With an offset of {offset:g} s, no hit of {source} falls within {path.name}. Check it.")
        laid.curves += [table.assign(section=section) for section in hits["section"][inside].unique()]
        entry |= {"offset_s": offset, "offset_by": how, "hits_outside": (~inside).sum()}
    laid.entries.append(entry)


def _offset(
    curve: pd.DataFrame, path: Path, source: str, hits: pd.DataFrame, inputs: pd.DataFrame, otherwise: float
) -> tuple[float, str]:
    """The one on which all that is certain agrees, and what showed it."""
    machine = curve["time_s"].to_numpy(), curve[loading_column(curve)].to_numpy()
    hits = hits[~hits["pulser"] & hits["time_s"].notna()]
    matches = dict(_matches(inputs.dropna(axis=1, how="all") if len(inputs) else hits, *machine))
    found = [(match.offset_s, how) for how, match in matches.items() if match.is_sure]
    # Where recording was started again, the last section is the test that the file is named after.
    last = hits[hits["section"] == hits["section"].max()].sort_values("time_s")
    heard = last["time_s"].to_numpy(float), energies_of(last)
    if (offset := offset_by_break(*heard, *machine)) is not None:
        found.append((offset, "matching the load drop to the final burst"))
    if found and np.ptp([each for each, _ in found]) <= _SAME_OFFSET_S:
        return found[0]
    if not np.isnan(otherwise):
        return otherwise, "given"
    near = [(match.offset_s, how) for how, match in matches.items() if not match.is_sure]
    raise _Unsure(source, path, candidate_offsets(*heard, *machine, [*found, *near]))


def _matches(recorded: pd.DataFrame, curve_s: np.ndarray, loads: np.ndarray) -> Iterator[tuple[str, Match]]:
    for name in (name for name in recorded.columns if name in ("load_n", "stress_pa") or INPUT.fullmatch(name)):
        known = recorded[["time_s", name]].replace([-np.inf, np.inf], np.nan).dropna().sort_values("time_s")
        times, values = known.to_numpy(float).T
        if match := match_by_channel(times, values, curve_s, loads):
            yield f"matching the input {name}", match
