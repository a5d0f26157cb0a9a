import io
import tarfile
import zipfile

import pytest

from tests.services.gitlab.support import APP, FILES

REPOSITORY = f"{APP}/repository"


@pytest.fixture
def project(vendor):
    return vendor.projects.get("root/app")


def test_the_tree_has_folders_first(api):
    assert api.column("path", f"{REPOSITORY}/tree") == ["docs", "src", "README.md"]
    assert api.column("name", f"{REPOSITORY}/tree", path="docs/") == ["read me.txt"]
    assert len(api.get(f"{REPOSITORY}/tree", recursive=True)) == 5
    api.get(f"{REPOSITORY}/tree", path="nowhere", expect=404)


def test_files_with_python_gitlab(project):
    commit = {"branch": "main", "commit_message": "Edit"}
    project.files.create({"file_path": "a/b/logo.bin", "content": "AP8=", "encoding": "base64", **commit})
    assert project.files.raw("a/b/logo.bin", "main") == b"\0\xff"
    file = project.files.get("docs/read me.txt", "main")
    assert (file.decode().decode(), file.last_commit_id) == ("Grüße\n", project.commits.get("main~1").id)
    assert project.repository_raw_blob(file.blob_id).decode() == "Grüße\n"
    assert project.files.head("README.md", ref="main")["X-Gitlab-Size"] == "6"
    file.content = "Hallo\n"
    file.encoding = "text"
    file.save(**commit)
    project.files.delete("a/b/logo.bin", **commit)
    assert project.files.raw("docs/read me.txt", "main") == b"Hallo\n"
    assert [entry["path"] for entry in project.repository_tree()] == ["docs", "src", "README.md"]


def test_a_commit_of_several_actions_is_sound(api, git):
    actions = [
        {"action": "move", "previous_path": "src/main.py", "file_path": "src/app/main.py"},
        {"action": "create", "file_path": "src/app.sh", "content": "run\n"},
        {"action": "chmod", "file_path": "src/app.sh", "execute_filemode": True},
        {"action": "delete", "file_path": "docs/read me.txt"},
    ]
    author = {"author_name": "Ada\n<O>", "author_email": "ada@example.com"}
    commit = api.post(f"{REPOSITORY}/commits", branch="main", commit_message="Tidy", actions=actions, **author)
    assert commit["stats"] == {"additions": 1, "deletions": 1, "total": 2}
    changes = api.get(f"{REPOSITORY}/commits/{commit['short_id']}/diff")
    assert [(row["old_path"], row["new_path"], row["b_mode"], row["renamed_file"]) for row in changes] == [
        ("docs/read me.txt", "docs/read me.txt", "0", False),
        ("src/app.sh", "src/app.sh", "100755", False),
        ("src/main.py", "src/app/main.py", "100644", True),
    ]
    git.clone()
    git("fsck", "--strict")
    assert git("log", "-1", "--format=%an|%cn|%as") == "AdaO|Administrator|2025-06-16"


def test_actions_can_come_as_a_form(api):
    fields = "branch=main&commit_message=Two&" + "&".join(
        f"actions[][action]=create&actions[][file_path]={name}&actions[][content]=é" for name in "ab"
    )
    api.http.post(
        f"{REPOSITORY}/commits", content=fields.encode(), headers={"Content-Type": "application/x-www-form-urlencoded"}
    )
    assert [api.http.get(f"{REPOSITORY}/files/{name}/raw").text for name in "ab"] == ["é", "é"]


def test_commits_that_are_refused(api, service):
    before = service.contents()
    for path in ("README.md", "src", "README.md/inside", "../up", "a//b", ".git/hooks/x", "a/.GIT./x", "git~1/x"):
        actions = [{"action": "create", "file_path": name, "content": "x"} for name in ("fine", path)]
        api.post(f"{REPOSITORY}/commits", branch="main", commit_message="No", actions=actions, expect=400)
    edit = {"commit_message": "No", "content": "x"}
    api.put(f"{REPOSITORY}/files/missing", branch="main", **edit, expect=400)
    api.put(f"{REPOSITORY}/files/README.md", branch="nowhere", **edit, expect=400)
    api.put(f"{REPOSITORY}/files/README.md", branch="main", **edit, sudo="ada", expect=403)
    api.put(f"{REPOSITORY}/files/README.md", branch="own", start_branch="main", **edit, sudo="ben", expect=403)
    assert service.contents() == before


