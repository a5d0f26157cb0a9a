"""What holds for every page: links lead somewhere, text stays text, secrets stay hidden, forms need their token."""

import re
from contextlib import ExitStack, closing
from urllib.parse import quote

import pytest

from tac_plugin.company import Company
from tac_plugin.company.code_host import populate_code_host
from tac_plugin.services.gitlab.pages import PAGES
from tac_plugin.stacks.hosting import HostedService
from tac_plugin.stacks.registry import BUILT_IN_SERVICES
from tests.services.gitlab.crawling import Visitor, shape
from tests.services.gitlab.support import ADA, APP, BEN, CLEO, PASSWORD

VAULT, BARE = "projects/root%2Fvault", "projects/root%2Fbare"
HOSTILE = "\"'></textarea></title><script id=planted></script><img id=planted src=x onerror=alert(1)>{{7*7}}"
ODD_REF = "a/\"'><planted>#%2F&ü{{7}}"
ODD_FILES = ["<img id=planted src=x>/\"?#%41 &'.txt", "two\nlines.md", "back\\slash", "-rf", "page.html", "image.svg"]
MARKDOWN = f"""# {HOSTILE}

[a](javascript:alert(1)) [b](JaVa&#115;cript:alert(1)) [c](< javascript:alert(1)>) <javascript:alert(1)>
![d](data:image/svg+xml,x) [e](vbscript:x) [f](https://example.com '" onclick="alert(1)') [g][h]
https://example.com/"onclick="alert(1)

[h]: data:text/html,x

```"><script id=planted>
{HOSTILE}
```
"""


@pytest.fixture
def visitor(server):
    """Makes a client for the pages, signed in if given a username."""
    with ExitStack() as stack:

        def visitor(username=None):
            client = stack.enter_context(Visitor(server.url))
            if username:
                client.sign_in(username)
            return client

        yield visitor


def dead_links(pages):
    return [
        f"{page.response.status_code} at {address}, from {source}"
        for address, source, page in pages
        if page.response.status_code != 200 or "does not exist on" in page.text
    ]


def test_no_link_is_dead_in_the_companys_projects():
    company = Company.generate(1)
    usernames = {f"/{each.username}" for each in company.staff}

    def kind_of(address):
        """Its projects are alike, and so are its people."""
        return "person" if address in usernames else shape(re.sub(r"^/root/[^/]+(?=/)", "/root/any", address))

    with closing(HostedService(BUILT_IN_SERVICES["gitlab"], None)) as hosted, Visitor(hosted.server.url) as root:
        hosted.service.pin_date(company.today)
        populate_code_host(company, hosted.client)
        root.sign_in("root")
        pages = list(root.crawl("/", kind_of))
    assert dead_links(pages) == []
    assert len(pages) > 60


def stock(api, text, markdown, branch):
    """One of everything in root/app."""
    api.post("users", username="odd", name=text, bio=text, email="odd@example.com", password=PASSWORD)
    api.post(f"{APP}/members", username="odd", access_level=30)
    api.put(APP, description=text, topics=[text])
    api.post(f"{APP}/labels", name=text, color="red", description=text)
    milestone = api.post(f"{APP}/milestones", title=text, description=markdown)["id"]
    details = {"title": text, "description": markdown, "labels": [text], "milestone_id": milestone, "sudo": "odd"}
    api.post(f"{APP}/issues", **details)
    api.post(f"{APP}/issues/1/notes", body=markdown, sudo="odd")
    api.commit(branch, {"README.md": markdown}, text, author_name=text)
    api.post(f"{APP}/merge_requests", source_branch=branch, target_branch="main", **details)
    api.put(f"{APP}/merge_requests/1", title=f"{text}!", assignee_ids=[ADA])
    api.post(f"{APP}/protected_branches", name=branch)
    api.post(f"{APP}/releases", tag_name=f"v{branch}", ref="main", tag_message=text, name=text, description=markdown)
    api.post(f"{APP}/wikis", title=text, content=markdown)


