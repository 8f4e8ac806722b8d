"""Each column's name in words and the unit that people read it in. Plots, tables and the explorer look them up."""

import re
from typing import NamedTuple

from tincry.core.words import Unit, frequency_unit, sentence_case

_BARE = Unit("", 1)
# By the end of a column's name.
_UNITS = {
    "s_per_v": Unit("ms/V", 1e3),
    "s": Unit("µs", 1e6),
    "hz": Unit("kHz", 1e-3),
    "hz2": Unit("kHz²", 1e-6),
    "m": Unit("mm", 1e3),
    "v": Unit("mV", 1e3),
    "vs": Unit("pVs", 1e12),
    "db": Unit("dB", 1),
    "aj": Unit("aJ", 1),
    "n": Unit("N", 1),
    "pa": Unit("MPa", 1e-6),
    "m2": Unit("mm²", 1e6),
    "rad": Unit("rad", 1),
    "deg": Unit("°", 1),
}
_ENDING = re.compile(rf"(?:_({'|'.join(_UNITS)}))?(?:_(recomputed|stored))?$")
_SHORT_FORMS = re.compile(r"\b(?:(?:rms|snr|ra)(?![a-z])|imf(?=\d))")


class Quantity(NamedTuple):
    name: str
    unit: Unit = _BARE

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit.name})" if self.unit.name else self.name


# Columns of the hits whose names say it all.
_PLAIN = (
    "section", "channel", "folder", "cluster", "second_cluster", "mechanism", "label", "confidence", "unfamiliar",
    "misplaced", "selected", "left_out", "saturated", "truncated", "rejected", "cycle", "phase", "crack_mode",
    "load_n", "stress_pa", "displacement_m", "amplitude_db", "threshold_db", "rise_time_s", "duration_s",
    "decay_time_s", "counts", "counts_to_peak", "energy_aj", "signal_strength_vs", "rise_angle_rad", "decay_angle_rad",
    "average_frequency_hz", "initiation_frequency_hz", "reverberation_frequency_hz", "peak_frequency_hz",
    "centroid_frequency_hz", "weighted_peak_frequency_hz", "record_length_s", "rms_v", "noise_rms_v", "snr_db",
    "crest_factor", "impulse_factor", "shape_factor", "clearance_factor", "skewness", "kurtosis", "spectral_skewness",
    "spectral_kurtosis", "spectral_variance_hz2", "spectral_entropy", "spectral_flatness", "mistras_energy",
    "source_amplitude_db", "source_energy_aj", "event_count",
)  # fmt: skip
# Those whose names do not, in the unit of their ending.
_NAMES = {
    "source": "Recording",
    "record": "Record number",
    "pulser": "Sensor-test pulse",
    "after_break": "After the break",
    "asl_db": "Average signal level",
    "onset_s": "Onset in the record",
    "arrival_s": "Arrival in the record",
    "arrival_error_s": "Error of the arrival",
    "lead_step_v": "Noise before the arrival",
    "offset_v": "Signal offset",
    "top_share": "Share of samples near the peak",
    "zero_crossing_rate_hz": "Zero-crossing rate",
    "spectral_rolloff_hz": "Spectral roll-off",
    "cycle_position": "Position in the cycle",
    "cycle_found": "Cycle, as found",
    "phase_found": "Phase, as found",
    "cycle_position_found": "Position in the cycle, as found",
    "cluster_confidence": "Confidence in the cluster",
    "predicted": "Prediction",
    "label_origin": "Origin of the label",
    "fold": "Fold that held it out",
    "location": "State of the location",
    "zone": "Zone of the first sensor",
    "position": "Known position",
    "error_m": "Location error",
    "residual_s": "Location residual",
    "distance_m": "Distance to the sensor",
    "family": "Family of like events",
    "rough_by": "Rough place found by",
    "rough_error_m": "Error of the rough place",
    **{f"rough_{axis}_m": f"Rough {axis}" for axis in "xyz"},
    **{f"aewin_{axis}": f"AEwin's {axis}" for axis in "xyz"},
    **{f"stored_partial_power_{n}": f"Partial power {n}, stored" for n in range(1, 9)},
    **{f"{kind}{n}": f"Parametric input {n}" for kind in ("pa", "para") for n in range(9)},
}
# Those that need more, such as a unit of their own.
_QUANTITIES = {
    "time_s": Quantity("Time", Unit("s", 1)),
    "hit_id": Quantity("Hit number"),
    "event_id": Quantity("Event number"),
    "ra_value_s_per_v": Quantity("RA", _UNITS["s_per_v"]),
    "strain": Quantity("Strain", Unit("%", 100)),
    "strength_share": Quantity("Share of the strength", Unit("%", 100)),
    "along_m": Quantity("Along the axis", _UNITS["m"]),
    **{f"{kind}{n}_v": Quantity(f"Parametric input {n}", Unit("V", 1)) for kind in ("pa", "para") for n in range(9)},
    **{f"{axis}_m": Quantity(axis, _UNITS["m"]) for axis in "xyz"},
    **{
        f"{key}{n}": Quantity(f"{name} {n}")
        for key, name in (("pc", "PCA"), ("ld", "LDA"), ("tsne", "t-SNE"))
        for n in "123"
    },
}


