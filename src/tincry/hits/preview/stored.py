"""What the settings do to hits that an instrument stored."""

import re
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from tincry.core.columns import LeftOut, floats
from tincry.core.data import NO_WAVEFORMS, Dataset, Waveforms
from tincry.core.errors import InputError
from tincry.core.jobs import Jobs
from tincry.hits.filters import matches
from tincry.hits.finding import measured
from tincry.hits.preview.spectra import WINDOW, Spectra, spread
from tincry.hits.table import Hits

if TYPE_CHECKING:
    from tincry.recipes.recipe import Recipe

# About a second of measuring.
_MOST_SAMPLES, _MOST_WAVEFORMS = 2**24, 5000
_IN_A_SPECTRUM = 100
_FLOOR = re.compile(r"\s*amplitude_db >= (-?\d+(?:\.\d+)?)(?: and \((.*)\))?\s*", re.S)


class Outcome(NamedTuple):
    """The `hits` as a run measures them, with `left_out`. They are a sample if there are too many waveforms.

    The `filter_waits` if it names what only a whole run knows, such as the load. Then only its least amplitude counts.
    """

    hits: Hits
    filter_waits: bool


def outcome_of(dataset: Dataset, rows: pd.DataFrame, recipe: "Recipe") -> Outcome:
    """For some `rows` of the dataset's hits."""
    is_again = recipe.detect.acts_on_stored_hits and bool(dataset.waveforms)
    is_stated = np.isfinite(floats(rows, "amplitude_db")).all()
    waveforms = waveforms_of(dataset, rows) if is_again or not is_stated else NO_WAVEFORMS
    excess = max(len(waveforms) / _MOST_WAVEFORMS, np.nansum(floats(waveforms.index, "n_samples")) / _MOST_SAMPLES)
    if excess > 1:
        rows = rows.iloc[spread(len(rows), int(np.ceil(len(rows) / excess)))]
        waveforms = waveforms_of(dataset, rows)
    hits = measured(Hits(rows, Dataset(rows, waveforms or None), recipe, Jobs(1)), stored=len(rows))
    if is_again:
        # It is enough that another recording has waveforms.
        hits = hits.deselecting(hits.all.index[~hits.has_waveform], LeftOut.NO_WAVEFORM)
    if not recipe.select.pulser:
        hits = hits.deselecting(hits.all.index[hits.all["pulser"]], LeftOut.PULSE)
    try:
        passes, filter_waits = matches(hits.all, recipe.select.filter), False
    except InputError:
        floor_db = amplitude_floor(recipe.select.filter)[0]
        passes = np.ones(len(rows), bool) if floor_db is None else floats(hits.all, "amplitude_db") >= floor_db
        filter_waits = True
    hits = hits.deselecting(hits.all.index[~passes], LeftOut.FILTERED)
    return Outcome(hits, filter_waits)


def waveforms_of(dataset: Dataset, rows: pd.DataFrame) -> Waveforms:
    waveforms = dataset.waveforms or NO_WAVEFORMS
    return waveforms.select(waveforms.index.index.intersection(pd.Index(rows["hit_id"])))


def stated_threshold_db(dataset: Dataset, rows: pd.DataFrame) -> float:
    """The median of those that the file gives these hits, or else their waveforms. NaN without any."""
    of_hits = pd.Series(floats(rows, "threshold_db")).dropna()
    if of_hits.empty:
        of_hits = pd.Series(floats(waveforms_of(dataset, rows).index, "record_threshold_db")).dropna()
    return of_hits.median()


def spectra_of(waveforms: Waveforms) -> Spectra:
    """Around the peaks of some hits at the commonest rate, and of the noise before their triggers."""
    rate_hz = waveforms.index["rate_hz"].mode().iloc[0]
    alike = waveforms.index.index[(waveforms.index["rate_hz"] == rate_hz) & (waveforms.index["n_samples"] > 0)]
    chosen, hits, noise = waveforms.select(alike[spread(len(alike), _IN_A_SPECTRUM)]), [], []
    for signal, pretrigger in zip(chosen, chosen.index["pretrigger"].fillna(0).clip(lower=0), strict=True):
        start = max(int(np.abs(signal - signal.mean()).argmax()) - WINDOW // 2, 0)
        hits.append(signal[start : start + WINDOW])
        # A wave begins before it reaches the threshold.
        noise.append(signal[: min(int(pretrigger) // 2, WINDOW)])
    return Spectra.of(hits, noise, rate_hz)


def amplitude_floor(filter: str) -> tuple[float | None, str]:
    """The least amplitude that a filter begins with, and the rest of it.

    >>> amplitude_floor("amplitude_db >= 45 and (channel == 1)"), amplitude_floor("channel == 1")
    ((45.0, 'channel == 1'), (None, 'channel == 1'))
    """
    found = _FLOOR.fullmatch(filter)
    if not found or min(accumulate((each == "(") - (each == ")") for each in found[2] or ""), default=0) < 0:
        return None, filter.strip()
    return float(found[1]), found[2] or ""


def with_amplitude_floor(filter: str, floor_db: float | None) -> str:
    """
    >>> with_amplitude_floor("amplitude_db >= 45 and (channel == 1 or counts > 3)", 50.5)
    'amplitude_db >= 50.5 and (channel == 1 or counts > 3)'
    """
    rest = amplitude_floor(filter)[1]
    if floor_db is None:
        return rest
    return f"amplitude_db >= {round(floor_db, 3):g}" + (f" and ({rest})" if rest else "")
