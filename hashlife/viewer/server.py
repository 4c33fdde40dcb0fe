"""The web server. It listens on loopback, and answers only requests that bear this launch's token.

The token is the first part of every path. The Host and Origin checks keep out other sites, also by DNS
rebinding. No request ever names a file.
"""

import json
import secrets
import socket
from collections.abc import Awaitable, Callable
from functools import cache
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp, Receive, Scope, Send

import hashlife_catalog
from hashlife.errors import FileError, HashlifeError, LimitError
from hashlife.io.load import load_entry
from hashlife.pattern import Pattern
from hashlife.render.images import preview
from hashlife.runtime.budget import CancelledError
from hashlife.viewer.session import Message, Session
from hashlife_rle.tree.box import ONE_CELL

LARGEST_UPLOAD = 64 << 20
_LARGEST_MESSAGE = 4 << 20
_STATIC = Path(__file__).parent / "static"
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

Handler = Callable[[Request], Awaitable[Response]]


class Viewer:
    def __init__(self, pattern: Pattern, port: int = 0) -> None:
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise FileError(f"port {port}: {error.strerror}") from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, token = self._socket.getsockname()[1], secrets.token_urlsafe(24)
        self.url = f"http://127.0.0.1:{port}/{token}/"
        self.session = Session(pattern)
        app = _guarded(Starlette(routes=[Mount(f"/{token}", routes=_routes(self.session))]), port, token)
        config = uvicorn.Config(app, log_level="error", lifespan="off", ws="none", proxy_headers=False)
        self._server = _Server(config, self.session)

    def serve(self) -> None:
        """Until Ctrl-C, or `stop`."""
        self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, session: Session) -> None:
        super().__init__(config)
        self._session = session

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._session.cancel()
        await super().shutdown(sockets)


def _guarded(app: ASGIApp, port: int, token: str) -> ASGIApp:
    hosts = {f"{name}:{port}" for name in ("127.0.0.1", "localhost")}

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        host, given = headers.get("host"), scope["path"].removeprefix("/").split("/")[0]
        is_ours = host in hosts and headers.get("origin", f"http://{host}") == f"http://{host}"
        if is_ours and secrets.compare_digest(given.encode(), token.encode()):
            await app(scope, receive, send)
        else:
            await PlainTextResponse("Open the address that `hashlife view` printed.", 403, _HEADERS)(
                scope, receive, send
            )

    return guard


def _answering(handler: Handler) -> Handler:
    async def answer(request: Request) -> Response:
        try:
            response = await handler(request)
        except HashlifeError as error:
            text = str(error).encode(errors="replace").decode()
            status = 413 if isinstance(error, _TooLargeError) else 400
            response = JSONResponse({"error": text, "cancelled": isinstance(error, CancelledError)}, status)
        except (KeyError, TypeError, ValueError, RecursionError, ClientDisconnect):
            response = JSONResponse({"error": "the request makes no sense"}, 400)
        response.headers.update(_HEADERS)
        return response

    return answer


class _TooLargeError(LimitError):
    pass


async def _body(request: Request, most: int) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most:
            raise _TooLargeError(f"the page takes at most {most >> 20}M; open larger files with `hashlife view FILE`")
    return bytes(body)


async def _message(request: Request) -> Message:
    return dict(json.loads(await _body(request, _LARGEST_MESSAGE)))


@cache
def _thumbnail(name: str) -> bytes:
    pattern = load_entry(name)
    return preview(pattern.tree, pattern.rule, (pattern.bounds or ONE_CELL).pad(1), 128)


def _routes(session: Session) -> list[Route]:
    files = {path.name: path for path in _STATIC.iterdir()}

    async def static(request: Request) -> Response:
        path = files.get(request.path_params.get("name", "index.html"))
        return Response(path.read_bytes(), media_type=_TYPES[path.suffix]) if path else Response(status_code=404)

    async def catalog(_: Request) -> Response:
        keys = ("name", "title", "aliases", "kind", "description", "discoverer")
        return JSONResponse([{key: getattr(entry, key) for key in keys} for entry in hashlife_catalog.entries()])

    async def thumbnail(request: Request) -> Response:
        return Response(await run_in_threadpool(_thumbnail, request.path_params["name"]), media_type="image/png")

    async def frame(request: Request) -> Response:
        return Response(await run_in_threadpool(session.frame, await _message(request)))

    async def export(request: Request) -> Response:
        return Response(await run_in_threadpool(session.export, (await _message(request))["format"]))

    async def cancel(_: Request) -> Response:
        session.cancel()
        return JSONResponse({})

    async def act(request: Request) -> Response:
        name = request.path_params["name"]
        message = {"data": await _body(request, LARGEST_UPLOAD)} if name == "open" else await _message(request)
        return JSONResponse(await run_in_threadpool(session.act, name, message))

    reads = {"/": static, "/catalog": catalog, "/thumbnail/{name}": thumbnail, "/{name}": static}
    writes = {"/frame": frame, "/export": export, "/cancel": cancel, "/act/{name}": act}
    return [
        Route(path, _answering(handler), methods=[method])
        for method, handlers in (("POST", writes), ("GET", reads))
        for path, handler in handlers.items()
    ]
