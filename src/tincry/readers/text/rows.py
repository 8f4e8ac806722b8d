"""Counting the rows of a long text, and parsing one of its columns."""

import numpy as np

from tincry.dsp.compiled import kernel, plain_step
from tincry.dsp.vectors import get
from tincry.readers.text.columns import FILLER, Layout

# For each byte: 1 if it makes its line a row, and 2 if it ends a line.
_KINDS = np.array([2 if code in b"\r\n" else chr(code) not in FILLER for code in range(256)], np.uint8)
_LF, _CR, _TAB, _SPACE, _QUOTE, _PLUS, _MINUS, _ZERO, _SMALL_E, _LARGE_E = b'\n\r\t "+-0eE'
_POWERS = np.array([float(f"1e{power}") for power in range(281)])


def count_rows(text: bytes, length: int) -> int:
    """Of its first `length` bytes."""
    return _counted(np.frombuffer(text, np.uint8, length), _KINDS)


@kernel
def _counted(text: np.ndarray, kinds: np.ndarray) -> int:
    # Where every line ends in a digit, the rows can be counted on whole vectors.
    later, ends, others = text[1:], np.int32(0), np.int32(0)
    for i in range(later.size):
        closes = ((later[i] == 10) | (later[i] == 13)) & (text[i] != 10) & (text[i] != 13)
        is_digit = (text[i] >= 48) & (text[i] <= 57)
        ends, others = np.int32(ends + (closes & is_digit)), np.int32(others + (closes & ~is_digit))
    if not others and kinds[text[-1]] == 2:
        return int(ends)
    count = seen = 0
    for i in range(text.size):
        kind = kinds[text[i]]
        count += seen & (kind >> 1)
        seen = (seen | kind) & ~(kind >> 1) & 1
    return count + seen


def parsed(text: bytes, layout: Layout, column: int, count: int) -> np.ndarray | None:
    """None unless there are `count` rows, each of a width that fits the layout and with a finite number in this column.

    It is fast because other cells are only stepped over, and nothing is made of them. A number of up to 15 digits,
    with an exponent such as instruments write, is the nearest float. Any other may be off in its last two bits.
    """
    values, marks = np.empty(count), (ord(layout.separator), ord(layout.decimal))
    widths = layout.used[-1] + 1, len(text) if layout.commented else layout.width
    # The added line end stops every loop.
    is_whole = _parse(np.frombuffer(text + b"\n", np.uint8), *marks, widths, layout.used[column], values)
    return values if is_whole else None


@kernel
def _parse(
    text: np.ndarray, separator: int, decimal: int, widths: tuple[int, int], wanted: int, values: np.ndarray
) -> bool:
    at = row = 0
    while at < text.size:
        if _ends_line(get(text, at)):
            at += 1
            continue
        if row == values.size:
            return False
        cell = 0
        while True:
            at = _past_padding(text, at, separator)
            is_quoted = get(text, at) == _QUOTE
            at += is_quoted
            if cell == wanted:
                at, values[row] = _number(text, at, decimal)
                if np.isnan(values[row]):
                    return False
            else:
                closing = _QUOTE if is_quoted else separator
                while get(text, at) != closing and not _ends_line(get(text, at)):
                    at += 1
            if is_quoted and get(text, at) != _QUOTE:
                return False
            end, cell = at + is_quoted, cell + 1
            at = _past_padding(text, end, separator)
            if _ends_line(get(text, at)):
                break
            if get(text, end if separator == _SPACE else at) != separator:
                return False
            at += separator != _SPACE
        if cell < widths[0] or cell > widths[1]:
            return False
        row += 1
    return row == values.size


@plain_step
def _ends_line(byte: int) -> bool:
    return (byte == _LF) | (byte == _CR)


@plain_step
def _past_padding(text: np.ndarray, at: int, separator: int) -> int:
    while get(text, at) == _SPACE or (get(text, at) == _TAB and separator != _TAB):
        at += 1
    return at


@plain_step
def _number(text: np.ndarray, start: int, decimal: int) -> tuple[int, float]:
    """Where it ends, and its value, which is NaN if there is none."""
    sign, first = _sign(text, start)
    at, digits, exponent = _digits(text, first, 0)
    count = at - first
    if get(text, at) == decimal:
        end, digits, dropped = _digits(text, at + 1, digits)
        at, count, exponent = end, count + end - at - 1, exponent + dropped - (end - at - 1)
    if get(text, at) == _SMALL_E or get(text, at) == _LARGE_E:
        direction, first = _sign(text, at + 1)
        at, power, _ = _digits(text, first, 0)
        count, exponent = count * (at > first), exponent + direction * power
    if not count or abs(exponent) >= _POWERS.size:
        return at, np.nan
    return at, sign * (digits / _POWERS[-exponent] if exponent < 0 else digits * _POWERS[exponent])


@plain_step
def _sign(text: np.ndarray, at: int) -> tuple[int, int]:
    """And where the digits begin. Without a branch, as a signal's sign cannot be foreseen."""
    is_negative = get(text, at) == _MINUS
    return 1 - 2 * is_negative, at + (is_negative | (get(text, at) == _PLUS))


@plain_step
def _digits(text: np.ndarray, at: int, number: int) -> tuple[int, int, int]:
    """Where they end, the number with them added on, and how many were dropped for want of room."""
    dropped = 0
    while get(text, at) >= _ZERO and get(text, at) <= _ZERO + 9:
        if number < 9 * 10**17:
            number = 10 * number + (get(text, at) - _ZERO)
        else:
            dropped += 1
        at += 1
    return at, number, dropped
