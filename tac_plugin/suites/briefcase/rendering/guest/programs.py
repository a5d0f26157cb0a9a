"""Running a converter, and telling a file that it rejects from a converter that breaks."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# What a shell reports for a program that cannot start, or that a signal such as ABRT, KILL or SEGV ended.
_BROKEN_STATUSES = range(126, 128 + 16)


class Unreadable(Exception):
    """A converter rejected the file."""


class Broken(Exception):
    """A converter is missing or crashed."""


def run(*command: str | int | Path) -> subprocess.CompletedProcess[str]:
    program = command[0]
    try:
        result = subprocess.run(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env={**os.environ, "OMP_THREAD_LIMIT": "1"},
        )
    except OSError as error:
        raise Broken(f"{program} cannot be started: {error.strerror}") from None
    last_words = " ".join(result.stderr.strip().splitlines()[-2:])[-300:]
    # FFmpeg's own statuses fall in that range too, but no shell stands between it and us.
    if result.returncode < 0 or (result.returncode in _BROKEN_STATUSES and program != "ffmpeg"):
        raise Broken(f"{program} crashed with status {result.returncode}. {last_words}")
    if "No space left on device" in result.stderr:
        raise Broken(f"{program} filled the sandbox's disk")
    if result.returncode:
        raise Unreadable(f"{program} says: {last_words or f'exit status {result.returncode}'}")
    return result


@contextmanager
def parsing() -> Iterator[None]:
    """Around a library's reading of the file, which can raise nearly anything when that is malformed."""
    try:
        yield
    except (MemoryError, ImportError, Unreadable, Broken):
        raise
    except Exception as error:
        raise Unreadable(f"{type(error).__name__}: {error}"[:300]) from None
