"""Downloading the data that a service is restored from, once for each cache."""

import hashlib
from pathlib import Path

import httpx

from tac_plugin.errors import ServiceOutage
from tac_plugin.util.cache import cache_folder, cache_lock
from tac_plugin.util.files import write_atomically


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
