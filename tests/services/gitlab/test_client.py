from contextlib import closing
from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from starlette.requests import Request
from starlette.responses import JSONResponse

from tac_plugin.errors import BadDeliverable, ServiceOutage
from tac_plugin.services.gitlab import client
from tac_plugin.services.gitlab.client import MAINTAINER, GitLab
from tac_plugin.services.gitlab.entities import Issue, Note
from tac_plugin.services.gitlab.pushing import Author, Commit
from tac_plugin.util.background_server import BackgroundServer
from tests.services.gitlab.support import FILES, PNG

APP = "root/app"
PAT = Author("Pät Lee", "pat@example.com")
MARCH = datetime(2025, 3, 3, 9, 30, tzinfo=UTC)


@pytest.fixture
def gitlab(server):
    with closing(GitLab(server.endpoint)) as gitlab:
        yield gitlab


@pytest.fixture
def tool(gitlab):
    """A project whose main the client pushed."""
    project = gitlab.add_project("tool", members=["ada"])
    gitlab.push(project, [commit({"a.txt": "a\n", "old.txt": "old\n"})])
    return project


def commit(files, branch="main", **more):
    return Commit("Change files", files, PAT, MARCH, branch, **more)


def test_people_and_projects_are_as_another_client_sees_them(gitlab, vendor):
    gitlab.add_user("dev", "Dev Rao", bio="Tests things")
    project = gitlab.add_project("tool", description="Helps", members=["dev", "ada"])
    gitlab.add_member(project, "cleo", MAINTAINER)
    seen, person = vendor.projects.get(project), vendor.users.get(gitlab.user_id("dev"))
    assert (project, seen.visibility, seen.description) == ("root/tool", "public", "Helps")
    assert (person.name, person.email, person.bio) == ("Dev Rao", "dev@example.com", "Tests things")
    levels = {member.username: member.access_level for member in seen.members.list()}
    assert levels == {"root": 50, "dev": 30, "ada": 30, "cleo": 40}


def test_git_clones_the_history_that_was_pushed(gitlab, git):
    project = gitlab.add_project("tool")
    files = {"run.sh": "#!/bin/sh\n", "docs/read me.txt": "Grüße\n", "logo.png": PNG}
    in_tokyo = datetime(2025, 3, 4, 8, tzinfo=timezone(timedelta(hours=9)))
    first = gitlab.push(project, [Commit("Start\n\nWith a body.", files, PAT, datetime(2025, 3, 3, 9, 30))])
    second = gitlab.push(project, [Commit("Drop the logo", {"logo.png": None}, PAT, in_tokyo)])
    git("clone", git.url(project="root/tool.git"), ".")
    assert git("log", "--reverse", "--format=%H|%an|%ai|%s|%b").split("\n\n") == [
        f"{first[0]}|Pät Lee|2025-03-03 09:30:00 +0000|Start|With a body.",
        f"{second[0]}|Pät Lee|2025-03-04 08:00:00 +0900|Drop the logo|",
    ]
    assert git("ls-files", "--format=%(objectmode) %(path)").splitlines() == [
        "100644 docs/read me.txt",
        "100755 run.sh",
    ]
    assert gitlab.files(project, first[0]) == files | {"run.sh": b"#!/bin/sh\n", "docs/read me.txt": "Grüße\n".encode()}


def test_a_branch_begins_where_its_start_stood(gitlab, tool):
    commits = [commit({"b.txt": "b"}, "fix/b"), commit({"a.txt": "new"}), commit({"c.txt": "c"}, "c", start="fix/b")]
    shas = gitlab.push(tool, commits)
    assert gitlab.branches(tool) == dict(zip(["fix/b", "main", "c"], shas, strict=True))
    assert gitlab.files(tool, "c") == {"a.txt": b"a\n", "old.txt": b"old\n", "b.txt": b"b", "c.txt": b"c"}
    assert (gitlab.file(tool, "a.txt"), gitlab.file(tool, "a.txt", "fix/b")) == (b"new", b"a\n")


def test_a_push_over_somebody_elses_commits_is_refused(gitlab):
    with pytest.raises(BadDeliverable, match="refused a push to root/app"):
        gitlab.push(APP, [commit({"a.txt": "a"})])
    assert gitlab.files(APP) == {path: text.encode() for path, text in FILES.items()}


def test_links_are_left_out_of_a_tree_and_a_large_tree_is_refused(gitlab, git, monkeypatch):
    git.clone()
    (git.folder / "link").symlink_to("README.md")
    git.commit("zeros", bytes(2000))
    git("push")
    assert gitlab.files(APP).keys() == {*FILES, "zeros"}
    for limit, value in ("TREE_BYTES", 2000), ("TREE_FILES", 3):
        with monkeypatch.context() as patch, pytest.raises(BadDeliverable, match="root/app at main is past"):
            patch.setattr(client, limit, value)
            gitlab.files(APP)


