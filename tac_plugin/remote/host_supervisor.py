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
    """For the rest of this process's life. Returns the keeper's process id."""
    lock(folder)
    with FileLock(folder / "keeper.lock"):
        if not (mark := folder / "keeper.pid").exists():
            command = [sys.executable, "-P", "-m", __name__, str(folder)]
            silent = subprocess.DEVNULL  # or ssh would wait for it
            keeper = subprocess.Popen(command, stdin=silent, stdout=silent, stderr=silent, start_new_session=True)
            mark.write_text(str(keeper.pid))
            keeper.returncode = 0  # it is meant to outlive us, so Python is not to warn of that
        return int(mark.read_text())


def note_containers(folder: Path) -> None:
    """This process may start some that do not end with it."""
    (folder / f"containers-{os.getpid()}").write_text(owner())


def _keep(folder: Path) -> None:
    fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_EX)
    launcher.stop(launcher.GatewayFiles(folder))
    for note in folder.glob("containers-*"):
        from tac_plugin.stacks.compose.removal import remove_labelled

        with suppress(EngineOutage, OSError):  # `tac-eval clean` can try again
            remove_labelled(f"{OWNER_LABEL}={note.read_text()}")
    remove_leftovers()
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _keep(Path(sys.argv[1]))
