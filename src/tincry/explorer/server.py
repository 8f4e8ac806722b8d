"""The web server. It listens on loopback, and answers only its own page."""

import hashlib
import io
import socket
import webbrowser
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from threading import Thread
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tincry.errors import InputError
from tincry.explorer.columns import shown
from tincry.explorer.plots import plotted
from tincry.explorer.portrait import portrait
from tincry.explorer.questions import Choice, HitQuestion, Labelling, PlotQuestion
from tincry.explorer.signals import Signals
from tincry.explorer.table import HitTable
from tincry.report import style
from tincry.report.view import floats
from tincry.settings import Settings
from tincry.store import load_run
from tincry.store.spreadsheet import write_csv

Question = TypeVar("Question", bound=Settings)
_Endpoint = Callable[[Request], Awaitable[Response]]

_HOST, _USUAL_PORT = "127.0.0.1", 8642
_STATIC = Path(__file__).parent / "static"
# Windows takes these from a registry that other programs spoil.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data: blob:; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_MOST_BYTES, _EXPORTED_ROWS = 2**18, 20_000


class _OwnPageOnly:
    """Another site can make the browser ask, by a form, a script, or a name of its own that leads here."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        host = headers.get("host", "")
        is_own = (
            host.partition(":")[0] in (_HOST, "localhost")
            and headers.get("origin", f"http://{host}") == f"http://{host}"
        )
        is_own &= headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        is_own &= scope.get("method") != "POST" or headers.get("content-type") == "application/json"
        app = self._app if is_own else PlainTextResponse("Only the explorer's own page may ask.", 403)
        await app(scope, receive, send_guarded)


def _json(value: Any) -> Response:
    """pandas writes arrays at once, and NaN as null."""
    return Response(
        pd.Series([value]).to_json(orient="values", double_precision=15)[1:-1], media_type="application/json"
    )


def _answering(run_id: str, kind: type[Question], answer: Callable[[Question], Any]) -> _Endpoint:
    async def endpoint(request: Request) -> Response:
        # A tab that was left open knows hits by their rows in an earlier run.
        if request.headers.get("tincry-run", "") not in ("", run_id):
            raise InputError("The run has changed since this page was loaded. Reload the page.")
        if int(request.headers.get("content-length", _MOST_BYTES)) >= _MOST_BYTES:
            raise InputError("The question is too long.")
        question = kind.model_validate_json(await request.body())
        return await run_in_threadpool(lambda: _json(answer(question)))

    return endpoint


def _file(path: Path) -> _Endpoint:
    async def endpoint(request: Request) -> Response:
        return FileResponse(path, media_type=_TYPES[path.suffix])

    return endpoint


def _refusal(request: Request, error: Exception) -> Response:
    return PlainTextResponse(error.errors()[0]["msg"] if isinstance(error, ValidationError) else str(error), 400)


class _Explorer:
    def __init__(self, folder: Path, inputs: Path | None) -> None:
        run = load_run(folder)
        if run.hits.empty:
            raise InputError(f"{folder} has no hits to look at.")
        self._folder, self.table = folder, HitTable(run, folder)
        self.run_id = hashlib.sha256(f"{folder.resolve()}{run.summary}".encode(errors="replace")).hexdigest()
        self._signals = Signals(run, self.table.sources, inputs)

    def warm_up(self) -> None:
        """Index the first recording and load the compiled code, before the first click."""
        portrait(self.table, self._signals, int(np.isfinite(floats(self.table.hits, "record_length_s")).argmax()))

    def about(self, _: Settings) -> dict[str, Any]:
        table, sensors = self.table, self.table.run.details.get("sensors", pd.DataFrame(columns=["channel"]))
        files = [path for source in table.sources for path in source.files]
        places = files if len(files) <= 4 else dict.fromkeys(path.parent for path in files)
        inputs = " ".join(f'"{each}"' for each in places)
        folder = self._folder.resolve()
        return {
            "id": self.run_id,
            "title": folder.name,
            "hits": len(table.hits),
            "columns": {name: shown(name)[0] for name in table.numeric},
            "colourings": table.colourings,
            "choices": {
                name: table.groups(name).categories.tolist() for name in (table.colourings[0], "source", "channel")
            },
            "sensors": {name: floats(sensors, name) * shown(name)[1] for name in ("channel", "x_m", "y_m", "z_m")},
            "palette": [style.colour(number) for number in range(9)],
            "missing": self._signals.missing(),
            "train": f'tincry train {inputs or "INPUT"} --labels "{folder}" --recipe "{folder / "recipe.toml"}"',
        }

    def counts(self, choice: Choice) -> dict[str, Any]:
        table, selected = self.table, self.table.selected(choice)
        return {
            "shown": table.filtered(choice).sum(),
            "selected": None if selected is None else selected.sum(),
            "legend": table.legend(choice),
            "labels": table.labelled["label"].cat.categories.tolist(),
            "labelled": table.labelled["label_origin"].value_counts().to_dict(),
            "unmatched": table.unmatched_labels,
        }

    def hit(self, question: HitQuestion) -> dict[str, Any] | None:
        row, place, count = self.table.stepped(question)
        if row is None:
            return None
        places = [self.table.values(axis, slice(row, row + 1))[0] for axis in question.axes]
        return portrait(self.table, self._signals, row) | {"place": place, "count": count, "places": places}

    def export(self, request: Request) -> Response:
        rows = self.table.chosen(Choice.model_validate_json(request.query_params.get("choice", "{}")))

        def pieces() -> Iterator[bytes]:
            for start in range(0, len(rows) or 1, _EXPORTED_ROWS):
                write_csv(
                    self.table.exported(rows[start : start + _EXPORTED_ROWS]), piece := io.BytesIO(), header=not start
                )
                yield piece.getvalue()

        return StreamingResponse(
            pieces(), 200, {"Content-Disposition": "attachment; filename=selection.csv"}, "text/csv"
        )


def make_app(run: str | Path, inputs: Path | None = None) -> Starlette:
    """Every address is listed here: no part of one is ever taken as a path."""
    explorer, plotly = _Explorer(Path(run), inputs), find_spec("plotly")
    assert plotly and plotly.origin, "it is a dependency"
    files = {f"/{path.name}": path for path in _STATIC.iterdir()} | {"/": _STATIC / "index.html"}
    files["/plotly.js"] = Path(plotly.origin).parent / "package_data" / "plotly.min.js"
    table = explorer.table
    questions: dict[str, tuple[Any, Callable[[Any], Any]]] = {
        "about": (Settings, explorer.about),
        "counts": (Choice, explorer.counts),
        "plot": (PlotQuestion, lambda question: plotted(table, question)),
        "hit": (HitQuestion, explorer.hit),
        "label": (Labelling, table.label),
        "undo": (Labelling, lambda question: table.labels.undo(question.tab)),
    }
    routes = [Route(address, _file(path)) for address, path in files.items()] + [Route("/api/export", explorer.export)]
    routes += [
        Route(f"/api/{name}", _answering(explorer.run_id, *each), methods=["POST"]) for name, each in questions.items()
    ]
    Thread(target=explorer.warm_up, daemon=True).start()
    refusals: dict[Any, Any] = dict.fromkeys((InputError, ValidationError), _refusal)
    return Starlette(routes=routes, middleware=[Middleware(_OwnPageOnly)], exception_handlers=refusals)


def serve(run: Path, inputs: Path | None, port: int | None, open_browser: bool, tell: Callable[[str], None]) -> None:
    """Until Ctrl+C. `tell` is given the address."""
    app = make_app(run, inputs)
    with _listening(port) as listener, suppress(KeyboardInterrupt):
        tell(address := f"http://{_HOST}:{listener.getsockname()[1]}/")
        if open_browser:
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        config = uvicorn.Config(app, log_level="warning", ws="none", lifespan="off", timeout_graceful_shutdown=2)
        uvicorn.Server(config).run([listener])


def _listening(port: int | None) -> socket.socket:
    try:
        return socket.create_server((_HOST, _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listening(0)
        raise InputError(f"Port {port} cannot be used ({error.strerror}). Choose another with --port.") from None
