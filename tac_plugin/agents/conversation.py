"""A tool-using conversation with a model. The `react` agent and the briefcase judge both use it.

The history is only appended to, which keeps the provider's cache and the model's signed reasoning valid. When it must
shrink, it does so in one large step.
"""

import json
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tac_plugin.agents.trajectory import Action
from tac_plugin.gateway.chat_request import count_images, json_object, text_of, text_part, tool_name
from tac_plugin.gateway.client import ContentRefused, ContextFull, ModelSession, Reply
from tac_plugin.gateway.protocol import Json, RequestRefused, TooManyImages

MOST_PICTURES = 20
STUB_LENGTH = 300
CUT = "\n[The rest was removed to fit the context window.]"
FORGOTTEN = "[Earlier steps were removed to fit the context window.]"
PICTURE_REMOVED = "[An image was removed here.]"

_CHARACTERS_A_PICTURE = 6000
_ALWAYS_FITS = 8000
"""A turn of no more characters is not too long for a model that has answered before."""


class ShownPicture(NamedTuple):
    jpeg: bytes
    label: str = ""


@dataclass
class _Turn:
    """A reply of the model's, and all that it was told before the next."""

    messages: list[Json]
    is_evidence: bool = False

    @property
    def results(self) -> list[Json]:
        return [message for message in self.messages if message["role"] == "tool"]


class _Size(NamedTuple):
    characters: int
    pictures: int


