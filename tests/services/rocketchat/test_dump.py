import gzip
import json

import pytest
from bson.datetime_ms import DatetimeMS

from tac_plugin.errors import Refusal
from tac_plugin.services.base import ADMIN
from tac_plugin.services.rocketchat.dump import snapshot_from_dump
from tests.support.mongodump import CREATED, archive, build_collections, room_id, subscription, user_id

from .conftest import CHANNELS, STAFF


@pytest.fixture
def collections():
    return build_collections(STAFF, CHANNELS)


@pytest.fixture
def load(service, collections):
    return lambda: service.restore(snapshot_from_dump(archive(collections)))


def direct_room(name, *usernames):
    return {"_id": name, "t": "d", "ts": CREATED, "uids": [user_id(username) for username in usernames]}


def test_people_channels_and_roles_come_from_collections_that_span_blocks(collections, load, chat):
    collections["rocketchat_subscription"].append(subscription(room_id("kudos"), "ben_ito", ["moderator"]))
    load()
    assert {user.username: (user.name, user.bio) for user in chat.users()} == STAFF | {ADMIN: (ADMIN, "")}
    assert chat.channels() == ["general", "help-desk", "kudos"]
    assert [user.username for user in chat.members("kudos")] == ["ada_okafor", "ben_ito", ADMIN]
    assert chat.roles("kudos") == {"ben_ito": {"moderator"}}


def test_what_belonged_to_deleted_accounts_is_dropped(collections, load, chat):
    collections["rocketchat_room"] += [direct_room("orphan", ADMIN, "gone"), direct_room("kept", ADMIN, "ben_ito")]
    collections["rocketchat_subscription"] += [
        subscription("GENERAL", "gone", ["owner"]),
        subscription("orphan", ADMIN),
    ]
    load()
    assert [room["_id"] for room in chat.call("GET", "im.list")["ims"]] == ["kept"]
    assert chat.call("GET", "channels.info", roomName="general")["channel"]["usersCount"] == 4
    assert chat.call("GET", "roles.getUsersInRole", role="owner")["users"] == []
    assert chat.post("@ben_ito", "Hello again").room_id == "kept"


def test_deleted_messages_and_stale_counters_are_ignored(collections, load, chat):
    collections["rocketchat__trash"] = [{"_id": "m", "rid": "GENERAL", "msg": "Deleted", "ts": CREATED}]
    for room in collections["rocketchat_room"]:
        room |= {"msgs": 12, "lastMessage": {"msg": "Deleted"}}
    load()
    general = chat.call("GET", "channels.info", roomName="general")["channel"]
    assert (chat.history("general"), general["msgs"], general.get("lastMessage")) == ([], 0, None)


def test_no_secret_is_imported(collections):
    collections["users"][1]["services"] = {"password": {"bcrypt": "SECRET"}, "resume": {"loginTokens": ["SECRET"]}}
    collections["rocketchat_federation_keys"] = [{"type": "private", "key": "SECRET"}]
    state = json.dumps(snapshot_from_dump(archive(collections)).state)
    assert "ada_okafor" in state
    assert "SECRET" not in state


def test_a_date_beyond_the_year_9999_is_readable(collections, load, chat):
    collections["users"][1]["lastLogin"] = DatetimeMS(8_640_000_000_000_000)
    collections["users"][1]["bio"] = "Far ahead"
    load()
    assert chat.user("ada_okafor").bio == "Far ahead"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "empty"),
        (lambda data: b"<html>Not found</html>", "not a mongodump archive"),
        (gzip.compress, "gzip"),
        (lambda data: data[: len(data) // 2], "cut short"),
        (lambda data: data.replace(b"Runs payroll", b"Runs Payroll"), "checksum"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(collections, damage, cause):
    with pytest.raises(Refusal, match=cause):
        snapshot_from_dump(damage(archive(collections)))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda collections: collections.pop("rocketchat_room"), "rocketchat_room is missing"),
        (lambda collections: collections["users"].pop(0), "no admin"),
        (lambda collections: collections["users"][1].pop("username"), "lacks the field"),
        (lambda collections: collections["users"][1].update(name=7), "wrong type"),
    ],
)
def test_another_database_is_refused_with_the_cause(collections, change, cause):
    change(collections)
    with pytest.raises(Refusal, match=cause):
        snapshot_from_dump(archive(collections))
