import gc
import json
import subprocess
import tempfile
from contextlib import closing
from datetime import date

from tac_plugin.services.base import Snapshot
from tac_plugin.services.gitlab.service import GitLabService
from tac_plugin.util.background_server import BackgroundServer
from tests.services.gitlab.support import APP, PNG, Api

PROJECT = "projects/root/app"


def work(api):
    api.post(f"{APP}/milestones", title="Beta")
    api.post(f"{APP}/issues", title="Bug", labels="bug", milestone_id=1)
    api.post(f"{APP}/issues/1/notes", body="Seen")
    api.post(api.propose("open", {"a": "1"}) + "/notes", body="Fine")
    api.put(api.propose("done", {"b": "1"}) + "/merge", should_remove_source_branch=True)
    api.post(f"{APP}/releases", tag_name="v1", ref="main", tag_message="One")
    api.post(f"{APP}/wikis", title="Home", content="Hello")
    api.http.put(APP, files={"avatar": ("logo.png", PNG)})


def changed(service, change):
    before = service.contents()
    change()
    return sorted({name.removeprefix(f"{PROJECT}/") for name, _ in before.items() ^ service.contents().items()})


def test_a_snapshot_is_json_and_restores_all(api, service, git, furnished):
    work(api)
    git.clone()
    pushed = git.commit()
    git("push")
    snapshot, contents, refs = service.snapshot(), service.contents(), git("ls-remote")
    assert furnished.blobs.items() < snapshot.blobs.items()
    api.delete(APP)

    service.restore(Snapshot(json.loads(json.dumps(snapshot.state)), snapshot.blobs))

    assert (service.contents(), git("ls-remote")) == (contents, refs)
    git("clone", "--mirror", git.url(), "mirror")
    git("-C", "mirror", "fsck", "--strict")
    assert api.http.get(api.get(APP)["avatar_url"]).content == PNG
    assert api.put(f"{APP}/merge_requests/1/merge")["diff_refs"]["start_sha"] == pushed
    assert api.post(f"{APP}/issues", title="Next")["iid"] == 2


def test_the_same_work_at_another_time_gives_the_same_contents(api, service, furnished):
    work(api)
    first, sha = service.contents(), api.get(f"{APP}/repository/commits/main")["id"]
    service.restore(furnished)
    service.pin_date(date(2025, 8, 1))
    work(api)
    assert api.get(f"{APP}/repository/commits/main")["id"] != sha
    assert service.contents() == first


def test_the_names_in_contents(api, service):
    assert changed(service, lambda: work(api)) == [
        *("branches/main", "branches/open", "issues/1", "issues/1/notes/1", "labels/bug", "merge_requests/1"),
        *(
            "merge_requests/1/notes/1",
            "merge_requests/2",
            "milestones/1",
            PROJECT,
            "releases/v1",
            "tags/v1",
            "wikis/Home",
        ),
    ]
    issue = {"title": "Bug", "state": "opened", "labels": ["bug"], "milestone": "Beta"}
    assert json.loads(service.contents()[f"{PROJECT}/issues/1"]) == issue


def test_only_what_was_changed_changes(api, service):
    work(api)
    later = api.post(f"{APP}/issues/1/notes", body="x" * 500)["id"]
    first = api.column("id", f"{APP}/issues/1/notes")[-1]
    for change, names in [
        (lambda: api.commit("open", {"c": "1"}), ["branches/open"]),
        (lambda: api.put(f"{APP}/issues/1", assignee_ids=[2]), ["issues/1"]),
        (lambda: api.put(f"{APP}/issues/1/notes/{later}", body="x" * 499 + "y"), ["issues/1/notes/2"]),
        (lambda: api.delete(f"{APP}/issues/1/notes/{first}"), ["issues/1/notes/1"]),
        (lambda: api.put(f"{APP}/milestones/1", title="Gamma"), ["milestones/1"]),
        (lambda: api.put(f"{APP}/labels/bug", new_name="defect"), ["labels/bug", "labels/defect"]),
        (lambda: api.patch(f"{APP}/protected_branches/main", push_access_level=0), ["protected_branches/main"]),
        (lambda: api.put(f"{APP}/members/2", access_level=40), ["members/ada"]),
        (lambda: api.put(APP, wiki_enabled=False), [PROJECT]),
        (lambda: api.post("users/2/block"), ["users/ada"]),
        (lambda: api.post("users/1/personal_access_tokens", name="mine", scopes=["api"]), []),
    ]:
        assert changed(service, change) == names


def test_restoring_and_saving_start_no_process_and_write_no_file(service, furnished, monkeypatch):
    monkeypatch.delattr(subprocess, "Popen")
    monkeypatch.delattr(tempfile, "mkdtemp")
    service.restore(furnished)
    assert f"{PROJECT}/branches/main" in service.contents()
    assert service.snapshot().blobs == furnished.blobs


def test_a_pinned_date_outlasts_a_restore(api, service):
    with closing(GitLabService()) as unpinned:
        service.pin_date(date(2024, 2, 29))
        service.restore(unpinned.snapshot())
    assert api.post("projects", name="leap")["created_at"].startswith("2024-02-29T09:")


def test_the_folder_goes_on_closing_or_with_the_service(furnished, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    closed, dropped = GitLabService(), GitLabService()
    closed.restore(furnished)
    dropped.restore(furnished)
    with BackgroundServer(closed.app) as server, (api := Api(server.url)).http:
        api.get(f"{APP}/repository/tree")
    store = dropped.app.state.store
    store.repository(store.find_project("root/app")).commit("main")
    assert len(list(tmp_path.glob("*/1.git"))) == 2
    closed.close()
    del dropped, store
    gc.collect()
    assert list(tmp_path.iterdir()) == []
