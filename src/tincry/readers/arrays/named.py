"""Arrays by name, as MATLAB and HDF5 files hold them: the layout of a .npz, or one array under any name."""

import re
import zlib
from collections.abc import Mapping
from dataclasses import replace
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tincry.core.data import Dataset
from tincry.core.errors import AnswerNeeded, InputError, suggest
from tincry.core.needs import Need
from tincry.readers.arrays.layout import (
    MOST_CHANNELS,
    SAMPLE_KEYS,
    SHORTEST_WAVEFORM,
    Samples,
    kind_of,
    read_layout,
    take_columns,
)
from tincry.readers.format import Request
from tincry.readers.stretches import Stretch, as_hits
from tincry.readers.tables import hit_columns
from tincry.readers.tables.headings import key_of
from tincry.readers.text.timing import LONGEST_BARE_STEP_S, rate_from

FAULTS = (
    ValueError,
    TypeError,
    KeyError,
    IndexError,
    EOFError,
    RuntimeError,
    ArithmeticError,
    MemoryError,
    zlib.error,
)
_RATE_NAMES = ("fs", "samplerate", "samplingrate", "samplingfrequency")
_STEP_NAMES = ("dt", "tinterval", "sampleinterval")
_FEWEST_LIKELY_SAMPLES = 256


def main_arrays(request: Request, shapes: Mapping[str, tuple[int, ...]]) -> list[str]:
    """One array of samples, or several vectors: cells of one array, or named as channels are."""
    if wanted := [name.strip("/ ") for name in request.settings.variable.split(",") if name.strip()]:
        for name in (name for name in wanted if not any(_is_within(key, name) for key in shapes)):
            raise AnswerNeeded(
                f"{request.origin} has no array {name!r}. {suggest(name, shapes)}", _need(request, shapes)
            )
        if all(name in shapes for name in wanted):
            return wanted
        shapes = {key: shape for name in wanted for key, shape in shapes.items() if _is_within(key, name)}
    names = [key for key in shapes if last_name(key).lower() in SAMPLE_KEYS]
    large = {key: prod(shape) for key, shape in shapes.items() if key_of(last_name(key)) not in ("t", "time", "times")}
    least = max([SHORTEST_WAVEFORM, *(size / 16 for key, size in large.items() if key[-1] != "}")])
    names = names or [key for key, size in large.items() if size >= least]
    is_alike = None not in map(_channel_of, names) or len({re.sub(r"\{\d+\}", "{}", name) for name in names}) == 1
    if not names or (len(names) > 1 and not (is_alike and all(max(shapes[key]) == prod(shapes[key]) for key in names))):
        cause = f"several arrays that could be the samples: {', '.join(names[:10])}" if names else "no array of samples"
        message = f"{request.origin} holds {cause}. Name one with --set read.variable=NAME, or several as A,B."
        raise AnswerNeeded(message, _need(request, shapes))
    return names


def _need(request: Request, shapes: Mapping[str, tuple[int, ...]]) -> Need | None:
    arrays = sorted((name for name in shapes if prod(shapes[name]) > 1), key=lambda name: -prod(shapes[name]))
    choices = {name: " × ".join(f"{size:,}" for size in shapes[name]) for name in arrays[:MOST_CHANNELS]}
    return Need("read.variable", Path(request.origin), choices) if choices else None


def _is_within(key: str, name: str) -> bool:
    return key == name or key.startswith((f"{name}/", f"{name}{{"))


def _channel_of(name: str) -> int | None:
    """
    >>> [_channel_of(name) for name in ("B", "scope/Channel_D", "ch3", "AE", "load")]
    [2, 4, 3, None, None]
    """
    found = re.fullmatch(r"(?:ch|chan|channel)?([a-h])|(?:ch|chan|channel|sensor|ae)(\d{1,3})", key_of(last_name(name)))
    return found and (ord(found[1]) - ord("a") + 1 if found[1] else int(found[2]))


def last_name(name: str) -> str:
    return name.rpartition("/")[2]


