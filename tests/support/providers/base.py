"""What the three APIs share."""

import base64
import binascii
import hashlib
import itertools
import json
import re
from dataclasses import dataclass

ANY_KEY = object()
PROMPT_TOKENS = 100
COMPLETION_TOKENS = 10
DEFAULT_USAGE = {
    "prompt_tokens": PROMPT_TOKENS,
    "completion_tokens": COMPLETION_TOKENS,
    "total_tokens": PROMPT_TOKENS + COMPLETION_TOKENS,
}
CHARACTERS_A_TOKEN = 4
TOKENS_A_PICTURE = 1000
# Both vendors' guides to prompt caching give this as the shortest prefix that most models store.
SHORTEST_CACHED = 1024

_PICTURES = ("image", "image_url", "input_image")
_NOT_READ = {"type", "role", "id", "status", "signature", "encrypted_content", "cache_control"}
_FORMATS = {"png": rb"\x89PNG\r\n\x1a\n", "jpeg": rb"\xff\xd8\xff", "gif": rb"GIF8[79]a", "webp": rb"RIFF....WEBP"}
_numbers = itertools.count(1)


@dataclass(frozen=True)
class Options:
    """`ScriptedModel` describes each."""

    key: object = ANY_KEY
    thinking: bool = False
    window: int | None = None
    max_pictures: int | None = None
    strict_roles: bool = False
    extra_fields: tuple = ()


@dataclass(frozen=True)
class Tokens:
    """`prompt` includes the tokens that were read from the cache and those written to it."""

    prompt: int
    completion: int
    cached: int = 0
    written: int = 0


class Refused(Exception):
    """`in_stream` is for a refusal that a streamed request gets as an event, after the status 200."""

    def __init__(self, message, status=400, *, in_stream=False, **fields):
        super().__init__(message)
        self.message, self.status, self.in_stream, self.fields = message, status, in_stream, fields


def require(condition, message, status=400, **fields):
    if not condition:
        raise Refused(message, status, **fields)


class Api:
    """One API of one server. A subclass has these methods:

    check(request, headers)                      raises `Refused`, or returns the prompt as the model reads it
    read_cache(request, prompt)                  the tokens read from the cache, and those written to it
    render(request, prompt, completion, tokens)  a chat completion as this API's reply
    is_reply(body)                               whether a body is such a reply
    events(request, body)                        a reply as a stream
    error(status, message, **fields)             an error's body
    error_events(sent, error)                    how a stream ends in that error
    """

    def __init__(self, options):
        self.options = options
        self.cache = set()

    def remember(self, request, body):
        """Is shown each reply, for the rules about what must come back."""

    def accepts_key(self, key):
        return self.options.key is None or (bool(key) and self.options.key in (ANY_KEY, key))

    def too_many_pictures(self, prompt):
        limit = self.options.max_pictures
        return limit is not None and count_pictures(prompt) > limit

    def too_long(self, prompt):
        return self.options.window is not None and count_tokens(prompt) > self.options.window

    def tokens(self, request, prompt, completion):
        """The counts to report. Those that a script has set, or removed, take the place of the server's."""
        usage = completion.get("usage")
        if not isinstance(usage, dict):
            return None
        if usage != DEFAULT_USAGE or self.options.window is None:
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens", 0)
            return Tokens(usage.get("prompt_tokens", 0), usage.get("completion_tokens", 0), cached)
        written = count_tokens([completion["choices"][0]["message"]])
        return Tokens(count_tokens(prompt), written, *self.read_cache(request, prompt))


def is_completion(body):
    choices = body.get("choices") if isinstance(body, dict) else None
    return isinstance(choices, list) and bool(choices) and isinstance(choices[0], dict) and "message" in choices[0]


def fields_of(*param_types):
    return {name for each in param_types for name in each.__annotations__}


def new_id(prefix):
    return f"{prefix}_{next(_numbers):08}"


def digest(*values):
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:24]


def pieces(text):
    """Small deltas, but few enough that a long reply stays quick."""
    size = max(4, len(text) // 16)
    return [text[start : start + size] for start in range(0, len(text), size)]


def media_type_of(data):
    """Of a picture in base64, by its first bytes. None if it is in no format that the vendors take."""
    try:
        start = base64.b64decode(data, validate=True)[:12]
    except (binascii.Error, ValueError):
        return None
    return next((f"image/{name}" for name, magic in _FORMATS.items() if re.match(magic, start, re.DOTALL)), None)


def _leaves(value):
    """Each string that the model reads, and None for each picture."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for each in value:
            yield from _leaves(each)
    elif isinstance(value, dict) and value.get("type") in _PICTURES:
        yield None
    elif isinstance(value, dict):
        yield from _leaves([each for name, each in value.items() if name not in _NOT_READ])


def count_pictures(prompt):
    return sum(leaf is None for leaf in _leaves(prompt))


def count_tokens(prompt):
    return sum(TOKENS_A_PICTURE if leaf is None else -(-len(leaf) // CHARACTERS_A_TOKEN) for leaf in _leaves(prompt))


def prefixes(model, prompt):
    """For each part of a prompt, a digest of all up to its end and the tokens in that."""
    key, tokens, found = model, 0, []
    for part in prompt:
        key, tokens = digest(key, part), tokens + count_tokens(part)
        found.append((key, tokens))
    return found
