"""Calling Claude in Anthropic's Messages API."""

import copy
import json
import re
from collections.abc import Iterator
from itertools import takewhile

from tac_plugin.gateway.chat_request import (
    NO_REPLY,
    arguments_object,
    json_object,
    parts_of,
    text_of,
    text_part,
)
from tac_plugin.gateway.outbound.api import Assembler, Parsed, ProviderApi
from tac_plugin.gateway.outbound.inline_reasoning import split_reasoning
from tac_plugin.gateway.outbound.reply_store import Recalled
from tac_plugin.gateway.protocol import MALFORMED_CALL, Json

_THINKING = ("thinking", "redacted_thinking")
_GROWING = ("text", "thinking", "partial_json")
_FINISH_REASONS = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "tool_use": "tool_calls",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "content_filter",
    "schema_enforcement_failed": MALFORMED_CALL,
}
_NEW_TURN = [
    {"role": "assistant", "content": [text_part("I have the results.")]},
    {"role": "user", "content": [text_part("Go on.")]},
]


class MessagesAssembler(Assembler):
    def __init__(self) -> None:
        self._message: Json = {}
        self._blocks: dict[int, Json] = {}

    def add(self, event: Json) -> None:
        match event.get("type"):
            case "message_start":
                self._message = dict(event["message"])
            case "content_block_start":
                self._blocks[event["index"]] = copy.deepcopy(event["content_block"])
            case "content_block_delta":
                block = self._blocks[event["index"]]
                for name, value in event["delta"].items():
                    if name in _GROWING:
                        block[name] = block.get(name, "") + value
                    elif name == "citation":
                        block["citations"] = [*(block.get("citations") or []), value]
                    elif name != "type":
                        block[name] = value
            case "message_delta":
                counts = {name: value for name, value in (event.get("usage") or {}).items() if value is not None}
                more = {name: value for name, value in event.items() if name not in ("type", "delta")}
                self._message |= more | event["delta"] | {"usage": (self._message.get("usage") or {}) | counts}
                self.is_complete |= bool(event["delta"].get("stop_reason"))

    def whole(self) -> Json:
        content = [dict(self._blocks[index]) for index in sorted(self._blocks)]
        for block in content:
            if written := block.pop("partial_json", ""):
                block["input"] = arguments_object(written)
        return self._message | {"content": content}


class MessagesApi(ProviderApi):
    name = "Messages"
    path = "/v1/messages"
    assembler = MessagesAssembler

    def encode(self, history: list[Recalled], parameters: Json, cache_marks: bool) -> Json:
        # A later system message keeps its place, as the user's words.
        leading = list(takewhile(lambda each: each.message["role"] in ("system", "developer"), history))
        system = [text_part(text) for each in leading if (text := text_of(each.message)).strip()]
        messages: list[Json] = []
        last_stripped = None
        for message, stored, same_prefix in history[len(leading) :]:
            role = "assistant" if message["role"] == "assistant" else "user"
            blocks = stored.state["content"] if stored else _blocks(message)
            # A thinking block is bound to all that precedes it, and is refused once that has changed.
            if not same_prefix and any(block["type"] in _THINKING for block in blocks):
                blocks, last_stripped = [block for block in blocks if block["type"] not in _THINKING], len(messages)
            if not messages or messages[-1]["role"] != role:
                messages.append({"role": role, "content": []})
            messages[-1]["content"] += [block for block in blocks if block.get("text", ".").strip()]
        for message in messages:
            if all(block["type"] in _THINKING for block in message["content"]):
                message["content"].append(text_part(NO_REPLY))
        # With a fixed budget, a turn of tool calls must open with thinking. So the one that lost it is closed.
        if last_stripped is not None and (parameters.get("thinking") or {}).get("type") == "enabled":
            messages[last_stripped + 2 : last_stripped + 2] = copy.deepcopy(_NEW_TURN)
        if cache_marks:
            # The cache looks back only 20 blocks from a mark, so the previous request's end is marked too.
            for blocks in system, *[each["content"] for each in messages if each["role"] == "user"][-2:]:
                blocks[-1:] = [block | {"cache_control": {"type": "ephemeral"}} for block in blocks[-1:]]
        return {**({"system": system} if system else {}), "messages": messages, **parameters}

    def spell(self, parameters: Json) -> Json:
        spelt = dict(parameters)
        if wanted := spelt.pop("output_format", None):
            spelt["output_config"] = spelt.get("output_config", {}) | {"format": wanted}
        return spelt

    def parse(self, whole: Json) -> Parsed:
        content = whole.get("content") or []
        inline, text = split_reasoning("\n\n".join(block["text"] for block in content if block["type"] == "text"))
        reasoning = "\n\n".join(block["thinking"] for block in content if block.get("thinking")) or inline
        calls = [
            {"id": use["id"], "type": "function", "function": {"name": use["name"], "arguments": _written(use)}}
            for use in content
            if use["type"] == "tool_use"
        ]
        reason = str(whole.get("stop_reason") or "end_turn")
        has_output = any(block.get("text", ".").strip() for block in content)
        state = {"content": _valid_in_history(content)}
        return Parsed(text, reasoning, calls, _FINISH_REASONS.get(reason, reason), state, has_output)

    def is_output(self, event: Json) -> bool:
        if event.get("type") == "content_block_start":
            return bool(event["content_block"].get("text", "."))
        return event.get("type") == "content_block_delta" and bool(event["delta"].get("text", "."))

    def is_ending(self, event: Json) -> bool:
        return event.get("type") == "message_delta"

    def text_fields(self, event: Json) -> Iterator[tuple[Json, str]]:
        return ((event.get("delta") or {}, name) for name in _GROWING)


def _valid_in_history(content: list[Json]) -> list[Json]:
    """Broken arguments cannot go back as they were written, so thinking that is bound to them cannot either."""
    uses = (index for index, block in enumerate(content) if block["type"] == "tool_use")
    end = next((index for index in uses if json_object(_written(content[index])) is None), len(content))
    kept = content[:end] + [block for block in content[end:] if block["type"] not in _THINKING]
    return [each | {"input": arguments_object(_written(each))} if each["type"] == "tool_use" else each for each in kept]


def _written(use: Json) -> str:
    given = use.get("input") or {}
    if isinstance(given, dict) and given.keys() == {"malformed_arguments"}:
        return str(given["malformed_arguments"])
    return given if isinstance(given, str) and json_object(given) else json.dumps(given, ensure_ascii=False)


def _blocks(message: Json) -> list[Json]:
    if message["role"] == "tool":
        content = {"content": text} if (text := text_of(message)).strip() else {}
        return [{"type": "tool_result", "tool_use_id": _id(message.get("tool_call_id", "")), **content}]
    return [*map(_block, parts_of(message)), *map(_use, message.get("tool_calls", []))]


def _use(call: Json) -> Json:
    name, written = call["function"]["name"], call["function"]["arguments"]
    return {"type": "tool_use", "id": _id(call["id"]), "name": name, "input": arguments_object(written)}


def _block(part: Json) -> Json:
    if part["type"] == "text":
        return part
    kind, url = ("image", part["image_url"]["url"]) if "image_url" in part else ("document", part["file"]["file_data"])
    media_type, _, data = url.removeprefix("data:").partition(";base64,")
    return {"type": kind, "source": {"type": "base64", "media_type": media_type, "data": data}}


def _id(written: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", written)


MESSAGES = MessagesApi()
