"""What OpenAI's Responses API refuses, worded as in public reports of its errors."""

import itertools

from openai.types import responses
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from openai.types.responses.response_input_param import FunctionCallOutput

from .base import Refused, fields_of, require
from .openai_base import OpenAIApi, check_choice, check_length, check_name, check_picture, check_present

# OpenAI's own Codex sends `client_metadata`, which the SDK does not list.
_FIELDS = fields_of(ResponseCreateParamsStreaming) | {"client_metadata"}
_MESSAGE = fields_of(responses.EasyInputMessageParam, responses.ResponseOutputMessageParam)
# For each kind of item: its fields, the required ones, and how its id starts. Other kinds are let through.
_ITEMS = {
    "message": (_MESSAGE, ["role", "content"], "msg"),
    "reasoning": (fields_of(responses.ResponseReasoningItemParam), ["summary"], "rs"),
    "function_call": (fields_of(responses.ResponseFunctionToolCallParam), ["call_id", "name", "arguments"], "fc"),
    "function_call_output": (fields_of(FunctionCallOutput), ["call_id", "output"], "fc"),
}
_INPUT_PARTS = ("input_text", "input_image", "input_file", "input_audio")
_CALLS = {"function_call": "function call", "custom_tool_call": "custom tool call"}


def items_of(request):
    items = request.get("input") or []
    items = [{"role": "user", "content": items}] if isinstance(items, str) else items
    return [{"type": "message" if "role" in item else "item_reference", **item} for item in items]


def tools_of(request):
    """With those of each namespace in its place. Codex sends current models their tools in an item."""
    added = [tool for item in items_of(request) if item["type"] == "additional_tools" for tool in item["tools"]]
    for tool in [*(request.get("tools") or []), *added]:
        if tool.get("type") == "namespace":
            yield from ({**inner, "namespace": tool["name"]} for inner in tool["tools"])
        else:
            yield tool


def is_reasoning(request):
    return (request.get("reasoning") or {}).get("effort") != "none"


