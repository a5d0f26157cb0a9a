"""OpenAI's Chat Completions API, and the rules that DeepSeek and Mistral add to it."""

import itertools

from openai.types import chat
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming

from .base import DEFAULT_USAGE, count_tokens, fields_of, is_completion, pieces, require
from .openai_base import OpenAIApi, check_choice, check_length, check_name, check_picture, check_present

_FIELDS = fields_of(CompletionCreateParamsStreaming)
_REASONING = {"reasoning_content", "reasoning", "reasoning_details", "thinking_blocks"}
_MESSAGE_FIELDS = {
    "system": fields_of(chat.ChatCompletionSystemMessageParam),
    "developer": fields_of(chat.ChatCompletionDeveloperMessageParam),
    "user": fields_of(chat.ChatCompletionUserMessageParam),
    # OpenAI's own examples send a reply back as it came, and name the tool in its result.
    "assistant": fields_of(chat.ChatCompletionAssistantMessageParam) | {"annotations"} | _REASONING,
    "tool": fields_of(chat.ChatCompletionToolMessageParam) | {"name"},
}
_PARTS = {"user": ("text", "image_url", "input_audio", "file"), "assistant": ("text", "refusal")}
_STREAMED_TEXT = ("reasoning_content", "reasoning", "content", "refusal")


class Chat(OpenAIApi):
    is_reply = staticmethod(is_completion)

    def __init__(self, options):
        super().__init__(options)
        self._reasoning = {}  # by the id of a reply's first call

    def check(self, request, headers):
        self.check_request(request, headers, _FIELDS, ("model", "messages"))
        messages = request["messages"]
        require(messages, "Invalid 'messages': empty array.", param="messages", code="empty_array")
        _check_tools(request)
        for number, message in enumerate(messages):
            self._check_message(message, f"messages[{number}]")
        _check_results(messages)
        if self.options.strict_roles:
            _check_roles(messages)
        if self.options.thinking:
            self._check_reasoning(messages)
        prompt = [*(request.get("tools") or []), *messages]
        self.check_picture_count(prompt, "messages")
        too_long = (
            f"This model's maximum context length is {self.options.window} tokens. However, your messages resulted in "
            f"{count_tokens(prompt)} tokens. Please reduce the length of the messages."
        )
        require(not self.too_long(prompt), too_long, param="messages", code="context_length_exceeded")
        return prompt

    def _check_message(self, message, place):
        """The SDK's type for each role. The limits on calls are from reports of the API's errors."""
        role, content, calls = message.get("role"), message.get("content"), message.get("tool_calls")
        check_choice(role, f"{place}.role", tuple(_MESSAGE_FIELDS))
        self.check_fields(message, f"{place}.", _MESSAGE_FIELDS[role], ["tool_call_id"] if role == "tool" else [])
        null = "Invalid value for 'content': expected a string, got null."
        require(content is not None or calls or message.get("function_call"), null, param=f"{place}.content")
        for name in ("content", "tool_calls"):
            param = f"{place}.{name}"
            require(message.get(name) != [], f"Invalid '{param}': empty array.", param=param, code="empty_array")
        for number, part in enumerate([] if isinstance(content, str | None) else content):
            param = f"{place}.content[{number}]"
            if part["type"] == "image_url":
                misplaced = (
                    f"Invalid '{place}'. Image URLs are only allowed for messages with role 'user', "
                    f"but this message with role '{role}' contains an image URL."
                )
                require(role == "user", misplaced, param=place, code="invalid_value")
                check_picture(part["image_url"]["url"], param)
            check_choice(part["type"], f"{param}.type", _PARTS.get(role, ("text",)))
            check_present(part, f"{param}.", part["type"])
        for number, call in enumerate(calls or []):
            param = f"{place}.tool_calls[{number}]"
            check_present(call, f"{param}.", "id", "type")
            check_length(call["id"], f"{param}.id", 40)
            if call["type"] == "function":
                check_name(call["function"]["name"], f"{param}.function.name")
                wrong = f"Invalid type for '{param}.function.arguments': expected a string."
                require(isinstance(call["function"].get("arguments"), str), wrong, code="invalid_type")

    def _check_reasoning(self, messages):
        """DeepSeek's guide to thinking mode: the reasoning of a turn that called a tool comes back, even if empty."""
        for message in messages:
            if calls := message.get("tool_calls"):
                sent = message.get("reasoning_content")
                whole = isinstance(sent, str) and sent in self._reasoning.get(calls[0]["id"], {sent})
                require(whole, "The `reasoning_content` in the thinking mode must be passed back to the API.")

    def render(self, request, prompt, completion, tokens):
        first, *others = completion["choices"]
        message = first["message"]
        if self.options.thinking:
            turn = 1 + sum(each["role"] == "assistant" for each in request["messages"])
            message = {"reasoning_content": "" if turn % 3 == 2 else f"Thinking about step {turn}.", **message}
            for call in (message.get("tool_calls") or [])[:1]:
                self._reasoning.setdefault(call["id"], set()).add(message["reasoning_content"])
        body = {**completion, "choices": [{**first, "message": message}, *others]}
        if self.options.window is not None and completion.get("usage") == DEFAULT_USAGE:
            body["usage"] = {
                "prompt_tokens": tokens.prompt,
                "completion_tokens": tokens.completion,
                "total_tokens": tokens.prompt + tokens.completion,
                "prompt_tokens_details": {"cached_tokens": tokens.cached},
            }
        return body

    def events(self, request, body):
        """The SDK's `ChatCompletionChunk` and `ChatCompletionStreamOptionsParam`."""
        counted = (request.get("stream_options") or {}).get("include_usage")
        chunk = {name: value for name, value in body.items() if name != "usage"}
        chunk |= {"object": "chat.completion.chunk"} | ({"usage": None} if counted else {})
        for index, choice in enumerate(body["choices"]):
            for delta in _deltas(choice["message"]):
                yield {**chunk, "choices": [{"index": index, "delta": delta, "finish_reason": None}]}
            ending = {name: value for name, value in choice.items() if name != "message"}
            yield {**chunk, "choices": [{**ending, "index": index, "delta": {}}]}
        if counted and body.get("usage"):
            yield {**chunk, "choices": [], "usage": body["usage"]}
        yield "[DONE]"

    def error_events(self, sent, error):
        return [error]


