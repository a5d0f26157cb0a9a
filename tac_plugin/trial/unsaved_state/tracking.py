"""Detecting state that reaches a grader outside the saved workspace and services, which a regrade would lack."""

import hashlib
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import FrameType

from tac_plugin.runs.submission import CaseState
from tac_plugin.sandbox.guest.wire import Json
from tac_plugin.sandbox.handle import Sandbox
from tac_plugin.trial.unsaved_state.case_code import is_harness, module_of, running_in_background, stack_from
from tac_plugin.trial.unsaved_state.memory import MemorySnapshot


class StateTracker:
    def __init__(self) -> None:
        self.state = CaseState()
        self._began = time.monotonic()
        self._arranging = True

    def on_sandbox_request(self, request: Json, payload: bytes, reply: bytes) -> None:
        """Digest what the case itself does with the sandbox before the agent starts. No other digest covers that."""
        if not self._arranging:
            return
        callers = map(module_of, stack_from(sys._getframe(1)))
        if is_harness(next(module for module in callers if module != Sandbox.__module__)):
            return
        if request["op"] == "listen":
            self._note(f"it forwards port {request['port']} to a server of its own")
        elif request["op"] == "spawn":
            self._note("it talks to a program of its own on the agent's machine")
        asked = repr([request.get(field) for field in ("op", "argv", "path", "cwd")]).encode()
        self.state.sandbox_requests = _chained(self.state.sandbox_requests, asked + payload)
        self.state.sandbox_replies = _chained(self.state.sandbox_replies, reply)

    def finish_arranging(self, memory: MemorySnapshot) -> None:
        if not self._arranging:
            return
        self._arranging = False
        self.state.variables = memory.digest()
        if function := running_in_background():
            self._note(f"its `{function}` runs in a thread while the agent works")
        if name := memory.clock_reading(since=time.monotonic() - self._began):
            self._note(f"its `{name}` holds a reading of the clock")

    @contextmanager
    def while_agent_works(self, body: Sequence[FrameType]) -> Iterator[None]:
        before = MemorySnapshot(body)
        self.finish_arranging(before)
        yield
        if name := MemorySnapshot(body).changed_since(before):
            self._note(f"its `{name}` changed while the agent worked")

    def _note(self, reason: str) -> None:
        self.state.unsaved = self.state.unsaved or reason


def _chained(digest: str | None, data: bytes) -> str:
    return hashlib.sha256((digest or "").encode() + data).hexdigest()