@pytest.mark.parametrize("username", [None, "ben"])
def test_nobody_is_offered_a_link_that_they_may_not_follow(api, visitor, username):
    stock(api, "Plain", "See #1, !1 and @odd.", "topic")
    api.delete(f"users/{api.get('users', username='odd')[0]['id']}")
    api.post(f"{VAULT}/members", user_id=BEN, access_level=10)
    api.post(f"{VAULT}/labels", name="bug", color="red")
    api.post(f"{VAULT}/milestones", title="Soon")
    api.post("projects", name="empty", visibility="public")
    api.post("projects", name="bare", initialize_with_readme=True)
    api.post(f"{BARE}/members", user_id=BEN, access_level=40)
    api.post(f"{BARE}/repository/files/a", branch="topic", start_branch="main", content="a", commit_message="A")
    api.put(BARE, issues_enabled=False, merge_requests_enabled=False, wiki_enabled=False)
    api.post(f"{BARE}/labels", name="bug", color="red")
    api.post(f"{BARE}/milestones", title="Soon")
    assert dead_links(visitor(username).crawl("/explore", shape)) == []


def test_hostile_text_stays_text_on_every_page(api, visitor):
    api.commit("main", dict.fromkeys(ODD_FILES, HOSTILE), HOSTILE)
    stock(api, HOSTILE, MARKDOWN, ODD_REF)
    root = visitor("root")
    pages = list(
        root.crawl("/", lambda address: address if re.search("/(tree|blob|raw)/main/", address) else shape(address))
    )
    query = f"search={quote(HOSTILE)}"
    for address in (
        f"/search?project_id=1&{query}&scope={scope}" for scope in ("blobs", "issues", "wiki_blobs", "notes")
    ):
        pages.append((address, "", root.read(address)))
        assert pages[-1][2].text.count(HOSTILE) > 0
    for path in (f"blob/{ODD_REF}/README.md", *(f"{kind}/{ODD_REF}/{ODD_FILES[0]}" for kind in ("edit", "blame"))):
        pages.append((path, "", root.read(f"/root/app/-/{quote(path)}")))
    assert dead_links(pages) == []
    for address, _, page in pages:
        for tag, attrs in page.elements:
            assert tag != "planted" and attrs.get("id") != "planted", address
            assert not [name for name in attrs if name.startswith("on")], address
        assert all(re.match("/|#|https://example.com", each) for each in page.addresses), address
    paths = {page.response.url.path for _, _, page in pages}
    assert {f"/root/app/-/{kind}/main/{name}" for kind in ("blob", "raw") for name in ODD_FILES} <= paths
    assert HOSTILE in root.read("/root/app/-/issues/1").text


def test_a_private_project_looks_like_a_missing_one(api, visitor):
    api.put(VAULT, description="secret")
    api.post(f"{VAULT}/issues", title="secret")
    api.post(f"{VAULT}/milestones", title="secret")
    api.post(f"{VAULT}/wikis", title="home", content="secret")
    api.post(f"{APP}/issues", title="secret", confidential=True)
    api.post(f"{APP}/issues", title="Open to all")
    api.post(f"{APP}/issues/2/notes", body="secret", internal=True)
    inside = ["", "/edit", "/-/raw/main/README.md", "/-/archive/main/a.zip", "/-/issues/1", "/-/wikis/home", "/-/jobs"]
    lists = ["/explore", "/root", "/dashboard/issues", "/root/app/-/issues", "/root/app/-/issues/2"]
    lists += [f"/search?search=ecre&scope={scope}" for scope in ("projects", "issues", "milestones")]
    lists += ["/search?search=ecre&project_id=1&scope=notes", "/search?search=ecre&project_id=2&scope=issues"]
    root, cleo, nobody = visitor("root"), visitor("cleo"), visitor()
    for path in inside:
        assert cleo.get(f"/root/vault{path}").status_code == cleo.get(f"/root/gone{path}").status_code == 404
        assert nobody.get(f"/root/vault{path}").url.path == nobody.get(f"/root/gone{path}").url.path == "/users/sign_in"
    for address in lists:
        assert "secret" in root.get(address).text, address
        assert not re.search("secret|vault", cleo.get(address).text + nobody.get(address).text), address
    api.post(f"{VAULT}/members", user_id=CLEO, access_level=10)
    assert [cleo.get(f"/root/vault{path}").status_code for path in inside] == [200, 403, 403, 403, 200, 200, 501]


FORMS = [
    *(
        "/users/sign_in",
        "/users/sign_out",
        "/projects/new",
        "/-/user_settings/personal_access_tokens",
        "/root/app/edit",
    ),
    *(
        f"/root/app/-/{path}"
        for path in """new/main edit/main/README.md blob/main/README.md ci/editor branches branches/new tags tags/new
        tags/vtopic releases/new releases/vtopic/edit issues issues/new issues/1 issues/1/edit merge_requests/new
        merge_requests/1 labels labels/1/edit milestones milestones/1/edit milestones/1 wikis/new wikis/Plain
        project_members settings/repository""".split()  # noqa: SIM905
    ),
]


