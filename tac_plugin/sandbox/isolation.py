"""Finding out whether this host can isolate an agent, and how it can give one a throwaway system."""

import os
import shlex
import shutil
import subprocess
from enum import StrEnum
from functools import cache
from pathlib import Path

from tac_plugin.errors import Refusal
from tac_plugin.sandbox.store import as_owner, scratch_folder, systems_folder
from tac_plugin.util.cache import cache_folder

# The outer namespace only mounts the system. Doing that ourselves works with any bubblewrap and caps the disk.
OUTER_NAMESPACE = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-ec"]

REMEDY = Path(__file__).with_name("remedy.txt")  # the Makefile prints it too, before anything is installed


class Storage(StrEnum):
    """Where a sandbox's changes to its system go."""

    MEMORY = "memory"
    DISK = "disk"
    COPY = "copy"


def mount_script(storage: Storage, system: str, scratch: str, disk_mb: int) -> str:
    """Shell that, run in the systems folder, puts a writable `system` at `scratch`/root."""
    if storage is Storage.COPY:
        return f"cp -a --reflink=auto {system} {scratch}/root; "
    in_memory = f"mount -t tmpfs -o size={disk_mb}m tmpfs {scratch}; " if storage is Storage.MEMORY else ""
    return (
        f"{in_memory}mkdir {scratch}/upper {scratch}/work {scratch}/root; mount -t overlay overlay "
        f"-o userxattr,lowerdir={system},upperdir={scratch}/upper,workdir={scratch}/work {scratch}/root; "
    )


def require_isolation() -> None:
    for program, package in ("bwrap", "bubblewrap"), ("unshare", "util-linux"):
        if not shutil.which(program):
            raise Refusal(f"The local sandbox needs Linux and `{program}`. Install it: sudo apt-get install {package}")
    if _attempt(f"cd {shlex.quote(str(systems_folder()))}", ["sh", "-ec"]).returncode:
        raise Refusal(
            f"Sandboxes run as an unprivileged user, who cannot enter {cache_folder()}. "
            "Set TAC_CACHE to a folder whose parents anyone may enter."
        )
    trial = _attempt("bwrap --unshare-all --clearenv --ro-bind / / --proc /proc --dev /dev true", OUTER_NAMESPACE)
    if trial.returncode:
        raise Refusal(f"This host cannot isolate an agent: {trial.stderr.strip()}\n{REMEDY.read_text().strip()}")


@cache
def overlay_works(storage: Storage) -> bool:
    with scratch_folder() as folder:
        scratch = str(folder.relative_to(systems_folder()))
        # Replacing a folder of the lower layer takes extended attributes, which not every file system has.
        script = (
            f"cd {shlex.quote(str(systems_folder()))}; mkdir -p {scratch}/lower/a/b {scratch}/top; "
            + mount_script(storage, f"{scratch}/lower", f"{scratch}/top", 1)
            + f"rm -r {scratch}/top/root/a; mkdir {scratch}/top/root/a"
        )
        return _attempt(script, OUTER_NAMESPACE).returncode == 0


def best_storage(*choices: Storage) -> Storage:
    """The first of `choices` that works here, else a private copy."""
    if os.environ.get("TAC_NO_OVERLAY"):
        return Storage.COPY
    return next(filter(overlay_works, choices), Storage.COPY)


def _attempt(script: str, shell: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run([*shell, script], capture_output=True, text=True, timeout=60, cwd="/", **as_owner())
