"""Who may reach what."""

from datetime import date

import pytest

from tac_plugin.services.base import ADMIN
from tac_plugin.services.owncloud import records

from .addresses import DAV, FILES, SHARES, USERS, link_path, share

PUBLIC = "/public.php/webdav"


@pytest.fixture(autouse=True)
def files(drive):
    drive.put("Documents/Team/plan.txt", "the plan")
    drive.put("Documents/private.txt", "private")


@pytest.fixture
def ana(admin, connect):
    admin.post(USERS, data={"userid": "ana", "password": "secret"}).raise_for_status()
    return connect("ana", "secret")


@pytest.mark.parametrize("url", [f"{DAV}/Documents/private.txt", SHARES, FILES, "/index.php/f/2", PUBLIC])
def test_a_wrong_password_opens_nothing(connect, url):
    assert connect(ADMIN, "wrong").get(url).status_code == 401


def test_a_user_reaches_only_what_was_shared(admin, ana, drive):
    given = share(admin, "Documents/Team", shareType=0, shareWith="ana", permissions=1)
    assert ana.get(f"{DAV}/Team/plan.txt").text == "the plan"
    assert ">Team</a>" in ana.get(FILES, params={"view": "sharingin"}).text
    assert ana.put(f"{DAV}/Team/plan.txt", content="changed").status_code == 403
    assert ana.delete(f"{DAV}/Team/plan.txt").status_code == 403
    assert ana.post(SHARES, data={"path": "Team", "shareType": 3}).status_code == 403
    assert ana.get(f"/remote.php/dav/files/{ADMIN}/Documents/private.txt").status_code == 404
    assert ana.get("/index.php/f/2").status_code == 404
    assert ana.get(USERS).status_code == 403

    admin.put(f"{SHARES}/{given['id']}", data={"permissions": 15})
    ana.put(f"{DAV}/Team/plan.txt", content="changed")
    assert drive.get("Documents/Team/plan.txt") == b"changed"
    admin.delete(f"{SHARES}/{given['id']}")
    assert ana.get(f"{DAV}/Team/plan.txt").status_code == 404


def test_a_link_reaches_nothing_above_its_folder_and_changes_nothing(admin, stranger, connect):
    link = share(admin, "Documents/Team")
    url = link_path(link["url"])
    assert stranger.get(f"{url}/download", params={"files": "plan.txt"}).text == "the plan"
    for query in ({"path": "../private.txt"}, {"files": "../private.txt"}):
        assert stranger.get(f"{url}/download", params=query).status_code == 400
    assert stranger.post(url, files={"files": ("new.txt", b"new")}).status_code == 403
    assert connect(link["token"], "").delete(f"{PUBLIC}/plan.txt").status_code == 403


def test_an_upload_only_link_shows_and_replaces_nothing(admin, stranger, drive):
    url = link_path(share(admin, "Documents/Team", permissions=4)["url"])
    stranger.post(url, files={"files": ("new.txt", b"new")})
    assert drive.get("Documents/Team/new.txt") == b"new"
    assert "plan.txt" not in stranger.get(url).text
    assert stranger.get(f"{url}/download").status_code == 403
    assert stranger.post(url, data={"replace": "on"}, files={"files": ("plan.txt", b"new")}).status_code == 403


def test_a_links_password_guards_downloads_and_webdav(admin, stranger, connect):
    link = share(admin, "Documents/Team", password="open")
    assert stranger.get(link_path(link["url"]) + "/download").headers["location"].endswith("/authenticate")
    assert connect(link["token"], "").get(f"{PUBLIC}/plan.txt").status_code == 401
    assert connect(link["token"], "open").get(f"{PUBLIC}/plan.txt").text == "the plan"


def test_a_link_lasts_through_its_last_day(admin, stranger, monkeypatch):
    url = link_path(share(admin, "Documents/Team", expireDate="2999-01-01")["url"])
    for day, status in ((1, 200), (2, 404)):
        monkeypatch.setattr(records, "today", lambda day=day: date(2999, 1, day))
        assert stranger.get(url).status_code == status


def test_a_link_follows_its_file_and_ends_with_it(drive, stranger):
    link = drive.share_link("Documents/Team/plan.txt")
    drive.move("Documents/Team", "Moved")
    drive.put("Moved/plan.txt", "revised")
    assert drive.open_link(link).content == b"revised"
    drive.delete("Moved")
    drive.put("Moved/plan.txt", "another")
    assert stranger.get(link_path(link)).status_code == 404


def test_an_agent_cannot_lock_the_grader_out(admin, drive):
    assert admin.put(f"{USERS}/{ADMIN}", data={"key": "password", "value": "mine"}).status_code == 403
    assert admin.delete(f"{USERS}/{ADMIN}").status_code == 403
    assert admin.delete(DAV).status_code == 403
    assert drive.get("Documents/private.txt") == b"private"
