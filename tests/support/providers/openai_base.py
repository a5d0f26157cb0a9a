"""What OpenAI's two APIs share. Refusals are worded as in public reports of the API's errors."""

import re

from .base import SHORTEST_CACHED, Api, media_type_of, prefixes, require

_CACHE_STEP = 128
_CODES = {401: "invalid_api_key", 429: "rate_limit_exceeded"}


class OpenAIApi(Api):
    def check_request(self, request, headers, known, required):
        # The SDK's clients: a bearer token, or Azure's own header.
        scheme, _, token = headers.get("Authorization", "").partition(" ")
        key = token if scheme == "Bearer" else headers.get("api-key")
        message = "Incorrect API key provided." if key else "You didn't provide an API key."
        require(self.accepts_key(key), message, 401)

        # The SDK's types for the request's parameters, and their docstrings.
        self.check_fields(request, "", known, required)
        stream_options = "The 'stream_options' parameter is only allowed when 'stream' is enabled."
        require(request.get("stream") or request.get("stream_options") is None, stream_options, param="stream_options")
        temperature = request.get("temperature") or 0
        require(0 <= temperature <= 2, "Invalid 'temperature': expected a value from 0 to 2.", param="temperature")

    def check_fields(self, value, place, known, required=()):
        for name in value:
            allowed = name in known or name in self.options.extra_fields
            require(allowed, f"Unknown parameter: '{place}{name}'.", param=place + name, code="unknown_parameter")
        check_present(value, place, *required)

    def check_picture_count(self, prompt, param):
        message = f"Exceeded maximum number of images ({self.options.max_pictures}) allowed in the request."
        require(not self.too_many_pictures(prompt), message, param=param)

    def read_cache(self, request, prompt):
        """The guide to prompt caching: the longest prefix that was sent before, in steps of 128 tokens."""
        starts = prefixes(request["model"], prompt)
        longest = max((tokens for key, tokens in starts if key in self.cache), default=0)
        self.cache.update(key for key, _ in starts)
        return (longest - longest % _CACHE_STEP if longest >= SHORTEST_CACHED else 0), 0

    def error(self, status, message, **fields):
        kind = "server_error" if status >= 500 else "requests" if status == 429 else "invalid_request_error"
        return {"error": {"message": message, "type": kind, "param": None, "code": _CODES.get(status), **fields}}


def check_present(value, place, *names):
    for name in names:
        message = f"Missing required parameter: '{place}{name}'."
        require(value.get(name) is not None, message, param=place + name, code="missing_required_parameter")


def check_choice(value, param, choices):
    message = f"Invalid value: {value!r}. Supported values are: {', '.join(map(repr, choices))}."
    require(value in choices, message, param=param, code="invalid_value")


def check_length(value, param, longest):
    empty = f"Invalid '{param}': empty string. Expected a string with minimum length 1."
    require(value, empty, param=param, code="empty_string")
    too_long = f"Invalid '{param}': string too long. Expected a string with maximum length {longest}."
    require(len(value) <= longest, too_long, param=param, code="string_above_max_length")


def check_name(name, param):
    """The SDK's `FunctionDefinition`."""
    check_length(name, param, 64)
    message = f"Invalid '{param}': string does not match pattern. Expected a string that matches '^[a-zA-Z0-9_-]+$'."
    require(re.fullmatch(r"[a-zA-Z0-9_-]+", name), message, param=param, code="invalid_value")


def check_picture(url, param):
    """The guide to images lists the formats. No source says that the declared one must be the true one."""
    if not url.startswith(("http://", "https://")):
        head, _, data = url.partition(";base64,")
        message = "You uploaded an unsupported image. Please make sure your image is png, jpeg, gif or webp."
        require(
            head.startswith("data:image/") and media_type_of(data), message, param=param, code="invalid_image_format"
        )
