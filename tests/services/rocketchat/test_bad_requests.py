"""No request may raise in the server, nor leave it in a state that graders or pages cannot read."""

import json
import random
import socket
from urllib.parse import urlencode

import pytest

from tac_plugin.services.base import ADMIN
from tac_plugin.services.rocketchat.actions import ACTIONS
from tac_plugin.services.rocketchat.api.routes import ENDPOINTS
from tac_plugin.services.rocketchat.model import rules

ODD = [
    *(None, True, -1, 10**30, 1.5, [], {}, [None], [[]], ["ben_ito"], {"$ne": 1}, [{"title": {}}], [{"text": "*a*"}]),
    *(
        "",
        " ",
        ".",
        "#",
        "@",
        "\x00",
        "a\r\nb",
        "²",
        "<b>{0}%s",
        "x" * 6000,
        "\ud800",
        "{",
        '{"$or": [1]}',
        '{"a": []}',
    ),
    *("0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59Z", "GENERAL", "plans", ADMIN, "ben_ito", "1" * 5000),
]
PANELS = [
    "",
    "/members-list",
    "/channel-settings",
    "/edit-room",
    "/invite-users",
    "/message-search",
    "/pinned-messages",
]
SHOWN = ("q", "msg", "before")
PART = b"--b\r\nContent-Disposition: form-data; %s\r\n\r\ncontent"


@pytest.fixture
def plausible(chat, ada):
    """Values that the server accepts, so that one odd value among them gets past the first checks."""
    chat.add_channel("plans", ["ada_okafor"], private=True)
    ada.post(f"@{ADMIN}", "Hello")
    message = ada.attach("#general", "a.png", b"picture", "Hello @ben_ito").id
    choices = {
        "roomId rid channel": ["GENERAL", "plans", "ada_okafor"],
        "userId user": ["ada_okafor", "ben_ito", ADMIN],
        "username name": ["ben_ito", "dev"],
        "msgId message": [message],
        "tmid thread msg": [message, ""],
        "text edited topic description purpose announcement searchText emoji password bio alias q filter": ["word"],
        "email": ["dev@example.com"],
        "role": ["owner", "bot"],
        "type": ["c", "p"],
        "status statusType": ["away"],
        "readOnly default activeStatus active held pinned archived confirmRelinquish inclusive": ["true", "false"],
        "count offset before": ["0", "1"],
        "oldest latest updatedSince ts": ["2024-10-01T00:00:00.000Z", ""],
        "query sort fields extraData": ["{}", '{"name": 1}'],
        "members usernames userIds roles types attachments": [[]],
    }
    return {name: values for names, values in choices.items() for name in names.split()}