def test_an_edit_of_a_file_that_has_changed_since_is_refused(api):
    seen = api.get(f"{REPOSITORY}/files/README.md", ref="main")["last_commit_id"]
    edit = {"branch": "main", "commit_message": "Edit", "last_commit_id": seen}
    api.put(f"{REPOSITORY}/files/README.md", content="first", **edit)
    api.put(f"{REPOSITORY}/files/README.md", content="second", **edit, expect=400)


def test_history(api):
    api.commit(
        "main",
        {"src/main.py": "def greet():\n    return 'hi'\n"},
        "Shorten",
        created_at="2025-02-01T09:00:00Z",
        sudo="root",
        author_name="Ada Okafor",
        author_email="ada@example.com",
    )
    api.commit("side", {"side.txt": "x\n"}, "Branch off", created_at="2025-03-01T09:00:00Z")
    expected = {
        "": ["Shorten", "Start the app"],
        "all=true": ["Branch off", "Shorten", "Start the app"],
        "ref_name=main..side": ["Branch off"],
        "ref_name=nowhere": [],
        "path=docs": ["Start the app"],
        "ref_name=side&since=2025-01-15&until=2025-02-15": ["Shorten"],
        "author=okafor": ["Shorten"],
    }
    assert {
        query: [row["title"] for row in api.http.get(f"{REPOSITORY}/commits?{query}").json()] for query in expected
    } == expected
    assert [stats["total"] for stats in api.column("stats", f"{REPOSITORY}/commits", with_stats=True)] == [2, 4]
    people = api.get(f"{REPOSITORY}/contributors", ref="side", sort="desc")
    assert [(row["name"], row["commits"]) for row in people] == [("Administrator", 2), ("Ada Okafor", 1)]
    blame = api.get(f"{REPOSITORY}/files/src%2Fmain.py/blame", ref="main")
    assert [(run["commit"]["title"], run["lines"]) for run in blame] == [
        ("Start the app", ["def greet():"]),
        ("Shorten", ["    return 'hi'"]),
    ]
    assert api.column("name", f"{REPOSITORY}/commits/side/refs") == ["side"]
    assert api.get(APP, statistics=True)["statistics"]["commit_count"] == 2


def test_a_comparison_starts_where_the_branches_parted(api, project):
    api.commit("side", {"side.txt": "x\n"}, "Branch off")
    api.commit("main", {"main.txt": "other\n"})
    parted = project.repository_compare("main", "side")
    assert ([row["title"] for row in parted["commits"]], [row["new_path"] for row in parted["diffs"]]) == (
        ["Branch off"],
        ["side.txt"],
    )
    assert len(project.repository_compare("main", "side", straight=True)["diffs"]) == 2


def test_archives_hold_every_file_as_it_was_committed(api, project):
    attributes = {".gitattributes": "src export-ignore\n*.md text eol=crlf\n*.txt working-tree-encoding=UTF-16\n"}
    api.commit("main", attributes)
    with tarfile.open(fileobj=io.BytesIO(api.http.get(f"{REPOSITORY}/archive.tar.gz").content)) as tar:
        assert {
            each.name.partition("/")[2]: tar.extractfile(each).read().decode() for each in tar if each.isfile()
        } == FILES | attributes
    zipped = zipfile.ZipFile(io.BytesIO(project.repository_archive(format="zip", path="src")))
    assert [name.partition("/")[2] for name in zipped.namelist()] == ["", "src/", "src/main.py"]


def test_branches(api, project):
    project.branches.create({"branch": "done/one", "ref": "main"})
    api.commit("main", {"a": "1"})
    api.commit("wip", {"b": "1"})
    flags = [(each.name, each.merged, each.protected, each.default) for each in project.branches.list()]
    assert flags == [("done/one", True, False, False), ("main", False, True, True), ("wip", False, False, False)]
    assert api.column("name", f"{REPOSITORY}/branches", search="^w") == ["wip"]
    for name in ("wip", "wip/inner", "done", "-x", "a..b", "a b", "HEAD", "x.lock"):
        api.post(f"{REPOSITORY}/branches", branch=name, ref="main", expect=400)
    api.delete(f"{REPOSITORY}/branches/main", expect=400)
    project.delete_merged_branches()
    assert api.column("name", f"{REPOSITORY}/branches") == ["main", "wip"]


