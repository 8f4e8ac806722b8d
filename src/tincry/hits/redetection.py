"""Hits that an instrument stored, filtered by band and detected again in their waveforms. A record stays one hit."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tincry.core.columns import LeftOut
from tincry.core.data import Dataset, Waveforms, from_db
from tincry.core.words import counted
from tincry.dsp.bandpass import bandpass, design_bandpass
from tincry.hits.measuring import RECOMPUTED, measure_hits, model_columns
from tincry.hits.settings import DetectSettings
from tincry.hits.table import Hits
from tincry.hits.waveform_columns import hit_columns

STORED = "_stored"
_FLAGS = ["saturated", "truncated"]
# Without a threshold, a hit that the band takes this much from lay outside it.
_MOST_LOSS_DB = 40


@dataclass(frozen=True)
class _BandPassed:
    """Serves waveforms by their positions in `waveforms`."""

    waveforms: Waveforms
    band_hz: tuple[float, ...]

    def read(self, addresses: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
        index = self.waveforms.index.iloc[addresses]
        sections = {rate: design_bandpass(self.band_hz[0], self.band_hz[1], rate) for rate in set(index["rate_hz"])}
        pairs = zip(Waveforms(index, self.waveforms.stores).read(), index["rate_hz"], strict=True)
        return [bandpass(signal, sections[rate])[0] if len(signal) else signal for signal, rate in pairs]


def band_passed(waveforms: Waveforms, hit_ids: pd.Index, band_hz: tuple[float, ...]) -> Waveforms:
    """The same waveforms, with those of these hits filtered, and their offsets unknown again."""
    index = waveforms.index.copy()
    index.loc[hit_ids, "offset_v"] = np.nan
    if not band_hz:
        return Waveforms(index, waveforms.stores)
    store = _BandPassed(Waveforms(index.loc[hit_ids], waveforms.stores), band_hz)
    index.loc[hit_ids, "store"], index.loc[hit_ids, "address"] = len(waveforms.stores), np.arange(len(hit_ids))
    return Waveforms(index, (*waveforms.stores, store))


def detected_again(hits: Hits, stored: int, threshold_db: float, pdt_s: float) -> Hits:
    """The first `stored` hits measured anew, if the recipe asks for it. The file's values go to `<name>_stored`."""
    detect, table = hits.recipe.detect, hits.all
    hit_ids = table.index[:stored][hits.has_waveform[:stored]]
    if not detect.acts_on_stored_hits or hit_ids.empty:
        return hits.warned(*_idle_settings(detect, table.iloc[:stored]))
    waveforms = band_passed(hits.all_waveforms, hit_ids, detect.bandpass_hz)
    own, known = (
        waveforms.select(hit_ids),
        table.reindex(index=hit_ids, columns=["threshold_db", "time_s"]).astype(float),
    )
    stated = known["threshold_db"].fillna(own.index.get("record_threshold_db", np.nan))
    thresholds = stated if np.isnan(threshold_db) else pd.Series(threshold_db, hit_ids)
    # Without the stored trigger and duration, a hit runs from its first crossing to its last.
    bare = Dataset(
        pd.DataFrame({"hit_id": hit_ids, "threshold_db": thresholds}),
        Waveforms(own.index.assign(pretrigger=np.nan), own.stores),
    )
    anew = measure_hits(bare, hits.recipe.measure, np.nan, pdt_s, hits.jobs).drop(columns=["hit_id", "pulser"])
    # A filter rounds off what was clipped.
    anew[_FLAGS] |= table.loc[hit_ids, _FLAGS]
    own = own.less(anew["offset_v"])
    firsts = pd.Series([_first_crossing(*each) for each in zip(own, from_db(thresholds), strict=True)], hit_ids, float)
    anew["time_s"] = known["time_s"] + ((firsts - own.index["pretrigger"]) / own.index["rate_hz"]).fillna(0)
    names = [*hit_columns(hits.recipe.measure), "threshold_db", "time_s"]
    from_file = hits.dataset.hits.set_axis(table.index)
    originals = {name + STORED: from_file[name] for name in names if name in from_file and name not in _FLAGS}
    is_again = table.index.isin(hit_ids)
    least_db = model_columns(table, ["amplitude_db"])["amplitude_db"].loc[hit_ids] - _MOST_LOSS_DB
    undetected = hit_ids[firsts.isna().where(thresholds.notna(), anew["amplitude_db"] < least_db)]
    if "threshold_db" not in table and thresholds.count():
        table = table.assign(threshold_db=np.nan)
    anew = anew.reindex(index=table.index, columns=names).astype(float)
    replaced = {name: table[name].astype(float).mask(is_again, anew[name]) for name in names if name in table}
    table = table.drop(columns=[name + RECOMPUTED for name in names], errors="ignore").assign(**replaced, **originals)
    waveforms = waveforms.less(table["offset_v"])
    waveforms.index.loc[hit_ids, "pretrigger"] = firsts.fillna(own.index["pretrigger"]).where(
        own.index["pretrigger"].notna()
    )
    hits = replace(
        hits, all=table.astype(dict.fromkeys(_FLAGS, bool)), dataset=replace(hits.dataset, waveforms=waveforms)
    )
    hits = hits.deselecting(table.index[:stored].difference(hit_ids), LeftOut.NO_WAVEFORM)
    return hits.deselecting(undetected, LeftOut.UNDETECTED).warned(*_doubts(thresholds, undetected))


def _doubts(thresholds: pd.Series, undetected: pd.Index) -> Iterator[str]:
    if unknown := int(thresholds.isna().sum()):
        yield (
            f"No threshold is known for {counted(unknown, 'stored hit')}, so a tenth of the peak served to measure "
            "them again. Durations and counts depend on it: give the test's threshold with --threshold."
        )
    if len(undetected) == len(thresholds):
        yield "No stored hit was detected again. Check the threshold, and that the band is in hertz."


def _first_crossing(signal: np.ndarray, threshold_v: float) -> float:
    crossings = np.flatnonzero(np.abs(signal) >= threshold_v)
    return crossings[0] if len(crossings) else np.nan


def _idle_settings(detect: DetectSettings, stored: pd.DataFrame) -> Iterator[str]:
    if stored.empty:
        return
    if detect.acts_on_stored_hits:
        yield "The stored hits have no waveforms, so they were neither filtered nor detected again."
    elif detect.bandpass_hz:
        yield "The band-pass acts on continuous recordings only: stored hits were not filtered."
    if detect.threshold_db != "auto":
        is_stated = "threshold_db" in stored and stored["threshold_db"].count()
        keeping = ", and hits that state their own threshold keep it" if is_stated else ""
        yield (
            f"The threshold removes no stored hit{keeping}. "
            f'To leave out weak hits, use --filter "amplitude_db > {detect.threshold_db:g}".'
        )