def test_an_issue_reads_back_with_its_details_and_comments(gitlab, vendor):
    gitlab.add_label(APP, "needs review", "#ff0000")
    milestone = gitlab.add_milestone(APP, "1.0")
    details = {"description": "Why", "author": "ada", "assignees": ["ben"], "labels": ["needs review", "bug"]}
    times = {"due": date(2025, 4, 1), "created": datetime(2025, 3, 3, 9, 30), "closed": MARCH + timedelta(days=2)}
    added = gitlab.add_issue(APP, "Slow", milestone=milestone, **details, **times)
    gitlab.add_note(APP, 1, "First", author="ben", created=MARCH)
    gitlab.call("PUT", gitlab.at(APP, "issues", 1), title="Slower")
    gitlab.add_note(APP, 1, "Second", created=MARCH + timedelta(hours=1))

    assert added == Issue(
        1, "Slow", "Why", "closed", "ada", {"ben"}, {"needs review", "bug"}, "1.0", MARCH, times["due"]
    )
    assert gitlab.issue(APP, 1).title == "Slower"
    assert gitlab.notes(APP, 1) == [Note("ben", "First", MARCH), Note("root", "Second", MARCH + timedelta(hours=1))]
    seen = vendor.projects.get(APP)
    assert datetime.fromisoformat(seen.issues.get(1).closed_at) == times["closed"]
    assert seen.labels.get("needs review").color == "#ff0000"


def test_lists_are_whole_and_in_order_past_one_page(gitlab):
    for number in range(1, 102):
        gitlab.add_issue(APP, f"Issue {number}", closed=MARCH if number == 7 else None)
    assert [issue.iid for issue in gitlab.issues(APP)] == list(range(1, 102))
    assert [issue.iid for issue in gitlab.issues(APP, state="opened")] == [n for n in range(1, 102) if n != 7]


def test_a_short_or_empty_page_does_not_end_a_list():
    async def filtered_after_paging(scope, receive, send):
        rows, following = {"1": (["a"], "2"), "2": ([], "3"), "3": (["b"], "")}[Request(scope).query_params["page"]]
        await JSONResponse(rows, headers={"X-Next-Page": following})(scope, receive, send)

    with BackgroundServer(filtered_after_paging) as server, closing(GitLab(server.endpoint)) as gitlab:
        assert list(gitlab.every("notes")) == ["a", "b"]


def test_merge_requests_are_opened_discussed_and_merged(gitlab, tool):
    gitlab.push(tool, [commit({f"{name}.txt": name}, name) for name in ("gone", "kept", "shut")])
    for branch in "gone", "kept":
        gitlab.add_merge_request(tool, f"Add {branch}", branch, author="ada", created=MARCH)
    gitlab.add_merge_request(tool, "Add shut", "shut", "kept", closed=MARCH)
    gitlab.add_note(tool, 2, "Fine", on="merge_requests")
    gitlab.merge(tool, 1)
    gitlab.merge(tool, 2, remove_source=False)

    assert [(each.source, each.target, each.state, each.author) for each in gitlab.merge_requests(tool)] == [
        ("gone", "main", "merged", "ada"),
        ("kept", "main", "merged", "ada"),
        ("shut", "kept", "closed", "root"),
    ]
    assert [each.iid for each in gitlab.merge_requests(tool, state="closed")] == [3]
    assert [note.text for note in gitlab.notes(tool, 2, on="merge_requests")] == ["Fine"]
    assert gitlab.branches(tool).keys() == {"main", "kept", "shut"}
    assert gitlab.files(tool).keys() == {"a.txt", "old.txt", "gone.txt", "kept.txt"}


def test_milestones_and_wiki_pages_read_back(gitlab):
    days = date(2025, 1, 6), date(2025, 2, 3)
    added = [
        gitlab.add_milestone(APP, "1.0", start=days[0], due=days[1], closed=True),
        gitlab.add_milestone(APP, "2.0"),
    ]
    assert gitlab.milestones(APP) == added
    assert [(each.state, each.start, each.due) for each in added] == [("closed", *days), ("active", None, None)]
    gitlab.add_wiki_page(APP, "guides/Q&A one", "Ask")
    assert gitlab.wiki(APP) == {"guides/Q&A-one": "Ask"}
    assert gitlab.call("GET", gitlab.at(APP, "wikis", "guides/Q&A-one"))["content"] == "Ask"


def test_what_is_missing_is_a_bad_deliverable(gitlab):
    assert gitlab.file(APP, "docs/read me.txt") == "Grüße\n".encode()
    for read in (
        lambda: gitlab.issues("root/none"),
        lambda: gitlab.issue(APP, 9),
        lambda: gitlab.file(APP, "README.md?ref=main#"),
        lambda: gitlab.files(APP, "none"),
        lambda: gitlab.user_id("nobody"),
    ):
        with pytest.raises(BadDeliverable, match=r"404|no user nobody"):
            read()


def test_the_browsers_cookies_sign_root_in(gitlab, anonymous):
    anonymous.get("user", expect=401)
    anonymous.http.cookies = gitlab.browser_cookies()
    assert anonymous.get("user")["username"] == "root"


def test_a_server_that_is_gone_is_an_outage(service, tmp_path_factory):
    with BackgroundServer(service.app, tmp_path_factory.mktemp("sockets") / "gitlab") as server:
        gitlab = GitLab(server.endpoint)
        gitlab.probe()
    with closing(gitlab):
        for ask in gitlab.probe, lambda: gitlab.issues(APP):
            with pytest.raises(ServiceOutage):
                ask()
