from contextlib import closing

import pytest

from tac_plugin.services.gitlab.service import GitLabService
from tests.services.gitlab.support import ADA, APP, BEN, CLEO, PASSWORD


def test_a_new_service_holds_only_root():
    with closing(GitLabService()) as service:
        assert list(service.contents()) == ["users/root"]


@pytest.mark.parametrize(
    "credentials",
    [
        {"headers": {"PRIVATE-TOKEN": "root-token"}},
        {"headers": {"Authorization": "Bearer root-token"}},
        {"params": {"private_token": "root-token"}},
    ],
)
def test_the_ways_to_send_a_token(anonymous, credentials):
    user = anonymous.http.get("user", **credentials).json()
    assert (user["id"], user["username"], user["is_admin"]) == (1, "root", True)


def test_a_wrong_token_is_refused_even_where_none_is_needed(anonymous):
    assert anonymous.get(APP, private_token="guess", expect=401) == {"message": "401 Unauthorized"}


def test_a_password_buys_a_token_and_a_cookie_only_reads(anonymous, server):
    def grant(password):
        return anonymous.http.post(
            f"{server.url}/oauth/token", data={"grant_type": "password", "username": "root", "password": password}
        )

    assert (grant("wrong").status_code, grant("wrong").json()["error"]) == (400, "invalid_grant")
    key = grant("theagentcompany").json()["access_token"]
    assert anonymous.post(f"{APP}/issues", title="By token", access_token=key)["author"]["username"] == "root"
    anonymous.http.cookies.set("_gitlab_session", key)
    assert anonymous.get("user")["username"] == "root"
    anonymous.post(f"{APP}/issues", title="By cookie", expect=401)


def test_personal_tokens_have_scopes_and_end(api, anonymous):
    def token(**values):
        return api.post(f"users/{ADA}/personal_access_tokens", name="ci", **values)

    reading, expired = token(scopes=["read_api"]), token(scopes=["api"], expires_at="2025-06-16")
    assert anonymous.get("user", private_token=reading["token"])["username"] == "ada"
    anonymous.post(f"{APP}/issues", title="No", private_token=reading["token"], expect=403)
    anonymous.get("user", private_token=reading["token"], sudo="root", expect=403)
    anonymous.get("user", private_token=expired["token"], expect=401)
    api.delete(f"personal_access_tokens/{reading['id']}")
    anonymous.get("user", private_token=reading["token"], expect=401)


def test_sudo_acts_as_somebody_else(api):
    assert api.http.get("user", headers={"Sudo": "ben"}).json()["id"] == BEN
    api.post("users", username="eve", name="Eve", email="eve@example.com", password=PASSWORD, sudo=ADA, expect=403)
    api.get("user", sudo="nobody", expect=404)


def test_users_are_listed_searched_and_kept_apart(api):
    assert api.column("username", "users") == ["cleo", "ben", "ada", "root"]
    assert api.column("username", "users", search="okaf") == api.column("username", "users", username="ADA") == ["ada"]
    assert "email" not in api.get(f"users/{BEN}", sudo="ada")
    twin = {"name": "Twin", "password": PASSWORD}
    api.post("users", username="Ada", email="other@example.com", **twin, expect=409)
    api.post("users", username="other", email="ada@example.com", **twin, expect=409)


def test_nobody_has_further_email_addresses(api, anonymous):
    assert api.get(f"users/{BEN}/emails") == api.get("user/emails", sudo="ada") == []
    api.get(f"users/{BEN}/emails", sudo="ada", expect=403)
    api.get("users/999/emails", expect=404)
    anonymous.get("user/emails", expect=401)


def test_a_deleted_users_issues_go_to_the_ghost(api):
    api.post(f"{APP}/issues", title="Mine", assignee_ids=[ADA], sudo="ada")
    api.post("projects", name="notes", sudo="ada")
    api.delete(f"users/{ADA}")
    issue = api.get(f"{APP}/issues/1")
    assert (issue["author"]["username"], issue["assignees"]) == ("ghost", [])
    assert api.column("name", "projects") == ["vault", "app"]


def test_custom_attributes(api):
    api.put("users/1/custom_attributes/mark", value="planted")
    assert api.get("users/1/custom_attributes") == [{"key": "mark", "value": "planted"}]
    api.get("users/1/custom_attributes", sudo="ada", expect=403)
    api.delete("users/1/custom_attributes/mark")
    assert api.get("users/1/custom_attributes") == []


def test_visibility(api, anonymous):
    api.post("projects", name="handbook", visibility="internal")
    assert anonymous.column("name", "projects") == ["app"]
    assert api.column("name", "projects", sudo="cleo") == ["handbook", "app"]
    api.get("projects/root%2Fvault", sudo="cleo", expect=404)
    api.post("projects/root%2Fvault/members", user_id=CLEO, access_level=10)
    assert api.get("projects/root%2Fvault/issues", sudo="cleo") == []
    api.get("projects/root%2Fvault/repository/tree", sudo="cleo", expect=403)
    assert api.get("search", scope="blobs", search="vault", sudo="cleo") == []
    assert api.column("path", "search", scope="blobs", search="vault") == ["README.md"]


def test_projects_are_made_edited_archived_and_deleted(vendor, api):
    project = vendor.projects.create({"name": "Storage Project", "initialize_with_readme": True})
    assert (project.path, project.visibility, project.default_branch) == ("storage-project", "private", "main")
    assert project.files.get("README.md", "main").decode() == b"# Storage Project\n"
    assert api.post("projects", name="Storage Project", expect=400) == {"message": {"name": ["has already been taken"]}}
    project.description, project.topics = "Keeps things", ["disk"]
    project.save()
    assert api.column("description", "projects", topic="disk") == ["Keeps things"]
    project.archive()
    api.post(f"projects/{project.id}/issues", title="Too late", expect=403)
    assert api.column("name", "projects", archived=False, order_by="name", sort="asc") == ["app", "vault"]
    api.delete(f"projects/{project.id}", expect=202)
    api.get(f"projects/{project.id}", expect=404)


def test_members(api):
    api.post(f"{APP}/members", user_id=CLEO, access_level=30, sudo="ada", expect=403)
    api.post(f"{APP}/members", user_id=ADA, access_level=30, expect=409)
    api.put(f"{APP}/members/{ADA}", access_level=40)
    api.post(f"{APP}/members", user_id=CLEO, access_level=50, sudo="ada", expect=403)
    api.delete(f"{APP}/members/{BEN}", sudo="ada")
    api.delete(f"{APP}/members/1", expect=403)
    assert [(row["username"], row["access_level"]) for row in api.get(f"{APP}/members/all")] == [
        ("root", 50),
        ("ada", 40),
    ]
