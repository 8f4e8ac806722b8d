"""Whether waveforms were clipped: by the converter, or by an amplifier before it."""

import numpy as np

from tincry.dsp.compiled import plain_step, smallest_step

# As shares of the peak.
_RAIL, _TOP, _FLANK = 0.93, 0.7, 0.25
# Of the samples at its top, a steady sine has 47% at the rail.
_FLAT_SHARE, _FEWEST_AT_RAIL, _FEWEST_CRESTS = 0.65, 12, 4
# A low-pass after the clipping leaves the peaks this uneven.
_CEILING_DB = 3.0
_FEWEST_HITS, _LEAST_TOP_SHARE, _FULLER = 5, 0.27, 1.35


@plain_step
def measure_tops(record: np.ndarray, peak: np.float32) -> tuple[bool, float]:
    """Whether a record without offset has flat crests, and the share of its loud samples that lie near the peak."""
    rail, top, flank = np.float32(_RAIL) * peak, np.float32(_TOP) * peak, np.float32(_FLANK) * peak
    at_rail = at_top = over_flank = np.int32(0)
    for i in range(record.size):
        size = abs(record[i])
        at_rail, at_top = np.int32(at_rail + (size >= rail)), np.int32(at_top + (size >= top))
        over_flank = np.int32(over_flank + (size >= flank))
    if at_rail < max(_FEWEST_AT_RAIL, _FLAT_SHARE * at_top):
        return False, at_top / over_flank
    return 0.4 * at_rail <= _held(record, rail) <= at_rail - _FEWEST_CRESTS, at_top / over_flank


@plain_step
def _held(record: np.ndarray, rail: np.float32) -> int:
    """The samples that stay at the rail, which the lone crests of a coarsely sampled tone do not."""
    later, count = record[1:], np.int32(0)
    for i in range(later.size):
        count = np.int32(
            count + (((record[i] >= rail) & (later[i] >= rail)) | ((record[i] <= -rail) & (later[i] <= -rail)))
        )
    return int(count)


@plain_step
def has_cut_tops(record: np.ndarray, peak: np.float32) -> bool:
    """Flat tops with steep sides. A rounded crest also repeats its value, but leaves it one count at a time."""
    at_peak = np.int32(0)
    for i in range(record.size):
        at_peak = np.int32(at_peak + (abs(record[i]) == peak))
    if at_peak < 4:
        return False
    step = smallest_step(record)
    for i in range(record.size - 2):
        if abs(record[i]) == peak and record[i + 1] == record[i] and peak - abs(record[i + 2]) > 8 * step:
            return peak > 60 * step
    return False


def ceiling_db(amplitudes_db: np.ndarray, top_shares: np.ndarray) -> float:
    """The amplitude from which one channel's hits are clipped, or infinity.

    Once filtered, one clipped hit looks like any. But the loudest then pile up, and are fuller than those below.
    """
    if len(amplitudes_db) < 2 * _FEWEST_HITS:
        return np.inf
    under = np.sort(amplitudes_db)[-3] - amplitudes_db
    piled, lower = under <= _CEILING_DB, np.flatnonzero(under > 2 * _CEILING_DB)
    if min(piled.sum(), len(lower)) < _FEWEST_HITS or piled.sum() < np.sum(under <= 2 * _CEILING_DB) / 2:
        return np.inf
    # The loudest of the others, since noise fills a weak hit's flanks.
    lower = lower[np.argsort(under[lower])[: max(piled.sum(), 4 * _FEWEST_HITS)]]
    usual = _FULLER * np.median(top_shares[lower])
    if np.median(top_shares[piled]) < usual or np.quantile(top_shares[piled], 0.75) < _LEAST_TOP_SHARE:
        return np.inf
    near = np.argsort(under, kind="stable")[: np.sum(under <= 2 * _CEILING_DB)]
    return float(amplitudes_db[near[np.cumsum(np.where(top_shares[near] >= usual, 1, -0.7)).argmax()]])
