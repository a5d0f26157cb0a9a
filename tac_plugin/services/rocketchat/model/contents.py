"""The state as path-like names with readable values, so that two states can be compared."""

import json

from tac_plugin.services.rocketchat.model.records import Message, Room
from tac_plugin.services.rocketchat.model.store import Store

ACCOUNT_FIELDS = ("name", "email", "bio", "nickname", "status", "status_text", "active", "password_digest")
ROOM_FIELDS = ("topic", "description", "announcement", "default", "read_only", "archived")


def contents(store: Store) -> dict[str, str]:
    held = {}
    for account in store.accounts():
        profile = {name: getattr(account, name) for name in ACCOUNT_FIELDS}
        held[f"users/{account.username}"] = json.dumps(profile | {"roles": sorted(account.roles)})
    for room in store.rooms():
        held |= _room_contents(store, room)
    return held


def _room_contents(store: Store, room: Room) -> dict[str, str]:
    members = {store.account(user).username: each.roles for user, each in room.members.items()}
    if room.kind == "d":
        path = f"direct/{','.join(sorted(members))}"
        held = {f"{path}/topic": room.topic} if room.topic else {}
    else:
        path = f"{'channels' if room.kind == 'c' else 'groups'}/{room.name}"
        held = {path: json.dumps({name: getattr(room, name) for name in ROOM_FIELDS})}
        held |= {f"{path}/members/{username}": ",".join(sorted(roles)) for username, roles in members.items()}
    spoken = (message for message in room.messages if not message.event)
    return held | {f"{path}/messages/{index:05}": _line(store, message) for index, message in enumerate(spoken, 1)}


def _line(store: Store, message: Message) -> str:
    parts = [f"{store.account(message.author).username}:", message.text, message.attachments]
    if message.upload:
        parts += [message.upload.name, message.upload.digest, message.upload.description]
    parts += [f"{emoji}x{len(users)}" for emoji, users in sorted(message.reactions.items())]
    return " ".join(filter(None, [*parts, "(pinned)" if message.pinned else ""]))
