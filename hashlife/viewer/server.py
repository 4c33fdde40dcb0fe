"""This is the web server, which listens on loopback."""

import secrets
import socket
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount

from hashlife.errors import FileError
from hashlife.pattern import Pattern
from hashlife.viewer.access import Guard
from hashlife.viewer.routes import routes
from hashlife.viewer.workspace import Workspace


class Viewer:
    """This is one launch of the viewer. New tabs begin with `pattern`, and documents are kept in `folder`."""

    def __init__(self, pattern: Pattern, folder: Path, port: int = 0) -> None:
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise FileError(f"port {port}: {error.strerror}") from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = self._socket.getsockname()[1]
        token = secrets.token_urlsafe(24)
        self._root = f"http://127.0.0.1:{port}/"
        self.url = f"{self._root}{token}/"
        self.workspace = Workspace(pattern, folder)
        application = Starlette(routes=[Mount(f"/{token}", routes=routes(self.workspace))])
        self._guard = Guard(application, port, token)
        # Without `workers`, uvicorn would read WEB_CONCURRENCY, which is meant for other servers.
        config = uvicorn.Config(
            self._guard, workers=1, log_level="error", lifespan="off", ws="none", proxy_headers=False
        )
        self._server = _Server(config, self.workspace)

    def launch_url(self) -> str:
        """Return an address that is safe on a command line: it works once, soon, and leads to `url`."""
        return self._root + self._guard.new_launch_token()

    def serve(self) -> None:
        """Answer requests until Ctrl-C, or until `stop` is called."""
        self._server.run([self._socket])

    def stop(self) -> None:
        """Make `serve` store every document and return. Any thread may call this."""
        self._server.should_exit = True


class _Server(uvicorn.Server):
    """This is a uvicorn server that stores the documents before it ends."""

    def __init__(self, config: uvicorn.Config, workspace: Workspace) -> None:
        super().__init__(config)
        self._workspace = workspace

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Write the documents here, because uvicorn then raises the signal again, which may end the process."""
        self._workspace.cancel_all()
        self._workspace.autosave.flush()
        await super().shutdown(sockets)
        self._workspace.autosave.close()
