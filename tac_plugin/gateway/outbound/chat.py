"""Calling a server in OpenAI's Chat Completions API."""

import copy
import json
import secrets
from collections.abc import Iterator
from typing import Any

from tac_plugin.gateway.chat_request import (
    NO_REPLY,
    decoded_once,
    json_object,
    parts_of,
    text_of,
    text_part,
    tool_name,
    valid_arguments,
)
from tac_plugin.gateway.outbound.api import Assembler, Parsed, ProviderApi
from tac_plugin.gateway.outbound.inline_reasoning import split_reasoning
from tac_plugin.gateway.outbound.reply_store import Recalled
from tac_plugin.gateway.protocol import Json

_TEXTS = ("content", "reasoning_content", "reasoning", "refusal")
_GROWING = {*_TEXTS, "arguments", "text", "summary", "thinking", "transcript"}
_ONLY_IN_REPLIES = ("annotations", "refusal", "audio", "index", "images", "channel", "token_id")
_STOPS = {"stop", "eos", "end_turn", "stop_sequence", "eos_token", "complete", "finished", ""}
_FINISH_REASONS = {
    **dict.fromkeys(("max_tokens", "max_length", "model_length", "model_context_window_exceeded"), "length"),
    **dict.fromkeys(("sensitive", "safety", "prohibited_content"), "content_filter"),
}


class ChatAssembler(Assembler):
    def __init__(self) -> None:
        self._envelope: Json = {}
        self._choices: dict[int, Json] = {}
        self._has_deltas = False

    def add(self, event: Json) -> None:
        self._envelope |= {name: value for name, value in event.items() if value is not None}
        if usage := (event.get("x_groq") or {}).get("usage"):
            self._envelope["usage"] = usage
        for piece in copy.deepcopy(event.get("choices") or []):
            choice = self._choices.setdefault(piece.get("index") or 0, {"message": {"content": None}})
            delta, so_far = piece.pop("delta", None) or {}, piece.pop("message", None) or {}
            # Some servers repeat the deltas in a whole message, and some send nothing else.
            self._has_deltas |= CHAT.is_output(event)
            if so_far and not self._has_deltas:
                choice["message"], delta = {"content": None}, so_far
            if usage := piece.pop("usage", None):  # Kimi's place for it
                self._envelope["usage"] = usage
            for call in delta.pop("tool_calls", None) or []:
                _merge(_call_for(choice["message"].setdefault("tool_calls", []), call), call)
            _merge(choice["message"], delta)
            _merge(choice, piece)
            self.is_complete |= bool(choice.get("finish_reason"))

    def whole(self) -> Json:
        choices = [self._choices[index] for index in sorted(self._choices)]
        for choice in choices:
            message = choice["message"]
            message.setdefault("role", "assistant")
            for call in message.get("tool_calls", []):
                call.pop("index", None)
            if details := message.get("reasoning_details"):
                message["reasoning_details"] = _joined(details)
        return self._envelope | {"object": "chat.completion", "choices": choices}


def _call_for(calls: list[Json], piece: Json) -> Json:
    """Servers give every call the index 0 or none, and no id or one for each piece. A new call has a name."""
    candidates = [call for call in calls if piece.get("index") in (None, call.get("index"))]
    function = piece.get("function") or piece.get("custom") or {}
    if same := [call for call in candidates if piece.get("id") and piece["id"] == call.get("id")]:
        return same[-1]
    if candidates and not (function.get("name") and (piece.get("id") or _follows(candidates[-1], function))):
        return candidates[-1]
    calls.append({})
    return calls[-1]


def _follows(call: Json, function: Json) -> bool:
    """Whether more arguments come after the call's own are whole."""
    written = (call.get("function") or {}).get("arguments")
    return bool(function.get("arguments")) and (isinstance(written, dict) or json_object(written or "") is not None)


def _merge(whole: Json, piece: Json) -> None:
    for name, value in piece.items():
        old = whole.get(name)
        if isinstance(old, dict) and isinstance(value, dict):
            _merge(old, value)
        elif name == "content" and old and value and type(old) is not type(value):  # Mistral's chunks, then text
            whole[name] = parts_of(whole) + parts_of(piece)
        elif old and type(old) is type(value) and (isinstance(value, list) or name in _GROWING):
            whole[name] = old + value
        elif value or old is None:
            whole[name] = value


