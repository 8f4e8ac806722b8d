"""Starting the app: its port, its key, and the browser."""

import os
import secrets
import socket
import tempfile
import time
import webbrowser
from collections.abc import Callable
from contextlib import closing, suppress
from html import escape
from pathlib import Path
from threading import Thread
from urllib.parse import urlencode

import uvicorn

from tincry.app.desk import Desk
from tincry.app.guard import HOST
from tincry.app.server import make_app
from tincry.core.errors import InputError

_USUAL_PORT = 8642
_BROWSER_STARTS_S = 30


def serve(desk: Desk, run: Path | None, port: int | None, open_browser: bool, tell: Callable[[str], None]) -> None:
    """Until Ctrl+C. `tell` is given the address, which leads to `run` if there is one."""
    key = secrets.token_hex(24)
    with closing(desk), _listening(port) as listener, suppress(KeyboardInterrupt), _Opener() as opener:
        place = f"#explore?{urlencode({'run': run.resolve()})}" if run else ""
        config = uvicorn.Config(
            make_app(desk, key), log_level="warning", ws="none", lifespan="off", timeout_graceful_shutdown=2
        )
        tell(address := f"http://{HOST}:{listener.getsockname()[1]}/{key}/{place}")
        if open_browser:
            Thread(target=opener.open, args=(address,), daemon=True).start()
        uvicorn.Server(config).run([listener])


def _listening(port: int | None) -> socket.socket:
    try:
        return socket.create_server((HOST, _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listening(0)
        raise InputError(f"Port {port} cannot be used ({error.strerror}). Choose another with --port.") from None


class _Opener:
    """On Linux and macOS everyone can read a program's arguments, so the browser gets the key in a private file."""

    _file: Path | None = None

    def __enter__(self) -> "_Opener":
        return self

    def __exit__(self, *_: object) -> None:
        if self._file:
            self._file.unlink(missing_ok=True)

    def open(self, address: str) -> None:
        if os.name == "nt":
            webbrowser.open(address)
            return
        # A browser from a snap can read neither the temporary folder nor a hidden file.
        with suppress(OSError):
            with tempfile.NamedTemporaryFile(
                "w", dir=Path.home(), prefix="tincry-", suffix=".html", delete=False
            ) as file:
                self._file = Path(file.name)
                file.write(f'<!doctype html><meta http-equiv="refresh" content="0;url={escape(address)}">')
            webbrowser.open(self._file.as_uri())
            time.sleep(_BROWSER_STARTS_S)
            self.__exit__()
