from contextlib import closing
from datetime import date, datetime

import pytest

from tac_plugin.errors import BadDeliverable, ServiceOutage
from tac_plugin.services.owncloud.client import Entry, OwnCloud, SharedFile
from tac_plugin.util.endpoint import Endpoint
from tests.support.web import web_server

from .addresses import DAV, FILES, share


def test_arranges_and_inspects_files(drive, admin):
    drive.put("/Documents/A B/100% #1?.txt", "é", modified=datetime(2024, 4, 1))
    drive.put("Documents/gone.txt", b"x")
    drive.mkdir("Documents/Empty/Inner")
    drive.move("Documents/A B", "Archive/2024/A B")
    drive.delete("Documents/gone.txt")

    assert drive.walk() == ["Archive/2024/A B/100% #1?.txt"]
    assert drive.get("Archive/2024/A B/100% #1?.txt") == "é".encode()
    assert drive.list("Archive") == [Entry("2024", "Archive/2024", is_folder=True, size=2)]
    assert drive.exists("Documents/Empty/Inner")
    modified = admin.get(f"{DAV}/Archive/2024/A B/100%25 %231%3F.txt").headers["last-modified"]
    assert modified == "Mon, 01 Apr 2024 00:00:00 GMT"


@pytest.mark.parametrize(
    "path",
    ["absent", "a.txt/x", "../x", "a\\b", "a\nb", "\ud800", "x" * 300, "𝄞" * 4096],
    ids=lambda path: ascii(path[:8]),
)
def test_a_path_that_an_agent_got_wrong_is_a_miss(drive, path):
    drive.put("a.txt", "a")
    assert not drive.exists(path)
    for method in (drive.get, drive.list, drive.delete, drive.share_link, drive.shares):
        with pytest.raises(BadDeliverable):
            method(path)


def test_a_file_and_a_folder_do_not_pass_for_each_other(drive):
    drive.put("a.txt", "a")
    with pytest.raises(BadDeliverable, match="is a folder"):
        drive.get("Documents")
    with pytest.raises(BadDeliverable, match="is a file"):
        drive.list("a.txt")


def test_properties_that_an_agent_set_leave_listings_readable(drive, admin):
    properties = '<xml:odd>1</xml:odd><a xmlns="u&quot;&lt;">&lt;b</a><bare/>'
    update = f'<d:propertyupdate xmlns:d="DAV:"><d:set><d:prop>{properties}</d:prop></d:set></d:propertyupdate>'
    assert "200 OK" in admin.request("PROPPATCH", f"{DAV}/Documents", content=update).text
    assert [entry.name for entry in drive.list("")] == ["Documents"]


@pytest.mark.parametrize("wording", ["{0}", "{0}/download\n", "Here: {0}.", "[{0}]({0})", "**{0}**", "<{0}>"])
def test_opens_the_link_in_a_text(drive, wording):
    drive.put("Documents/Plan ü.txt", "plan")
    link = drive.share_link("Documents/Plan ü.txt")
    assert link.startswith("http://the-agent-company.com:8092/index.php/s/")
    assert drive.open_link(wording.format(link)) == SharedFile("Plan ü.txt", b"plan")


def test_a_link_that_would_not_work_is_a_miss(drive, admin):
    link, other = drive.share_link("Documents"), drive.share_link("Documents")
    locked = share(admin, "Documents", password="x")["url"]
    texts = ["", link[:-1], f"{link}/x", f"{link}?path=/no", f"{link} {other}", link.replace("8092", "8093"), locked]
    for text in texts:
        with pytest.raises(BadDeliverable):
            drive.open_link(text)


def test_describes_shares(drive, admin):
    drive.add_user("ana", "Ana Reis")
    share(admin, "Documents", password="x", expireDate="2999-01-02")
    share(admin, "Documents", shareType=0, shareWith="ana", permissions=1)
    link, with_ana = drive.shares("Documents")
    assert (link.path, link.has_password, link.expires, link.shared_with) == ("Documents", True, date(2999, 1, 2), None)
    assert (with_ana.url, with_ana.shared_with, with_ana.permissions) == (None, "ana", 1)


def test_cookies_sign_a_browser_in(drive, stranger):
    assert stranger.get(FILES).is_redirect
    stranger.cookies.update(drive.browser_cookies())
    assert stranger.get(FILES).status_code == 200


def test_an_absent_server_is_an_outage(drive, tmp_path):
    drive.probe()
    with closing(OwnCloud(Endpoint(tmp_path / "absent"))) as client, pytest.raises(ServiceOutage):
        client.probe()


@pytest.mark.parametrize("status", [423, 429])
def test_a_busy_server_is_an_outage_and_no_missing_file(status):
    with web_server(lambda request: (status, "")) as busy, closing(OwnCloud(Endpoint(busy.server_address))) as client:
        with pytest.raises(ServiceOutage):
            client.get("report.txt")
        with pytest.raises(ServiceOutage):
            client.open_link(f"{client.url}/index.php/s/abc")
