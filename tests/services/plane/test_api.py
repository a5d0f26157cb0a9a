from datetime import date

import pytest

from tac_plugin.services.plane.account import EMAIL
from tests.services.plane.sample import ADA, ADA_ID, BEN, CLEO, FIRST, FIRST_ID, WEB, WEB_ID, id_of, numbers


def listed(api, path, field="name", **params):
    return [row[field] for row in api.get(path, params=params).json()["results"]]


@pytest.fixture
def sprint(tracker):
    return {int(cycle.name[-1]): cycle.id for cycle in tracker.cycles("WEB")}


@pytest.mark.parametrize("end", ["/", ""])
def test_what_upstreams_graders_read(api, sprint, end):
    assert {"id": WEB_ID, "name": "Web shop"}.items() <= api.get(f"projects{end}").json()["results"][1].items()
    issue = api.get(f"{WEB}/issues{end}").json()["results"][-1]
    assert (issue["id"], issue["name"], issue["assignees"]) == (FIRST_ID, "Basket forgets items", [ADA_ID])
    assert issue["state"] in listed(api, f"{WEB}/states{end}", "id")
    state = api.get(f"{WEB}/states/{issue['state']}{end}").json()
    assert (state["name"], state["group"]) == ("In Progress", "started")
    cycle = api.get(f"{WEB}//cycles{end}").json()["results"][1]
    assert (cycle["name"], cycle["start_date"], cycle["end_date"]) == ("Sprint 2", "2025-06-16", "2025-06-29")

    created = api.post(f"{WEB}/issues{end}", json={"name": "Late"})
    inside = f"{WEB}/cycles/{sprint[3]}/cycle-issues{end}"
    assert (created.status_code, api.post(inside, json={"issues": [created.json()["id"]]}).status_code) == (201, 200)
    assert (listed(api, inside), listed(api, inside, "id")) == (["Late"], [created.json()["id"]])


def test_a_key_is_needed(api):
    assert api.get("projects/", headers={"x-api-key": ""}).status_code == 401
    assert api.get("projects/", headers={"x-api-key": "plane_api_0"}).status_code == 403


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ("", [6, 5, 4, 3, 2, 1]),
        ("name", [1, 3, 5, 4, 2, 6]),
        ("priority", [3, 1, 2, 4, 5, 6]),
        ("state__group", [4, 2, 6, 1, 3, 5]),
        ("labels__name", [1, 2, 3, 4, 5, 6]),
        ("-assignees__first_name", [6, 5, 4, 3, 2, 1]),
        ("completed_at", [3, 1, 2, 4, 5, 6]),
    ],
)
def test_order(api, order, expected):
    assert listed(api, f"{WEB}/issues/", "sequence_id", order_by=order) == expected


def test_cursors_lead_both_ways(api):
    last = api.get(f"{WEB}/issues/", params={"cursor": "4:1:0"}).json()
    assert (last["count"], last["total_results"], last["prev_page_results"]) == (2, 6, True)
    assert listed(api, f"{WEB}/issues/", "sequence_id", cursor=last["prev_cursor"]) == [6, 5, 4, 3]


def test_fields_and_expand(api):
    shown = api.get("issues/web-1/", params={"fields": "name,labels,project,parent", "expand": "labels,project"}).json()
    assert shown.keys() == {"name", "labels", "project", "parent"}
    assert (shown["labels"][0]["name"], shown["project"]["identifier"]) == ("bug", "WEB")


def test_search_can_keep_to_a_project(api):
    hits = api.get("issues/search/", params={"search": "search", "project_id": WEB_ID}).json()["issues"]
    assert [hit["name"] for hit in hits] == ["Faster search"]


@pytest.mark.parametrize(
    ("view", "expected"), [("upcoming", [3]), ("completed", [1]), ("draft", [4]), ("incomplete", [4, 3, 2])]
)
def test_cycle_views(api, tracker, view, expected):
    tracker.add_cycle("WEB", "Sprint 4", None, None)
    assert listed(api, f"{WEB}/cycles/", cycle_view=view) == [f"Sprint {number}" for number in expected]


@pytest.mark.parametrize(("day", "current"), [(15, "Sprint 1"), (16, "Sprint 2"), (29, "Sprint 2"), (30, "Sprint 3")])
def test_the_current_cycle_includes_its_first_and_last_day(api, service, day, current):
    service.pin_date(date(2025, 6, day))
    assert [cycle["name"] for cycle in api.get(f"{WEB}/cycles/?cycle_view=current").json()] == [current]


