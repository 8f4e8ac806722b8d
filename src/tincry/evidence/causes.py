"""What else than the source may part the clusters: the path to the sensors, loudness, the file."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from tincry.core.columns import XYZ
from tincry.evidence.pairs import Cause, pair_scores
from tincry.hits.table import Hits
from tincry.prepare.space import at_most_of_each, event_numbers

PATH = (
    "channel", "first_channel", "loudest_channel", "sensors_reached", "delay_s", "level_difference_db",
    "place", "distance_m",
)  # fmt: skip
LOUDNESS = ("amplitude_db", "snr_db")
_EVENTS_A_CLUSTER, _SENSOR_PAIRS = 400, 12
# Sources at one place differ by this much: in delay by the wave that is picked, and in level since no two sensors
# have the same response to their unlike spectra.
_DELAY_S, _LEVEL_DB = 2e-6, 8.0
# An onset is not the first arrival if the signal before it is this many times as loud as at the record's start.
_PRECURSOR, _LEAST_LEAD = 2.5, 20


def cause_scores(hits: Hits, clusters: pd.Series) -> pd.DataFrame:
    """`pair_scores` for these hits, of which the clusters are given. An event counts once, if its hits were joined."""
    table = hits.all.loc[clusters.index, hits.all.columns.intersection(["event_id"])]
    numbers = pd.Series(event_numbers(table, hits.recipe.prepare.join_sensors), clusters.index)
    drawn = at_most_of_each(clusters.groupby(numbers).first(), _EVENTS_A_CLUSTER)
    numbers = numbers[numbers.isin(drawn.index)]
    causes = [*_path(hits, numbers), *_others(hits.all.loc[numbers.index], numbers)]
    scores = pair_scores(causes, drawn.to_numpy())
    # A louder kind of source reaches more sensors from the same place.
    by_loudness = (scores["explains"] & scores["by"].isin(LOUDNESS)).groupby([scores["first"], scores["second"]])
    return scores[~(by_loudness.transform("any") & (scores["by"] == "sensors_reached"))].reset_index(drop=True)


def _others(table: pd.DataFrame, numbers: pd.Series) -> Iterator[Cause]:
    yield Cause("source", pd.factorize(table["source"].groupby(numbers).first())[0].astype(float), None)
    for name in (name for name in (*LOUDNESS, "record_length_s") if name in table):
        yield Cause(name, table[name].astype(float).groupby(numbers).mean().to_numpy())


def _path(hits: Hits, numbers: pd.Series) -> Iterator[Cause]:
    own = hits.all.loc[numbers.index]
    if len(numbers) == numbers.nunique():
        yield Cause("channel", own["channel"].groupby(numbers).first().to_numpy(float), None)
    if set(XYZ) <= set(own):
        places = own.reindex(columns=[*XYZ, "error_m", "distance_m"]).astype(float).groupby(numbers).min()
        error = float(places["error_m"].median()) if places["error_m"].count() else 0
        if len(xyz := places[XYZ].dropna(axis=1, how="all").columns):
            yield Cause("place", places[xyz].to_numpy(), error)
        yield Cause("distance_m", places["distance_m"].to_numpy(), error)
    if "event_id" not in own:
        return
    # All of an event's hits tell of its path, also those that are clipped or lack a waveform. A lone hit is an event.
    table = hits.all[hits.all["event_id"].isin(own["event_id"].dropna()) | hits.all.index.isin(own.index)]
    table = table[table["selected"]]
    events = pd.Series(event_numbers(table), table.index)
    if len(events) == events.nunique():
        return
    of_rows = events.loc[numbers.index].groupby(numbers).first()
    triggers = table.reindex(columns=["time_s"])["time_s"]
    has_own_times = triggers.groupby(table["source"], observed=True).transform("count") > 0
    has_own_times &= (triggers != triggers.groupby(events).transform("first")).groupby(table["source"]).transform("any")
    arrivals = _arrivals(hits, table, has_own_times)
    firsts, delays, levels = (
        values.astype(float).groupby([events, table["channel"]]).agg(how).unstack().reindex(of_rows)
        for values, how in (
            (triggers.where(has_own_times, arrivals), "min"),
            (arrivals, "min"),
            (table.reindex(columns=["amplitude_db"])["amplitude_db"], "max"),
        )
    )
    heard = table["channel"].groupby(events).nunique().loc[of_rows].to_numpy()
    # Instruments' own times are taken as they are, so that the check agrees with events.csv.
    margin_s = np.where(has_own_times.groupby(events).first().loc[of_rows], 0, _DELAY_S)
    yield Cause("first_channel", _leader(-firsts, heard, margin_s), None)
    yield Cause("loudest_channel", _leader(levels, heard, np.full(len(heard), _LEVEL_DB)), None)
    yield Cause("sensors_reached", heard.astype(float))
    for name, values, resolution in (("delay_s", delays, _DELAY_S), ("level_difference_db", levels, _LEVEL_DB)):
        together = values.notna().T.astype(int) @ values.notna().astype(int)
        for a, b in sorted(combinations(values.columns, 2), key=lambda pair: -together[pair[0]][pair[1]])[
            :_SENSOR_PAIRS
        ]:
            yield Cause(name, (values[b] - values[a]).to_numpy(), resolution)


def _leader(table: pd.DataFrame, heard: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """The column of each row's greatest value: NaN if the next is within the margin, or a value is missing."""
    values = np.pad(table.fillna(-np.inf).to_numpy(float), ((0, 0), (0, 1)), constant_values=-np.inf)
    second, best = np.sort(values, axis=1)[:, -2:].T
    return np.where((best > second + margins) & (table.count(axis=1) == heard), values.argmax(axis=1), np.nan)


def _arrivals(hits: Hits, table: pd.DataFrame, has_own_times: pd.Series) -> pd.Series:
    """By the onset, or without a waveform by the threshold crossing. NaN where the first wave was not picked."""
    triggers = table.reindex(columns=["time_s"])["time_s"]
    arrivals = triggers.where(has_own_times)
    hit_ids = table.index.intersection(hits.all_waveforms.index.index)
    if "onset_s" not in table or (hit_ids := hit_ids[table["onset_s"].loc[hit_ids].notna()]).empty:
        return arrivals
    waveforms = hits.all_waveforms.select(hit_ids)
    index, onsets = waveforms.index, table["onset_s"].loc[hit_ids]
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
