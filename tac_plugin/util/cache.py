"""Where built systems and downloads are kept between runs."""

import os
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock


def cache_folder() -> Path:
    if chosen := os.environ.get("TAC_CACHE"):
        folder = Path(chosen).absolute()
    elif os.geteuid() == 0:
        folder = Path("/var/cache/pytest-tac")  # root's sandboxes run under another id, which cannot enter /root
    else:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "pytest-tac")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def once(mark: Path, work: Callable[[], object]) -> None:
    """Of all processes, one does `work` while the others wait. If it raises, the next one tries."""
    with FileLock(mark.with_suffix(".lock")):
        if not mark.exists():
            work()
            mark.touch()


def cache_lock(name: str) -> FileLock:
    """Held while one process makes the entry `name`, so that the others wait and then find it."""
    return FileLock(cache_folder() / "locks" / name)
