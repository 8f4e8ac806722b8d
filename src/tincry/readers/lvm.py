"""LabVIEW's text measurement files (.lvm): a file header, then segments that each may have a header."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import numpy as np

from tincry.data import Dataset
from tincry.readers.arrays import ArraySignal
from tincry.readers.daq import DaqChannel, from_channels
from tincry.readers.format import Format, Request, damaged
from tincry.readers.stretches import Stretch
from tincry.readers.text import head_of, separator_of, split
from tincry.readers.text_columns import NUMBER, Layout, TextColumns, is_blank, narrowed
from tincry.readers.text_layout import offset_of
from tincry.readers.timing import even_times, last_digit, rate_from

_SEGMENT = re.compile(rb'[\r\n]"?Channels"?[\t,;]')
_BLOCK_BYTES, _HEADER_BYTES = 2**22, 2**14


def _recognise(path: Path, head: bytes) -> bool:
    return any(line.lstrip('"').startswith("LabVIEW Measurement") for line in head_of(path).lines[:5])


def _segment_starts(path: Path, unit: str) -> Iterator[int]:
    step = np.dtype(unit).itemsize
    with path.open("rb") as file:
        for offset in range(0, path.stat().st_size, _BLOCK_BYTES):
            file.seek(offset)
            found = _SEGMENT.finditer(narrowed(file.read(_BLOCK_BYTES + 32), unit))
            yield from (offset + (each.start() + 1) * step for each in found if each.start() * step < _BLOCK_BYTES)


def _read(request: Request) -> Dataset:
    path = request.files[0]
    starts = list(_segment_starts(path, head_of(path).unit))
    channels: list[DaqChannel] = []
    is_cut = False
    for start, stop in zip(starts, [*starts[1:], path.stat().st_size], strict=False):
        found, is_cut = _segment(request, start, stop)
        if is_cut and stop in starts:
            raise damaged(path, "one of its segments is incomplete")
        channels += found
    if not channels:
        raise damaged(path, "it has no segment with samples")
    return from_channels(request, FORMAT.name, channels, is_cut)


def _segment(request: Request, start: int, stop: int) -> tuple[list[DaqChannel], bool]:
    """Its channels, and whether it is cut short."""
    path = request.files[0]
    head = head_of(path, start, min(_HEADER_BYTES, stop - start + 2))
    separator = separator_of(head.lines[0].strip()) if head.lines else ","
    rows = [split(line, separator) or [""] for line in head.lines]
    at = next((at for at, cells in enumerate(rows) if cells[0] == "X_Value"), len(rows))
    first = next((line for line in range(at + 1, len(rows)) if not is_blank(head.lines[line])), None)
    if first is None:
        return [], at == len(rows)
    names, header = rows[at], {cells[0]: cells for cells in rows[:at]}
    used = tuple(place for place, cell in enumerate(rows[first][: len(names)]) if cell and names[place] != "Comment")
    if not used:
        return [], True
    decimal = "," if any("," in rows[first][place] for place in used) else "."
    layout = Layout(
        path, head.unit, offset_of(path, head, first, start), separator, decimal, len(rows[first]), used, True
    )
    columns, channels, time = TextColumns.indexed(layout, stop), [], None
    for column, place in enumerate(used):
        if names[place] == "X_Value":
            time = column
            continue
        facts = {key: cells[place] for key, cells in header.items() if place < len(cells)}
        start_s, rate_hz = _clock(facts, columns, time)
        stretch = Stretch(ArraySignal(columns, 1, str(path)), column, columns.shape[0], rate_hz, start_s=start_s)
        channels.append(DaqChannel(names[place], facts.get("Y_Unit_Label", ""), stretch, _moment(facts)))
    return channels, columns.is_cut


def _clock(facts: dict[str, str], columns: TextColumns, time: int | None) -> tuple[float, float]:
    """`Delta_X` is printed with six decimals by default, too few above a few kilohertz. The X column may do better."""
    delta, origin = (facts.get(key, "").replace(",", ".") for key in ("Delta_X", "X0"))
    rate_hz = rate_from(float(delta), last_digit(delta) / 2) if NUMBER.fullmatch(delta) else None
    start_s = float(origin) if NUMBER.fullmatch(origin) and abs(float(origin)) < 1e12 else None
    if time is not None:
        first, step, doubt = even_times(columns, time)
        rate_hz, start_s = rate_hz or rate_from(step, doubt), first if start_s is None else start_s
    return start_s or 0.0, rate_hz or np.nan


def _moment(facts: dict[str, str]) -> np.datetime64 | None:
    """Of the segment's first sample."""
    whole, _, fraction = facts.get("Time", "").replace(",", ".").partition(".")
    try:
        moment = datetime.strptime(f"{facts.get('Date')} {whole}", "%Y/%m/%d %H:%M:%S")
        return np.datetime64(moment, "ns") + np.timedelta64(round(float(f"0.{fraction}") * 1e9), "ns")
    except (ValueError, OverflowError):
        return None


FORMAT = Format("LabVIEW .lvm", (".lvm",), _recognise, _read)
