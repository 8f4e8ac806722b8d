"""InSite's text traces (.atf): a line of `key=value;` pairs, then one sample a line."""

import re
from pathlib import Path

from tincry.core.data import Dataset, Recording, Source
from tincry.core.words import counted
from tincry.readers.arrays.layout import ArraySignal
from tincry.readers.format import Format, Request, cut_short, damaged
from tincry.readers.text.columns import NUMBER, Layout, TextColumns, is_blank
from tincry.readers.text.decoding import head_of
from tincry.readers.text.layout import offset_of
from tincry.readers.text.timing import rate_from

_HEADER_LINES = 20


def _recognise(path: Path, head: bytes) -> bool:
    top = "".join(head_of(path).lines[:_HEADER_LINES]).lower()
    return "[tracedata]" in top and "tsamp" in top


def _read(request: Request) -> Dataset:
    path = request.files[0]
    head = head_of(path)
    mark = next(at for at, line in enumerate(head.lines) if "[tracedata]" in line.lower())
    pairs = re.findall(r"(\w+) *=([^;\t\r\n]*)", "".join(head.lines[:mark]).lower())
    facts = {key: re.sub(r'[\s"]', "", value).replace(",", ".") for key, value in pairs}

    def number(key: str) -> float:
        if not NUMBER.fullmatch(facts.get(key.lower(), "")) or not 0 < abs(float(facts[key.lower()])) < 1e12:
            raise damaged(path, f"its header states no {key}")
        return float(facts[key.lower()])

    first = next((at for at in range(mark + 1, len(head.lines)) if not is_blank(head.lines[at])), None)
    if first is None:
        raise damaged(path, "it holds no samples")
    decimal = "," if re.search(r"[0-9],[0-9]", "".join(head.lines[first:])) else "."
    columns = TextColumns.indexed(Layout(path, head.unit, offset_of(path, head, first), ";", decimal, 1, (0,)))
    step_s, count = number("TSamp") * number("TimeUnits"), columns.shape[0]
    store = ArraySignal(columns, number("AmpToVolts") * request.attenuation, str(path))
    is_cut = columns.is_cut or ("tracepoints" in facts and count < number("TracePoints"))
    details = {"Started": f"{facts['date']} {facts['time']}"} if {"date", "time"} <= facts.keys() else {}
    return Dataset(
        recordings=(Recording(request.name, store, rate_from(step_s, 1e-6 * step_s) or request.given_rate(), count),),
        sources=(Source(request.name, FORMAT.name, request.files, request.settings.gain_db != "auto", details),),
        warnings=(cut_short(request.shown(), counted(count, "sample")),) * is_cut,
    )


FORMAT = Format("InSite", (".atf",), _recognise, _read)
