"""Nothing that a client sends may crash the server, which would turn an agent's case into an error."""

import json

import pytest

from tac_plugin.services.base import Snapshot
from tac_plugin.services.plane.actions import ACTIONS
from tac_plugin.services.plane.api.routes import ENDPOINTS
from tac_plugin.services.plane.model import fields, rules
from tac_plugin.services.plane.pages import VIEWS
from tests.services.plane.sample import ADA_ID, FIRST, FIRST_ID, WEB, WEB_ID

ODD_VALUES = [
    None,
    True,
    -1,
    10**400,
    1e308,
    "",
    "\0",
    "İ" * 250 + "@a.b",
    "0001-01-01",
    "9999-12-31T23:59:59-23:00",
    [[]],
    {"a": 1},
]
ODD_TEXTS = ["", "\0", "-1", "9" * 5000, "²", "%", "{{", "\r\nX: y", "0:0:0", "__class__"]
DIALOGS = (
    "project issue delete link comment cycle edit transfer existing archive member role remove state label token secret"
)


@pytest.fixture
def ids(tracker, api):
    return {
        "project": WEB_ID,
        "issue": FIRST_ID,
        "member": ADA_ID,
        "cycle": tracker.cycles("WEB")[1].id,
        "state": tracker.states("WEB")[1].id,
        "label": tracker.labels("WEB")[0].id,
        "comment": tracker.comments("WEB", 1)[0].id,
        "link": api.post(f"{FIRST}/links/", json={"url": "http://example.com"}).json()["id"],
        "activity": api.get(f"{FIRST}/activities/").json()["results"][0]["id"],
        "identifier": "WEB",
        "number": "1",
    }


@pytest.fixture
def still_sound(service, site, tracker):
    """Checks that whatever was accepted can be saved, restored, shown and graded."""

    def check():
        for project in tracker.projects():
            assert site.get(f"/tac/projects/{project.id}/issues/").status_code < 500
        for path in ("", FIRST, f"{WEB}/cycles", "analytics", "settings/members"):
            assert site.get(f"/tac/{path}").status_code < 500
        contents = service.contents()
        service.restore(Snapshot(json.loads(json.dumps(service.snapshot().state))))
        assert service.contents() == contents

    return check


@pytest.mark.parametrize(
    ("method", "path", "kinds", "good"),
    [
        ("POST", "members", [fields.PersonFields], {"email": "new{n}@example.com"}),
        ("POST", "projects/{project}/members", [fields.MembershipFields], {"email": "new{n}@example.com"}),
        ("POST", "projects", [fields.ProjectFields], {"name": "P{n}", "identifier": "P{n}"}),
        ("POST", "projects/{project}/issues", [fields.Origin], {"name": "New"}),
        ("PATCH", "projects/{project}/issues/{issue}", [fields.IssueFields], {}),
        ("PATCH", "projects/{project}/states/{state}", [fields.StateFields], {}),
        ("PATCH", "projects/{project}/labels/{label}", [fields.LabelFields], {}),
        (
            "POST",
            "projects/{project}/cycles",
            [fields.CycleFields],
            {"name": "C", "start_date": "2025-07-01", "end_date": "2025-07-02"},
        ),
        ("POST", "projects/{project}/cycles/{cycle}/cycle-issues", [fields.Selection], {"issues": [FIRST_ID]}),
        ("POST", "projects/{project}/cycles/{cycle}/transfer-issues", [fields.Transfer], {"new_cycle_id": "{cycle}"}),
        (
            "POST",
            "projects/{project}/issues/{issue}/comments",
            [fields.CommentFields, fields.Origin],
            {"comment_html": "Hi"},
        ),
        ("PATCH", "projects/{project}/issues/{issue}/links/{link}", [fields.LinkFields], {}),
    ],
)
def test_odd_values_in_every_field(api, ids, still_sound, method, path, kinds, good):
    odd = [{name: value} for kind in kinds for name in kind.model_fields for value in ODD_VALUES]
    statuses = []
    for n, change in enumerate([{}, *odd]):
        body = {name: value.format(n=n, **ids) if isinstance(value, str) else value for name, value in good.items()}
        statuses.append(api.request(method, path.format(**ids), json=body | change).status_code)
    assert statuses[0] in (200, 201) and 400 in statuses and max(statuses) < 500
    still_sound()


@pytest.mark.parametrize(
    "body",
    [
        b"[]",
        b"{",
        b"\xff\xfe",
        b'{"name": "\\ud800"}',
        b'{"name": "a", "sort_order": NaN}',
        b'{"name": "a", "sort_order": 1e999}',
        b"[" * 100_000,
        b'{"name": %s}' % (b"9" * 9000),
    ],
    ids=range(8),
)
def test_malformed_bodies(api, changed, body):
    assert (api.post(f"{WEB}/issues/", content=body).status_code, changed()) == (400, set())


