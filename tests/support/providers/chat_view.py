"""Any API's request in the form of Chat Completions, so that one script can answer all three."""

import json

from .responses_rules import items_of, tools_of

_TEXT = ("text", "input_text", "output_text")


def as_chat(request):
    """The request with chat-style `messages` and `tools`.

    Content that is all text is one string. The pictures in a turn's tool results follow them in a user message.
    Thinking blocks and reasoning items are left out.
    """
    system = request.get("system") or request.get("instructions")
    messages = [{"role": "system", "content": system}] if system else []
    if "messages" in request:
        messages += [each for message in request["messages"] for each in _from_blocks(message)]
    else:
        messages += _from_items(items_of(request))
    chat = {name: value for name, value in request.items() if name not in ("system", "instructions", "input")}
    offered = list(map(_tool, tools_of(request)))
    tools = {"tools": offered} if offered else {}
    return {**chat, "messages": list(_with_chat_content(messages)), **tools}


def _tool(tool):
    if "name" not in tool:
        return tool
    parameters = tool.get("input_schema") or tool.get("parameters") or {}
    function = {"name": tool["name"], "description": tool.get("description", ""), "parameters": parameters}
    return {"type": "function", "function": function}


def _call(call_id, name, arguments):
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def _from_blocks(message):
    if not isinstance(message.get("content"), list):
        yield message
        return
    parts, calls = [], []
    for block in message["content"]:
        if block["type"] == "tool_result":
            yield {"role": "tool", "tool_call_id": block["tool_use_id"], "content": block.get("content") or ""}
        elif block["type"] == "tool_use":
            calls.append(_call(block["id"], block["name"], json.dumps(block["input"])))
        elif block["type"] not in ("thinking", "redacted_thinking"):
            parts.append(block)
    if parts or calls:
        yield {**message, "content": parts or None, **({"tool_calls": calls} if calls else {})}


def _from_items(items):
    messages = []
    for item in items:
        if item["type"] == "message":
            messages.append({"role": item["role"].replace("developer", "system"), "content": item["content"]})
        elif item["type"] in ("function_call", "custom_tool_call"):
            if not messages or messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant", "content": None})
            call = _call(item["call_id"], item["name"], item.get("arguments", item.get("input")))
            messages[-1].setdefault("tool_calls", []).append(call)
        elif item["type"] in ("function_call_output", "custom_tool_call_output"):
            messages.append({"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]})
    return messages


def _part(part):
    if part["type"] in _TEXT:
        return {"type": "text", "text": part["text"]}
    if part["type"] == "input_image":
        return {"type": "image_url", "image_url": {"url": part.get("image_url")}}
    if part["type"] == "image":
        source = part["source"]
        url = f"data:{source['media_type']};base64,{source['data']}" if "data" in source else source.get("url")
        return {"type": "image_url", "image_url": {"url": url}}
    return part


def _with_chat_content(messages):
    pictures = []
    for message in messages:
        if pictures and message["role"] != "tool":
            yield {"role": "user", "content": pictures}
            pictures = []
        if not isinstance(message.get("content"), list):
            yield message
            continue
        parts = [_part(part) for part in message["content"]]
        texts = [part["text"] for part in parts if part["type"] == "text"]
        if message["role"] == "tool":
            pictures += [part for part in parts if part["type"] == "image_url"]
        is_text = message["role"] == "tool" or len(texts) == len(parts)
        yield {**message, "content": "\n".join(texts) if is_text else parts}
    if pictures:
        yield {"role": "user", "content": pictures}
