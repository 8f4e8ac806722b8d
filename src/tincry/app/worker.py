"""The process that runs the app's commands, so that the page stays alive, and a crash takes only this one down."""

import _thread
import io
import signal
import time
import traceback
from contextlib import redirect_stderr, redirect_stdout, suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from threading import Lock, Thread

from numba.core import event

from tincry.core.errors import InputError
from tincry.core.loading import loading_libraries

STOP = "stop"
_TOLD_EVERY_S = 0.1


def work(pipe: Connection) -> None:
    """Hears a command's arguments or `STOP`. Tells of its progress, and last of its state and message."""
    # The app is told to stop in the same way, and then stops this.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    commands: SimpleQueue[list[str] | None] = SimpleQueue()
    Thread(target=_listen, args=(pipe, commands), daemon=True).start()
    with suppress(KeyboardInterrupt, OSError):
        # While the user is still choosing.
        with loading_libraries():
            import tincry.report.page
            import tincry.workflows.analyze  # noqa: F401

        while (arguments := commands.get()) is not None:
            with event.install_listener("numba:compile", tell := _Teller(pipe)):
                pipe.send(("end", *_run(arguments, tell)))


def _listen(pipe: Connection, commands: SimpleQueue[list[str] | None]) -> None:
    with suppress(EOFError, OSError):
        while (message := pipe.recv()) != STOP:
            commands.put(message)
    commands.put(None)
    _thread.interrupt_main()


class _Teller(event.Listener):
    """Of the progress, and that Numba is compiling, which it does only when its cache has nothing."""

    def __init__(self, pipe: Connection) -> None:
        self._pipe, self._lock, self._label, self._told_at = pipe, Lock(), "", 0.0

    def __call__(self, label: str, done: int, total: int) -> None:
        with self._lock:
            if label != self._label or done == total or time.monotonic() > self._told_at + _TOLD_EVERY_S:
                self._label, self._told_at = label, time.monotonic()
                self._pipe.send(("progress", label, done, total))

    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].__module__.startswith("tincry."):
            with self._lock:
                self._pipe.send(("compiling",))

    def on_end(self, ended: event.Event) -> None:
        pass


def _run(arguments: list[str], tell: _Teller) -> tuple[str, str]:
    from tincry.cli.app import run_command

    try:
        # What the command prints is in its run folder too.
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            return "cancelled" if run_command(arguments, tell) else "done", ""
    except InputError as error:
        return "failed", str(error)
    except MemoryError:
        return "failed", "The computer ran out of memory. Close other programs, or analyse fewer recordings at once."
    except Exception as error:
        traceback.print_exc()
        advice = "Please report this, with what tincry's own window shows."
        return "failed", f"tincry met a fault of its own ({type(error).__name__}: {error}). {advice}"
