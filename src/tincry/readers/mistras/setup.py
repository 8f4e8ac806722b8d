"""The set-up of a Mistras .DTA file, and the layout that it gives to hits and parametrics."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

TICKS_PER_S = 4e6
PARTIAL_POWERS = 22


class Feature(NamedTuple):
    # None for a feature that is stepped over.
    column: str | None
    storage: str
    factor: float = 1.0


FEATURES = {
    1: Feature("rise_time_s", "<u2", 1e-6),
    2: Feature("counts_to_peak", "<u2"),
    3: Feature("counts", "<u2"),
    4: Feature("mistras_energy", "<u2"),
    5: Feature("duration_s", "<u4", 1e-6),
    6: Feature("amplitude_db", "u1"),
    7: Feature("noise_rms_v", "u1", 1 / 20),
    8: Feature("asl_db", "u1"),
    9: Feature(None, "u1"),  # Gain
    10: Feature("threshold_db", "u1"),
    11: Feature(None, "u1"),  # Preamplifier current
    12: Feature(None, "<u4"),  # Lost hits
    13: Feature("average_frequency_hz", "<u2", 1e3),
    17: Feature("noise_rms_v", "<u2", 1 / 5000),
    18: Feature("reverberation_frequency_hz", "<u2", 1e3),
    19: Feature("initiation_frequency_hz", "<u2", 1e3),
    20: Feature("signal_strength_vs", "<u4", 3.05e-12),
    21: Feature("energy_aj", "<f4", 9.31e-4),
    23: Feature("centroid_frequency_hz", "<u2", 1e3),
    24: Feature("peak_frequency_hz", "<u2", 1e3),
    27: Feature("amplitude_db", "<u2", 0.1),
    28: Feature("asl_db", "<u2", 0.1),
    31: Feature(None, "<f4"),  # Meaning unknown
}


class Recorder(NamedTuple):
    """How a channel's waveforms are sampled."""

    rate_hz: float
    pretrigger: int
    range_v: float


