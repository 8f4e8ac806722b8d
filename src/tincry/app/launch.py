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
from tincry.app.explore.questions import AboutHits
from tincry.app.forms import fields
from tincry.app.guard import HOST
from tincry.app.screens import explore
from tincry.app.server import make_app
from tincry.core.errors import InputError

_USUAL_PORT = 8642
_BROWSER_STARTS_S = 30


def serve(desk: Desk, run: Path | None, port: int | None, open_browser: bool, tell: Callable[[str], None]) -> None:
    """Until Ctrl+C. `tell` is given the address, which leads to `run` if there is one."""
    key = secrets.token_hex(24)
    with closing(desk), listening(port) as listener, suppress(KeyboardInterrupt), _Opener() as opener:
        place = f"#explore?{urlencode({'run': run.resolve()})}" if run else ""
        config = uvicorn.Config(
            make_app(desk, key), log_level="warning", ws="none", lifespan="off", timeout_graceful_shutdown=2
        )
        tell(address := f"http://{HOST}:{listener.getsockname()[1]}/{key}/{place}")
        Thread(target=_get_ready, args=(desk, run), daemon=True).start()
        if open_browser:
            Thread(target=opener.open, args=(address,), daemon=True).start()
        uvicorn.Server(config).run([listener])


def _get_ready(desk: Desk, run: Path | None) -> None:
    """What the page asks first, while the browser starts. A fault is told when it does ask."""
    fields()
    if run:
        with suppress(InputError):
            explore.about(desk, AboutHits(run=run))


def listening(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((HOST, _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listening(0)
        raise InputError(f"Port {port} cannot be used ({error.strerror}). Choose another with --port.") from None
    # asyncio does not do this for such a socket, and each small answer would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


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
