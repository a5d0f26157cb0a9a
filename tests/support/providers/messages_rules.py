"""What Anthropic's Messages API refuses in a request's body, worded as in public reports of its errors."""

import itertools
import re

from anthropic.types import beta
from anthropic.types.beta.message_create_params import MessageCreateParamsStreaming as BetaParams
from anthropic.types.message_create_params import MessageCreateParamsStreaming as Params

from .base import fields_of, media_type_of, require
from .signatures import BINDING_BETA

# The SDK sends these as headers. It has dropped the sampling fields, which only the older version of the API takes.
_HEADERS = {"betas", "user_profile_id", "workspace_id"}
_SAMPLING = {"temperature", "top_p", "top_k"}
_FIELDS = fields_of(Params) - _HEADERS | _SAMPLING
_BETA_FIELDS = _FIELDS | fields_of(BetaParams) - _HEADERS | {"output_format"}
_BLOCKS = {
    "text": (beta.BetaTextBlockParam, ["text"]),
    "image": (beta.BetaImageBlockParam, ["source"]),
    "tool_use": (beta.BetaToolUseBlockParam, ["id", "name", "input"]),
    "tool_result": (beta.BetaToolResultBlockParam, ["tool_use_id"]),
    "thinking": (beta.BetaThinkingBlockParam, ["thinking", "signature"]),
}
# The SDK has many more kinds of block, for documents and for Anthropic's own tools. Only their names are checked.
_OTHER_BLOCKS = r"document|redacted_thinking|compaction|container_upload|tool_\w+|\w+_(result|tool_use)"
_ROLE_OF = {"tool_use": "assistant", "thinking": "assistant", "tool_result": "user", "image": "user"}
_THINKING = {
    "enabled": {"budget_tokens", "display"},
    "adaptive": {"display"},
    "between_tools": set(),
    "disabled": set(),
}
# The SDK's `_calculate_nonstreaming_timeout` expects 128,000 tokens an hour, and allows ten minutes.
_MOST_UNSTREAMED = 128_000 // 6


def betas_of(headers):
    return {name.strip() for value in headers.get_all("anthropic-beta", []) for name in value.split(",")} - {""}


def is_thinking(request, options):
    """Current models think unless they are told not to."""
    kind = (request.get("thinking") or {}).get("type")
    return kind != "disabled" if kind else options.thinking


def blocks_of(request):
    """The place, role and block of all that the model reads, in the order of the cache."""
    yield from ((f"tools.{number}", "tools", tool) for number, tool in enumerate(request.get("tools") or []))
    yield from ((f"system.{number}", "system", block) for number, block in enumerate(_listed(request.get("system"))))
    for index, message in enumerate(request["messages"]):
        for number, block in enumerate(_listed(message.get("content"))):
            yield f"messages.{index}.content.{number}", message["role"], block


def check_request(request, betas, options):
    # The SDK's `MessageCreateParams`. The fields of its beta version need a beta header.
    known = {*(_BETA_FIELDS if betas else _FIELDS), *options.extra_fields}
    _check_fields(request, "", known, ["model", "max_tokens", "messages"])
    limit = request["max_tokens"]
    require(isinstance(limit, int) and limit >= 0, "max_tokens: Input should be a valid integer, 0 or more")
    slow = "Streaming is required for operations that may take longer than 10 minutes."
    require(request.get("stream") or limit <= _MOST_UNSTREAMED, slow)
    require(0 <= (request.get("temperature") or 0) <= 1, "temperature: range: 0..1")
    _check_thinking(request, betas, options)
    _check_tools(request)
    _check_messages(request["messages"])
    for place, role, block in blocks_of(request):
        if role != "tools":
            _check_block(place, role, block)
    _check_results(request)


def check_version(request, version):
    """Anthropic's page on the API's versions. It does not give the words of these refusals."""
    require(version in ("2023-06-01", "2026-10-21"), f'anthropic-version: "{version}" is not a valid version')
    if version == "2026-10-21":
        _check_fields(request, "", request.keys() - _SAMPLING)
        for place, role, block in blocks_of(request):
            require(
                (role, block.get("type")) != ("assistant", "document"), f"{place}: an assistant sends no `document`"
            )
            cites = role == "user" and block["type"] == "text" and block.get("citations")
            require(not cites, f"{place}: a user's text has no `citations`")


