"""Where the rows of numbers begin in a text file, and what stands above them."""

import codecs
import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice, takewhile
from operator import methodcaller
from pathlib import Path

import pandas as pd

from tincry.core.errors import InputError
from tincry.readers.tables.headings import Column, headings_for, key_of, unit_in
from tincry.readers.text.columns import FILLER, NUMBER, Layout, narrowed
from tincry.readers.text.decoding import Head, head_of, separator_of, shapes_of, split
from tincry.readers.text.numbers import read_numbers

_RUN, _SAMPLED_ROWS, MOST_DAMAGED = 8, 200, 3
# What spreadsheets and instruments write in place of a number.
_BROKEN = re.compile(r"(?i)^(#[\w/]+[!?]?|n/?a|nan|null|err(or)?|over(flow|load|range)?|ovld|ovf)$")
_NUMBERS_ONLY = re.compile(r'[-+0-9.,;|eE\s"]*')
# Nearly every line is like one of these two, and then needs no closer look.
_PLAIN_ROW = re.compile(r'[-+.,;|\s"]*[0-9][-+0-9.,;|eE\s"]*')
_OPENS_WITH_WORD = re.compile(r"(?![EeIiNn])[A-Za-z]")
_REMARK = re.compile(r'(?i)(?<=[,;\t]) *"?(?!nan|inf)[^\W\d_][^\r\n]*')
_WRITTEN = re.compile(r"[-+]?[0-9]+(?:[.,' ][0-9]+)*(?:[eE][-+]?[0-9]{1,3})?")
_PAIR = re.compile(r'[\s"#%]*([^:=\t;,"]{1,80})[:=\t;,"]+[\s"]*(.*)')


@dataclass(frozen=True)
class Top:
    """The lines above the numbers, and the first lines of numbers, none blank. `start` is the first one's byte.

    `damaged` rows stood between the two.
    """

    path: Path
    unit: str
    above: list[str]
    lines: list[str]
    start: int
    damaged: tuple[str, ...] = ()

    @cached_property
    def facts(self) -> dict[str, str]:
        """The `KEY: value` lines."""
        pairs = filter(None, map(_PAIR.match, self.above))
        facts = {pair[1].strip(): pair[2].strip(' \t\r\n,;"') for pair in pairs}
        # Rigol puts the step among the headings, as `tInc = 1e-7` or below `Increment`.
        if step := re.search(
            r"(?:tInc *= *|Increment,?\s+(?:[^,]*,)+?(?=[^,]+,?\s*$))([-+.0-9eE]+)", "".join(self.above[-2:])
        ):
            facts["Sample interval (s)"] = step[1]
        return facts

    def fact(self, *keys: str) -> str:
        return next((value for key, value in self._keyed if key in keys), "")

    @cached_property
    def _keyed(self) -> list[tuple[str, str]]:
        return [(key_of(name), value) for name, value in self.facts.items()]

    def quantity(self, column: Column, unit: str = "") -> tuple[str, float] | None:
        """A stated number as it is written, and the size of its unit, which is `unit` if none is stated."""
        for heading in headings_for(column, list(self.facts)):
            value = [*self.facts.values()][heading.position]
            if not (written := _WRITTEN.match(value)):
                continue
            own = heading.unit or unit_in(re.split("[,;\t]", value[written.end() :])[0]) or unit
            if own in (column.units or ()) and abs(number := _value_of(written[0])) < 1e12:
                digits = written[0].replace(",", ".")
                return digits if NUMBER.fullmatch(digits) else repr(number), float((column.units or {})[own])
        return None

    @cached_property
    def layout(self) -> Layout:
        shapes = shapes_of(self.lines)
        bare = {shape: _REMARK.sub("", shape) for shape in set(shapes)}
        commented = any(shape != numbers for shape, numbers in bare.items())
        separator = self._separator([_REMARK.sub("", line) for line in self.lines] if commented else self.lines)
        rows = {shape: split(line.strip() if separator == " " else line, separator) for shape, line in bare.items()}
        used = tuple(sorted({at for shape in shapes[:_RUN] for at, cell in enumerate(rows[shape]) if cell}))
        decimal = "," if any("," in cell for row in rows.values() for cell in row) else "."
        return Layout(self.path, self.unit, self.start, separator, decimal, len(rows[shapes[0]]), used, commented)

    @cached_property
    def opening(self) -> list[list[str] | None]:
        """The first few lines, as the layout picks them."""
        return [self.layout.picked(line) for line in self.lines[:4]]

    @cached_property
    def headings(self) -> list[str]:
        """For each used column, its cells in the last lines above: a name, and perhaps a unit."""
        rows: list[list[str]] = []
        layout = self.layout
        for line in reversed(self.above[-2:]):
            line = line.lstrip("#% ")
            cells = split(line, layout.separator)
            if layout.separator == " ":
                cells = re.findall(r"[^\s(\[]+(?: ?[(\[][^)\]]{1,20}[)\]])?|[(\[][^)\]]{1,20}[)\]]", line)
            elif len(layout.used) == 1:
                cells = [line.strip()] * layout.width
            fits = len(cells) == layout.width if layout.separator == " " else len(cells) > layout.used[-1]
            if _holds_numbers(line) and len(cells) > 1:
                break
            if not fits or re.search(r"[:=]", cells[layout.used[0]]) or (rows and not _are_units(rows[0])):
                break
            rows.insert(0, [cells[at] for at in layout.used])
        return [" ".join(cells).strip() for cells in zip(*rows, strict=True)] or [""] * len(layout.used)

    def _separator(self, lines: list[str]) -> str:
        """A comma between whole numbers may be a decimal mark, and is then hidden from the search."""
        text, first = "".join(lines), lines[0]
        if re.search(r'[.;|"]|\S\t+\S|,[-+ \t\r\n]|,[0-9]+,', text) or "," not in text:
            return separator_of(first)
        is_decimal = re.search(r",0[0-9]|-0,|,[0-9]+[eE]", text) or len({each.count(",") for each in lines}) > 1
        if not is_decimal and not self.above:
            raise InputError(
                f"{self.path}: the comma in {first.strip()!r} may be a decimal mark or may part two columns. "
                "Put a line of headings on top."
            )
        if not is_decimal and "," in self.above[-1]:
            return ","
        return " " if len(first.split()) > 1 else ";"


