"""Signals as text: oscilloscope CSV, plain columns, one file a sensor, and AEwin's stream exports."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from tincry.core.data import Dataset, Source
from tincry.core.errors import InputError
from tincry.core.needs import Meaning
from tincry.core.words import counted
from tincry.readers.arrays.layout import ArraySignal
from tincry.readers.format import Folder, Format, Request, cut_short
from tincry.readers.settings import ReadSettings
from tincry.readers.stretches import Stretch, as_dataset
from tincry.readers.tables.headings import (
    HERTZ,
    METRES,
    NEWTONS,
    SECONDS,
    VOLTS,
    Column,
    key_of,
    unit_in,
    units_of,
    words_of,
)
from tincry.readers.text.columns import TextColumns
from tincry.readers.text.layout import MOST_DAMAGED, Top, top_of
from tincry.readers.text.sensor_files import SENSOR_FILE, files_by_channel, shared_title
from tincry.readers.text.timing import LONGEST_BARE_STEP_S, even_times, last_digit, rate_from

MOST_COLUMNS = 65
_FEWEST_ROWS = 64
_SLOWEST_STEP_S = 1e-4
_INTERVAL = Column("sample_interval_s", SECONDS, also=("sampling interval", "time step", "dt"))
_RATE = Column("sample_rate_hz", HERTZ, also=("sampling rate", "sampling frequency", "rate", "fs"))
_GAIN = Column("pre_amp_gain_db", units_of({"db": "1"}), also=("preamplifier gain",))
_TIME_WORDS = {"time", "t", "x", "second", "seconds", "sec", "zeit"}
_OTHER_QUANTITIES = {"load", "force", "strain", "displacement", "extension", "temperature"}
_SIGNAL_NAME = re.compile(
    r"(ch|chan|channel|c|sensor|s|kanal|dev\d+ai|ai)(\d+v?|[a-h])|\d+|(ae|signal|volts?|v|voltage|ampl|amplitude|value|data|y)\d*"
)
_OTHER_UNITS = {*METRES, *NEWTONS, "db", "mpa", "%"} - {"in"}
_STREAM_PART = re.compile(r"(?P<title>.*)_(?P<channel>\d{1,3})_(?P<first>\d{1,15})")


@dataclass(frozen=True)
class TextSignal:
    """One file's channels. `stretches` have no rate (NaN) where the file states none."""

    top: Top
    stretches: list[Stretch]
    gain_db: float | None
    details: dict[str, str]
    is_cut: bool
    meanings: tuple[Meaning, ...]


def _roles(top: Top, renamed: Mapping[str, str]) -> tuple[list[str], int | None, list[int]]:
    """The headings, the column of times, and those of signals."""
    by_key = {key_of(old): new for old, new in renamed.items()}
    headings = [by_key.get(key_of(each), each) for each in top.headings]
    words = [words_of(each) for each in headings]
    # A single column is never the time.
    clocks = [at for at, own in enumerate(words) if len(words) > 1 and ({*own} & _TIME_WORDS or _ramp_step(top, at))]
    time = min(clocks, key=lambda at: not {*words[at]} & _TIME_WORDS, default=None)
    alone = len(words) == 1 and not top.layout.commented
    signals = [at for at, own in enumerate(words) if at not in clocks and _names_a_signal(own, alone)]
    if not signals and time is not None and (step := _ramp_step(top, time)):
        # Nothing but a signal is sampled this fast, whatever it is called.
        step_s = step * (_unit(headings[time], "", SECONDS) or 1)
        signals = [
            at for at, own in enumerate(words) if at not in clocks and _names_a_signal(own, step_s < _SLOWEST_STEP_S)
        ]
    return headings, time, signals


def _ramp_step(top: Top, column: int) -> float:
    """0 unless the column rises in a straight line. No signal does: that is a time, or a count of the rows."""
    # A signal mostly falls within a few rows, which spares parsing the rest.
    if any(later < each for each, later in pairwise(float(cells[column]) for cells in top.opening if cells)):
        return 0.0
    values = np.array(top.layout.picked_columns(top.lines)[column], float)
    if len(values) < 2 or not (np.isfinite(values).all() and (values[1:] >= values[:-1]).all()):
        return 0.0
    step = float(values[-1] - values[0]) / (len(values) - 1)
    strays = np.abs(values - values[0] - np.arange(len(values)) * step)
    return step if strays.max() < 0.05 * (values[-1] - values[0]) else 0.0