def _listed(content):
    return [{"type": "text", "text": content}] if content and isinstance(content, str) else content or []


def _check_fields(value, place, known, required=()):
    for name in required:
        require(value.get(name) is not None, f"{place}{name}: Field required")
    for name in value:
        require(name in known, f"{place}{name}: Extra inputs are not permitted")


def _check_tag(tag, place, expected):
    require(expected, f"{place}: Input tag '{tag}' found using 'type' does not match any of the expected tags")


def _check_pattern(value, place, pattern):
    require(re.fullmatch(pattern, value), f"{place}: String should match pattern '^{pattern}$'")


def _check_thinking(request, betas, options):
    """The SDK's `ThinkingConfigParam`, and Anthropic's pages on extended thinking."""
    thinking = request.get("thinking") or {"type": "disabled"}
    kind = thinking.get("type")
    _check_tag(kind, "thinking", kind in _THINKING)
    binding = {"block_binding"} if BINDING_BETA in betas and kind in ("enabled", "adaptive") else set()
    required = ["budget_tokens"] if kind == "enabled" else []
    _check_fields(thinking, f"thinking.{kind}.", {"type", *_THINKING[kind], *binding}, required)
    _check_fields(thinking.get("block_binding") or {}, f"thinking.{kind}.block_binding.", {"prefix_mismatch_behavior"})
    forced = (request.get("tool_choice") or {}).get("type") in ("any", "tool")
    if kind == "enabled":
        budget = thinking["budget_tokens"]
        require(budget >= 1024, "thinking.enabled.budget_tokens: Input should be greater than or equal to 1024")
        interleaved = "interleaved-thinking-2025-05-14" in betas and request.get("tools")
        fits = interleaved or budget < request["max_tokens"]
        require(fits, "`max_tokens` must be greater than `thinking.budget_tokens`.")
        require(not forced, "Thinking may not be enabled when tool_choice forces tool use.")
    if options.thinking:
        # Anthropic's page "What's new in Claude Opus 5.5". Whether thinking can be turned off depends on the model.
        require(not forced, 'tool_choice: type "tool" and "any" are not supported for this model.')
        always_on = request["model"].startswith(("claude-opus-5-5", "claude-fable-5-1"))
        require(
            is_thinking(request, options) or not always_on, '"thinking.type.disabled" is not supported for this model.'
        )
    if is_thinking(request, options):
        require(request.get("temperature") in (None, 1), "`temperature` may only be set to 1 when thinking is enabled.")
        require(request.get("top_k") is None, "`top_k` must be unset when thinking is enabled.")


def _check_tools(request):
    """The SDK's `ToolParam` and `ToolChoiceParam`, and Anthropic's page on defining tools."""
    tools = request.get("tools") or []
    for number, tool in enumerate(tools):
        _check_tag("function", f"tools.{number}", tool.get("type") != "function")
        if tool.get("type") in (None, "custom"):
            place = f"tools.{number}.custom."
            _check_fields(tool, place, fields_of(beta.BetaToolParam), ["name", "input_schema"])
            _check_pattern(tool["name"], f"{place}name", "[a-zA-Z0-9_-]{1,128}")
            require(tool["input_schema"].get("type") == "object", f"{place}input_schema.type: Input should be 'object'")
            combined = f"{place}input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level"
            require(not {"oneOf", "allOf", "anyOf"} & tool["input_schema"].keys(), combined)
    names = [tool["name"] for tool in tools if "name" in tool]
    require(len(set(names)) == len(names), "tools: Tool names must be unique.")
    choice = request.get("tool_choice") or {"type": "auto"}
    _check_tag(choice["type"], "tool_choice", choice["type"] in ("auto", "any", "tool", "none"))


