"""Mistras .DTA files, with their continuation files."""

import re
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from tincry.core.columns import floats
from tincry.core.data import Dataset, Source
from tincry.core.words import counted
from tincry.readers.format import Folder, Format, Request, cut_short, damaged
from tincry.readers.growing import Done, Pairing, appended, kept_curves, kept_of
from tincry.readers.mistras.messages import (
    COMMENT,
    CONTINUATION,
    CONTINUATION_HEAD_BYTES,
    DATE,
    PRODUCT,
    SETUP,
    Scan,
    first_messages,
    text_of,
)
from tincry.readers.mistras.setup import TICKS_PER_S, framed
from tincry.readers.mistras.waveforms import join_waveforms, pair_waveforms

TEXT_NAMES = {PRODUCT: "Instrument", COMMENT: "Comment", DATE: "Started"}
PART_NAME = re.compile(r"(.*)__([0-9]+)", re.DOTALL)
# The start date stands among the first messages.
OPENING_MESSAGES = 16


def _recognise(path: Path, head: bytes) -> bool:
    # UTF-16 text that starts with ")" or "*" would pass the test below.
    if head.startswith(b"\xff\xfe"):
        return False
    start = 2 + CONTINUATION_HEAD_BYTES if head[2:3] == bytes([CONTINUATION]) else 0
    for message in islice(framed(head, start), 3):
        if message[0] not in (COMMENT, DATE):
            return message[:2] in (bytes([PRODUCT, 0]), bytes([SETUP, 0]))
    return False


def _opening(path: Path) -> tuple[bool, str | None]:
    """Whether a file continues another, and when its test began."""
    opening = first_messages(path, OPENING_MESSAGES)
    date = next((text_of(message) for message in opening if message[0] == DATE), None)
    return bool(opening) and opening[0][0] == CONTINUATION, date


def _place(path: Path) -> tuple[str, int]:
    """A part's test and number: x.DTA is (x, -1), and x__0.DTA is (x, 0) if it continues a file."""
    match = PART_NAME.fullmatch(path.stem)
    return (match[1], int(match[2])) if match and _opening(path)[0] else (path.stem, -1)


def _parts(path: Path, folder: Folder) -> tuple[Path, ...]:
    """Tests are often saved under one name, so only parts with the same start date are joined."""
    (test, number), date = _place(path), _opening(path)[1]
    parts = {number: path}
    for other in folder.starting_with(f"{test}.") + folder.starting_with(f"{test}__"):
        if date and other.suffix.lower() == path.suffix.lower():
            name, number = _place(other)
            if name.lower() == test.lower() and _opening(other)[1] == date:
                parts.setdefault(number, other)
    return tuple(parts[number] for number in sorted(parts))


class _Test:
    """A `Tail`."""

    def __init__(self) -> None:
        self._scan = Scan()
        self._hits, self._curves, self._records = pd.DataFrame(), pd.DataFrame(), self._scan.waveforms()
        self._excess_db: dict[int, float] = {}
        # An input that is zero throughout was not connected.
        self._connected: set[str] = set()
        # These count what was forgotten too.
        self._hit_count = self._pulses = self._unpaired = 0

    def read(self, request: Request) -> Dataset:
        self._read_on(request)
        scan, hits, curves = self._scan, self._hits, self._curves
        hit_ids, chosen = join_waveforms(hits, self._records)
        paired = pair_waveforms(hits.iloc[hit_ids], self._records[chosen], request, self._excess_db)
        details = {name: scan.texts[kind] for kind, name in TEXT_NAMES.items() if scan.texts.get(kind)} | paired.details
        if self._pulses:
            details["Sensor-test pulses"] = f"{self._pulses:,}"
        warnings = [*_missing_parts(request), *_losses(request, scan, self._hit_count, self._pulses)]
        if unpaired := self._unpaired + len(self._records) - len(chosen):
            warnings.append(f"{request.shown()} has {counted(unpaired, 'waveform')} without a hit, left out.")
        if idle := list({*_inputs_of(hits), *_inputs_of(curves)} - self._connected):
            hits, curves = (table.drop(columns=idle, errors="ignore") for table in (hits, curves))
        hits = hits.assign(hit_id=hits.index)
        if len(hits):
            hits.insert(0, "time_s", hits.pop("ticks") / TICKS_PER_S)
        return Dataset(
            hits=hits,
            waveforms=paired.waveforms,
            parametrics=curves if len(curves.columns) > 2 else None,
            sources=(Source(request.name, FORMAT.name, request.files, paired.calibrated, details),),
            warnings=(*warnings, *paired.warnings),
        )

    def _read_on(self, request: Request) -> None:
        scan = self._scan
        scan.read_on(request.files)
        hits, curves, records = scan.hits(), scan.parametrics(), scan.waveforms()
        scan.clear()
        self._hit_count += len(hits)
        if scan.hit_count and not self._hit_count:
            raise damaged(request.origin, "its hits do not fit its set-up")
        self._pulses += int(hits["pulser"].sum()) if len(hits) else 0
        self._hits, self._curves = appended(self._hits, hits), appended(self._curves, curves)
        self._records = np.concatenate([self._records, records])
        inputs = {name: table[name].to_numpy() for table in (self._hits, self._curves) for name in _inputs_of(table)}
        self._connected |= {name for name, volts in inputs.items() if np.nan_to_num(volts).any()}

    def forget(self, done: Done) -> None:
        channels, records, ticks = (floats(self._hits, name) for name in ("channel", "record", "ticks"))
        paired = join_waveforms(self._hits, self._records)
        kept = kept_of(Pairing(channels, records, self._records["channel"], *paired), done)
        self._hits, self._records = self._hits[kept.hits].reset_index(drop=True), self._records[kept.waveforms]
        self._curves = kept_curves(self._curves, done, ticks[kept.waiting] / TICKS_PER_S)
        self._unpaired += kept.unpaired


def _inputs_of(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if "para" in name]


def _missing_parts(request: Request) -> list[str]:
    if _opening(request.files[0])[0]:
        return [f"{request.shown()} continues a test whose first file is missing, and with it earlier hits."]
    numbers = [_place(path)[1] for path in request.files]
    if missing := numbers[-1] - numbers[0] + 1 - len(numbers):
        return [f"{request.shown()} lacks {counted(missing, 'continuation file')}, and the hits in that gap."]
    return []


def _losses(request: Request, scan: Scan, hits: int, pulses: int) -> list[str]:
    shown = request.shown()
    kept = counted(hits, "hit") if len(request.files) == 1 else "hits"
    warnings = [cut_short(request.shown(path), kept) for path in scan.cut_files]
    if lost := scan.hit_count - hits:
        warnings.append(f"{shown} has {counted(lost, 'damaged hit')}, left out.")
    if unknown := scan.setup.unknown_features:
        between = ", with any stored between them" if len(unknown) > 1 else ""
        warnings.append(
            f"{shown} stores hit features that tincry does not know (ID {', '.join(map(str, unknown))}); "
            f"they were left out{between}."
        )
    if pulses and pulses == hits:
        warnings.append(f"{shown} holds {counted(pulses, 'sensor-test pulse')} and no hits from a specimen.")
    return warnings


FORMAT = Format("Mistras", (".dta",), _recognise, lambda request: _Test().read(request), _parts, tail=_Test)
