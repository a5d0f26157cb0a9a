"""OpenAI's Responses API, as sandboxes see it. Each request carries its whole history."""

import secrets
import time
from collections.abc import Iterable, Iterator
from itertools import groupby

from tac_plugin.gateway.chat_request import text_part, with_one_system_message
from tac_plugin.gateway.inbound.chat import CHAT
from tac_plugin.gateway.inbound.dialect import Dialect, Translation, assistant_message, simplest
from tac_plugin.gateway.protocol import Json, Reply
from tac_plugin.gateway.responses_tools import CALLS, Toolbox, call_of_item, flattened, function_name


class ResponsesDialect(Dialect):
    name = "Responses"
    path = "/responses"
    translated_fields = frozenset(
        {"instructions", "input", "tools", "tool_choice", "parallel_tool_calls", "temperature", "top_p"}
        | {"max_output_tokens", "reasoning", "text", "include"}
    )
    prompt_fields = ("instructions", "input")

    def to_chat(self, body: Json, translation: Translation) -> Json:
        if body.get("context_management"):
            translation.needed.append("`context_management`")
        items = [{"role": "user", "content": body["input"]}] if isinstance(body["input"], str) else body["input"]
        messages = [{"role": "system", "content": body.get("instructions") or ""}]
        for from_model, group in groupby(({"type": "message", **item} for item in items), _is_from_model):
            if from_model:
                messages.append(_assistant(list(group), translation))
            else:
                messages += (_message(item, translation) for item in group if item["type"] != "additional_tools")
        text, reasoning, toolbox = body.get("text") or {}, body.get("reasoning") or {}, Toolbox(body)
        translation.needed += (f"the tool type `{kind}`" for kind in toolbox.without_chat_form())
        translation.lost |= {f"reasoning.{name}" for name, value in reasoning.items() if value and name != "effort"}
        if toolbox.has_grammar():
            translation.lost.add("a tool's grammar (it is described, and not enforced)")
        request = {
            "messages": with_one_system_message(messages),
            **{name: body.get(name) for name in ("temperature", "top_p")},
            "max_tokens": body.get("max_output_tokens"),
            "reasoning_effort": reasoning.get("effort"),
            "verbosity": text.get("verbosity"),
            "response_format": _format(text.get("format")),
        }
        # Chat Completions refuses the other two without tools.
        if tools := toolbox.functions():
            choice = _tool_choice(body.get("tool_choice"), translation)
            request |= {"tools": tools, "tool_choice": choice, "parallel_tool_calls": body.get("parallel_tool_calls")}
        return request

    def whole(self, body: Json, reply: Reply, model: str) -> Json:
        usage, was_cut = reply.usage, reply.finish_reason == "length"
        return _envelope(body, model) | {
            "status": "incomplete" if was_cut else "completed",
            "incomplete_details": {"reason": "max_output_tokens"} if was_cut else None,
            "output": list(_output(body, reply)),
            "usage": {
                "input_tokens": usage.prompt_tokens,
                "input_tokens_details": {"cached_tokens": usage.cached_tokens, "cache_write_tokens": 0},
                "output_tokens": usage.completion_tokens,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": usage.tokens,
            },
        }

    def events(self, body: Json, whole: Json) -> Iterable[Json]:
        opening: Json = whole | {"status": "in_progress", "output": [], "incomplete_details": None, "usage": None}
        return _numbered(
            *({"type": f"response.{stage}", "response": opening} for stage in ("created", "in_progress")),
            *(event for index, item in enumerate(whole["output"]) for event in _item_events(index, item)),
            {"type": f"response.{whole.get('status', 'completed')}", "response": whole},
        )

    def error(self, error: Exception, status: int | None = None) -> tuple[int, Json]:
        return CHAT.error(error, status)

    def error_events(self, body: Json, error: Json) -> Iterable[Json]:
        failed = _envelope(body, "") | {"status": "failed"} | error
        return _numbered(error["error"] | {"type": "error"} | error, {"type": "response.failed", "response": failed})


def _numbered(*events: Json) -> list[Json]:
    return [event | {"sequence_number": number} for number, event in enumerate(events)]


def _is_from_model(item: Json) -> bool:
    return item["type"] in ("reasoning", *CALLS) or item.get("role") == "assistant"


def _assistant(items: list[Json], translation: Translation) -> Json:
    parts = [part for item in items if item["type"] == "message" for part in _parts(item["content"], translation)]
    return assistant_message(parts, [call for item in items if (call := call_of_item(item))])


