"""Copying a case's folder, and blobs, from one run's folder to another. Only regular files and folders travel."""

import hashlib
import os
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from tac_plugin.errors import Refusal
from tac_plugin.runs.blobs import BLOB_NAME
from tac_plugin.runs.store import load
from tac_plugin.runs.tries import SUBMISSION
from tac_plugin.schema.records import Result

CHUNK_BYTES = 1 << 20
STAGING = ".incoming-"

Name = bytes
"""A path within a run's folder, since an agent's names need not be text. A folder's ends in a slash."""
Listing = dict[Name, tuple[int, ...]]


def listing(run_folder: Path, part: PurePosixPath) -> Listing:
    """Maps each name under `part` to a stamp that changes when the file does."""
    found: Listing = {}
    for parent, _, files in os.walk(run_folder / part):
        prefix = os.fsencode(Path(parent).relative_to(run_folder)) + b"/"
        found[prefix] = ()
        for file in files:
            with suppress(FileNotFoundError):
                if stat.S_ISREG((facts := Path(parent, file).lstat()).st_mode):
                    found[prefix + os.fsencode(file)] = facts.st_ino, facts.st_size, facts.st_mtime_ns
    return found


def send_files(run_folder: Path, names: Iterable[Name], send: Callable[[Name, bytes], None]) -> set[Name]:
    """Returns the names of the files that no longer exist."""
    gone = set()
    for name in names:
        if name.endswith(b"/"):
            send(name, b"")
            continue
        try:
            file = (run_folder / os.fsdecode(name)).open("rb")
        except FileNotFoundError:
            gone.add(name)
            continue
        with file:
            send(name, file.read(CHUNK_BYTES))
            while chunk := file.read(CHUNK_BYTES):
                send(name, chunk)
    return gone


class IncomingFiles:
    """Files are staged until `commit`, so that an interrupted transfer changes nothing."""

    def __init__(self, run_folder: Path) -> None:
        self._folder = run_folder
        self._staging: Path | None = None
        self._staged: dict[Name, Path] = {}
        self._fault: OSError | None = None

    def receive(self, name: Name, chunk: bytes) -> None:
        """The sender does not wait, so a fault is kept for `commit`."""
        try:
            self._staging = self._staging or Path(tempfile.mkdtemp(prefix=STAGING, dir=self._folder))
            with self._staged.setdefault(name, self._staging / str(len(self._staged))).open("ab") as file:
                file.write(chunk)
        except OSError as fault:
            self._fault = fault

    def commit(self, within: PurePosixPath, removed: Iterable[Name] = ()) -> None:
        """Raises `Refusal`, with nothing changed, if a name lies outside `within` and is no blob's."""
        try:
            if self._fault:
                raise self._fault
            arrived = {name: self._checked(name, within) for name in self._staged}
            leaving = [_path(name, within) for name in removed]
            self._apply(arrived, leaving, within)
        finally:
            self.discard()

    def discard(self) -> None:
        if self._staging:
            shutil.rmtree(self._staging, ignore_errors=True)
        self._staging, self._staged, self._fault = None, {}, None

    def _checked(self, name: Name, within: PurePosixPath) -> PurePosixPath:
        folder, _, digest = os.fsdecode(name).partition("/")
        if folder == "blobs" and BLOB_NAME.fullmatch(digest):
            if hashlib.sha256(self._staged[name].read_bytes()).hexdigest() != digest:
                raise Refusal(f"the blob {digest} is damaged")
            return PurePosixPath(folder, digest)
        if (path := _path(name, within)) == within / "result.json":
            load(self._staged[name], Result)
        return path

    def _apply(self, arrived: dict[Name, PurePosixPath], leaving: list[PurePosixPath], case: PurePosixPath) -> None:
        """Places files in the order in which a case writes them, so that a run killed here can be resumed."""
        submission, result = case / SUBMISSION, case / "result.json"
        if submission in (*leaving, *arrived.values()):
            (self._folder / submission).unlink(missing_ok=True)
        earlier_tries = {name for name, path in arrived.items() if path.is_relative_to(case / "earlier")}
        for name in earlier_tries:
            self._place(name, arrived[name])
        for path in sorted(leaving, reverse=True):
            if (target := self._folder / path).is_dir():
                shutil.rmtree(target)
            else:
                target.unlink(missing_ok=True)
        for name in sorted(
            arrived.keys() - earlier_tries, key=lambda n: (arrived[n] == result, arrived[n] == submission)
        ):
            self._place(name, arrived[name])

    def _place(self, name: Name, path: PurePosixPath) -> None:
        target = self._folder / path
        if name.endswith(b"/"):
            target.mkdir(parents=True, exist_ok=True)
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            self._staged[name].replace(target)


def _path(name: Name, within: PurePosixPath) -> PurePosixPath:
    path = PurePosixPath(os.fsdecode(name))
    if path.is_absolute() or ".." in path.parts or b"\0" in name or not path.is_relative_to(within):
        raise Refusal(f"{str(path)!r} lies outside {within}")
    return path
