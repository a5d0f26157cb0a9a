"""What the gateway must know of an API to call a provider in it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from tac_plugin.gateway.outbound.reply_store import Recalled
from tac_plugin.gateway.protocol import ApiName, Json

LENGTH_LIMITS = {"max_tokens", "max_completion_tokens", "max_output_tokens"}


class Parsed(NamedTuple):
    """A provider's reply in chat form."""

    text: str
    reasoning: str
    calls: list[Json]
    finish_reason: str
    state: Json
    """What the provider wants back in later requests."""
    has_output: bool
    vendors_reason: str | None = None
    """litellm and OpenRouter pass a fault off as an ordinary stop or a filter, and keep the vendor's word beside it."""


class Assembler(ABC):
    """Puts one streamed reply together. It changes no event that it is given."""

    is_complete = False

    @abstractmethod
    def add(self, event: Json) -> None: ...

    @abstractmethod
    def whole(self) -> Json:
        """What the provider would have sent in one piece, or as much of it as has come."""


class ProviderApi(ABC):
    name: ClassVar[ApiName]
    path: ClassVar[str]
    assembler: ClassVar[type[Assembler]]

    @abstractmethod
    def encode(self, history: list[Recalled], parameters: Json, cache_marks: bool) -> Json:
        """The body for a request in chat form. `parameters` have passed through `spell`."""

    def spell(self, parameters: Json) -> Json:
        """Turns the parameters that litellm would send to the vendor into this API's."""
        return parameters

    @abstractmethod
    def parse(self, whole: Json) -> Parsed: ...

    @abstractmethod
    def is_output(self, event: Json) -> bool: ...

    @abstractmethod
    def is_ending(self, event: Json) -> bool:
        """Whether the event begins to tell how the reply ended."""

    @abstractmethod
    def text_fields(self, event: Json) -> Iterator[tuple[Json, str]]:
        """Where the event holds a piece of what the model writes, each as an object and a key."""


def overlaid(body: Json, settings: Json) -> Json:
    """The run's settings outrank a caller's own, and leave the rest of a group of options alone."""
    overruled = LENGTH_LIMITS if settings.keys() & LENGTH_LIMITS else set()
    groups = {
        name: body[name] | settings[name]
        for name in ("output_config", "reasoning", "text")
        if isinstance(body.get(name), dict) and isinstance(settings.get(name), dict)
    }
    return {name: value for name, value in body.items() if name not in overruled} | settings | groups
