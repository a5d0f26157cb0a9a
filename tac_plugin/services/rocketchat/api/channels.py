"""channels.*, groups.* and im.*, which differ in little but the kind of room."""

from collections.abc import Iterable
from dataclasses import dataclass

from tac_plugin.services.rocketchat.api import shapes
from tac_plugin.services.rocketchat.api.call import Call, Endpoints, Json
from tac_plugin.services.rocketchat.api.listing import page, window
from tac_plugin.services.rocketchat.model import accounts, messages, rooms, search
from tac_plugin.services.rocketchat.model.records import ROOM_ROLES, Room, RoomKind
from tac_plugin.services.rocketchat.model.rooms import Settings

endpoints = Endpoints()


@dataclass(frozen=True)
class RoomType:
    kind: RoomKind
    one: str
    many: str


ROOM_TYPES = {
    "channels": RoomType("c", "channel", "channels"),
    "groups": RoomType("p", "group", "groups"),
    "im": RoomType("d", "room", "ims"),
    "dm": RoomType("d", "room", "ims"),
}


def named(*verbs: str) -> list[str]:
    return [f"{prefix}.{verb}" for prefix in ("channels", "groups") for verb in verbs]


def direct(*verbs: str) -> list[str]:
    return [f"{prefix}.{verb}" for prefix in ("im", "dm") for verb in verbs]


def every(*verbs: str) -> list[str]:
    return named(*verbs) + direct(*verbs)


def _room_type(call: Call) -> RoomType:
    return ROOM_TYPES[call.name.partition(".")[0]]


def _verb(call: Call) -> str:
    return call.name.partition(".")[2]


def _room(call: Call, *, create: bool = False) -> Room:
    kind = _room_type(call).kind
    if kind == "d":
        return rooms.direct_by_key(call.store, call.actor, call.params.required("roomId", "username"), create=create)
    return call.store.room(call.room_key(), call.actor, kind)


def _shown(call: Call, room: Room) -> Json:
    return {_room_type(call).one: shapes.room(call.store, room)}


def _listed(call: Call, found: Iterable[Room]) -> Json:
    return page(call, _room_type(call).many, list(found), lambda room: shapes.room(call.store, room))


@endpoints.post(*named("create"))
def create(call: Call) -> Json:
    params = call.params
    topic, read_only = params.nested("extraData").text("topic"), bool(params.flag("readOnly"))
    kind, name = _room_type(call).kind, params.required("name")
    return _shown(call, rooms.create(call.store, call.actor, kind, name, call.users("members"), topic, read_only))


@endpoints.post(*direct("create"))
def create_direct(call: Call) -> Json:
    names = call.params.required("username", "usernames").split(",")
    room = rooms.direct(call.store, call.actor, [call.store.account(name.strip()) for name in set(names)])
    return {"room": shapes.room(call.store, room) | {"rid": room.id}}


@endpoints.get("channels.list")
def list_public(call: Call) -> Json:
    return _listed(call, call.store.rooms("c"))


@endpoints.get("channels.list.joined", "groups.list", *direct("list"))
def list_joined(call: Call) -> Json:
    return _listed(call, call.store.rooms(_room_type(call).kind, call.actor))


@endpoints.get("groups.listAll", *direct("list.everyone"))
def list_all(call: Call) -> Json:
    accounts.require_admin(call.actor, "list other people's rooms")
    return _listed(call, call.store.rooms(_room_type(call).kind))


@endpoints.get(*named("info"))
def info(call: Call) -> Json:
    return _shown(call, _room(call))


@endpoints.get(*every("members"))
def members(call: Call) -> Json:
    found = search.people(call.store.members(_room(call)), call.params.text("filter"))
    return page(call, "members", found, shapes.member)


@endpoints.get(*named("roles"))
def roles(call: Call) -> Json:
    room = _room(call)
    holders = [account for account in call.store.members(room) if room.members[account.id].roles]
    return {"roles": [shapes.subscription(call.store, room, account) for account in holders]}


@endpoints.get(*named("moderators"))
def moderators(call: Call) -> Json:
    return {"moderators": [shapes.person(call.store.account(each)) for each in _room(call).holders("moderator")]}


@endpoints.get(*every("counters"))
def counters(call: Call) -> Json:
    room = _room(call)
    joined = call.actor.id in room.members
    return {
        "joined": joined,
        "members": len(room.members),
        "msgs": len(room.messages),
        "unreads": room.unread(call.actor) if joined else None,
        "latest": shapes.timestamp(room.updated),
    }


