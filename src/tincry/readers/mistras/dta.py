"""Mistras .DTA files, with their continuation files."""

import re
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from tincry.core.data import Dataset, Source
from tincry.core.words import counted
from tincry.readers.format import Folder, Format, Request, cut_short, damaged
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
from tincry.readers.mistras.waveforms import pair_waveforms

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


def _read(request: Request) -> Dataset:
    scan = Scan()
    for path in request.files:
        scan.add(path)
    hits, parametrics = scan.hits(), scan.parametrics()
    if scan.hit_count and hits.empty:
        raise damaged(request.origin, "its hits do not fit its set-up")
    paired = pair_waveforms(hits, scan.waveforms(), request)
    pulses = int(hits["pulser"].sum()) if len(hits) else 0
    details = {name: scan.texts[kind] for kind, name in TEXT_NAMES.items() if scan.texts.get(kind)} | paired.details
    if pulses:
        details["Sensor-test pulses"] = f"{pulses:,}"

    # An input that is zero throughout was not connected.
    inputs = {name: table[name].to_numpy() for table in (hits, parametrics) for name in table if "para" in str(name)}
    if idle := [name for name, volts in inputs.items() if not np.nan_to_num(volts).any()]:
        hits, parametrics = (table.drop(columns=idle, errors="ignore") for table in (hits, parametrics))
    if len(hits):
        hits.insert(0, "time_s", hits.pop("ticks") / TICKS_PER_S)
    return Dataset(
        hits=hits.assign(hit_id=hits.index),
        waveforms=paired.waveforms,
        parametrics=parametrics if len(parametrics.columns) > 2 else None,
        sources=(Source(request.name, FORMAT.name, request.files, paired.calibrated, details),),
        warnings=(*_missing_parts(request), *_losses(request, scan, hits, pulses), *paired.warnings),
    )


def _missing_parts(request: Request) -> list[str]:
    if _opening(request.files[0])[0]:
        return [f"{request.shown()} continues a test whose first file is missing, and with it earlier hits."]
    numbers = [_place(path)[1] for path in request.files]
    if missing := numbers[-1] - numbers[0] + 1 - len(numbers):
        return [f"{request.shown()} lacks {counted(missing, 'continuation file')}, and the hits in that gap."]
    return []


def _losses(request: Request, scan: Scan, hits: pd.DataFrame, pulses: int) -> list[str]:
    shown = request.shown()
    kept = counted(len(hits), "hit") if len(request.files) == 1 else "hits"
    warnings = [cut_short(request.shown(path), kept) for path in scan.cut_files]
    if lost := scan.hit_count - len(hits):
        warnings.append(f"{shown} has {counted(lost, 'damaged hit')}, left out.")
    if unknown := scan.setup.unknown_features:
        between = ", with any stored between them" if len(unknown) > 1 else ""
        warnings.append(
            f"{shown} stores hit features that tincry does not know (ID {', '.join(map(str, unknown))}); "
            f"they were left out{between}."
        )
    if pulses and pulses == len(hits):
        warnings.append(f"{shown} holds {counted(pulses, 'sensor-test pulse')} and no hits from a specimen.")
    return warnings


FORMAT = Format("Mistras", (".dta",), _recognise, _read, _parts)
