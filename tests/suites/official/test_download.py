import hashlib

import pytest

from tac_plugin.errors import ServiceOutage
from tac_plugin.stacks.downloads import download
from tests.support.web import web_server

DIGEST = hashlib.sha256(b"the dump").hexdigest()


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("TAC_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def test_a_download_with_the_right_hash_is_made_once():
    with web_server(lambda request: b"the dump") as server:
        assert [download(server.url, DIGEST).read_bytes() for _ in range(2)] == [b"the dump"] * 2
    assert len(server.paths) == 1


@pytest.mark.parametrize(("reply", "cause"), [(b"another", "does not have the SHA-256"), ((404, b""), "404")])
def test_a_bad_download_is_an_outage_and_is_not_kept(tmp_path, reply, cause):
    with (
        web_server(lambda request: reply) as server,
        pytest.raises(ServiceOutage, match=f"(?s){cause}.*--tac-source-data"),
    ):
        download(server.url, DIGEST)
    assert not list(tmp_path.glob("downloads/*"))
