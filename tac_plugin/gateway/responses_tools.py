"""The kinds of tool in OpenAI's Responses API, each as the plain function that every provider can call."""

import json
import secrets
from collections.abc import Iterator

from tac_plugin.gateway.call_log import digest
from tac_plugin.gateway.chat_request import arguments_object, decoded_once
from tac_plugin.gateway.protocol import Json

CALLS = {
    "function_call": "arguments",
    "custom_tool_call": "input",
    "tool_search_call": "arguments",
    "shell_call": "action",
    "local_shell_call": "action",
    "computer_call": "action",
    "apply_patch_call": "operation",
}
"""The items that call a tool of the client's, and where each has its arguments."""
_SEARCH = "tool_search"
_LONGEST_NAME = 64
_FREE_TEXT = {"type": "object", "properties": {"input": {"type": "string"}}, "required": ["input"]}


class Toolbox:
    """The tools of one request, wherever in it they are declared."""

    def __init__(self, body: Json) -> None:
        items = body["input"] if isinstance(body["input"], list) else []
        declared = [*(body.get("tools") or []), *(tool for item in items for tool in item.get("tools") or [])]
        self._tools = {function_name(tool): tool for tool in flattened(declared)}

    def functions(self) -> list[Json]:
        return [{"type": "function", "function": _function(name, tool)} for name, tool in self._tools.items()]

    def without_chat_form(self) -> list[str]:
        kinds = ((tool["type"], tool.get("execution")) for tool in self._tools.values())
        return [kind for kind, place in kinds if kind not in ("function", "custom") and place != "client"]

    def has_grammar(self) -> bool:
        return any((tool.get("format") or {}).get("type") == "grammar" for tool in self._tools.values())

    def item(self, call: Json) -> Json:
        """The model's call, in the form that its tool was declared in."""
        name, written = call["function"].get("name", ""), call["function"].get("arguments") or "{}"
        tool = self._tools.get(name, {"type": "function", "name": name})
        item = {"call_id": call["id"], "status": "completed"}
        if tool["type"] == _SEARCH:
            kind = {"type": "tool_search_call", "id": f"tsc_{secrets.token_hex(12)}", "execution": "client"}
            return kind | item | {"arguments": arguments_object(written)}
        item |= {key: tool[key] for key in ("name", "namespace") if key in tool}
        if tool["type"] == "custom":
            text = arguments_object(written).get("input")
            kind = {"type": "custom_tool_call", "id": f"ctc_{secrets.token_hex(12)}"}
            return kind | item | {"input": text if isinstance(text, str) else written}
        return {"type": "function_call", "id": f"fc_{secrets.token_hex(12)}", **item, "arguments": written}


def call_of_item(item: Json) -> Json | None:
    """The chat form of an item that calls a tool."""
    if item["type"] not in CALLS:
        return None
    arguments = {"input": item["input"]} if item["type"] == "custom_tool_call" else item.get(CALLS[item["type"]]) or {}
    written = decoded_once(arguments) if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    function = {"name": function_name(item), "arguments": written}
    return {"id": item.get("call_id") or item["id"], "type": "function", "function": function}


def function_name(named: Json) -> str:
    """For a tool, a call of it or a choice of it."""
    if "name" not in named:
        return str(named["type"].removesuffix("_call"))
    # `functions` is the namespace of the tools that have none.
    space = named.get("namespace")
    name: str = f"{space}__{named['name']}" if space and space != "functions" else named["name"]
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 8]}{digest(name)[:8]}"


def flattened(tools: list[Json]) -> Iterator[Json]:
    for tool in tools:
        if tool["type"] == "namespace":
            yield from (member | {"namespace": tool["name"]} for member in flattened(tool["tools"]))
        else:
            yield tool


def _function(name: str, tool: Json) -> Json:
    if tool["type"] != "custom":
        return {"name": name, **{key: tool.get(key) for key in ("description", "parameters", "strict")}}
    description = f"{tool.get('description') or ''}\n\nPut the tool's whole input, as plain text, in `input`."
    if (form := tool.get("format") or {}).get("type") == "grammar":
        description += f" It must follow this {form['syntax']} grammar:\n{form['definition']}"
    return {"name": name, "description": description.strip(), "parameters": _FREE_TEXT}
