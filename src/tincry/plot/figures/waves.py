"""One hit against the waves that its plate carries."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from tincry.core.errors import InputError
from tincry.core.words import number, time_unit, volt_unit
from tincry.dsp import Morlet, scalogram
from tincry.dsp.arrival import first_arrival
from tincry.plot import drawing
from tincry.plot.drawing import Canvas
from tincry.plot.figures.records import hit_row, waveforms_of
from tincry.plot.figures.signals import SHOWN_DB
from tincry.plot.public import public
from tincry.plot.style import INK
from tincry.series.view import View
from tincry.waves.curves import lags_s_per_m, require_curves, require_positive

__all__ = ["mode_arrivals"]
_ROWS, _MOST_COLUMNS, _FEWEST_CYCLES = 128, 800, 4
_OUTLINE = [withStroke(linewidth=2.2, foreground=INK)]


@public
def mode_arrivals(
    view: View,
    ax: Canvas,
    hit_id: int | None = None,
    curves: pd.DataFrame | None = None,
    distance_m: float | None = None,
    onset_s: float | None = None,
) -> None:
    """One hit's waveform and scalogram (down to 40 dB under its peak), with the time at which each mode should arrive.

    `hit_id` is by default the loudest hit that is not saturated. `curves` is a table from `tincry.waves.lamb` or
    `laminate`, and sets the frequencies shown; without it, no modes are drawn. `distance_m`, from the source to the
    sensor in metres, is by default the hit's own. The table's fastest wave is drawn at `onset_s`, in seconds from the
    start of the record: by default where the signal first leaves the noise.
    """
    waveforms = waveforms_of(view, np.array([row := hit_row(view, hit_id)]))
    hit_id = int(view.run.hits["hit_id"].iloc[row])
    signal, rate_hz = waveforms[hit_id], float(waveforms.index["rate_hz"].loc[hit_id])
    if curves is not None:
        require_curves(curves)
        distance_m = float(view.column("distance_m")[row]) if distance_m is None else distance_m
        if pd.isna(distance_m):
            raise InputError(f"This run has no distance for hit_id {hit_id}. Give distance_m, in metres.")
        require_positive(distance_m=distance_m)
    unit, scale, kept = time_unit(len(signal) / rate_hz), volt_unit(signal), drawing.thin(signal)
    [[above], [below]] = drawing.panels(ax, [0.7, 2.6])
    above.plot(kept / rate_hz * unit.per_si, signal[kept] * scale.per_si, color=INK, lw=0.6)
    drawing.time_frequency(view, below, _image(signal, rate_hz, curves), "cividis", -SHOWN_DB, 0)
    above.set(title=f"hit_id {hit_id}", ylabel=f"Signal ({scale.name})", xlim=below.get_xlim())
    above.tick_params(labelbottom=False)
    if curves is not None and distance_m:
        onset_s = first_arrival(signal) / rate_hz if onset_s is None else onset_s
        arrivals = curves.assign(
            x=(onset_s + distance_m * lags_s_per_m(curves)) * unit.per_si,
            y=curves["frequency_hz"] * view.frequency_unit.per_si,
        )
        _draw_modes(below, arrivals)
        above.set_title(f"hit_id {hit_id}, with the modes at {number(distance_m * 1e3)} mm")


def _image(signal: np.ndarray, rate_hz: float, curves: pd.DataFrame | None) -> pd.DataFrame:
    """Decibels under the peak, by frequency and time."""
    band_hz = rate_hz * np.array([min(_FEWEST_CYCLES / len(signal), 0.1), 0.4])
    low_hz, high_hz = band_hz if curves is None else curves["frequency_hz"].agg(["min", "max"]).clip(*band_hz)
    if low_hz == high_hz:
        raise InputError(f"Give curves of many frequencies between {number(band_hz[0])} and {number(band_hz[1])} Hz.")
    columns = min(len(signal), _MOST_COLUMNS)
    image, hz = scalogram(signal, rate_hz, (_ROWS, columns), low_hz=low_hz, high_hz=high_hz, wavelet=Morlet(radians=4))
    times_s = ((np.arange(columns) + 0.5) * len(signal) / columns - 0.5) / rate_hz
    return pd.DataFrame(20 * np.log10(np.maximum(image / (image.max() or 1), 1e-6)), hz, times_s)


def _draw_modes(axes: Axes, arrivals: pd.DataFrame) -> None:
    """Lines through `x` and `y`, each named at its lowest point in the picture."""
    axes.set_autoscale_on(False)
    for mode, own in arrivals.sort_values("y").groupby("mode"):
        shown = own[own["x"].between(*axes.get_xlim()) & own["y"].between(*axes.get_ylim())]
        if len(shown):
            look = {"color": "white", "path_effects": _OUTLINE}
            axes.plot(own["x"], own["y"], ls="-" if str(mode)[0] == "A" else "--", lw=0.9, label=mode, **look)
            # Higher modes begin near the top, and run off to the right.
            offset, across, up = ((3, 3), "left", "bottom") if str(mode)[-1] == "0" else ((0, -3), "right", "top")
            axes.annotate(mode, shown[["x", "y"]].iloc[0], offset, textcoords="offset points", ha=across, va=up, **look)