def _names_a_signal(words: tuple[str, ...], alone: bool) -> bool:
    if {*words[1:]} & _OTHER_UNITS or {*words} & _OTHER_QUANTITIES:
        return False
    names = ["".join(words), *(word for word in words if not word.isdigit())]
    return alone or not words or bool({*map(_bare, words)} & {*VOLTS}) or any(map(_SIGNAL_NAME.fullmatch, names))


def _unit(heading: str, stated: str, units: Mapping) -> float | None:
    return float(units[word]) if (word := _unit_word(heading, stated, units)) else None


def _unit_word(heading: str, stated: str, units: Mapping) -> str:
    return next((word for word in map(_bare, reversed(words_of(f"{stated} {heading}"))) if word in units), "")


def _bare(word: str) -> str:
    """A unit may carry its channel's number, as in mV2."""
    return word.rstrip("0123456789")


def read_signal(path: Path, request: Request) -> TextSignal:
    if (top := top_of(path, encoding=request.settings.encoding)) is None:
        raise InputError(f"{path} holds no rows of numbers. Export it again, or move it away.")
    if len(top.damaged) > MOST_DAMAGED:
        raise InputError(
            f"{path}: its first {len(top.damaged):,} rows, such as {top.damaged[0][:60]!r}, are not numbers like the "
            "later ones. Correct them, or export the file again."
        )
    layout = top.layout
    headings, time, signals = _roles(top, request.settings.columns)
    if not signals:
        raise InputError(f"{path} has no column that is a signal. Put its unit in its heading, as in 'Sensor 1 (V)'.")
    columns, of_times = TextColumns.indexed(layout), top.fact("timeunits", "horizontalunits")
    start_s, rate_hz = _clock(top, columns, time, "" if time is None else headings[time], of_times)
    gain = top.quantity(_GAIN, "db")
    gain_db = float(gain[0]) if gain and abs(float(gain[0])) <= 200 else None
    attenuation = request.attenuation if gain_db is None else 10 ** (-gain_db / 20)
    numbers = [re.search(r"\d{1,3}", headings[at] if len(layout.used) > 1 else "") for at in signals]
    channels = [int(each[0]) for each in numbers if each]
    if (own := top.fact("channelnumber")).isdecimal() and len(signals) == 1:
        channels = [int(own[:6])]
    elif len(set(channels)) < len(signals) or 0 in channels:
        channels = list(range(1, len(signals) + 1))
    meanings, stretches = dict.fromkeys(range(len(headings)), "not used") | {time: "time"}, []
    of_signals = top.fact("signalunits", "verticalunits", "unit", "units", "yunit", "yunits")
    roles = {} if time is None else {time: ("time_s", _unit_word(headings[time], of_times, SECONDS))}
    for at, channel in zip(signals, channels, strict=True):
        volts = _unit(headings[at], of_signals, VOLTS)
        roles[at] = f"channel {channel}", _unit_word(headings[at], of_signals, VOLTS)
        store = ArraySignal(columns, (volts or 1) * attenuation, str(path))
        stretches.append(Stretch(store, at, columns.shape[0], rate_hz, channel, start_s))
        meanings[at] = f"channel {channel}" + " (no unit)" * (volts is None)
    understood = ", ".join(f"{each[:40] or f'column {at + 1}'} → {meanings[at]}" for at, each in enumerate(headings))
    return TextSignal(top, stretches, gain_db, {"Columns": understood}, columns.is_cut, _meanings(top, roles))


def _meanings(top: Top, roles: Mapping[int, tuple[str, str]]) -> tuple[Meaning, ...]:
    """`roles` has the column and the unit at each position that is used."""
    rows = [cells for cells in top.opening if cells]
    return tuple(
        Meaning(heading, tuple(row[at] for row in rows), *roles.get(at, ("", "")))
        for at, heading in enumerate(top.headings)
    )


