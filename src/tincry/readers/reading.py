"""`read`: any input to one dataset."""

import math
import os
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tincry.core.data import Dataset, Source, combine
from tincry.core.errors import Fault, InputError
from tincry.core.jobs import Jobs
from tincry.core.rows import is_rising, repeated, zeros
from tincry.readers.arrays.layout import InMemory, read_bare_array, read_layout
from tincry.readers.finding import Found, find, shortest_names
from tincry.readers.format import Request, faults_of
from tincry.readers.repeats import without_copied_streams, without_repeated_hits
from tincry.readers.settings import ReadSettings
from tincry.readers.side.specimens import read_specimens
from tincry.readers.tables.hit_columns import FLAGS, by_source
from tincry.readers.tables.hit_tables import read_hit_table
from tincry.readers.tables.raw_tables import RawTable

KEY_COLUMNS = ["hit_id", "source", "section", "channel", "record"]


def read(
    inputs: Any,
    *,
    rate_hz: float | None = None,
    gain_db: float | None = None,
    settings: ReadSettings | None = None,
) -> Dataset:
    """Read files, folders, arrays or hit tables. Samples stay in their files until they are asked for.

    Args:
        inputs: A path, an array (one dimension for a continuous signal, or hits × samples), a mapping with the keys
            of the .npz layout, a DataFrame of hits, or a list of these. A `Dataset` stays as it was read.
        rate_hz: The sampling rate in hertz, for input that does not state it.
        gain_db: The gain between the sensor and the stored samples in dB, for input that does not state it.
        settings: The settings of a recipe's `[read]`, as a `tincry.readers.settings.ReadSettings`. `rate_hz` and
            `gain_db` override them.

    Returns:
        The hits, waveforms, continuous signals and parametrics of all inputs together.

    Raises:
        InputError: If any input cannot be read.

    Examples:
        >>> import numpy as np
        >>> import tincry
        >>> tincry.read(np.zeros((3, 100)), rate_hz=1e6).hits["record"].tolist()
        [0, 1, 2]
    """
    given = {key: value for key, value in {"rate_hz": rate_hz, "gain_db": gain_db}.items() if value is not None}
    settings = ReadSettings.checked((settings or ReadSettings()).model_dump() | given)
    dataset = read_all(inputs, settings, Jobs())
    for reason in dataset.unread.values():
        raise InputError(reason)
    return dataset


def read_all(
    inputs: Any, settings: ReadSettings, jobs: Jobs, faulty: Mapping[str, str] | None = None, specimens: str = ""
) -> Dataset:
    """As `read`, but one file's fault does not lose the others: it is listed in `unread`, with the `faulty` sources.

    The table of `specimens` may give a file its own gain.
    """
    if isinstance(inputs, Dataset):
        return _as_it_was_read(inputs, settings)
    return with_sources(read_any(inputs, settings, jobs, faulty, specimens))


def with_sources(dataset: Dataset) -> Dataset:
    if not dataset.sources:
        raise InputError(next(iter(dataset.unread.values())))
    return dataset