class ResponsesRules(OpenAIApi):
    def __init__(self, options):
        super().__init__(options)
        self._stored_items = {}
        self._stored_conversations = {}
        self._outputs = {}  # each reply that began with reasoning, by that item's encrypted content

    def remember(self, request, body):
        output = body["output"]
        for index, item in enumerate(output):
            if item.get("encrypted_content"):
                following = itertools.takewhile(lambda each: each["type"] != "reasoning", output[index + 1 :])
                self._outputs[item["encrypted_content"]] = [item, *following]
        if request.get("store") is not False:
            self._stored_items |= {item.get("id"): item for item in output}
            self._stored_conversations[body.get("id")] = [*self._history(request), *output]

    def check(self, request, headers):
        self.check_request(request, headers, _FIELDS, ["model", "input"])
        limit = request.get("max_output_tokens")
        low = f"Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16, but got {limit} instead."
        require(limit is None or limit >= 16, low, param="max_output_tokens", code="integer_below_min_value")
        if self.options.thinking and is_reasoning(request):
            # OpenAI's guide to its latest models.
            unsupported = "Unsupported parameter: 'temperature' is not supported with this model."
            require(request.get("temperature") in (None, 1), unsupported, param="temperature")
        for number, tool in enumerate(request.get("tools") or []):
            check_present(tool, f"tools[{number}].", "type")
            if tool["type"] in ("function", "custom"):
                check_present(tool, f"tools[{number}].", "name")
                check_name(tool["name"], f"tools[{number}].name")
        for number, item in enumerate(items_of(request)):
            self._check_item(item, f"input[{number}]")
        items = self._history(request)
        _check_results(items)
        if self.options.thinking:
            self._check_reasoning(items)
        prompt = [*(request.get("tools") or []), {"instructions": request.get("instructions")}, *items]
        self.check_picture_count(prompt, "input")
        if self.too_long(prompt):
            # Codex looks for this code in `response.failed`: a stream has begun by the time the prompt is counted.
            too_long = "Your input exceeds the context window of this model. Please adjust your input and try again."
            raise Refused(too_long, in_stream=True, param="input", code="context_length_exceeded")
        return prompt

    def _check_item(self, item, place):
        """The SDK's type for each item. The limits on ids are from reports of the API's errors."""
        if item["type"] not in _ITEMS:
            return
        known, required, start = _ITEMS[item["type"]]
        self.check_fields(item, f"{place}.", known, required)
        wrong = f"Invalid '{place}.id': '{item.get('id')}'. Expected an ID that begins with '{start}'."
        require(
            item.get("id") is None or item["id"].startswith(start), wrong, param=f"{place}.id", code="invalid_value"
        )
        if "call_id" in item:
            check_length(item["call_id"], f"{place}.call_id", 64)
        if item["type"] == "function_call":
            check_name(item["name"], f"{place}.name")
            wrong = f"Invalid type for '{place}.arguments': expected a string."
            require(isinstance(item["arguments"], str), wrong, code="invalid_type")
        elif item["type"] == "function_call_output":
            _check_parts(item["output"], f"{place}.output", _INPUT_PARTS)
        elif item["type"] == "message":
            check_choice(item["role"], f"{place}.role", ("assistant", "system", "developer", "user"))
            kinds = ("output_text", "refusal") if item["role"] == "assistant" else _INPUT_PARTS
            _check_parts(item["content"], f"{place}.content", kinds)

    def _history(self, request):
        """The guide to conversation state: an id alone stands only for what was stored."""
        items = []
        if previous := request.get("previous_response_id"):
            missing = f"Previous response with id '{previous}' not found."
            require(previous in self._stored_conversations, missing, code="previous_response_not_found")
            items += self._stored_conversations[previous]
        for item in items_of(request):
            is_bare = item["type"] == "reasoning" and item.get("id") and not item.get("encrypted_content")
            if is_bare or item["type"] == "item_reference":
                missing = f"Item with id '{item['id']}' not found."
                if request.get("store") is False:
                    missing += (
                        " Items are not persisted when `store` is set to false. "
                        "Try again with `store` set to true, or remove this item from your input."
                    )
                require(item["id"] in self._stored_items, missing, 404, param="input")
                item = self._stored_items[item["id"]]
            items.append(item)
        return items

    def _check_reasoning(self, items):
        """The SDK's `ResponseReasoningItem` and `ResponseOutputMessage`: a reply comes back whole and in order.

        OpenAI refuses a broken reply only if its items have their ids, and never for want of a `phase`. It answers
        worse instead, which no test could see, so these are refused here too.
        """
        accounted = set()
        for index, item in enumerate(items):
            if item["type"] != "reasoning":
                continue
            output = self._outputs.get(item.get("encrypted_content"))
            unreadable = (
                f"The encrypted content for item {item.get('id')} could not be verified. "
                "Reason: Encrypted content could not be decrypted or parsed."
            )
            require(output and item.get("id") in (None, output[0]["id"]), unreadable, code="invalid_encrypted_content")
            following = items[index + 1 : index + len(output)]
            # A client that lost the end of a stream has only the first items.
            sent_back = {_identity(each) for each in items[index + 1 :]}
            while len(output) > 2 and _identity(output[-1]) not in sent_back:
                output, following = output[:-1], following[: len(output) - 2]
            alone = f"Item '{output[0]['id']}' of type 'reasoning' was provided without its required following item."
            require(list(map(_identity, following)) == list(map(_identity, output[1:])), alone, param="input")
            for sent, given in zip(following, output[1:], strict=True):
                lost = f"Item '{given['id']}' was provided without its 'phase'."
                require(sent.get("phase") == given.get("phase"), lost, param="input")
            accounted.update(range(index, index + len(output)))
        reasoning_of = {
            each[name]: output[0]["id"]
            for output in self._outputs.values()
            for each in output[1:]
            for name in ("id", "call_id")
            if name in each
        }
        for index, item in enumerate(items):
            if index not in accounted and item["type"] in ("message", *_CALLS):
                name = item.get("id") or item.get("call_id")
                alone = (
                    f"Item '{name}' of type '{item['type']}' was provided without its required 'reasoning' item: "
                    f"'{reasoning_of.get(name)}'."
                )
                require(name not in reasoning_of, alone, param="input")


def _identity(item):
    return item["type"], item.get("role"), item.get("call_id")


def _check_parts(content, place, kinds):
    for number, part in enumerate([] if isinstance(content, str) else content):
        check_choice(part.get("type"), f"{place}[{number}]", kinds)
        if part["type"].endswith("_text"):
            check_present(part, f"{place}[{number}].", "text")
        elif part["type"] == "input_image" and not part.get("file_id"):
            wrong = f"Invalid type for '{place}[{number}].image_url': expected an image URL."
            require(isinstance(part.get("image_url"), str), wrong, code="invalid_type")
            check_picture(part["image_url"], f"{place}[{number}].image_url")


def _check_results(items):
    """Reports of the API's errors: each call has a result somewhere after it, and each result a call."""
    for kind, words in _CALLS.items():
        answered = {}
        for item in items:
            if item["type"] == kind:
                answered[item["call_id"]] = False
            elif item["type"] == f"{kind}_output":
                orphan = f"No tool call found for {words} output with call_id {item['call_id']}."
                require(item["call_id"] in answered, orphan, param="input")
                answered[item["call_id"]] = True
        for call_id, has_result in answered.items():
            require(has_result, f"No tool output found for {words} {call_id}.", param="input")
