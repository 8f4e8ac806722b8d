"""Detected hits against the truth."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tincry.core.errors import InputError


@dataclass(frozen=True)
class DetectionScore:
    """`arrivals` is the truth with two more columns: `found` (it has a hit of its own) and `merged` (it has
    none, but falls within another's hit). `false_hits` are the hits that no arrival accounts for.
    """

    arrivals: pd.DataFrame
    false_hits: pd.DataFrame

    def found_share(self, min_db: float = -np.inf, *, count_merged: bool = False) -> float:
        """The share found of the arrivals at least this loud, or NaN if there are none."""
        loud = self.arrivals[self.arrivals["amplitude_db"] >= min_db]
        return float((loud["found"] | (loud["merged"] & count_merged)).mean())

    def by_amplitude(self, bin_db: float = 3.0) -> pd.DataFrame:
        """Counts and shares, indexed by the lower edge of each bin of amplitude."""
        groups = self.arrivals.groupby(self.arrivals["amplitude_db"] // bin_db * bin_db)
        return groups.agg(arrivals=("found", "size"), found_share=("found", "mean"), merged_share=("merged", "mean"))


def score_detection(
    hits: pd.DataFrame, truth: pd.DataFrame, *, early_s: float = 10e-6, late_s: float = 500e-6
) -> DetectionScore:
    """Pair the hits of one recording with its arrivals, one to one on each channel.

    A hit takes the loudest free arrival that it precedes by at most `early_s` or follows by at most `late_s`.
    Merged arrivals can be told only where the hits have `duration_s`.
    """
    _require(hits, "hits", ("channel", "time_s"))
    _require(truth, "truth", ("channel", "time_s", "amplitude_db"))
    hits, truth = hits.sort_values("time_s"), truth.sort_values("time_s")
    times, amplitudes, channels = (truth[name].to_numpy() for name in ("time_s", "amplitude_db", "channel"))
    found, covered = np.zeros((2, len(truth)), bool)
    false = np.ones(len(hits), bool)
    durations = hits["duration_s"].fillna(0) if "duration_s" in hits else np.zeros(len(hits))
    for row, (channel, time, duration) in enumerate(zip(hits["channel"], hits["time_s"], durations, strict=True)):
        near = np.arange(np.searchsorted(times, time - late_s), np.searchsorted(times, time + early_s, "right"))
        free = near[(channels[near] == channel) & ~found[near]]
        if len(free):
            found[free[amplitudes[free].argmax()]] = True
            false[row] = False
        within = slice(*np.searchsorted(times, [time, time + duration]))
        covered[within] |= channels[within] == channel
    return DetectionScore(truth.assign(found=found, merged=covered & ~found), hits[false])


def _require(table: pd.DataFrame, name: str, columns: tuple[str, ...]) -> None:
    for column in columns:
        if column not in table:
            raise InputError(f"The {name} table has no column {column!r}. Scoring needs {', '.join(columns)}.")
