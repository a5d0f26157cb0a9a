"""OpenAI's Chat Completions API as sandboxes see it, and the errors that it shares with Responses."""

import secrets
import time
from collections.abc import Iterable, Iterator

from tac_plugin.errors import OverBudget
from tac_plugin.gateway.chat_request import CHAT_FIELDS, parts_of, text_part
from tac_plugin.gateway.inbound.dialect import Dialect, Translation
from tac_plugin.gateway.protocol import (
    ContentRefused,
    ContextFull,
    InvalidRequest,
    Json,
    NoSuchRoute,
    OutOfDollars,
    OutOfTokens,
    OutOfTurns,
    Reply,
    SessionClosed,
    UnreadableImage,
)

_ERRORS: dict[type[Exception], tuple[int, str]] = {
    ContextFull: (400, "context_length_exceeded"),
    OutOfTurns: (400, "out_of_turns"),
    OutOfTokens: (400, "out_of_tokens"),
    OutOfDollars: (400, "out_of_dollars"),
    OverBudget: (402, "over_budget"),
    UnreadableImage: (400, "invalid_image"),
    ContentRefused: (400, "content_policy_violation"),
    NoSuchRoute: (404, "unknown_url"),
    InvalidRequest: (400, "invalid_request"),
    SessionClosed: (401, "invalid_api_key"),
}


class ChatDialect(Dialect):
    name = "Chat Completions"
    path = "/chat/completions"
    translated_fields = CHAT_FIELDS
    prompt_fields = ("messages",)
    end_of_stream = "data: [DONE]\n\n"

    def to_chat(self, body: Json, translation: Translation) -> Json:
        messages = [_message(message, translation) for message in body["messages"]]
        return body | {"messages": messages, "tools": [_tool(tool, translation) for tool in body.get("tools") or []]}

    def whole(self, body: Json, reply: Reply, model: str) -> Json:
        usage = reply.usage
        return {
            "id": f"chatcmpl-{secrets.token_hex(12)}",
            "object": "chat.completion",
            "created": int(time.time()),
            "model": model,
            "choices": [{"index": 0, "message": reply.message, "finish_reason": _finish_reason(reply)}],
            "usage": {
                "prompt_tokens": usage.prompt_tokens,
                "completion_tokens": usage.completion_tokens,
                "total_tokens": usage.tokens,
                "prompt_tokens_details": {"cached_tokens": usage.cached_tokens},
            },
        }

    def events(self, body: Json, whole: Json) -> Iterator[Json]:
        envelope = {name: value for name, value in whole.items() if name != "usage"} | {
            "object": "chat.completion.chunk"
        }
        for index, choice in enumerate(whole["choices"]):
            delta = dict(choice["message"])
            if calls := delta.get("tool_calls"):
                delta["tool_calls"] = [call | {"index": number} for number, call in enumerate(calls)]
            ending = {name: value for name, value in choice.items() if name != "message"}
            yield envelope | {"choices": [{"index": index, "delta": delta, "finish_reason": None}]}
            yield envelope | {"choices": [{"index": index, **ending, "delta": {}}]}
        yield envelope | {"choices": [], "usage": whole.get("usage")}

    def wants(self, body: Json, event: Json) -> bool:
        options = body.get("stream_options")
        return event.get("choices") != [] or (isinstance(options, dict) and bool(options.get("include_usage")))

    def error(self, error: Exception, status: int | None = None) -> tuple[int, Json]:
        own, code = next((found for kind, found in _ERRORS.items() if isinstance(error, kind)), (502, "model_outage"))
        # Clients recognise a full context by OpenAI's wording.
        message = (
            f"This model's maximum context length is exceeded: {error}" if code.startswith("context") else str(error)
        )
        kind = "invalid_request_error" if (status or own) < 500 else "server_error"
        return status or own, {"error": {"message": message, "type": kind, "param": None, "code": code}}

    def error_events(self, body: Json, error: Json) -> Iterable[Json]:
        return [error]


def _finish_reason(reply: Reply) -> str:
    return "length" if reply.finish_reason == "length" else "tool_calls" if "tool_calls" in reply.message else "stop"


def _message(message: Json, translation: Translation) -> Json:
    plain = dict(message)
    if message["role"] == "function" or message.get("function_call"):
        translation.needed.append("`function_call`")
        plain["role"] = "user" if message["role"] == "function" else message["role"]
    if isinstance(message.get("content"), list):
        plain["content"] = [_part(part, translation) for part in parts_of(message) if part["type"] != "thinking"]
    plain["tool_calls"] = [_call(call, translation) for call in message.get("tool_calls") or []]
    return plain


def _part(part: Json, translation: Translation) -> Json:
    if "cache_control" in part:
        translation.lost.add("cache_control")
    match part:
        case {"type": "refusal"}:
            return text_part(part["refusal"])
        case {"type": "image_url", "image_url": str(url)}:
            return {"type": "image_url", "image_url": {"url": url}}
        case {"type": "text" | "image_url"}:
            return part
        case {"type": "file"} if part["file"]["file_data"].startswith("data:application/pdf"):
            return part
    return translation.stand_in(f"content of type `{part['type']}`")


def _call(call: Json, translation: Translation) -> Json:
    if "custom" not in call:
        return call
    translation.needed.append("a call of a custom tool")
    return {"id": call["id"], "function": {"name": call["custom"]["name"], "arguments": call["custom"]["input"]}}


def _tool(tool: Json, translation: Translation) -> Json:
    if tool["type"] == "function":
        return tool
    translation.needed.append(f"the tool type `{tool['type']}`")
    return {"type": "function", "function": {"name": tool.get("custom", {}).get("name", tool["type"])}}


CHAT = ChatDialect()
