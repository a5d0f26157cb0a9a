"""Anthropic's Messages API: its replies, streams and prompt cache."""

import json

from .base import SHORTEST_CACHED, Api, count_pictures, count_tokens, new_id, pieces, prefixes, require
from .messages_rules import betas_of, blocks_of, check_request, check_version, is_thinking
from .signatures import BINDING_BETA, Signer, mismatch

_LOOKBACK = 20
_STOP_REASONS = {"stop": "end_turn", "tool_calls": "tool_use", "length": "max_tokens", "content_filter": "refusal"}
# Anthropic's page on errors.
_ERRORS = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}


class _Prompt(list):
    """The blocks that the model reads, and what was learnt in reading them."""

    def __init__(self, betas):
        self.betas = betas
        self.signer = Signer()
        self.marks = []
        self.dropped = []


class _Unparsed(dict):
    """Arguments that are no JSON object. Only a stream can carry them."""

    def __init__(self, text):
        self.text = text


class Messages(Api):
    def check(self, request, headers):
        # The SDK's client sends a key in one of two headers, and always the version.
        key = headers.get("x-api-key") or headers.get("Authorization", "").partition("Bearer ")[2]
        require(self.accepts_key(key), "invalid x-api-key" if key else "x-api-key header is required", 401)
        version = headers.get("anthropic-version")
        require(version, "anthropic-version: header is required")

        check_request(request, betas_of(headers), self.options)
        check_version(request, version)
        prompt = self._read(request, betas_of(headers))
        pictures = f"too many images and documents: {count_pictures(prompt)} + 0 > {self.options.max_pictures}"
        require(not self.too_many_pictures(prompt), pictures)
        too_long = f"prompt is too long: {count_tokens(prompt)} tokens > {self.options.window} maximum"
        require(not self.too_long(prompt), too_long)
        return prompt

    def _read(self, request, betas):
        prompt = _Prompt(betas)
        binding = (request.get("thinking") or {}).get("block_binding") or {}
        for place, role, block in blocks_of(request):
            if block.get("type") not in ("thinking", "redacted_thinking"):
                prompt.signer.read(role, _plain(block))
            elif self.options.thinking and "signature" in block and not prompt.signer.is_bound(block, place):
                require(binding.get("prefix_mismatch_behavior") == "drop_block", mismatch(place, betas))
                prompt.dropped.append({"type": "thinking_dropped", "path": place, "reason": "prefix_binding_mismatch"})
                continue
            if any(each.get("cache_control") for each in (block, *_inner(block))):
                prompt.marks.append(len(prompt))
            prompt.append({"role": role, "block": _plain(block)})
        if request.get("cache_control"):
            prompt.marks = sorted({*prompt.marks, len(prompt) - 1})
        # The guide to prompt caching.
        found = len(prompt.marks)
        require(found <= 4, f"A maximum of 4 blocks with cache_control may be provided. Found {found}.")
        return prompt

    def read_cache(self, request, prompt):
        """The guide to prompt caching: a prefix is stored only at a mark, and sought up to 20 blocks back from one."""
        starts = prefixes(request["model"], prompt)
        sought = [start for mark in prompt.marks for start in starts[: mark + 1][-_LOOKBACK:]]
        read = max((tokens for key, tokens in sought if key in self.cache), default=0)
        stored = dict(starts[mark] for mark in prompt.marks if starts[mark][1] >= SHORTEST_CACHED)
        self.cache.update(stored)
        return read, max(stored.values(), default=read) - read

    def is_reply(self, body):
        return body.get("type") == "message" and isinstance(body.get("content"), list)

    def render(self, request, prompt, completion, tokens):
        choice = completion["choices"][0]
        ending = choice.get("finish_reason")
        body = {
            "id": new_id("msg"),
            "type": "message",
            "role": "assistant",
            "content": list(self._content(request, prompt, choice["message"])),
            "stop_reason": _STOP_REASONS.get(ending, ending),
            "stop_sequence": None,
        }
        if tokens:
            body["usage"] = {
                "input_tokens": tokens.prompt - tokens.cached - tokens.written,
                "cache_creation_input_tokens": tokens.written,
                "cache_read_input_tokens": tokens.cached,
                "output_tokens": tokens.completion,
            }
        if BINDING_BETA in prompt.betas:
            body["input_transformations"] = prompt.dropped
        return body

    def _content(self, request, prompt, message):
        used = {part["block"].get("id") for part in prompt}
        blocks = [{"type": "text", "text": message["content"]}] if message.get("content") else []
        for call in message.get("tool_calls") or []:
            # A script may give the same answer twice, and Anthropic never repeats an id.
            call_id = new_id("toolu") if call["id"] in used else call["id"]
            name, arguments = call["function"]["name"], _parsed(call["function"]["arguments"])
            blocks.append({"type": "tool_use", "id": call_id, "name": name, "input": arguments})
        hidden = (request.get("thinking") or {}).get("display") == "omitted"
        if scripted := message.get("reasoning_content"):
            yield prompt.signer.sign(scripted)
        for number, block in enumerate(blocks):
            if self.options.thinking and is_thinking(request, self.options) and (number or not scripted):
                yield prompt.signer.sign("" if hidden else f"Thinking about block {len(prompt) + number}.")
            prompt.signer.read("assistant", _plain(block))
            yield block

    def events(self, request, body):
        """Anthropic's page on streaming, and the SDK's `RawMessageStreamEvent`."""
        ending = {"stop_reason": body.get("stop_reason"), "stop_sequence": body.get("stop_sequence")}
        start, end = {**body, "content": [], **dict.fromkeys(ending)}, {"type": "message_delta", "delta": ending}
        if usage := body.get("usage"):
            start["usage"] = {**usage, "output_tokens": 1}
            end["usage"] = {"output_tokens": usage["output_tokens"]}
        yield {"type": "message_start", "message": start}
        for index, block in enumerate(body["content"]):
            empty, deltas = _in_deltas(block)
            yield {"type": "content_block_start", "index": index, "content_block": {**block, **empty}}
            if index == 0:
                yield {"type": "ping"}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        yield end
        yield {"type": "message_stop"}

    def error(self, status, message, **_):
        kind = _ERRORS.get(status, "api_error" if status >= 500 else "invalid_request_error")
        return {"type": "error", "error": {"type": kind, "message": message}, "request_id": new_id("req")}

    def error_events(self, sent, error):
        return [error]


