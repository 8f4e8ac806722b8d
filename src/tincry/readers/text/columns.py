"""Columns of numbers in a text file of any size, parsed a block at a time whenever they are read."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from tincry.core.errors import InputError
from tincry.readers.format import damaged, faults_of
from tincry.readers.text.decoding import lines_of, shapes_of, split

_BLOCK_BYTES, _TAIL_BYTES = 2**18, 2**13
FILLER = '\r\n\t ,;|"\x1a'


@dataclass(frozen=True)
class Layout:
    """Rows of `width` cells from byte `start` on, with numbers at the positions `used`."""

    path: Path
    unit: str
    start: int
    separator: str
    decimal: str
    width: int
    used: tuple[int, ...]
    # Whether rows may end in a comment.
    commented: bool = False

    @property
    def step(self) -> int:
        return np.dtype(self.unit).itemsize

    def read(self, start: int, stop: int) -> bytes:
        with faults_of(self.path), self.path.open("rb") as file:
            file.seek(start)
            return narrowed(file.read(stop - start), self.unit)

    def picked(self, line: str) -> list[str] | None:
        """The used cells with decimal points, or None if the line is no such row."""
        cells = split(line.strip() if self.separator == " " else line, self.separator) if len(line) < 2**16 else []
        if len(cells) <= self.used[-1] or (any(cells[self.width :]) and not self.commented):
            return None
        numbers = [cells[at].replace(",", ".") for at in self.used]
        return numbers if all(map(NUMBER.fullmatch, numbers)) else None

    def picked_columns(self, lines: Sequence[str]) -> list[list[str]]:
        """What `picked` makes of those lines that are rows, by column."""
        # Where each shape of line holds its used cells and nothing else, all are split at once.
        if all(self.picked(shape) == self._all_cells(shape) for shape in set(shapes_of(lines))):
            cells = self._all_cells("\n".join(lines))
        else:
            cells = [cell for line in lines for cell in self.picked(line) or ()]
        return [cells[at :: len(self.used)] for at in range(len(self.used))]

    def _all_cells(self, text: str) -> list[str]:
        return text.replace(self.separator, " ").replace('"', " ").replace(",", ".").split()


NUMBER = re.compile(r"(?i)[-+]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]{1,3})?|nan|inf)")


def narrowed(content: bytes, unit: str) -> bytes:
    """One byte for each code unit. Rows of numbers are ASCII in every encoding, so nothing needs decoding."""
    if unit == "u1":
        return content
    return np.minimum(np.frombuffer(content, unit, len(content) // 2), 255).astype(np.uint8).tobytes()


def is_blank(line: str) -> bool:
    return not line.strip(FILLER)


@dataclass(frozen=True, eq=False)
class TextColumns:
    """Block `i` lies between `offsets[i]` and `offsets[i + 1]`, and holds rows `edges[i]` to `edges[i + 1]`.

    The last rows begin at byte `tail`.
    """

    layout: Layout
    offsets: np.ndarray
    edges: np.ndarray
    tail: int
    is_cut: bool

    @classmethod
    def indexed(cls, layout: Layout, stop: int | None = None) -> "TextColumns":
        """Count the rows up to byte `stop`, without any closing remarks and a last row that is cut."""
        from tincry.readers.text.rows import count_rows  # Its kernel brings Numba and SciPy, which are slow to import.

        tail, stop, is_cut = _end_of_rows(layout, stop or layout.path.stat().st_size)
        offsets, edges = [layout.start], [0]
        while offsets[-1] < stop:
            text = layout.read(offsets[-1], min(offsets[-1] + _BLOCK_BYTES, stop))
            is_last = offsets[-1] + len(text) * layout.step >= stop
            length = len(text) if is_last else text.rfind(b"\n") + 1 or text.rfind(b"\r") + 1
            if not length:
                raise damaged(layout.path, f"after row {edges[-1]:,} it holds no lines")
            offsets.append(offsets[-1] + length * layout.step)
            edges.append(edges[-1] + count_rows(text, length))
        return cls(layout, np.array(offsets), np.array(edges), tail, is_cut)

    @property
    def shape(self) -> tuple[int, ...]:
        return int(self.edges[-1]), len(self.layout.used)

    @property
    def dtype(self) -> np.dtype:
        return np.dtype(np.float64)

    def rows(self, positions: np.ndarray) -> np.ndarray:
        return np.array([[self.column(at, row, row + 1)[0] for at in range(self.shape[1])] for row in positions])

    def column(self, column: int, start: int, stop: int) -> np.ndarray:
        return self._span(self._block, column, start, stop)

    def spans(self, spans: Iterable[tuple[int, int, int]]) -> list[np.ndarray]:
        """`column` for each, without parsing a block again for spans that follow each other."""
        block = lru_cache(maxsize=2 * self.shape[1])(self._block)
        return [self._span(block, *each) for each in spans]

    def _span(self, block: Callable[[int, int], np.ndarray], column: int, start: int, stop: int) -> np.ndarray:
        first, last = self.edges.searchsorted(start, "right") - 1, self.edges.searchsorted(stop)
        values = np.concatenate([block(number, column) for number in range(first, last)])
        return values[start - self.edges[first] : stop - self.edges[first]]

    def first_rows(self) -> Iterator[tuple[int, list[str]]]:
        """The number and the cells of the row that opens each block after the first."""
        for offset, row in zip(self.offsets[1:-1], self.edges[1:], strict=False):
            lines = self.layout.read(offset, offset + 1024).decode("latin-1").splitlines()[:-1]
            if cells := self.layout.picked(next((line for line in lines if not is_blank(line)), "")):
                yield int(row), cells

    def last_cells(self, column: int) -> list[str]:
        """Of the last few hundred rows, as they are written."""
        text = self.layout.read(self.tail, self.offsets[-1]).decode("latin-1")
        return self.layout.picked_columns(lines_of(text))[column]

    def _block(self, block: int, column: int) -> np.ndarray:
        from tincry.readers.text.rows import parsed

        text, count = self.layout.read(*self.offsets[block : block + 2]), self.edges[block + 1] - self.edges[block]
        if (values := parsed(text, self.layout, column, count)) is None:
            values = np.array([cells[column] for cells in self._ragged(text, self.edges[block])], np.float64)
        if len(values) != count:
            raise damaged(self.layout.path, "it changed while it was read")
        return values

    def _ragged(self, text: bytes, before: int) -> Iterator[Sequence[str]]:
        """Line by line, for empty rows and odd cells, and to name a row that is at fault."""
        lines = (line.decode("utf-8", "replace") for line in text.splitlines())
        for row, line in enumerate((line for line in lines if not is_blank(line)), before + 1):
            if (cells := self.layout.picked(line)) is None:
                raise InputError(
                    f"{self.layout.path}: row {row:,} of its numbers reads {line[:60]!r}, which is not "
                    f"{len(self.layout.used)} number(s) like the first row. Correct it, or export the file again."
                )
            yield cells


def _end_of_rows(layout: Layout, stop: int) -> tuple[int, int, bool]:
    """The bytes at which the last rows begin and end, and whether a cut row follows them."""
    stop -= (stop - layout.start) % layout.step
    start = max(layout.start, stop - _TAIL_BYTES)
    lines, is_cut = layout.read(start, stop).splitlines(keepends=True), False
    if lines and start > layout.start:
        start += len(lines.pop(0)) * layout.step
    while lines and layout.picked(lines[-1].decode("latin-1")) is None:
        line = lines.pop()
        is_cut |= bool(re.match(rb'[\s",;]*[-+.0-9]', line))
        stop -= len(line) * layout.step
    if not lines:
        raise damaged(layout.path, "it does not end in rows of numbers like its first")
    return start, stop, is_cut
