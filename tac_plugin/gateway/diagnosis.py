"""What a provider's error means. Its status, type and code decide first, and then the provider's own words."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from tac_plugin.errors import ModelOutage, ModelRejected
from tac_plugin.gateway.protocol import ContentRefused, ContextFull, RequestRefused, TooManyImages, UnreadableImage

# For errors that come inside a stream, or in a reply with the status 200.
_STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "invalid_prompt": 400,
    "authentication_error": 401,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "overloaded_error": 529,
}


class Transient(Exception):
    """An attempt that failed in a way that may pass."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class MalformedCall(Exception):
    """The server could not parse the tool call that the model wrote."""


class ProviderError(Exception):
    """An error as the provider sent it. `status` is None for one that came with the status 200."""

    def __init__(self, status: int | None, body: Any, headers: Mapping[str, str] | None = None) -> None:
        self.sent_status, self.body, self.headers = status, body, headers or {}
        self.labels: set[str] = set()
        """Its types and codes, and those of any error that it wraps."""
        self.message = ""
        self.parameter = ""
        self._read(body)
        implied = (
            _STATUS_OF_TYPE.get(label) or (label.isdecimal() and int(label[:9])) for label in sorted(self.labels)
        )
        self.status = status or next((each for each in implied if 400 <= each < 600), 500)
        super().__init__(self.message or f"status {self.status}")

    def _read(self, value: Any, depth: int = 0) -> None:
        if depth > 6:
            return
        if isinstance(value, str):
            self.message = value.strip() or self.message
            # Proxies wrap an error in the text of their own. JSON anywhere else may be the model's.
            if wrapper := re.match(r"\s*(litellm\.[^{]*?)?(?=\[\s*\{|\{)", value):
                with suppress(ValueError, RecursionError):
                    self._read(json.JSONDecoder().raw_decode(value, wrapper.end())[0], depth + 1)
        elif isinstance(value, list) and value:
            self._read(value[0], depth + 1)
        elif isinstance(value, dict):
            self.labels |= {str(value[name]).lower() for name in ("type", "code", "status") if value.get(name)}
            self.parameter = str(value.get("param") or value.get("loc") or self.parameter)
            for name in "msg", "detail", "message", "error":
                self._read(value.get(name), depth + 1)
            if isinstance(metadata := value.get("metadata"), dict):  # OpenRouter's place for the vendor's error
                self._read(metadata.get("raw"), depth + 1)

    @property
    def own_words(self) -> str:
        """The message up to where it begins to quote, since what it quotes may have been written by the model."""
        return _QUOTATION.split(_LITELLM_GUESS.sub("", self.message), maxsplit=1)[0]


def _wording(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases), re.IGNORECASE)


_QUOTATION = re.compile(r"""(?<![\w.])(['"`])(?![\w./:@\[\]-]+\1)|[{<]|\b(?:raw|input_value|generation)\s*[=:]""")
_LITELLM_GUESS = re.compile(r"litellm\.\w+:|\b\w+(?:Error|Exception):")  # made from all the words, quoted or not

