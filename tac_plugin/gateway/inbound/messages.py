"""Anthropic's Messages API, as sandboxes see it."""

import json
import secrets
from collections.abc import Iterable, Iterator

from tac_plugin.errors import OverBudget
from tac_plugin.gateway.chat_request import arguments_object, text_part, with_one_system_message
from tac_plugin.gateway.inbound.dialect import Dialect, Translation, assistant_message, simplest
from tac_plugin.gateway.protocol import (
    ContextFull,
    InvalidRequest,
    Json,
    NoSuchRoute,
    Reply,
    SessionClosed,
    Unanswered,
)

_STATUSES: dict[type[Exception], int] = {
    NoSuchRoute: 404,
    Unanswered: 400,
    InvalidRequest: 400,
    OverBudget: 402,
    SessionClosed: 401,
}
_ERROR_TYPES = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}
# Claude Code's note to Anthropic's servers. It is no part of the prompt.
_BILLING_NOTE = "x-anthropic-billing-header:"
_EFFORT_FROM_BUDGET = {"high": 4096, "medium": 2048, "low": 0}
_UNSIGNED = "unsigned"
"""Clients want a signature. The gateway keeps the provider's own."""


class MessagesDialect(Dialect):
    name = "Messages"
    path = "/messages"
    translated_fields = frozenset(
        {"system", "messages", "tools", "tool_choice", "max_tokens", "temperature", "top_p", "stop_sequences"}
        | {"thinking", "output_config", "output_format"}
    )
    prompt_fields = ("system", "messages")

    def to_chat(self, body: Json, translation: Translation) -> Json:
        for edit in (body.get("context_management") or {}).get("edits", []):
            if not edit["type"].startswith("clear_thinking"):
                translation.needed.append(f"the context edit `{edit['type']}`")
        system = _parts(body.get("system") or [], translation)
        system = [part for part in system if not part["text"].startswith(_BILLING_NOTE)]
        messages = [{"role": "system", "content": simplest(system)}]
        for message in body["messages"]:
            messages += _messages(message["role"], _blocks(message["content"]), translation)
        output = body.get("output_config") or {}
        translation.lost |= {f"output_config.{name}" for name in output.keys() - {"effort", "format"}}
        return {
            "messages": with_one_system_message(messages),
            "tools": [_tool(tool, translation) for tool in body.get("tools") or []],
            **_tool_choice(body.get("tool_choice") if body.get("tools") else None),
            **{name: body.get(name) for name in ("max_tokens", "temperature", "top_p")},
            "stop": body.get("stop_sequences"),
            "reasoning_effort": _effort(body.get("thinking") or {}, output.get("effort"), translation),
            "response_format": _format(output.get("format") or body.get("output_format")),
        }

    def whole(self, body: Json, reply: Reply, model: str) -> Json:
        calls, usage = reply.message.get("tool_calls", []), reply.usage
        content: list[Json] = []
        # A client that asked for no thinking expects text first.
        wants_thinking = (body.get("thinking") or {}).get("type", "disabled") != "disabled"
        if wants_thinking and (reasoning := reply.message.get("reasoning_content")):
            content.append({"type": "thinking", "thinking": reasoning, "signature": _UNSIGNED})
        if reply.text:
            content.append(text_part(reply.text))
        for call in calls:
            name, written = call["function"]["name"], call["function"]["arguments"]
            content.append({"type": "tool_use", "id": call["id"], "name": name, "input": arguments_object(written)})
        return {
            "id": f"msg_{secrets.token_hex(12)}",
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": content,
            "stop_reason": "max_tokens" if reply.finish_reason == "length" else "tool_use" if calls else "end_turn",
            "stop_sequence": None,
            "usage": {
                "input_tokens": usage.prompt_tokens - usage.cached_tokens,
                "cache_read_input_tokens": usage.cached_tokens,
                "cache_creation_input_tokens": 0,
                "output_tokens": usage.completion_tokens,
            },
        }

    def events(self, body: Json, whole: Json) -> Iterator[Json]:
        usage = {"input_tokens": 0, "output_tokens": 0} | (whole.get("usage") or {})
        opening: Json = {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 0}}
        yield {"type": "message_start", "message": whole | opening}
        for index, block in enumerate(whole["content"]):
            empty: Json = {name: "" for name in ("text", "thinking", "signature") if name in block}
            deltas = [{"type": f"{name}_delta", name: block[name]} for name in empty]
            if "input" in block:
                empty, deltas = (
                    {"input": {}},
                    [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}],
                )
            yield {"type": "content_block_start", "index": index, "content_block": block | empty}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        ending = {name: whole.get(name) for name in ("stop_reason", "stop_sequence")}
        yield {"type": "message_delta", "delta": ending, "usage": usage}
        yield {"type": "message_stop"}

    def error(self, error: Exception, status: int | None = None) -> tuple[int, Json]:
        status = status or next((own for kind, own in _STATUSES.items() if isinstance(error, kind)), 502)
        kind = _ERROR_TYPES.get(status, "invalid_request_error" if status < 500 else "api_error")
        # Clients recognise a full context by Anthropic's wording.
        message = f"prompt is too long: {error}" if isinstance(error, ContextFull) else str(error)
        return status, {"type": "error", "error": {"type": kind, "message": message}}

    def error_events(self, body: Json, error: Json) -> Iterable[Json]:
        return [error]


