"""Where a server listens on the host."""

import socket
import traceback
from dataclasses import dataclass
from pathlib import Path

import httpx

COMPANY_HOST = "the-agent-company.com"


class _Transport(httpx.HTTPTransport):
    def handle_request(self, request: httpx.Request) -> httpx.Response:
        try:
            return super().handle_request(request)
        except httpx.ConnectError as error:
            # httpcore leaves the socket open in a frame, which would live for as long as the error is kept.
            if error.__cause__:
                traceback.clear_frames(error.__cause__.__traceback__)
            raise


@dataclass(frozen=True)
class Endpoint:
    """A private Unix socket, or a host and port."""

    address: Path | tuple[str, int]

    def connect(self) -> socket.socket:
        if isinstance(self.address, tuple):
            return socket.create_connection(self.address)
        connection = socket.socket(socket.AF_UNIX)
        try:
            connection.connect(str(self.address))
        except OSError:
            connection.close()
            raise
        return connection

    def http(self, host_header: str = "localhost", timeout: float | None = 60) -> httpx.Client:
        """A client for this server. `host_header` is sent as text and never resolved."""
        if isinstance(self.address, tuple):
            socket_path, base_url = None, "http://{}:{}".format(*self.address)
        else:
            socket_path, base_url = str(self.address), "http://localhost"
        # Plain HTTP only, and loading the certificate store would cost 20 ms a client.
        transport = _Transport(uds=socket_path, verify=False)
        return httpx.Client(
            base_url=base_url, headers={"Host": host_header}, transport=transport, timeout=timeout, trust_env=False
        )
