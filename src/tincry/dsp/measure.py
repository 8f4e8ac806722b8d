"""The measurements behind the hit features. Each loop is a plain sum, so that it runs on whole vectors."""

import numpy as np
import scipy.fft

from tincry.dsp.arrival import find_arrival, measure_arrival
from tincry.dsp.clipping import has_cut_tops, measure_tops
from tincry.dsp.compiled import (
    deviation_of,
    first_reaching,
    kernel,
    mean_of,
    peak_of,
    plain_step,
    quick_log,
    summing_kernel,
    summing_step,
)
from tincry.dsp.onset import find_offset, find_onset

# Times are in samples, and sums are not yet multiplied by the sampling interval.
TIME_MEASURES = (
    "peak", "first", "peak_at", "last", "counts", "counts_to_peak", "hit_squares", "hit_magnitudes",
    "record_peak", "squares", "magnitudes", "roots", "skewness", "kurtosis", "zero_crossings",
    "onset", "noise", "clipped", "offset", "stored_peak", "top_share", "arrival", "arrival_error", "lead_step",
)  # fmt: skip
# Frequencies are in bins. Partial powers follow these.
SPECTRUM_MEASURES = ("peak", "centroid", "variance", "skewness", "kurtosis", "rolloff", "entropy", "flatness")

THRESHOLD_SHARE = 0.1
_TIME_COUNT, _SPECTRUM_COUNT = len(TIME_MEASURES), len(SPECTRUM_MEASURES)
_SUM_BLOCK = 4096
_TINY = np.float32(1e-30)


@kernel
def measure_time(
    records: np.ndarray,
    lengths: np.ndarray,
    thresholds: np.ndarray,
    triggers: np.ndarray,
    durations: np.ndarray,
    pdt: np.ndarray,
    offsets: np.ndarray,
) -> np.ndarray:
    """`TIME_MEASURES` of float32 records, which lose their offsets. The other values are NaN where unknown."""
    measures = np.full((len(records), _TIME_COUNT), np.nan)
    for row in range(len(records)):
        record = records[row, : lengths[row]]
        trigger = -1 if np.isnan(triggers[row]) else min(max(int(triggers[row]), 0), record.size - 1)
        offset, onset, stored_peak = offsets[row], 0, peak_of(record)
        measures[row, 17], measures[row, 19] = has_cut_tops(record, stored_peak), stored_peak
        if record.size:
            offset, onset = find_offset(record, trigger) if np.isnan(offset) else (offset, find_onset(record, trigger))
        measures[row, 18] = np.float32(offset)
        record -= np.float32(offset)
        measures[row, 8] = peak = peak_of(record)
        if peak == 0:
            continue
        _measure_hit(record, peak, thresholds[row], trigger, durations[row], pdt[row], measures[row, :8])
        _measure_shape(record, peak, measures[row, 9:15])
        measures[row, 15] = onset
        measures[row, 16] = deviation_of(record[:onset]) if onset >= 16 else np.nan
        measures[row, 21] = arrival = find_arrival(record, onset)
        measures[row, 22], measures[row, 23] = measure_arrival(record, arrival, peak)
        is_flat, measures[row, 20] = measure_tops(record, peak)
        measures[row, 17] = is_flat or measures[row, 17] == 1
    return measures


@plain_step
def _measure_hit(
    record: np.ndarray,
    peak: np.float32,
    threshold: float,
    trigger: int,
    duration: float,
    pdt: float,
    out: np.ndarray,
) -> None:
    level = np.float32(THRESHOLD_SHARE * peak if np.isnan(threshold) else threshold)
    if trigger >= 0 and duration >= 0:
        first, last = trigger, min(trigger + int(duration), record.size - 1)
        hit = summed = record[first : last + 1]
    elif level > peak:
        out[0], out[4], out[5] = peak, 0, 0
        out[6], out[7] = _squares_and_magnitudes(record)
        return
    else:
        first, last = first_reaching(record, level), record.size - 1
        while abs(record[last]) < level:
            last -= 1
        hit = record[first : last + 1]
        # Without a real threshold nothing says where the hit ends, so all of the record counts.
        summed = record if np.isnan(threshold) else hit
    rise = first_reaching(hit, peak_of(hit)) if np.isnan(pdt) else _peak_within(hit, int(pdt))
    before = max(first - 1, 0)
    counts_to_peak = _upward_crossings(record[before : first + rise + 1], level)
    out[0], out[1], out[2], out[3] = abs(hit[rise]), first, first + rise, last
    out[4], out[5] = counts_to_peak + _upward_crossings(hit[rise:], level), counts_to_peak
    out[6], out[7] = _squares_and_magnitudes(summed)


@plain_step
def _peak_within(hit: np.ndarray, pdt: int) -> int:
    """The peak that stands for `pdt` samples without a higher one."""
    at = 0
    for i in range(hit.size):
        if i - at > pdt:
            break
        if abs(hit[i]) > abs(hit[at]):
            at = i
    return at


