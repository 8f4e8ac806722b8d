"""AEwin's waveform exports, one file a hit, and their pairing with its hit table."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from tincry.core.columns import first_marked
from tincry.core.data import Dataset, to_db
from tincry.core.errors import InputError
from tincry.core.words import counted
from tincry.readers.format import Folder, Request, cut_short
from tincry.readers.stretches import Scaled, Stretch, as_hits
from tincry.readers.text.columns import NUMBER
from tincry.readers.text.layout import top_of
from tincry.readers.text.signals import TextSignal, read_signal, with_rate

NAME = re.compile(r"(?P<test>.+)_(?P<channel>\d{1,3})_(?P<hit>\d{1,9})_(?P<microseconds>\d{1,15})")
_MOST_BYTES = 2**21
# Names count whole microseconds.
_SAME_TIME_S = 1.5e-6
# Stored amplitudes are whole decibels, and a hit's peak can lie past its record.
_SAME_PEAK_DB, _CHECKED = 2, 200


def is_waveform(path: Path) -> bool:
    if path.stat().st_size > _MOST_BYTES or (top := top_of(path)) is None:
        return False
    if top.fact("hitnumber"):
        return True
    # A name may end in a year, and a hit comes later than 10 ms.
    named = NAME.fullmatch(path.stem)
    if not named or top.above or len(named["microseconds"]) <= 4:
        return False
    # Eight digits may be a date too. AEwin's records come in multiples of 1,024 samples.
    is_date = re.fullmatch(r"20[0-9]{2}(0[1-9]|1[0-2])[0-3][0-9]", named["microseconds"])
    return not is_date or len(path.read_bytes().splitlines()) % 1024 == 0


def waveforms_of(test: str, folder: Folder) -> list[Path]:
    named = {path: NAME.fullmatch(path.stem) for path in folder.starting_with(test + "_")}
    own = {path: each for path, each in named.items() if each and len(each["test"]) == len(test)}
    own = {path: each for path, each in own.items() if path.suffix.lower() in (".txt", ".csv")}
    return sorted(own, key=lambda path: [int(own[path][key]) for key in ("microseconds", "channel", "hit")])


def read_waveforms(paths: Sequence[Path], request: Request, table: Dataset | None) -> tuple[Dataset, bool]:
    """The hits, which are those of `table` if there is one, and whether the waveforms are volts at the sensor."""
    signals = [read_signal(path, request) for path in paths]
    stretches = [with_rate(each.stretches[0], replace(request, files=(each.top.path,))) for each in signals]
    keys = pd.DataFrame([_identity(*each) for each in zip(paths, signals, strict=True)])
    if (twice := keys.duplicated(["channel", "record"])).any():
        raise InputError(
            f"{paths[first_marked(twice)]} has the channel and hit number of another file. Move one of them away."
        )
    # A column of times counts from the trigger.
    pretrigger = np.array([round(-each.start_s * each.rate_hz) if each.start_s < 0 else np.nan for each in stretches])
    warnings = [
        cut_short(request.shown(path), counted(stretch.n_samples, "sample"))
        for path, signal, stretch in zip(paths, signals, stretches, strict=True)
        if signal.is_cut or stretch.n_samples < np.nan_to_num(_number(signal, "numberofdatapointsperwaveform"))
    ]
    calibrated = signals[0].gain_db is not None or request.settings.gain_db != "auto"
    if table is None:
        return replace(
            as_hits(keys.dropna(axis=1), stretches, pretrigger=pretrigger), warnings=tuple(warnings)
        ), calibrated
    hits, rows = _paired(table.hits, keys, request)
    kept = np.flatnonzero(rows >= 0)
    if len(kept) < len(rows):
        warnings.append(
            f"{request.shown()} has no row for {counted(len(rows) - len(kept), 'waveform file')}, left out."
        )
    stretches = [stretches[at] for at in kept]
    if "amplitude_db" in hits:
        gain_db = _gain_against(hits["amplitude_db"].to_numpy()[rows[kept]], stretches, request)
        if not calibrated:
            stretches, calibrated = [_attenuated(each, gain_db) for each in stretches], True
            warnings.append(f"The waveforms of {request.shown()} state no gain; its amplitudes show {gain_db} dB.")
        elif abs(gain_db) > _SAME_PEAK_DB:
            warnings.append(f"The waveforms of {request.shown()} are {gain_db:+} dB off its amplitudes. Check --gain.")
    return replace(as_hits(hits, stretches, rows[kept], pretrigger[kept]), warnings=tuple(warnings)), calibrated


def _number(signal: TextSignal, key: str) -> float:
    written = signal.top.fact(key).replace(",", ".")
    return float(written) if NUMBER.fullmatch(written) and abs(float(written)) < 1e12 else np.nan


def _identity(path: Path, signal: TextSignal) -> dict[str, float]:
    named = NAME.fullmatch(path.stem)
    by_name = [int(named["channel"]), int(named["hit"]), int(named["microseconds"]) / 1e6] if named else [1, 1, np.nan]
    stated = [_number(signal, key) for key in ("channelnumber", "hitnumber", "timeoftest")]
    channel, record, time_s = (other if math.isnan(own) else own for own, other in zip(stated, by_name, strict=True))
    return {"channel": int(channel), "record": int(record), "time_s": time_s}


def _paired(hits: pd.DataFrame, keys: pd.DataFrame, request: Request) -> tuple[pd.DataFrame, np.ndarray]:
    """The hits with what the files add, and each file's row in them, or -1."""
    several = hits["channel"].nunique() > 1
    if "time_s" in hits:
        timed = hits[["time_s", "channel"]].assign(row=np.arange(len(hits))).dropna().sort_values("time_s")
        by = "channel" if several or keys["channel"].isin(hits["channel"]).any() else None
        ordered = keys.sort_values("time_s")
        found = pd.merge_asof(ordered, timed, "time_s", by=by, direction="nearest", tolerance=cast(int, _SAME_TIME_S))[
            "row"
        ]
        rows = found.mask(found.duplicated()).fillna(-1).set_axis(ordered.index).sort_index().to_numpy(int)
        if (rows >= 0).any():
            return hits, rows
    elif len(hits) == len(keys) and (not several or sorted(hits["channel"]) == sorted(keys["channel"])):
        rows = np.arange(len(hits))
        if several:
            rows[np.argsort(keys["channel"].to_numpy(), kind="stable")] = np.argsort(
                hits["channel"].to_numpy(), kind="stable"
            )
        return hits.assign(**keys[["channel", "time_s"]].set_axis(rows)), rows
    cause = "none has the time of a row" if "time_s" in hits else f"it has {len(hits):,} rows and no times"
    raise _unpaired(request, len(keys), cause)


