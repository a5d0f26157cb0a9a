"""Runs Stirrup, in a sandbox of its own. Nothing imports this: `stirrup.py` starts it, and they talk in lines of JSON.

It sets three of Stirrup's private attributes, so a new version needs the tests run again.
"""

# Stirrup is installed only in that sandbox.
# mypy: disable-error-code="import-not-found, misc"

import asyncio
import json
import os
import sys
from base64 import b64decode
from collections.abc import Callable
from typing import Any, NoReturn

from openai import BadRequestError
from pydantic import BaseModel, Field
from stirrup import (
    Agent,
    AssistantMessage,
    ContextOverflowError,
    ImageContentBlock,
    OutputTokenLimitError,
    Tool,
    ToolResult,
    UserMessage,
)
from stirrup.clients.chat_completions_client import ChatCompletionsClient
from stirrup.tools import SIMPLE_FINISH_TOOL, CodeExecToolProvider, ViewImageToolProvider
from stirrup.tools.code_backends.base import CommandResult

Json = dict[str, Any]

REFUSALS = {
    "out_of_turns": "max_turns",
    "out_of_tokens": "token_limit",
    "out_of_dollars": "cost_limit",
    "content_policy_violation": "content_refused",
    "invalid_image": "content_refused",
}
NO_SUMMARY = "Summarizer response contained no text"

# Whatever a library prints goes to the log, so that it cannot corrupt the JSON stream.
_stream = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)


def ask(request: str, **arguments: object) -> Json:
    print(json.dumps({"request": request, **arguments}), file=_stream, flush=True)
    return dict(json.loads(sys.stdin.readline()))


class CaseSandbox(CodeExecToolProvider):
    async def __aenter__(self) -> Any:
        return self.get_code_exec_tool()

    async def __aexit__(self, *_: object) -> None:
        """The sandbox outlives the session, to be graded."""

    async def run_command(self, cmd: str, *, timeout: int | None = None) -> Any:
        return CommandResult(**ask("run", command=cmd))

    async def file_exists(self, path: str) -> bool:
        return bool(ask("find", path=path)["found"])

    async def read_file_bytes(self, path: str) -> bytes:
        reply = ask("read", path=path)
        if "error" in reply:
            raise ValueError(f"Cannot read `{path}`: {reply['error']}")
        return b64decode(reply["content"])

    async def view_image(self, path: str) -> Any:
        content = await self.read_file_bytes(path)
        try:
            # Stirrup decodes a picture only when it sends it, where a damaged one would end the run.
            url = ImageContentBlock(data=content).to_base64_url()
        except Exception:
            raise ValueError(f"`{path}` is no image, or is damaged or too large.") from None
        return ImageContentBlock(data=b64decode(url.partition(",")[2]))

    async def _transfer(self, *_: object) -> NoReturn:
        raise RuntimeError("the harness stages inputs and collects deliverables, so Stirrup moves no files")

    write_file_bytes = is_directory = list_files = _transfer


class Client(ChatCompletionsClient):
    """Asks the host before each call."""

    def __init__(self, **options: object) -> None:
        # The gateway retries, and bounds each attempt.
        super().__init__(**options, timeout=None, max_retries=0)
        self.calls = 0
        completions = self._client.chat.completions
        self._create, completions.create = completions.create, self._complete

    async def _complete(self, **request: Any) -> Any:
        ask("turn")
        response = await self._create(**request)
        self.calls += 1
        return response


class StepLogger:
    """Replaces Stirrup's console logger, and ignores everything but `on_step`."""

    depth = 0

    def __init__(self, on_step: Callable[..., None]) -> None:
        self.on_step = on_step

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *_: None


class Abandonment(BaseModel):
    reason: str = Field(description="Why the task cannot be done.")


ABANDON_TOOL = Tool(
    name="abandon_task_finish",
    description="Give up, and end the run. Use this only when the task cannot be done.",
    parameters=Abandonment,
    executor=lambda arguments: ToolResult(content=arguments.reason),
)


class Loop:
    def __init__(self, config: Json) -> None:
        self._config = config
        self._client = Client(**config["client"])
        self._history: list[Any] = []
        self._agent = Agent(
            self._client,
            "stirrup",
            max_turns=config["max_turns"],
            system_prompt=config["services"],
            tools=[CaseSandbox(), *([ViewImageToolProvider()] if config["vision"] else [])],
            finish_tool=[SIMPLE_FINISH_TOOL, ABANDON_TOOL],
            context_summarization_cutoff=config["context_summarization_cutoff"],
            logger=StepLogger(self._count_turns),
        )

    async def serve(self) -> None:
        async with self._agent.session(cache_on_interrupt=False) as session:
            given = self._config["system_prompt"]
            prompt = session._build_system_prompt() if given is None else given
            session._build_system_prompt = lambda: prompt
            stop: Json = {}
            while True:
                stop = await self._attempt(session, ask("work", **stop)["message"])

    async def _attempt(self, session: Any, message: str) -> Json:
        self._count_turns(sum(isinstance(each, AssistantMessage) for each in self._history))
        try:
            ending, histories, _ = await session.run([*self._history, UserMessage(content=message)])
        except Exception as error:
            if reason := _stop_reason(error):
                return {"reason": reason, "detail": str(error)}
            raise
        self._history = histories[-1][1:]  # Stirrup puts the system prompt back
        if ending is None:
            return {"reason": "max_turns"}
        return {"reason": "abandoned" if isinstance(ending, Abandonment) else "submitted", "answer": ending.reason}

    def _count_turns(self, steps: int, *_: object) -> None:
        """The limit counts summaries and earlier attempts too, and Stirrup's reminders have to agree with it."""
        self._agent._max_turns = steps + self._config["max_turns"] - self._client.calls


def _stop_reason(error: Exception) -> str | None:
    """None for whatever is not the model's doing."""
    if isinstance(error, OutputTokenLimitError):
        return "output_limit"
    if isinstance(error, ContextOverflowError) or (type(error) is RuntimeError and str(error).startswith(NO_SUMMARY)):
        return "context_full"
    return REFUSALS.get(error.code or "") if isinstance(error, BadRequestError) else None


if __name__ == "__main__":
    asyncio.run(Loop(ask("config")).serve())