@endpoints.get(*every("history"))
def history(call: Call) -> Json:
    room, params = _room(call), call.params
    oldest, latest, margin = params.time("oldest"), params.time("latest"), int(bool(params.flag("inclusive")))
    if (with_replies := params.flag("showThreadMessages")) is None:
        with_replies = room.kind != "d"  # the vendor's default differs for direct messages
    found = [
        message
        for message in reversed(room.messages)
        if (oldest is None or message.sent > oldest - margin)
        and (latest is None or message.sent < latest + margin)
        and (with_replies or not message.thread)
    ]
    return {"messages": [shapes.message(call.store, room, message) for message in window(params, found)]}


@endpoints.get(*every("messages"))
def list_messages(call: Call) -> Json:
    room = _room(call)
    return page(call, "messages", room.messages[::-1], lambda message: shapes.message(call.store, room, message))


@endpoints.get("channels.getAllUserMentionsByChannel")
def mentions(call: Call) -> Json:
    room = _room(call)
    found = [message for message in room.messages if call.actor.username in messages.mentioned(message)]
    return page(call, "mentions", found, lambda message: shapes.message(call.store, room, message))


@endpoints.get(*every("files"))
def files(call: Call) -> Json:
    room = _room(call)
    with_uploads = [message for message in room.messages if message.upload]
    return page(call, "files", with_uploads, lambda message: shapes.file(call.store, room, message, call.base_url))


@endpoints.post(*named("invite"))
def invite(call: Call) -> Json:
    room = _room(call)
    rooms.invite(call.store, call.actor, room, call.users("userIds") + call.users("usernames") or [call.user()])
    return _shown(call, room)


@endpoints.post(*named("addAll"))
def add_all(call: Call) -> Json:
    accounts.require_admin(call.actor, "add everyone to a room")
    room = _room(call)
    rooms.invite(call.store, call.actor, room, search.active_people(call.store, ""))
    return _shown(call, room)


@endpoints.post(*named("kick"))
def kick(call: Call) -> Json:
    room = _room(call)
    rooms.kick(call.store, call.actor, room, call.user())
    return _shown(call, room)


@endpoints.post("channels.join", *named("leave"))
def join_or_leave(call: Call) -> Json:
    room = _room(call)
    (rooms.join if _verb(call) == "join" else rooms.leave)(call.store, call.actor, room)
    return _shown(call, room)


@endpoints.post(*every("open", "close"))
def open_or_close(call: Call) -> Json:
    rooms.membership(_room(call, create=True), call.actor).open = _verb(call) == "open"
    return {}


ROLE_VERBS = {f"{verb}{role.title()}": (role, verb == "add") for role in ROOM_ROLES for verb in ("add", "remove")}


@endpoints.post(*named(*ROLE_VERBS))
def set_role(call: Call) -> Json:
    role, held = ROLE_VERBS[_verb(call)]
    rooms.set_role(call.store, call.actor, _room(call), call.user(), role, held=held)
    return {}


def _configured(call: Call, settings: Settings) -> Json:
    room = _room(call, create=True)
    rooms.configure(call.store, call.actor, room, settings)
    return _shown(call, room)


@endpoints.post(*named("rename"))
def rename(call: Call) -> Json:
    return _configured(call, Settings(name=call.params.required("name")))


@endpoints.post(*every("setTopic"))
def set_topic(call: Call) -> Json:
    topic = call.params.present("topic")
    return _configured(call, Settings(topic=topic)) | {"topic": topic}


@endpoints.post(*named("setDescription", "setPurpose"))
def set_description(call: Call) -> Json:
    name = _verb(call).removeprefix("set").lower()
    description = call.params.present(name)
    return _configured(call, Settings(description=description)) | {name: description}


@endpoints.post(*named("setAnnouncement"))
def set_announcement(call: Call) -> Json:
    announcement = call.params.present("announcement")
    return _configured(call, Settings(announcement=announcement)) | {"announcement": announcement}


@endpoints.post(*named("setType"))
def set_type(call: Call) -> Json:
    return _configured(call, Settings(kind=call.params.required("type")))


@endpoints.post(*named("setReadOnly"))
def set_read_only(call: Call) -> Json:
    return _configured(call, Settings(read_only=call.params.required_flag("readOnly")))


@endpoints.post("channels.setDefault")
def set_default(call: Call) -> Json:
    return _configured(call, Settings(default=call.params.required_flag("default")))


@endpoints.post(*named("archive", "unarchive"))
def archive(call: Call) -> Json:
    rooms.set_archived(call.store, call.actor, _room(call), _verb(call) == "archive")
    return {}


@endpoints.post(*every("delete"))
def delete(call: Call) -> Json:
    rooms.delete(call.store, call.actor, _room(call, create=True))
    return {}
