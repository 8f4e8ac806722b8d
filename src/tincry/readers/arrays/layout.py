"""The plain array layout, wherever its arrays lie: in memory, in .npz or in .npy."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd

from tincry.core.data import Dataset, Recording, Source, Waveforms
from tincry.core.errors import InputError
from tincry.readers.format import Request, to_volts
from tincry.readers.tables.headings import VOLTS, unit_in
from tincry.readers.tables.hit_columns import as_hits

SAMPLE_KEYS = ("waveforms", "signal")
LAYOUT_KEYS = (*SAMPLE_KEYS, "rate_hz", "pretrigger_s", "full_scale_v", "load_time_s", "load_curve_n")
# tincry fills these columns itself.
RESERVED = ("hit_id", "source", "record", "folder")
LAYOUT_ADVICE = (
    "Save 'waveforms' (hits x samples) or 'signal' (samples, or samples x channels) with 'rate_hz', "
    "such as numpy.savez('test.npz', waveforms=volts, rate_hz=2e6)."
)

# What a bare two-dimensional array can plausibly be.
MOST_CHANNELS = 16
SHORTEST_SIGNAL = 1024
SHORTEST_WAVEFORM = 65
LONGEST_OF_FEW_WAVEFORMS = 2**16


@runtime_checkable
class Samples(Protocol):
    """An array of one or two dimensions that is read in pieces. One dimension counts as one column."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    @property
    def dtype(self) -> np.dtype: ...

    def rows(self, positions: np.ndarray) -> np.ndarray: ...

    def column(self, column: int, start: int, stop: int) -> np.ndarray: ...


@dataclass(frozen=True, eq=False)
class InMemory:
    array: np.ndarray

    @property
    def shape(self) -> tuple[int, ...]:
        return self.array.shape

    @property
    def dtype(self) -> np.dtype:
        return self.array.dtype

    def rows(self, positions: np.ndarray) -> np.ndarray:
        return self.array[positions]

    def column(self, column: int, start: int, stop: int) -> np.ndarray:
        return self.array[start:stop, column] if self.array.ndim == 2 else self.array[start:stop]


