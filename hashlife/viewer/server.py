"""The web server, which listens on loopback."""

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
    def __init__(self, pattern: Pattern, folder: Path, port: int = 0) -> None:
        """New tabs begin with the pattern. Documents are kept in the folder."""
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise FileError(f"port {port}: {error.strerror}") from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, token = self._socket.getsockname()[1], secrets.token_urlsafe(24)
        self._root = f"http://127.0.0.1:{port}/"
        self.url = f"{self._root}{token}/"
        self.workspace = Workspace(pattern, folder)
        self._guard = Guard(Starlette(routes=[Mount(f"/{token}", routes=routes(self.workspace))]), port, token)
        # Without `workers`, uvicorn would read WEB_CONCURRENCY, which is meant for other servers.
        config = uvicorn.Config(
            self._guard, workers=1, log_level="error", lifespan="off", ws="none", proxy_headers=False
        )
        self._server = _Server(config, self.workspace)

    def launch_url(self) -> str:
        """An address that is safe on a command line: it works once, soon, and leads to `url`."""
        return self._root + self._guard.new_launch_token()

    def serve(self) -> None:
        """Until Ctrl-C, or `stop`."""
        self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, workspace: Workspace) -> None:
        super().__init__(config)
        self._workspace = workspace

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Documents are written here, because uvicorn then raises the signal again, which may end the process."""
        self._workspace.cancel_all()
        self._workspace.autosave.flush()
        await super().shutdown(sockets)
        self._workspace.autosave.close()
