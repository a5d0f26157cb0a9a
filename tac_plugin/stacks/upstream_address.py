"""Where a stack that upstream's script started is to be found."""

import os
import re
import socket
from dataclasses import dataclass
from ipaddress import IPv4Address
from pathlib import Path

from tac_plugin.errors import Refusal
from tac_plugin.stacks.registry import BUILT_IN_SERVICES
from tac_plugin.util.endpoint import COMPANY_HOST, Endpoint

CONTROLLER_PORT = 2999
HOSTS_FILE = Path("/etc/hosts")
EXTRA_PORTS = {"owncloud": {"collabora": 9980}, "gitlab": {"gitlab_ssh": 2424}}
"""What upstream's stack publishes for a service beside its main port."""
USUAL_PORTS = {name: service.client.port for name, service in BUILT_IN_SERVICES.items()} | {
    name: port for extra in EXTRA_PORTS.values() for name, port in extra.items()
}


@dataclass(frozen=True)
class UpstreamAddress:
    ip: str
    controller_port: int
    ports: dict[str, int]

    @classmethod
    def find(cls, given: str) -> "UpstreamAddress":
        """`given` is HOST or HOST:PORT. A name that is not known raises `OSError`."""
        if not (parts := re.fullmatch(r"((?:[\w-]{1,63}\.)*[\w-]{1,63})\.?(?::(.*))?", given, re.ASCII)):
            raise Refusal(f"--tac-services takes embedded, compose, HOST or HOST:PORT, not {given!r}.")
        controller_port = CONTROLLER_PORT if parts[2] is None else _port(parts[2], "The port in --tac-services")
        variables = {name: f"{name.upper()}_PORT" for name in USUAL_PORTS}
        moved = {name: _port(text, variable) for name, variable in variables.items() if (text := os.getenv(variable))}
        return cls(_resolve(parts[1].lower()), controller_port, USUAL_PORTS | moved)

    @property
    def controller(self) -> Endpoint:
        return Endpoint((self.ip, self.controller_port))

    def endpoint(self, name: str) -> Endpoint:
        return Endpoint((self.ip, self.ports[name]))

    def identity(self, name: str) -> str:
        """The same for each way of naming this machine."""
        with socket.socket() as probe:
            try:
                probe.bind((self.ip, 0))
            except OSError:
                return f"{self.ip}-{name}-{self.ports[name]}"
        return f"local-{name}-{self.ports[name]}"


def _port(text: str, source: str) -> int:
    if not re.fullmatch("[0-9]{1,5}", text) or not 0 < int(text) < 65536:
        raise Refusal(f"{source} must be a number from 1 to 65535, not {text!r}.")
    return int(text)


def _resolve(host: str) -> str:
    if not f".{host}".endswith(f".{COMPANY_HOST}"):
        return socket.gethostbyname(host)
    # The system's resolver may ask a name server even for a name in this file, so it is not used.
    for line in HOSTS_FILE.read_text(errors="replace").lower().splitlines() if HOSTS_FILE.exists() else ():
        words = line.partition("#")[0].split()
        if host in words[1:] and ":" not in words[0]:
            return str(IPv4Address(words[0]))
    raise Refusal(
        f"{COMPANY_HOST} belongs to others and is never looked up, and {HOSTS_FILE} has no IPv4 address for {host}. "
        "Give --tac-services the machine that runs the stack, such as localhost."
    )
