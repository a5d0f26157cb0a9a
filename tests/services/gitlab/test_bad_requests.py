"""Nothing that a client sends may raise, which the `server` fixture checks, or be answered with a 5xx but 501."""

import json
from urllib.parse import quote

import pytest

from tac_plugin.services.gitlab.api.routes import ENDPOINTS
from tac_plugin.services.gitlab.model import rules
from tests.services.gitlab.support import APP

ODD_TEXTS = ["-x", "../..", "a\0b", "9" * 30, "é\n" * 700]
ODD_VALUES = [*ODD_TEXTS, None, "", -1, 10**40, 1.5, True, [[]], {"a": 1}, "\ud800", "0001-01-01T00:00:00+23:00"]
EDIT = {"branch": "topic", "commit_message": "Edit"}
CALLS = [
    ("POST", "users", {"username": "eve", "name": "Eve", "email": "e@x.y", "password": "long-enough", "bio": "b"}),
    ("POST", "projects", {"name": "new", "default_branch": "main", "namespace_id": 1, "initialize_with_readme": True}),
    ("PUT", APP, {"topics": ["a"], "avatar": "", "visibility": "public"}),
    (
        "POST",
        f"{APP}/issues",
        {"title": "t", "labels": "a", "assignee_ids": [1], "due_date": "2025-01-01", "iid": None, "created_at": None},
    ),
    ("GET", f"{APP}/issues", {"page": 1, "per_page": 1, "not": None, "assignee_id": 1, "created_after": "2025-01-01"}),
    ("POST", f"{APP}/issues/1/notes", {"body": "b"}),
    ("PUT", f"{APP}/merge_requests/1", {"target_branch": "main", "reviewer_ids": [1], "milestone_id": 0}),
    ("POST", f"{APP}/labels", {"name": "l", "color": "red", "priority": 1}),
    ("POST", f"{APP}/protected_branches", {"name": "p", "push_access_level": 0, "allowed_to_merge": []}),
    ("POST", f"{APP}/repository/branches", {"branch": "b", "ref": "main"}),
    ("POST", f"{APP}/releases", {"tag_name": "v", "ref": "main", "released_at": None, "assets": {}}),
    ("PUT", f"{APP}/repository/files/README.md", {**EDIT, "content": "eA==", "encoding": "base64", "author_name": "A"}),
    ("POST", f"{APP}/repository/commits", {**EDIT, "actions": []}),
    ("GET", f"{APP}/repository/commits", {"ref_name": "main", "path": "src"}),
    ("GET", f"{APP}/search", {"scope": "blobs", "search": "x"}),
    ("POST", f"{APP}/wikis", {"title": "w", "content": "c"}),
]


@pytest.fixture
def send(api):
    api.post(f"{APP}/issues", title="Bug")
    api.propose("topic", {"a": "1"})

    def send(method, path, values):
        response = api.http.request(
            method, path, content=json.dumps(values), headers={"Content-Type": "application/json"}
        )
        assert response.status_code < 500 or response.status_code == 501, (method, path, values)

    return send


@pytest.mark.parametrize(
    ("method", "path", "values"), CALLS, ids=[f"{method} {path.removeprefix(APP)}" for method, path, _ in CALLS]
)
def test_odd_values(send, method, path, values):
    for name in values:
        for odd in ODD_VALUES:
            send(method, path, values | {name: odd})


def test_odd_names_in_every_path(send):
    for endpoint in ENDPOINTS:
        for odd in ODD_TEXTS if ":" in "".join(endpoint.pattern[2:]) else ODD_TEXTS[:1]:
            parts = [
                "1" if part == ":project" else quote(odd, safe="") if part[0] == ":" else part
                for part in endpoint.pattern
            ]
            if parts != ["projects", "1"] and parts[-1] != "archive":
                send(endpoint.method, "/".join(parts), {"ref": "main"})


def test_every_read_of_an_empty_project(api, send):
    project = str(api.post("projects", name="empty")["id"])
    for endpoint in ENDPOINTS:
        if endpoint.method == "GET":
            parts = [project if part == ":project" else "1" if part[0] == ":" else part for part in endpoint.pattern]
            send("GET", "/".join(parts), {"ref": "main", "from": "main", "to": "HEAD", "scope": "blobs", "search": "x"})
    assert api.get(f"projects/{project}/repository/commits") == api.get(f"projects/{project}/repository/branches") == []


@pytest.mark.parametrize(
    ("media_type", "body"),
    [
        ("application/json", b"[1]"),
        ("application/json", b'{"title": ' + b"[" * 5000),
        ("application/json", b"\xff\xfe"),
        ("multipart/form-data", b"no boundary"),
        ("multipart/form-data; boundary=x", b"--x\r\nbroken"),
        ("application/x-www-form-urlencoded", b"title[]=a&title[][b]=c&%ff=%"),
    ],
    ids=range(6),
)
def test_malformed_bodies(api, media_type, body):
    assert api.http.post(f"{APP}/issues", content=body, headers={"Content-Type": media_type}).status_code == 400


@pytest.mark.parametrize("service_name", ["git-upload-pack", "git-receive-pack"])
def test_malformed_git_requests(api, server, service, service_name):
    before = service.contents()
    order = b"0" * 40 + b" " + b"1" * 40 + b" refs/heads/\xff\0report-status"
    for body in (b"", b"0000", b"0001", b"zzzz", b"ffffshort", b"%04x%s0000PACK" % (len(order) + 4, order)):
        for headers in ({}, {"Content-Encoding": "gzip"}, {"Git-Protocol": "version=2"}):
            url = f"{server.url}/root/app.git/{service_name}"
            assert api.http.post(url, content=body, headers=headers, auth=("root", "root-token")).status_code in (
                200,
                400,
            )
    assert api.http.post(url, headers={"Authorization": b"Basic \xff"}).status_code == 401
    assert service.contents() == before


def test_the_forms_of_a_refusal(api):
    assert api.post(f"{APP}/issues", expect=400) == {"error": "title is missing"}
    assert api.get(f"{APP}/issues", state="open", expect=400) == {"error": "state does not have a valid value"}
    assert api.post(f"{APP}/issues", title="x" * 256, expect=400) == {
        "message": {"title": ["is too long (maximum is 255 characters)"]}
    }
    assert api.get(f"{APP}/issues/7", expect=404) == {"message": "404 Not found"}
    for unencoded in ("projects/root/app/issues", f"{APP}/repository/files/src/main.py/raw"):
        assert api.get(unencoded, expect=404) == {"error": "404 Not Found"}
    assert api.http.post(f"{APP}/issues", content=bytes(rules.MAX_BODY + 1)).json() == {
        "message": "A request is limited to 16 MB"
    }


def test_what_is_missing_here_says_so(api, server):
    assert api.get("groups") == []
    api.post("groups", name="team", path="team", expect=501)
    api.post(f"{APP}/fork", expect=501)
    api.get(f"{APP}/issues", my_reaction_emoji="star", expect=501)
    api.put(APP, merge_method="ff", expect=501)
    api.put(APP, description="New", pages_access_level="public", expect=501)
    api.post(f"{server.url}/api/graphql", expect=501)
    assert len(server.unsupported) == 6
