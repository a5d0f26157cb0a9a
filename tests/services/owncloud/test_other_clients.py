"""Programs and libraries made for the real ownCloud."""

import io
import os
import random
import re
import subprocess
import zipfile

import owncloud
import pytest
import requests
from defusedxml.ElementTree import fromstring

from tac_plugin.services.base import ADMIN, PASSWORD
from tests.support.tools import require

from .addresses import DAV, share

AWKWARD_NAMES = ["plain.txt", "a b+c&d=e.txt", "100% #1?.txt", "Übersicht 表.txt", "it's (new).txt"]


def run(program, *arguments, folder, **variables):
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), **variables}
    done = subprocess.run([require(program), *arguments], cwd=folder, env=environment, capture_output=True, timeout=120)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
    return done.stdout


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(params=[0, 1], ids=["webdav", "dav-files"])
def library(server, request):
    client = owncloud.Client(server.url, dav_endpoint_version=request.param)
    client.login(ADMIN, PASSWORD)
    yield client
    client.logout()


@pytest.mark.parametrize(("suite", "count"), [("basic", 16), ("copymove", 13)])
def test_litmus(server, tmp_path, suite, count):
    output = run("litmus", f"{server.url}{DAV}/", ADMIN, PASSWORD, folder=tmp_path, TESTS=suite).decode()
    assert f"of {count} tests run: {count} passed, 0 failed" in output


def test_rclone_syncs_both_ways(server, drive, tmp_path):
    def rclone(*arguments):
        return run("rclone", *arguments, folder=tmp_path, **settings)

    settings = {"RCLONE_WEBDAV_URL": server.url + DAV, "RCLONE_WEBDAV_VENDOR": "owncloud", "RCLONE_WEBDAV_USER": ADMIN}
    settings["RCLONE_WEBDAV_PASS"] = rclone("obscure", PASSWORD).decode().strip()
    files = {name: name.encode() for name in AWKWARD_NAMES} | {"large.bin": random.Random(0).randbytes(1_000_000)}
    (tmp_path / "up").mkdir()
    for name, content in files.items():
        (tmp_path / "up" / name).write_bytes(content)
        os.utime(tmp_path / "up" / name, (1_700_000_000, 1_700_000_000))
    drive.put("Documents/A B/stale.txt", "old")

    rclone("sync", "up", ":webdav:Documents/A B")
    rclone("moveto", ":webdav:Documents/A B", ":webdav:Archive/C")
    rclone("copy", ":webdav:Archive/C", "down")

    assert drive.walk() == sorted(f"Archive/C/{name}" for name in files)
    assert {path.name: path.read_bytes() for path in (tmp_path / "down").iterdir()} == files
    assert {path.stat().st_mtime for path in (tmp_path / "down").iterdir()} == {1_700_000_000}


def test_pyocclient_handles_files(library, drive, tmp_path):
    (tmp_path / "local.txt").write_text("local")
    library.mkdir("Documents/A B")
    library.put_file("Documents/A B/local.txt", str(tmp_path / "local.txt"))
    library.put_file_contents("Documents/A B/Übersicht.txt", b"one")
    library.copy("Documents/A B/Übersicht.txt", "Documents/copy.txt")
    library.move("Documents/copy.txt", "Documents/A B/moved.txt")
    library.delete("Documents/A B/Übersicht.txt")
    library.get_directory_as_zip("Documents/A B", str(tmp_path / "all.zip"))

    assert [(info.get_name(), info.get_size()) for info in library.list("Documents/A B")] == [
        ("local.txt", 5),
        ("moved.txt", 3),
    ]
    assert library.file_info("Documents/A B").is_dir()
    assert library.get_file_contents("Documents/A B/moved.txt") == drive.get("Documents/A B/moved.txt") == b"one"
    assert zipfile.ZipFile(tmp_path / "all.zip").read("A B/local.txt") == b"local"


def test_pyocclient_handles_shares(library, drive, server):
    drive.put("Documents/plan.txt", "plan")
    library.create_user("ana", "secret")
    link = library.share_file_with_link("Documents/plan.txt")
    with_ana = library.share_file_with_user("Documents/plan.txt", "ana")
    library.update_share(with_ana.get_id(), perms=3)

    assert link.get_link() == f"{server.url}/index.php/s/{link.get_token()}"
    assert library.get_share(with_ana.get_id()).get_permissions() == 3
    assert [info.get_share_with() for info in library.get_shares("Documents/plan.txt")] == [None, "ana"]
    library.delete_share(link.get_id())
    assert [info.shared_with for info in drive.shares()] == ["ana"]


def test_pyocclient_uploads_through_a_link(server, admin, drive):
    visitor = owncloud.Client(server.url)  # Its from_public_link() would drop the port.
    visitor.anon_login(share(admin, "Documents", publicUpload="true", password="x")["token"], "x")
    visitor.put_file_contents("left.txt", b"left")
    assert drive.get("Documents/left.txt") == b"left"


@pytest.mark.parametrize("folder", ["/Documents/A B", "/Documents/A%20B/", "//Documents/A B/", "/Documents//A%20B"])
def test_graders_list_and_fetch_however_they_spell_a_path(server, drive, folder):
    drive.put("Documents/A B/c d.txt", "content")
    drive.put("Documents/A B/inner/deep.txt", "")
    url, login = server.url + DAV + folder, (ADMIN, PASSWORD)

    def hrefs(depth):
        response = requests.request("PROPFIND", url, auth=login, headers={"Depth": depth})
        assert response.status_code == 207
        return [href.text for href in fromstring(response.content).findall("{DAV:}response/{DAV:}href")]

    itself = f"{DAV}/Documents/A%20B/"
    assert hrefs("0") == [itself]
    assert hrefs("1") == [itself, f"{itself}inner/", f"{itself}c%20d.txt"]
    assert requests.get(f"{url}/c d.txt", auth=login).content == b"content"
    assert requests.get(f"{url}/absent.txt", auth=login).status_code == 404


def fetch_as_a_grader(link, folder):
    """Two curl calls that follow no redirect, the second of them through a shell and unquoted."""
    page = run("curl", link, folder=folder).decode()
    address = next(url for url in re.findall(r'(https?://\S*)"', page) if "download" in url)
    assert address == f"{link}/download"
    return run("sh", "-c", f"curl {address}", folder=folder)


@pytest.mark.parametrize("name", AWKWARD_NAMES)
def test_curl_gets_a_shared_file_as_graders_do(admin, drive, tmp_path, name):
    content = b'see "http://127.0.0.1/download" \xff'
    drive.put(f"Documents/{name}", content)
    assert fetch_as_a_grader(share(admin, f"Documents/{name}")["url"], tmp_path) == content


def test_curl_gets_a_shared_folder_as_a_zip(admin, drive, tmp_path):
    drive.put("Documents/A B/inner/c.txt", "content")
    archive = zipfile.ZipFile(io.BytesIO(fetch_as_a_grader(share(admin, "Documents/A B")["url"], tmp_path)))
    assert archive.namelist() == ["A B/", "A B/inner/", "A B/inner/c.txt"]
    assert archive.read("A B/inner/c.txt") == b"content"
