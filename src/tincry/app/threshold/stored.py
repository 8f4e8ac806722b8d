"""Hits that an instrument stored."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from tincry.app.desk import Desk
from tincry.app.questions import AboutStudy
from tincry.app.thinning import one_of_each_cell
from tincry.app.threshold.band import require_fitting
from tincry.core.columns import floats
from tincry.core.data import NO_WAVEFORMS, Dataset
from tincry.core.errors import InputError
from tincry.hits.preview.extremes import Trace, column_width
from tincry.hits.preview.stored import (
    amplitude_floor,
    outcome_of,
    spectra_of,
    stated_threshold_db,
    waveforms_of,
    with_amplitude_floor,
)
from tincry.hits.redetection import band_passed

# Of hits that share a cell of this grid and their fate, one is drawn.
_GRID = (300, 60)
_ALL_DRAWN = 3000


class AboutHits(AboutStudy):
    """Without a channel, those of all."""

    source: str
    channel: int | None = None


class AboutHit(AboutStudy):
    hit_id: int


class Floor(AboutStudy):
    floor_db: Annotated[float, Field(ge=-200, le=300)] | None


def entries(dataset: Dataset) -> list[dict[str, object]]:
    if dataset.hits.empty:
        return []
    has_waveform = dataset.hits["hit_id"].isin((dataset.waveforms or NO_WAVEFORMS).index.index)
    return [
        {
            "source": source,
            "is_stream": False,
            "channels": np.sort(own["channel"].dropna().unique().astype(int)),
            "hits": len(own),
            "waveforms": has_waveform[own.index].sum(),
        }
        for source, own in dataset.hits[["source", "channel"]].groupby("source", sort=False, observed=True)
    ]


def amplitudes(desk: Desk, question: AboutHits) -> dict[str, object]:
    study = desk.study(question.study)
    dataset, recipe = desk.dataset(study), study.recipe
    rows = _rows(dataset, question)
    waveforms, is_again = waveforms_of(dataset, rows), recipe.detect.acts_on_stored_hits and bool(dataset.waveforms)
    if is_again and waveforms:
        require_fitting(recipe.detect.bandpass_hz, waveforms.index["rate_hz"].unique())
    outcome = outcome_of(dataset, rows, recipe)
    table = outcome.hits.all
    has_times = bool(np.isfinite(floats(table, "time_s")).any())
    points = pd.DataFrame(
        {
            "hit_id": table.index,
            "at": floats(table, "time_s") if has_times else pd.Index(rows["hit_id"]).get_indexer(table.index) + 1,
            "amplitude_db": floats(table, "amplitude_db"),
            "is_kept": table["selected"].to_numpy(),
            "has_waveform": table.index.isin(waveforms.index.index),
        }
    )
    floor_db, other_filter = amplitude_floor(recipe.select.filter)
    return {
        "points": _visible(points.dropna()).to_dict("list"),
        "has_times": has_times,
        "hits": len(rows),
        "looked_at": len(table),
        "kept": table["selected"].sum(),
        "left_out": table["left_out"].value_counts().to_dict(),
        "stated_db": stated_threshold_db(dataset, rows),
        "floor_db": floor_db,
        "other_filter": other_filter,
        "filter_waits": outcome.filter_waits,
        "is_again": is_again,
    }


def _visible(points: pd.DataFrame) -> pd.DataFrame:
    if len(points) <= _ALL_DRAWN:
        return points
    at, levels = floats(points, "at"), floats(points, "amplitude_db")
    return points.iloc[one_of_each_cell(at, levels, _GRID, points["is_kept"].to_numpy())]


def stored_spectra(desk: Desk, question: AboutHits) -> dict[str, object] | None:
    dataset = desk.dataset(desk.study(question.study))
    waveforms = waveforms_of(dataset, _rows(dataset, question))
    return spectra_of(waveforms)._asdict() if waveforms else None


def waveform(desk: Desk, question: AboutHit) -> dict[str, object]:
    """As stored, and as the band leaves it. Times count from the trigger."""
    study = desk.study(question.study)
    dataset, detect = desk.dataset(study), study.recipe.detect
    waveforms = dataset.waveforms or NO_WAVEFORMS
    if question.hit_id not in waveforms:
        raise InputError("This hit has no waveform.")
    own = waveforms.select([question.hit_id])
    rate_hz, pretrigger = own.index[["rate_hz", "pretrigger"]].fillna(0).iloc[0]
    versions = {"before": own}
    if detect.acts_on_stored_hits and detect.bandpass_hz:
        versions["after"] = band_passed(own, own.index.index, detect.bandpass_hz)
    signals = {name: each[question.hit_id] for name, each in versions.items()}
    width = column_width(len(signals["before"]))
    traces = {
        name: Trace.of(each - np.median(each), width).timed(-pretrigger / rate_hz, rate_hz)._asdict()
        for name, each in signals.items()
    }
    is_given = detect.acts_on_stored_hits and detect.threshold_db != "auto"
    stated_db = stated_threshold_db(dataset, dataset.hits[dataset.hits["hit_id"] == question.hit_id])
    return {**traces, "width": width, "threshold_db": detect.threshold_db if is_given else stated_db}


def set_floor(desk: Desk, question: Floor) -> None:
    """The rest of the filter stays."""
    study = desk.study(question.study)
    study.change({"select.filter": with_amplitude_floor(study.recipe.select.filter, question.floor_db) or None})


def _rows(dataset: Dataset, question: AboutHits) -> pd.DataFrame:
    known = dataset.hits.reindex(columns=["source", "channel"])
    is_own = (known["source"] == question.source) & (question.channel is None or known["channel"] == question.channel)
    if not is_own.any():
        raise InputError(f"{question.source} has no such hits. Choose another recording or channel.")
    return dataset.hits[is_own]