def _check_messages(messages):
    """The SDK's `MessageParam`, and reports of the API's errors."""
    require(messages, "messages: at least one message is required")
    for index, message in enumerate(messages):
        place, role = f"messages.{index}", message.get("role")
        require(role in ("user", "assistant", "system"), f'{place}: Unexpected role "{role}".')
        if role == "system":
            require(index, f"{place}: use the top-level `system` parameter for the initial system prompt")
            continue
        _check_fields(message, f"{place}.", {"role", "content"}, ["content"])
        is_prefill = role == "assistant" and index == len(messages) - 1
        empty = f"{place}: all messages must have non-empty content except for the optional final assistant message"
        require(message["content"] or is_prefill, empty)
        for last in _listed(message["content"])[-1:]:
            require(
                last["type"] != "thinking", f"{place}: The final block in an assistant message cannot be `thinking`."
            )
            trailing = is_prefill and last.get("text", "")[-1:].isspace()
            require(not trailing, "messages: final assistant content cannot end with trailing whitespace")


def _check_block(place, role, block):
    """The SDK's type for each block, and reports of the API's errors."""
    kind = block.get("type")
    if kind not in _BLOCKS:
        _check_tag(kind, place, re.fullmatch(_OTHER_BLOCKS, str(kind)))
        return
    param_type, required = _BLOCKS[kind]
    _check_fields(block, f"{place}.{kind}.", fields_of(param_type), required)
    require(
        _ROLE_OF.get(kind, role) == role, f"{place}: `{kind}` blocks can only be in `{_ROLE_OF.get(kind)}` messages"
    )
    if kind == "text":
        require(block["text"], f"{place}: text content blocks must be non-empty")
        require(block["text"].strip(), f"{place}: text content blocks must contain non-whitespace text")
    elif kind == "image" and block["source"]["type"] == "base64":
        declared, found = block["source"]["media_type"], media_type_of(block["source"]["data"])
        seen = (
            f"the image appears to be a {found} image" if found else f"does not appear to be a valid {declared} image"
        )
        wrong = f"{place}.image.source.base64: The image was specified using the {declared} media type, but {seen}"
        require(declared == found, wrong)
    elif kind == "thinking":
        require(block["signature"], f"{place}: Invalid `signature` in `thinking` block")
    elif kind == "tool_use":
        _check_pattern(block["id"], f"{place}.tool_use.id", "[a-zA-Z0-9_-]+")
        require(block["name"], f"{place}.tool_use.name: String should have at least 1 character")
        require(isinstance(block["input"], dict), f"{place}.tool_use.input: Input should be a valid dictionary")
    elif kind == "tool_result":
        content, failed = block.get("content"), block.get("is_error")
        require(content or not failed, f"{place}.tool_result: content cannot be empty if `is_error` is true")
        for number, inner in enumerate(content if isinstance(content, list) else []):
            _check_block(f"{place}.tool_result.content.{number}", role, inner)
            not_text = f"{place}.tool_result: all content must be type `text` if `is_error` is true"
            require(inner["type"] == "text" or not failed, not_text)


def _check_results(request):
    """Anthropic's page on handling tool calls: each has one result, at the start of the next turn."""
    blocks = [each for each in blocks_of(request) if each[1] in ("user", "assistant")]
    used, waiting = set(), {}
    # The SDK's docstring: consecutive messages of one role are one turn.
    for _, turn in itertools.groupby(blocks, key=lambda each: each[1]):
        asked = {}
        for place, _, block in turn:
            if block["type"] == "tool_result":
                unexpected = (
                    f"{place}: unexpected `tool_use_id` found in `tool_result` blocks: {block['tool_use_id']}. Each "
                    "`tool_result` block must have a corresponding `tool_use` block in the previous message."
                )
                require(waiting.pop(block["tool_use_id"], None), unexpected)
                continue
            _check_answered(waiting)
            if block["type"] == "tool_use":
                require(block["id"] not in used, f"{place}: `tool_use` ids must be unique")
                used.add(block["id"])
                asked[block["id"]] = place.partition(".content")[0]
        _check_answered(waiting)
        waiting = asked
    _check_answered(waiting)


def _check_answered(waiting):
    message = (
        f"{next(iter(waiting.values()), '')}: `tool_use` ids were found without `tool_result` blocks immediately after: "
        f"{', '.join(waiting)}. Each `tool_use` block must have a corresponding `tool_result` block in the next message."
    )
    require(not waiting, message)
