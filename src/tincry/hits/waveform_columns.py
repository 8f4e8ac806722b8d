"""The classic hit features and those of OpenAE, from waveforms. docs/reference/columns.md has the formulas."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.fft import next_fast_len

from tincry.core.data import from_db, to_db
from tincry.dsp.measure import SPECTRUM_MEASURES, TIME_MEASURES, measure_spectra, measure_time
from tincry.hits.settings import HitFeatureSettings

# V²s over the reference 10 kΩ, in attojoules.
_AJ_PER_V2S = 1e14
_FULL_SCALE_SHARE = 0.995
# A hit that is still above the threshold in this last share of its record runs on past it.
_TAIL_SHARE = 0.05
# Records measured together stay in the processor's cache.
_CACHE_SAMPLES = 2**17

Columns = dict[str, np.ndarray]


def hit_features(
    signals: Sequence[np.ndarray] | np.ndarray,
    rate_hz: np.ndarray | float,
    *,
    threshold_db: np.ndarray | float = np.nan,
    pretrigger: np.ndarray | float = np.nan,
    duration_s: np.ndarray | float = np.nan,
    pdt_s: np.ndarray | float = np.nan,
    full_scale_v: np.ndarray | float = np.nan,
    offset_v: np.ndarray | float = np.nan,
    settings: HitFeatureSettings | None = None,
) -> pd.DataFrame:
    """Measure waveforms: their amplitude, duration, counts, energy, frequencies and the other classic features.

    Each argument from `rate_hz` to `offset_v` is one value, or one for each signal. NaN means unknown. With
    `pretrigger` and `duration_s`, the hit is that span of its record. Otherwise it runs from the first to the last
    crossing of the threshold.

    Args:
        signals: A list of waveforms, or an array of signals × samples, in volts at the sensor. Lengths may differ.
        rate_hz: The sampling rate, in hertz.
        threshold_db: The threshold, in dB over 1 µV. By default, a tenth of the peak.
        pretrigger: The number of samples before the trigger.
        duration_s: The duration of the hit from its trigger, in seconds.
        pdt_s: The peak definition time, in seconds. The peak is the first that stands so long; by default, the highest.
        full_scale_v: The voltage at the sensor at which samples clip. It helps to mark a hit as `saturated`.
        offset_v: The level at rest, in volts, which is taken off. By default, the level before the onset.
        settings: The settings of a recipe's `[measure]`, as a `tincry.hits.settings.HitFeatureSettings`.

    Returns:
        A table with a row for each signal. The name of a column ends in its unit, if it has one.

    Examples:
        >>> import numpy as np
        >>> from tincry.features import hit_features
        >>> burst = 1e-3 * np.array([0, 0.5, -1, 0.5, 0, 0])
        >>> hit_features([burst], 1e6)[["amplitude_db", "counts", "energy_aj"]].round(3).to_dict("records")
        [{'amplitude_db': 60.0, 'counts': 2.0, 'energy_aj': 150.0}]
    """
    signals = (
        [signals] if isinstance(signals, np.ndarray) and signals.ndim == 1 and signals.dtype != object else signals
    )
    known = rate_hz, threshold_db, pretrigger, duration_s, pdt_s, full_scale_v, offset_v
    return pd.DataFrame(measured_columns(signals, known, settings or HitFeatureSettings()))


def measured_columns(
    signals: Sequence[np.ndarray] | np.ndarray, known: Sequence[np.ndarray | float], settings: HitFeatureSettings
) -> Columns:
    """`hit_features` without the cost of a table. `known` are its arguments from `rate_hz` to `offset_v`."""
    lengths = np.array([len(signal) for signal in signals], np.int64)
    rate, threshold_db, trigger, duration, pdt, full_scale, offset = (
        np.full(len(lengths), each, np.float64) for each in known
    )
    span = np.rint(duration * rate)
    limits = (
        from_db(threshold_db),
        trigger,
        span,
        np.rint(pdt * rate),
        offset if settings.remove_offset else np.nan_to_num(offset),
    )
    time, spectrum, bin_hz = _measure(signals, lengths, rate, limits, settings)
    with np.errstate(divide="ignore", invalid="ignore"):
        columns = _hit_columns(time, rate)
        columns |= derived_features(columns) | _shape_columns(time, rate, lengths)
        columns |= _spectrum_columns(spectrum, bin_hz, settings) | {"offset_v": time["offset"]}
    columns = {name: np.where(np.isfinite(values), values, np.nan) for name, values in columns.items()}
    columns["saturated"] = (time["clipped"] == 1) | (time["stored_peak"] >= _FULL_SCALE_SHARE * full_scale)
    ends = trigger + span
    columns["truncated"] = np.where(np.isnan(ends), time["last"] >= (1 - _TAIL_SHARE) * lengths, ends > lengths)
    return columns


def hit_columns(settings: HitFeatureSettings) -> list[str]:
    """The names of the columns that a waveform gives."""
    return list(hit_features([], 1.0, settings=settings).columns)


def derived_features(basic: Mapping[str, np.ndarray]) -> Columns:
    """The features that follow from amplitude, times and counts, so that a bare hit table has them too."""
    unknown = np.full(len(next(iter(basic.values()))), np.nan)
    amplitude_db, rise, duration, counts, counts_to_peak = (
        np.asarray(basic.get(name, unknown), np.float64)
        for name in ("amplitude_db", "rise_time_s", "duration_s", "counts", "counts_to_peak")
    )
    peak, decay = from_db(amplitude_db), duration - rise
    return {
        "decay_time_s": decay,
        "average_frequency_hz": _ratio(counts, duration),
        "initiation_frequency_hz": _ratio(counts_to_peak, rise),
        "reverberation_frequency_hz": _ratio(counts - counts_to_peak, decay),
        "ra_value_s_per_v": _ratio(rise, peak),
        # An angle needs a unit on each axis: these take millivolts against microseconds.
        "rise_angle_rad": np.arctan2(peak * 1e3, rise * 1e6),
        "decay_angle_rad": np.arctan2(peak * 1e3, decay * 1e6),
    }


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.full(len(above), np.nan), where=below > 0)


def _measure(
    signals: Sequence[np.ndarray] | np.ndarray,
    lengths: np.ndarray,
    rate: np.ndarray,
    limits: tuple[np.ndarray, ...],
    settings: HitFeatureSettings,
) -> tuple[Columns, np.ndarray, np.ndarray]:
    """Signals that share a rate and a transform length are measured together. That length is each one's own affair."""
    sizes = np.array([next_fast_len(max(length, 2), real=True) for length in lengths.tolist()])
    time = np.empty((len(sizes), len(TIME_MEASURES)))
    spectrum = np.empty((len(sizes), len(SPECTRUM_MEASURES) + len(settings.band_edges_hz) - 1))
    alike: dict[tuple[int, float], list[int]] = {}
    for row, key in enumerate(zip(sizes.tolist(), rate.tolist(), strict=True)):
        alike.setdefault(key, []).append(row)
    for (size, rate_hz), members in alike.items():
        edges = np.floor(np.array(settings.band_edges_hz) * size / rate_hz).astype(np.int64).clip(0, size // 2)
        step = max(_CACHE_SAMPLES // size, 1)
        for start in range(0, len(members), step):
            rows = members[start : start + step]
            records = np.zeros((len(rows), size), np.float32)
            for record, row in zip(records, rows, strict=True):
                record[: len(signals[row])] = signals[row]
            time[rows] = measured = measure_time(records, lengths[rows], *(each[rows] for each in limits))
            peaks = measured[:, TIME_MEASURES.index("record_peak")].copy()
            spectrum[rows] = measure_spectra(records, peaks, edges, settings.rolloff, settings.weight == "power")
    return dict(zip(TIME_MEASURES, time.T, strict=True)), spectrum, rate / sizes


def _hit_columns(time: Columns, rate: np.ndarray) -> Columns:
    return {
        "amplitude_db": to_db(time["peak"]),
        "rise_time_s": (time["peak_at"] - time["first"]) / rate,
        "duration_s": (time["last"] - time["first"]) / rate,
        "counts": time["counts"],
        "counts_to_peak": time["counts_to_peak"],
        "energy_aj": time["hit_squares"] * _AJ_PER_V2S / rate,
        "signal_strength_vs": time["hit_magnitudes"] / rate,
        "onset_s": time["onset"] / rate,
        "arrival_s": time["arrival"] / rate,
        "arrival_error_s": time["arrival_error"] / rate,
        "lead_step_v": time["lead_step"],
        "snr_db": 20 * np.log10(time["peak"] / time["noise"]),
    }


def _shape_columns(time: Columns, rate: np.ndarray, lengths: np.ndarray) -> Columns:
    rms, peak = np.sqrt(time["squares"]), time["record_peak"]
    return {
        "record_length_s": lengths / rate,
        "rms_v": rms,
        "crest_factor": peak / rms,
        "impulse_factor": peak / time["magnitudes"],
        "shape_factor": rms / time["magnitudes"],
        "clearance_factor": peak / time["roots"] ** 2,
        "top_share": time["top_share"],
        "skewness": time["skewness"],
        "kurtosis": time["kurtosis"],
        "zero_crossing_rate_hz": time["zero_crossings"] * rate / lengths,
    }


def _spectrum_columns(measures: np.ndarray, bin_hz: np.ndarray, settings: HitFeatureSettings) -> Columns:
    spectrum = dict(zip(SPECTRUM_MEASURES, measures.T, strict=False))
    edges_khz = [f"{edge / 1e3:g}" for edge in settings.band_edges_hz]
    bands = zip(edges_khz, edges_khz[1:], measures.T[len(SPECTRUM_MEASURES) :], strict=False)
    return {
        "peak_frequency_hz": spectrum["peak"] * bin_hz,
        "centroid_frequency_hz": spectrum["centroid"] * bin_hz,
        "weighted_peak_frequency_hz": np.sqrt(spectrum["peak"] * spectrum["centroid"]) * bin_hz,
        "spectral_variance_hz2": spectrum["variance"] * bin_hz**2,
        "spectral_skewness": spectrum["skewness"],
        "spectral_kurtosis": spectrum["kurtosis"],
        "spectral_rolloff_hz": spectrum["rolloff"] * bin_hz,
        "spectral_entropy": spectrum["entropy"],
        "spectral_flatness": spectrum["flatness"],
    } | {f"partial_power_{low}_{high}_khz": share for low, high, share in bands}