def named_dataset(
    request: Request, samples: Mapping[str, Any], others: dict[str, np.ndarray], format_name: str
) -> Dataset:
    """A few vectors of one length are channels. Many cells, unlike ones, or those with a hit's columns are hits."""
    is_cells = len(samples) > 1 and all("{" in name for name in samples)
    arrays = {last_name(key): each for key, each in others.items()}
    columns = take_columns(arrays, len(samples), request, []) if is_cells else pd.DataFrame()
    others = {key: each for key, each in others.items() if last_name(key) in arrays}
    parts = [_of_one_array(request, name, each, others, format_name) for name, each in samples.items()]
    dataset, start_s = parts[0], [float(each.flat[0]) for key, each in others.items() if key_of(key) == "tstart"]
    names = ", ".join(list(samples)[:10]) + ", ..." * (len(samples) > 10)
    source = replace(dataset.sources[0], details={"Variable": names} | dataset.sources[0].details)
    if len(parts) > 1 and any(each.waveforms or len(each.recordings[0].channels) > 1 for each in parts):
        raise InputError(f"{request.origin}: several arrays are read together only if each is a vector. Name one.")
    recordings = [replace(each, start_s=[*start_s, 0.0][0]) for part in parts for each in part.recordings]
    are_hits = len(parts) > MOST_CHANNELS or "time_s" in columns or "waveforms{" in names
    if is_cells and (are_hits or len({each.n_samples for each in recordings}) > 1):
        stretches = [Stretch(each.store, 0, each.n_samples, each.rate_hz) for each in recordings]
        hits = hit_columns.as_hits(columns, request.origin)
        return replace(as_hits(hits, stretches), sources=(source,), warnings=dataset.warnings)
    if len(parts) > 1:
        numbers = [_channel_of(name) or 0 for name in samples]
        numbers = numbers if all(numbers) and len(set(numbers)) == len(parts) else list(range(1, len(parts) + 1))
        recordings = [replace(each, channels=(number,)) for each, number in zip(recordings, numbers, strict=True)]
    return replace(dataset, recordings=tuple(recordings), sources=(source,))


def _of_one_array(
    request: Request, name: str, samples: Any, others: dict[str, np.ndarray], format_name: str
) -> Dataset:
    key, shape = last_name(name).lower(), samples.shape
    arrays = {last_name(each): value for each, value in others.items() if last_name(each).lower() not in SAMPLE_KEYS}
    sizes = {arrays[each].size for each in ("time_s", "channel", "label") if each in arrays}
    if len(shape) == 2 and (shape[0] == 1 if key != "waveforms" else shape[1] in sizes and shape[0] not in sizes):
        samples = replace(samples, shape=shape[::-1], transposed=not samples.transposed)
    key = key if key in SAMPLE_KEYS else "signal" if samples.shape[1:] == (1,) else kind_of(samples, request)
    _refuse_other_layouts(request, key, samples, bool(sizes))
    return read_layout({key: samples} | _rate_among(arrays) | arrays, request, format_name)


def _refuse_other_layouts(request: Request, key: str, samples: Samples, has_columns: bool) -> None:
    rows, columns = (*samples.shape, 1)[:2]
    if key == "waveforms" and not has_columns and rows > _FEWEST_LIKELY_SAMPLES > columns:
        raise InputError(
            f"{request.origin} would be {rows:,} hits of only {columns} samples. Save one hit in each row; "
            "if that is so already, add `channel` or `time_s` with a value for each hit."
        )
    if key == "signal" and rows > columns > 1 and (np.diff(samples.column(0, 0, min(rows, 1000))) > 0).all():
        raise InputError(f"{request.origin}: its first column only rises, as times do. Save the signals without it.")


def _rate_among(arrays: Mapping[str, np.ndarray]) -> dict[str, float]:
    """From a rate, a step or a vector of times, if its size leaves no doubt of its unit."""
    for name, values in ((key_of(name), each.ravel()) for name, each in arrays.items() if each.dtype.kind in "iuf"):
        step = np.nan
        if name in _RATE_NAMES + _STEP_NAMES and values.size == 1 and values[0] > 0:
            step = 1 / float(values[0]) if name in _RATE_NAMES else float(values[0])
        elif name in ("t", "time") and values.size > 2:
            step = (float(values[-1]) - float(values[0])) / (values.size - 1)
            step = step if np.abs(np.diff(values) - step).max() < 0.3 * step else np.nan
        # PicoScope's is in seconds.
        if (step < LONGEST_BARE_STEP_S or name == "tinterval") and (rate := rate_from(step, 1e-7 * step)):
            return {"rate_hz": rate}
    return {}
