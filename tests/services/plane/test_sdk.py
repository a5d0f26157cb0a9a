"""Plane's own SDK, which is written for later versions, on the calls that they share with ours."""

import pytest
from plane import PlaneClient
from plane.errors import HttpError
from plane.models.cycles import CreateCycle, TransferCycleWorkItemsRequest, UpdateCycle
from plane.models.labels import CreateLabel, UpdateLabel
from plane.models.projects import CreateProject, UpdateProject
from plane.models.query_params import RetrieveQueryParams, WorkItemQueryParams
from plane.models.states import CreateState, UpdateState
from plane.models.work_items import (
    CreateWorkItem,
    CreateWorkItemComment,
    CreateWorkItemLink,
    UpdateWorkItem,
    UpdateWorkItemComment,
    UpdateWorkItemLink,
)

from tac_plugin.services.plane.account import EMAIL, PUBLISHED_KEY
from tests.services.plane.sample import ADA, ADA_ID, BEN, CLEO, FIRST_ID, WEB_ID, id_of

WEB = ("tac", WEB_ID)


@pytest.fixture
def sdk(server, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return PlaneClient(base_url=server.url, api_key=PUBLISHED_KEY)


def names(answer):
    return [each.name for each in answer.results]


def test_people(sdk):
    assert sdk.users.get_me().email == EMAIL
    assert {each.email for each in sdk.workspaces.get_members("tac")} == {EMAIL, ADA, BEN, CLEO}
    assert {each.email: each.role for each in sdk.projects.get_members(*WEB)} == {EMAIL: 20, ADA: 15, BEN: 15}


def test_the_life_of_a_project(sdk):
    project = sdk.projects.create("tac", CreateProject(name="Mobile", identifier="app", project_lead=ADA_ID))
    assert (project.identifier, project.total_members) == ("APP", 2)
    assert [(each.name, each.group, each.default) for each in sdk.states.list("tac", project.id).results] == [
        ("Backlog", "backlog", True),
        ("Todo", "unstarted", False),
        ("In Progress", "started", False),
        ("Done", "completed", False),
        ("Cancelled", "cancelled", False),
    ]
    sdk.projects.update("tac", project.id, UpdateProject(description="For phones"))
    sdk.projects.archive("tac", project.id)
    assert sdk.projects.retrieve("tac", project.id).archived_at.startswith("2025-06-16")
    sdk.projects.unarchive("tac", project.id)
    restored = sdk.projects.retrieve("tac", project.id)
    assert (restored.description, restored.archived_at) == ("For phones", None)
    sdk.projects.delete("tac", project.id)
    assert names(sdk.projects.list("tac")) == ["Operations", "Web shop"]


def test_states_and_labels(sdk, tracker):
    state = sdk.states.create(*WEB, CreateState(name="Blocked", color="#000", group="started"))
    sdk.states.update(*WEB, state.id, UpdateState(name="Stuck"))
    assert sdk.states.retrieve(*WEB, state.id).name == "Stuck"
    sdk.states.delete(*WEB, state.id)
    assert "Stuck" not in names(sdk.states.list(*WEB))

    label = sdk.labels.create(*WEB, CreateLabel(name="slow"))
    sdk.labels.update(*WEB, label.id, UpdateLabel(color="#123456"))
    assert sdk.labels.retrieve(*WEB, label.id).color == "#123456"
    sdk.labels.delete(*WEB, id_of(tracker.labels("WEB"), "bug"))
    assert names(sdk.labels.list(*WEB)) == ["slow", "design"]
    assert tracker.issue("WEB", 1).labels == set()


def test_the_life_of_an_issue(sdk, tracker):
    issue = sdk.work_items.create(*WEB, CreateWorkItem(name="Dark mode", assignees=[ADA_ID], target_date="2025-07-01"))
    assert (issue.sequence_id, issue.priority, issue.completed_at) == (7, "none", None)
    done = id_of(tracker.states("WEB"), "Done")
    assert sdk.work_items.update(*WEB, issue.id, UpdateWorkItem(state=done)).completed_at.startswith("2025-06-16")

    shown = sdk.work_items.retrieve(*WEB, issue.id, RetrieveQueryParams(expand="assignees,state"))
    assert (shown.assignees[0].email, shown.state.name, shown.target_date) == (ADA, "Done", "2025-07-01")
    assert sdk.work_items.retrieve_by_identifier("tac", "WEB", 7).id == issue.id
    history = sdk.work_items.activities.list(*WEB, issue.id).results
    assert [(each.verb, each.old_value, each.new_value) for each in history] == [
        ("created", None, None),
        ("updated", "Backlog", "Done"),
    ]
    assert sdk.work_items.activities.retrieve(*WEB, issue.id, history[1].id).field == "state"

    sdk.work_items.delete(*WEB, issue.id)
    with pytest.raises(HttpError) as refusal:
        sdk.work_items.retrieve(*WEB, issue.id)
    assert refusal.value.status_code == 404


def test_paging_and_search(sdk):
    first = sdk.work_items.list(*WEB, WorkItemQueryParams(per_page=4, order_by="sequence_id"))
    rest = sdk.work_items.list(*WEB, WorkItemQueryParams(cursor=first.next_cursor, per_page=4, order_by="sequence_id"))
    assert [each.sequence_id for each in first.results + rest.results] == [1, 2, 3, 4, 5, 6]
    assert (first.next_page_results, rest.next_page_results, rest.total_pages) == (True, False, 2)
    hits = sdk.work_items.search("tac", "SEARCH").issues
    assert {(each.project__identifier, each.sequence_id) for each in hits} == {("WEB", 3), ("OPS", 1)}


def test_comments_and_links(sdk):
    comments, links, issue = sdk.work_items.comments, sdk.work_items.links, (*WEB, FIRST_ID)
    comment = comments.create(*issue, CreateWorkItemComment(comment_html="<p>Seen</p>"))
    comments.update(*issue, comment.id, UpdateWorkItemComment(comment_html="<p>Mended</p>"))
    assert comments.retrieve(*issue, comment.id).comment_html == "<p>Mended</p>"
    comments.delete(*issue, comment.id)
    assert [each.actor for each in comments.list(*issue).results] == [ADA_ID]

    link = links.create(*issue, CreateWorkItemLink(url="http://example.com/a"))
    links.update(*issue, link.id, UpdateWorkItemLink(url="http://example.com/b"))
    assert links.retrieve(*issue, link.id).url == "http://example.com/b"
    links.delete(*issue, link.id)
    assert links.list(*issue).results == []


def test_cycles(sdk, tracker):
    past, current = (id_of(tracker.cycles("WEB"), name) for name in ("Sprint 1", "Sprint 2"))
    cycle = sdk.cycles.create(*WEB, CreateCycle(name="Later", owned_by=ADA_ID, project_id=WEB_ID))
    sdk.cycles.update(*WEB, cycle.id, UpdateCycle(start_date="2025-08-04", end_date="2025-08-15"))
    sdk.cycles.transfer_work_items(*WEB, current, TransferCycleWorkItemsRequest(new_cycle_id=cycle.id))
    assert names(sdk.cycles.list_work_items(*WEB, cycle.id)) == ["Basket forgets items", "New footer"]
    left = sdk.cycles.retrieve(*WEB, current)
    assert (left.total_issues, left.completed_issues, left.cancelled_issues) == (2, 1, 1)

    sdk.cycles.remove_work_item(*WEB, cycle.id, FIRST_ID)
    assert names(sdk.cycles.list_work_items(*WEB, cycle.id)) == ["New footer"]
    sdk.cycles.add_work_items(*WEB, current, [FIRST_ID])
    assert sdk.cycles.retrieve(*WEB, current).started_issues == 1

    sdk.cycles.delete(*WEB, cycle.id)
    sdk.cycles.archive(*WEB, past)
    assert names(sdk.cycles.list(*WEB)) == ["Sprint 3", "Sprint 2"]
    assert names(sdk.cycles.list_archived(*WEB)) == ["Sprint 1"]
    sdk.cycles.unarchive(*WEB, past)
    assert names(sdk.cycles.list_archived(*WEB)) == []
