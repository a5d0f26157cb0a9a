"""Running the host's git, cut off from the host's settings and within limits."""

import errno
import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

from tac_plugin.errors import ServiceOutage
from tac_plugin.services.gitlab.model import rules
from tac_plugin.services.gitlab.model.rules import TooLarge, Unprocessable

ENVIRONMENT = {
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    # A small pack can claim to hold an object of any size.
    "GIT_ALLOC_LIMIT": str(rules.MAX_DOWNLOAD),
    "LC_ALL": "C.UTF-8",
    "TZ": "UTC",
}
MAX_ERROR_TEXT = 2000
NEEDS_GIT = "The embedded GitLab needs git 2.39 or later on the host"


class GitFailed(Unprocessable):
    """git could not work with what a user sent or stored."""


@cache
def require_recent_git() -> str:
    """Returns its version. An older one fails at merges, which would look like a refusal."""
    try:
        version = subprocess.run(["git", "version"], env=_environment(), capture_output=True, text=True).stdout.strip()
    except FileNotFoundError:
        raise ServiceOutage(f"{NEEDS_GIT}, and there is none on the PATH. Install the package git.") from None
    if [int(part) for part in re.findall(r"\d+", version)[:2]] < [2, 39]:
        raise ServiceOutage(f"{NEEDS_GIT}, not {version}. Install a newer one.")
    return version


def _environment() -> dict[str, str]:
    return ENVIRONMENT | {"PATH": os.environ.get("PATH", os.defpath)}


def run_git(
    folder: Path,
    *arguments: str | bytes,
    stdin: bytes = b"",
    limit: int = rules.MAX_LISTING,
    may_find_nothing: bool = False,
    protocol: str = "",
) -> bytes:
    """Returns the output. A user's text belongs in `stdin`, after `--`, or in the value of an option."""
    require_recent_git()
    environment = _environment() | {"GIT_DIR": ".", "GIT_PROTOCOL": protocol}
    if any(b"\0" in os.fsencode(argument) for argument in arguments):
        raise GitFailed("A name cannot contain a NUL character")
    with tempfile.TemporaryFile(dir=folder) as source, tempfile.TemporaryFile(dir=folder) as stderr:
        source.write(stdin)
        source.seek(0)
        with subprocess.Popen(
            ["git", *arguments],
            cwd=folder,
            env=environment,
            stdin=source,
            stdout=subprocess.PIPE,
            stderr=stderr,
            start_new_session=True,
        ) as process:
            output = _read(process, limit)
        if process.returncode == 0 or (process.returncode == 1 and may_find_nothing):
            return output
        stderr.seek(0)
        error_text = stderr.read(MAX_ERROR_TEXT).decode(errors="replace").strip()
    # A full disk is an outage, which must not pass for a refusal. The text alone could come from a user.
    if os.strerror(errno.ENOSPC) in error_text and shutil.disk_usage(folder).free < rules.MAX_PUSH:
        raise OSError(errno.ENOSPC, error_text)
    raise GitFailed(error_text.replace(str(folder), "") or "git failed")


def _read(process: subprocess.Popen[bytes], limit: int) -> bytes:
    overdue = threading.Event()

    def stop() -> None:
        overdue.set()
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)

    timer = threading.Timer(rules.MAX_GIT_SECONDS, stop)
    timer.daemon = True
    timer.start()
    try:
        assert process.stdout
        output = process.stdout.read(limit + 1)
        if len(output) > limit:
            stop()
            raise TooLarge("What git answers to one request", limit)
        process.wait()
    finally:
        timer.cancel()
    if overdue.is_set():
        raise GitFailed(f"git was stopped after {rules.MAX_GIT_SECONDS} seconds")
    return output
