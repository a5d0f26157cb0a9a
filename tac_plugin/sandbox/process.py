"""The host's process that carries a guest's channel: bubblewrap, or the Docker client."""

import os
import signal
import subprocess
from contextlib import suppress
from typing import IO


def stop(process: subprocess.Popen[bytes], patience: float = 10) -> None:
    """The guest leaves when its input ends, and takes every process of the sandbox with it."""
    assert process.stdin and process.stdout
    with suppress(OSError):
        process.stdin.raw.close()  # type: ignore[attr-defined]  # closing the buffer could block on a flush
    try:
        process.wait(patience)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    process.stdout.close()


def describe_exit(process: subprocess.Popen[bytes], stderr: IO[bytes], patience: float = 1) -> str:
    with suppress(subprocess.TimeoutExpired):
        process.wait(patience)
    said = "" if stderr.closed else os.pread(stderr.fileno(), 2000, 0).decode(errors="replace").strip()
    return f"exit status {process.returncode}" + (f", {said}" if said else "")
