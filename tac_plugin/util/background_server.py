"""Serving an ASGI application from a background thread."""

import asyncio
import logging
import socket
import threading
from pathlib import Path
from types import TracebackType
from typing import Self

import uvicorn
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tac_plugin.util.endpoint import Endpoint


class BackgroundServer:
    """Listens on a Unix socket, a host and port, or a free loopback port, from entry to exit.

    `crashes` lists the requests that raised, and `unsupported` those answered with 501.
    """

    def __init__(self, app: ASGIApp, address: Path | tuple[str, int] | None = None) -> None:
        self._app = app
        self.crashes: list[str] = []
        self.unsupported: list[str] = []
        if not isinstance(address, Path):
            self._listener = socket.create_server(address or ("127.0.0.1", 0))
            self._listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.endpoint = Endpoint(self._listener.getsockname())
        else:
            self._listener = socket.create_server(str(address), family=socket.AF_UNIX)
            self.endpoint = Endpoint(address)
        config = uvicorn.Config(
            self._watched,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            log_level=logging.CRITICAL,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            # Closing an idle connection races with a client that is about to use it.
            timeout_keep_alive=24 * 3600,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=lambda: asyncio.run(self._server.serve([self._listener])), daemon=True)

    @property
    def url(self) -> str:
        assert isinstance(self.endpoint.address, tuple), "a Unix socket has no URL"
        return "http://{}:{}".format(*self.endpoint.address)

    async def _watched(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = f"{scope['method']} {scope['path']}"
        client_left = False

        async def watch_request() -> Message:
            nonlocal client_left
            message = await receive()
            client_left |= message["type"] == "http.disconnect"
            return message

        async def watch_response(message: Message) -> None:
            if message.get("status") == 501:
                self.unsupported.append(request)
            await send(message)

        try:
            await self._app(scope, watch_request, watch_response)
        except Exception as error:
            if not client_left:
                self.crashes.append(f"{request} raised {error!r}")
            raise

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        # The thread is not awaited: uvicorn takes 0.2 s to wind down, which every case would pay.
        self._server.should_exit = self._server.force_exit = True
        if isinstance(self.endpoint.address, Path):
            self.endpoint.address.unlink(missing_ok=True)