_BY_LABEL: dict[type[Exception], re.Pattern[str]] = {
    MalformedCall: _wording(r"tool_use_failed|output_parse_failed|json_validate_failed|malformed_function_call"),
    ModelRejected: _wording(
        r"insufficient_(quota|credits|balance)|billing_\w+|budget_exceeded|exceeded_current_quota_error",
        r"invalid_api_key|authentication_error|model_not_found|model_decommissioned",
    ),
    ContextFull: _wording(
        r"context_length_exceeded|exceed_context_size_error|request_too_large|string_above_max_length"
    ),
    ContentRefused: _wording(r"content_filter|\w+_policy|\w+_policy_violation|data_inspection_failed"),
    TooManyImages: _wording(r"too_many_images|\w*images?_(count|limit)_exceeded"),
    # Not every code about images: one may say that the model takes none.
    UnreadableImage: _wording(
        r"(invalid|empty)_\w*image\w*|image_\w*(parse_error|too_large|too_small)|unsupported_image_\w*(type|format)"
    ),
}
_MALFORMED_CALL = _wording(
    r"\W*(error|failed) (to )?pars(e|ing) (the )?(tool[ _]call|input at pos)",
    r"\W*tool call validation failed|\W*failed to call a function|\W*the model produced (output|invalid content)",
)
# Not "exceeded your current quota" alone: Gemini says that of its limit per minute.
_REJECTED = _wording(
    r"insufficient[_ ](quota|credits|balance)|credit balance is too low|credits are depleted",
    r"billing_hard_limit|budget has been exceeded|api usage limits|spending cap",
    r"api key not valid|(invalid|incorrect)[_ ]api[_ ]key",
    r"(unknown|invalid) model\b|not a valid model|model identifier is invalid",
    r"\bmodel\W+\S+ (does not exist|not found)",
)
_CONTEXT_FULL = _wording(
    r"context_length_exceeded",
    r"maximum (context|prompt|model|input) length|context length (is|of) only|model token limit",
    r"exceed\w* .{0,40}context (window|length|size|limit)",
    r"context (window|length|size) .{0,20}exceeded",
    r"(prompt|input) (is )?too long|input token count .{0,30}exceeds|input tokens exceed",
    r"longer than the model's context|range of input length|prompt exceeds max|context window exceeds",
    r"`inputs` (tokens \+ `max_new_tokens` must be|must have less than)",
)
_TOO_MANY_IMAGES = _wording(
    r"too many images|too much media|at most [1-9]\d* image|number of images|up to [1-9]\d* images"
)
# These come as a 413, or in the words of a full context, and are no limit of the model's.
_NO_CAPACITY = _wording(r"tokens per (minute|hour|day)", r"instance type with more CPU capacity")
_FILTERED = _wording(r"content[_ ](filter|policy|management policy)", r"(prompt|input) was flagged|content exists risk")
_UNREADABLE_IMAGE = _wording(
    r"invalid (base64 )?image\b|an unsupported image|a valid image",
    r"(could not|cannot|unable to|failed to) (process|identify|decode|load) (the |input )?image",
    r"image (dimensions )?exceeds?|image does not match the provided media type",
)
_NO_CREDENTIALS = _wording(r"missing \w* ?(credentials|api key)|api_key client option must be set")


def diagnose(error: ProviderError, with_images: bool) -> type[Exception]:
    status, words = error.status, error.own_words
    if status in (401, 402):
        return ModelRejected
    labels = error.labels | set(re.findall(r"^\W*([a-z]+(?:_[a-z]+)+)(?::|$)", words))  # some put the code first
    for kind, pattern in _BY_LABEL.items():
        is_possible = with_images or kind not in (TooManyImages, UnreadableImage)
        if any(map(pattern.fullmatch, labels)) and is_possible and (status != 429 or kind is ModelRejected):
            return kind
    if _MALFORMED_CALL.match(re.sub(r"^\s*\w+Exception - ", "", words)):
        return MalformedCall
    if (status < 500 and _REJECTED.search(words)) or _NO_CREDENTIALS.search(words):
        return ModelRejected
    if status == 429 or _NO_CAPACITY.search(words):
        return Transient
    if status == 413 and "<html" in error.message.lower():
        return RequestRefused  # a proxy's limit, and not the model's
    if with_images and _TOO_MANY_IMAGES.search(words):
        return TooManyImages
    if status == 413 or _CONTEXT_FULL.search(words):
        return ContextFull
    if status < 500 and _FILTERED.search(words):
        return ContentRefused
    if with_images and _UNREADABLE_IMAGE.search(words):
        return UnreadableImage
    if status in (403, 404):
        return ModelRejected
    if status in (408, 409, 425) or status >= 499:
        return Transient
    return RequestRefused if status >= 400 else ModelOutage


def retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that the provider asks us to wait; 0 if it does not say."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[name]) / per_second)
    with suppress(KeyError, ValueError):
        moment = parsedate_to_datetime(headers["retry-after"])
        return max(0.0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
    return 0.0
