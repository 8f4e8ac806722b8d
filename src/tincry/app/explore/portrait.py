"""All that is shown of one hit. Its times count from its trigger."""

from dataclasses import dataclass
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
from tincry.core.words import Unit, number, time_unit, volt_unit
from tincry.plot.drawing import thin
from tincry.store.signals import Signals

# The scalogram and the IMFs are of this much of a long record, from a little before its onset.
_DETAIL_SAMPLES, _IMFS = 10_000, 5
# Modes lie close in time, so they need more columns and a shorter wavelet.
_IMAGE, _FINE_IMAGE, _SHORT_WAVELET = (48, 160), (64, 800), dsp.Morlet(radians=4)
_MOST_SENSORS = 16
_ANSWERS = ("predicted", "confidence", "unfamiliar", "cluster", "cluster_confidence", "left_out")


@dataclass(frozen=True, eq=False)
class Record:
    """One hit's waveform. `trigger` is a sample of it."""

    hit: pd.Series
    signal: np.ndarray
    rate_hz: float
    trigger: float

    @property
    def seconds(self) -> Unit:
        return time_unit(len(self.signal) / self.rate_hz)

    @property
    def onset_s(self) -> float:
        """From the record's start."""
        return float(np.nan_to_num(self.hit.get("onset_s", 0)))

    def times(self, samples: Any) -> Any:
        """As the page shows them."""
        return (samples - self.trigger) / self.rate_hz * self.seconds.per_si

    def line(self, values: np.ndarray, start: int = 0) -> dict[str, np.ndarray]:
        kept = thin(values)
        return {"x": short(self.times(start + kept), 7), "y": short(values[kept] * volt_unit(self.signal).per_si)}

    def detail(self) -> tuple[int, np.ndarray]:
        """Its first sample, and the samples. There are none if they are too few, or silent."""
        start = int(self.onset_s * self.rate_hz) - _DETAIL_SAMPLES // 10
        start = max(min(start, len(self.signal) - _DETAIL_SAMPLES), 0)
        part = self.signal[start : start + _DETAIL_SAMPLES]
        return start, part if len(part) >= _IMAGE[1] and np.ptp(part) else part[:0]

    @property
    def band_hz(self) -> tuple[float, float]:
        """That of its scalogram."""
        return self.rate_hz * max(4 / min(len(self.signal), _DETAIL_SAMPLES), 1 / 500), 0.4 * self.rate_hz


def record_of(table: HitTable, signals: Signals, row: int) -> Record:
    hit = hit_at(table, row)
    if not (found := signals.of(table.hits.iloc[[row]])):
        raise InputError("This hit has no waveform.")
    [signal], (rate_hz, pretrigger) = found, found.index[["rate_hz", "pretrigger"]].iloc[0]
    return Record(hit, signal, rate_hz, np.nan_to_num(pretrigger))


def hit_at(table: HitTable, row: int) -> pd.Series:
    if not 0 <= row < len(table.hits):
        raise InputError(f"There is no hit {row}.")
    return table.hits.iloc[row]


def rows_of_event(table: HitTable, row: int) -> np.ndarray:
    event_id = hit_at(table, row).get("event_id")
    return np.array([row]) if pd.isna(event_id) else np.flatnonzero(floats(table.hits, "event_id") == event_id)


def portrait(table: HitTable, signals: Signals, row: int) -> dict[str, object]:
    """What needs no compiled code, and so comes at once."""
    hit, event = hit_at(table, row), rows_of_event(table, row)
    others = table.hits.iloc[event[:_MOST_SENSORS]].reindex(columns=["channel", "time_s", "amplitude_db"]).astype(float)
    answers = hit.reindex(_ANSWERS).dropna().to_dict()
    if table.run.summary.get("clustering", {}).get("verdict") == "none":
        # Nobody can be sure of a cluster that is not there.
        answers.pop("cluster_confidence", None)
    answer = {
        "row": row,
        "title": f"Hit {hit['hit_id']} · {hit['source']} · channel {hit['channel']}",
        "label": table.labelled.iloc[row].dropna().to_dict(),
        "answers": answers,
        "distance_mm": 1e3 * floats(table.hits.iloc[[row]], "distance_m")[0],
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
        return answer | _signal_views(record_of(table, signals, row))
    except InputError as error:
        return answer | {"problem": str(error)}


def _text(value: Any, factor: float) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    return number(float(value) * factor, 5) if isinstance(value, float | np.floating) else str(value)


def _signal_views(record: Record) -> dict[str, object]:
    signal, volts = record.signal, volt_unit(record.signal)
    spectrum = to_db(np.maximum(2 * np.abs(scipy.fft.rfft(signal - signal.mean())[1:]) / len(signal), 1e-15))
    kept = thin(spectrum)
    return {
        "time_unit": record.seconds.name,
        "per_us": record.seconds.per_si / 1e6,
        "volt_unit": volts.name,
        "waveform": record.line(signal),
        "threshold": from_db(record.hit.get("threshold_db", np.nan)) * volts.per_si,
        "onset": record.times(record.onset_s * record.rate_hz),
        "spectrum": {"x": short((kept + 1) * record.rate_hz / len(signal) / 1e3), "y": short(spectrum[kept])},
        "has_detail": bool(len(record.detail()[1])),
    }


def scalogram_of(record: Record, is_fine: bool = False) -> dict[str, object] | None:
    """In dB under its peak. `x` has the edges of the columns."""
    (start, part), (low_hz, high_hz) = record.detail(), record.band_hz
    if not len(part):
        return None
    rows, columns = _FINE_IMAGE if is_fine else _IMAGE
    size, wavelet = (rows, min(columns, len(part))), _SHORT_WAVELET if is_fine else dsp.Morse()
    image, hz = dsp.scalogram(part, record.rate_hz, size, low_hz=low_hz, high_hz=high_hz, wavelet=wavelet, jobs=1)
    levels = np.rint(20 * np.log10(np.maximum(image / image.max(), 1e-3))).astype(int)
    return {"x": record.times(start + np.linspace(0, len(part), size[1] + 1)), "y": hz / 1e3, "z": levels}


def imfs_of(record: Record) -> list[dict[str, np.ndarray]]:
    start, part = record.detail()
    return [record.line(each, start) for each in dsp.emd(part, _IMFS, jobs=1)] if len(part) else []


def short(values: np.ndarray, digits: int = 4) -> np.ndarray:
    """Fewer digits make a smaller answer."""
    return np.round(values.astype(float), digits - int(np.log10(np.abs(values).max(initial=1e-30))))
