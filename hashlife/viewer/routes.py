"""The requests that the page makes. None of them names a file."""

import json
from collections.abc import Awaitable, Callable
from functools import cache
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

import hashlife_catalog
from hashlife.api.loading import load_entry
from hashlife.errors import HashlifeError, LimitError
from hashlife.runtime.budget import CancelledError
from hashlife.viewer import exchange, showing
from hashlife.viewer.access import HEADERS
from hashlife.viewer.messages import Message, box_of, integer
from hashlife.viewer.rule_menu import rule_menu
from hashlife.viewer.storage import thumbnail
from hashlife.viewer.tab import Tab
from hashlife.viewer.workspace import Workspace

_LARGEST_MESSAGE = 4 << 20
_UPLOADS = ("open", "open_text", "paste")
_STATIC = {path.name: path for path in (Path(__file__).parent / "static").iterdir()}
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


class _TooLargeError(LimitError):
    pass


async def _message(request: Request) -> Message:
    """The body, with the parts of the path on top."""
    is_upload = request.path_params.get("action") in _UPLOADS
    body, most = bytearray(), exchange.LARGEST_UPLOAD if is_upload else _LARGEST_MESSAGE
    async for chunk in request.stream():
        body += chunk
        if len(body) > most:
            raise _TooLargeError(f"the page takes at most {most >> 20}M; open larger files with `hashlife view FILE`")
    return ({"data": bytes(body)} if is_upload else dict(json.loads(body or "{}"))) | request.path_params


def _answering(handler: Callable[[Message], Any]) -> Callable[[Request], Awaitable[Response]]:
    """A handler returns a response, bytes, or something to send as JSON."""

    async def answer(request: Request) -> Response:
        try:
            reply = await run_in_threadpool(handler, await _message(request))
            response = reply if isinstance(reply, Response) else _response(reply)
        except HashlifeError as error:
            status = 413 if isinstance(error, _TooLargeError) else 400
            response = _response({"error": str(error), "cancelled": isinstance(error, CancelledError)}, status)
        except (LookupError, TypeError, ValueError, OverflowError, AttributeError, RecursionError, ClientDisconnect):
            response = JSONResponse({"error": "the request makes no sense"}, 400)
        response.headers.update(HEADERS)
        return response

    return answer


def _response(reply: Any, status: int = 200) -> Response:
    if isinstance(reply, bytes):
        return Response(reply, media_type="application/octet-stream")
    return Response(json.dumps(reply), status, media_type="application/json")  # As ASCII, whatever a comment holds.


def _static(message: Message) -> Response:
    path = _STATIC.get(message.get("name", "index.html"))
    return Response(path.read_bytes(), media_type=_TYPES[path.suffix]) if path else Response(status_code=404)


def _catalog(_: Message) -> list[Message]:
    keys = ("name", "title", "aliases", "kind", "description", "discoverer")
    return [{key: getattr(entry, key) for key in keys} for entry in hashlife_catalog.entries()]


@cache
def _entry_thumbnail(name: str) -> bytes:
    return thumbnail(load_entry(name))


def _frame(tab: Tab, message: Message, reply: Message | None = None) -> bytes:
    """A line of JSON, and then the pixels."""
    automaton, floating = tab.automaton, tab.editor.floating
    source = tab.life.pattern if automaton is tab.life else automaton
    part, pixels = showing.frame(floating.part if floating and message.get("is_floating") else source, message)
    return json.dumps((reply or {}) | {"part": part}).encode() + b"\n" + pixels


def _act(tab: Tab, message: Message) -> Message | bytes:
    """Playing asks for the frame along with the step, since a request costs a browser more than either."""
    reply = tab.act(message["action"], message, message["serial"])
    return _frame(tab, message["frame"], reply) if "frame" in message else reply


def routes(workspace: Workspace) -> list[Route]:
    def leave(tab: Tab, message: Message) -> None:
        workspace.leave(message["key"])
        tab.look(message["views"])

    def in_tab(handler: Callable[[Tab, Message], Any]) -> Callable[[Message], Any]:
        return lambda message: handler(workspace.tab(message["key"]), message)

    of_tabs: dict[str, Callable[[Tab, Message], Any]] = {
        "act/{action}/{serial:int}": _act,
        "state": lambda tab, _: tab.state(),
        "fault": lambda _tab, _: workspace.autosave.fault,
        "frame": _frame,
        "cancel": lambda tab, message: tab.cancel(integer(message["serial"])),
        "look": lambda tab, message: tab.look(message["views"]),
        "leave": leave,
        "object": Tab.object_at,
        "copy": lambda tab, message: exchange.copied(tab.life.pattern, box_of(message["box"])),
        "formats": lambda tab, _: exchange.formats_for(tab.life.pattern),
        "export": lambda tab, message: tab.life.pattern.to_text(message["format"]).encode("utf-8", "surrogateescape"),
    }
    posts: dict[str, Callable[[Message], Any]] = {
        **{f"/tabs/{{key}}/{path}": in_tab(handler) for path, handler in of_tabs.items()},
        "/tabs": lambda message: workspace.attach(message.get("document"), message.get("key")),
        "/documents/{name}/delete": lambda message: workspace.delete(message["name"]),
    }
    gets: dict[str, Callable[[Message], Any]] = {
        "/": _static,
        "/catalog": _catalog,
        "/catalog/{name}": lambda message: Response(_entry_thumbnail(message["name"]), media_type="image/png"),
        "/rules": lambda _: rule_menu(),
        "/documents": lambda _: workspace.documents(),
        "/documents/{name}": lambda message: Response(
            workspace.storage.preview(message["name"]), media_type="image/png"
        ),
        "/{name}": _static,
    }
    return [
        Route(path, _answering(handler), methods=[method])
        for method, handlers in (("POST", posts), ("GET", gets))
        for path, handler in handlers.items()
    ]
