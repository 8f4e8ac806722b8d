"""How each input was understood, for `tincry info` and for the app."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tincry.core.columns import loading_column, rows_by_source
from tincry.core.data import NO_WAVEFORMS, Dataset, Recording, Source
from tincry.core.quantities import quantity
from tincry.core.words import listed
from tincry.hits.load.laying import load_file_of
from tincry.hits.load.sizes import Unfit, factors_of
from tincry.hits.settings import LoadSettings
from tincry.readers.side.load_curves import LoadCurve
from tincry.readers.side.specimens import SIZES, SpecimenTable


@dataclass(frozen=True)
class Contents:
    """One source's share of a dataset. `waveforms` are its rows of their index."""

    source: Source
    hits: pd.DataFrame
    waveforms: pd.DataFrame
    recordings: list[Recording]
    parametrics: pd.DataFrame

    @property
    def channels(self) -> list[int]:
        streamed = (channel for each in self.recordings for channel in each.channels)
        return sorted({*streamed, *(self.hits["channel"].unique().tolist() if len(self.hits) else ())})

    @property
    def stream_s(self) -> float:
        return sum(each.n_samples / each.rate_hz for each in self.recordings)

    @property
    def rates_khz(self) -> str:
        rates = pd.Series([each.rate_hz for each in self.recordings] or self.waveforms.get("rate_hz", []))
        return span(rates / 1e3) if len(rates) else ""

    def facts(self) -> Iterator[tuple[str, str]]:
        yield "files", listed((path.name for path in self.source.files), most=5)
        if len(self.hits) or not self.recordings:
            yield from self._hit_facts()
        if self.recordings:
            yield "stream", f"{self.stream_s:,.6g} s at {self.rates_khz} kHz"
            yield "channels", ", ".join(map(str, self.channels))
        inputs = self.parametrics.dropna(axis=1, how="all").columns.difference(["source", "section", "time_s"])
        if len(inputs):
            yield "parametrics", f"{', '.join(inputs)} ({len(self.parametrics):,} rows)"
        yield "amplitudes", "volts at the sensor" if self.source.calibrated else "uncalibrated, so only relative"
        yield from self.source.details.items()

    def _hit_facts(self) -> Iterator[tuple[str, str]]:
        hits, index = self.hits.dropna(axis=1, how="all"), self.waveforms
        pulses = int(hits["pulser"].sum()) if "pulser" in hits else 0
        yield "hits", f"{len(hits):,}" + (f", of which {pulses:,} sensor-test pulses" if pulses else "")
        if hits.empty:
            return
        yield "channels", ", ".join(map(str, sorted(hits["channel"].unique())))
        if "time_s" in hits:
            yield "time", f"{span(hits['time_s'])} s"
        if index.empty:
            yield "waveforms", "none"
        else:
            rates = span(index["rate_hz"] / 1e3)
            yield "waveforms", f"{len(index):,} of {span(index['n_samples'])} samples at {rates} kHz"
        yield "columns", ", ".join(map(str, hits.columns))


def contents_of(dataset: Dataset, only: str | None = None) -> Iterator[Contents]:
    """Of each source in turn, or `only` of one."""
    curves = pd.DataFrame() if dataset.parametrics is None else dataset.parametrics
    hit_rows, curve_rows, none = rows_by_source(dataset.hits), rows_by_source(curves), np.empty(0, int)
    index, recordings = (dataset.waveforms or NO_WAVEFORMS).index, defaultdict(list)
    for each in dataset.recordings:
        recordings[each.source].append(each)
    for source in (each for each in dataset.sources if only in (None, each.name)):
        hits = dataset.hits.iloc[hit_rows.get(source.name, none)]
        rows = index.index.get_indexer(pd.Index(hits["hit_id"]))
        parametrics = curves.iloc[curve_rows.get(source.name, none)]
        yield Contents(source, hits, index.iloc[rows[rows >= 0]], recordings[source.name], parametrics)


def curve_file_of(source: Source, load: LoadSettings, specimens: SpecimenTable) -> Path | None:
    return load_file_of(source, load, specimens.settings.loc[source.name].dropna().to_dict())


def extent_of(curve: LoadCurve) -> str:
    unit = quantity(column := loading_column(curve.table)).unit
    return f"{span(curve.table['time_s'])} s, {span(curve.table[column] * unit.per_si)} {unit.name}"


def specimen_facts(source: Source, table: SpecimenTable) -> Iterator[tuple[str, str]]:
    own: dict[Any, Any] = table.settings.loc[source.name].dropna().to_dict()
    labels = table.labels.loc[source.name].dropna().to_dict()
    if "exclude" in own:
        yield "excluded", own["exclude"] or "yes"
    if sizes := {each.name: own[each.name] for each in SIZES if each.name in own}:
        yield "size", ", ".join(_size(name, size) for name, size in sizes.items())
        try:
            test, stress_pa_per_n, _ = factors_of(own["test"], sizes)
            if stress_pa_per_n > 0:
                yield "stress", f"{stress_pa_per_n / 1e3:.5g} MPa for each kN, in {test}, unless the file has a stress"
        except Unfit as reason:
            yield "stress", f"none from the size. {reason}"
    if others := [f"{name} = {own[name]}" for name in own if name not in (*sizes, "exclude", "test", "load_file")]:
        yield "settings", ", ".join(others)
    if texts := [f"{name} = {text}" for name, text in labels.items() if name not in table.understood]:
        yield "labels", ", ".join(texts)


def _size(name: str, size: float) -> str:
    words, unit = quantity(name)
    return f"{words.lower()} {size * unit.per_si:g} {unit.name}" if size > 0 else f"{words.lower()} not usable"


def span(values: pd.Series) -> str:
    return " to ".join(dict.fromkeys(f"{each:,.7g}" for each in (values.min(), values.max())))
