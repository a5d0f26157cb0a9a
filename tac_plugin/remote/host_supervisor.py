"""One process on each host owns the run's private folder and gateway there, and clears up when the last worker ends.

Each worker holds a shared lock on the folder, which the kernel frees however the worker ends.
"""

import fcntl
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from tac_plugin.errors import EngineOutage
from tac_plugin.gateway import launcher
from tac_plugin.sandbox.engine import OWNER_LABEL, owner
from tac_plugin.sandbox.leftovers import remove_leftovers
from tac_plugin.util.private_folder import lock


def join(folder: Path) -> int:
    """Locks the folder until this process ends, and starts the supervisor if need be. Returns its process id."""
    lock(folder)
    with FileLock(folder / "supervisor.lock"):
        if not (mark := folder / "supervisor.pid").exists():
            command = [sys.executable, "-P", "-m", __name__, str(folder)]
            silent = subprocess.DEVNULL  # or ssh would wait for it
            supervisor = subprocess.Popen(command, stdin=silent, stdout=silent, stderr=silent, start_new_session=True)
            mark.write_text(str(supervisor.pid))
            supervisor.returncode = 0  # it is meant to outlive us, so Python is not to warn of that
        return int(mark.read_text())


def note_containers(folder: Path) -> None:
    """Tells the supervisor to remove this process's containers, which may outlive it."""
    (folder / f"containers-{os.getpid()}").write_text(owner())


def _supervise(folder: Path) -> None:
    fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_EX)
    launcher.stop(launcher.GatewayFiles(folder))
    for note in folder.glob("containers-*"):
        from tac_plugin.stacks.compose.removal import remove_labelled

        with suppress(EngineOutage, OSError):  # `tac-eval clean` can try again
            remove_labelled(f"{OWNER_LABEL}={note.read_text()}")
    remove_leftovers()
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _supervise(Path(sys.argv[1]))