def _message(item: Json, translation: Translation) -> Json:
    match item["type"]:
        case "message":
            return {"role": item["role"], "content": simplest(_parts(item["content"], translation))}
        case "function_call_output" | "custom_tool_call_output":
            content = simplest(_parts(item["output"], translation))
            return {"role": "tool", "tool_call_id": item["call_id"], "content": content}
        case "tool_search_output":
            found = ", ".join(map(function_name, flattened(item["tools"]))) or "none"
            return {"role": "tool", "tool_call_id": item.get("call_id"), "content": f"Tools found: {found}"}
    stand_in = translation.stand_in(f"input of type `{item['type']}`")
    if item["type"].endswith("_call_output"):
        return {"role": "tool", "tool_call_id": item.get("call_id") or item.get("id"), "content": _text(item["output"])}
    return {"role": "user", "content": stand_in["text"]}


def _text(output: str | list[Json] | Json | None) -> str:
    """What one of OpenAI's own kinds of tool, such as `shell`, has printed."""
    if isinstance(output, list):
        return "".join(each.get("stdout", "") + each.get("stderr", "") for each in output)
    return output if isinstance(output, str) else ""


def _parts(content: str | list[Json], translation: Translation) -> list[Json]:
    return [text_part(content)] if isinstance(content, str) else [_part(part, translation) for part in content]


def _part(part: Json, translation: Translation) -> Json:
    match part["type"]:
        case "input_text" | "output_text":
            return text_part(part["text"])
        case "refusal":
            return text_part(part["refusal"])
        case "input_image":
            return {"type": "image_url", "image_url": {"url": part["image_url"], "detail": part.get("detail")}}
        case "input_file" if part["file_data"].startswith("data:application/pdf"):
            return {"type": "file", "file": {name: part[name] for name in ("file_data", "filename") if part.get(name)}}
    return translation.stand_in(f"content of type `{part['type']}`")


def _tool_choice(choice: Json | str | None, translation: Translation) -> Json | str | None:
    if not isinstance(choice, dict):
        return choice
    if choice["type"] not in ("function", "custom"):
        translation.needed.append(f"a tool_choice of type `{choice['type']}`")
        return None
    return {"type": "function", "function": {"name": function_name(choice)}}


def _format(wanted: Json | None) -> Json | None:
    if not wanted or wanted["type"] == "text":
        return None
    schema = {name: value for name, value in wanted.items() if name != "type"}
    return {"type": wanted["type"], "json_schema": schema or None}


def _envelope(body: Json, model: str) -> Json:
    return {
        "id": f"resp_{secrets.token_hex(12)}",
        "object": "response",
        "created_at": int(time.time()),
        "model": model,
        "status": "in_progress",
        "output": [],
        "error": None,
        "incomplete_details": None,
        "store": False,
        "tools": [],
        "tool_choice": "auto",
        "parallel_tool_calls": body.get("parallel_tool_calls") is not False,
    }


def _output(body: Json, reply: Reply) -> Iterator[Json]:
    calls = reply.message.get("tool_calls", [])
    if reasoning := reply.message.get("reasoning_content"):
        summary = [{"type": "summary_text", "text": reasoning}]
        yield {"type": "reasoning", "id": f"rs_{secrets.token_hex(12)}", "summary": summary}
    if reply.text or not calls:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        identity = {"type": "message", "id": f"msg_{secrets.token_hex(12)}"}
        yield identity | {"role": "assistant", "status": "completed", "content": content}
    yield from map(Toolbox(body).item, calls)


def _item_events(index: int, item: Json) -> Iterator[Json]:
    def event(kind: str, **fields: object) -> Json:
        return {"type": f"response.{kind}", "output_index": index, "item_id": item.get("id"), **fields}

    def whole(kind: str, name: str, text: str, **fields: object) -> list[Json]:
        return [event(f"{kind}.delta", delta=text, **fields), event(f"{kind}.done", **{name: text}, **fields)]

    empty: Json = {}
    filling: list[Json] = []
    match item:
        case {"type": "message", "content": [{"text": _} as part]}:
            empty = {"content": [], "status": "in_progress"}
            filling = [
                event("content_part.added", content_index=0, part=part | {"text": ""}),
                *whole("output_text", "text", part["text"], content_index=0, logprobs=[]),
                event("content_part.done", content_index=0, part=part),
            ]
        case {"type": "reasoning", "summary": [part]}:
            empty = {"summary": []}
            filling = [
                event("reasoning_summary_part.added", summary_index=0, part=part | {"text": ""}),
                *whole("reasoning_summary_text", "text", part["text"], summary_index=0),
                event("reasoning_summary_part.done", summary_index=0, part=part),
            ]
        case {"type": "function_call"}:
            empty = {"arguments": "", "status": "in_progress"}
            filling = whole("function_call_arguments", "arguments", item["arguments"])
        case {"type": "custom_tool_call"}:
            empty = {"input": "", "status": "in_progress"}
            filling = whole("custom_tool_call_input", "input", item["input"])
    yield {"type": "response.output_item.added", "output_index": index, "item": item | empty}
    yield from filling
    yield {"type": "response.output_item.done", "output_index": index, "item": item}


RESPONSES = ResponsesDialect()
