import subprocess

import pytest

from tests.services.gitlab.support import ADA, APP, BEN, CLEO

ISSUES = f"{APP}/issues"


@pytest.fixture
def backlog(api):
    beta = api.post(f"{APP}/milestones", title="Beta", start_date="2025-06-01", due_date="2025-07-01")["id"]
    later = api.post(f"{APP}/milestones", title="Later", due_date="2025-12-01")["id"]
    api.post(f"{APP}/labels", name="urgent", color="red", priority=1)
    for day, values in enumerate(
        [
            {
                "title": "Crash on start",
                "labels": "bug,urgent",
                "assignee_ids": [ADA],
                "milestone_id": later,
                "due_date": "2025-06-15",
            },
            {
                "title": "Add export",
                "description": "It may crash",
                "milestone_id": beta,
                "due_date": "2025-06-22",
                "sudo": "ben",
            },
            {"title": "Broken link", "labels": "bug", "assignee_id": BEN, "confidential": True},
            {"title": "Write docs", "due_date": "2025-07-31"},
        ],
        1,
    ):
        api.post(ISSUES, created_at=f"2025-03-0{day}T10:00:00Z", **values)
    api.put(f"{ISSUES}/1", state_event="close", updated_at="2025-04-01T10:00:00Z")


FILTERED = {
    "": [4, 3, 2, 1],
    "state=opened": [4, 3, 2],
    "labels=bug,urgent": [1],
    "labels=None": [4, 2],
    "labels=any": [3, 1],
    "not[labels]=urgent": [4, 3, 2],
    "milestone=Beta": [2],
    "milestone=None": [4, 3],
    "milestone_id=Upcoming": [2],
    "milestone_id=Started": [2],
    "not[milestone]=Beta": [4, 3, 1],
    "assignee_username=ada": [1],
    f"assignee_id={BEN}": [3],
    "assignee_id=None": [4, 2],
    "author_username=ben": [2],
    "not[author_id]=1": [2],
    "scope=assigned_to_me&sudo=ben": [3],
    "search=CRASH": [2, 1],
    "search=crash&in=title": [1],
    "iids[]=1&iids[]=4": [4, 1],
    "confidential=true": [3],
    "due_date=0": [3],
    "due_date=overdue": [1],
    "due_date=week": [2],
    "due_date=month": [2, 1],
    "due_date=next_month_and_previous_two_weeks": [4, 2, 1],
    "created_after=2025-03-02T10:00:00Z&created_before=2025-03-03T12:00:00+02:00": [3, 2],
    "updated_after=2025-03-31": [1],
    "order_by=updated_at": [1, 4, 3, 2],
    "order_by=title&sort=asc": [2, 3, 1, 4],
    "order_by=due_date&sort=asc": [1, 2, 4, 3],
    "order_by=priority&sort=asc": [2, 1, 4, 3],
    "order_by=label_priority&sort=asc": [1, 4, 3, 2],
    "sudo=cleo": [4, 2, 1],
}


def test_filters_and_orders(api, backlog):
    assert {query: [row["iid"] for row in api.http.get(f"{ISSUES}?{query}").json()] for query in FILTERED} == FILTERED


def test_the_global_list_is_of_ones_own_issues_unless_told_otherwise(api, backlog):
    assert api.column("iid", "issues") == [4, 3, 1]
    assert api.column("iid", "issues", scope="all") == [4, 3, 2, 1]
    counts = api.get(f"{APP}/issues_statistics", labels="bug")["statistics"]["counts"]
    assert counts == {"all": 2, "closed": 1, "opened": 1}


def test_paging(api, vendor):
    for number in range(105):
        api.post(ISSUES, title=f"Issue {number}")
    second = api.http.get(ISSUES, params={"page": 2, "state": "opened"})
    assert [row["iid"] for row in second.json()] == list(range(85, 65, -1))
    names = ("total", "total-pages", "per-page", "page", "prev-page", "next-page")
    assert [second.headers[f"x-{name}"] for name in names] == ["105", "6", "20", "2", "1", "3"]
    assert second.links["next"]["url"].endswith("/projects/root%2Fapp/issues?state=opened&page=3&per_page=20")
    assert len(api.get(ISSUES, per_page=500)) == 100
    assert [issue.iid for issue in vendor.projects.get("root/app").issues.list(get_all=True)] == list(range(105, 0, -1))


def test_editing_with_python_gitlab(vendor):
    project = vendor.projects.get("root/app")
    milestone = project.milestones.create({"title": "Beta"})
    issue = project.issues.create({"title": "Slow", "labels": ["perf", "bug"], "due_date": "2025-07-01"})
    issue.labels, issue.assignee_ids, issue.milestone_id, issue.state_event = ["perf"], [ADA], milestone.id, "close"
    issue.save()
    note = issue.notes.create({"body": "Done"})
    note.body = "Done at last"
    note.save()

    issue = project.issues.get(1)
    assert (issue.labels, issue.assignee["username"], issue.state, issue.attributes["closed_by"]["id"]) == (
        ["perf"],
        "ada",
        "closed",
        1,
    )
    assert [(each.body, each.system) for each in issue.notes.list()] == [
        ("Done at last", False),
        ("assigned to @ada", True),
    ]
    assert [each.title for each in milestone.issues()] == ["Slow"]
    assert [label.name for label in project.labels.list()] == ["bug", "perf"]


