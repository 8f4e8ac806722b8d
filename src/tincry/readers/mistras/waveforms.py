"""Mistras waveforms: pairing with hits, and a scale that agrees with the instrument's own values."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from tincry.core.data import Waveforms
from tincry.readers.byte_ranges import Plain
from tincry.readers.format import Request

FULL_SCALE_COUNTS = 2**15
MOST_CHECKED = 200
# Stored amplitudes are whole decibels, measured at another rate than the waveform's.
TOLERANCE_DB = 2.0
# Energy is the integral of v^2 over 10 kilohms, in aJ; that of shorter hits depends too much on their edges.
AJ_PER_V2_S = 1e14
SHORTEST_FOR_ENERGY_S = 40e-6
_COMPARED = ("amplitude_db", "rise_time_s", "duration_s", "energy_aj")


@dataclass(frozen=True)
class DtaWaveforms:
    """Addresses are the positions of 16-bit samples in the file."""

    path: Path
    step_v: float

    def read(self, addresses: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
        with Plain(self.path).open() as read_at:
            return [
                np.frombuffer(read_at(address, 2 * length), "<i2") * np.float32(self.step_v)
                for address, length in zip(addresses.tolist(), lengths.tolist(), strict=True)
            ]


@dataclass(frozen=True)
class Paired:
    waveforms: Waveforms | None
    calibrated: bool
    details: dict[str, str]
    warnings: list[str]


def pair_waveforms(hits: pd.DataFrame, paired: np.ndarray, request: Request, settled: dict[int, float]) -> Paired:
    """Give the hits, indexed by `hit_id`, each its record.

    `settled` gains each correction that enough waveforms have shown, so that it stays as a file grows.
    """
    warnings: list[str] = []
    if not len(paired):
        return Paired(None, True, {}, request.gain_not_used("it holds no waveforms of hits"))
    if (untimed := np.isnan(paired["rate_hz"])).any():
        paired["rate_hz"][untimed] = request.given_rate()

    stated = ~np.isnan(paired["gain_db"])
    given = request.settings.gain_db
    gains = np.unique(paired["gain_db"][stated]).tolist()
    details = {"Gain": " and ".join(f"{gain:g}" for gain in gains) + " dB"} if gains else {}
    if stated.all() and gains != [given]:
        warnings += request.gain_not_used(f"it states {details['Gain']}")
    paired["gain_db"][~stated] = 0 if given == "auto" else given

    calibrated, stored = True, _stored_values(hits)
    # A stated gain is off by the same for a whole instrument; one that is not stated can differ by channel.
    groups = np.where(stated, -1, paired["channel"])
    for channel in np.unique(groups).tolist():
        rows = groups == channel
        excess_db = settled[channel] if channel in settled else _excess_db(paired[rows], stored[rows], request.files)
        if excess_db is not None and rows.sum() >= MOST_CHECKED:
            settled[channel] = excess_db
        if excess_db:
            paired["gain_db"][rows] += excess_db
            warnings.append(_rescaled(request.shown(), channel, excess_db))
        elif excess_db is None and channel >= 0 and given == "auto":
            calibrated = False
            warnings.append(f"{request.shown()} states no gain for channel {channel}; give it with --gain.")
        if channel < 0:
            outcome = f"corrected by {-excess_db:+g} dB" if excess_db else "agrees with the stored amplitudes"
            details["Waveform scale"] = "could not be checked" if excess_db is None else outcome
    return Paired(_waveforms(paired, hits.index.to_numpy(), request.files), calibrated, details, warnings)


def _rescaled(shown: str, channel: int, excess_db: float) -> str:
    cause = "at the gain that it states" if channel < 0 else f"on channel {channel}, whose gain it does not state"
    return (
        f"The waveforms in {shown} were {10 ** (excess_db / 20):,.1f} times as large as its stored peaks "
        f"{cause}; they were rescaled by {-excess_db:+g} dB to agree."
    )


def join_waveforms(hits: pd.DataFrame, records: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the hits that have a record, rising, and those of their records."""
    if not (len(hits) and len(records)):
        return np.empty(0, int), np.empty(0, int)
    own, recorded = (
        np.asarray(table["ticks"]) << 9 | np.asarray(table["channel"]) << 1 | np.asarray(table["pulser"])
        for table in (hits, records)
    )
    own_order, order = np.argsort(own, kind="stable"), np.argsort(recorded, kind="stable")
    own, recorded = own[own_order], recorded[order]
    # A clock that was reset can show the same time twice, and then they pair off in turn.
    places = recorded.searchsorted(own) + np.arange(len(own)) - own.searchsorted(own)
    has_record = places < recorded.searchsorted(own, "right")
    hit_ids, chosen = own_order[has_record], order[places[has_record]]
    return np.sort(hit_ids), chosen[np.argsort(hit_ids)]