def every_form():
    for page in PAGES:
        for action in page.actions:
            yield next(address for address in FORMS if re.fullmatch(page.pattern, address)), action


def test_every_form_needs_its_own_sessions_token(api, service, visitor):
    stock(api, "Plain", "Text", "topic")
    before, root, foreign = service.contents(), visitor("root"), visitor("ada").read("/").token
    for address, action in every_form():
        for token in ({}, {"authenticity_token": foreign}):
            response = root.post(address, data={"action": action, **token})
            assert (response.status_code, "authenticity token" in response.text) == (422, True), address
    root.get("/root/app/-/issues/1", params={"action": "delete", "authenticity_token": root.read("/").token})
    assert service.contents() == before


def test_a_form_does_no_more_than_the_role_allows(api, service, visitor):
    stock(api, "Plain", "Text", "topic")
    fields = dict.fromkeys(("name", "title", "file_name", "tag_name", "branch_name", "commit_message"), "topic")
    fields |= dict.fromkeys(("label", "milestone", "note_id", "selected[]", "on"), "1")
    fields |= {"user": CLEO, "member": ADA, "role": 10, "access_level": 30, "push_level": 0, "merge_level": 0}
    fields |= {"rule": "main", "ref": "main", "new_state": "closed", "confirmation": "root/app", "note": "Hello"}
    before, cleo = service.contents(), visitor("cleo")
    for address, action in every_form():
        if address.startswith("/root/") and not address.endswith("issues/new"):
            assert cleo.send_form(address, action=action, **fields).is_client_error, (address, action)
    assert service.contents() == before


@pytest.mark.parametrize("destination", ["//example.com", "/\\example.com", "https://example.com", "/\t/example.com"])
def test_signing_in_never_leads_off_the_site(visitor, destination):
    response = visitor("ada").get("/users/sign_in", params={"redirect_to": destination}, follow_redirects=False)
    assert response.headers["location"] == "/"


def test_a_refused_comment_does_not_close_the_issue(api, visitor):
    api.post(f"{APP}/issues", title="Slow")
    refused = visitor("ada").send_form(
        "/root/app/-/issues/1", action="comment", note="/milestone no", new_state="closed"
    )
    assert refused.status_code == 400
    assert api.get(f"{APP}/issues/1")["state"] == "opened"


def test_a_grader_reads_a_merge_requests_state_without_signing_in(api, visitor):
    def states():
        elements = visitor().read("/root/APP/-/merge_requests/1").elements
        return [
            each["data-state"]
            for tag, each in elements
            if tag == "div" and "js-mr-header" in each.get("class", "").split()
        ]

    request = api.propose("topic", {"new.txt": "new\n"})
    assert states() == ["opened"]
    api.put(f"{request}/merge")
    assert states() == ["merged"]


def test_a_grader_finds_a_wiki_pages_words_and_links_in_its_html(api, visitor):
    parts = ["Step #1", "https://example.com/watch?v=a_b_c", "https://example.com/img/plot.png"]
    address, nobody = "/root/app/-/wikis/HyperLogLog_project", visitor()
    assert nobody.get(address).status_code == 404
    api.post(f"{APP}/issues", title="What #1 links to")
    api.post(f"{APP}/wikis", title="HyperLogLog_project", content="## {}\n[Talk]({}) ![Plot]({})".format(*parts))
    response = nobody.get(address)
    assert (response.status_code, [part for part in parts if part not in response.text]) == (200, [])


def test_the_addresses_that_instructions_give_are_served(api, visitor):
    stock(api, "bug", "Text", "topic")
    shown = {
        "": "Project ID: 1",
        "/-/issues": "#1",
        "/-/issues/?state=all": "#1",
        "/-/issues/?label_name%5B%5D=bug&state=opened": "Label = bug",
        "/-/wikis": "View all pages",
        "/-/milestones": "0% complete",
        "/-/ci/editor?branch_name=topic": ".gitlab-ci.yml",
        "/-/blob/main/src/main.py": "def greet():",
        "/-/tree/main/src": "main.py",
        "/-/tree/main/gone": '"gone" does not exist on main',
    }
    root = visitor("root")
    for path, words in shown.items():
        page = root.read(f"/root/App{path}")
        assert (page.response.status_code, words in page.text) == (200, True), path
