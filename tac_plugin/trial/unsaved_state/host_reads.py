"""Noticing that a case's grader reads, on the host or beyond it, what an agent may have changed."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from tac_plugin.trial.unsaved_state.case_code import LIBRARY_FOLDERS, is_case_code, is_harness, module_of, stack_from

_STARTS_PROGRAM = {"subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn", "os.fork"}
_CALLS = {"socket.connect", "socket.sendto", "socket.getaddrinfo"}
_READS = {"open", "os.stat", "os.listdir", "os.scandir", "sqlite3.connect"}
_WATCHED = {*_STARTS_PROGRAM, *_CALLS, *_READS, "os.mkdir"}
_READ_OWN_FILES = ("importlib", "linecache", "mimetypes", "zoneinfo", "_pytest")

_watching: list["HostReads"] = []


class HostReads:
    """A file is safe if it is under `saved`, was last changed before `run_began`, or is the grader's own making."""

    def __init__(self, saved: Path, run_began: float) -> None:
        self.first: str | None = None
        """What the grader did, as the end of a sentence."""
        self._safe = {saved.absolute(), Path("/dev"), *map(Path, LIBRARY_FOLDERS)}
        self._run_began = run_began

    @contextmanager
    def watching(self) -> Iterator[None]:
        _install_hook()
        real_stat = os.stat

        def audited_stat(path: Any, *arguments: Any, **options: Any) -> os.stat_result:
            sys.audit("os.stat", path)  # Python has no event of its own for `exists` and the like
            return real_stat(path, *arguments, **options)

        _watching.append(self)
        os.stat = audited_stat
        try:
            yield
        finally:
            os.stat = real_stat
            _watching.remove(self)

    def record(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _STARTS_PROGRAM:
            self.first = "runs a program on the host"
        elif event in _CALLS:
            self.first = "calls a server of its own"
        elif not isinstance(arguments[0], int) and arguments[0] != ":memory:":
            path = Path(os.fsdecode(arguments[0] or ".")).absolute()
            flags = arguments[2] if event == "open" else 0
            if flags & (os.O_TRUNC | os.O_EXCL) or (event == "os.mkdir" and not os.path.lexists(path)):
                self._safe.add(path)
            elif event in _READS and not flags & os.O_WRONLY and not self._is_safe(path, event):
                self.first = f"reads {path}"

    def _is_safe(self, path: Path, event: str) -> bool:
        if self._safe & {path, *path.parents}:
            return True
        with suppress(OSError, ValueError):
            status = Path(os.path.realpath(path)).lstat()
            return status.st_ctime < self._run_began or (event == "os.stat" and stat.S_ISDIR(status.st_mode))
        return False


@cache
def _install_hook() -> None:
    """Once, since a hook cannot be removed."""
    sys.addaudithook(_audit_hook)


def _audit_hook(event: str, arguments: tuple[Any, ...]) -> None:
    if _watching and event in _WATCHED and not _watching[-1].first and _is_done_by_case():
        _watching[-1].record(event, arguments)


def _is_done_by_case() -> bool:
    """By its code, or by a library that its code has called."""
    for frame in stack_from(sys._getframe(2)):
        if is_case_code(frame.f_globals):
            return True
        module = module_of(frame)
        if frame.f_code.co_name != "audited_stat" and (is_harness(module) or module.startswith(_READ_OWN_FILES)):
            return False
    return False
