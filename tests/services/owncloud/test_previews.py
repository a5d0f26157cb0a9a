"""Previews of files that are large, broken or made to do harm."""

import io
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from tac_plugin.services.owncloud import previews
from tac_plugin.services.owncloud.rules import MIB

from . import documents
from .addresses import DAV, FILES, link_path

CUT, REFUSED = "only part of the file", "cannot be previewed"


@pytest.fixture
def preview(drive, admin):
    def page_of(name, content):
        drive.put(name, content)
        return admin.get(FILES, params={"dir": name}, follow_redirects=True).raise_for_status().text

    return page_of


def repacked(document, change):
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(document)) as source, zipfile.ZipFile(result, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            target.writestr(name, change(source.read(name)))
    return result.getvalue()


@pytest.mark.parametrize("suffix", documents.WRITERS)
def test_a_documents_text_is_shown_as_text(preview, suffix):
    assert "Budget &lt;b&gt;for&lt;/b&gt; Köln" in preview(
        f"a{suffix}", documents.WRITERS[suffix]("Budget <b>for</b> Köln")
    )


@pytest.mark.parametrize("name", ["a.xlsx", "a.pdf", "a.odt"])
def test_a_damaged_document_says_so(preview, name):
    assert REFUSED in preview(name, b"PK\3\4 not a document")


def test_a_replaced_document_gets_a_new_preview(preview):
    assert "first draft" in preview("a.csv", "first draft")
    assert "second draft" in preview("a.csv", "second draft")


@pytest.mark.parametrize(
    ("name", "make", "notice"),
    [
        ("long.txt", lambda: "x" * 20 * MIB, CUT),
        ("long.csv", lambda: "1,2\n" * MIB, CUT),
        ("wide.csv", lambda: "1," * 1000, CUT),
        ("repeated.ods", lambda: documents.open_spreadsheet("x", rows=10**9, columns=10**9), CUT),
        ("links.md", lambda: f"[a]: /{'x' * 20_000}\n\n" + "[a] " * 1000, REFUSED),
        ("large.pdf", lambda: bytes(51 * MIB), "is not shown"),
        ("binary.dat", lambda: b"\0\1", "no preview"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_page_stays_small_whatever_the_file(preview, name, make, notice):
    page = preview(name, make())
    assert len(page) < 2 * MIB
    assert notice in page


@pytest.mark.slow
def test_a_document_that_unpacks_beyond_the_memory_cap_is_refused(preview):
    swollen = repacked(documents.word("MARK"), lambda xml: xml.replace(b"MARK", b"<a/>" * 20_000_000))
    assert len(swollen) < MIB
    assert REFUSED in preview("a.docx", swollen)


@pytest.mark.parametrize("suffix", [".docx", ".xlsx", ".pptx", ".odt"])
def test_a_document_cannot_pull_in_a_file_of_the_host(preview, tmp_path, suffix):
    (tmp_path / "outside.txt").write_text("kept outside")
    declaration = f'?><!DOCTYPE a [<!ENTITY outside SYSTEM "{(tmp_path / "outside.txt").as_uri()}">]>'.encode()

    def refer_to_it(xml):
        return xml.replace(b"?>", declaration, 1).replace(b"MARK", b"&outside;") if b"MARK" in xml else xml

    page = preview(f"a{suffix}", repacked(documents.WRITERS[suffix]("MARK"), refer_to_it))
    assert "MARK" not in page
    assert "kept outside" not in page


def test_the_server_works_on_while_a_document_is_read(drive, stranger, monkeypatch):
    began, may_end, extracted = threading.Event(), threading.Event(), previews._extracted

    def held_up(*arguments):
        began.set()
        assert may_end.wait(60)
        return extracted(*arguments)

    monkeypatch.setattr(previews, "_extracted", held_up)
    drive.put("a.csv", "still shown")
    with ThreadPoolExecutor() as pool:
        page = pool.submit(stranger.get, link_path(drive.share_link("a.csv")))
        assert began.wait(60)
        drive.delete("a.csv")
        may_end.set()
        assert "still shown" in page.result().text


@pytest.mark.parametrize(
    ("span", "status", "content"), [("2-4", 206, b"234"), ("7-", 206, b"789"), ("-2", 206, b"89"), ("10-", 416, b"")]
)
def test_a_player_can_seek(drive, admin, span, status, content):
    drive.put("a.mp4", "0123456789")
    response = admin.get(f"{DAV}/a.mp4", headers={"Range": f"bytes={span}"})
    assert (response.status_code, response.content) == (status, content)