def test_values_are_added_removed_and_cleared(api, backlog):
    assert api.put(f"{ISSUES}/1", add_labels="ui", remove_labels="bug")["labels"] == ["ui", "urgent"]
    cleared = api.http.put(
        f"{ISSUES}/1", data={"labels": "", "assignee_ids": "0", "milestone_id": "0", "due_date": ""}
    ).json()
    assert [cleared[name] for name in ("labels", "assignees", "milestone", "due_date")] == [[], [], None, None]
    assert api.put(f"{ISSUES}/1", state_event="reopen")["closed_at"] is None


def test_a_refused_edit_changes_nothing(api, service, backlog):
    before = service.contents()
    api.put(f"{ISSUES}/2", title="Renamed", labels="fresh", milestone_id=99, expect=400)
    api.post(ISSUES, title="New", labels="fresh", assignee_ids=[99], expect=400)
    assert service.contents() == before


def test_who_may_do_what(api, anonymous):
    anonymous.post(ISSUES, title="Hello", expect=401)
    api.post(ISSUES, title="Labelled", labels="bug", sudo="cleo", expect=403)
    api.post(ISSUES, title="Plain", sudo="cleo")
    api.post(ISSUES, title="Root's")
    api.put(f"{ISSUES}/1", state_event="close", sudo="cleo")
    api.put(f"{ISSUES}/2", state_event="close", sudo="cleo", expect=403)
    api.put(f"{ISSUES}/2", discussion_locked=True, sudo="ben")
    api.post(f"{ISSUES}/2/notes", body="Me too", sudo="cleo", expect=403)
    note = api.post(f"{ISSUES}/1/notes", body="Between us", internal=True)
    api.put(f"{ISSUES}/1/notes/{note['id']}", body="Forged", sudo="ben", expect=403)
    assert anonymous.get(f"{ISSUES}/1/notes") == []
    api.delete(f"{ISSUES}/1", sudo="ada", expect=403)


def test_only_an_admin_or_owner_sets_the_date_and_number(api, anonymous):
    values = {"title": "Old", "created_at": "2020-02-03T04:05:06Z", "iid": 4657}
    issue = api.post(ISSUES, **values, sudo="ada")
    assert (issue["created_at"], issue["iid"], issue["author"]["id"]) == ("2020-02-03T04:05:06.000Z", 4657, ADA)
    api.post(ISSUES, **values, expect=409)
    token = api.post(f"users/{CLEO}/personal_access_tokens", name="own", scopes=["api"])["token"]
    issue = anonymous.post(ISSUES, **values, private_token=token)
    assert (issue["created_at"][:10], issue["iid"]) == ("2025-06-16", 4658)


def test_labels_are_renamed_and_deleted_everywhere(api, backlog):
    api.post(f"{APP}/labels", name="bug", color="#fff", expect=409)
    api.put(f"{APP}/labels/bug", new_name="type/defect")
    assert api.get(f"{ISSUES}/3")["labels"] == ["type/defect"]
    counted = api.get(f"{APP}/labels", with_counts=True, search="defect")
    assert [(row["open_issues_count"], row["closed_issues_count"]) for row in counted] == [(1, 1)]
    api.delete(f"{APP}/labels/type%2Fdefect")
    assert api.get(f"{ISSUES}/1")["labels"] == ["urgent"]


def test_milestones(api, backlog):
    api.post(f"{APP}/milestones", title="Beta", expect=400)
    api.put(f"{APP}/milestones/1", due_date="2025-05-01", expect=400)
    closed = api.put(f"{APP}/milestones/1", due_date="2025-06-15", state_event="close")
    assert (closed["state"], closed["expired"]) == ("closed", True)
    assert api.column("title", f"{APP}/milestones", state="active") == ["Later"]
    api.delete(f"{APP}/milestones/1")
    assert api.get(f"{ISSUES}/2")["milestone"] is None


def test_quick_actions_are_carried_out_and_not_kept(api, backlog):
    note = api.post(f"{ISSUES}/4/notes", body='On it\n/assign @ada\n/label ~bug ~"urgent"\n```\n/close\n```')
    assert note["body"] == "On it\n```\n/close\n```"
    issue = api.get(f"{ISSUES}/4")
    assert (issue["labels"], issue["assignee"]["id"], issue["state"]) == (["bug", "urgent"], ADA, "opened")
    api.post(f"{ISSUES}/4/notes", body="/close", expect=202)
    assert (api.get(f"{ISSUES}/4")["state"], api.get(f"{ISSUES}/4")["user_notes_count"]) == ("closed", 1)
    api.post(f"{ISSUES}/4/notes", body="/reopen", sudo="cleo", expect=403)
    api.post(f"{ISSUES}/4/notes", body="/spend 1h", expect=501)
    assert api.post(ISSUES, title="New", description="Text\n/milestone %Beta")["milestone"]["title"] == "Beta"


def test_a_reply_joins_its_discussion(api):
    api.post(ISSUES, title="Talk")
    thread = api.post(f"{ISSUES}/1/discussions", body="Why?")["id"]
    api.post(f"{ISSUES}/1/notes", body="Aside")
    api.post(f"{ISSUES}/1/discussions/{thread}/notes", body="Because")
    assert [[note["body"] for note in notes] for notes in api.column("notes", f"{ISSUES}/1/discussions")] == [
        ["Why?", "Because"],
        ["Aside"],
    ]


def test_issue_calls_start_no_process(api, monkeypatch):
    monkeypatch.delattr(subprocess, "Popen")
    api.post(ISSUES, title="Quick", labels="bug")
    api.post(f"{ISSUES}/1/notes", body="Closes #1")
    assert api.column("title", ISSUES) == ["Quick"]
