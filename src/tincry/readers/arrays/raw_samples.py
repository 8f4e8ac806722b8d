"""Samples without any header, channel beside channel, as a card's driver writes them."""

from dataclasses import replace

import numpy as np

from tincry.core.data import Dataset
from tincry.core.words import counted
from tincry.readers.arrays.layout import read_layout
from tincry.readers.arrays.numpy_files import StoredArray
from tincry.readers.byte_ranges import Plain
from tincry.readers.format import Format, Request, cut_short, damaged


def _read(request: Request) -> Dataset:
    path, settings = request.files[0], request.settings
    dtype = np.dtype(settings.raw_type).newbyteorder("<")
    rows, rest = divmod(path.stat().st_size, dtype.itemsize * settings.raw_channels)
    if rows < settings.raw_channels:
        raise damaged(path, "it holds no samples")
    arrays = {"signal": StoredArray(Plain(path), 0, (rows, settings.raw_channels), dtype, by_column=False)}
    scale = {} if settings.raw_full_scale_v == "auto" else {"full_scale_v": settings.raw_full_scale_v}
    dataset = read_layout(arrays | scale, request, FORMAT.name)
    return replace(dataset, warnings=(cut_short(request.shown(), counted(rows, "sample")),) * bool(rest))


# Nothing in such a file tells what it is: the settings do.
FORMAT = Format(
    "Raw samples",
    (".raw", ".bin", ".pcm", ".dat"),
    lambda path, head: False,
    _read,
    remedy="If it holds bare samples, describe them: --rate 5e5 --set read.raw_type=int16 --set read.raw_channels=8.",
)
