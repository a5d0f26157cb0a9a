"""A project's bare repository on disk.

The state holds the refs and the object files. The folder is a copy for git to work in, written when first needed.
"""

import hashlib
import io
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tac_plugin.services.gitlab.model import rules
from tac_plugin.services.gitlab.model.git import run_git
from tac_plugin.services.gitlab.model.objects import StoredObject
from tac_plugin.services.gitlab.model.records import Project, digest
from tac_plugin.services.gitlab.model.rules import TooLarge

CONFIG = """\
[core]
bare = true
repositoryformatversion = 0
fsync = none
quotePath = false
[pack]
threads = 1
writeReverseIndex = false
[uploadpack]
allowFilter = true
allowAnySHA1InWant = true
"""
# Graders read archives, so a committed .gitattributes must not hide or rewrite what is in them.
ATTRIBUTES = "* -export-ignore -export-subst -text -eol -ident !working-tree-encoding\n"


def keep_blob(blobs: dict[str, bytes], content: bytes) -> str:
    """Stores the content and returns its digest."""
    key = digest(content)
    if key not in blobs and sum(map(len, blobs.values())) + len(content) > rules.MAX_STORAGE:
        raise TooLarge("The storage of all repositories", rules.MAX_STORAGE)
    blobs[key] = content
    return key


class Storage:
    def __init__(self, folder: Path, project: Project, blobs: dict[str, bytes]) -> None:
        self._folder = folder
        self._project = project
        self._blobs = blobs
        self._on_disk = False
        self._written: dict[str, str] = {}

    def git(self, *arguments: str | bytes, **options: Any) -> bytes:
        if not self._on_disk:
            for name in ("refs", "info", "objects/pack"):
                (self._folder / name).mkdir(parents=True, exist_ok=True)
            (self._folder / "config").write_text(CONFIG)
            (self._folder / "info/attributes").write_text(ATTRIBUTES)
            for name, key in self._project.object_files.items():
                self._write_file(name, self._blobs[key])
            self._on_disk = True
        self._write_refs()
        return run_git(self._folder, *arguments, **options)

    def upload_pack(self, request: bytes | None, protocol: str) -> bytes:
        """git's answer to one step of a fetch. Without a request, that is its opening list."""
        opening = ["--advertise-refs"] if request is None else []
        arguments = ["upload-pack", "--stateless-rpc", *opening, "."]
        return self.git(*arguments, stdin=request or b"", protocol=protocol, limit=rules.MAX_DOWNLOAD)

    def read(self, names: Iterable[str]) -> list[StoredObject | None]:
        """Each name is a SHA, perhaps cut short or with a suffix such as `^{commit}`."""
        wanted = list(names)
        if not wanted:
            return []
        request = "".join(f"{name}\n" for name in wanted).encode()
        output = io.BytesIO(self.git("cat-file", "--batch", stdin=request, limit=rules.MAX_DOWNLOAD))
        found: list[StoredObject | None] = []
        for _ in wanted:
            match output.readline().decode().split():
                case [sha, kind, size]:
                    found.append(StoredObject(sha, kind, output.read(int(size) + 1)[:-1]))
                case _:
                    found.append(None)
        return found

    def write(self, kind: str, content: bytes, unless_in: frozenset[str] = frozenset()) -> str:
        """Store one object and return its SHA."""
        stored = b"%s %d\0%s" % (kind.encode(), len(content), content)
        sha = hashlib.sha1(stored, usedforsecurity=False).hexdigest()
        name = f"{sha[:2]}/{sha[2:]}"
        if sha not in unless_in and name not in self._project.object_files:
            packed = zlib.compress(stored)
            self._project.object_files[name] = keep_blob(self._blobs, packed)
            if self._on_disk:
                self._write_file(name, packed)
        return sha

    @contextmanager
    def quarantine(self, pack: bytes) -> Iterator[None]:
        """Check a pushed pack and make it readable. It is dropped afterwards unless `keep_new_files` was called.

        `--strict` also demands every object that the pack points at, so whatever is stored is complete.
        """
        try:
            if pack and pack[8:12] != bytes(4):
                self.git("index-pack", "--stdin", "--fix-thin", "--strict", stdin=pack)
            yield
        finally:
            for path in self._folder.glob("objects/pack/*"):
                if f"pack/{path.name}" not in self._project.object_files:
                    path.unlink()

    def keep_new_files(self) -> None:
        """Take into the state what git wrote."""
        files = {f"{path.parent.name}/{path.name}": path for path in sorted(self._folder.glob("objects/*/*"))}
        new = {name: path for name, path in files.items() if name not in self._project.object_files}
        self._project.object_files |= {name: keep_blob(self._blobs, path.read_bytes()) for name, path in new.items()}

    def remove(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        self._on_disk, self._written = False, {}

    def _write_file(self, name: str, content: bytes) -> None:
        path = self._folder / "objects" / name
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)

    def _write_refs(self) -> None:
        requests = self._project.merge_requests
        refs = self._project.git_refs() | {
            f"refs/merge-requests/{iid}/head": requests[iid].head_sha for iid in requests
        }
        listing = "".join(f"{sha} {name}\n" for name, sha in refs.items())
        for name, text in (("packed-refs", listing), ("HEAD", f"ref: refs/heads/{self._project.default_branch}\n")):
            if self._written.get(name) != text:
                (self._folder / name).write_bytes(text.encode())
                self._written[name] = text