def _joined(details: list[Json]) -> list[Json]:
    """OpenRouter streams one signed block of reasoning as many entries with one index."""
    blocks: list[Json] = []
    for piece in details:
        is_text = piece.get("type") in ("reasoning.text", "reasoning.summary")
        if is_text and blocks and all(blocks[-1].get(key) == piece.get(key) for key in ("type", "index")):
            _merge(blocks[-1], piece)
        else:
            blocks.append(dict(piece))
    return blocks


class ChatApi(ProviderApi):
    name = "Chat Completions"
    path = "/chat/completions"
    assembler = ChatAssembler

    def encode(self, history: list[Recalled], parameters: Json, cache_marks: bool) -> Json:
        messages = [each.stored.state if each.stored else each.message for each in history]
        messages = [_valid_in_history(each) if each["role"] == "assistant" else each for each in messages]
        for index in {0, len(messages) - 1} if cache_marks else ():
            if parts := parts_of(messages[index]):
                marked = parts[-1] | {"cache_control": {"type": "ephemeral"}}
                messages[index] = messages[index] | {"content": [*parts[:-1], marked]}
        return {"messages": messages, **parameters}

    def parse(self, whole: Json) -> Parsed:
        choice = (whole.get("choices") or [{}])[0]
        message = choice.get("message") or {}
        parts = parts_of(message)
        inline, text = split_reasoning("".join(part["text"] for part in parts if part["type"] == "text"))
        chunks = "".join(text_of({"content": part["thinking"]}) for part in parts if part["type"] == "thinking")
        reasoning = message.get("reasoning_content") or message.get("reasoning") or chunks or inline
        given = [call | {"id": call.get("id") or secrets.token_hex(5)[:9]} for call in message.get("tool_calls") or []]
        calls = [_call(call) for call in given]
        state = _without_blanks(message) | {"role": "assistant", "content": message.get("content")}
        if calls:
            state["tool_calls"] = [_without_blanks(a) | b for a, b in zip(given, calls, strict=True)]
        text = text or message.get("refusal") or ""
        reason = str(choice.get("finish_reason") or "").lower()
        reason = ("tool_calls" if calls else "stop") if reason in _STOPS else _FINISH_REASONS.get(reason, reason)
        vendors_reason = (choice.get("provider_specific_fields") or choice).get("native_finish_reason")
        has_output = bool(text.strip() or reasoning or calls)
        return Parsed(text, str(reasoning), calls, reason, state, has_output, vendors_reason)

    def is_output(self, event: Json) -> bool:
        return any(value for delta in _deltas(event) for name, value in delta.items() if name != "role")

    def is_ending(self, event: Json) -> bool:
        return any(choice.get("finish_reason") for choice in event.get("choices") or [])

    def text_fields(self, event: Json) -> Iterator[tuple[Json, str]]:
        for delta in _deltas(event):
            yield from ((delta, name) for name in _TEXTS)
            yield from ((call.get("function") or {}, "arguments") for call in delta.get("tool_calls") or [])


def _deltas(event: Json) -> list[Json]:
    return [choice.get("delta") or {} for choice in event.get("choices") or []]


def _call(call: Json) -> Json:
    function = call.get("function") or call.get("custom") or {}
    written: Any = function.get("arguments", function.get("input")) or "{}"
    written = decoded_once(written) if isinstance(written, str) else json.dumps(written)
    plain = {"name": str(function.get("name") or ""), "arguments": written}
    return {"id": str(call["id"]), "type": "function", "function": plain}


def _without_blanks(fields: Json) -> Json:
    """An empty string stays: DeepSeek wants even an empty `reasoning_content` back."""
    return {
        name: value for name, value in fields.items() if value not in (None, [], {}) and name not in _ONLY_IN_REPLIES
    }


def _valid_in_history(message: Json) -> Json:
    if "tool_calls" not in message:
        return message if text_of(message).strip() else message | {"content": NO_REPLY}
    calls = [
        call | {"function": {"name": tool_name(function["name"]), "arguments": valid_arguments(function["arguments"])}}
        for call in message["tool_calls"]
        for function in [call["function"]]
    ]
    return message | {"tool_calls": calls}


def with_alternating_roles(messages: list[Json]) -> list[Json]:
    """Mistral refuses a user's message straight after a tool's result, and some templates refuse two in a row."""
    ordered: list[Json] = []
    for message in messages:
        previous = ordered[-1]["role"] if ordered and message["role"] == "user" else None
        if previous == "user":
            ordered[-1] = ordered[-1] | {"content": [*parts_of(ordered[-1]), text_part("\n\n"), *parts_of(message)]}
        else:
            ordered += [{"role": "assistant", "content": "I have the results."}] * (previous == "tool") + [message]
    return ordered


CHAT = ChatApi()