def test_protected_branches(api, project):
    project.protectedbranches.create({"name": "release/*", "push_access_level": 0, "merge_access_level": 30})
    api.post(f"{APP}/protected_branches", name="main", expect=409)
    api.post(f"{APP}/protected_branches", name="odd", push_access_level=20, expect=400)
    api.post(f"{APP}/protected_branches", name="mine", sudo="ada", expect=403)
    api.post(f"{REPOSITORY}/branches", branch="release/1", ref="main", expect=403)
    changed = api.patch(
        f"{APP}/protected_branches/release%2F*", allow_force_push=True, allowed_to_push=[{"access_level": 40}]
    )
    assert (
        changed["allow_force_push"],
        changed["push_access_levels"][0]["access_level"],
        changed["merge_access_levels"][0]["access_level"],
    ) == (True, 40, 30)
    assert api.post(f"{REPOSITORY}/branches", branch="release/1", ref="main")["protected"]
    api.delete(f"{REPOSITORY}/branches/release%2F1", sudo="ada", expect=403)
    project.protectedbranches.delete("release/*")
    api.delete(f"{REPOSITORY}/branches/release%2F1", sudo="ada")


def test_tags_and_releases(api, project, git):
    project.tags.create({"tag_name": "v1.9", "ref": "main", "message": "Nine"})
    project.releases.create({"tag_name": "v1.10", "ref": "main", "description": "Ten"})
    project.releases.create({"tag_name": "v1.9", "released_at": "2025-02-01T00:00:00Z"})
    assert (
        api.column("name", f"{REPOSITORY}/tags", order_by="version")
        == api.column("tag_name", f"{APP}/releases")
        == ["v1.10", "v1.9"]
    )
    api.post(f"{APP}/releases", tag_name="v1.9", expect=409)
    api.post(f"{APP}/releases", tag_name="v2", expect=422)
    git.clone()
    assert git("for-each-ref", "--format=%(objecttype) %(subject)", "refs/tags").splitlines() == [
        "commit Start the app",
        "tag Nine",
    ]
    project.tags.delete("v1.10")
    project.releases.delete("v1.9")
    assert (api.get(f"{APP}/releases"), api.column("name", f"{REPOSITORY}/tags")) == ([], ["v1.9"])


def test_wikis(api, project):
    page = project.wikis.create({"title": "guides/Getting started", "content": "Step one"})
    assert (page.slug, page.title) == ("guides/Getting-started", "Getting started")
    api.post(f"{APP}/wikis", title="guides/getting started", content="Again", expect=400)
    api.post(f"{APP}/wikis", title="Mine", content="x", sudo="ben", expect=403)
    assert api.put(f"{APP}/wikis/guides%2FGetting-started", title="Set up")["slug"] == "guides/Set-up"
    assert project.wikis.get("guides/Set-up").content == "Step one"
    project.wikis.delete("guides/Set-up")
    assert project.wikis.list() == []


def test_search(api, project):
    api.post(f"{APP}/issues", title="Greet in French")
    api.post(f"{APP}/issues/1/notes", body="We greet too little")
    api.post(f"{APP}/milestones", title="Greeting cards")
    api.post(f"{APP}/wikis", title="Manners", content="Always greet")
    api.propose("french", {"fr.py": "greet\n"}, title="Greet again")
    for scope, query, field, found in [
        ("projects", "greet", "name", ["app"]),
        ("issues", "greet", "title", ["Greet in French"]),
        ("merge_requests", "greet", "title", ["Greet again"]),
        ("milestones", "greet", "title", ["Greeting cards"]),
        ("notes", "greet", "body", ["We greet too little"]),
        ("wiki_blobs", "greet", "path", ["Manners.md"]),
        ("users", "marsh", "username", ["cleo"]),
        ("commits", "start the", "title", ["Start the app"]),
        ("blobs", "GREET(", "data", [FILES["src/main.py"]]),
        ("blobs", "e extension:txt", "path", ["docs/read me.txt"] * 2),
    ]:
        assert api.column(field, "search", scope=scope, search=query) == found
    assert [hit["path"] for hit in project.search("blobs", "greet", ref="french")] == ["fr.py", "src/main.py"]


def test_a_deleted_branch_that_looks_like_a_sha_is_gone(api, git):
    api.post(f"{REPOSITORY}/branches", branch="20250616", ref="main")
    assert "20250616" in git("ls-remote", git.url())
    api.delete(f"{REPOSITORY}/branches/20250616")
    api.get(f"{REPOSITORY}/commits/20250616", expect=404)