def _inner(block):
    content = block.get("content")
    return content if isinstance(content, list) else []


def _plain(block):
    """Without what does not change its meaning: cache marks, null fields and the short form of a text."""
    plain = {name: value for name, value in block.items() if name != "cache_control" and value is not None}
    if block.get("type") == "tool_result" and isinstance(block.get("content"), str):
        return {**plain, "content": [{"type": "text", "text": block["content"]}]}
    return {**plain, "content": [_plain(each) for each in _inner(block)]} if _inner(block) else plain


def _parsed(arguments):
    try:
        value = json.loads(arguments)
    except ValueError:
        value = None
    return value if isinstance(value, dict) else _Unparsed(arguments)


def _in_deltas(block):
    """The fields that are empty when a block starts, and the deltas that fill them."""
    if block["type"] == "text":
        return {"text": ""}, [{"type": "text_delta", "text": each} for each in pieces(block["text"])]
    if block["type"] == "thinking":
        deltas = [{"type": "thinking_delta", "thinking": each} for each in pieces(block["thinking"])]
        signature = {"type": "signature_delta", "signature": block["signature"]}
        return {"thinking": "", "signature": ""}, [*deltas, signature]
    if block["type"] in ("tool_use", "server_tool_use"):
        value = block["input"]
        text = value.text if isinstance(value, _Unparsed) else json.dumps(value) if value else ""
        return {"input": {}}, [{"type": "input_json_delta", "partial_json": each} for each in ["", *pieces(text)]]
    return {}, []
