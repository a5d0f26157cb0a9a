import json
from contextlib import closing
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest

from tac_plugin.errors import BadDeliverable, ServiceOutage
from tac_plugin.services.base import ADMIN
from tac_plugin.services.rocketchat.client import PAGE, RocketChat
from tac_plugin.util.endpoint import Endpoint
from tests.support.web import web_server


def test_users_beyond_one_page(chat):
    for number in range(PAGE):
        chat.add_user(f"temp{number}", f"Temp {number}", bio="Helps out")
    users = {user.username: user for user in chat.users()}
    assert len(users) == len(chat.members("general")) == PAGE + 4
    assert users["temp99"] == chat.user("temp99")
    assert (users["temp99"].name, users["temp99"].bio) == ("Temp 99", "Helps out")


def test_channels_members_and_roles(chat):
    chat.add_channel("#plans", ["ben_ito"], private=True)
    assert chat.channels() == ["general", "help-desk", "kudos", "plans"]
    assert chat.channels(private=True) == ["plans"]
    assert "plans" not in chat.channels(private=False)
    assert [user.username for user in chat.members("#plans")] == ["ben_ito", ADMIN]
    assert chat.roles("plans") == {ADMIN: {"owner"}}


def test_history_is_whole_oldest_first_and_without_system_messages(chat):
    sent = [chat.post("#kudos", str(number)) for number in range(PAGE + 5)]
    chat.call("POST", "channels.setTopic", roomName="kudos", topic="Praise")
    assert chat.history("kudos") == sent


def test_messages_of_one_millisecond_are_not_lost_between_pages():
    """The embedded server gives each message a time of its own, and the vendor's does not."""
    same = {"rid": "r", "u": {"username": "ada"}, "ts": "2024-03-01T12:00:00.000Z"}
    rows = [{"_id": str(number), "msg": "", **same} for number in range(PAGE + 1)]

    def respond(request):
        query = dict(parse_qsl(urlsplit(request.path).query))
        found = rows if "latest" not in query or query.get("inclusive") == "true" else []
        others = {"data": {"userId": "u", "authToken": "t"}, "room": {"t": "c", "_id": "r"}}
        return json.dumps({"messages": found[int(query.get("offset", 0)) :][:PAGE], **others})

    with web_server(respond) as server, closing(RocketChat(Endpoint(server.server_address))) as client:
        assert [message.id for message in client.history("general")] == [row["_id"] for row in reversed(rows)]


def test_replies_in_a_direct_thread_are_listed_only_on_request(chat):
    for target, family, by_default in (
        ("@ada_okafor", "im", ["question"]),
        ("#kudos", "channels", ["reply", "question"]),
    ):
        first = chat.post(target, "question")
        chat.call("POST", "chat.sendMessage", message={"rid": first.room_id, "tmid": first.id, "msg": "reply"})
        rows = chat.call("GET", f"{family}.history", roomId=first.room_id)["messages"]
        assert [row["msg"] for row in rows if "t" not in row] == by_default
    assert [message.text for message in chat.direct_messages("ada_okafor")] == ["question", "reply"]


def test_messages_dated_back_keep_their_order_and_leave_no_role(chat, ada):
    noon = datetime(2024, 3, 1, 12, tzinfo=UTC)
    ada.post(f"@{ADMIN}", "third")
    ada.post(f"@{ADMIN}", "first", sent=noon)
    chat.post("@ada_okafor", "second", sent=noon)
    talk = chat.direct_messages("ada_okafor")
    assert [message.text for message in talk] == ["first", "second", "third"]
    assert [message.sent for message in talk[:2]] == [noon, noon + timedelta(milliseconds=1)]
    assert (chat.user("ada_okafor").roles, chat.user(ADMIN).roles) == ({"user"}, {"admin"})


@pytest.mark.parametrize("name", ["notes.txt", "50% off? #1 & more.csv", "résumé"])
def test_an_attachment_comes_back_whole(chat, ada, name):
    ada.attach(f"@{ADMIN}", name, b"\x00\xff\r\n", "Here")
    (message,) = chat.direct_messages("ada_okafor")
    (attachment,) = message.attachments
    assert (message.text, attachment.name, chat.download(attachment)) == ("Here", name, b"\x00\xff\r\n")


def test_a_link_posing_as_an_attachment_is_not_followed(chat):
    chat.call("POST", "chat.postMessage", channel="#general", attachments=[{"title": "a.csv", "title_link": "/home"}])
    with pytest.raises(BadDeliverable, match="not an uploaded file"):
        chat.download(chat.history("general")[0].attachments[0])


@pytest.mark.parametrize("method", ["user", "members", "roles", "history", "direct_messages"])
def test_a_missing_object_is_a_bad_deliverable(chat, method):
    with pytest.raises(BadDeliverable, match="nothing-here"):
        getattr(chat, method)("nothing-here")


def test_a_changed_password_is_no_outage(chat, ada):
    ada.user(ADMIN)
    chat.call("POST", "users.update", userId=chat.user("ada_okafor").id, data={"password": "other"})
    ada.probe()
    with pytest.raises(BadDeliverable, match="login of ada_okafor"):
        ada.user(ADMIN)


@pytest.mark.parametrize(
    "reply",
    [
        (503, "{}"),
        (429, "{}"),
        (200, "<html>"),
        (400, '{"success": false, "error": "connection 12 to mongo:27017 timed out"}'),
        (401, '{"status": "error", "message": "connect ECONNREFUSED 127.0.0.1:27017"}'),
    ],
)
def test_a_failing_server_is_an_outage(reply):
    with web_server(lambda request: reply) as broken, closing(RocketChat(Endpoint(broken.server_address))) as client:
        for attempt in (client.probe, client.users):
            with pytest.raises(ServiceOutage):
                attempt()
