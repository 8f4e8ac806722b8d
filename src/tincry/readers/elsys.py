"""Elsys TranAX files (.tpc5): HDF5, with a block of samples for each channel and trigger."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tincry.core.data import Dataset
from tincry.core.errors import InputError
from tincry.readers.arrays.hdf5 import is_hdf5, is_own_data, opened
from tincry.readers.daq import DaqChannel, from_channels
from tincry.readers.format import Format, Request, to_volts
from tincry.readers.stretches import Stretch


@dataclass(frozen=True)
class _Block:
    """The lowest bits of a sample may be markers, which `mask` takes away."""

    path: Path
    name: str
    mask: int
    factor: float
    constant: float

    def read(self, column: int, start: int, stop: int) -> np.ndarray:
        with opened(self.path) as file:
            counts = file[self.name][start:stop].astype(np.int64) & self.mask
        with np.errstate(all="ignore"):
            return to_volts(counts * self.factor + self.constant, 1, self.path, "by its scale")


def is_elsys(path: Path, head: bytes) -> bool:
    if not is_hdf5(path, head):
        return False
    try:
        with opened(path) as file:
            return "measurements/00000001/channels" in file
    except InputError:
        return path.suffix.lower() == ".tpc5"


def _read(request: Request) -> Dataset:
    path, channels = request.files[0], []
    with opened(path) as file:
        for measurement in file["measurements"].values():
            for number, channel in measurement["channels"].items():
                blocks = [each for each in channel.get("blocks", {}).values() if "raw" in each and each["raw"].size]
                stretches = [_stretch(path, channel.attrs, each) for each in blocks]
                # In dual mode a slow record of the whole test stands before the triggered ones.
                fastest = max((each.rate_hz for each in stretches), default=0)
                name = f"{int(number)} {_text(channel.attrs.get('name', ''))}".strip()
                unit = _text(channel.attrs.get("physicalUnit", "V"))
                channels += [DaqChannel(name, unit, each) for each in stretches if each.rate_hz == fastest]
    if not channels:
        raise InputError(f"{path} has no channel with samples. Save it again.")
    return from_channels(request, FORMAT.name, channels, False)


def _stretch(path: Path, channel: Any, block: Any) -> Stretch:
    raw = block["raw"]
    rate_hz, lead, trigger_s = (
        _number(block.attrs, key) for key in ("sampleRateHertz", "triggerSample", "triggerTimeSeconds")
    )
    if not (is_own_data(raw, path) and raw.ndim == 1 and rate_hz > 0):
        raise ValueError(f"the block {block.name} makes no sense")
    physical = _number(channel, "voltToPhysicalFactor", 1)
    factor = _number(channel, "binToVoltFactor") * physical
    constant = _number(channel, "binToVoltConstant") * physical + _number(channel, "voltToPhysicalConstant", 0)
    store = _Block(path, raw.name, int(_number(channel, "analogMask", -1)), factor, constant)
    return Stretch(store, 0, len(raw), rate_hz, start_s=trigger_s - lead / rate_hz, pretrigger=lead)


def _number(attributes: Any, key: str, otherwise: float = np.nan) -> float:
    if not abs(value := float(np.ravel(attributes.get(key, otherwise))[0])) < 1e12:
        raise ValueError(f"it states no {key}")
    return value


def _text(value: Any) -> str:
    value = np.ravel(value)[0]
    return value.decode("utf-8", "replace") if isinstance(value, bytes) else str(value)


FORMAT = Format("Elsys", (".tpc5",), is_elsys, _read)