@dataclass(frozen=True)
class ArrayWaveforms:
    samples: Samples
    scale: float
    origin: str

    def read(self, addresses: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
        rows = self.samples.rows(addresses)
        try:
            return list(to_volts(rows, self.scale, self.origin, "in its waveforms"))
        except InputError:
            # Again one by one, to name the row.
            pairs = zip(rows, addresses, strict=True)
            return [to_volts(row, self.scale, self.origin, f"in waveform {at} (from 0)") for row, at in pairs]


@dataclass(frozen=True)
class ArraySignal:
    samples: Samples
    scale: float
    origin: str

    def read(self, column: int, start: int, stop: int) -> np.ndarray:
        return self._in_volts(self.samples.column(column, start, stop), start, stop)

    def read_all(self, start: int, stop: int) -> np.ndarray:
        return self._in_volts(np.ascontiguousarray(self.samples.rows(np.arange(start, stop)).T), start, stop)

    def _in_volts(self, samples: np.ndarray, start: int, stop: int) -> np.ndarray:
        return to_volts(samples, self.scale, self.origin, f"between samples {start:,} and {stop:,}")


def read_bare_array(samples: Samples, request: Request, format_name: str) -> Dataset:
    return read_layout({kind_of(samples, request): samples}, request, format_name)


def kind_of(samples: Samples, request: Request) -> str:
    """Of an array without a name, where only the shape can tell hits from a continuous signal."""
    key = "signal"
    if len(samples.shape) == 2:
        rows, columns = samples.shape
        like_channels = columns <= MOST_CHANNELS and rows >= SHORTEST_SIGNAL
        unclear = columns < SHORTEST_WAVEFORM or (rows <= MOST_CHANNELS and columns > LONGEST_OF_FEW_WAVEFORMS)
        # In memory, two dimensions are documented to mean hits x samples.
        if not (request.files and like_channels):
            key = "waveforms"
            if unclear if request.files else like_channels:
                raise InputError(
                    f"{request.origin} has the shape {rows:,} x {columns:,}, which could be hits or "
                    f"a signal's channels. Name the array, in a .npz file or a dict. {LAYOUT_ADVICE}"
                )
    return key


def read_layout(named: Mapping[str, Any], request: Request, format_name: str) -> Dataset:
    """Named arrays as a dataset. Those under `SAMPLE_KEYS` may be `Samples`, and then stay where they are."""
    origin = request.origin
    arrays = {
        str(key).lower() if str(key).lower() in LAYOUT_KEYS else str(key): _as_array(value, key, origin)
        for key, value in named.items()
    }
    keys = [key for key in SAMPLE_KEYS if key in arrays]
    if len(keys) != 1:
        cause = "both 'waveforms' and 'signal'" if keys else "neither 'waveforms' nor 'signal'"
        raise InputError(f"{origin} holds {cause}. {LAYOUT_ADVICE}")
    samples = arrays.pop(keys[0])
    samples = samples if isinstance(samples, Samples) else InMemory(samples)
    _check_samples(samples, keys[0], origin)

    rate_hz = _scalar(arrays, "rate_hz", origin, positive=True) or request.given_rate()
    scale, full_scale_v, calibrated = _scale(samples.dtype, _scalar(arrays, "full_scale_v", origin, positive=True))
    for unit in (value for key, value in arrays.items() if key.lower() in ("unit", "units") and value.size == 1):
        scale *= float(VOLTS.get(unit_in(str(_text(unit.ravel())[0])), 1)) if samples.dtype.kind == "f" else 1
    scale, full_scale_v = scale * request.attenuation, full_scale_v * request.attenuation
    pretrigger_s = _scalar(arrays, "pretrigger_s", origin, positive=False)
    parametrics = _load_curve(arrays, origin)
    warnings: list[str] = []
    if keys[0] == "signal":
        channels = tuple(range(1, 1 + (samples.shape[1] if len(samples.shape) == 2 else 1)))
        store = ArraySignal(samples, scale, origin)
        recording = Recording(request.name, store, rate_hz, samples.shape[0], channels, full_scale_v=full_scale_v)
        dataset = Dataset(recordings=(recording,))
    else:
        hits = as_hits(take_columns(arrays, samples.shape[0], request, warnings), origin)
        waveforms = Waveforms.in_store(
            ArrayWaveforms(samples, scale, origin),
            hits["hit_id"].to_numpy(),
            address=np.arange(len(hits)),
            n_samples=samples.shape[1],
            rate_hz=rate_hz,
            pretrigger=np.nan if pretrigger_s is None else round(pretrigger_s * rate_hz),
            full_scale_v=full_scale_v,
        )
        dataset = Dataset(hits=hits, waveforms=waveforms)

    details = {"Array": f"{keys[0]}, {' x '.join(f'{size:,}' for size in samples.shape)}, {samples.dtype.name}"}
    details |= {key: str(_text(value.ravel())[0]) for key, value in arrays.items() if value.size == 1}
    if unused := [repr(key) for key, value in arrays.items() if value.size != 1]:
        warnings.append(f"In {request.shown()}, {', '.join(unused)} did not have one value a hit and went unused.")
    source = Source(request.name, format_name, request.files, calibrated, details)
    return replace(dataset, parametrics=parametrics, sources=(source,), warnings=tuple(warnings))


def _as_array(value: Any, key: str, origin: str) -> Any:
    try:
        return value if isinstance(value, Samples) else np.asarray(value)
    except ValueError:
        raise InputError(f"{origin}: the rows of {key!r} differ in length. Give them all one length.") from None


def _check_samples(samples: Samples, key: str, origin: str) -> None:
    shape = samples.shape
    if samples.dtype.kind not in "iuf":
        raise InputError(f"{origin} holds {samples.dtype.name} values, not real numbers. {LAYOUT_ADVICE}")
    if len(shape) not in ((1, 2) if key == "signal" else (2,)):
        raise InputError(f"{origin} holds an array of the shape {shape}, which does not fit. {LAYOUT_ADVICE}")
    if 0 in (shape if key == "signal" else shape[1:]):
        raise InputError(f"{origin} holds no samples. Export it again.")
    if key == "signal" and len(shape) == 2 and shape[1] > shape[0]:
        raise InputError(
            f"{origin}: 'signal' has {shape[1]:,} channels of {shape[0]:,} samples. "
            "Transpose it to samples x channels, or name it 'waveforms' if its rows are hits."
        )


def _scalar(arrays: dict[str, np.ndarray], key: str, origin: str, *, positive: bool) -> float | None:
    if key not in arrays:
        return None
    values = arrays.pop(key).ravel()
    single = values.dtype.kind in "iuf" and values.size and (values == values[0]).all()
    if not single or not (0 if positive else -1e12) < float(values[0]) < 1e12:
        kind = "positive number" if positive else "number"
        raise InputError(f"{origin}: {key!r} must be one {kind}. Correct it and save the data again.")
    return float(values[0])


def _scale(dtype: np.dtype, full_scale_v: float | None) -> tuple[float, float, bool]:
    """Volts for a stored 1, the full scale, and whether those are really volts."""
    if dtype.kind == "f":
        return 1.0, full_scale_v or np.nan, True
    # Wider or unsigned integers say nothing of the converter's range.
    if dtype.kind == "u" or dtype.itemsize > 2:
        return 1.0, np.nan, False
    counts = 2.0 ** (8 * dtype.itemsize - 1)
    return (full_scale_v / counts, full_scale_v, True) if full_scale_v else (1.0, counts, False)


def _load_curve(arrays: dict[str, np.ndarray], origin: str) -> pd.DataFrame | None:
    times, loads = arrays.pop("load_time_s", None), arrays.pop("load_curve_n", None)
    if times is None and loads is None:
        return None
    if times is None or loads is None or times.size != loads.size or {times.dtype.kind, loads.dtype.kind} - {*"iuf"}:
        raise InputError(
            f"{origin}: 'load_time_s' and 'load_curve_n' must be numbers, equally many. Give both or neither."
        )
    curve = pd.DataFrame({"time_s": times.ravel().astype(float), "load_n": loads.ravel().astype(float)})
    return curve.loc[np.isfinite(curve.to_numpy()).all(axis=1)]


def take_columns(arrays: dict[str, np.ndarray], count: int, request: Request, warnings: list[str]) -> pd.DataFrame:
    """Move the arrays with one value a hit into a table."""
    columns = {}
    for key, values in list(arrays.items()):
        if values.size != count or count not in values.shape or values.dtype.kind in "Vc":
            continue
        name = key
        while name in RESERVED or (name != key and (name in arrays or name in columns)):
            name = f"user_{name}"
        if name != key:
            warnings.append(f"In {request.shown()}, {key!r} became the column {name!r}: tincry uses that name.")
        values = _text(arrays.pop(key).ravel())
        columns[name] = values.astype(values.dtype.newbyteorder("=")) if values.dtype.kind in "iuf" else values
    return pd.DataFrame(columns, index=pd.RangeIndex(count))


def _text(values: np.ndarray) -> np.ndarray:
    return np.strings.decode(values, "utf-8", "replace") if values.dtype.kind == "S" else values