@plain_step
def _upward_crossings(signal: np.ndarray, level: np.float32) -> int:
    later = signal[1:]
    count = np.int32(0)
    for i in range(later.size):
        count = np.int32(count + ((signal[i] < level) & (later[i] >= level)))
    return int(count)


@summing_step
def _squares_and_magnitudes(signal: np.ndarray) -> tuple[float, float]:
    squares = magnitudes = 0.0
    for i in range(signal.size):
        value = np.float64(signal[i])
        squares += value * value
        magnitudes += abs(value)
    return squares, magnitudes


@summing_step
def _measure_shape(record: np.ndarray, peak: np.float32, out: np.ndarray) -> None:
    mean, scale = mean_of(record), np.float32(1) / peak
    centre = np.float32(mean * scale)
    sums = np.zeros(5)
    # Scaled to the peak and summed in short blocks, float32 neither underflows nor drifts.
    for start in range(0, record.size, _SUM_BLOCK):
        block = record[start : start + _SUM_BLOCK]
        magnitudes = roots = second = third = fourth = np.float32(0)
        for i in range(block.size):
            value = block[i] * scale
            offset = value - centre
            square = offset * offset
            magnitudes += abs(value)
            roots += np.sqrt(abs(value))
            second += square
            third += square * offset
            fourth += square * square
        for k, part in enumerate((magnitudes, roots, second, third, fourth)):
            sums[k] += part / record.size
    out[0] = sums[2] * np.float64(peak) ** 2 + mean**2
    out[1], out[2] = sums[0] * peak, sums[1] * np.sqrt(peak)
    out[3], out[4] = sums[3] / sums[2] ** 1.5, sums[4] / sums[2] ** 2
    rising = _upward_crossings(record, np.float32(0))
    out[5] = 2 * rising + int(record[0] >= 0) - int(record[-1] >= 0)


def measure_spectra(
    records: np.ndarray, peaks: np.ndarray, edges: np.ndarray, rolloff: float, power: bool
) -> np.ndarray:
    """`SPECTRUM_MEASURES`, then the share of each band between `edges` (in bins), weighted by power or magnitude."""
    return _measure_spectra(scipy.fft.rfft(records, axis=1).view(np.float32), peaks, edges, rolloff, power)


@summing_kernel
def _measure_spectra(
    pairs: np.ndarray, peaks: np.ndarray, edges: np.ndarray, rolloff: float, power: bool
) -> np.ndarray:
    bins = pairs.shape[1] // 2
    measures = np.full((len(pairs), _SPECTRUM_COUNT + edges.size - 1), np.nan)
    weights = np.empty(bins, np.float32)
    for row in range(len(pairs)):
        if peaks[row] > 0:
            _fill_with_power(weights, pairs[row], np.float32(1 / peaks[row]))
            if not power:
                np.sqrt(weights, weights)
            _measure_spectrum(weights, edges, rolloff, measures[row])
    return measures


@plain_step
def _fill_with_power(weights: np.ndarray, pairs: np.ndarray, scale: np.float32) -> None:
    for i in range(weights.size):
        real, imaginary = pairs[2 * i] * scale, pairs[2 * i + 1] * scale
        weights[i] = real * real + imaginary * imaginary


@summing_step
def _measure_spectrum(weights: np.ndarray, edges: np.ndarray, rolloff: float, out: np.ndarray) -> None:
    bins = weights.size
    total = moment = logs = weighted_logs = 0.0
    for i in range(bins):
        logarithm = quick_log(weights[i] + _TINY)
        total += weights[i]
        moment += np.float64(weights[i]) * np.int32(i)
        logs += logarithm
        weighted_logs += weights[i] * logarithm
    centroid = moment / total
    second = third = fourth = 0.0
    for i in range(bins):
        offset = np.int32(i) - centroid
        term = weights[i] * offset * offset
        second += term
        third += term * offset
        fourth += term * offset * offset
    variance = second / total
    out[0], out[1], out[2] = first_reaching(weights, peak_of(weights)), centroid, variance
    out[3], out[4] = third / total / variance**1.5, fourth / total / variance**2
    out[5] = _bin_reaching(weights, rolloff * total)
    out[6] = (np.log(total) - weighted_logs / total) / np.log(bins)
    out[7] = np.exp(logs / bins) / (total / bins)
    for band in range(edges.size - 1):
        part = weights[edges[band] : edges[band + 1]]
        out[_SPECTRUM_COUNT + band] = mean_of(part) * part.size / total if part.size else np.nan


@plain_step
def _bin_reaching(weights: np.ndarray, target: float) -> int:
    running = 0.0
    for i in range(weights.size):
        running += weights[i]
        if running >= target:
            return i
    return weights.size - 1