@dataclass
class Setup:
    features: tuple[int, ...] | None = None
    bands: int = 0
    inputs_at_hit: int = 0
    inputs_by_time: int = 0
    input_signed: bool = True
    input_step_v: float = 10 / 2**15
    # By channel, where 0 stands for all.
    preamplifier_db: dict[int, float] = field(default_factory=dict)
    amplifier_db: dict[int, float] = field(default_factory=dict)
    threshold_db: dict[int, float] = field(default_factory=dict)
    recorders: dict[int, Recorder] = field(default_factory=dict)

    def update(self, parts: list[bytes]) -> None:
        """One that is too short for its kind raises `IndexError` or `struct.error`."""
        for part in parts:
            match part[0]:
                case 5:
                    self.features = struct.unpack_from(f"{part[1]}B", part, 2)
                    self.inputs_at_hit = _count_after_features(part)
                case 6:
                    self.inputs_by_time = _count_after_features(part)
                case 20:
                    _set(self.preamplifier_db, part[1], part[2])
                case 22:
                    # A floating threshold is no fixed level.
                    _set(self.threshold_db, part[1], np.nan if part[2] & 0x80 else part[2])
                case 23:
                    _set(self.amplifier_db, part[1], part[2])
                case 109:
                    (self.bands,) = struct.unpack_from("<H", part, 2)
                case 151 if len(part) > 5 and 0 < part[3] <= 16 and part[4]:
                    self.input_signed = bool(part[5])
                    self.input_step_v = part[4] / 2 ** (part[3] - self.input_signed)
                case 173 if part[1:2] == b"\x2a":
                    channel, khz, delay, volts = struct.unpack_from("<B4xH4xhH", part, 9)
                    if khz:
                        self.recorders[channel] = Recorder(khz * 1e3, -delay, volts or 10)

    def gain_db(self, channel: int) -> float:
        """NaN where the preamplifier is not stated."""
        return for_channel(self.preamplifier_db, channel) + for_channel(self.amplifier_db, channel, 0)

    @property
    def unknown_features(self) -> list[int]:
        return [each for each in self.features or () if each not in FEATURES and each != PARTIAL_POWERS]

    def hit_columns(self, messages: np.ndarray) -> dict[str, np.ndarray] | None:
        """The values in hit messages of one length, a row of bytes each. None if they are too short."""
        layout = list(self._layout(self.bands))
        if not self.bands and PARTIAL_POWERS in (self.features or ()) and not self.unknown_features:
            # Without a stated number of bands, they take what the other features leave.
            left = messages.shape[1] - 8 - 3 * self.inputs_at_hit - _bytes_of(layout)
            layout = list(self._layout(max(left, 0)))
        spare = messages.shape[1] - 8 - _bytes_of(layout)
        if spare < 0:
            return None
        # An unlisted feature has an unknown width. What follows the last one is found from the end.
        unknown = [at for at, each in enumerate(layout) if each is None]
        spare = max(spare - 3 * self.inputs_at_hit, 0)
        columns = {"ticks": ticks_at(messages, 1), "channel": messages[:, 7].astype(np.int64)}
        position = 8
        for at, feature in enumerate(layout):
            if feature is None:
                position += spare if at == unknown[-1] else 0
                continue
            if feature.column and not (unknown and unknown[0] < at < unknown[-1]):
                columns[feature.column] = _values_at(messages, position, feature.storage) * feature.factor
            position += np.dtype(feature.storage).itemsize
        if "noise_rms_v" in columns:
            # Unlike the other features, RMS is stored as it is after the preamplifier.
            gains = np.array([self.gain_db(channel) for channel in range(256)], float)
            columns["noise_rms_v"] /= 10 ** (gains[columns["channel"]] / 20)
        if "threshold_db" not in columns and self.threshold_db:
            levels = np.array([for_channel(self.threshold_db, channel) for channel in range(256)], float)
            columns["threshold_db"] = levels[columns["channel"]]
        return columns | self.input_columns(messages, position, self.inputs_at_hit)

    def _layout(self, bands: int) -> Iterator[Feature | None]:
        for each in self.features or ():
            if each == PARTIAL_POWERS and (bands or not self.unknown_features):
                numbers = range(1, min(bands, 256) + 1)
                yield from (Feature(f"stored_partial_power_{band}", "u1", 0.01) for band in numbers)
            else:
                yield FEATURES.get(each)

    def input_columns(self, messages: np.ndarray, start: int, count: int) -> dict[str, np.ndarray]:
        """Parametric inputs in volts. Each is stored as its number and 16 bits."""
        columns: dict[str, np.ndarray] = {}
        for position in range(start, min(start + 3 * count, messages.shape[1] - 2), 3):
            volts = _values_at(messages, position + 1, "<i2" if self.input_signed else "<u2") * self.input_step_v
            numbers = messages[:, position]
            usual = np.bincount(numbers).argmax()
            columns[f"para{usual}_v"] = np.where(numbers == usual, volts, np.nan)
        return columns


def _bytes_of(layout: list[Feature | None]) -> int:
    return sum(np.dtype(each.storage).itemsize for each in layout if each)


def _set(values: dict[int, float], channel: int, value: float) -> None:
    if not channel:
        values.clear()
    values[channel] = value


def for_channel(values: dict[int, float], channel: int, otherwise: float = np.nan) -> float:
    return values.get(channel, values.get(0, otherwise))


def framed(data: bytes, position: int = 0) -> Iterator[bytes]:
    """The messages in `data`, each of which follows its 16-bit length. The last may be incomplete."""
    while position + 2 < len(data):
        length = int.from_bytes(data[position : position + 2], "little")
        if length:
            yield data[position + 2 : position + 2 + length]
        position += 2 + length


def _count_after_features(part: bytes) -> int:
    return int.from_bytes(part[2 + part[1] : 3 + part[1]])


def _values_at(messages: np.ndarray, position: int, storage: str) -> np.ndarray:
    field_bytes = np.ascontiguousarray(messages[:, position : position + np.dtype(storage).itemsize])
    with np.errstate(invalid="ignore"):
        values = field_bytes.view(storage)[:, 0].astype(float)
    return np.where(np.isfinite(values), values, np.nan)


def ticks_at(messages: np.ndarray, position: int) -> np.ndarray:
    """48-bit times, kept as integers so that hits and waveforms join exactly."""
    return messages[:, position : position + 6] @ 256 ** np.arange(6, dtype=np.int64)
