"""Ends a grader that reaches for anything which was not saved, before it can take its absence for a miss."""

import json
import os
import posix
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from types import CodeType, FrameType
from typing import Any, NoReturn

STARTS_PROGRAM = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.fork", "os.forkpty"}
USES_SOCKET = {"socket.connect", "socket.bind", "socket.sendto"}
TAKES_PATH = {"open", "sqlite3.connect", *(f"os.{verb}" for verb in ("listdir", "scandir", "chdir", "mkdir", "rmdir"))}
TAKES_PATH |= {f"os.{verb}" for verb in ("remove", "truncate", "chmod", "chown", "utime")}
TAKES_TWO_PATHS = {"os.rename", "os.link", "os.symlink"}
UNAUDITED = ("stat", "lstat", "access", "readlink", "statvfs")
CLOCK_NAMES = {"now", "utcnow", "today", "localtime", "gmtime", "time_ns"}
# These look at the system for their own sake, never for the agent's work.
SELF_SERVING = {"platform", "distro", "mimetypes", "zoneinfo", "gettext", "linecache", "litellm"}
SELF_SERVING_FUNCTIONS = {"get_netrc_auth"}
NEVER_THE_AGENTS = {"/dev/null", "/dev/urandom", "/usr/share/zoneinfo"}


class Fence:
    def __init__(self, plan: dict[str, Any], report: str) -> None:
        self._system, self._ports, self._report = plan["system"] + "/", plan["ports"], report
        self._saved, self._unsaved = set(plan["saved"]) | NEVER_THE_AGENTS, set(plan["unsaved"])
        self._looking = threading.local()

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in TAKES_PATH:
            self._look(arguments[0], replaces=event == "open" and bool(arguments[2] & os.O_TRUNC))
            if event == "os.scandir":  # its entries tell their kind and size with no further event
                self._look_inside(arguments[0])
        elif event in TAKES_TWO_PATHS:
            self._look(arguments[0])
            self._look(arguments[1])
        elif event in STARTS_PROGRAM and not self._is_librarys_own():
            self._stop("runs a program of the agent's machine")
        elif event in ("os.kill", "os.killpg"):
            self._stop("signals a process of the agent's machine")
        elif event in USES_SOCKET:
            self._call(arguments[1])
        elif event == "exec" and self._is_graders(arguments[0]) and CLOCK_NAMES & set(_names_in(arguments[0])):
            self._stop("reads the clock")

    def around_status(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def watched(path: Any, *arguments: Any, **options: Any) -> Any:
            if path not in ("/", "/tmp"):
                self._look(path)
            return function(path, *arguments, **options)

        for abilities in os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks, os.supports_effective_ids:
            if function in abilities:
                abilities.add(watched)
        return staticmethod(watched)  # as with the built-in, a class that holds it does not bind it

    def around_clock(self, clock: Callable[[], float]) -> Callable[[], float]:
        def watched() -> float:
            if self._is_graders(sys._getframe(1).f_code):
                self._stop("reads the clock")
            return clock()

        return staticmethod(watched)

    def _look(self, given: Any, replaces: bool = False) -> None:
        if isinstance(given, int) or getattr(self._looking, "now", False):
            return
        name = os.fsdecode("." if given is None else given).removeprefix("file:")
        if os.path.normpath(name).startswith(self._system) or "\0" in name:
            return
        self._looking.now = True
        try:
            path = PurePosixPath(os.path.realpath(name))
        finally:
            self._looking.now = False
        if replaces and str(path.parent) == "/tmp":
            self._saved.add(str(path))
        lineage = {str(each) for each in (path, *path.parents)}
        if (lineage & self._unsaved or not lineage & self._saved) and not self._is_librarys_own():
            self._stop(f"looks at {path}")

    def _look_inside(self, given: Any) -> None:
        if not isinstance(given, int):
            folder = os.fsdecode(given or ".")
            for name in os.listdir(folder):  # noqa: PTH208, since a Path would call scandir again
                self._look(f"{folder}/{name}")

    def _call(self, address: Any) -> None:
        host, port = address[:2] if isinstance(address, tuple) else (address, None)
        if not (host in ("127.0.0.1", "the-agent-company.com") and port in self._ports) and not self._is_importing():
            self._stop(f"calls {host}{f':{port}' if port else ''}, such as a server left running")

    def _is_graders(self, code: object) -> bool:
        return isinstance(code, CodeType) and code.co_filename.startswith("/utils/")

    def _library_frames(self) -> Iterator[FrameType]:
        """From here outwards, up to the first that is not the system's."""
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code.co_filename.startswith((self._system, "<")):
            if frame.f_code.co_filename.startswith(self._system):
                yield frame
            frame = frame.f_back

    def _is_importing(self) -> bool:
        return any(frame.f_code.co_name == "<module>" for frame in self._library_frames())

    def _is_librarys_own(self) -> bool:
        return self._is_importing() or any(
            frame.f_globals.get("__name__", "").partition(".")[0] in SELF_SERVING
            or frame.f_code.co_name in SELF_SERVING_FUNCTIONS
            for frame in self._library_frames()
        )

    def _stop(self, deed: str) -> NoReturn:
        """An exception would be swallowed."""
        try:
            Path(self._report).write_text(deed, errors="replace")
        finally:
            os._exit(1)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def put_up(plan: str, report: str) -> None:
    fence = Fence(json.loads(Path(plan).read_bytes()), report)
    os.environ["TMPDIR"] = str(Path(report).parent)
    for name in UNAUDITED:
        watched = fence.around_status(getattr(posix, name))
        for module in os, posix:  # imports use the second
            setattr(module, name, watched)
    time.time = fence.around_clock(time.time)
    sys.addaudithook(fence.hear)
