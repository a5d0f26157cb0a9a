import hashlib
import os
from pathlib import PurePosixPath

import pytest

from tac_plugin.errors import Refusal
from tac_plugin.remote.transfer import CHUNK_BYTES, IncomingFiles, listing, send_files
from tac_plugin.runs.submission import digests_in

CASE = PurePosixPath("cases/custom/task/1")


@pytest.fixture
def home(tmp_path):
    for name in "run.json", f"{CASE}/old.txt", "cases/custom/other/1/result.json":
        (path := tmp_path / "home" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("as it was")
    return tmp_path / "home"


def test_files_of_any_name_and_size_and_empty_folders_arrive_and_links_do_not(tmp_path, home):
    (work := tmp_path / "away" / CASE / "workspace").mkdir(parents=True)
    (work / "empty").mkdir()
    (work.parent / "old.txt").mkdir()
    contents = {os.fsdecode(b"caf\xe9\n"): b"", ".large": os.urandom(2 * CHUNK_BYTES + 1)}
    for name, content in contents.items():
        (work / name).write_bytes(content)
    (work / "link").symlink_to(home / "run.json")
    (work / "folder link").symlink_to(home)

    incoming, before = IncomingFiles(home), digests_in(home / "cases")
    send_files(tmp_path / "away", listing(tmp_path / "away", CASE), incoming.receive)
    assert digests_in(home / "cases") == before, "nothing counts until all has come"
    incoming.commit(CASE, removed=[f"{CASE}/old.txt".encode()])
    arrived = {path.name: path.is_dir() or path.read_bytes() for path in (home / CASE / "workspace").iterdir()}
    assert arrived == contents | {"empty": True}
    assert (home / CASE / "old.txt").is_dir()
    assert sorted(path.name for path in home.iterdir()) == ["cases", "run.json"]


@pytest.mark.parametrize("removing", [False, True])
@pytest.mark.parametrize(
    "name",
    [
        "run.json",
        "{tmp}/outside",
        f"{CASE}/../../../../../outside",
        "cases/custom/other/1/result.json",
        "blobs/../run.json",
        f"{CASE}/\0",
    ],
)
def test_a_name_outside_the_case_is_refused_and_nothing_changes(tmp_path, home, name, removing):
    incoming, before, name = IncomingFiles(home), digests_in(tmp_path), name.format(tmp=tmp_path).encode()
    incoming.receive(f"{CASE}/old.txt".encode(), b"new")
    if not removing:
        incoming.receive(name, b"new")
    with pytest.raises(Refusal, match="lies outside"):
        incoming.commit(CASE, [name] if removing else [])
    assert digests_in(tmp_path) == before


@pytest.mark.parametrize("name", [f"blobs/{hashlib.sha256(b'whole').hexdigest()}", f"{CASE}/result.json"])
def test_a_damaged_blob_or_result_is_refused(home, name):
    incoming = IncomingFiles(home)
    incoming.receive(name.encode(), b"who")
    with pytest.raises(Refusal, match="damaged"):
        incoming.commit(CASE)
    assert not (home / name).exists()