@lru_cache(maxsize=256)
def _value_of(written: str) -> float:
    """NaN if it is unclear. The files of a folder state the same few numbers."""
    try:
        return float(read_numbers(pd.DataFrame({"": [written]}), str, True).to_numpy()[0, 0])
    except InputError:
        return float("nan")


def _are_units(cells: Sequence[str]) -> bool:
    return any(re.fullmatch(r"[muμ]?[sv]|sec|seconds?|volts?|k?n", unit_in(cell)) for cell in cells)


def top_of(path: Path, skipped: int = 0, encoding: str = "auto") -> Top | None:
    """None for a file that has no run of numbers near its top, after `skipped` lines that are not blank."""
    status = path.stat()
    return _top(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns), skipped, encoding)


def _filled(head: Head, start: int = 0) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    return ((at, line) for at, line in enumerate(islice(head.lines, start, None), start) if line.strip(FILLER))


# All files of a folder are recognised before the first is read. A top takes some 20 kB.
@lru_cache(maxsize=1024)
def _top(path: Path, stamp: tuple[int, ...], skipped: int, encoding: str) -> Top | None:
    head = head_of(path, encoding=encoding)
    if beside := _with_header_beside(path, head):
        return beside
    run, filled = 0, []
    for place, (number, line) in enumerate(_filled(head)):
        filled.append((number, line))
        run = run + 1 if place >= skipped and _holds_numbers(line) else 0
        if run == _RUN:
            first = place - _RUN + 1
            first += _is_caption([line for _, line in filled[first : first + _RUN]])
            # A damaged row among the first must not pass for a heading, and those before it for a title.
            alike = (at for at in range(skipped, first) if _is_like(filled[at][1], line))
            first = next(alike, first)
            lines = _sampled(islice(head.lines, filled[first][0], None))
            above, damaged = _without_damaged([line for _, line in filled[:first]], lines[-1])
            # Keysight leaves the first samples of its channels empty.
            usual = _numbers_in(lines[-1], lines[-1])
            odd = next(at for at, line in enumerate(lines) if _numbers_in(line, lines[-1]) == usual)
            odd *= not skipped and usual == _numbers_in(lines[-2], lines[-1])
            damaged += [line for line in lines[:odd] if any(_cells_like(line, lines[-1])[1:])]
            at = next(at for at, line in islice(_filled(head, filled[first][0]), odd, None) if line is lines[odd])
            lines, start = lines[odd : odd + _SAMPLED_ROWS], offset_of(path, head, at)
            return Top(path, head.unit, above, lines, start, tuple(each.strip() for each in damaged))
    return None


def _sampled(lines: Iterator[str]) -> list[str]:
    """The first rows of numbers, and before them any number of rows that hold only a time."""
    rows, empty = filter(_holds_numbers, lines), []
    for line in rows:
        empty.append(line)
        if not re.fullmatch(r'[\s"]*[-+.,0-9Ee]+[ "]*(?:[,;\t][ "]*)+\s*', line):
            break
    following = list(islice(lines, _SAMPLED_ROWS))
    if all(map(_holds_numbers, set(shapes_of(following)))):
        return [*empty, *following]
    return [*empty, *islice(chain(filter(_holds_numbers, following), rows), _SAMPLED_ROWS)]


