"""What the gateway must know of an API to serve it.

litellm's own converters are not used to translate a client's request: they drop what they do not know, and keep tool
calls in a cache that all cases would share.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import ClassVar

from tac_plugin.gateway.chat_request import allowed_request, text_part
from tac_plugin.gateway.inbound.isolation import unsupported
from tac_plugin.gateway.protocol import ApiName, InvalidRequest, Json, Reply


class Translation:
    """Collects what a request holds that its chat form cannot."""

    def __init__(self) -> None:
        self.lost: set[str] = set()
        """What the model can do without."""
        self.needed: list[str] = []
        """What it cannot."""

    def stand_in(self, what: str) -> Json:
        """A text part in the place of content that has no chat form."""
        self.needed.append(what)
        return text_part(f"[{what}]")


class Dialect(ABC):
    """`body` is always that of the client's request, and empty if that was not read."""

    name: ClassVar[ApiName]
    path: ClassVar[str]
    translated_fields: ClassVar[frozenset[str]]
    prompt_fields: ClassVar[tuple[str, ...]]
    end_of_stream: ClassVar[str] = ""

    @abstractmethod
    def to_chat(self, body: Json, translation: Translation) -> Json: ...

    @abstractmethod
    def whole(self, body: Json, reply: Reply, model: str) -> Json:
        """A reply from another API, in this one."""

    @abstractmethod
    def events(self, body: Json, whole: Json) -> Iterable[Json]:
        """A finished reply, as a stream."""

    @abstractmethod
    def error(self, error: Exception, status: int | None = None) -> tuple[int, Json]:
        """`status` is the provider's, if it sent one."""

    @abstractmethod
    def error_events(self, body: Json, error: Json) -> Iterable[Json]:
        """The end of a stream that has failed. `error` is a body that `error` made."""

    def wants(self, body: Json, event: Json) -> bool:
        """False for an event that only the gateway asked the provider for."""
        return True

    def encode(self, event: Json) -> str:
        name = event.get("type")
        return f"event: {name}\n" * (isinstance(name, str) and name.isprintable()) + f"data: {json.dumps(event)}\n\n"

    def translate(self, body: Json) -> tuple[Json, set[str]]:
        """The request in chat form, and what that has lost."""
        with malformed_is_invalid():
            chat = self.to_chat(body, translation := Translation())
            if translation.needed:
                raise unsupported(f"{translation.needed[0]} with a model that speaks another API")
            request = allowed_request(chat)
        others = {name for name, value in body.items() if value not in (None, [], {})} - self.translated_fields
        streaming = {"streaming (each reply comes in one piece)"} if body.get("stream") else set()
        return request, translation.lost | streaming | (others - {"model", "stream", "stream_options"})

    def for_log(self, body: Json) -> Json:
        """The chat form of a request that passes through, with its parameters as they were written."""
        with malformed_is_invalid():
            chat = self.to_chat(body, Translation())
            prompt = allowed_request({name: chat.get(name) for name in ("messages", "tools")})
            parameters = {name: value for name, value in body.items() if name not in (*self.prompt_fields, "tools")}
            json.dumps(body, allow_nan=False)
        return parameters | prompt


@contextmanager
def malformed_is_invalid() -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise InvalidRequest(f"the request is malformed: {error!a} is missing or unknown") from None
    except (TypeError, AttributeError, ValueError, RecursionError) as error:
        raise InvalidRequest(f"the request is malformed: {error!a}") from None


def simplest(parts: list[Json]) -> str | list[Json]:
    """Text alone becomes a string, the only content that every provider takes from every role."""
    return "\n\n".join(part["text"] for part in parts) if all(part["type"] == "text" for part in parts) else parts


def assistant_message(parts: list[Json], calls: list[Json]) -> Json:
    return {"role": "assistant", "content": simplest(parts) or None, "tool_calls": calls}
