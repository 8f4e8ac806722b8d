"""Ctrl+C that cannot get lost.

Python drops a `KeyboardInterrupt` that strikes in a finaliser or a callback from C, and Matplotlib and Numba run many
of those. So the request is noted too, and raised again at the next safe place.
"""

import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType

_asked = threading.Event()
_is_wanted: ContextVar[Callable[[], bool]] = ContextVar("is_wanted", default=lambda: True)


def stop_if_asked() -> None:
    if _asked.is_set():
        raise KeyboardInterrupt
    if not _is_wanted.get()():
        raise CancelledError


@contextmanager
def only_while(is_wanted: Callable[[], bool]) -> Iterator[None]:
    """Within this, and in this thread alone, `stop_if_asked` raises `CancelledError` once the work is not wanted."""
    token = _is_wanted.set(is_wanted)
    try:
        yield
    finally:
        _is_wanted.reset(token)


@contextmanager
def heeding_interrupts() -> Iterator[None]:
    """Within this, `stop_if_asked` raises once Ctrl+C was pressed. A program's own signal handlers are left alone."""
    is_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    taken = [number for number in numbers if signal.getsignal(number) is signal.default_int_handler]
    for number in taken:
        signal.signal(number, _note)
    try:
        yield
    except Exception:
        # Compiled code may turn the interrupt into an error of its own.
        stop_if_asked()
        raise
    finally:
        for number in taken:
            signal.signal(number, signal.default_int_handler)
        if taken:
            _asked.clear()


def _note(number: int, frame: FrameType | None) -> None:
    _asked.set()
    raise KeyboardInterrupt
