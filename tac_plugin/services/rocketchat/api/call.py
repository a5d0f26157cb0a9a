"""What a handler is given, and the table that handlers are entered in."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partialmethod
from typing import Any

from tac_plugin.services.rocketchat.model.records import Account, Message, Room
from tac_plugin.services.rocketchat.model.store import Store
from tac_plugin.services.rocketchat.params import Params

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    name: str
    store: Store
    actor: Account
    token: str
    params: Params
    base_url: str

    def user(self) -> Account:
        return self.store.account(self.params.required("userId", "username", "user"))

    def users(self, name: str) -> list[Account]:
        return [self.store.account(key) for key in dict.fromkeys(self.params.texts(name))]

    def room_key(self) -> str:
        return self.params.required("roomId", "roomName", "rid")

    def room(self) -> Room:
        return self.store.room(self.room_key(), self.actor)

    def message(self) -> tuple[Room, Message]:
        return self.store.message(self.params.required("msgId", "messageId", "tmid"), self.actor)


Handler = Callable[[Call], Json]


class Endpoints:
    def __init__(self) -> None:
        self.table: dict[str, tuple[str, Handler]] = {}

    def _entry(self, method: str, *names: str) -> Callable[[Handler], Handler]:
        def enter(handler: Handler) -> Handler:
            self.table.update(dict.fromkeys(names, (method, handler)))
            return handler

        return enter

    get = partialmethod(_entry, "GET")
    post = partialmethod(_entry, "POST")
