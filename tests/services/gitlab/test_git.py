import gzip
import os
import random

import pytest

from tac_plugin.errors import ServiceOutage
from tac_plugin.services.gitlab.model import git as runner
from tac_plugin.services.gitlab.model import rules
from tests.services.gitlab.support import ADA, APP, PASSWORD

ADA_LOGIN = f"ada:{PASSWORD}"
NO_SHA = "0" * 40


def packet(text):
    return b"%04x%s" % (len(text) + 4, text.encode())


@pytest.mark.parametrize("version", [0, 2])
def test_anybody_clones_and_fetches_a_public_project(api, git, version):
    protocol = ("-c", f"protocol.version={version}")
    api.commit("main", {"a": "1"})
    git(*protocol, "clone", "--depth=1", git.url(None, "ROOT/app"), ".")
    assert git("rev-list", "--count", "HEAD") == "1"
    newest = api.commit("main", {"b": "1"})["id"]
    git(*protocol, "pull", "--unshallow")
    assert (git("rev-list", "--count", "HEAD"), git("rev-parse", "HEAD")) == ("3", newest)


def test_a_request_may_be_gzipped(api, anonymous, server):
    sha = api.get(f"{APP}/repository/commits/main")["id"]
    body = gzip.compress(packet(f"want {sha}\n") + b"0000" + packet("done\n"))
    answer = anonymous.http.post(
        f"{server.url}/root/app.git/git-upload-pack", content=body, headers={"Content-Encoding": "gzip"}
    )
    assert answer.content.startswith(b"0008NAK\nPACK")


def test_who_may_read_and_push(api, git):
    reading = api.post(f"users/{ADA}/personal_access_tokens", name="ci", scopes=["read_repository"])["token"]
    assert "could not read Username" in git("ls-remote", git.url(None, "root/vault.git"), fails=True)
    assert "not found" in git("ls-remote", git.url(ADA_LOGIN, "root/vault.git"), fails=True)
    assert "Authentication failed" in git("ls-remote", git.url("root:guess", "root/vault.git"), fails=True)
    git("ls-remote", git.url("root:theagentcompany", "root/vault.git"))
    git.clone(None)
    git.commit()
    git("push", "origin", "HEAD:topic", fails=True)
    git("push", git.url(f"oauth2:{reading}"), "HEAD:topic", fails=True)
    assert "Developer role" in git("push", git.url(f"ben:{PASSWORD}"), "HEAD:topic", fails=True)
    assert "To create a merge request for topic" in git("push", git.url(ADA_LOGIN), "HEAD:topic")


def test_protected_branches_are_enforced(api, git, service):
    api.post(f"{APP}/repository/branches", branch="stable", ref="main")
    api.post(f"{APP}/protected_branches", name="sta*", push_access_level=30)
    git.clone(ADA_LOGIN)
    git.commit()
    before = service.snapshot().blobs
    refusal = git("push", "origin", "main", "HEAD:topic", fails=True)
    assert "GitLab: You are not allowed to push code to protected branches" in refusal
    assert refusal.count("pre-receive hook declined") == 2
    api.get(f"{APP}/repository/commits/{git('rev-parse', 'HEAD')}", expect=404)
    assert service.snapshot().blobs == before

    git("push", "origin", "HEAD:stable")
    assert "not allowed to force push" in git("push", "-f", git.url(), "HEAD~:stable", fails=True)
    assert "not allowed to delete protected" in git("push", "origin", ":stable", fails=True)
    assert "using the web interface" in git("push", git.url(), ":stable", fails=True)
    assert "default branch of a project cannot be deleted" in git("push", git.url(), ":main", fails=True)
    api.patch(f"{APP}/protected_branches/sta*", allow_force_push=True)
    git("push", "-f", "origin", "HEAD~:stable")
    api.patch(f"{APP}/protected_branches/main", push_access_level=0)
    git("push", git.url(), "main", fails=True)


def test_hidden_refs_cannot_be_written(api, git):
    api.propose("topic", {"a": "1"})
    git.clone()
    git.commit()
    orders = ("HEAD:refs/heads/fine", "+HEAD:refs/merge-requests/1/head", "HEAD:refs/replace/x")
    assert git("push", "--atomic", "origin", *orders, fails=True).count("deny updating a hidden ref") == 2
    assert api.column("name", f"{APP}/repository/branches") == ["main", "topic"]
    git("push", "origin", *orders, fails=True)
    assert api.column("name", f"{APP}/repository/branches") == ["fine", "main", "topic"]


def test_the_first_push_sets_and_protects_the_default_branch(api, git):
    project = f"projects/{api.post('projects', name='fresh')['id']}"
    assert "empty repository" in git("clone", git.url(project="root/fresh.git"), ".")
    git.commit()
    git("tag", "-a", "v1", "-m", "First")
    git("push", "origin", "HEAD:refs/heads/aside", "HEAD:refs/heads/master", "v1")
    assert [api.get(project)["default_branch"]] == api.column("name", f"{project}/protected_branches") == ["master"]
    assert api.column("message", f"{project}/repository/tags") == ["First"]
    assert "ref: refs/heads/master" in git("ls-remote", "--symref", "origin", "HEAD")


