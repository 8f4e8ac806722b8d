"""What the feature sets' `auto` settings come to."""

import math

from tincry.features.settings import FeatureSettings
from tincry.features.spectrum import choose_window
from tincry.features.time_frequency import choose_top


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
