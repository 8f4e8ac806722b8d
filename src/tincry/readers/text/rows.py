"""Counting the rows of a long text."""

import numpy as np

from tincry.dsp.compiled import kernel
from tincry.readers.text.columns import FILLER

# For each byte: 1 if it makes its line a row, and 2 if it ends a line.
_KINDS = np.array([2 if code in b"\r\n" else chr(code) not in FILLER for code in range(256)], np.uint8)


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