def test_a_large_push_from_a_shallow_clone_stays_packed(api, git, service):
    api.commit("main", {"a": "1"})
    git("clone", "--depth=1", git.url(), ".")
    content = random.Random(0).randbytes(1_500_000)
    git.commit("big.bin", content)
    before = service.snapshot().blobs
    git("push")
    assert sorted(blob[:4] for key, blob in service.snapshot().blobs.items() if key not in before) == [
        b"PACK",
        b"\xfftOc",
    ]
    assert api.http.get(f"{APP}/repository/files/big.bin/raw").content == content


def test_a_pack_can_be_posted_directly_and_a_stale_order_fails(api, git, server):
    git.clone()
    old, new = git("rev-parse", "HEAD"), git.commit()
    name = git("pack-objects", "-q", "--revs", "out", stdin=f"{new}\n^{old}\n".encode())
    pack = (git.folder / f"out-{name}.pack").read_bytes()

    def post(old, new, pack):
        body = packet(f"{old} {new} refs/heads/main\0report-status") + b"0000" + pack
        return api.http.post(
            f"{server.url}/root/app.git/git-receive-pack", content=body, auth=("root", "root-token")
        ).content

    assert b"ng refs/heads/main failed to update ref" in post(NO_SHA, new, pack)
    assert b"ng refs/heads/main missing necessary objects" in post(old, new, b"")
    assert b"ng refs/heads/main unpacker error" in post(old, new, pack[:-30])
    assert post(old, new, pack) == packet("unpack ok\n") + packet("ok refs/heads/main\n") + b"0000"
    assert api.get(f"{APP}/repository/branches/main")["commit"]["id"] == new


def test_a_malformed_tree_is_refused(git):
    git.clone()
    tree = git("mktree", stdin=f"040000 tree {git('rev-parse', 'HEAD:src')}\t.git\n".encode())
    assert "hasDotgit" in git("push", "origin", f"{git('commit-tree', tree, '-m', 'Bad')}:refs/heads/bad", fails=True)


def test_limits_are_named(git, monkeypatch):
    git.clone()
    git.commit("big.bin", random.Random(0).randbytes(1_200_000))
    monkeypatch.setattr(rules, "MAX_STORAGE", rules.MEGABYTE)
    assert "The storage of all repositories is limited to 1 MB" in git("push", fails=True)
    monkeypatch.setattr(rules, "MAX_PUSH", rules.MEGABYTE)
    assert "A push is limited to 1 MB" in git("push", fails=True)


def test_a_git_that_hangs_is_stopped(api, monkeypatch, tmp_path):
    (tmp_path / "git").write_text("#!/bin/sh\nsleep 600\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr(rules, "MAX_GIT_SECONDS", 0.05)
    assert "git was stopped" in api.get(f"{APP}/repository/tree", expect=422)["message"]


def test_an_old_git_is_an_outage(monkeypatch, tmp_path):
    (tmp_path / "git").write_text("#!/bin/sh\necho git version 2.34.1\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(runner, "require_recent_git", runner.require_recent_git.__wrapped__)
    with pytest.raises(ServiceOutage, match=r"needs git 2\.39"):
        runner.run_git(tmp_path, "status")


def test_the_hosts_git_settings_do_not_reach_the_server(api, monkeypatch, tmp_path):
    (tmp_path / ".gitconfig").write_text("not a configuration")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(tmp_path))
    assert api.column("title", f"{APP}/repository/commits") == ["Start the app"]


def test_odd_files_survive_and_can_be_shown(api, git):
    git.clone()
    (git.folder / "README.md").unlink()
    (git.folder / "README.md").symlink_to("src")
    for name in ("--output=x", "line\nbreak", ":(top)*"):
        (git.folder / name).write_text("needle\ndiff --git a/x b/x\n")
    git.commit(os.fsdecode(b"caf\xe9.txt"), b"needle \xff\n", "Odd")
    git("push")
    changes = {row["new_path"]: row["diff"] for row in api.get(f"{APP}/repository/commits/main/diff")}
    assert list(changes) == ["--output=x", ":(top)*", "README.md", "caf\ufffd.txt", "line\nbreak"]
    assert changes["caf\ufffd.txt"] == "@@ -0,0 +1 @@\n+needle \ufffd\n"
    assert len(api.get(f"{APP}/search", scope="blobs", search="needle")) == 4
    for name in ("--output=x", "line%0Abreak", ":(top)*"):
        assert api.get(f"{APP}/repository/files/{name}/blame", ref="main")[0]["lines"][0] == "needle"
    assert api.http.get(f"{APP}/repository/archive.zip", params={"path": "--output=x"}).content.startswith(b"PK")
    api.commit("main", {"plain": "x"})
    git("pull")
    assert git("diff", "--name-only", "HEAD~") == "plain"