def _blocks(content: str | list[Json]) -> list[Json]:
    return [text_part(content)] if isinstance(content, str) else content


def _messages(role: str, blocks: list[Json], translation: Translation) -> Iterator[Json]:
    def of(*kinds: str) -> list[Json]:
        return [block for block in blocks if block["type"] in kinds]

    others = [
        each for each in blocks if each["type"] not in ("thinking", "redacted_thinking", "tool_use", "tool_result")
    ]
    parts = _parts(others, translation)
    if role == "assistant":
        yield assistant_message(parts, list(map(_call, of("tool_use"))))
        return
    for result in of("tool_result"):
        # No other API has a flag for this.
        shown = [text_part("The tool call failed.")] if result.get("is_error") else []
        shown += _parts(result.get("content") or [], translation)
        yield {"role": "tool", "tool_call_id": result["tool_use_id"], "content": simplest(shown)}
    if parts:
        yield {"role": role, "content": simplest(parts)}


def _call(use: Json) -> Json:
    return {
        "id": use["id"],
        "function": {"name": use["name"], "arguments": json.dumps(use["input"], ensure_ascii=False)},
    }


def _parts(content: str | list[Json], translation: Translation) -> list[Json]:
    return [_part(block, translation) for block in _blocks(content)]


def _part(block: Json, translation: Translation) -> Json:
    if block.get("cache_control"):
        translation.lost.add("cache_control")
    source = block.get("source") or {}
    match block["type"], source.get("type") if isinstance(source, dict) else None:
        case "text", _:
            return text_part(block["text"])
        case "tool_reference", _:
            return text_part(f"The tool {block['tool_name']} can now be called.")
        case "document", "text":
            return text_part(source["data"])
        case "image", "base64":
            return {"type": "image_url", "image_url": {"url": _data_url(source)}}
        case "document", "base64":
            return {"type": "file", "file": {"file_data": _data_url(source)}}
    return translation.stand_in(f"content of type `{block['type']}`")


def _data_url(source: Json) -> str:
    return f"data:{source['media_type']};base64,{source['data']}"


def _tool(tool: Json, translation: Translation) -> Json:
    if tool.get("type") not in (None, "custom"):
        translation.needed.append(f"the tool type `{tool['type']}`")
        return {"type": "function", "function": {"name": tool.get("name", tool["type"])}}
    function = {name: tool.get(name) for name in ("name", "description", "strict")}
    return {"type": "function", "function": function | {"parameters": tool["input_schema"]}}


def _tool_choice(choice: Json | None) -> Json:
    if not choice:
        return {}
    named = {"type": "function", "function": {"name": choice.get("name")}}
    return {
        "tool_choice": {"auto": "auto", "none": "none", "any": "required", "tool": named}[choice["type"]],
        "parallel_tool_calls": False if choice.get("disable_parallel_tool_use") else None,
    }


def _effort(thinking: Json, effort: str | None, translation: Translation) -> str | None:
    """An effort is the one form of the wish that litellm can put to every provider."""
    if thinking.get("type") == "disabled":
        translation.lost.add("thinking: disabled")
    if "budget_tokens" not in thinking:
        return effort
    translation.lost.add("thinking.budget_tokens (it becomes an effort)")
    return effort or next(
        (name for name, least in _EFFORT_FROM_BUDGET.items() if thinking["budget_tokens"] >= least), None
    )


def _format(wanted: Json | None) -> Json | None:
    return wanted and {"type": wanted["type"], "json_schema": {"name": "output", "schema": wanted["schema"]}}


MESSAGES = MessagesDialect()
