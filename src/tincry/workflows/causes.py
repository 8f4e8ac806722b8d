"""What else than the source may part the clusters: the path to the sensors, loudness, the file."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from tincry.evidence.pairs import Cause, pair_scores
from tincry.prepare import units_of
from tincry.readers.sensors import XYZ
from tincry.workflows.pools import at_most_of_each
from tincry.workflows.study import Study

PATH = (
    "channel",
    "first_channel",
    "loudest_channel",
    "sensors_reached",
    "delay_s",
    "level_difference_db",
    "place",
    "distance_m",
)
LOUDNESS = ("amplitude_db", "snr_db")
_EVENTS_A_CLUSTER, _SENSOR_PAIRS = 400, 12
# Sources at one place differ by this much: in delay by the wave that is picked, and in level since no two sensors
# have the same response to their unlike spectra.
_DELAY_S, _LEVEL_DB = 2e-6, 8.0
# An onset is not the first arrival if the signal before it is this many times as loud as at the record's start.
_PRECURSOR, _LEAST_LEAD = 2.5, 20


def cause_scores(study: Study, clusters: pd.Series) -> pd.DataFrame:
    """`pair_scores` for these hits, of which the clusters are given. An event counts once, if its hits were joined."""
    hits = study.hits.loc[clusters.index, study.hits.columns.intersection(["event_id"])]
    units = pd.Series(units_of(hits, study.recipe.prepare.join_sensors), clusters.index)
    drawn = at_most_of_each(clusters.groupby(units).first(), _EVENTS_A_CLUSTER)
    units = units[units.isin(drawn.index)]
    causes = [*_path(study, units), *_others(study.hits.loc[units.index], units)]
    scores = pair_scores(causes, drawn.to_numpy())
    # A louder kind of source reaches more sensors from the same place.
    by_loudness = (scores["explains"] & scores["by"].isin(LOUDNESS)).groupby([scores["first"], scores["second"]])
    return scores[~(by_loudness.transform("any") & (scores["by"] == "sensors_reached"))].reset_index(drop=True)


def _others(hits: pd.DataFrame, units: pd.Series) -> Iterator[Cause]:
    yield Cause("source", pd.factorize(hits["source"].groupby(units).first())[0].astype(float), None)
    for name in (name for name in (*LOUDNESS, "record_length_s") if name in hits):
        yield Cause(name, hits[name].astype(float).groupby(units).mean().to_numpy())


def _path(study: Study, units: pd.Series) -> Iterator[Cause]:
    own = study.hits.loc[units.index]
    if len(units) == units.nunique():
        yield Cause("channel", own["channel"].groupby(units).first().to_numpy(float), None)
    if set(XYZ) <= set(own):
        places = own.reindex(columns=[*XYZ, "error_m", "distance_m"]).astype(float).groupby(units).min()
        error = float(places["error_m"].median()) if places["error_m"].count() else 0
        if len(xyz := places[XYZ].dropna(axis=1, how="all").columns):
            yield Cause("place", places[xyz].to_numpy(), error)
        yield Cause("distance_m", places["distance_m"].to_numpy(), error)
    if "event_id" not in own:
        return
    # All of an event's hits tell of its path, also those that are clipped or lack a waveform. A lone hit is an event.
    hits = study.hits[study.hits["event_id"].isin(own["event_id"].dropna()) | study.hits.index.isin(own.index)]
    hits = hits[hits["selected"]]
    events = pd.Series(units_of(hits), hits.index)
    if len(events) == events.nunique():
        return
    of_units = events.loc[units.index].groupby(units).first()
    triggers = hits.reindex(columns=["time_s"])["time_s"]
    has_own_times = triggers.groupby(hits["source"], observed=True).transform("count") > 0
    has_own_times &= (triggers != triggers.groupby(events).transform("first")).groupby(hits["source"]).transform("any")
    arrivals = _arrivals(study, hits, has_own_times)
    firsts, delays, levels = (
        values.astype(float).groupby([events, hits["channel"]]).agg(how).unstack().reindex(of_units)
        for values, how in (
            (triggers.where(has_own_times, arrivals), "min"),
            (arrivals, "min"),
            (hits.reindex(columns=["amplitude_db"])["amplitude_db"], "max"),
        )
    )
    heard = hits["channel"].groupby(events).nunique().loc[of_units].to_numpy()
    # Instruments' own times are taken as they are, so that the check agrees with events.csv.
    margin_s = np.where(has_own_times.groupby(events).first().loc[of_units], 0, _DELAY_S)
    yield Cause("first_channel", _leader(-firsts, heard, margin_s), None)
    yield Cause("loudest_channel", _leader(levels, heard, np.full(len(heard), _LEVEL_DB)), None)
    yield Cause("sensors_reached", heard.astype(float))
    for name, table, resolution in (("delay_s", delays, _DELAY_S), ("level_difference_db", levels, _LEVEL_DB)):
        together = table.notna().T.astype(int) @ table.notna().astype(int)
        for a, b in sorted(combinations(table, 2), key=lambda pair: -together.at[pair])[:_SENSOR_PAIRS]:
            yield Cause(name, (table[b] - table[a]).to_numpy(), resolution)


def _leader(table: pd.DataFrame, heard: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """The column of each row's greatest value: NaN if the next is within the margin, or a value is missing."""
    values = np.pad(table.fillna(-np.inf).to_numpy(float), ((0, 0), (0, 1)), constant_values=-np.inf)
    second, best = np.sort(values, axis=1)[:, -2:].T
    return np.where((best > second + margins) & (table.count(axis=1) == heard), values.argmax(axis=1), np.nan)


def _arrivals(study: Study, hits: pd.DataFrame, has_own_times: pd.Series) -> pd.Series:
    """By the onset, or without a waveform by the threshold crossing. NaN where the first wave was not picked."""
    triggers = hits.reindex(columns=["time_s"])["time_s"]
    arrivals = triggers.where(has_own_times)
    hit_ids = hits.index.intersection(study.waveforms.index.index)
    if "onset_s" not in hits or (hit_ids := hit_ids[hits["onset_s"].loc[hit_ids].notna()]).empty:
        return arrivals
    waveforms = study.waveforms.select(hit_ids)
    index, onsets = waveforms.index, hits["onset_s"].loc[hit_ids]
    samples = (onsets * index["rate_hz"]).round().to_numpy(int)
    is_first = np.zeros(len(hit_ids), bool)
    for positions, batch in waveforms.batches():
        is_first[positions] = [_is_first_arrival(*each) for each in zip(batch.read(), samples[positions], strict=True)]
    picked = triggers.loc[hit_ids].fillna(0) + onsets - index["pretrigger"].fillna(0) / index["rate_hz"]
    arrivals.loc[hit_ids] = picked.where(is_first)
    return arrivals


def _is_first_arrival(signal: np.ndarray, onset: int) -> bool:
    """Where the fast wave is weak the pick jumps to the slow one, and which is weak depends on the kind of source."""
    if onset < _LEAST_LEAD:
        return False
    return bool(signal[onset // 2 : onset * 9 // 10].std() <= _PRECURSOR * signal[: onset // 4].std())