def read_any(
    inputs: Any, settings: ReadSettings, jobs: Jobs, faulty: Mapping[str, str] | None = None, specimens: str = ""
) -> Dataset:
    """As `read_all`, even if every input ends up in `unread`."""
    single = isinstance(inputs, str | bytes | np.ndarray | Mapping | pd.DataFrame | pd.Series)
    items = [inputs] if single or not isinstance(inputs, Iterable) else list(inputs)
    if not items:
        raise InputError("No input was given. Name at least one file or folder.")

    paths = [Path(item) for item in items if isinstance(item, str | os.PathLike)]
    found, skipped, unread = find(paths, settings, specimens)
    names = shortest_names([each.title for each in found])
    unread, parts = unread | dict(faulty or {}), []
    named = dict(zip(names, found, strict=True))
    gains = gains_in(specimens, _as_sources(named), settings.encoding)
    tasks = [(_try_source, each, name, settings, gains.get(name)) for name, each in named.items() if name not in unread]
    for own in jobs.spread(jobs.run, tasks, "Reading files"):
        parts += [part for part in own if part.sources]
        unread |= own[0].unread
    in_memory = [item for item in items if not isinstance(item, str | os.PathLike)]
    for number, item in enumerate(in_memory, start=1):
        parts += [
            _tidy(part, settings) for part in _read_memory(item, f"-{number}" if len(items) > 1 else "", settings)
        ]
    if not parts:
        return Dataset(warnings=tuple(skipped), unread=unread)
    _refuse_equal_names(parts)
    parts = sorted(parts, key=lambda part: part.sources[0].name)
    dataset = without_repeated_hits(combine(_with_unique_events(without_copied_streams(parts))))
    dataset = replace(dataset, unread=unread, read_with=settings.model_dump(exclude_defaults=True))
    return replace(dataset, hits=_with_plain_types(dataset.hits), warnings=(*dataset.warnings, *skipped))


def sources_at(paths: Sequence[Path], settings: ReadSettings) -> list[Source]:
    """The sources at these paths, as far as they are known before they are read."""
    found = find(paths, settings)[0]
    return _as_sources(dict(zip(shortest_names([each.title for each in found]), found, strict=True)))


def _as_sources(found: Mapping[str, Found]) -> list[Source]:
    return [Source(name, each.format.name, each.files) for name, each in found.items()]


def gains_in(specimens: str, sources: Sequence[Source], encoding: str) -> Mapping[str, float]:
    """By source. They are all that reading takes from the table of `specimens`."""
    try:
        return read_specimens(specimens, sources, encoding).given("gain_db") if specimens else {}
    except InputError:
        # A hit table may name other sources than its file. Any fault is told once they are known.
        return {}


def _as_it_was_read(dataset: Dataset, settings: ReadSettings) -> Dataset:
    if settings.gain_db not in ("auto", dataset.read_with.get("gain_db")):
        raise InputError(
            "A Dataset has been read already, so its gain cannot be changed. "
            f"Read it with tincry.read(..., gain_db={settings.gain_db:g})."
        )
    if not dataset.sources or not (unused := _rate_not_used(dataset, settings)):
        return dataset
    return replace(dataset, warnings=(*dataset.warnings, *unused))


def read_source(found: Found, name: str, settings: ReadSettings, gain_db: float | None = None) -> list[Dataset]:
    """One dataset, or for a table that names its sources, one of each. `gain_db` is this source's own."""
    if gain_db is not None:
        settings = ReadSettings.checked(settings.model_dump() | {"gain_db": gain_db}, f"The gain of {name}")
    # Whatever a library makes of one odd file must not stop the others.
    with faults_of(found.files[0], Exception):
        dataset = found.format.read(Request(name, found.files, settings, found.chosen))
        parts = [_tidy(part, settings) for part in by_source(dataset)]
    if len(parts) > 1:
        return parts
    return [replace(parts[0], sources=(replace(parts[0].sources[0], load_file=found.load_file, gain_db=gain_db),))]


def _try_source(found: Found, name: str, settings: ReadSettings, gain_db: float | None) -> list[Dataset]:
    try:
        return read_source(found, name, settings, gain_db)
    except InputError as error:
        return [Dataset(unread={name: Fault.of(error, filter(None, (*found.files, found.load_file)))})]


def _read_memory(item: Any, suffix: str, settings: ReadSettings) -> list[Dataset]:
    if isinstance(item, pd.DataFrame):
        request = Request(f"table{suffix}", (), settings)
        table = read_hit_table(RawTable.of(item, request.origin), request)
        return by_source(replace(table, warnings=tuple(request.gain_not_used("it holds no samples"))))
    request = Request(f"array{suffix}", (), settings)
    if isinstance(item, Mapping):
        return [read_layout(item, request, "Arrays")]
    if isinstance(item, np.ndarray | pd.Series):
        return [read_bare_array(InMemory(np.asarray(item)), request, "Array")]
    raise InputError(
        f"An input of type {type(item).__name__} cannot be read. "
        "Give a path, a NumPy array, a dict of arrays, a DataFrame, or a list of these."
    )


