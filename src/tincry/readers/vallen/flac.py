"""FLAC as Vallen stores it: one channel of 16 bits, and a stream of its own for each record (RFC 9639).

libsndfile takes several times as long to open such a short stream and call back for its bytes as to decode it.
Whatever is unusual or damaged is still left to it.
"""

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros

from tincry.dsp.compiled import kernel, plain_step

# The marker, and a header of STREAMINFO as the only metadata.
_OPENING, _FIRST_FRAME = b"fLaC\x80\x00\x00\x22", 42
# Reading stops at the end of the stream, but may look this far beyond. The ones end any run of zeros.
_PADDING = b"\xff" * 256
_FIXED_PREDICTORS = np.array([[0, 0, 0, 0], [1, 0, 0, 0], [2, -1, 0, 0], [3, -3, 1, 0], [4, -6, 4, -1]])
_USUAL_ORDER, _MOST_ORDER, _LONGEST_FRAME = 8, 32, 2**16


def _checksum_of_byte(byte: int) -> int:
    """CRC-16 with the polynomial 0x8005."""
    remainder = byte << 8
    for _ in range(8):
        remainder = remainder << 1 ^ 0x18005 * (remainder >> 15)
    return remainder


_CHECKSUMS = np.array([_checksum_of_byte(byte) for byte in range(256)], np.uint16)


def decoded(stream: bytes) -> np.ndarray | None:
    """The samples as int16, or None unless it is a sound stream of the usual kind."""
    # After the rate's 20 bits: the channels less one, the bits less one, and the number of samples.
    facts = int.from_bytes(stream[18:26])
    count = facts & (2**36 - 1)
    if not stream.startswith(_OPENING) or (facts >> 36) & 0xFF != 15 or not 0 < count < 2**28:
        return None
    samples = np.empty(count, np.int16)
    return samples if _decode(np.frombuffer(stream + _PADDING, np.uint8), 8 * len(stream), samples) else None


@plain_step
def _bits(data: np.ndarray, at: int, count: int) -> int:
    """Up to 56 bits from bit `at` on. Unsigned indices spare the test for negative ones."""
    window = 0
    for i in range(8):
        window = window << 8 | data[np.uint64((at >> 3) + i)]
    return window >> (64 - (at & 7) - count) & ((1 << count) - 1)


@plain_step
def _signed(data: np.ndarray, at: int, count: int) -> int:
    value = _bits(data, at, count)
    return value - (value << 1 & 1 << count)