def _deltas(message):
    texts = {name: message[name] for name in _STREAMED_TEXT if isinstance(message.get(name), str)}
    yield {name: "" if name in texts else value for name, value in message.items() if name != "tool_calls"}
    for name, text in texts.items():
        yield from ({name: piece} for piece in pieces(text))
    for index, call in enumerate(message.get("tool_calls") or []):
        arguments = call.get("function", {}).get("arguments")
        if not isinstance(arguments, str):
            yield {"tool_calls": [{"index": index, **call}]}
            continue
        yield {"tool_calls": [{"index": index, **call, "function": {**call["function"], "arguments": ""}}]}
        yield from ({"tool_calls": [{"index": index, "function": {"arguments": each}}]} for each in pieces(arguments))


def _check_tools(request):
    for name in ("tool_choice", "parallel_tool_calls"):
        message = f"Invalid value for '{name}': '{name}' is only allowed when 'tools' are specified."
        require(request.get("tools") or request.get(name) is None, message, param=name)
    for number, tool in enumerate(request.get("tools") or []):
        check_choice(tool.get("type"), f"tools[{number}].type", ("function", "custom"))
        check_present(tool, f"tools[{number}].", tool["type"])
        check_name(tool[tool["type"]].get("name"), f"tools[{number}].{tool['type']}.name")


def _check_results(messages):
    """Reports of the API's errors: the results follow their calls at once, and none is left out."""
    asked, waiting = [], []
    for message in [*messages, {"role": "end"}]:
        if message["role"] == "tool":
            orphan = "Invalid parameter: messages with role 'tool' must be a response to a preceeding message with 'tool_calls'."
            require(message["tool_call_id"] in asked, orphan, param="messages")
            waiting = [each for each in waiting if each != message["tool_call_id"]]
            continue
        unanswered = (
            "An assistant message with 'tool_calls' must be followed by tool messages responding to each "
            f"'tool_call_id'. The following tool_call_ids did not have response messages: {', '.join(waiting)}"
        )
        require(not waiting, unanswered, param="messages")
        asked = waiting = [call["id"] for call in message.get("tool_calls") or []]


def _check_roles(messages):
    """Mistral's request validator, in mistral-common. Only its later releases let a user message follow a result."""
    order = {"type": "invalid_request_message_order", "code": "3230"}
    roles = [message["role"] for message in messages]
    for before, role in itertools.pairwise(roles):
        refused = (before, role) in (("tool", "user"), ("tool", "system"), ("assistant", "system"))
        require(not refused, f"Unexpected role '{role}' after role '{before}'", **order)
    last = f"Expected last role User or Tool (or Assistant with prefix True) for serving but got {roles[-1]}"
    require(roles[-1] in ("user", "tool"), last, **order)
    for message in messages:
        said = message["role"] != "assistant" or message.get("content") or message.get("tool_calls")
        require(said, "Assistant message must have either content or tool_calls, but not none.")