def test_an_issue_is_in_one_cycle(api, tracker, sprint):
    api.post(f"{WEB}/cycles/{sprint[3]}/cycle-issues/", json={"issues": [FIRST_ID]})
    assert numbers(tracker.cycle_issues("WEB", "Sprint 2")) == [2, 3, 5]
    assert api.get(f"{WEB}/cycles/{sprint[3]}/cycle-issues/{FIRST_ID}/").json()["cycle"] == sprint[3]
    assert api.delete(f"{WEB}/cycles/{sprint[2]}/cycle-issues/{FIRST_ID}/").status_code == 404


def test_a_completed_cycle_only_gives_issues_up(api, tracker, sprint, changed):
    past = f"{WEB}/cycles/{sprint[1]}"
    refused = [
        api.patch(past, json={"end_date": "2025-07-01"}),
        api.post(f"{past}/cycle-issues/", json={"issues": [FIRST_ID]}),
        api.post(f"{WEB}/cycles/{sprint[2]}/transfer-issues/", json={"new_cycle_id": sprint[1]}),
    ]
    assert ([each.status_code for each in refused], changed()) == ([400] * 3, set())
    api.post(f"{past}/transfer-issues/", json={"new_cycle_id": sprint[2]})
    assert numbers(tracker.cycle_issues("WEB", "Sprint 2")) == [1, 2, 3, 5, 6]


def test_broken_rules_are_refused_whole(api, tracker, sprint, changed):
    cleo = next(each.id for each in tracker.members() if each.email == CLEO)
    admin = next(each.id for each in tracker.members() if each.email == EMAIL)
    states, foreign = tracker.states("WEB"), tracker.issue("OPS", 1).id
    for method, path, body, status in [
        ("PATCH", FIRST, {"name": "Changed", "assignees": [ADA_ID, cleo]}, 400),
        ("PATCH", FIRST, {"state": tracker.states("OPS")[0].id}, 400),
        ("PATCH", FIRST, {"state": "Done"}, 400),
        ("PATCH", FIRST, {"labels": ["bug"]}, 400),
        ("PATCH", FIRST, {"start_date": "2025-06-13"}, 400),
        ("PATCH", FIRST, {"parent": FIRST_ID}, 400),
        ("PATCH", FIRST, {"name": " "}, 400),
        ("POST", f"{WEB}/issues/", {"name": "Twin", "id": ADA_ID}, 409),
        ("POST", f"{WEB}/issues/", {"name": "Orphan", "created_by": WEB_ID}, 400),
        ("POST", f"{FIRST}/comments/", {"comment_html": "<p> </p>"}, 400),
        ("POST", f"{FIRST}/links/", {"url": "javascript:alert(1)"}, 400),
        ("POST", "projects/", {"name": "Other", "identifier": "web"}, 400),
        ("POST", "projects/", {"name": "Web shop", "identifier": "SHOP"}, 410),
        ("POST", f"{WEB}/labels/", {"name": "bug"}, 409),
        ("POST", f"{WEB}/states/", {"name": "Done", "color": "red"}, 409),
        ("PATCH", f"{WEB}/states/{id_of(states, 'Backlog')}", {"default": False}, 400),
        ("DELETE", f"{WEB}/states/{id_of(states, 'Todo')}", None, 400),
        ("DELETE", f"projects/{tracker.project('OPS').id}/states/{id_of(states, 'Todo')}", None, 404),
        ("POST", f"{WEB}/cycles/", {"name": "Half", "start_date": "2025-07-01"}, 400),
        ("POST", f"{WEB}/cycles/", {"name": "Backward", "start_date": "2025-07-02", "end_date": "2025-07-01"}, 400),
        ("POST", f"{WEB}/cycles/{sprint[2]}/archive/", {}, 400),
        ("POST", f"{WEB}/cycles/{sprint[3]}/cycle-issues/", {"issues": [FIRST_ID, foreign]}, 400),
        ("POST", f"{WEB}/members/", {"member": ADA_ID}, 400),
        ("POST", "members/", {"email": ADA.upper()}, 400),
        ("DELETE", f"{WEB}/members/{admin}/", None, 400),
        ("PATCH", f"members/{admin}/", {"role": 5}, 400),
        ("PUT", FIRST, {"name": "Changed"}, 405),
    ]:
        assert (api.request(method, path, json=body).status_code, changed()) == (status, set()), (method, path, body)


