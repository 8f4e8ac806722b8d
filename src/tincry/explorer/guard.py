"""Refuses every request that does not come from the explorer's own page."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data: blob:; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class OwnPageOnly:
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
            host.partition(":")[0] in (HOST, "localhost")
            and headers.get("origin", f"http://{host}") == f"http://{host}"
        )
        is_own &= headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        is_own &= scope.get("method") != "POST" or headers.get("content-type") == "application/json"
        app = self._app if is_own else PlainTextResponse("Only the explorer's own page may ask.", 403)
        await app(scope, receive, send_guarded)
