"""The host's connection to `browser_driver`. It also transfers files when the browser runs in a sidecar."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from tac_plugin.agents.execution import TOOL_PYTHON, tool_sandbox
from tac_plugin.sandbox.handle import Sandbox

DOWNLOADS = "/root/Downloads"
REPLY_SECONDS = 180
REPLY_LIMIT = 32 << 20
TRANSFER_LIMIT = 512 << 20


class DriverLink:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._tool_sandbox = tool_sandbox(sandbox)
        source = Path(__file__).with_name("browser_driver.py").read_text()
        self._stream = self._tool_sandbox.spawn([TOOL_PYTHON, "-I", "-c", source])

    @classmethod
    def start(cls, sandbox: Sandbox, sessions: dict[str, Any]) -> "DriverLink | None":
        """None if Chromium does not start."""
        link = cls(sandbox)
        if link.ask({**sessions, "downloads": DOWNLOADS, "in_sidecar": bool(sandbox.sidecar)}):
            return link
        link.close()
        return None

    def ask(self, request: dict[str, Any]) -> dict[str, Any] | None:
        """None if the driver has stopped."""
        with suppress(OSError, ValueError):
            reply = self._exchange(request)
            while self._sandbox.sidecar and "transfer" in reply:
                reply = self._exchange(self._transfer(**reply))
            return reply
        return None

    def close(self) -> None:
        self._stream.close()

    def _exchange(self, message: dict[str, Any]) -> dict[str, Any]:
        self._stream.write(json.dumps(message).encode() + b"\n")
        line = b""
        while not line.endswith(b"\n") and len(line) < REPLY_LIMIT and (chunk := self._stream.receive(REPLY_SECONDS)):
            line += chunk
        return dict(json.loads(line))

    def _transfer(self, transfer: str, agent_path: str, driver_path: str) -> dict[str, str]:
        try:
            if transfer == "to_agent":
                self._sandbox.put(agent_path, self._tool_sandbox.get(driver_path, limit=TRANSFER_LIMIT))
            elif transfer == "to_driver":
                self._tool_sandbox.put(driver_path, self._sandbox.get(agent_path, limit=TRANSFER_LIMIT))
            else:
                self._tool_sandbox.put(driver_path, self._file_or_listing(agent_path))
        except OSError as error:
            return {"error": f"{error.strerror}: {agent_path}"}
        return {}

    def _file_or_listing(self, path: str) -> bytes | str:
        try:
            return self._sandbox.get(path)
        except OSError:
            if (listing := self._sandbox.run(["ls", "-Ap", "--", f"{path}/"])).ok:
                return listing.output
            raise
