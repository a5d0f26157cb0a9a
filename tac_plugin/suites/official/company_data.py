"""The company that official tasks expect: the chat directory, the files in ownCloud, and their own projects."""

import hashlib
import os
import runpy
from contextlib import closing
from functools import cache
from pathlib import Path

import httpx

from tac_plugin.errors import MalformedCase, Refusal, ServiceOutage
from tac_plugin.services.base import Snapshot
from tac_plugin.services.owncloud.client import OwnCloud
from tac_plugin.stacks.hosting import HostedService, socket_path
from tac_plugin.util.cache import cache_folder, cache_lock
from tac_plugin.util.files import write_atomically

DUMP_URL = (
    "https://github.com/TheAgentCompany/the-agent-company-backup-data/releases/download/rocketchat-20241123/db.dump"
)
DUMP_SHA256 = "d3826434819eb1630c0547770ba94232d846799aa8d8469d0448f18570eb1e59"
ARRANGED_BY_SCRIPT = ("gitlab", "plane")


@cache
def chat_snapshot(data: Path | None) -> Snapshot:
    from tac_plugin.services.rocketchat.dump import snapshot_from_dump

    if data and (data / "db.dump").exists():
        path = data / "db.dump"
    else:
        path = download(os.environ.get("TAC_CHAT_DUMP_URL") or DUMP_URL, DUMP_SHA256)
    try:
        return snapshot_from_dump(path.read_bytes())
    except Refusal as refusal:
        raise ServiceOutage(f"{path}: {refusal}") from None


def download(url: str, sha256: str | None, name: str = "db.dump") -> Path:
    path = cache_folder() / "downloads" / (sha256 or hashlib.sha256(url.encode()).hexdigest())
    remedy = f"Put {name} in a folder and give that as --tac-source-data."
    with cache_lock(path.name):
        if not path.exists():
            try:
                content = httpx.get(url, follow_redirects=True, timeout=60).raise_for_status().content
            except httpx.HTTPError as error:
                raise ServiceOutage(f"{name} could not be downloaded ({error}). {remedy}") from None
            if sha256 and hashlib.sha256(content).hexdigest() != sha256:
                raise ServiceOutage(f"the downloaded {name} does not have the SHA-256 {sha256}. {remedy}")
            write_atomically(path, content)
    return path


@cache
def drive_snapshot(data: Path | None, private_folder: Path) -> Snapshot:
    with closing(HostedService("owncloud", socket_path(private_folder))) as hosted:
        drive = hosted.client
        assert isinstance(drive, OwnCloud)
        drive.mkdir("Documents")
        if data:
            for path in sorted((data / "files").rglob("*")):
                name = str(path.relative_to(data / "files"))
                drive.mkdir(name) if path.is_dir() else drive.put(name, path.read_bytes())
        return hosted.service.snapshot()


def arranging_script(data: Path | None, task: str) -> Path | None:
    """One for each task, so that no task runs without the projects that its grader looks for."""
    return script if data and (script := data / "arrange" / f"{task}.py").is_file() else None


def arranged_snapshot(script: Path, name: str, private_folder: Path) -> Snapshot:
    if not (arrange := runpy.run_path(str(script)).get(f"arrange_{name}")):
        raise MalformedCase(f"{script} has no function arrange_{name}(client), and the task uses {name}")
    with closing(HostedService(name, socket_path(private_folder))) as hosted:
        arrange(hosted.client)
        return hosted.service.snapshot()
