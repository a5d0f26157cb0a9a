"""The package indexes that the host's pip and apt are set to use."""

import ast
import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from tac_plugin.errors import NetworkOutage

BUILT_SOURCES = "/etc/apt/built-from.list"
"""In a system built on a host with no Debian mirror of its own: the sources that it came from."""

_APT_OPTIONS = ("Acquire::Check-Valid-Until", "Acquire::Check-Date", "Acquire::http::Proxy", "Acquire::https::Proxy")


@dataclass(frozen=True)
class PipIndexes:
    urls: Sequence[str]
    certificate: str | None = None
    trusted_hosts: Sequence[str] = ()
    proxy: str | None = None


@dataclass(frozen=True)
class AptMirrors:
    mirrors: Mapping[str, str] = field(default_factory=dict)
    """By the suffix of the suite: "", "-updates" or "-security"."""
    options: Mapping[str, str] = field(default_factory=dict)


@cache
def host_pip() -> PipIndexes:
    listed = dict(line.split("=", 1) for line in _ask_pip("config", "list").splitlines() if "=" in line)

    def setting(name: str) -> str:
        keys = (f"{section}.{name}" for section in (":env:", "install", "global"))
        return next((str(ast.literal_eval(listed[key])) for key in keys if key in listed), "")

    urls = [setting("index-url") or _default_index(), *setting("extra-index-url").split()]
    return PipIndexes(
        [url.rstrip("/") + "/" for url in urls if url.startswith(("http://", "https://"))],
        setting("cert") or None,
        setting("trusted-host").split(),
        setting("proxy") or None,
    )


@cache
def index_addresses() -> set[tuple[str | None, int]]:
    """With the public index, which tools such as Poetry ask whatever pip is set to."""
    urls = map(urlsplit, (_default_index(), *host_pip().urls))
    return {(url.hostname, url.port or (443 if url.scheme == "https" else 80)) for url in urls}


def _default_index() -> str:
    if found := re.search(r"--index-url.*?\(default:? (\S+?)\)", _ask_pip("install", "--help"), re.DOTALL):
        return found[1]
    raise NetworkOutage("pip does not say which index it uses; set PIP_INDEX_URL")


def _ask_pip(*arguments: str) -> str:
    command = [sys.executable, "-P", "-m", "pip", *arguments]
    answer = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "COLUMNS": "500"}, timeout=120)
    if answer.returncode:
        raise NetworkOutage(f"`pip {' '.join(arguments)}` failed on the host: {answer.stderr.strip()}")
    return answer.stdout


@cache
def host_apt() -> AptMirrors:
    if not shutil.which("apt-get"):
        return AptMirrors()
    settings = dict(re.findall(r'^(\S+) "(.+)";$', _ask_apt("apt-config", "dump"), re.MULTILINE))
    options = {name: settings[name] for name in _APT_OPTIONS if name in settings}
    release = platform.freedesktop_os_release()
    if release["ID"] != "debian":
        return AptMirrors(options=options)
    uris = _ask_apt("apt-get", "update", "--print-uris")
    return AptMirrors(debian_mirrors(uris, release.get("VERSION_CODENAME", "stable")), options)


def debian_mirrors(uris: str, codename: str) -> dict[str, str]:
    """Pick Debian's own archives from the output of `apt-get update --print-uris`."""
    found = re.findall(rf"^'(\S+)/dists/(?:{codename}|stable)(|-updates|-security)/main/", uris, re.MULTILINE)
    mirrors: dict[str, str] = {}
    # Vendors name their suites after Debian's too, but have no -updates suite beside them.
    for url, suffix in sorted(found, key=lambda source: ((source[0], "-updates") not in found, source[1])):
        if url.startswith("mirror+file:"):
            listing = Path(unquote(url.removeprefix("mirror+file:"))).read_text()
            url = next(iter(re.findall(r"^https?://\S+", listing, re.MULTILINE)), "")
        if url.startswith(("http://", "https://")):
            mirrors.setdefault(suffix, url.rstrip("/"))
    return mirrors if "" in mirrors else {}


def mirrors_in_sources(sources: str) -> dict[str, str]:
    """Pick the archives from a system's own sources, in either of apt's two formats."""
    found = re.findall(r"^deb (?:\[.*\] )?(https?://\S+?)/? +(\S+)", sources, re.MULTILINE)
    found += re.findall(r"^URIs: (https?://\S+?)/?\nSuites: (.+)", sources, re.MULTILINE)
    mirrors: dict[str, str] = {}
    for url, suites in found:
        for suffix in re.findall(r"(?:^| )[a-z]+(-updates|-security|)(?= |$)", suites):
            mirrors.setdefault(suffix, url)
    return mirrors


def _ask_apt(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
