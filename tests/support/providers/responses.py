"""OpenAI's Responses API: its replies and streams."""

from .base import digest, new_id, pieces
from .responses_rules import ResponsesRules, is_reasoning, items_of, tools_of

_INCOMPLETE = {"length": "max_output_tokens", "content_filter": "content_filter"}
_CALL_EVENTS = {
    "function_call": ("arguments", "response.function_call_arguments"),
    "custom_tool_call": ("input", "response.custom_tool_call_input"),
}


class Responses(ResponsesRules):
    def is_reply(self, body):
        return body.get("object") == "response" and isinstance(body.get("output"), list)

    def render(self, request, prompt, completion, tokens):
        choice = completion["choices"][0]
        ending = choice.get("finish_reason")
        body = {**self.empty_reply(request), "output": self._output(request, prompt, choice["message"])}
        if ending in _INCOMPLETE:
            body |= {"status": "incomplete", "incomplete_details": {"reason": _INCOMPLETE[ending]}}
        elif ending not in ("stop", "tool_calls"):
            body |= {"status": "failed", "error": {"code": "server_error", "message": f"The reply ended in {ending}."}}
        if tokens:
            body["usage"] = {
                "input_tokens": tokens.prompt,
                "input_tokens_details": {"cached_tokens": tokens.cached, "cache_write_tokens": tokens.written},
                "output_tokens": tokens.completion,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": tokens.prompt + tokens.completion,
            }
        return body

    def empty_reply(self, request):
        return {
            "id": new_id("resp"),
            "object": "response",
            "created_at": 1,
            "model": request.get("model"),
            "status": "completed",
            "error": None,
            "incomplete_details": None,
            "output": [],
            "parallel_tool_calls": request.get("parallel_tool_calls") is not False,
            "tool_choice": request.get("tool_choice") or "auto",
            "tools": request.get("tools") or [],
            "usage": None,
        }

    def _output(self, request, prompt, message):
        thinks = self.options.thinking and is_reasoning(request)
        used = {item.get("call_id") for item in prompt}
        output = [_call(request, call, used) for call in message.get("tool_calls") or []]
        if message.get("content") is not None:
            content = [{"type": "output_text", "text": message["content"], "annotations": [], "logprobs": []}]
            item = {"type": "message", "id": new_id("msg"), "role": "assistant", "status": "completed"}
            phase = {"phase": "commentary" if output else "final_answer"} if thinks else {}
            output.insert(0, {**item, "content": content, **phase})
        summary = message.get("reasoning_content")
        if summary or (thinks and output):
            if (request.get("reasoning") or {}).get("summary"):
                summary = summary or f"Thinking about item {len(items_of(request))}."
            item = {"type": "reasoning", "id": new_id("rs")}
            # The SDK's `ResponseReasoningItem`: the encrypted content comes without being asked for.
            item["encrypted_content"] = f"gAAAAA{digest(item['id'])}"
            output.insert(0, {**item, "summary": [{"type": "summary_text", "text": summary}] if summary else []})
        return output

    def events(self, request, body):
        """The SDK's `ResponseStreamEvent`."""
        begun = {
            **body,
            "status": "in_progress",
            "output": [],
            "usage": None,
            "error": None,
            "incomplete_details": None,
        }
        events = [{"type": f"response.{stage}", "response": begun} for stage in ("created", "in_progress")]
        for index, item in enumerate(body["output"]):
            empty, inner = _in_deltas(item)
            events.append({"type": "response.output_item.added", "output_index": index, "item": {**item, **empty}})
            events += [{**event, "item_id": item.get("id"), "output_index": index} for event in inner]
            events.append({"type": "response.output_item.done", "output_index": index, "item": item})
        events.append({"type": f"response.{body.get('status', 'completed')}", "response": body})
        return _numbered(events, 0)

    def error_events(self, sent, error):
        """The SDK's type has the error's fields in the event. Reports show them under `error`, where its client looks."""
        error = error["error"]
        brief = {"code": error.get("code") or "server_error", "message": error["message"]}
        events = [{"type": "error", **brief, "param": error.get("param"), "error": error}]
        if sent:
            failed = {**sent[0]["response"], "status": "failed", "error": brief}
            events.append({"type": "response.failed", "response": failed})
        return _numbered(events, len(sent))


def _numbered(events, start):
    return [{**event, "sequence_number": number} for number, event in enumerate(events, start)]


def _call(request, call, used):
    name, arguments = call["function"]["name"], call["function"]["arguments"]
    tool = next((tool for tool in tools_of(request) if tool.get("name") == name), {})
    # A script may give the same answer twice, and OpenAI never repeats an id.
    item = {"call_id": new_id("call") if call["id"] in used else call["id"], "name": name}
    if "namespace" in tool:
        item["namespace"] = tool["namespace"]
    if tool.get("type") == "custom":
        return {"type": "custom_tool_call", "id": new_id("ctc"), **item, "input": arguments}
    return {"type": "function_call", "id": new_id("fc"), **item, "arguments": arguments, "status": "completed"}


def _text_events(name, field, text, **place):
    deltas = [{"type": f"{name}.delta", "delta": each, **place} for each in pieces(text)]
    return [*deltas, {"type": f"{name}.done", field: text, **place}]


def _part_events(name, part, inner, **place):
    added = {"type": f"{name}.added", "part": {**part, "text": ""} if "text" in part else part, **place}
    return [added, *inner, {"type": f"{name}.done", "part": part, **place}]


def _in_deltas(item):
    """The fields that are incomplete when an item is added, and the events that fill them."""
    begun, events = {"status": "in_progress"} if "status" in item else {}, []
    if item["type"] in _CALL_EVENTS:
        field, name = _CALL_EVENTS[item["type"]]
        return {**begun, field: ""}, _text_events(name, field, item[field])
    if item["type"] == "message":
        for index, part in enumerate(item["content"]):
            place = {"content_index": index}
            text = _text_events("response.output_text", "text", part.get("text", ""), logprobs=[], **place)
            events += _part_events("response.content_part", part, text if "text" in part else [], **place)
        return {**begun, "content": []}, events
    if item["type"] == "reasoning":
        for index, part in enumerate(item["summary"]):
            text = _text_events("response.reasoning_summary_text", "text", part["text"], summary_index=index)
            events += _part_events("response.reasoning_summary_part", part, text, summary_index=index)
        # The SDK's `ResponseReasoningItem` warns that the encrypted content is whole only when the item is done.
        return {**begun, "summary": [], "encrypted_content": (item.get("encrypted_content") or "")[:10] or None}, events
    return begun, events
