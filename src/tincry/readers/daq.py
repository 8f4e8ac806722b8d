"""The named channels of a data acquisition card, as LabVIEW saves them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tincry.core.data import Dataset, Source
from tincry.core.errors import InputError
from tincry.readers.format import Request, cut_short
from tincry.readers.stretches import Scaled, Stretch, as_dataset
from tincry.readers.tables.headings import NEWTONS, SECONDS, VOLTS, unit_in, words_of
from tincry.readers.text.signals import with_rate

# A channel this much slower than the fastest is no AE sensor.
_SLOWER = 100
_CURVE_POINTS, _CHUNK_SAMPLES = 20_000, 2**21


@dataclass(frozen=True)
class DaqChannel:
    """One stretch in its own unit, with a rate of NaN if none is stated. `moment` is its start by the calendar."""

    name: str
    unit: str
    stretch: Stretch
    moment: np.datetime64 | None = None


def from_channels(request: Request, format_name: str, channels: Sequence[DaqChannel], is_cut: bool) -> Dataset:
    """Fast channels in volts or without a unit are sensors, in the file's order. One in newtons is the load."""
    fastest = np.nan_to_num([each.stretch.rate_hz for each in channels if _may_be_sensor(each)]).max(initial=0)
    if not fastest and any(map(_may_be_sensor, channels)):
        fastest = request.given_rate()
        channels = [replace(each, stretch=with_rate(each.stretch, request)) for each in channels]
    numbers: dict[str, int] = {}
    meanings: dict[str, str] = {}
    stretches, curves = [], []
    for channel, stretch in zip(channels, _on_one_clock(channels), strict=True):
        unit, name = unit_in(channel.unit), channel.name
        if (
            unit in NEWTONS
            and stretch.rate_hz > 0
            and ("load_n" not in meanings.values() or meanings.get(name) == "load_n")
        ):
            curves.append(_curve(stretch, float(NEWTONS[unit])))
            meanings[name] = "load_n"
        elif _may_be_sensor(channel) and stretch.rate_hz * _SLOWER > fastest:
            store = Scaled(stretch.store, float(VOLTS.get(unit, 1)) * request.attenuation)
            stretches.append(replace(stretch, store=store, channel=numbers.setdefault(name, len(numbers) + 1)))
            meanings[name] = f"channel {numbers[name]}" + " (no unit)" * (not unit)
        else:
            meanings.setdefault(name, "not used")
    if not stretches:
        units = ", ".join(dict.fromkeys(each.unit for each in channels))
        raise InputError(f"{request.origin} has no channel in volts, only in {units}. Save the sensors' voltage.")
    details = {"Channels": ", ".join(f"{name} → {meaning}" for name, meaning in meanings.items())}
    calibrated = request.settings.gain_db != "auto" and not any("no unit" in each for each in meanings.values())
    return replace(
        as_dataset(request.name, stretches),
        parametrics=pd.concat(curves, ignore_index=True) if curves else None,
        sources=(Source(request.name, format_name, request.files, calibrated, details),),
        warnings=(cut_short(request.shown(), "samples"),) * is_cut,
    )


def is_clock(name: str) -> bool:
    words = words_of(name)
    return bool({*words} & {"time", "timestamp", "zeit"}) or (words[:1] == ("t",) and {*words[1:]} <= {*SECONDS})


def _may_be_sensor(channel: DaqChannel) -> bool:
    unit = unit_in(channel.unit)
    return (unit in VOLTS or not unit) and not (is_clock(channel.name) or {*words_of(channel.name)} & {"load", "force"})


def _on_one_clock(channels: Sequence[DaqChannel]) -> list[Stretch]:
    """Stretches keep their own start if it moves on from one to the next, and else go by the calendar."""
    stretches = [each.stretch for each in channels]
    moments = [each.moment for each in channels if each.moment is not None]
    if len(moments) < len(channels) or len({each.start_s for each in stretches}) > 1:
        return stretches
    seconds = (np.array(moments) - min(moments)) / np.timedelta64(1, "s")
    return [replace(each, start_s=each.start_s + float(later)) for each, later in zip(stretches, seconds, strict=True)]


def _curve(stretch: Stretch, size: float) -> pd.DataFrame:
    """Means over short spans: a load needs no megahertz."""
    span = -(-stretch.n_samples // _CURVE_POINTS)
    step, whole = max(_CHUNK_SAMPLES // span, 1) * span, stretch.n_samples // span * span
    chunks = (stretch.read(np.array([at]), np.array([min(step, whole - at)]))[0] for at in range(0, whole, step))
    means = np.concatenate([chunk.reshape(-1, span).mean(axis=1, dtype=float) for chunk in chunks])
    times = stretch.start_s + (np.arange(len(means)) * span + (span - 1) / 2) / stretch.rate_hz
    return pd.DataFrame({"time_s": times, "load_n": means * size})