def _clock(top: Top, columns: TextColumns, time: int | None, heading: str, stated: str) -> tuple[float, float]:
    """The first time and the rate, which is NaN if it cannot be known. The header has `stated` a unit of time."""
    start_s, rate_hz, declared = 0.0, None, None
    if time is not None:
        first, step, doubt = even_times(columns, time)
        if size := _unit(heading, stated, SECONDS) or float(0 < step < LONGEST_BARE_STEP_S):
            start_s, rate_hz = first * size, rate_from(step * size, doubt * size)
    if interval := top.quantity(_INTERVAL, unit_in(stated)):
        (written, size) = interval
        # Trailing zeros or many digits show where a number was rounded. A short one such as 2e-07 is exact.
        doubt_s = last_digit(written) * size / 2
        declared = rate_from(float(written) * size, doubt_s) or rate_hz or rate_from(float(written) * size, 0)
    elif (rate := top.quantity(_RATE)) and float(rate[0]) > 0:
        declared = float(rate[0]) * rate[1]
    # An export may be thinned out under the instrument's own header, and then only its times tell.
    agree = declared and (not rate_hz or abs(declared - rate_hz) <= 0.01 * rate_hz + 1e-8)
    return start_s, (declared if agree else rate_hz) or np.nan


def with_rate(stretch: Stretch, request: Request) -> Stretch:
    return replace(stretch, rate_hz=request.given_rate()) if np.isnan(stretch.rate_hz) else stretch


def is_signal(path: Path, settings: ReadSettings | None = None) -> bool:
    settings = settings or ReadSettings()
    if (top := top_of(path, encoding=settings.encoding)) is None or len(top.lines) < _FEWEST_ROWS:
        return False
    try:
        layout = top.layout
    except InputError:
        return True
    if not 0 < len(layout.used) <= MOST_COLUMNS or not (first := top.opening[0]):
        return False
    headings, time, signals = _roles(top, settings.columns)
    if time is not None and any({*words_of(each)} & {"load", "force"} for each in headings):
        # A testing machine may log some voltage too, but slowly.
        last = layout.picked(top.lines[-1]) or first
        span_s = (float(last[time]) - float(first[time])) * (_unit(headings[time], "", SECONDS) or 1)
        return bool(signals) and span_s / len(top.lines) < _SLOWEST_STEP_S
    return bool(signals)


def _naming(path: Path) -> re.Match | None:
    top = top_of(path)
    is_aewin = top is not None and top.fact("sampleintervalseconds", "preampgaindb")
    return (_STREAM_PART.fullmatch(path.stem) if is_aewin else None) or SENSOR_FILE.fullmatch(path.stem)


def _parts(path: Path, folder: Folder) -> tuple[Path, ...]:
    return files_by_channel(path, folder, is_signal, named.re) if (named := _naming(path)) else (path,)


def _title(files: tuple[Path, ...]) -> Path:
    return shared_title(files[0], named.re) if len(files) > 1 and (named := _naming(files[0])) else files[0]


def _read(request: Request) -> Dataset:
    signals = [read_signal(path, request) for path in request.files]
    stretches, warnings = [], []
    for path, signal in zip(request.files, signals, strict=True):
        own = [with_rate(each, request) for each in signal.stretches]
        if (named := _naming(path)) and len(own) == 1:
            own = [replace(own[0], channel=int(named["channel"]))]
            if named.re is _STREAM_PART:
                own = [replace(own[0], start_s=int(named["first"]) / own[0].rate_hz)]
        stretches += own
        warnings += [cut_short(request.shown(path), counted(own[0].n_samples, "row"))] * signal.is_cut
        warnings += [
            f"{request.shown(path)} begins with a damaged row, {each[:40]!r}, which was left out."
            for each in signal.top.damaged[:1]
        ]
    stated = signals[0].gain_db
    if stated is not None and request.settings.gain_db != stated:
        warnings += request.gain_not_used(f"it states {stated:g} dB")
    calibrated = stated is not None or request.settings.gain_db != "auto"
    source = Source(
        request.name, FORMAT.name, request.files, calibrated, signals[0].details, meanings=signals[0].meanings
    )
    return replace(as_dataset(request.name, stretches), sources=(source,), warnings=tuple(warnings))


FORMAT = Format("Text signal", (), lambda path, head: is_signal(path), _read, _parts, title=_title)
