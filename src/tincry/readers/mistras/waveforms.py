"""Mistras waveforms: pairing with hits, and a scale that agrees with the instrument's own values."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from tincry.core.data import Waveforms
from tincry.core.words import counted
from tincry.readers.byte_ranges import Plain
from tincry.readers.format import Request

FULL_SCALE_COUNTS = 2**15
MOST_CHECKED = 200
# Stored amplitudes are whole decibels, measured at another rate than the waveform's.
TOLERANCE_DB = 2.0
# Energy is the integral of v^2 over 10 kilohms, in aJ; that of shorter hits depends too much on their edges.
AJ_PER_V2_S = 1e14
SHORTEST_FOR_ENERGY_S = 40e-6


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


def pair_waveforms(hits: pd.DataFrame, records: pd.DataFrame, request: Request) -> Paired:
    """Give hits their waveforms. `hits` is indexed by `hit_id`."""
    warnings = []
    paired = _join(hits, records) if len(hits) and len(records) else records.iloc[:0]
    if unpaired := len(records) - len(paired):
        warnings.append(f"{request.shown()} has {counted(unpaired, 'waveform')} without a hit, left out.")
    if paired.empty:
        return Paired(None, True, {}, warnings + request.gain_not_used("it holds no waveforms of hits"))
    if paired["rate_hz"].isna().any():
        paired["rate_hz"] = paired["rate_hz"].fillna(request.given_rate())

    stated = paired["gain_db"].notna()
    given = request.settings.gain_db
    gains = sorted(paired["gain_db"].dropna().unique())
    details = {"Gain": " and ".join(f"{gain:g}" for gain in gains) + " dB"} if gains else {}
    if stated.all() and gains != [given]:
        warnings += request.gain_not_used(f"it states {details['Gain']}")
    paired["gain_db"] = paired["gain_db"].fillna(0 if given == "auto" else given)

    calibrated = True
    # A stated gain is off by the same for a whole instrument; one that is not stated can differ by channel.
    for channel, rows in paired.groupby(paired["channel"].mask(stated, -1)):
        excess_db = _excess_db(rows, hits)
        if excess_db:
            paired.loc[rows.index, "gain_db"] += excess_db
            warnings.append(_rescaled(request.shown(), channel, excess_db))
        elif excess_db is None and channel >= 0 and given == "auto":
            calibrated = False
            warnings.append(f"{request.shown()} states no gain for channel {channel}; give it with --gain.")
        if channel < 0:
            outcome = f"corrected by {-excess_db:+g} dB" if excess_db else "agrees with the stored amplitudes"
            details["Waveform scale"] = "could not be checked" if excess_db is None else outcome
    return Paired(_waveforms(paired), calibrated, details, warnings)


def _rescaled(shown: str, channel: int, excess_db: float) -> str:
    cause = "at the gain that it states" if channel < 0 else f"on channel {channel}, whose gain it does not state"
    return (
        f"The waveforms in {shown} were {10 ** (excess_db / 20):,.1f} times as large as its stored peaks "
        f"{cause}; they were rescaled by {-excess_db:+g} dB to agree."
    )


def _join(hits: pd.DataFrame, records: pd.DataFrame) -> pd.DataFrame:
    keys = ["ticks", "channel", "pulser"]
    # A clock that was reset can show the same time twice.
    left, right = (table.assign(turn=table.groupby(keys).cumcount()) for table in (hits[keys], records))
    return left.reset_index(names="hit_id").merge(right, on=[*keys, "turn"]).set_index("hit_id")


def _waveforms(paired: pd.DataFrame) -> Waveforms:
    index = paired.assign(full_scale_v=paired["range_v"] / 10 ** (paired["gain_db"] / 20))
    groups = index.groupby(["file", "full_scale_v"])
    stores = tuple(DtaWaveforms(Path(file), volts / FULL_SCALE_COUNTS) for file, volts in groups.size().index)
    columns = ["store", "address", "n_samples", "rate_hz", "pretrigger", "full_scale_v", "offset_v"]
    return Waveforms(index.assign(store=groups.ngroup(), offset_v=np.nan)[columns], stores)


def _excess_db(paired: pd.DataFrame, hits: pd.DataFrame) -> float | None:
    """Whole decibels by which the waveforms exceed the stored values: 0 if they agree, None if unknown."""
    names = ["amplitude_db", "rise_time_s", "duration_s", "energy_aj"]
    stored = hits.loc[paired.index].reindex(columns=names)
    held_s = (paired["n_samples"] - paired["pretrigger"]) / paired["rate_hz"]
    stored["whole"] = stored["duration_s"] <= held_s
    comparable = (stored["amplitude_db"] > 0) & (paired["pretrigger"] >= 0)
    # A waveform that ends before its hit does still serves if it holds the peak.
    samples = [stored[comparable & usable] for usable in (stored["whole"], stored["rise_time_s"] < held_s)]
    samples = [each.iloc[:: len(each) // MOST_CHECKED + 1] for each in samples]
    whole, peaked = (_differences_db(_waveforms(paired.loc[each.index]), each) for each in samples)
    # A clipped waveform can show that the scale is too large, but not that it is too small.
    too_large = peaked[peaked["peak"] > TOLERANCE_DB]
    for differences in (whole[whole["clipped"] == 0], peaked[peaked["clipped"] == 0], too_large):
        if len(differences):
            excess, finer = differences["peak"].median(), differences["energy"].dropna()
            if abs(excess) <= TOLERANCE_DB:
                return 0
            if len(finer) and abs(finer.median() - excess) <= TOLERANCE_DB:
                return round(finer.median())
            # Stored amplitudes are rounded down.
            return round(excess - 0.5)
    return None


def _differences_db(waveforms: Waveforms, stored: pd.DataFrame) -> pd.DataFrame:
    """Each waveform over its stored values, by peak and by energy."""
    rows = []
    for signal, hit in zip(waveforms.read(), stored.join(waveforms.index).to_dict("records"), strict=True):
        start = int(hit["pretrigger"])
        stop = start + round(hit["duration_s"] * hit["rate_hz"]) + 1 if hit["whole"] else len(signal)
        volts = signal[start:stop].astype(float)
        if not (peak := np.abs(volts).max(initial=0)):
            continue
        clipped, by_energy = peak > 0.95 * hit["full_scale_v"], np.nan
        if hit["whole"] and not clipped and hit["duration_s"] > SHORTEST_FOR_ENERGY_S and hit["energy_aj"] > 0:
            by_energy = 10 * np.log10(volts @ volts / hit["rate_hz"] * AJ_PER_V2_S / hit["energy_aj"])
        rows.append((20 * np.log10(peak / 1e-6) - hit["amplitude_db"], by_energy, clipped))
    return pd.DataFrame(rows, columns=["peak", "energy", "clipped"], dtype=float)