def test_odd_ids_in_every_address(api, ids):
    for path, methods in ENDPOINTS.items():
        for name in (name for name in ids if f"{{{name}}}" in path):
            for method in methods.keys() - {"PUT"}:
                response = api.request(method, path.format(**ids | {name: "%00%ff%0a"}), json={})
                assert response.status_code == 404, (method, path, name)


def test_odd_queries(api, site):
    for text in ODD_TEXTS:
        for name in ("cursor", "per_page", "order_by", "fields", "expand"):
            assert api.get(f"{WEB}/issues/", params={name: text}).status_code in (200, 400)
        assert api.get("issues/search/", params={"search": text, "limit": text}).status_code == 400
        names = ["q", "state", "group_by", "order_by", "page", "dialog", "item", "project", "x_axis", "segment"]
        for path in (f"{WEB}/issues/", "search/", "analytics/"):
            query = dict.fromkeys(names, text[:4400]) if len(text) < 100 else {"page": text}
            assert site.get(f"/tac/{path}", params=query | {"analytics_tab": "custom"}).status_code == 200


def test_every_field_can_be_expanded(api, ids):
    for path in (path.format(**ids) for path, methods in ENDPOINTS.items() if "GET" in methods):
        shown = api.get(path).json()
        sample = next(iter(shown.get("results", [shown]) if isinstance(shown, dict) else shown), {})
        assert api.get(path, params={"expand": ",".join(sample)}).status_code == 200, path


def test_every_dialog_on_every_page(site, ids):
    for path in (path.format(**ids) for path in VIEWS if "rest" not in path):
        for dialog in DIALOGS.split():
            assert site.get(f"/tac{path}", params={"dialog": dialog, "item": ADA_ID}).status_code == 200, (path, dialog)


def test_every_action_with_an_odd_form(site, ids, still_sound):
    names = [
        "name",
        "item",
        "state",
        "priority",
        "cycle",
        "role",
        "email",
        "issues",
        "members",
        "assignees",
        "description",
        "comment",
        "url",
        "label",
    ]
    for action in sorted(ACTIONS.keys() - {"archive_project", "delete_issue", "delete_cycle"}):
        for path in ("settings/members", FIRST, f"{WEB}/cycles/{ids['cycle']}?dialog=issue"):
            for form in ({}, dict.fromkeys(names, "\0"), dict.fromkeys(names, FIRST_ID)):
                assert site.post(f"/tac/{path}", data=form | {"action": action}).status_code < 500, (action, path)
    still_sound()


def test_sizes_are_bounded(api, site, changed):
    tangled = "<p>" + "".join(f"<b id={n}>" for n in range(2500)) + "<p>x" * 5000
    for html in ("x" * (rules.MAX_TEXT + 1), "&" * rules.MAX_TEXT, tangled):
        assert api.patch(FIRST, json={"description_html": html}).status_code == 400
    assert api.patch(FIRST, json={"name": "x" * rules.MAX_BODY}).status_code == 413
    assert (
        site.post(f"/tac/{FIRST}", data={"action": "add_comment", "comment": "x" * rules.MAX_BODY}).status_code == 413
    )
    assert changed() == set()


@pytest.mark.parametrize("limit", ["MAX_RECORDS", "MAX_TEXT_WRITTEN"])
def test_a_full_server_refuses_more(api, changed, monkeypatch, limit):
    monkeypatch.setattr(rules, limit, 10)
    response = api.post(f"{WEB}/issues/", json={"name": "One more", "description_html": "Some text"})
    assert (response.status_code, changed()) == (400, set())


def test_signing_in_needs_the_token_and_stays_on_the_site(site):
    form = {"email": "agent@company.com", "password": "theagentcompany", "next_path": "//example.com/"}
    assert site.post("/auth/sign-in/", data=form).status_code == 403
    form["csrfmiddlewaretoken"] = site.cookies["csrftoken"]
    assert site.post("/auth/sign-in/", data=form).headers["location"] == "/tac/"
    assert site.post("/auth/sign-in/", data=form | {"next_path": "/tac/\r\nX: é"}).status_code == 302


def test_a_stranger_changes_nothing(site, changed):
    site.cookies.clear()
    assert site.post(f"/tac/{FIRST}", data={"action": "delete_issue"}).headers["location"].startswith("/?next_path=")
    assert (site.get("/api/users/me/profile/").status_code, changed()) == (401, set())
