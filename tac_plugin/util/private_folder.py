"""A run's temporary folder, and the removal of those that dead runs left.

Each process that uses a folder holds a shared lock on it, which the kernel frees however the process ends.
"""

import fcntl
import os
import shutil
import tempfile
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path

from tac_plugin.errors import Refusal

LONGEST_TEMPORARY_PATH = 50  # a socket's whole path must fit in 108 bytes
OWNER_FILE = "owner.pid"


def new_private_folder() -> Path:
    """A name only: a pytest run that holds no case makes nothing."""
    return _parent() / f"tac-{uuid.uuid4().hex[:16]}"


@cache
def hold(folder: Path, owner_pid: int) -> Path:
    """Make the folder, and keep it for as long as this process or `owner_pid` lives."""
    lock(folder)
    # The controller of workers holds no lock, and there are moments when none of them is alive.
    (folder / OWNER_FILE).write_text(str(owner_pid))
    remove_abandoned()
    return folder


def lock(folder: Path) -> None:
    """For the rest of this process's life. It tries again if the folder was just being removed."""
    while True:
        folder.mkdir(mode=0o700, exist_ok=True)
        with suppress(FileNotFoundError):
            descriptor = os.open(folder, os.O_RDONLY | os.O_NOFOLLOW)
            if os.fstat(descriptor).st_uid != os.geteuid():
                raise Refusal(f"{folder} belongs to another user.")
            fcntl.flock(descriptor, fcntl.LOCK_SH)
            if os.path.samestat(os.fstat(descriptor), folder.stat()):
                return


def remove_abandoned() -> list[Path]:
    """Returns the folders that it removed. One with no owner's file is not known to be a dead run's, and stays."""
    removed = []
    for folder in sorted(_parent().glob("tac-*")):
        with suppress(OSError, ValueError, OverflowError):
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                if os.fstat(descriptor).st_uid == os.geteuid() and has_ended(int((folder / OWNER_FILE).read_text())):
                    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder)
                    removed.append(folder)
            finally:
                os.close(descriptor)
    return removed


def has_ended(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    except PermissionError:
        pass
    with suppress(OSError):  # where nothing reaps orphans, as in some containers, a dead process keeps its id
        return Path("/proc", str(pid), "stat").read_bytes().rpartition(b") ")[2].startswith(b"Z")
    return False


def _parent() -> Path:
    parent = tempfile.gettempdir()
    return Path(parent if len(parent) <= LONGEST_TEMPORARY_PATH else "/tmp")


def socket_path(private_folder: Path) -> Path:
    return private_folder / f"{uuid.uuid4().hex[:12]}.sock"
