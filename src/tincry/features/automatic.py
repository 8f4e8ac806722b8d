"""What `auto` comes to among the settings of the features."""

import math

from tincry.features.settings import FeatureSettings

_USUAL_WINDOW_S = 100e-6
_LEAST_WINDOW_SAMPLES = 50
_LEAST_CYCLES, _MOST_CYCLES = 3, 60
_HIGHEST_CYCLES = 120


def resolved(
    settings: FeatureSettings,
    centroid_hz: float,
    lowest_rate_hz: float,
    segments: bool,
    supervised: bool = False,
    record_s: float = math.inf,
) -> FeatureSettings:
    """The settings for signals of this typical frequency. Segments have no onset, so they are used whole."""
    window = choose_window(centroid_hz, lowest_rate_hz, record_s) if settings.window_s == "auto" else settings.window_s
    values = {
        "sets": usual_sets(segments, supervised),
        "window_s": window,
        "high_hz": choose_top(window, lowest_rate_hz),
        "span": "record" if segments else "onset",
    }
    return settings.model_copy(update={key: value for key, value in values.items() if getattr(settings, key) == "auto"})


def usual_sets(segments: bool, supervised: bool) -> tuple[str, ...]:
    """Labels tell a classifier which details in time matter. Without them, those mostly say where the source was."""
    return ("spectrum", "dwt-shape" if segments else "scalogram") if supervised else ("spectrum",)


def choose_window(centroid_hz: float, rate_hz: float, record_s: float = math.inf) -> float:
    """100 µs, doubled or halved until it holds 3 to 60 cycles of the typical frequency and at least 50 samples.

    More cycles than the typical record holds are not sought.

    >>> choose_window(150e3, 5e6), choose_window(5e3, 44_100)
    (0.0001, 0.0016)
    """
    window = _USUAL_WINDOW_S
    while window * centroid_hz > _MOST_CYCLES:
        window /= 2
    while (0 < window * centroid_hz < _LEAST_CYCLES and window < record_s) or round(
        window * rate_hz
    ) < _LEAST_WINDOW_SAMPLES:
        window *= 2
    return window


def choose_top(window_s: float, rate_hz: float) -> float:
    """The highest frequency of scalograms and marginal spectra: 1.2 MHz for 100 µs, if the rate allows."""
    return float(min(_HIGHEST_CYCLES / window_s, 0.4 * rate_hz))
