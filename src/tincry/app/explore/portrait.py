"""All that is shown of one hit."""

from typing import Any

import numpy as np
import pandas as pd
import scipy.fft

from tincry import dsp
from tincry.app.explore.table import HitTable
from tincry.core.columns import floats
from tincry.core.data import from_db, to_db
from tincry.core.errors import InputError
from tincry.core.quantities import quantity
from tincry.core.words import number, time_unit, volt_unit
from tincry.plot.drawing import thin
from tincry.store.signals import Signals

# The scalogram and the IMFs are of this much of a long record, from a little before its onset.
_DETAIL_SAMPLES, _IMFS, _IMAGE = 10_000, 5, (48, 160)
_MOST_SENSORS = 16


def portrait(table: HitTable, signals: Signals, row: int) -> dict[str, object]:
    hit = table.hits.iloc[row]
    event = (
        np.flatnonzero(floats(table.hits, "event_id") == hit["event_id"]) if pd.notna(hit.get("event_id")) else [row]
    )
    others = table.hits.iloc[event[:_MOST_SENSORS]].reindex(columns=["channel", "time_s", "amplitude_db"]).astype(float)
    answer = {
        "row": row,
        "title": f"Hit {hit['hit_id']} · {hit['source']} · channel {hit['channel']}",
        "label": table.labelled.iloc[row].dropna().to_dict(),
        "features": [
            [quantity(str(name)).label, _text(value, quantity(str(name)).unit.per_si)]
            for name, value in hit.dropna().items()
        ],
        "event": [
            {"row": at, "channel": each.channel, "amplitude_db": each.amplitude_db}
            | {"delay_us": 1e6 * (each.time_s - others["time_s"].min())}
            for at, each in zip(event, others.itertuples(), strict=False)
        ],
    }
    try:
        if not (found := signals.of(table.hits.iloc[[row]])):
            return answer | {"problem": "This hit has no waveform."}
        return answer | _signal_views(hit, *found, *found.index[["rate_hz", "pretrigger"]].iloc[0])
    except InputError as error:
        return answer | {"problem": str(error)}


def _text(value: Any, factor: float) -> str:
    return number(float(value) * factor, 5) if isinstance(value, float | np.floating) else str(value)


def _signal_views(hit: pd.Series, signal: np.ndarray, rate_hz: float, pretrigger: float) -> dict[str, object]:
    seconds, volts, onset_s = time_unit(len(signal) / rate_hz), volt_unit(signal), np.nan_to_num(hit.get("onset_s", 0))
    zero = np.nan_to_num(pretrigger)

    def line(values: np.ndarray, start: int = 0) -> dict[str, np.ndarray]:
        kept = thin(values)
        return {
            "x": _short((start + kept - zero) / rate_hz * seconds.per_si, 7),
            "y": _short(values[kept] * volts.per_si),
        }

    spectrum = to_db(np.maximum(2 * np.abs(scipy.fft.rfft(signal - signal.mean())[1:]) / len(signal), 1e-15))
    kept = thin(spectrum)
    answer = {
        "time_unit": seconds.name,
        "volt_unit": volts.name,
        "waveform": line(signal),
        "threshold": from_db(hit.get("threshold_db", np.nan)) * volts.per_si,
        "onset": (onset_s - zero / rate_hz) * seconds.per_si,
        "spectrum": {"x": _short((kept + 1) * rate_hz / len(signal) / 1e3), "y": _short(spectrum[kept])},
    }
    start = max(min(int(onset_s * rate_hz) - _DETAIL_SAMPLES // 10, len(signal) - _DETAIL_SAMPLES), 0)
    part = signal[start : start + _DETAIL_SAMPLES]
    if len(part) < _IMAGE[1] or not np.ptp(part):
        return answer
    low_hz = max(4 * rate_hz / len(part), rate_hz / 500)
    image, frequencies = dsp.scalogram(part, rate_hz, _IMAGE, low_hz=low_hz, high_hz=0.4 * rate_hz, jobs=1)
    edges = (start + np.linspace(0, len(part), _IMAGE[1] + 1) - zero) / rate_hz * seconds.per_si
    levels = np.rint(20 * np.log10(np.maximum(image / image.max(), 1e-3))).astype(int)
    answer["scalogram"] = {"x": edges, "y": frequencies / 1e3, "z": levels}
    return answer | {"imfs": [line(each, start) for each in dsp.emd(part, _IMFS, jobs=1)]}


def _short(values: np.ndarray, digits: int = 4) -> np.ndarray:
    """Fewer digits make a smaller answer."""
    return np.round(values.astype(float), digits - int(np.log10(np.abs(values).max(initial=1e-30))))
