"""Every address of the app. No part of one is ever taken as a path."""

import base64
import hashlib
import inspect
import re
from collections.abc import Awaitable, Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from tincry.app.desk import Desk
from tincry.app.guard import OwnPageOnly
from tincry.app.screens import (
    browse,
    event,
    explore,
    home,
    inputs,
    load,
    publish,
    results,
    runs,
    sensors,
    settings,
    specimens,
    stream,
    study,
    teach,
    watch,
)
from tincry.core.errors import InputError

_Endpoint = Callable[[Request], Awaitable[Response]]
_SCREENS = (
    browse, event, explore, home, inputs, load, publish, results, runs, sensors, settings, specimens, stream,
    study, teach, watch
)  # fmt: skip
_STATIC = Path(__file__).parent / "static"
# Windows takes these from a registry that other programs spoil.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_MOST_BYTES = 2**23


def make_app(desk: Desk, key: str) -> Starlette:
    plotly = find_spec("plotly")
    assert plotly and plotly.origin, "it is a dependency"
    files = {
        path.relative_to(_STATIC).as_posix(): path for path in _STATIC.rglob("*") if path.suffix in (".css", ".js")
    }
    files["vendor/plotly.js"] = Path(plotly.origin).parent / "package_data" / "plotly.min.js"
    routes = [Route(f"/{key}/", _file(_STATIC / "index.html", {"Content-Security-Policy": _policy_of_page()}))]
    routes += [Route(f"/{key}/{name}", _file(path, {})) for name, path in files.items()]
    for screen in _SCREENS:
        base = f"/{key}/api/{screen.__name__.rpartition('.')[2]}"
        # A download is a link, so it is asked for by GET, and must change nothing.
        for method, answers in (("POST", screen.ANSWERS), ("GET", getattr(screen, "DOWNLOADS", ()))):
            routes += [Route(f"{base}/{each.__name__}", _answering(desk, each), methods=[method]) for each in answers]
    refusals: dict[Any, Any] = dict.fromkeys((InputError, ValidationError, OSError, Exception), _refusal)
    return Starlette(routes=routes, middleware=[Middleware(OwnPageOnly, key=key)], exception_handlers=refusals)


def _policy_of_page() -> str:
    """The page's one inline script, which says where its libraries are, is allowed by its checksum."""
    [script] = re.findall('type="importmap">(.*?)</script>', (_STATIC / "index.html").read_text(encoding="utf-8"), re.S)
    checksum = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return (
        f"default-src 'self'; script-src 'self' 'sha256-{checksum}'; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )


def _file(path: Path, headers: dict[str, str]) -> _Endpoint:
    async def endpoint(request: Request) -> Response:
        return FileResponse(path, headers=headers, media_type=_TYPES[path.suffix])

    return endpoint


def _answering(desk: Desk, answer: Callable[[Desk, Any], Any]) -> _Endpoint:
    kind = list(inspect.signature(answer).parameters.values())[1].annotation

    async def endpoint(request: Request) -> Response:
        if request.method != "POST":
            text = request.query_params.get("question", "{}").encode()
        elif int(request.headers.get("content-length", _MOST_BYTES)) < _MOST_BYTES:
            text = await request.body()
        else:
            raise InputError(f"That is more than the {_MOST_BYTES // 2**20} MB that the page may send at once.")
        question = kind.model_validate_json(text)
        return await run_in_threadpool(lambda: _response(answer(desk, question)))

    return endpoint


def _response(value: Any) -> Response:
    """pandas writes arrays at once, and NaN as null."""
    if isinstance(value, Response):
        return value
    text = pd.DataFrame({0: [{"answer": value}]}).to_json(orient="values", double_precision=15, default_handler=str)
    return Response(text[2:-2], media_type="application/json")


def _refusal(request: Request, error: Exception) -> Response:
    """A fault in the input is an answer like any other, which a browser would log as an error if its status said so."""
    if isinstance(error, ValidationError):
        return JSONResponse({"problem": error.errors()[0]["msg"]}, 400)
    if isinstance(error, InputError | OSError):
        return _response_of_problem(str(error), 200 if request.method == "POST" else 400)
    advice = "Your files and runs are unharmed. Please report this, with what tincry's own window shows."
    return _response_of_problem(f"tincry met a fault of its own ({type(error).__name__}: {error}). {advice}", 500)


def _response_of_problem(message: str, status: int) -> Response:
    # A file's name may hold bytes that are no text.
    return JSONResponse({"problem": message.encode(errors="replace").decode()}, status)
