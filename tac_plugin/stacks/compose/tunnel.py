"""The only way into a stack's network: one container, reached over the pipes of `docker run`."""

import json
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from tac_plugin.errors import EngineOutage
from tac_plugin.sandbox.guest import wire
from tac_plugin.sandbox.guest.wire import Channel, in_background, splice
from tac_plugin.stacks.compose import tunnel_guest
from tac_plugin.util.endpoint import Endpoint

_BOOTSTRAP = """
import json, sys, types
for name, source in json.loads(sys.stdin.buffer.readline()):
    module = sys.modules[name] = types.ModuleType(name)
    exec(compile(source, name, "exec"), module.__dict__)
module.main()
"""


class Tunnel:
    """Its container ends by itself when this process does."""

    def __init__(self, image: str, network: str, labels: Sequence[str]) -> None:
        command = [
            *("docker", "run", "--rm", "--interactive", "--pull=never", "--log-driver=none", "--cap-drop=ALL"),
            *(f"--network={network}", *(f"--label={label}" for label in labels), "--entrypoint=python3"),
            "--dns=127.0.0.1",  # so that the name of a service that is not up is never asked of an outside server
            *("--", image, "-I", "-c", _BOOTSTRAP),
        ]
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        # In a group of its own, so that Ctrl-C leaves it there for the end of the case.
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._stderr, process_group=0
        )
        assert self._process.stdin and self._process.stdout
        self._writer = self._process.stdin
        sources = [(module.__name__, Path(str(module.__file__)).read_text()) for module in (wire, tunnel_guest)]
        with suppress(BrokenPipeError):
            self._writer.write(json.dumps(sources).encode() + b"\n")
        self._channel = Channel(self._process.stdout, self._writer, first=1)
        in_background(self._channel.serve, lambda _, stream: stream.close())

    @property
    def has_ended(self) -> bool:
        return self._channel.ended.is_set()

    def check(self) -> None:
        if self.has_ended:
            self._stderr.seek(0)
            stderr = self._stderr.read().decode(errors="replace").strip()[-1000:]
            raise EngineOutage(f"the tunnel to the services ended. {stderr}".strip())

    @contextmanager
    def socket_to(self, target: str, path: Path) -> Iterator[Endpoint]:
        """A Unix socket at `path`, whose connections reach "service:port"."""
        host, _, port = target.partition(":")

        def accept_until_closed() -> None:
            with suppress(OSError):
                while True:
                    connection, _ = listener.accept()
                    in_background(splice, connection, self._channel.open({"host": host, "port": int(port)}))

        with socket.create_server(str(path), family=socket.AF_UNIX, backlog=socket.SOMAXCONN) as listener:
            in_background(accept_until_closed)
            try:
                yield Endpoint(path)
            finally:
                path.unlink(missing_ok=True)
                with suppress(OSError):
                    listener.shutdown(socket.SHUT_RDWR)  # on Linux, closing alone does not wake `accept`

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        with suppress(BrokenPipeError):
            self._writer.close()
        self._stderr.close()