def _refuse_equal_names(parts: Sequence[Dataset]) -> None:
    for name, count in Counter(part.sources[0].name for part in parts).items():
        if count > 1:
            raise InputError(
                f"Two inputs have the source name {name!r}: a table names its sources in its column 'source'. "
                "Name only one of them, or rename one."
            )


def _tidy(part: Dataset, settings: ReadSettings) -> Dataset:
    """One source with the columns that all have, in time order."""
    source = part.sources[0]
    if len(hits := part.hits):
        folder = {"folder": source.files[0].parent.name} if source.files and "folder" not in hits else {}
        hits = _arranged(hits, source.name, KEY_COLUMNS, folder)
    curves = part.parametrics
    if curves is not None:
        curves = _arranged(curves, source.name, ["source", "section"], {})
    return replace(part, hits=hits, parametrics=curves, warnings=(*part.warnings, *_rate_not_used(part, settings)))


def _arranged(table: pd.DataFrame, source: str, first: list[str], added: Mapping[str, str]) -> pd.DataFrame:
    """In time order, with its source and section, and with these columns first."""
    table = _in_time_order(table)
    texts = {name: repeated(text, table.index) for name, text in {"source": source, **added}.items()}
    columns: dict[Hashable, pd.Series] = {} if "section" in table else {"section": zeros(table.index)}
    columns |= dict(table.items()) | texts
    # Made in one step, as pandas takes longer over each than a small file takes to read.
    return pd.DataFrame({name: columns[name] for name in first} | columns, table.index, copy=False)


def _in_time_order(table: pd.DataFrame) -> pd.DataFrame:
    keys = [table[name].to_numpy() for name in ("time_s", "section") if name in table]
    order = np.empty(0, int) if all(map(is_rising, keys)) else np.lexsort(keys)
    return table.iloc[order] if (np.diff(order) < 0).any() else table


def _rate_not_used(part: Dataset, settings: ReadSettings) -> list[str]:
    rates = {recording.rate_hz for recording in part.recordings}
    if part.waveforms:
        rates |= set(part.waveforms.index["rate_hz"].unique())
    if settings.rate_hz == "auto" or all(math.isclose(rate, settings.rate_hz, rel_tol=1e-6) for rate in rates):
        return []
    stated = " and ".join(f"{rate:,.10g}" for rate in sorted(rates))
    return [
        f"{part.sources[0].name} states a sampling rate of {stated} Hz, "
        f"which was used in place of the {settings.rate_hz:,.10g} Hz given."
    ]


def _with_unique_events(parts: list[Dataset]) -> list[Dataset]:
    """Events keep their numbers unless two sources share one."""
    events = {at: part.hits["event_id"] for at, part in enumerate(parts) if "event_id" in part.hits}
    if len(events) < 2 or pd.concat([each.dropna().drop_duplicates() for each in events.values()]).is_unique:
        return parts
    parts, count = list(parts), 0
    for at, numbers in events.items():
        ranks = numbers.rank(method="dense").astype("Int64")
        parts[at] = replace(parts[at], hits=parts[at].hits.assign(event_id=ranks + (count - 1)))
        count += numbers.nunique()
    return parts


def _with_plain_types(hits: pd.DataFrame) -> pd.DataFrame:
    """Columns that only some sources have, or have as different types, come out of a join as objects."""
    if hits.empty:
        return pd.DataFrame(
            {name: pd.array([], "str") if name == "source" else np.empty(0, np.int64) for name in KEY_COLUMNS}
        )
    for name in hits.columns[hits.dtypes == "object"]:
        if name in FLAGS:
            hits[name] = hits[name].eq(True)
        else:
            hits[name] = hits[name].astype("boolean" if pd.api.types.infer_dtype(hits[name]) == "boolean" else "str")
    return hits
