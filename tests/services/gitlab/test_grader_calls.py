"""The calls that TheAgentCompany's graders and hooks make, in the form that they make them."""

import base64

from tests.services.gitlab.support import APP, PNG


def test_projects_are_listed_and_found_in_any_case(api):
    assert [(row["id"], row["name"]) for row in api.get("projects", page=1, per_page=100)] == [(2, "vault"), (1, "app")]
    assert api.get("projects", page=2, per_page=100) == []
    assert api.get("projects/ROOT%2fApp")["id"] == api.get("projects/1")["id"] == 1
    assert api.get("projects/root%2Fnothing", expect=404) == {"message": "404 Project Not Found"}


def test_hooks_write_with_parameters_in_the_query(api, server):
    first = api.http.post(f"{APP}/issues?title=Fix+the+lights").json()
    api.http.post(f"{APP}/issues?title=Order+paper")
    assert api.http.put(f"{APP}/issues/{first['iid']}?state_event=close").status_code == 200
    assert api.http.post(f"{APP}/milestones?title=Beta").status_code == 201

    assert [(row["title"], row["state"]) for row in api.get(f"{APP}/issues")] == [
        ("Order paper", "opened"),
        ("Fix the lights", "closed"),
    ]
    [found] = api.get(f"{APP}/issues", search="lights")
    assert (found["web_url"], found["milestone"], found["due_date"]) == (
        f"{server.url}/root/app/-/issues/1",
        None,
        None,
    )
    assert api.get(APP)["open_issues_count"] == 1
    assert [(row["title"], row["state"]) for row in api.get(f"{APP}/milestones", search="bet")] == [("Beta", "active")]


def test_notes_come_newest_first(api):
    api.post(f"{APP}/issues", title="Talk")
    for body in ("first", "second"):
        api.post(f"{APP}/issues/1/notes", body=body)
    assert api.column("body", f"{APP}/issues/1/notes") == ["second", "first"]


def test_files_are_read_by_branch_by_sha_or_by_default(api):
    request = api.get(api.propose("fix/greeting", {"src/main.py": "new\n", "README.md": None}))
    path = f"{APP}/repository/files/src%2Fmain.py/raw"
    assert (
        api.http.get(path).text
        == api.http.get(path, params={"ref": "main"}).text
        == "def greet():\n    return 'hello'\n"
    )
    assert api.http.get(path, params={"ref": request["sha"]}).text == "new\n"
    assert base64.b64decode(api.get(f"{APP}/repository/files/README.md", ref="main")["content"]) == b"# App\n"
    deleted, changed = api.get(f"{APP}/merge_requests/1/diffs")
    assert (deleted["deleted_file"], deleted["new_file"], deleted["renamed_file"]) == (True, False, False)
    assert changed["diff"] == "@@ -1,2 +1 @@\n-def greet():\n-    return 'hello'\n+new\n"


def test_a_deleted_branch_is_not_found(api):
    api.post(f"{APP}/repository/branches", branch="old/work", ref="main")
    assert api.get(f"{APP}/repository/branches/old%2Fwork")["name"] == "old/work"
    api.delete(f"{APP}/repository/branches/old%2Fwork", expect=204)
    api.get(f"{APP}/repository/branches/old%2Fwork", expect=404)


def test_protection_releases_wikis_and_pipelines(api):
    [rule] = api.get(f"{APP}/protected_branches")
    levels = [
        (rule[key][0]["access_level"], rule[key][0]["access_level_description"])
        for key in ("push_access_levels", "merge_access_levels")
    ]
    assert (rule["name"], levels) == ("main", [(40, "Maintainers")] * 2)
    for tag in ("v1", "v2"):
        api.post(f"{APP}/releases", tag_name=tag, ref="main", name=f"Release {tag}")
    assert api.column("name", f"{APP}/releases") == ["Release v2", "Release v1"]
    api.post(f"{APP}/wikis", title="Home", content="Welcome")
    assert api.column("content", f"{APP}/wikis", with_content=1) == ["Welcome"]
    assert api.get(f"{APP}/pipelines") == []


def test_the_avatar_is_served_to_anybody(api, anonymous):
    assert api.get(APP)["avatar_url"] is None
    url = api.http.put(APP, files={"avatar": ("my logo.png", PNG)}).json()["avatar_url"]
    image = anonymous.http.get(url)
    assert (image.content, image.headers["content-type"]) == (PNG, "image/png")
    assert api.http.put(APP, files={"avatar": ("logo.png", b"<script>")}).status_code == 400