def _unpaired(request: Request, count: int, cause: str) -> InputError:
    return InputError(
        f"{request.origin} cannot be paired with the {counted(count, 'waveform file')} of its name: {cause}. "
        "Export both again, the table with time and channel, or move them apart."
    )


def _gain_against(amplitudes_db: np.ndarray, stretches: list[Stretch], request: Request) -> int:
    """By how much the waveforms' peaks exceed the stored ones. If that varies, they are not these hits' waveforms."""
    checked = np.linspace(0, len(stretches) - 1, min(len(stretches), _CHECKED)).astype(int)
    peaks = [np.abs(stretches[at].store.read(stretches[at].column, 0, stretches[at].n_samples)).max() for at in checked]
    excess = to_db(np.maximum(peaks, 1e-30)) - amplitudes_db[checked]
    excess = excess[np.isfinite(excess)]
    if len(excess) and np.median(np.abs(excess - np.median(excess))) > _SAME_PEAK_DB:
        raise _unpaired(request, len(stretches), "their peaks do not follow its amplitudes")
    # Preamplifiers have even gains, and AEwin's rounding moves the median by up to a decibel.
    return 2 * round(np.median(excess) / 2) if len(excess) else 0


def _attenuated(stretch: Stretch, gain_db: float) -> Stretch:
    return replace(stretch, store=Scaled(stretch.store, 10 ** (-gain_db / 20)))