def test_completed_at_follows_the_state(tracker):
    completed = tracker.issue("WEB", 3).completed
    assert completed and tracker.update_issue("WEB", 3, priority="low").completed == completed
    assert tracker.update_issue("WEB", 3, state="Cancelled").completed is None


def test_a_projects_defaults_reach_new_issues(api, tracker):
    api.patch(WEB, json={"default_assignee": ADA_ID})
    api.patch(f"{WEB}/states/{id_of(tracker.states('WEB'), 'Todo')}", json={"default": True})
    issue = tracker.add_issue("WEB", "Plain")
    assert (issue.state, issue.assignees) == ("Todo", {ADA})


def test_sub_issues_go_with_their_parent_and_numbers_are_not_reused(api, tracker):
    child = api.post(f"{WEB}/issues/", json={"name": "Child", "parent": FIRST_ID}).json()["id"]
    assert api.patch(FIRST, json={"parent": child}).status_code == 400
    assert api.delete(FIRST).status_code == 204
    tracker.add_issue("WEB", "Next")
    assert numbers(tracker.issues("WEB")) == [2, 3, 4, 5, 6, 8]


def test_an_external_id_names_one_issue(api):
    origin = {"external_source": "gitlab", "external_id": 12}
    first = api.post(f"{WEB}/issues/", json={"name": "Copied", **origin}).json()["id"]
    again = api.post(f"{WEB}/issues/", json={"name": "Copied again", **origin})
    assert (again.status_code, again.json()["id"]) == (409, first)
    assert api.get(f"{WEB}/issues/", params=origin).json()["id"] == first


def test_an_archived_project_hides_its_issues_and_takes_no_changes(api):
    api.post(f"{WEB}/archive/")
    assert listed(api, f"{WEB}/issues/") == listed(api, f"{WEB}/states/") == []
    assert [api.get(FIRST).status_code, api.get("issues/WEB-1/").status_code] == [404, 404]
    assert [api.patch(path, json={"name": "New"}).status_code for path in (WEB, FIRST)] == [400, 400]
    api.delete(f"{WEB}/archive/")
    assert len(listed(api, f"{WEB}/issues/")) == 6


def test_members_come_and_go(api, tracker):
    dev = api.post(f"{WEB}/members/", json={"email": "Dev@example.com", "display_name": "dev"}).json()
    assert (dev["email"], dev["role"]) == ("dev@example.com", 5)
    assert api.patch(f"{WEB}/members/{dev['id']}/", json={"role": 20}).json()["role"] == 20
    assert api.get(f"members/{dev['id']}/").json()["role"] == 5

    api.delete(f"{WEB}/members/{dev['id']}/")
    api.delete(f"members/{ADA_ID}/")
    assert {each.email for each in tracker.members("WEB")} == {EMAIL, BEN}
    assert {each.email for each in tracker.members()} == {EMAIL, BEN, CLEO, "dev@example.com"}
    assert tracker.update_issue("WEB", 1, priority="low").assignees == {ADA}
    assert tracker.add_member(ADA, "Ada", "Okafor").id == ADA_ID


@pytest.mark.parametrize("body", ['{"name": "By curl"}', "name=By+curl"])
def test_curls_default_content_type(api, body):
    response = api.post(f"{WEB}/issues/", content=body, headers={"content-type": "application/x-www-form-urlencoded"})
    assert response.json()["name"] == "By curl"


def test_what_is_not_supported_says_so(api, site, server, changed):
    responses = [
        api.get(f"{WEB}/modules/"),
        api.post(f"{WEB}/inbox-issues/", json={}),
        api.get(f"{FIRST}/issue-attachments/"),
        api.put(f"{WEB}/issues/", json={"name": "Upsert"}),
        api.patch(FIRST, json={"name": "Draft", "is_draft": True}),
        api.get(f"{WEB}/work-items/", params={"pql": "priority = high"}),
        site.get("/api/workspaces/tac/issues/"),
        site.get(f"/tac/{WEB}/modules/"),
    ]
    assert [each.status_code for each in responses] == [501] * len(responses)
    assert (len(server.unsupported), changed()) == (len(responses), set())
