"""The keys of methods, features and scores, in words."""

import re

from tincry.report.words import Unit, number, sentence_case, unit_for

_METHODS = {
    "spectral": "spectral clustering",
    "kmeans": "k-means",
    "fuzzy": "fuzzy c-means",
    "gaussian-mixture": "Gaussian mixture",
    "kernel-kmeans": "kernel k-means",
    "coa-kernel-kmeans": "COA kernel k-means",
    "ensemble": "trees + logistic",
    "trees": "extra trees",
    "lda": "LDA",
    "cnn": "the wavelet CNN",
    "logistic": "logistic regression",
}
SCORES = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "ari": "ARI",
    "stability": "Stability",
    "separation": "Separation",
    "silhouette": "Silhouette",
    "davies_bouldin": "Davies-Bouldin",
    "calinski_harabasz": "Calinski-Harabasz",
    "gap": "Gap",
    "aic": "AIC",
    "bic": "BIC",
}
_CAUSES = {
    "channel": "sensor",
    "first_channel": "first sensor",
    "loudest_channel": "loudest sensor",
    "sensors_reached": "number of sensors reached",
    "delay_s": "delay between the sensors",
    "level_difference_db": "level difference between the sensors",
    "place": "located place",
    "source": "file",
    "time_s": "time",
    "amplitude_db": "amplitude",
    "snr_db": "signal-to-noise ratio",
    "record_length_s": "record length",
    "distance_m": "distance to the sensor",
}
_UNITS = re.compile(r"(_(s_per_v|hz2?|db|aj|vs|rad|s|v))?(_recomputed)?$")
_SHORT_FORMS = re.compile(r"\b(rms|snr|ra|imf(?=\d))")


def cause_name(key: str) -> str:
    return _CAUSES.get(key, f"column “{key}”")


def method_name(key: str) -> str:
    return _METHODS.get(key, key)


def candidate_name(candidate: str) -> str:
    """
    >>> candidate_name("fuzzy on spectrum, PCA 4")
    'fuzzy c-means on spectrum, PCA 4'
    """
    method, on, rest = candidate.partition(" on ")
    return method_name(method) + on + rest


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
        return f"{_frequency(middle)} band"
    if match := re.fullmatch(r"scalogram_(\d[\d.e+-]*)_hz_(\d+)", feature):
        return f"{_frequency(float(match[1]))}, time step {match[2]}"
    text = re.sub(r"([\d.]+)_([\d.]+)_khz", r"\1–\2 kHz", _UNITS.sub("", feature, count=1)).replace("_", " ")
    text = re.sub(r"\bpp\b", "peak-to-peak", text)
    text = re.sub(r"\b[ad]\d+\b", lambda part: part[0].upper(), text)
    return sentence_case(_SHORT_FORMS.sub(lambda part: part[0].upper(), text))


def _frequency(hertz: float) -> str:
    return unit_for(hertz, Unit("kHz", 1e-3), Unit("Hz", 1)).show(hertz)


def score_text(value: float) -> str:
    """Two decimals for scores near 1, and whole numbers for the large ones."""
    return f"{value:.2f}".replace("-", "−") if abs(value) < 100 else number(value).replace("-", "−")


def p_text(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {number(value, 2)}"
