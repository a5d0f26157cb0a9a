import copy
import json

import pytest

from tac_plugin.services.base import ADMIN, Snapshot
from tac_plugin.services.rocketchat.service import RocketChatService
from tests.support.mongodump import user_id

ADA = user_id("ada_okafor")
CHANGES = [
    ("users.create", {"username": "dev", "name": "Dev", "email": "dev@example.com", "password": "x"}),
    ("users.update", {"userId": ADA, "data": {"bio": "Left"}}),
    ("users.update", {"userId": ADA, "data": {"password": "x"}}),
    ("users.setStatus", {"status": "busy"}),
    ("users.setActiveStatus", {"userId": ADA, "activeStatus": False}),
    ("users.delete", {"userId": ADA}),
    ("channels.create", {"name": "new"}),
    ("channels.addLeader", {"roomId": "GENERAL", "userId": ADA}),
    ("channels.kick", {"roomId": "GENERAL", "userId": ADA}),
    ("channels.setTopic", {"roomId": "GENERAL", "topic": "News"}),
    ("channels.delete", {"roomId": "GENERAL"}),
    ("chat.postMessage", {"channel": "@ben_ito", "text": "Hi"}),
    ("chat.update", {"text": "Changed"}),
    ("chat.react", {"emoji": "tada"}),
    ("chat.delete", {}),
]


def test_a_new_service_holds_the_admin_and_general_only():
    assert set(RocketChatService().contents()) == {
        f"users/{ADMIN}",
        "channels/general",
        f"channels/general/members/{ADMIN}",
    }


@pytest.mark.parametrize(("name", "params"), CHANGES)
def test_a_change_shows_in_the_contents_and_a_restore_undoes_it(service, chat, ada, name, params):
    message = ada.attach("#general", "a.txt", b"kept")
    start, contents = service.snapshot(), service.contents()
    untouched = copy.deepcopy(start)
    for _ in range(2):
        chat.call("POST", name, msgId=message.id, **params)
        assert service.contents() != contents
        service.restore(start)
        assert service.contents() == contents
        assert service.snapshot() == start == untouched
    assert chat.download(message.attachments[0]) == b"kept"


def test_a_snapshot_survives_json_and_another_service(service, chat):
    chat.attach("@ben_ito", "a.txt", b"kept", "Ünïcode 🎉")
    saved, other = service.snapshot(), RocketChatService()
    other.restore(Snapshot(json.loads(json.dumps(saved.state)), saved.blobs))
    assert other.snapshot() == saved
    assert other.contents() == service.contents()


def test_a_restore_ends_sessions_and_drops_later_files(service, chat, rocket):
    start = service.snapshot()
    chat.attach("#general", "a.txt", b"later")
    service.restore(start)
    assert rocket.me().status_code == 401
    assert service.snapshot().blobs == {}


def test_reading_leaves_the_contents_alone(service, chat, http):
    before = service.contents()
    chat.direct_messages("ben_ito")
    for path in ("/direct/ben_ito", "/channel/help-desk", "/channel/general", "/search?q=a"):
        assert http.get(path).status_code == 200
    assert service.contents() == before
