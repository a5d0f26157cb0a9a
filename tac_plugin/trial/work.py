"""What the agent handed in: a copy of its workspace, frozen at submission."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from tac_plugin.documents.document import Document
from tac_plugin.documents.table import Table
from tac_plugin.errors import BadDeliverable, MalformedCase, SandboxOutage
from tac_plugin.sandbox.handle import FILE_LIMIT, Sandbox
from tac_plugin.sandbox.spec import WORKSPACE
from tac_plugin.services.owncloud.client import OwnCloud

TOTAL_LIMIT = 500 << 20
COUNT_LIMIT = 10_000


def save_workspace(
    sandbox: Sandbox, folder: Path, root: str = WORKSPACE, only: Sequence[str] = (), file_limit: int = FILE_LIMIT
) -> dict[str, str]:
    """Copy the regular files under `root` into `folder`. Returns those left out, each with its reason."""
    content, listing = sandbox.get_folder(
        root, only=only, file_limit=file_limit, total_limit=TOTAL_LIMIT, count_limit=COUNT_LIMIT
    )
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    start = 0
    for name, size in listing["files"]:
        if not (path := (folder / name).resolve()).is_relative_to(folder.resolve()):
            raise SandboxOutage(f"the sandbox listed {name!r}, which is outside its workspace")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(memoryview(content)[start : start + size])
        start += size
    left_out: dict[str, str] = listing["left_out"]
    return left_out if listing["complete"] else left_out | {"*": f"past the workspace's limit of {COUNT_LIMIT} files"}


@dataclass(frozen=True)
class Work:
    """What `agent.run` returns. Its readers raise `BadDeliverable` for all that the agent controls."""

    folder: Path
    recalculate: Callable[[str, bytes], bytes] | None = None
    left_out: Mapping[str, str] = field(default_factory=dict)
    answer: str = ""
    """The text that came with the submission."""
    stop_reason: str = "submitted"
    _opened: dict[tuple[str, bytes], Document] = field(default_factory=dict, repr=False)

    def __repr__(self) -> str:
        return "work"

    def exists(self, path: str) -> bool:
        return self._relative(path) in self.files()

    def files(self) -> list[str]:
        return sorted(str(path.relative_to(self.folder)) for path in self.folder.rglob("*") if path.is_file())

    def file(self, path: str) -> Document:
        """A file of the workspace, with every reader of `Document`."""
        name = self._relative(path)
        try:
            return self.document(name, (self.folder / name).read_bytes())
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
            reason = self.left_out.get(name) or ("missing, or " + self.left_out["*"] if "*" in self.left_out else None)
            raise BadDeliverable(f"{WORKSPACE}/{name} is {reason or 'missing'}") from None

    def on_drive(self, owncloud: OwnCloud, path: str) -> Document:
        return self.document(path, owncloud.get(path))

    def document(self, name: str, content: bytes) -> Document:
        """Readers for bytes that came another way, such as a chat attachment."""
        return self._opened.setdefault((name, content), Document(name, content, self.recalculate))

    def text(self, path: str) -> str:
        return self.file(path).text()

    def table(self, path: str, sheet: str | None = None, *, columns: Sequence[str] = ()) -> Table:
        return self.file(path).table(sheet, columns=columns)

    def json(self, path: str) -> Any:
        return self.file(path).json()

    def _relative(self, path: str) -> str:
        absolute = PurePosixPath(WORKSPACE, path)
        if ".." in absolute.parts or not absolute.is_relative_to(WORKSPACE):
            raise MalformedCase(f"`work` holds {WORKSPACE} only; read {path} with the `sandbox` fixture")
        return str(absolute.relative_to(WORKSPACE))
