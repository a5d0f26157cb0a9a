"""The files of one case. Evidence is read and linked through this list alone, so no path in it can lead elsewhere."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tac_plugin.reporting.page.blocks import Json, text
from tac_plugin.reporting.page.rendering import url

# Not SVG, which runs its scripts once it is opened in a tab.
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp")


@dataclass(frozen=True)
class CaseFiles:
    run_folder: Path
    relative_path: str
    """Its path in the run's folder."""
    files: dict[str, tuple[int, int]]
    """The size and time of each regular file, by its path from here. Links are left out."""

    @classmethod
    def of(cls, run_folder: Path, relative_path: str) -> "CaseFiles":
        files, top = {}, run_folder / relative_path
        inside = top.resolve().is_relative_to(run_folder.resolve()) and not Path(relative_path).is_absolute()
        waiting = [""] if inside else []
        while waiting:
            folder = waiting.pop()
            with suppress(OSError), os.scandir(top / folder) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(f"{folder}{entry.name}/")
                    elif entry.is_file(follow_symlinks=False):
                        status = entry.stat()
                        files[folder + entry.name] = status.st_size, status.st_mtime_ns
        return cls(run_folder, relative_path, dict(sorted(files.items())))

    def under(self, folder: str) -> "CaseFiles":
        prefix = f"{folder}/"
        files = {name.removeprefix(prefix): facts for name, facts in self.files.items() if name.startswith(prefix)}
        return CaseFiles(self.run_folder, f"{self.relative_path}/{folder}", files)

    def folders(self) -> list[str]:
        """Numbered names come in the order of their numbers."""
        names = {name.partition("/")[0] for name in self.files if "/" in name}
        return sorted(names, key=lambda name: (name.rstrip("0123456789"), len(name), name))

    def read(self, name: str, limit: int = -1) -> bytes:
        with self._path(name).open("rb") as file:
            return file.read(limit)

    def lines(self, name: str) -> Iterator[Json]:
        with self._path(name).open("rb") as file:
            yield from map(json.loads, file)

    def url(self, name: str) -> str:
        return url(f"{self.relative_path}/{name}")

    def picture(self, name: str, label: str = "") -> Json | None:
        if name not in self.files or not name.lower().endswith(PICTURES):
            return text(f"The picture {name} is not among this case's files.", "fault")
        return {"picture": self.url(name), "label": label}

    def _path(self, name: str) -> Path:
        if name not in self.files:
            raise FileNotFoundError(name)
        return self.run_folder / self.relative_path / name
