import pytest

from tests.services.gitlab.support import ADA, APP, BEN

REQUESTS = f"{APP}/merge_requests"


def test_a_merge_is_a_real_one(api, vendor, git):
    api.propose("feature", {"feature.txt": "new\n"}, reviewer_ids=[BEN], sudo="ada")
    ahead = api.commit("main", {"README.md": "# Better\n"})["id"]
    request = vendor.projects.get("root/app").mergerequests.get(1)
    assert (request.detailed_merge_status, request.changes_count) == ("mergeable", "1")
    assert [change["new_path"] for change in request.changes()["changes"]] == ["feature.txt"]

    request.merge(should_remove_source_branch=True)

    git.clone()
    assert (
        git("log", "-1", "--format=%H %P %s")
        == f"{request.merge_commit_sha} {ahead} {request.sha} Merge branch 'feature' into 'main'"
    )
    assert [(git.folder / name).read_text() for name in ("README.md", "feature.txt")] == ["# Better\n", "new\n"]
    git("fsck", "--strict")
    assert (request.state, api.column("name", f"{APP}/repository/branches")) == ("merged", ["main"])
    assert api.column("new_path", f"{REQUESTS}/1/diffs") == ["feature.txt"]
    assert api.column("iid", f"{APP}/repository/commits/{request.sha}/merge_requests") == [1]
    api.put(f"{REQUESTS}/1/merge", expect=405)
    api.put(f"{REQUESTS}/1", state_event="reopen", expect=422)


def test_a_squash_leaves_one_commit_by_the_author(api):
    request = api.propose("feature", {"a": "1"}, squash=True, sudo="ada")
    api.commit("feature", {"b": "2"})
    assert len(api.get(f"{request}/commits")) == 2
    squashed = api.get(f"{APP}/repository/commits/{api.put(f'{request}/merge')['squash_commit_sha']}")
    assert (squashed["title"], squashed["author_name"], squashed["stats"]["additions"]) == (
        "Merge feature",
        "Ada Okafor",
        2,
    )
    assert len(api.get(f"{APP}/repository/commits")) == 3


def test_conflicts_are_found_and_can_be_mended(api, git):
    first, second = (api.propose(branch, {"README.md": f"{branch}\n"}) for branch in ("one", "two"))
    api.propose("three", {"other.txt": "x"})
    api.put(f"{first}/merge")
    assert api.column("has_conflicts", REQUESTS) == [False, True, False]
    assert "conflicts" in api.put(f"{second}/merge", expect=405)["message"]

    git.clone()
    git("switch", "two")
    git("merge", "-X", "ours", "main")
    git("push")
    assert api.put(f"{second}/merge")["sha"] == git("rev-parse", "HEAD")
    assert api.http.get(f"{APP}/repository/files/README.md/raw").text == "two\n"


def test_what_stands_in_the_way_of_a_merge(api):
    request = api.propose("feature", {"a": "1"}, title="Draft: Try it")
    assert api.column("iid", REQUESTS, wip="yes") == [1]
    api.put(f"{request}/merge", expect=405)
    assert api.put(request, title="Try it")["draft"] is False
    api.put(f"{request}/merge", sha="0" * 40, expect=409)
    api.put(f"{request}/merge", sudo="ada", expect=401)
    api.patch(f"{APP}/protected_branches/main", allowed_to_merge=[{"access_level": 30}])
    assert api.put(f"{request}/merge", sudo="ada")["merge_user"]["id"] == ADA

    empty = api.post(REQUESTS, source_branch="feature", target_branch="main", title="Again")
    assert empty["detailed_merge_status"] == "commits_status"
    api.put(f"{REQUESTS}/2/merge", expect=405)


def test_what_cannot_be_opened(api):
    api.propose("feature", {"a": "1"})
    for source, sudo, status in [
        ("feature", "root", 409),
        ("nowhere", "root", 400),
        ("main", "root", 400),
        ("feature", "ben", 403),
    ]:
        api.post(REQUESTS, source_branch=source, target_branch="main", title="No", sudo=sudo, expect=status)


def test_filters(api):
    milestone = api.post(f"{APP}/milestones", title="Release v1.1.0")["id"]
    api.put(api.propose("one", {"a": "1"}, labels="bug", milestone_id=milestone) + "/merge")
    api.put(api.propose("two", {"b": "1"}, reviewer_ids=[BEN]), state_event="close")
    api.post(api.propose("three", {"c": "1"}, sudo="ada") + "/approve")
    expected = {
        "state=opened": [3],
        "state=closed": [2],
        "state=merged&labels=bug": [1],
        "milestone=Release+v1.1.0": [1],
        "reviewer_username=ben": [2],
        "source_branch=two": [2],
        "author_username=ada&approved=yes": [3],
        "merge_user_username=root": [1],
    }
    assert {query: [row["iid"] for row in api.http.get(f"{REQUESTS}?{query}").json()] for query in expected} == expected
    assert api.column("iid", "merge_requests") == [2, 1]
    assert api.column("iid", f"{APP}/milestones/{milestone}/merge_requests") == [1]


@pytest.mark.parametrize(
    ("text", "closed"),
    [
        ("Closes #1", [1]),
        ("fixes #1, #2 and root/app#3", [3, 2, 1]),
        ("Resolves: http://gitlab.test/root/app/-/issues/2", [2]),
        ("See #1. Encloses #2. Closes root/vault#3", []),
    ],
)
def test_a_merge_closes_the_issues_that_it_names(api, text, closed):
    for _ in range(3):
        api.post(f"{APP}/issues", title="Bug")
    request = api.propose("fix", {"a": "1"}, description=text)
    assert api.column("iid", f"{APP}/issues/1/closed_by") == [1] * (1 in closed)
    assert api.column("iid", f"{APP}/issues/1/related_merge_requests") == [1] * ("#1" in text)
    assert api.get(f"{APP}/issues", state="closed") == []
    api.put(f"{request}/merge")
    assert api.column("iid", f"{APP}/issues", state="closed") == closed


def test_a_request_follows_pushes(api, git):
    api.post(f"{APP}/issues", title="Bug")
    kept, dropped = api.propose("kept", {"a": "1"}), api.propose("dropped", {"b": "1"})
    git.clone()
    git("switch", "kept")
    head = git.commit(message="Mend it\n\nFixes #1")
    assert "/root/app/-/merge_requests/1" in git("push")
    assert git("ls-remote", "origin", "refs/merge-requests/1/head").split()[0] == api.get(kept)["sha"] == head
    assert api.get(f"{APP}/issues/1")["state"] == "opened"

    git("push", "origin", "kept:main", ":dropped")
    assert [api.get(path)["state"] for path in (kept, dropped, f"{APP}/issues/1")] == ["merged", "closed", "closed"]
    api.put(dropped, state_event="reopen", expect=400)


def test_push_options_open_a_request(api, git):
    git.clone()
    git.commit()
    options = ["create", "title=Add it", "label=ui", "draft"]
    git("push", *(f"--push-option=merge_request.{option}" for option in options), "origin", "HEAD:topic")
    [request] = api.get(REQUESTS)
    assert (request["title"], request["labels"], request["target_branch"]) == ("Draft: Add it", ["ui"], "main")
