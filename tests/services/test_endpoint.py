import socket
from pathlib import Path

import httpx
import pytest

from tac_plugin.util.endpoint import Endpoint


def open_sockets():
    return {target for path in Path("/proc/self/fd").iterdir() if (target := path.resolve().name).startswith("socket:")}


@pytest.mark.parametrize("state", ["gone", "not listening"])
def test_the_error_of_a_dead_server_keeps_no_socket_open(tmp_path, monkeypatch, state):
    monkeypatch.chdir(tmp_path)  # its whole path is too long for a socket
    if state == "not listening":
        with socket.socket(socket.AF_UNIX) as dead:
            dead.bind("server.sock")
    before = open_sockets()

    with Endpoint(Path("server.sock")).http() as client, pytest.raises(httpx.ConnectError) as kept:
        client.get("/")

    assert open_sockets() <= before
    kept.match("No such file" if state == "gone" else "refused")
