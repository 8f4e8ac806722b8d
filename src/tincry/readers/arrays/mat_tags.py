"""A check of a .mat file's tags. SciPy looks up their types unchecked, so one damaged byte can end the process."""

import math
import struct
import zlib
from io import BytesIO
from typing import BinaryIO

_HEADER_BYTES = 128
_ORDERS = {b"IM": "<", b"MI": ">"}
_MATRIX, _COMPRESSED = 14, 15
_NUMBERS_AND_TEXT = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_SPARSE, _OPAQUE, _CLASSES_OF_VALUES = 5, 17, range(4, 16)
_COMPLEX = 0x800


def checked(file: BinaryIO) -> BinaryIO:
    """The same variables, no longer compressed, or a ValueError. Version 4 has no tags, and is returned as it is."""
    header = file.read(_HEADER_BYTES)
    if 0 in header[:4] or not (order := _ORDERS.get(header[-2:])):
        return file
    whole = BytesIO()
    whole.write(header)
    while len(tag := file.read(8)) == 8:
        kind, size = struct.unpack(f"{order}II", tag)
        variable = zlib.decompressobj().decompress(file.read(size)) if kind == _COMPRESSED else tag + file.read(size)
        if not _is_sound(variable, order):
            raise ValueError("a variable is cut off, or is not what its tags say")
        whole.writelines([variable[:4], struct.pack(f"{order}I", len(variable) - 8), memoryview(variable)[8:]])
    return whole


def _is_sound(variable: bytes, order: str) -> bool:
    """Whether each matrix has a known class and a shape that fits, and its values follow in all their parts."""
    at = owed = 0
    while at + 8 <= len(variable):
        kind, start, size, following = _element(variable, at, order)
        if kind in _NUMBERS_AND_TEXT:
            at, owed = following, max(owed - 1, 0)
        elif kind != _MATRIX or owed:
            return False
        elif not size:
            at = start
        else:
            flags, at = struct.unpack_from(f"{order}I", variable, start + 8)[0], start + 16
            _, start, size, _ = _element(variable, at, order)
            shape, group = struct.unpack_from(f"{order}{size // 4}i", variable, start), flags & 0xFF
            fits = bool(shape) and (group == _SPARSE or 0 <= math.prod(shape) <= len(variable))
            if group != _OPAQUE and not (0 < group < _OPAQUE and fits):
                return False
            # Its shape, its name, its values, and their imaginary parts and indices.
            owed = (group in _CLASSES_OF_VALUES) * (3 + bool(flags & _COMPLEX) + 2 * (group == _SPARSE))
    return at > 0 and not owed


def _element(variable: bytes, at: int, order: str) -> tuple[int, int, int, int]:
    """Its type, the start and size of its data, and where the next begins. Up to four bytes stand in the tag itself."""
    kind, size = struct.unpack_from(f"{order}II", variable, at)
    return (
        (kind & 0xFFFF, at + 4, kind >> 16, at + 8) if kind >> 16 else (kind, at + 8, size, at + 8 + size + -size % 8)
    )