class Conversation:
    """A judge sets `needs_latest`: it must see its latest results whole, and never goes on without its pictures."""

    def __init__(
        self,
        session: ModelSession,
        system: str,
        tools: Sequence[Json],
        *,
        most_pictures: int = MOST_PICTURES,
        needs_latest: bool = False,
        on_shortened: Callable[[str], None] = lambda reason: None,
    ) -> None:
        self._session = session
        self._tools = tools
        self._most_pictures = most_pictures
        self._needs_latest = needs_latest
        self._on_shortened = on_shortened
        self._opening: list[Json] = [{"role": "system", "content": system}]
        self._turns: list[_Turn] = []
        self._forgotten = False
        self._largest_answered: _Size | None = None

    @property
    def has_evidence(self) -> bool:
        """Whether a turn that was added as evidence is still there."""
        return any(turn.is_evidence for turn in self._turns)

    @property
    def pictures(self) -> int:
        return count_images(self._messages())

    def add_user(self, text: str) -> None:
        (self._turns[-1].messages if self._turns else self._opening).append({"role": "user", "content": text})

    def add_turn(
        self, reply: Reply, results: Sequence[str], pictures: Sequence[ShownPicture] = (), *, is_evidence: bool = False
    ) -> None:
        """`results` answer the reply's tool calls, in order."""
        calls = reply.message.get("tool_calls", [])
        answers = [
            {"role": "tool", "tool_call_id": call["id"], "content": text}
            for call, text in zip(calls, results, strict=True)
        ]
        # Not every provider takes an image in a tool's result.
        shown = [{"role": "user", "content": [part for each in pictures for part in _parts(each)]}] if pictures else []
        self._turns.append(_Turn([reply.message, *answers, *shown], is_evidence))
        if self.pictures > self._most_pictures:
            self._keep_pictures(self._pictures_to_keep())

    def ask(self, before_each_try: Callable[[], None] = lambda: None) -> Reply:
        """Raises what the session raised, once no shorter history can help."""
        while True:
            before_each_try()
            size = _size_of(self._messages())
            try:
                reply = self._session.complete(self._messages(), tools=self._tools)
            except (ContextFull, ContentRefused, RequestRefused) as refusal:
                if not self._shrink_request(refusal, size):
                    raise
                self._on_shortened(str(refusal))
            else:
                self._largest_answered = _Size(*map(max, size, self._largest_answered or size))
                return reply

    def shorten(self, *, is_full: bool = True) -> bool:
        """Halves the history, beginning with what matters least. False if nothing more can go.

        Without `is_full`, it is only a guess that the history is too long.
        """
        if not self._turns:
            return False
        latest, before = self._turns[-1], self._history_size()
        target = before // 2
        self._keep_pictures(count_images(latest.messages))
        # A judge loses whole turns, since a cut would take the line that ends a piece of evidence.
        for turn in [] if self._needs_latest else self._turns[:-1]:
            if self._history_size() > target:
                _cut(turn.results, STUB_LENGTH)
        # Where the latest results alone are too long, dropping every earlier step would not help.
        if not self._needs_latest and _size_of(latest.results).characters > target:
            room = max(target - self._history_size() + _size_of(latest.results).characters, target // 2)
            _cut(latest.results, max(room // len(latest.results), STUB_LENGTH))
        while len(self._turns) > 1 and self._history_size() > target:
            del self._turns[0]
            self._forgotten = True
        if self._history_size() < before or self._needs_latest:
            return self._history_size() < before
        if not (_cut(latest.results, STUB_LENGTH) or self._keep_pictures(self.pictures // 2)):
            # A server that refuses every history would answer each turn afresh, and the case would be scored.
            if not is_full and before <= _ALWAYS_FITS:
                return False
            self._turns, self._forgotten = [], True
        return True

    def _shrink_request(self, refusal: Exception, size: _Size) -> bool:
        """Makes the next request smaller, if that may help."""
        if isinstance(refusal, ContentRefused):
            return not self._needs_latest and self._keep_pictures(0)
        if isinstance(refusal, TooManyImages):
            return self._lower_picture_limit(size) or self.shorten()
        if isinstance(refusal, ContextFull):
            return self.shorten()
        # The error does not say why. Size can be the cause only if no request as large has been answered.
        if not (answered := self._largest_answered):
            return False
        if size.pictures > answered.pictures:
            # A model that accepts no pictures must not silently go on without them. The user has to decide.
            if self._lower_picture_limit(size):
                return True
            if not answered.pictures:
                return False
        return size.characters > answered.characters and self.shorten(is_full=False)

    def _lower_picture_limit(self, refused: _Size) -> bool:
        answered = self._largest_answered.pictures if self._largest_answered else 0
        most = answered if 0 < answered < refused.pictures else refused.pictures // 2
        latest = count_images(self._turns[-1].messages) if self._turns else 0
        if not most or (self._needs_latest and latest > most):
            return False
        self._most_pictures = most
        return self._keep_pictures(self._pictures_to_keep())

    def _pictures_to_keep(self) -> int:
        """Few, so that many turns pass before the history changes again. The latest turn's have yet to be seen."""
        return max(self._most_pictures // 5, min(count_images(self._turns[-1].messages), self._most_pictures), 1)

    def _keep_pictures(self, count: int) -> bool:
        """False if there were no more than that."""
        places = [
            (message["content"], index)
            for message in self._messages()
            if isinstance(message["content"], list)
            for index, part in enumerate(message["content"])
            if part["type"] != "text"
        ]
        for parts, index in (dropped := places[: max(0, len(places) - count)]):
            parts[index] = text_part(PICTURE_REMOVED)
        return bool(dropped)

    def _messages(self) -> list[Json]:
        notice = [{"role": "user", "content": FORGOTTEN}] * self._forgotten
        return [*self._opening, *notice, *(message for turn in self._turns for message in turn.messages)]

    def _history_size(self) -> int:
        return sum(_size_of(turn.messages).characters for turn in self._turns)


def actions_of(reply: Reply) -> list[Action]:
    def action(call: Json) -> Action:
        name, written = tool_name(call["function"]["name"]), call["function"]["arguments"]
        arguments = json_object(written)
        return Action(name, arguments or {}, call["id"], written if arguments is None else None)

    return list(map(action, reply.message.get("tool_calls", [])))


def _size_of(messages: list[Json]) -> _Size:
    pictures = count_images(messages)
    said = (text_of(each) + each.get("reasoning_content", "") + json.dumps(each.get("tool_calls")) for each in messages)
    return _Size(sum(map(len, said)) + pictures * _CHARACTERS_A_PICTURE, pictures)


def _cut(results: list[Json], length: int) -> bool:
    long = [result for result in results if len(result["content"]) > length + len(CUT)]
    for result in long:
        result["content"] = result["content"][:length] + CUT
    return bool(long)


def _parts(picture: ShownPicture) -> list[Json]:
    image = {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{b64encode(picture.jpeg).decode()}"}}
    return [text_part(picture.label), image] if picture.label else [image]
