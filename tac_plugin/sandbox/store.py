"""The folders that local sandboxes are made of, and the unprivileged user who owns them."""

import fcntl
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tac_plugin.util.cache import cache_folder

# Root inside a sandbox must not be root outside. Debian assigns this id to nobody.
UNPRIVILEGED_ID = 65432


def as_owner() -> dict[str, Any]:
    """Arguments for `subprocess` that run a program as the user whom sandboxes run as."""
    options: dict[str, Any] = {"env": {"PATH": os.environ["PATH"]}, "umask": 0o022}
    if os.geteuid() == 0:
        options |= {"user": UNPRIVILEGED_ID, "group": UNPRIVILEGED_ID, "extra_groups": []}
    return options


def owned(folder: Path) -> Path:
    folder.mkdir(mode=0o700, exist_ok=True)
    if os.geteuid() == 0:
        os.chown(folder, UNPRIVILEGED_ID, UNPRIVILEGED_ID)
    return folder


def systems_folder() -> Path:
    """A system is named by its layers in this folder, topmost first and joined by colons."""
    return owned(cache_folder() / "systems")


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder beside the systems. It is locked while in use, so an unlocked one was left by a killed process."""
    parent = owned(systems_folder() / "scratch")
    remove_abandoned()
    folder = owned(Path(tempfile.mkdtemp(prefix=f"{os.getpid()}-", dir=parent)))
    with _locked(folder):
        try:
            yield folder
        finally:
            _remove(folder)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def remove_abandoned() -> None:
    for folder in (cache_folder() / "systems" / "scratch").glob("*"):
        with suppress(OSError):
            maker_lives = Path("/proc", folder.name.partition("-")[0]).exists()
            if not maker_lives or folder.stat().st_mtime < time.time() - 60:  # a new one may not be locked yet
                with _locked(folder):
                    _remove(folder)


def _remove(folder: Path) -> None:
    for copy in folder.glob("input*"):  # we made it, so if we are root the sandbox's user cannot remove it
        shutil.rmtree(copy, ignore_errors=True)
    try:
        for mount_point in folder.iterdir():
            mount_point.rmdir()
        folder.rmdir()
    except OSError:
        # An agent can leave folders that are unreadable, or too deep for `shutil.rmtree`.
        subprocess.run(["sh", "-c", 'chmod -R u+rwX "$0"; rm -rf "$0"', folder], capture_output=True, **as_owner())
