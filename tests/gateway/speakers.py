"""One conversation in each API, held through its vendor's client."""

import json
from base64 import b64encode
from functools import partial
from typing import NamedTuple

import anthropic
import openai
import pytest

PICTURE = b"\x89PNG\r\n\x1a\n a picture that nobody opens"
DATA = b64encode(PICTURE).decode()
URL = f"data:image/png;base64,{DATA}"
SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}}
BASH = {"name": "bash", "description": "Runs a command."}
SYSTEM, BRIEF = "Be careful.", "Count the files."


class Turn(NamedTuple):
    text: str
    calls: list
    """Each an id, a name and the arguments."""
    was_cut: bool
    tokens: tuple


class Chat:
    vendor = openai

    def __init__(self, rig, session, stream, **options):
        self.client, self.stream = rig.openai(session.token, **options), stream
        self.history = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": BRIEF}]

    def ask(self):
        tools = [{"type": "function", "function": {**BASH, "parameters": SCHEMA}}]
        request = {"model": "any", "messages": self.history, "tools": tools}
        if self.stream:
            with self.client.chat.completions.stream(**request, stream_options={"include_usage": True}) as stream:
                reply = stream.until_done().current_completion_snapshot
        else:
            reply = self.client.chat.completions.create(**request)
        choice, usage = reply.choices[0], reply.usage
        self.history.append(choice.message.model_dump(exclude_none=True))
        calls = [(c.id, c.function.name, json.loads(c.function.arguments)) for c in choice.message.tool_calls or []]
        tokens = usage.prompt_tokens, usage.completion_tokens
        return Turn(choice.message.content or "", calls, choice.finish_reason == "length", tokens)

    def give_result(self, call, text, picture=False):
        """A picture follows all of a turn's results, as a user's message, since a tool's may hold none."""
        is_shown = self.history[-1]["role"] == "user"
        self.history.insert(len(self.history) - is_shown, {"role": "tool", "tool_call_id": call[0], "content": text})
        if picture:
            parts = [
                {"type": "text", "text": f"Image from tool call {call[0]}:"},
                {"type": "image_url", "image_url": {"url": URL}},
            ]
            self.history.append({"role": "user", "content": parts})


class Responses:
    vendor = openai

    def __init__(self, rig, session, stream, **options):
        self.client, self.stream = rig.openai(session.token, _strict_response_validation=True, **options), stream
        self.history = [{"role": "user", "content": BRIEF}]

    def ask(self):
        tools = [{"type": "function", **BASH, "parameters": SCHEMA}]
        request = {"model": "any", "instructions": SYSTEM, "input": self.history, "tools": tools}
        if self.stream:
            with self.client.responses.stream(**request) as stream:
                events = list(stream)
            reply = events[-1].response
            assert "".join(e.delta for e in events if e.type == "response.output_text.delta") == reply.output_text
        else:
            reply = self.client.responses.create(**request)
        self.history += [item.model_dump(exclude_none=True) for item in reply.output]
        calls = [(c.call_id, c.name, json.loads(c.arguments)) for c in reply.output if c.type == "function_call"]
        tokens = reply.usage.input_tokens, reply.usage.output_tokens
        return Turn(reply.output_text, calls, reply.status == "incomplete", tokens)

    def give_result(self, call, text, picture=False):
        parts = [{"type": "input_text", "text": text}, {"type": "input_image", "image_url": URL}]
        self.history.append({"type": "function_call_output", "call_id": call[0], "output": parts if picture else text})


class Messages:
    vendor = anthropic

    def __init__(self, rig, session, stream, **options):
        self.client, self.stream = rig.anthropic(session.token, **options), stream
        self.history = [{"role": "user", "content": BRIEF}]

    def ask(self):
        tools = [{**BASH, "input_schema": SCHEMA}]
        request = {"model": "any", "max_tokens": 512, "system": SYSTEM, "messages": self.history, "tools": tools}
        if self.stream:
            with self.client.messages.stream(**request) as stream:
                reply = stream.get_final_message()
        else:
            reply = self.client.messages.create(**request)
        self.history.append({"role": "assistant", "content": reply.content})
        calls = [(block.id, block.name, block.input) for block in reply.content if block.type == "tool_use"]
        assert (reply.stop_reason == "tool_use") == bool(calls)
        text = "".join(block.text for block in reply.content if block.type == "text")
        tokens = reply.usage.input_tokens, reply.usage.output_tokens
        return Turn(text, calls, reply.stop_reason == "max_tokens", tokens)

    def give_result(self, call, text, picture=False):
        image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": DATA}}
        content = [{"type": "text", "text": text}, image] if picture else text
        if self.history[-1]["role"] != "user":
            self.history.append({"role": "user", "content": []})
        self.history[-1]["content"].append({"type": "tool_result", "tool_use_id": call[0], "content": content})


every_api = pytest.mark.parametrize(
    "speaker",
    [
        pytest.param(partial(kind, stream=stream), id=kind.__name__ + "-streamed" * stream)
        for kind in (Chat, Responses, Messages)
        for stream in (False, True)
    ],
)