def _with_header_beside(path: Path, head: Head) -> Top | None:
    """Tektronix writes its header beside the first rows, in three columns before each channel's two."""
    # Without Python's loop, as nearly every file is no such one.
    last = deque(islice(filter(methodcaller("strip", FILLER), head.lines), _SAMPLED_ROWS), 1)
    if not last or not (found := re.match(r'[ "]*([,;\t])(?:[ "]*\1){2}[ "]*[-+0-9]', last[0])):
        return None
    filled = list(islice(_filled(head), _SAMPLED_ROWS))
    rows = [split(line, found[1]) for _, line in filled]
    first = next((at for at, row in enumerate(rows) if len(row) > 4 and _WRITTEN.fullmatch(row[4])), len(rows))
    if not (facts := [f"{row[0]}: {' '.join(row[1:3])}" for row in rows[first:] if row[0]]):
        return None
    form = '"{}"' if found[1] == "," and '"' in filled[-1][1] else "{}"
    used = {at for at, cell in enumerate(rows[-1]) if cell}
    lines = [found[1].join(form.format(cell) * (at in used) for at, cell in enumerate(row)) + "\n" for row in rows]
    above = [*facts, ":", *(line for _, line in filled[:first])]
    return Top(path, head.unit, above, lines[first:], offset_of(path, head, filled[first][0]))


def _cells_like(line: str, row: str) -> list[str]:
    """Split as that row of numbers is. Without a point in it, a comma may be a decimal mark."""
    if '"' in row:
        return split(line, separator_of(row))
    separator = next((each for each in "\t;|" if each in row.strip()), "," if "." in row and "," in row else None)
    return [cell.strip(' \t\r\n"') for cell in line.split(separator)]


def _numbers_in(line: str, row: str) -> int:
    return sum(bool(NUMBER.fullmatch(cell.replace(",", "."))) for cell in _cells_like(line, row))


def _without_damaged(above: list[str], row: str) -> tuple[list[str], list[str]]:
    """A broken row or two between the headings and the numbers must not hide the headings, or pass for them."""
    width, last = len(_cells_like(row.strip(), row)), len(above)
    unreadable = list(
        takewhile(lambda line: re.fullmatch(r"[\W\deE]*[0-9][.,][0-9][\W\deE]*", line[:200]), above[::-1])
    )
    if len(unreadable) > MOST_DAMAGED:
        return above[: -len(unreadable)], unreadable[::-1]
    for at in reversed(range(max(last - MOST_DAMAGED - 1, 0), last)):
        line, cells = above[at], _cells_like(above[at].strip(), row)
        names = sum(bool(re.match(r"[#%\s]*[(\[]?[^\W\d_]", cell)) and not _BROKEN.search(cell) for cell in cells)
        is_fact = re.search(r"[:=]", line) or (re.match(r"[^\W\d_]{3}", cells[0]) and len(cells) != width)
        is_numbered = all(cell.isdigit() for cell in cells) and _is_caption([line, row])
        is_row = re.fullmatch(r"[-+]?[0-9]+[.,][0-9][^:]*", cells[0])
        is_rule = len(cells) != width and not re.search(r"[^-=_*+\s,;|]", line)
        if (is_fact and not is_row) or is_numbered or is_rule:
            break
        if _are_units(cells) or (2 * names > width and len(cells) >= width and not is_row):
            return above[: at + 1], above[at + 1 :]
        last = at if is_row and last == at + 1 else last
    return above[:last], above[last:]


def _is_like(line: str, row: str) -> bool:
    if not _holds_numbers(line):
        return False
    marks = [re.sub(r"[^,;|\t.]", "", each.strip()) for each in (line, row)]
    return marks[0] == marks[1] and not _is_caption([line, row])


def _holds_numbers(line: str) -> bool:
    if _PLAIN_ROW.fullmatch(line):
        return True
    if _OPENS_WITH_WORD.match(line):
        return False
    line = _REMARK.sub("", line)
    return bool(_NUMBERS_ONLY.fullmatch(re.sub("(?i)nan|inf", "0", line)) and re.search("(?i)[0-9]|nan", line))


def _is_caption(lines: list[str]) -> bool:
    """Whether the first line counts the columns or the rows, or is a date, and is no row itself."""
    first, *rest = ([token for token in re.split(r'[\s;|",]+', line) if token] for line in lines)
    if re.match(r'[\s"]*[0-9]{1,4}([-.])[0-9]{1,2}\1[0-9]', lines[0]):
        return True
    if not all(token.isdigit() for token in first) or all(token.lstrip("-").isdigit() for row in rest for token in row):
        return False
    numbered = len(first) > 1 and [int(token) - int(first[0]) for token in first] == list(range(len(first)))
    return numbered or (len(first) == 1 and len(first[0]) > 2 and all(len(row[0].split(".")[0]) < 3 for row in rest))


def offset_of(path: Path, head: Head, line: int, start: int = 0) -> int:
    """The byte at which a line of ASCII begins, in a `head` that was read from `start`."""
    with path.open("rb") as file:
        file.seek(start)
        lines = narrowed(file.read(4 * sum(map(len, head.lines[: line + 1])) + 8), head.unit).splitlines(keepends=True)
    mark = 3 if lines[0].startswith(codecs.BOM_UTF8) else int(lines[0][0] == 255)
    units = sum(map(len, lines[:line])) or mark
    return start + units * (1 if head.unit == "u1" else 2)