def _stored_values(hits: pd.DataFrame) -> np.ndarray:
    stored = np.empty(len(hits), [(name, float) for name in _COMPARED])
    for name in _COMPARED:
        stored[name] = hits.get(name, np.nan)
    return stored


def _full_scale_v(records: np.ndarray) -> np.ndarray:
    return records["range_v"] / 10 ** (records["gain_db"] / 20)


def _waveforms(paired: np.ndarray, hit_ids: np.ndarray, files: Sequence[Path]) -> Waveforms:
    """With a store for each file and scale."""
    scales, scale = np.unique(_full_scale_v(paired), return_inverse=True)
    kinds, store = np.unique(paired["part"] * len(scales) + scale, return_inverse=True)
    pairs = zip(*np.divmod(kinds, len(scales)), strict=True)
    stores = tuple(DtaWaveforms(files[part], float(scales[at]) / FULL_SCALE_COUNTS) for part, at in pairs)
    columns = {name: paired[name] for name in ("address", "n_samples", "rate_hz", "pretrigger")}
    index = {"store": store, **columns, "full_scale_v": scales[scale], "offset_v": np.nan}
    return Waveforms(pd.DataFrame(index, pd.Index(hit_ids, name="hit_id")), stores)


def _held_s(records: np.ndarray) -> np.ndarray:
    return (records["n_samples"] - records["pretrigger"]) / records["rate_hz"]


def _excess_db(paired: np.ndarray, stored: np.ndarray, files: Sequence[Path]) -> float | None:
    """Whole decibels by which the waveforms exceed the stored values: 0 if they agree, None if unknown."""
    comparable = (stored["amplitude_db"] > 0) & (paired["pretrigger"] >= 0)

    def differences_among(usable: np.ndarray) -> np.ndarray:
        rows = np.flatnonzero(comparable & usable)
        rows = rows[:: len(rows) // MOST_CHECKED + 1]
        return _differences_db(paired[rows], stored[rows], files)

    whole = differences_among(stored["duration_s"] <= _held_s(paired))
    if not len(differences := whole[~whole["clipped"]]):
        # A waveform that ends before its hit does still serves if it holds the peak.
        peaked = differences_among(stored["rise_time_s"] < _held_s(paired))
        # A clipped waveform can show that the scale is too large, but not that it is too small.
        differences = peaked[peaked["peak"] > TOLERANCE_DB if peaked["clipped"].all() else ~peaked["clipped"]]
    if not len(differences):
        return None
    excess, finer = np.median(differences["peak"]), differences["energy"][~np.isnan(differences["energy"])]
    if abs(excess) <= TOLERANCE_DB:
        return 0
    if len(finer) and abs(np.median(finer) - excess) <= TOLERANCE_DB:
        return round(np.median(finer))
    # Stored amplitudes are rounded down.
    return round(excess - 0.5)


def _differences_db(paired: np.ndarray, stored: np.ndarray, files: Sequence[Path]) -> np.ndarray:
    """Each waveform over its stored values, by peak and by energy."""
    rows = []
    signals = _waveforms(paired, np.arange(len(paired)), files).read() if len(paired) else []
    for signal, record, hit in zip(signals, paired, stored, strict=True):
        start, is_whole = int(record["pretrigger"]), hit["duration_s"] <= _held_s(record)
        stop = start + round(hit["duration_s"] * record["rate_hz"]) + 1 if is_whole else len(signal)
        volts = signal[start:stop].astype(float)
        if not (peak := np.abs(volts).max(initial=0)):
            continue
        clipped, by_energy = peak > 0.95 * _full_scale_v(record), np.nan
        if is_whole and not clipped and hit["duration_s"] > SHORTEST_FOR_ENERGY_S and hit["energy_aj"] > 0:
            by_energy = 10 * np.log10(volts @ volts / record["rate_hz"] * AJ_PER_V2_S / hit["energy_aj"])
        rows.append((20 * np.log10(peak / 1e-6) - hit["amplitude_db"], by_energy, clipped))
    return np.array(rows, [("peak", float), ("energy", float), ("clipped", bool)])