@plain_step
def _residuals(data: np.ndarray, at: int, end: int, values: np.ndarray, order: int) -> int:
    """Fill `values` from `order` on with Rice codes. Gives the next bit, which is beyond `end` after any fault."""
    method, parts = _bits(data, at, 2), 1 << _bits(data, at + 2, 4)
    if method or values.size % parts or values.size // parts < order:
        return end + 1
    at += 6
    for part in range(parts):
        low_bits = _bits(data, at, 4)
        at += 4
        # 15 opens residuals without a code, which encoders do not write by default.
        if low_bits == 15 or at > end:
            return end + 1
        # The next `held` bits wait at the top of `window`, so that most codes need no look at the data.
        window = held = 0
        for i in range(max(part * (values.size // parts), order), (part + 1) * (values.size // parts)):
            high = 0
            while leading_zeros(window) + 1 + low_bits > held:
                if at > end:
                    return at
                window, held = _bits(data, at, 56) << 8, 56
                if leading_zeros(window) >= 32:
                    high, at, held = high + 32, at + 32, 0
            zeros = leading_zeros(window)
            length = zeros + 1 + low_bits
            folded = (high + zeros) << low_bits | window >> (64 - length) & ((1 << low_bits) - 1)
            values[np.uint64(i)] = folded >> 1 ^ -(folded & 1)
            window, held, at = window << length, held - length, at + length
    return at


@plain_step
def _add_predictions(values: np.ndarray, start: int, weights: np.ndarray, order: int, shift: int) -> None:
    """The latest sample comes last into each sum, so that the rest need not wait for it."""
    for i in range(start, values.size):
        predicted = 0
        for j in range(order):
            predicted += weights[np.uint64(order - 1 - j)] * values[np.uint64(i - order + j)]
        values[np.uint64(i)] += predicted >> shift


@plain_step
def _subframe(data: np.ndarray, at: int, end: int, values: np.ndarray, weights: np.ndarray) -> int:
    """Fill `values`. Gives the next bit, which is beyond `end` after any fault."""
    kind, has_idle_bits, idle = _bits(data, at, 7), _bits(data, at + 7, 1), 0
    at += 8
    # Low bits that are zero throughout are not stored.
    while has_idle_bits and idle < 16:
        has_idle_bits, idle, at = 1 - _bits(data, at, 1), idle + 1, at + 1
    is_fixed, is_fitted = 8 <= kind <= 12, 32 <= kind < 64
    stored = 1 if kind == 0 else values.size if kind == 1 else kind - 8 if is_fixed else kind - 31
    if not (kind < 2 or is_fixed or is_fitted) or idle > 15 or stored > values.size or at + stored * (16 - idle) > end:
        return end + 1
    for i in range(stored):
        values[i] = _signed(data, at, 16 - idle)
        at += 16 - idle
    shift = 0
    if is_fitted:
        precision, shift = _bits(data, at, 4) + 1, _signed(data, at + 4, 5)
        if precision > 15 or shift < 0:
            return end + 1
        for j in range(stored):
            weights[j] = _signed(data, at + 9 + j * precision, precision)
        at += 9 + stored * precision
    elif is_fixed:
        for j in range(stored):
            weights[j] = _FIXED_PREDICTORS[stored, j]
    if kind == 0:
        values[:] = values[0]
    elif kind > 1:
        at = _residuals(data, at, end, values, stored)
        if stored <= _USUAL_ORDER:
            # A loop of fixed length is unrolled.
            weights[stored:] = 0
            _add_predictions(values[:_USUAL_ORDER], stored, weights, stored, shift)
            _add_predictions(values, _USUAL_ORDER, weights, _USUAL_ORDER, shift)
        else:
            _add_predictions(values, stored, weights, stored, shift)
    for i in range(values.size):
        values[i] <<= idle
    return at


@kernel
def _decode(data: np.ndarray, end: int, samples: np.ndarray) -> bool:
    """Whether the frames before bit `end` are sound, and fill `samples` exactly."""
    values, weights = np.empty(min(samples.size, _LONGEST_FRAME), np.int64), np.empty(_MOST_ORDER, np.int64)
    at, done = 8 * _FIRST_FRAME, 0
    while done < samples.size:
        opening = at
        # The sync code, and after the codes of length and rate, one channel of 16 bits.
        if at >= end or _bits(data, at, 15) != 0x7FFC or _bits(data, at + 24, 8) != 8:
            return False
        length_code, rate_code = _bits(data, at + 16, 4), _bits(data, at + 20, 4)
        # The frame's number has as many bytes as it has leading ones.
        at += 32 + 8 * max(leading_zeros(~_bits(data, at + 32, 8) << 56), 1)
        if length_code == 6 or length_code == 7:
            length = _bits(data, at, 8 * (length_code - 5)) + 1
            at += 8 * (length_code - 5)
        else:
            length = 192 if length_code == 1 else (144 if length_code < 6 else 1) << length_code
        if length_code == 0 or rate_code == 15 or done + length > samples.size:
            return False
        # Any rate, and the header's own checksum, which the frame's covers.
        at += 8 + (8 if rate_code == 12 else 16 if rate_code > 12 else 0)
        at = (_subframe(data, at, end, values[:length], weights) + 7) // 8 * 8 + 16
        if at > end:
            return False
        remainder = 0
        for byte in data[opening // 8 : at // 8]:
            remainder = (remainder << 8 & 0xFFFF) ^ _CHECKSUMS[np.uint64(remainder >> 8 ^ byte)]
        if remainder:
            return False
        for i in range(length):
            samples[np.uint64(done + i)] = values[i]
        done += length
    return at == end
