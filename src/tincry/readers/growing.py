"""What the readers of growing files share: each read takes only what is new, and what is done with is forgotten."""

import zlib
from collections.abc import Mapping
from typing import BinaryIO, NamedTuple

import numpy as np
import pandas as pd

# So many done hits of a channel stay, with a waveform and without. They show what the channel records, and its scale.
KEPT_HITS = 200
# So many rows of the inputs stay, to show where one is clipped.
_KEPT_ROWS = 5000
# Earlier rows at which an input was highest or lowest stay under this section, in which no hit lies.
EXTREMES = -1
_CHECKED_BYTES = 2**12


class Done(NamedTuple):
    """By channel, the last `record` that is done and the first sample that is not. By section, the inputs' time."""

    records: Mapping[int, int]
    samples: Mapping[int, int]
    curves_s: Mapping[int, float]


class Pairing(NamedTuple):
    """Hits, and waveforms in the file's order. `paired_hits` and `paired_waveforms` are positions in them."""

    hit_channels: np.ndarray
    hit_records: np.ndarray
    waveform_channels: np.ndarray
    paired_hits: np.ndarray
    paired_waveforms: np.ndarray


class Kept(NamedTuple):
    """Marks the hits and waveforms that stay and the hits that are `waiting`. Counts the others without a hit."""

    hits: np.ndarray
    waveforms: np.ndarray
    waiting: np.ndarray
    unpaired: int


def kept_of(pairing: Pairing, done: Done) -> Kept:
    """A waveform goes with its hit, and one without a hit goes with the next of its channel."""
    channels, waveform_of = pairing.hit_channels, np.full(len(pairing.hit_channels), -1)
    waveform_of[pairing.paired_hits] = pairing.paired_waveforms
    hits, waveforms = np.ones(len(channels), bool), np.ones(len(pairing.waveform_channels), bool)
    waiting = hits.copy()
    for channel, last in done.records.items():
        own = np.flatnonzero((channels == channel) & (pairing.hit_records <= last))
        gone, bare = own[waveform_of[own] >= 0][:-KEPT_HITS], own[waveform_of[own] < 0][:-KEPT_HITS]
        waiting[own] = hits[gone] = hits[bare] = False
        end = waveform_of[gone].max(initial=-1) + 1
        waveforms[:end] &= pairing.waveform_channels[:end] != channel
    waveforms[pairing.paired_waveforms] = hits[pairing.paired_hits]
    return Kept(hits, waveforms, waiting, int(np.sum(~waveforms) - np.sum(~waveforms[pairing.paired_waveforms])))


def kept_curves(curves: pd.DataFrame, done: Done, waiting_s: np.ndarray) -> pd.DataFrame:
    """The latest rows, and those that are not done or that the hits at the times `waiting_s` need."""
    if len(curves) < 2 * _KEPT_ROWS:
        return curves
    sections, times, inputs = curves["section"], curves["time_s"], curves.drop(columns=["section", "time_s"]).fillna(0)
    is_recent = np.arange(len(curves)) >= len(curves) - _KEPT_ROWS
    if not inputs.to_numpy().any():
        # A section's ends stand for its zeros.
        return curves[is_recent | ~sections.duplicated() | ~sections.duplicated(keep="last")].reset_index(drop=True)
    is_done = (sections == EXTREMES) | (times < sections.map(done.curves_s))
    is_needed = times.shift(-1).between(waiting_s.min(initial=np.inf), np.inf)
    stays = (is_recent | ~is_done | is_needed) & (sections != EXTREMES)
    extremes = curves.loc[np.unique([inputs.idxmin(), inputs.idxmax()])].assign(section=EXTREMES)
    return pd.concat([extremes, curves[stays]], ignore_index=True)


def checksum_until(file: BinaryIO, end: int) -> int:
    """Of the first and the last bytes before `end`."""
    file.seek(0)
    first = file.read(length := min(end, _CHECKED_BYTES))
    file.seek(end - length)
    return zlib.crc32(first + file.read(length))


def appended(table: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    if table.empty or rows.empty:
        return rows if table.empty else table
    return pd.concat([table, rows], ignore_index=True)
