"""Arrays by name, as MATLAB and HDF5 files hold them: the layout of a .npz, or one array under any name."""

import zlib
from collections.abc import Mapping
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np

from tincry.data import Dataset
from tincry.errors import InputError, suggest
from tincry.readers.arrays import SAMPLE_KEYS, SHORTEST_WAVEFORM, Samples, kind_of, read_layout
from tincry.readers.format import Request
from tincry.readers.headings import key_of
from tincry.readers.timing import LONGEST_BARE_STEP_S, rate_from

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


def main_array(request: Request, shapes: Mapping[str, tuple[int, ...]]) -> str:
    if wanted := request.settings.variable.strip("/"):
        if wanted not in shapes:
            raise InputError(f"{request.origin} has no array {wanted!r}. {suggest(wanted, shapes)}")
        return wanted
    names = [key for key in shapes if last_name(key).lower() in SAMPLE_KEYS]
    large = {key: prod(shape) for key, shape in shapes.items() if key_of(last_name(key)) not in ("t", "time", "times")}
    names = names or [key for key, size in large.items() if size >= max(SHORTEST_WAVEFORM, max(large.values()) / 16)]
    if len(names) != 1:
        cause = f"several arrays that could be the samples: {', '.join(names[:10])}" if names else "no array of samples"
        raise InputError(f"{request.origin} holds {cause}. Name one with --set read.variable=NAME.")
    return names[0]


def last_name(name: str) -> str:
    return name.rpartition("/")[2]


def named_dataset(
    request: Request, name: str, samples: Any, others: dict[str, np.ndarray], format_name: str
) -> Dataset:
    key, shape = last_name(name).lower(), samples.shape
    arrays = {last_name(each): value for each, value in others.items() if last_name(each).lower() not in SAMPLE_KEYS}
    sizes = {arrays[each].size for each in ("time_s", "channel", "label") if each in arrays}
    if len(shape) == 2 and (shape[0] == 1 if key != "waveforms" else shape[1] in sizes and shape[0] not in sizes):
        samples = replace(samples, shape=shape[::-1], transposed=not samples.transposed)
    key = key if key in SAMPLE_KEYS else kind_of(samples, request)
    _refuse_other_layouts(request, key, samples, bool(sizes))
    dataset = read_layout({key: samples} | _rate_among(arrays) | arrays, request, format_name)
    [source] = dataset.sources
    return replace(dataset, sources=(replace(source, details={"Variable": name} | source.details),))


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
        if step < LONGEST_BARE_STEP_S and (rate := rate_from(step, 1e-7 * step)):
            return {"rate_hz": rate}
    return {}
