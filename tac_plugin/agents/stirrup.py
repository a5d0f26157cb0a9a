"""The `stirrup` agent. Its loop runs in a second sandbox, and asks this side for all that touches the case's."""

import errno
import json
from base64 import b64encode
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import ClassVar, NoReturn, Self

from pydantic import BaseModel, Field, PositiveInt

from tac_plugin.agents.base import Agent, Assignment, Interface, RunContext, Stop
from tac_plugin.agents.execution import OUT_OF_MEMORY, TOOL_PYTHON
from tac_plugin.agents.traffic import gateway_env, recording_traffic
from tac_plugin.agents.trajectory import Json
from tac_plugin.agents.validation import read_harness_settings
from tac_plugin.errors import ModelOutage, Outage, Refusal
from tac_plugin.sandbox import debian
from tac_plugin.sandbox.handle import Sandbox
from tac_plugin.sandbox.provider import SandboxProvider
from tac_plugin.sandbox.spec import SandboxSpec
from tac_plugin.util.clock import OutOfTime

LOOP = "/tmp/stirrup_loop.py"
LOG = "/tmp/stirrup.log"


class StirrupSettings(BaseModel, extra="forbid", strict=True):
    max_tokens: PositiveInt = 32_000
    context_window_tokens: PositiveInt = 200_000
    context_summarization_cutoff: float = Field(default=0.7, gt=0, le=1)

    @classmethod
    def read(cls, given: Json) -> Self:
        settings = read_harness_settings(cls, given, "Stirrup")
        if settings.max_tokens >= settings.context_window_tokens:
            raise Refusal(
                f"tac_harness_settings: max_tokens ({settings.max_tokens}) leaves no room for a prompt in "
                f"context_window_tokens ({settings.context_window_tokens}). Lower the first or raise the second."
            )
        return settings


def stirrup_system(sandboxes: SandboxProvider, progress: Callable[[str], None]) -> str:
    def install(sandbox: Sandbox) -> None:
        progress("Installing Stirrup (once; a minute or two)")
        debian.install_python_libraries(sandbox, "requirements.txt", "stirrup")

    return sandboxes.derive(SandboxSpec(network="packages"), debian.recipe("requirements.txt", "stirrup"), install)


class StirrupAgent(Agent):
    model_use = "required"
    interface = Interface(shell="code_exec", finish="finish", abandon="abandon_task_finish", takes_system_prompt=True)
    time_limit = 36_000
    _start_loop_sandbox: ClassVar["partial[Sandbox]"]

    @classmethod
    def prepare(cls, runtime: RunContext) -> None:
        StirrupSettings.read(runtime.settings.harness_settings)
        system = stirrup_system(runtime.sandboxes, runtime.progress)
        cls._start_loop_sandbox = partial(runtime.sandboxes.start, SandboxSpec(system=system))

    def __init__(self, assignment: Assignment) -> None:
        """Waits for Stirrup to load, so that this costs none of the agent's time."""
        super().__init__(assignment)
        assert assignment.model
        self._model = assignment.model
        self._unsent: list[str] = []
        with ExitStack() as on_failure:
            self._loop_sandbox = on_failure.enter_context(type(self)._start_loop_sandbox())
            self._loop_sandbox.put(LOOP, Path(__file__).with_name("stirrup_loop.py").read_bytes())
            self._stream = self._loop_sandbox.spawn(f"exec {TOOL_PYTHON} -I {LOOP} 2> {LOG}")
            self._receive()  # it asks for its config
            self._exchange(self._config())
            on_failure.pop_all()

    def work(self, message: str) -> Stop:
        try:
            with recording_traffic(self.assignment):
                received = self._serve(message)
        finally:
            # No request carries the last turn's results, and graders search for them.
            while self._unsent:
                self.assignment.trajectory.transcribe(self._unsent.pop(0))
        if received["reason"] == "context_full" and not self._model.status().usage.turns:
            # Endpoints count the room reserved for the reply, so too much of it fails every case alike.
            raise ModelOutage(
                f"not even the brief fits the context; lower max_tokens in tac_harness_settings. {received['detail']}"
            )
        return Stop(received["reason"], received.get("answer", ""))

    def close(self) -> None:
        self._loop_sandbox.close()

    def _config(self) -> Json:
        assignment = self.assignment
        own = StirrupSettings.read(assignment.settings.harness_settings)
        gateway = gateway_env(replace(assignment, sandbox=self._loop_sandbox), adapted=True)
        return {
            "client": {
                "model": gateway["TAC_MODEL"],
                "base_url": gateway["OPENAI_BASE_URL"],
                "api_key": gateway["OPENAI_API_KEY"],
                "max_tokens": own.max_tokens,
                "context_window_tokens": own.context_window_tokens,
            },
            "context_summarization_cutoff": own.context_summarization_cutoff,
            "max_turns": assignment.settings.max_turns,
            "vision": assignment.settings.vision,
            "system_prompt": assignment.system_prompt,
            "services": assignment.describe_services(),
        }

    def _serve(self, message: str) -> Json:
        """Answer the loop until it asks for more work, which it does by saying how it stopped."""
        handlers: dict[str, Callable[..., Json]] = {
            "turn": self._allow_turn,
            "run": self._run,
            "find": self._find,
            "read": self._read,
        }
        received = self._exchange({"message": message})
        while (request := received.pop("request")) != "work":
            # Time never cuts a model call short, or an endpoint that hangs would pass for a slow agent.
            if self.assignment.clock.is_up():
                raise OutOfTime("the agent's time is up")
            reply = handlers[request](**received)
            self.assignment.check()
            received = self._exchange(reply)
        return received

    def _allow_turn(self) -> Json:
        self._unsent.clear()
        return {}

    def _run(self, command: str) -> Json:
        assignment = self.assignment
        timeout = assignment.clock.timeout(assignment.settings.command_timeout)
        result = assignment.sandbox.run(command, timeout=timeout)
        self._unsent.append(result.output)
        if result.timed_out:
            details = f"{result.output}\n[The command was ended after {timeout:g} s, with all that it started.]"
            return {"exit_code": result.exit_code, "stdout": "", "stderr": details, "error_kind": "timeout"}
        return {"exit_code": result.exit_code, "stdout": result.output, "stderr": OUT_OF_MEMORY * result.out_of_memory}

    def _find(self, path: str) -> Json:
        try:
            self.assignment.sandbox.get(path, limit=0)
        except OSError as error:
            return {"found": error.errno == errno.EFBIG}
        return {"found": True}

    def _read(self, path: str) -> Json:
        try:
            return {"content": b64encode(self.assignment.sandbox.get(path)).decode()}
        except OSError as error:
            return {"error": error.strerror}

    def _exchange(self, reply: Json) -> Json:
        with suppress(BrokenPipeError):
            self._stream.write(json.dumps(reply).encode() + b"\n")
        return self._receive()

    def _receive(self) -> Json:
        line = b""
        while not line.endswith(b"\n"):
            line += self._stream.receive() or self._explain_crash()
        return dict(json.loads(line))

    def _explain_crash(self) -> NoReturn:
        self._model.check()
        self._loop_sandbox.check()
        status = (self._stream.result or {}).get("exit_code")
        log = self._loop_sandbox.get(LOG)[-2000:].decode(errors="replace").strip()
        raise Outage(f"Stirrup stopped with status {status}. Its log ends:\n{log}")
