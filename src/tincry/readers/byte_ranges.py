"""Bytes by position, from a plain file or from a deflated member of a zip archive."""

import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

from tincry.readers.format import damaged, faults_of

BLOCK_BYTES = 2**22
INPUT_BYTES = 2**14

# Given a position and a length.
ReadAt = Callable[[int, int], bytes]


@dataclass(frozen=True)
class Plain:
    """Bytes from `offset` on. They are read, not mapped: mapped pages would count as resident memory."""

    path: Path
    offset: int = 0

    @contextmanager
    def open(self) -> Iterator[ReadAt]:
        def read_at(position: int, length: int) -> bytes:
            file.seek(self.offset + position)
            return _whole(file.read(length), length, self.path)

        with faults_of(self.path), self.path.open("rb") as file:
            yield read_at


@dataclass(frozen=True)
class Deflated:
    """A deflate stream at `offset`, of `size` bytes once inflated.

    Deflate cannot seek. The process keeps the last few blocks, and the inflater's state (40 kB) at each
    block that it has passed. Reads in rising order inflate each block once; others start near their place.
    """

    path: Path
    offset: int
    size: int
    # Also keeps a changed file from being served from the caches.
    checksum: int

    @contextmanager
    def open(self) -> Iterator[ReadAt]:
        with faults_of(self.path, zlib.error):
            yield self._read_at

    def _read_at(self, position: int, length: int) -> bytes:
        pieces = []
        for number in range(position // BLOCK_BYTES, -(-(position + length) // BLOCK_BYTES)):
            start = position - number * BLOCK_BYTES
            pieces.append(memoryview(_block(self, number))[max(start, 0) : start + length])
        return _whole(b"".join(pieces), length, self.path)


def _whole(data: bytes, length: int, path: Path) -> bytes:
    if len(data) != length:
        raise damaged(path, "it ends before its samples do")
    return data


@dataclass(frozen=True)
class _Checkpoint:
    inflater: Any
    position: int
    checksum: int


@lru_cache(maxsize=16)
def _checkpoints(stream: Deflated) -> tuple[threading.Lock, list[_Checkpoint]]:
    return threading.Lock(), [_Checkpoint(zlib.decompressobj(-zlib.MAX_WBITS), stream.offset, 0)]


@lru_cache(maxsize=12)
def _block(stream: Deflated, number: int) -> bytes:
    lock, checkpoints = _checkpoints(stream)
    with stream.path.open("rb") as file:
        with lock:
            while len(checkpoints) <= number + 1:
                block, after = _inflate(stream, file, len(checkpoints) - 1, checkpoints[-1])
                checkpoints.append(after)
                if len(checkpoints) == number + 2:
                    return block
        return _inflate(stream, file, number, checkpoints[number])[0]


def _inflate(stream: Deflated, file: BinaryIO, number: int, start: _Checkpoint) -> tuple[bytes, _Checkpoint]:
    inflater, position, pieces = start.inflater.copy(), start.position, []
    missing = min(BLOCK_BYTES, stream.size - number * BLOCK_BYTES)
    while missing > 0:
        file.seek(position)
        packed = file.read(INPUT_BYTES)
        pieces.append(inflater.decompress(packed, missing))
        position += len(packed) - len(inflater.unconsumed_tail)
        missing -= len(pieces[-1])
        if missing and (inflater.eof or not packed):
            raise zlib.error("it ends before its samples do")
    block = b"".join(pieces)
    checksum = zlib.crc32(block, start.checksum)
    if (number + 1) * BLOCK_BYTES >= stream.size and checksum != stream.checksum:
        raise zlib.error("its checksum is wrong")
    return block, _Checkpoint(inflater, position, checksum)
