"""Where a TDMS channel's samples lie. npTDMS takes longer over each chunk than a small one takes to read."""

from array import array
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from io import BufferedReader
from typing import Any, BinaryIO

import numpy as np

# Bits of a segment's table of contents.
_INTERLEAVED, _BIG_ENDIAN, _DAQMX = 1 << 5, 1 << 6, 1 << 7


@dataclass
class Chunks:
    """Segment `i` holds samples `edges[i]` to `edges[i + 1]`.

    Its three `places` are the byte at which they begin, the samples in a chunk, and the bytes from chunk to chunk.
    """

    dtype: np.dtype
    edges: "array[int]" = field(default_factory=lambda: array("q", [0]))
    places: "array[int]" = field(default_factory=lambda: array("q"))

    def read(self, file: BufferedReader, start: int, stop: int) -> np.ndarray:
        """Unscaled, and fewer if the file has lost them."""
        samples, size, filled = np.empty(stop - start, self.dtype), self.dtype.itemsize, 0
        content = samples.view(np.uint8).data
        for at in range(bisect_right(self.edges, start) - 1, bisect_left(self.edges, stop)):
            position, count, stride = self.places[3 * at : 3 * at + 3]
            row, end = max(start - self.edges[at], 0), min(stop, self.edges[at + 1]) - self.edges[at]
            while row < end:
                chunk, within = divmod(row, count)
                length = min(count - within, end - row)
                file.seek(position + chunk * stride + within * size)
                filled += file.readinto(content[filled : filled + length * size])
                row += length
        return samples[: filled // size]


def skip_repeated_metadata(reader: Any) -> None:
    """Make npTDMS's reader take a segment that begins byte for byte as the last one did for a copy of it."""
    read_metadata, known, known_at = reader._read_segment_metadata, b"", 0

    def read(file: BinaryIO, position: int, index_cache: Any, last: Any, *rest: Any) -> tuple[Any, Any]:
        nonlocal known, known_at
        if known and position > known_at and file.read(len(known)) == known:
            end = position + last.next_segment_pos - last.position
            if end <= reader._data_file_size and not last.segment_incomplete:
                segment = type(last)(position, last.toc_mask, end, position + len(known), False, last.index + 1)
                segment.chunk_size_cached = last.chunk_size_cached
                segment._reuse_previous_segment_metadata(last)
                return segment, None
        file.seek(position)
        segment, properties = read_metadata(file, position, index_cache, last, *rest)
        file.seek(position)
        known, known_at = file.read(segment.data_position - position), position
        return segment, properties

    reader._read_segment_metadata = read


@dataclass
class PlainChunks:
    """By channel path, up to the first of npTDMS's segments that is cut, or is not stored in the usual way."""

    found: dict[str, Chunks] = field(default_factory=dict)
    _listed: int = 0
    _is_plain: bool = True

    def of(self, path: str, segments: list[Any]) -> Chunks | None:
        while self._is_plain and self._listed < len(segments):
            self._is_plain = _add_chunks(self.found, segments[self._listed])
            self._listed += 1
        return self.found.get(path)

    def forget_from(self, segment: Any) -> None:
        if self._listed > segment.index:
            self._listed, self._is_plain = segment.index, True
        for each in self.found.values():
            while each.places and each.places[-3] >= segment.position:
                del each.places[-3:], each.edges[-1]


def _add_chunks(found: dict[str, Chunks], segment: Any) -> bool:
    """Whether the segment is plain."""
    if not segment.num_chunks:
        return True
    if segment.toc_mask & (_INTERLEAVED | _BIG_ENDIAN | _DAQMX) or segment.final_chunk_lengths_override is not None:
        return False
    position = segment.data_position
    stride = (segment.next_segment_pos - position) // segment.num_chunks
    for each in segment.ordered_objects:
        if not each.has_data:
            continue
        if each.scaler_data_types is not None:
            return False
        if each.number_values and each.data_type.nptype is not None:
            if (chunks := found.get(each.path)) is None:
                chunks = found[each.path] = Chunks(each.data_type.nptype.newbyteorder("<"))
            chunks.edges.append(chunks.edges[-1] + each.number_values * segment.num_chunks)
            chunks.places.extend((position, each.number_values, stride))
        position += each.data_size
    return True
