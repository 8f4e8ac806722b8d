"""`tincry info`: how each input was understood."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from tincry.core.columns import loading_column
from tincry.core.data import Dataset, Source
from tincry.core.errors import InputError
from tincry.core.quantities import quantity
from tincry.core.words import listed
from tincry.hits.load.laying import load_file_of
from tincry.hits.load.sizes import Unfit, factors_of
from tincry.hits.load.specimens import specimens_of
from tincry.hits.settings import LoadSettings
from tincry.readers.settings import ReadSettings
from tincry.readers.side.load_curves import read_load_curve
from tincry.readers.side.specimens import SIZES, SpecimenTable


def describe(dataset: Dataset, settings: ReadSettings, load: LoadSettings) -> Iterator[str]:
    specimens = specimens_of(dataset.sources, load, settings.encoding)
    rows_of = dataset.hits.groupby("source", observed=True).indices if len(dataset.hits) else {}
    for source in dataset.sources:
        yield f"{source.name} ({source.format})"
        for heading, fact in _facts(dataset, source, dataset.hits.iloc[rows_of.get(source.name, [])]):
            yield f"  {heading.lower() + ':':<14} {fact}"
        own = specimens.settings.loc[source.name].dropna().to_dict()
        if path := load_file_of(source, load, own):
            yield f"  {'load:':<14} {_load_facts(path, settings)}"
        for heading, fact in _specimen_facts(own, specimens.labels.loc[source.name].dropna().to_dict(), specimens):
            yield f"  {heading + ':':<14} {fact}"
        yield ""
    for warning in (*dataset.warnings, *specimens.notes):
        yield f"Note: {warning}"


def _specimen_facts(own: dict[Any, Any], labels: dict[Any, Any], table: SpecimenTable) -> Iterator[tuple[str, str]]:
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


def _load_facts(path: Path, settings: ReadSettings) -> str:
    try:
        curve = read_load_curve(path, settings)
    except InputError as error:
        return str(error)
    unit = quantity(column := loading_column(curve.table)).unit
    loads = f"{_span(curve.table[column] * unit.per_si)} {unit.name}"
    return f"{path.name}, {_span(curve.table['time_s'])} s, {loads}; {curve.understood}"


def _facts(dataset: Dataset, source: Source, hits: pd.DataFrame) -> Iterator[tuple[str, str]]:
    yield "files", listed((path.name for path in source.files), most=5)
    recordings = [each for each in dataset.recordings if each.source == source.name]
    if len(hits) or not recordings:
        yield from _hit_facts(dataset, hits.dropna(axis=1, how="all"))
    if recordings:
        seconds = sum(each.n_samples / each.rate_hz for each in recordings)
        channels = sorted({channel for each in recordings for channel in each.channels})
        yield (
            "stream",
            f"{seconds:,.6g} s at {_span(pd.Series([each.rate_hz / 1e3 for each in recordings]))} kHz",
        )
        yield "channels", ", ".join(map(str, channels))
    if dataset.parametrics is not None:
        curves = dataset.parametrics[dataset.parametrics["source"] == source.name].dropna(axis=1, how="all")
        if names := list(curves.columns.difference(["source", "section", "time_s"])):
            yield "parametrics", f"{', '.join(names)} ({len(curves):,} rows)"
    yield "amplitudes", "volts at the sensor" if source.calibrated else "uncalibrated, so only relative"
    yield from source.details.items()


def _hit_facts(dataset: Dataset, hits: pd.DataFrame) -> Iterator[tuple[str, str]]:
    pulses = int(hits["pulser"].sum()) if "pulser" in hits else 0
    yield "hits", f"{len(hits):,}" + (f", of which {pulses:,} sensor-test pulses" if pulses else "")
    if hits.empty:
        return
    yield "channels", ", ".join(map(str, sorted(hits["channel"].unique())))
    if "time_s" in hits:
        yield "time", f"{_span(hits['time_s'])} s"
    index = dataset.waveforms.index if dataset.waveforms else pd.DataFrame()
    index = index[index.index.isin(hits["hit_id"])]
    if index.empty:
        yield "waveforms", "none"
    else:
        yield (
            "waveforms",
            f"{len(index):,} of {_span(index['n_samples'])} samples at {_span(index['rate_hz'] / 1e3)} kHz",
        )
    yield "columns", ", ".join(map(str, hits.columns))


def _span(values: pd.Series) -> str:
    return " to ".join(dict.fromkeys(f"{each:,.7g}" for each in (values.min(), values.max())))