def mutated(rng, plausible):
    values = {name: rng.choice(choices) for name, choices in plausible.items()}
    return values | {
        name: rng.choice(ODD) for name in rng.sample(sorted(values), len(values) // rng.choice([4, 16, 99]))
    }


def encoded(values):
    flat = {name: value if isinstance(value, str) else json.dumps(value) for name, value in values.items() if value}
    return urlencode(flat, errors="surrogatepass")


def send_raw(server, request):
    with socket.create_connection(server.endpoint.address, timeout=30) as connection:
        connection.sendall(request)
        return int(connection.makefile("rb").readline().split()[1])


def sign_in_again(http, chat):
    cookies = chat.browser_cookies()
    http.cookies = cookies
    http.headers.update({"X-Auth-Token": cookies["rc_token"], "X-User-Id": cookies["rc_uid"]})


@pytest.fixture
def start_over(service, http, chat, plausible):
    """Checks that the state can be saved as evidence, then puts back the one that the test began with."""
    start = service.snapshot()

    def start_over():
        json.dumps([service.snapshot().state, service.contents()], ensure_ascii=False, allow_nan=False).encode()
        assert http.get("/channel/general/members-list").status_code < 500
        service.restore(start)
        sign_in_again(http, chat)

    return start_over


@pytest.mark.parametrize("seed", range(2))
def test_odd_parameters_to_every_endpoint(http, plausible, start_over, seed):
    rng, statuses = random.Random(seed), set()
    for name, (method, _) in ENDPOINTS.items():
        for _ in range(3):
            values = mutated(rng, plausible)
            if method == "GET":
                response = http.get(f"/api/v1/{name}?{encoded(values)}")
            else:
                nested = {"data": mutated(rng, plausible), "message": mutated(rng, plausible)}
                response = http.post(f"/api/v1/{name}", content=json.dumps(values | nested))
            assert response.status_code != 500, name
            assert response.json()["success"] is response.is_success
            statuses.add(response.status_code)
        if method == "POST":
            start_over()
    assert {200, 400} <= statuses


@pytest.mark.parametrize("seed", range(2))
def test_odd_fields_to_every_form_on_any_page(http, plausible, start_over, seed):
    rng, statuses = random.Random(seed), set()
    subjects = [*plausible["message"], "ben_ito", "%00"]
    panels = PANELS + [f"/{panel}/{each}" for panel in ("thread", "message", "user-info") for each in subjects]
    others = ["/search", "/create-channel", "/account/profile", "/admin/users/new", "/admin/rooms/edit/plans", "/x"]
    for action in ACTIONS:
        for room in ("/channel/general", "/group/plans", "/direct/ada_okafor", "/direct/ben_ito", ""):
            path = room + rng.choice(panels if room else others)
            response = http.post(
                f"{path}?{encoded(mutated(rng, {name: plausible[name] for name in SHOWN} | {'confirm': ['delete']}))}",
                content=encoded(mutated(rng, plausible) | {"action": action}),
                headers={"Content-Type": "application/x-www-form-urlencoded"},
                follow_redirects=True,
            )
            assert response.status_code != 500, (action, path)
            statuses.add(response.history[0].status_code if response.history else response.status_code)
        start_over()
    assert {303, 400} <= statuses


@pytest.mark.parametrize(
    ("media_type", "body"),
    [
        ("application/json", b"[]"),
        ("application/json", b"\xff\xfe"),
        ("application/json", b"[" * 100_000),
        ("application/json", b'{"channel": "GENERAL", "text": "\\ud800"}'),
        ("application/json", b'{"channel": "GENERAL", "attachments": [{"size": 1e999}]}'),
        ("application/json", b'{"channel": ' + b"9" * 10_000 + b"}"),
        ("application/json", b" " * 2 * rules.MEGABYTE),
        ("application/x-www-form-urlencoded", b"\xff=%ff&&=;a[]=1&a=2&a[]=3"),
        ("application/x-www-form-urlencoded", b"a=1&" * 5000),
        ("multipart/form-data", b"--b--"),
        ("multipart/form-data; boundary=" + "b" * 500, b"x"),
        ("multipart/form-data; boundary=b", b"nonsense"),
        ("multipart/form-data; boundary=b", b"--b\r\nX: y\r\n\r\nz\r\n--b--"),
        ("multipart/form-data; boundary=b", PART % b'name="file"; filename="cut"'),
        ("multipart/form-data; boundary=b", PART % b'name="file"; filename=".."' + b"\r\n--b--"),
        ("multipart/form-data; boundary=b", PART % b"name*=bad''%ff; name*0=a; filename*=utf-16''%00" + b"\r\n--b--"),
        ("multipart/form-data; boundary=b; charset=undefined", PART % b'name="a"' + b"\r\n--b--"),
        ("multipart/form-data; boundary*=a; boundary*0=b", b"--b--"),
        ("Multipart/Form-Data; boundary=b", b"nonsense"),
    ],
    ids=lambda value: repr(value[:40]),
)
def test_a_malformed_body_is_refused(http, service, media_type, body):
    before = service.contents()
    for path in ("/api/v1/login", "/api/v1/chat.postMessage", "/api/v1/rooms.upload/GENERAL", "/channel/general"):
        response = http.post(path, content=body, headers={"Content-Type": media_type})
        assert response.is_client_error, path
    assert service.contents() == before


@pytest.mark.parametrize("method", [b"GET", b"POST", b"HEAD", b"OPTIONS", b"DELETE"])
def test_odd_addresses_and_headers(server, chat, method):
    session = "; ".join(map("=".join, chat.browser_cookies().items())).encode()
    targets = [
        b"*",
        b"//",
        b"/%0a/",
        b"/a%0ab/",
        b"/%ff%00",
        b"/home/?%ff=[",
        b"/channel/%ed%a0%80",
        b"/file-upload/x/",
    ]
    for target in [*targets, b"/api/v1/", b"/search?q[]=a", b"/channel/general?before=-1", b"/admin/users/edit"]:
        for headers in (b"Host: [\xff\r\nCookie: " + session, b'Host: x\r\nCookie: \xff;=;rc_token="\\777'):
            status = send_raw(server, b"%s %s HTTP/1.1\r\n%s\r\n\r\n" % (method, target, headers))
            assert status != 500, target


@pytest.mark.parametrize("name", [b"a\x00b", b"a\tb", b"\xff\xfe.txt", b"../../x", b"C:\\x\\y.txt", b"a%0Ab.", b"a.[:"])
def test_a_file_with_an_odd_name_can_be_downloaded(http, chat, name):
    body = PART % b'name="file"; filename="%s"' % name + b"\r\n--b--"
    http.post("/api/v1/rooms.upload/GENERAL", content=body, headers={"Content-Type": "multipart/form-data; boundary=b"})
    (attachment,) = chat.history("general")[0].attachments
    assert "/" not in attachment.name
    assert chat.download(attachment) == b"content"


def test_limits_refuse_and_leave_the_server_usable(http, chat, monkeypatch):
    monkeypatch.setattr(rules, "MAX_UPLOAD", 10)
    monkeypatch.setattr(rules, "MAX_STORAGE", 15)
    monkeypatch.setattr(rules, "MAX_MESSAGES", 2)

    def upload(content):
        return http.post("/api/v1/rooms.upload/GENERAL", files={"file": ("a", content)}).status_code

    assert [upload(content) for content in (b"a" * 11, b"a" * 10, b"b" * 10, b"b", b"c")] == [413, 200, 413, 200, 400]
    chat.call("POST", "channels.kick", roomId="GENERAL", username="ben_ito")
    assert len(chat.history("general")) == 2


@pytest.mark.parametrize("action", ["join", "send", "invite"])
def test_administering_a_room_is_no_way_into_it(http, ada, service, action):
    ada.add_channel("salaries", private=True)
    direct, before = ada.post("@ben_ito", "Between us").room_id, service.contents()
    for room in ("salaries", direct):
        response = http.post(f"/admin/rooms/edit/{room}", data={"action": action, "text": "Hi", "members[]": ADMIN})
        assert response.status_code == 403
    assert service.contents() == before
