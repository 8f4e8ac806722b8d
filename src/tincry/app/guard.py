"""Refuses every request that does not come from the app's own page."""

from collections.abc import Mapping
from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"
_HEADERS = {
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
# A report or a figure may come from anyone's run, so only the page itself may run a script.
_INERT = "sandbox allow-downloads; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
_NO_KEY = (
    "This address lacks tincry's secret key, which is new at each start. "
    "Use the address that tincry printed when it started, or start it again."
)


class OwnPageOnly:
    """The key, which begins each path, keeps out other people on this computer.

    It is no cookie, as a browser sends those to every port. Another site can make the browser ask, by a form, a script,
    or a name of its own that leads here, so that is refused even with the key.
    """

    def __init__(self, app: ASGIApp, key: str) -> None:
        self._app, self._key = app, key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Content-Security-Policy", _INERT)
            await send(message)

        key, _, path = scope["path"].removeprefix("/").partition("/")
        app = self._app
        if not compare_digest(key.encode(errors="replace"), self._key.encode()):
            app = PlainTextResponse(_NO_KEY, 403)
        elif not _is_own(Headers(scope=scope), scope["method"], is_page=not path):
            app = PlainTextResponse("Only tincry's own page may ask.", 403)
        await app(scope, receive, send_guarded)


def _is_own(headers: Mapping[str, str], method: str, is_page: bool) -> bool:
    host = headers.get("host", "")
    if host.partition(":")[0] not in (HOST, "localhost") or headers.get("origin", f"http://{host}") != f"http://{host}":
        return False
    if method == "POST" and headers.get("content-type") != "application/json":
        return False
    # The file that opens the browser counts as another site. The page alone holds nothing of the user's.
    is_opened = is_page and headers.get("sec-fetch-dest") == "document"
    return is_opened or headers.get("sec-fetch-site", "none") in ("none", "same-origin")
