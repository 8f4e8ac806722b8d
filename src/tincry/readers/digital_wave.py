"""Digital Wave's .wave files, and their text export."""

import re
import struct
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from tincry.core.data import Dataset, Source, Waveforms, WaveformStore
from tincry.core.errors import Fault, InputError
from tincry.core.needs import Need
from tincry.core.words import counted
from tincry.readers.byte_ranges import Plain
from tincry.readers.format import Folder, Format, Request, cut_short, damaged, faults_of, to_volts
from tincry.readers.settings import ReadSettings
from tincry.readers.side.tables import read_side_table
from tincry.readers.tables.headings import PLAIN, Column
from tincry.readers.text.columns import TextColumns, is_blank
from tincry.readers.text.decoding import head_of
from tincry.readers.text.layout import top_of

MAGIC = b"Digital Wave Corporation"
# From byte 0x44: the sizes of the header and of a record, events, counts per volt, MHz, samples, and channels.
_HEADER = struct.Struct("<68xHIII8xdI4xH")
_RECORD_HEAD, _RECORD_TAIL = 9, 2
_MOST_CHANNELS = 64
# The export has four decimals.
_PRINTED_V = 1.01e-4
_COUNTS_LINE = re.compile(r'[\s"]*([0-9]{1,4}(?:[.,][0-9]+)?)' + r'[\s",;]+([1-9][0-9]{0,8})' * 3 + r'[\s",;]*')