def quantity(column: str) -> Quantity:
    """
    >>> quantity("rise_time_s").label, quantity("Lay-up").label
    ('Rise time (µs)', 'Lay-up')
    >>> quantity("highest_rate_hz").name, quantity("highest_rms_v").name
    ('Highest rate', 'Highest RMS')
    """
    if column.endswith("_input") and is_declared(column):
        name, shown_in = quantity(column.removesuffix("_input"))
        return Quantity(f"{name}, in the input", shown_in)
    stem, unit, kind = _ENDING.split(column, maxsplit=1)[:3]
    key = f"{stem}_{unit}" if unit else stem
    name = _NAMES.get(key) or (feature_name(stem) if unit or column.islower() else stem)
    name, shown_in = _QUANTITIES.get(key, (name, _UNITS.get(unit, _BARE)))
    return Quantity(f"{name}, {kind}" if kind else name, shown_in)


def is_declared(column: str) -> bool:
    """Whether it is one of tincry's own columns of the hits. A user's is only spelt out.

    >>> [is_declared(each) for each in ("counts_recomputed", "partial_power_0_150_khz", "picked_s")]
    [True, True, False]
    """
    key = re.sub(r"_(recomputed|stored|input)$", "", column)
    return key in _PLAIN or key in _NAMES or key in _QUANTITIES or key.startswith("partial_power_")


def band_hz(feature: str) -> float | None:
    """The middle of a band of a spectrum, None for any other feature.

    >>> band_hz("band_107500_hz"), band_hz("packet_0_1000_hz"), band_hz("rise_time_s")
    (107500.0, 500.0, None)
    """
    edge = r"(\d[\d.e+-]*)"
    match = re.fullmatch(rf"band_{edge}_hz", feature) or re.fullmatch(rf"[a-z]+_{edge}_{edge}_hz", feature)
    return sum(map(float, match.groups())) / len(match.groups()) if match else None


def feature_name(feature: str) -> str:
    """Without its unit, as figures show features scaled.

    >>> [feature_name(each) for each in ("band_107500_hz", "rise_time_s", "d3_over_d2", "partial_power_0_150_khz")]
    ['108 kHz band', 'Rise time', 'D3 over D2', 'Partial power 0–150 kHz']
    """
    if (middle := band_hz(feature)) is not None:
        return f"{frequency_unit(middle).show(middle)} band"
    if match := re.fullmatch(r"scalogram_(\d[\d.e+-]*)_hz_(\d+)", feature):
        return f"{frequency_unit(float(match[1])).show(float(match[1]))}, time step {match[2]}"
    text = re.sub(r"([\d.]+)_([\d.]+)_khz", r"\1–\2 kHz", _ENDING.sub("", feature, count=1)).replace("_", " ")
    text = re.sub(r"\bpp\b", "peak-to-peak", text)
    text = re.sub(r"\b[ad]\d+\b", lambda part: part[0].upper(), text)
    return sentence_case(_SHORT_FORMS.sub(lambda part: part[0].upper(), text))
