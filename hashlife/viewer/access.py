"""Who gets in: requests from our own page that bear this launch's token, as the first part of their path.

The Host and Origin checks keep out other sites, also by DNS rebinding. Other users can read a browser's command
line, so it gets a second token, which works once and leads to the first.
"""

import os
import secrets
import time
from contextlib import suppress
from pathlib import Path

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_SECONDS_TO_LAUNCH = 120
_HTTP_PORT = 80


class Guard:
    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._port, self._token = app, port, token
        ends = [f":{port}", ""] if port == _HTTP_PORT else [f":{port}"]  # Browsers leave out the usual port.
        self._hosts = {name + end for name in ("127.0.0.1", "localhost") for end in ends}
        self._launch_token, self._launch_ends = "", 0.0

    def new_launch_token(self) -> str:
        self._launch_token, self._launch_ends = secrets.token_urlsafe(24), time.monotonic() + _SECONDS_TO_LAUNCH
        return self._launch_token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._answerer(scope)(scope, receive, send)

    def _answerer(self, scope: Scope) -> ASGIApp:
        headers = Headers(scope=scope)
        host, given = headers.get("host"), scope["path"].removeprefix("/").split("/")[0].encode()
        if host in self._hosts and headers.get("origin", f"http://{host}") == f"http://{host}":
            if secrets.compare_digest(given, self._token.encode()):
                return self._app
            is_launch = time.monotonic() < self._launch_ends and secrets.compare_digest(
                given, self._launch_token.encode()
            )
            if is_launch and not _is_another_user(scope["client"][1], self._port):
                self._launch_ends = 0
                return RedirectResponse(f"/{self._token}/", 303, HEADERS)
        return PlainTextResponse("Open the address that `hashlife view` printed.", 403, HEADERS)


def _is_another_user(their_port: int, our_port: int) -> bool:
    """Linux, where command lines are public, also tells who owns a connection. Under WSL that is root."""
    ends = (f":{their_port:04X}", f":{our_port:04X}")
    for table in ("tcp", "tcp6"):
        with suppress(OSError):
            for row in map(str.split, Path("/proc/net", table).read_text().splitlines()[1:]):
                if (row[1][-5:], row[2][-5:]) == ends and int(row[7]) not in (0, os.getuid()):
                    return True
    return False