@dataclass(frozen=True)
class _Binary:
    """Addresses are bytes."""

    path: Path
    scale: float

    def read(self, addresses: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
        with Plain(self.path).open() as read_at:
            counts = [read_at(int(at), 2 * int(n)) for at, n in zip(addresses, lengths, strict=True)]
        return [np.frombuffer(each, "<i2") * np.float32(self.scale) for each in counts]


@dataclass(frozen=True)
class _Exported:
    """Addresses count channel by channel, then event by event."""

    columns: TextColumns
    scale: float

    def read(self, addresses: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
        events, channels = np.divmod(addresses, self.columns.shape[1])
        values = self.columns.spans(zip(channels, events * lengths, (events + 1) * lengths, strict=True))
        return [to_volts(each, self.scale, self.columns.layout.path, "in its waveforms") for each in values]


def _parts(path: Path, folder: Folder) -> tuple[Path, ...]:
    """A .wave leads its export, under whatever name that was saved, unless only the export was chosen."""
    stem, is_wave = re.sub("(?i)_waves$", "", path.stem), _is_wave(path)
    others = [each for suffix, own in folder.chosen_by_suffix.items() if (suffix == ".wave") != is_wave for each in own]
    twins = [each for each in others if _are_twins(*((path, each) if is_wave else (each, path)))]
    twins += [each for each in folder.named(stem, [".wave"]) if each in folder.chosen and _is_wave(each)]
    files = sorted({path, *twins}, key=lambda each: (not _is_wave(each), each != path, each))
    ends = ["_waves.txt", "_times.txt", "_rejectedEvents.txt", "_rejected_events.txt"]
    stems = dict.fromkeys(re.sub("(?i)_waves?$", "", each.stem) for each in files)
    return tuple(dict.fromkeys([*files, *(each for stem in stems for each in folder.named(stem, ends))]))


def _are_twins(binary: Path, export: Path) -> bool:
    first, second = (_first_event(each, each.stat().st_mtime_ns) for each in (binary, export))
    if first is None or second is None or first[0] != second[0] or not _is_wave(binary):
        return False
    return bool(np.abs(first[1] - second[1]).max() <= _PRINTED_V)


@lru_cache(maxsize=4096)
def _first_event(path: Path, modified: int) -> tuple[tuple[int, int], np.ndarray] | None:
    """The numbers of hits and of their samples, and the first waveform. None for any other file."""
    try:
        if not _is_wave(path) and not _recognise(path, b""):
            return None
        dataset, _ = (_read_wave if _is_wave(path) else _read_export)(Request(path.stem, (path,), ReadSettings()))
        return ((len(dataset.hits), len(first := dataset.waveforms[0])), first) if dataset.waveforms else None
    except InputError:
        return None


def _is_wave(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def _counts(path: Path) -> tuple[float, int, int, int] | None:
    """The export's first line: hertz, events, samples and channels."""
    first = next((line for line in head_of(path).lines if not is_blank(line)), "")
    if not (found := _COUNTS_LINE.fullmatch(first[:200])):
        return None
    return float(found[1].replace(",", ".")) * 1e6, int(found[2]), int(found[3]), int(found[4])


def _recognise(path: Path, head: bytes) -> bool:
    if head.startswith(MAGIC):
        return True
    if not (counts := _counts(path)) or not counts[0] or counts[2] < 64 or not (top := top_of(path, 1)):
        return False
    # A signal of four columns in whole counts could begin with such a line too.
    return counts[3] <= _MOST_CHANNELS and bool(re.search(r"0[.,][0-9]", "".join(top.lines)))


def _read(request: Request) -> Dataset:
    dataset, stated = (_read_wave if _is_wave(request.files[0]) else _read_export)(request)
    events = dataset.hits["event_id"].nunique()
    if stated and not events:
        raise damaged(request.origin, "it ends before its first event does")
    source = Source(request.name, FORMAT.name, request.files, request.settings.gain_db != "auto")
    warnings = (cut_short(request.shown(), counted(events, "event")),) * (events < stated)
    for listed in (each for each in request.files if re.search("(?i)_rejected_?events$", each.stem)):
        # Other lines list the events that remain.
        lines = [line.partition(":")[2] for line in head_of(listed).lines if re.search("(?i)filtered|rejected", line)]
        rejected = dataset.hits["event_id"].isin([int(each) for each in re.findall(r"\b[0-9]{1,9}\b", " ".join(lines))])
        dataset = replace(dataset, hits=dataset.hits.assign(rejected=rejected.astype(bool)))
        if count := dataset.hits["event_id"][rejected].nunique():
            rejects = f"{listed.name} rejects {counted(count, 'event')}."
            note = Fault(f'{rejects} To leave those out, add --filter "not rejected".')
            note.need = Need("select.filter", listed, {"not rejected": rejects})
            warnings += (note,)
    return replace(dataset, sources=(source,), warnings=warnings)


def _read_wave(request: Request) -> tuple[Dataset, int]:
    path = request.files[0]
    with faults_of(path, struct.error), Plain(path).open() as read_at:
        start, size, stated, per_volt, megahertz, samples, channels = _HEADER.unpack(read_at(0, _HEADER.size))
        fits = size == _RECORD_HEAD + 2 * samples * channels + _RECORD_TAIL and start >= _HEADER.size
        if not (fits and samples and per_volt and 1e-6 < megahertz < 1e4 and 0 < channels <= _MOST_CHANNELS):
            raise damaged(path, "the sizes in its header do not fit together")
        records = start + size * np.arange(min(stated, max(path.stat().st_size - start, 0) // size))
        times = np.array([struct.unpack("<d", read_at(int(at) + 1, 8))[0] for at in records])
    if not (np.abs(times) < 1e12).all():
        raise damaged(path, "an event's time is not a number")
    addresses = records[:, None] + _RECORD_HEAD + 2 * samples * np.arange(channels)
    return _events(_Binary(path, request.attenuation / per_volt), addresses, samples, megahertz * 1e6, times), stated


def _read_export(request: Request) -> tuple[Dataset, int]:
    path = request.files[0]
    counts, top = _counts(path), top_of(path, 1)
    assert counts and top, "it was recognised"
    rate_hz, stated, samples, channels = counts
    columns = TextColumns.indexed(top.layout)
    if columns.shape[1] != channels or columns.shape[0] > stated * samples:
        raise damaged(path, f"its first line promises {stated * samples:,} rows of {channels} channels")
    events, times = columns.shape[0] // samples, None
    for listed in (each for each in request.files if each.stem.lower().endswith("_times")):
        # The vendor's heading has no unit; its times equal the .wave's seconds.
        times = read_side_table(listed, [Column("time", PLAIN, required=True)], others=False)["time"].to_numpy()
        if len(times) != stated:
            raise InputError(
                f"{listed} lists {len(times):,} events, and {path.name} has {stated:,}. Export both again."
            )
        times = times[:events]
    addresses = np.arange(events * channels).reshape(events, channels)
    return _events(_Exported(columns, request.attenuation), addresses, samples, rate_hz, times), stated


def _events(
    store: WaveformStore, addresses: np.ndarray, samples: int, rate_hz: float, times: np.ndarray | None
) -> Dataset:
    """All channels of an event are recorded together. `addresses` is events x channels."""
    hit_ids = np.arange(addresses.size)
    events, channels = np.divmod(hit_ids, addresses.shape[1])
    hits = pd.DataFrame({"hit_id": hit_ids, "channel": channels + 1, "record": events})
    hits["event_id"] = pd.array(events + 1, "Int64")
    if times is not None:
        hits["time_s"] = times[events]
    return Dataset(
        hits, Waveforms.in_store(store, hit_ids, address=addresses.ravel(), n_samples=samples, rate_hz=rate_hz)
    )


def _title(files: tuple[Path, ...]) -> Path:
    return files[0].with_stem(re.sub("(?i)(?<=.)_waves$", "", files[0].stem))


FORMAT = Format("Digital Wave", (".wave",), _recognise, _read, _parts, title=_title)
