"""How kernels are compiled, and the few operations that Numba lacks."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import event
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_REORDERED = {"reassoc", "contract", "nsz", "arcp"}


@cache
def _steps_digest() -> str:
    """Of this package's source, which holds every step that a kernel in another file may inline."""
    return hashlib.sha256(
        b"".join(each.read_bytes() for each in sorted(Path(__file__).parent.glob("*.py")))
    ).hexdigest()


class _Cache(FunctionCache):
    """Numba's own looks only at the kernel's file, and would go on serving a step that has changed since."""

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return *super()._index_key(sig, codegen), _steps_digest()


def _cached(compiler: Decorator) -> Decorator:
    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        dispatcher: Any = compiler(function)
        # Without a writable folder, each run compiles anew.
        with suppress(RuntimeError):
            dispatcher._cache = _Cache(function)
        return dispatcher

    return decorate


# Free of the GIL so that threads scale. Inlined, since a call reaches one optimised copy of its callee in the run that
# compiles and another in those that load the cache, and their sums round differently.
_compiled = partial(njit, nogil=True, error_model="numpy", forceinline=True)
# A step is what only kernels call. It is cached within its callers and never alone: a caller that is built from cached
# code rounds differently from one that is built from the source.
plain_step: Decorator = _compiled(fastmath=False)
# A product and a sum may become one instruction.
fused_step: Decorator = _compiled(fastmath={"contract"})
# Sums may be reordered, which lets loops use vector instructions. The order is fixed for a given length.
summing_step: Decorator = _compiled(fastmath=_REORDERED)
kernel, fused_kernel, summing_kernel = _cached(plain_step), _cached(fused_step), _cached(summing_step)
# For indices that come from a file.
checked_kernel = _cached(njit(nogil=True, boundscheck=True))


class _CompileNotice(event.Listener):
    """Says once that the wait is for the compiler. Numba raises the event only when its cache has nothing."""

    said = False

    def on_start(self, started: event.Event) -> None:
        if not self.said and started.data["dispatcher"].__module__.startswith("tincry."):
            self.said = True
            logging.getLogger("tincry").warning("Compiling tincry's numerical code. Later runs start at once.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())


@intrinsic
def float_bits(context: Any, value: Any) -> Any:
    """A float32's bits as an int32. Those of positive floats sort as the floats do."""
    return types.int32(types.float32), lambda _, builder, __, args: builder.bitcast(args[0], ir.IntType(32))


@intrinsic
def bits_float(context: Any, bits: Any) -> Any:
    return types.float32(types.int32), lambda _, builder, __, args: builder.bitcast(args[0], ir.FloatType())


@summing_step
def quick_log(value: np.float32) -> np.float32:
    """The logarithm of a positive float32 to 1e-7. Unlike the library's, a loop over it becomes vector code."""
    bits = float_bits(value)
    exponent = np.int32(bits - 0x3F3504F3) >> 23  # leaves a mantissa between 1/√2 and √2
    mantissa = bits_float(np.int32(bits - (exponent << 23)))
    z = (mantissa - np.float32(1)) / (mantissa + np.float32(1))
    z2 = z * z
    series = np.float32(2) + z2 * (np.float32(2 / 3) + z2 * (np.float32(2 / 5) + z2 * np.float32(2 / 7)))
    return np.float32(np.int32(exponent)) * np.float32(0.6931471805599453) + z * series


@plain_step
def peak_of(signal: np.ndarray) -> np.float32:
    """The largest magnitude of a float32 signal. Compared as integers, since a float maximum stays scalar."""
    largest = np.int32(0)
    for i in range(signal.size):
        largest = max(largest, np.int32(float_bits(signal[i]) & 0x7FFFFFFF))
    return bits_float(largest)


@summing_step
def mean_of(signal: np.ndarray) -> float:
    total = 0.0
    for i in range(signal.size):
        total += signal[i]
    return total / signal.size


@summing_step
def deviation_of(signal: np.ndarray) -> float:
    mean, total = mean_of(signal), 0.0
    for i in range(signal.size):
        total += (signal[i] - mean) * (signal[i] - mean)
    return np.sqrt(total / signal.size)


@plain_step
def first_reaching(signal: np.ndarray, level: np.float32) -> int:
    """The first sample whose magnitude is at least `level`, or the length."""
    start = 0
    while start + 64 <= signal.size and peak_of(signal[start : start + 64]) < level:
        start += 64
    while start < signal.size and abs(signal[start]) < level:
        start += 1
    return start


@plain_step
def smallest_step(signal: np.ndarray) -> np.float32:
    """The smallest change between neighbours, which for digitised samples is one count. 0 for a constant."""
    later = signal[1:]
    least = np.uint32(0xFFFFFFFF)
    for i in range(later.size):
        # Taking 1 wraps a change of zero round to the largest value.
        least = min(least, np.uint32((float_bits(later[i] - signal[i]) & 0x7FFFFFFF) - 1))
    return bits_float(np.int32(least + 1))
