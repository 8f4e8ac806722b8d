"""From the bytes of a text file to its cells."""

import codecs
import csv
import locale
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path

import charset_normalizer

from tincry.core.errors import AnswerNeeded, InputError
from tincry.core.needs import Need

_UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be"]
_WESTERN = "cp1252"
# What other code pages turn into when they are read as the Western one, and no Western language writes.
_NOT_WESTERN = re.compile(
    r"[ðþýÐÞÝŸ¥¯]|[À-ÿ]{3}|[¡-¿][À-ÿ][¡-ÿ]|[¹³¿£](?<=\w.)[^\W\d_]|[a-z]{2}¹\b|[aeiyœ]æ\b|ê[bdgkz]|ñ[^aeiouáéíóú]|œ[^iu]"
)
# A heading holds a comma or a space more often than a tab or a semicolon.
_SEPARATORS = "\t;|, "
_HEAD_BYTES = 2**16
_TO_ZEROS = str.maketrans("123456789", "0" * 9)
# `str.splitlines` would end a line at these too.
_OTHER_BREAKS = "\v\f\x1c\x1d\x1e\x85\u2028\u2029"


def encoding_of(content: bytes, origin: Path, stated: str = "auto") -> str:
    """Unicode, or else the `stated` code page. By default that is this computer's own, in which Excel saves."""
    if content.isascii() and 0 not in content and stated == "auto":
        return "utf_8_sig"
    own = locale.getencoding()
    legacy = stated if stated != "auto" else own if own.lower().startswith("cp") and own != "cp65001" else _WESTERN
    matches = charset_normalizer.from_bytes(content, cp_isolation=[*_UNICODE, codecs.lookup(legacy).name], threshold=9)
    # Other encodings are hardly ever valid UTF-8, and only UTF-16 has zero bytes.
    match = min(
        matches,
        key=lambda each: (each.encoding != "utf_8", each.encoding.startswith("utf_16") != (0 in content[:64])),
        default=None,
    )
    if match is None:
        raise _encoding_needed(f"{origin} is neither Unicode nor in the encoding {legacy}", origin)
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding


def is_utf_8(path: Path) -> bool:
    """For a file that may be too large to hold. Only UTF-16 has zero bytes."""
    decoder = codecs.getincrementaldecoder("utf_8")()
    with path.open("rb") as file:
        try:
            while piece := file.read(2**16):
                if "\0" in decoder.decode(piece):
                    return False
            return not decoder.decode(b"", final=True)
        except UnicodeError:
            return False


def refuse_garbled(text: str, encoding: str, origin: Path) -> None:
    """A few accents cannot tell code pages apart, so text that does not look Western is asked about."""
    if encoding == _WESTERN and (found := _NOT_WESTERN.search(text)):
        shown = text[max(found.start() - 8, 0) : found.end() + 8]
        raise _encoding_needed(f"The encoding of {origin} cannot be told: as {_WESTERN} it holds {shown!r}", origin)


def _encoding_needed(cause: str, path: Path) -> InputError:
    return AnswerNeeded(
        f"{cause}. Save it as CSV UTF-8, or state its encoding, as in --encoding cp1250 (Polish, Czech), "
        "cp1251 (Russian), cp1254 (Turkish), gbk (Chinese) or cp1252 (Western).",
        Need("read.encoding", path),
    )


@dataclass(frozen=True, eq=False)
class Head:
    """The first lines of a text file. `unit` is the type of one code unit."""

    lines: tuple[str, ...] = ()
    unit: str = "u1"
    encoding: str = ""


def head_of(path: Path, start: int = 0, size: int = _HEAD_BYTES, encoding: str = "auto") -> Head:
    """The whole lines from byte `start` on, within `size` bytes. Empty for what is not text."""
    status = path.stat()
    return _head(path, start, size, status.st_size, (status.st_mtime_ns, status.st_ctime_ns), encoding)


@lru_cache(maxsize=8)
def _head(path: Path, start: int, size: int, file_size: int, changed: tuple[int, int], stated: str) -> Head:
    with path.open("rb") as file:
        content = file.read(_HEAD_BYTES)
        if len(content) < file_size:
            # Every encoding can be cut after an even number of bytes that ends in an ASCII one.
            content = content[: next((n for n in range(len(content) & ~1, 0, -2) if content[n - 1] < 0x80), 0)]
        try:
            encoding = encoding_of(content, path, stated)
        except InputError:
            return Head()
        unit = "u1"
        if encoding.startswith("utf_16"):
            unit = ">u2" if encoding.endswith("be") or content.startswith(codecs.BOM_UTF16_BE) else "<u2"
            encoding = "utf_16_be" if unit == ">u2" else "utf_16_le"
        file.seek(start)
        text = file.read(size).decode(encoding, "replace").removeprefix("\ufeff")
    lines = lines_of(text)
    if "\0" in text[:256]:
        return Head()
    return Head(tuple(lines[:-1] if start + size < file_size else lines), unit, encoding)


def lines_of(text: str) -> list[str]:
    """With their ends, which are CR, LF or both."""
    if any(each in text for each in _OTHER_BREAKS):
        return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)
    return text.splitlines(keepends=True)


def shapes_of(lines: Sequence[str]) -> list[str]:
    """The lines with every digit as 0.

    Thousands of rows have only a few shapes. What does not depend on the digits is asked once of each shape.

    >>> shapes_of(["1.5;-27", "CH2"])
    ['0.0;-00', 'CH0']
    """
    shapes = "\0".join(lines).translate(_TO_ZEROS).split("\0")
    return shapes if len(shapes) == len(lines) else [line.translate(_TO_ZEROS) for line in lines]


def is_text(path: Path) -> bool:
    """Bare samples may by chance be valid in a code page, but are then full of control codes."""
    lines = head_of(path).lines
    return bool(lines) and not re.search(r"[\x00-\x08\x0e-\x19]", "".join(lines))


def lacks_encoding(path: Path, encoding: str) -> bool:
    """Whether it is text that cannot be read in this one, or that is garbled for want of one."""
    if not (head := head_of(path, encoding=encoding)).lines:
        return bool(head_of(path, encoding="latin_1").lines)
    return encoding == "auto" and head.encoding == _WESTERN and bool(_NOT_WESTERN.search("".join(head.lines)))


def separator_of(headings: str) -> str:
    """Judged on the line of headings, which holds no decimal commas.

    >>> separator_of("Start, s;End, s;Label")
    ';'
    """
    return _sniffed(headings.translate(_TO_ZEROS))


@lru_cache(maxsize=256)
def _sniffed(headings: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    unquoted = re.sub(r'"[^"]*"', "x", headings).strip()
    return sniffer.sniff(unquoted if re.search(f"[{_SEPARATORS}]", unquoted) else ",", _SEPARATORS).delimiter


def split(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def rows_of(lines: Iterable[str], separator: str, origin: Path, first_line: int) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row, still padded, with the number of the line on which it starts."""
    # The added empty line comes out as an empty row, unless an open quotation mark swallows it.
    reader = csv.reader(chain(lines, ["\n"]), delimiter=separator, skipinitialspace=True)
    line = start = first_line
    cells: list[str] = []
    try:
        for cells in reader:
            start, line = line, first_line + reader.line_num
            yield start, cells
    except csv.Error as error:
        raise InputError(f"{origin}, line {line} cannot be read ({error}). Check its quotation marks.") from None
    if cells:
        raise InputError(f"{origin}, line {start}: a quotation mark is never closed. Close it or remove it.")
