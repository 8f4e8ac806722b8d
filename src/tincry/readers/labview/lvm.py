"""LabVIEW's text measurement files (.lvm): a file header, then segments that each may have a header."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from tincry.core.data import Dataset
from tincry.core.errors import InputError
from tincry.readers.arrays.layout import ArraySignal, InMemory
from tincry.readers.daq import DaqChannel, from_channels
from tincry.readers.format import Format, Request, damaged
from tincry.readers.stretches import Stretch
from tincry.readers.text.columns import NUMBER, Layout, TextColumns, is_blank, narrowed
from tincry.readers.text.decoding import head_of, separator_of, split
from tincry.readers.text.layout import offset_of
from tincry.readers.text.timing import even_times, last_digit, rate_from, runs_of_times

_SEGMENT = re.compile(rb'[\r\n] *"?Channels"? *[\t,;]')
_BLOCK_BYTES, _HEADER_BYTES = 2**22, 2**14


def _recognise(path: Path, head: bytes) -> bool:
    return any(line.lstrip(' "').startswith("LabVIEW Measurement") for line in head_of(path).lines[:5])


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
    counts = {
        place: "".join(header.get("Samples", [])[place : place + 1]) for place in used if names[place] != "X_Value"
    }
    most = max((int(each) for each in counts.values() if each.isdecimal()), default=0)
    slow = [place for place, each in counts.items() if each.isdecimal() and int(each) < most]
    clocks = {place: max((at for at in used if at < place and at not in counts), default=None) for place in counts}
    whole = tuple(
        sorted({at for place in counts if place not in slow for at in (place, clocks[place]) if at is not None})
    )
    if not whole:
        return [], True
    layout = Layout(
        path, head.unit, offset_of(path, head, first, start), separator, decimal, len(rows[first]), whole, True
    )
    columns, channels = TextColumns.indexed(layout, stop), []
    for place, clock in clocks.items():
        facts = {key: cells[place] for key, cells in header.items() if place < len(cells)}
        if place in slow:
            values = InMemory(_short_column(columns, place))
            stretch = Stretch(ArraySignal(values, 1, str(path)), 0, values.shape[0], np.nan)
            stretches = _timed(stretch, facts, columns, None)
            if np.isnan(stretches[0].rate_hz) and clock is not None and len(times := _short_column(columns, clock)) > 1:
                step = np.ptp(times) / (len(times) - 1)
                stretches = [replace(stretch, rate_hz=rate_from(step, 1e-6 * step) or np.nan, start_s=times[0])]
        else:
            stretch = Stretch(ArraySignal(columns, 1, str(path)), whole.index(place), columns.shape[0], np.nan)
            stretches = _timed(stretch, facts, columns, None if clock is None else whole.index(clock))
        channels += [
            DaqChannel(names[place], facts.get("Y_Unit_Label", ""), each, _moment(facts)) for each in stretches
        ]
    return channels, columns.is_cut


def _short_column(columns: TextColumns, place: int) -> np.ndarray:
    """A slower channel has fewer samples, and leaves its cells in the other rows empty."""
    layout = replace(columns.layout, used=(place,))
    blocks = (layout.read(*span).decode("latin-1").splitlines() for span in pairwise(columns.offsets))
    return np.array([cells[0] for lines in blocks for cells in map(layout.picked, lines) if cells], float)


def _timed(stretch: Stretch, facts: dict[str, str], columns: TextColumns, time: int | None) -> list[Stretch]:
    """`Delta_X` is printed with six decimals by default, too few above a few kilohertz. The X column may do better.

    Where that column jumps, records that were triggered one by one stand under one header.
    """
    delta, origin = (facts.get(key, "").replace(",", ".") for key in ("Delta_X", "X0"))
    rate_hz = rate_from(float(delta), last_digit(delta) / 2) if NUMBER.fullmatch(delta) else None
    start_s = float(origin) if NUMBER.fullmatch(origin) and abs(float(origin)) < 1e12 else None
    if time is not None:
        try:
            first, step, doubt = even_times(columns, time)
        except InputError:
            digit = last_digit(columns.last_cells(time)[-1])
            if not (runs := runs_of_times(partial(columns.column, time), columns.shape[0], digit)) or len(runs[0]) < 2:
                raise
            return replace(stretch, rate_hz=rate_hz or rate_from(*runs[2:]) or np.nan).split(*runs[:2])
        rate_hz, start_s = rate_hz or rate_from(step, doubt), first if start_s is None else start_s
    return [replace(stretch, start_s=start_s or 0.0, rate_hz=rate_hz or np.nan)]


def _moment(facts: dict[str, str]) -> np.datetime64 | None:
    """Of the segment's first sample."""
    whole, _, fraction = facts.get("Time", "").replace(",", ".").partition(".")
    try:
        moment = datetime.strptime(f"{facts.get('Date')} {whole}", "%Y/%m/%d %H:%M:%S")
        return np.datetime64(moment, "ns") + np.timedelta64(round(float(f"0.{fraction}") * 1e9), "ns")
    except (ValueError, OverflowError):
        return None


FORMAT = Format("LabVIEW .lvm", (".lvm",), _recognise, _read)
