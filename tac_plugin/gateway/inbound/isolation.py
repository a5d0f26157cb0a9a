"""What a sandbox's request may not ask of a provider: the web, another model, or what other cases have stored."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from tac_plugin.gateway.protocol import InvalidRequest, Json
from tac_plugin.util.surrogates import encodable

_STORED = "it keeps no state at the provider, so send the whole history"
_REFUSED_FIELDS = {
    **dict.fromkeys(("previous_response_id", "conversation", "prompt", "background", "thread", "container"), _STORED),
    **dict.fromkeys(("fallbacks", "models", "preset"), "the run names the model"),
    **dict.fromkeys(
        (
            *("mcp_servers", "web_search_options", "search_parameters", "enable_search", "search_options"),
            *("plugins", "compound_custom", "data_sources", "vector_store_ids"),
        ),
        "the provider would reach beyond the sandbox",
    ),
}
# A litellm proxy would obey these, and could be made to send its key elsewhere or to misreport a cost.
_FOR_PROXIES = re.compile(
    r"api_(base|key|version)|base_url|(extra_)?(headers|body)|custom_llm_provider|mock_\w+|\w*_cost\w*|litellm_\w+"
    r"|user_config|model_list|\w+_fallback\w*|(aws|azure|vertex)_\w+"
)
_CLIENT_TOOLS = re.compile(
    r"function|custom|namespace|tool_search\w*|local_shell|shell|apply_patch|clock|programmatic_tool_calling"
    r"|(bash|text_editor|memory|wait|browser_toolset)_\d+|computer\w*"
)
_ADDRESSES = {"url", "image_url", "file_url", "video_url", "audio_url", "document_url", "file_data"}
_WRITTEN_FREELY = {"input_schema", "parameters", "output_schema", "schema", "json_schema", "input_examples"}
_WRITTEN_FREELY |= {"arguments", "metadata", "client_metadata", "annotations", "citations"}
_FORWARDED_HEADERS = re.compile(
    r"anthropic-(version|beta)|openai-beta|user-agent|x-app|originator|(session|thread|conversation)[-_]id"
    r"|x-(claude-code|codex|openai)-.*"
)


def unsupported(what: str) -> InvalidRequest:
    return InvalidRequest(f"this gateway does not support {encodable(what)}")


def isolated(body: Json) -> Json:
    """The request without what is meant for a proxy. Raises InvalidRequest for what would break isolation."""
    # Servers written in Go read a field in any letter case, so `MODEL` would outrank the run's model.
    if odd := next((name for name in body if name != name.casefold()), None):
        raise unsupported(f"the field `{odd}`: write its name in lower case")
    for name, reason in _REFUSED_FIELDS.items():
        if body.get(name) or (name == "web_search_options" and body.get(name) is not None):
            raise unsupported(f"`{name}`: {reason}")
    for place in _objects(body):
        kind = place.get("type")
        if kind == "item_reference" or (place.keys() == {"id"}):
            raise unsupported(f"an `item_reference`: {_STORED}")
        for name in place.keys() & _ADDRESSES:
            if isinstance(place[name], str) and re.match(r"(?!data:)\s*[\w+.-]+:|\s*[/.~]", place[name]):
                raise unsupported(f"`{name}` with an address; send the content itself, as base64 or a data URL")
        if place.get("file_id") or kind in ("url", "container_upload"):
            raise unsupported("a file by id or address; send the content itself, as base64 or a data URL")
        for tool in [
            *(place.get("tools") or []),
            *filter(None, [place.get("definition")] * (kind == "tool_definition")),
        ]:
            _check_tool(tool)
    return {name: value for name, value in body.items() if not _FOR_PROXIES.fullmatch(name)}


def forwarded(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if _FORWARDED_HEADERS.fullmatch(name) and value.isascii()}


def _check_tool(tool: Json) -> None:
    kind = tool.get("type") or "custom"
    is_hosted = kind == "shell" and (tool.get("environment") or {}).get("type", "local") != "local"
    if is_hosted or not _CLIENT_TOOLS.fullmatch(kind):
        raise unsupported(f"the tool type `{kind}`, only tools that the client runs")


def _objects(value: Any) -> Iterator[Json]:
    """Every object of the API's own, and none inside a schema or a tool call's arguments."""
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, list):
            waiting += item
        elif isinstance(item, dict):
            yield item
            skipped = _WRITTEN_FREELY | ({"input", "action"} if item is not value else set())
            waiting += (child for name, child in item.items() if name not in skipped)
