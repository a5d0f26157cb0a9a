"""Rendering each deliverable once, saving the result, and cutting it to fit a request."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from tac_plugin.errors import Outage, SandboxOutage
from tac_plugin.sandbox.handle import Sandbox
from tac_plugin.suites.briefcase.pairwise.records import Shown
from tac_plugin.suites.briefcase.rendering import RenderedFile, render_file
from tac_plugin.util.files import write_atomically


@dataclass(frozen=True)
class SizeLimit:
    """For each side of a match."""

    characters: int
    pictures: int


# Tried in turn while the judge finds a request too long. Some providers take at most 100 pictures in one.
SIZE_LIMITS = (SizeLimit(400_000, 40), SizeLimit(160_000, 24), SizeLimit(60_000, 12), SizeLimit(20_000, 6))


@dataclass(frozen=True)
class ShownFile:
    rendered: RenderedFile
    shown: Shown

    def within(self, characters: int, pictures: int) -> "ShownFile":
        rendered, count = self.rendered.shortened(characters), len(self.rendered.pictures)
        kept, notes = list(range(count)), rendered.notes
        if count > pictures:
            kept = [step * (count - 1) // max(pictures - 1, 1) for step in range(pictures)]
            notes += (f"The pictures were cut from {count} to {pictures}, evenly spread.",)
        return ShownFile(
            replace(rendered, pictures=tuple(rendered.pictures[index] for index in kept), notes=notes),
            self.shown.model_copy(update={"pictures": [self.shown.pictures[i] for i in kept], "notes": list(notes)}),
        )


def fitted(files: list[ShownFile], limit: SizeLimit) -> list[ShownFile]:
    illustrated = sum(bool(file.rendered.pictures) for file in files)
    return [
        file.within(limit.characters // len(files), max(limit.pictures // max(illustrated, 1), 1)) for file in files
    ]


class Converter:
    def __init__(self, start_sandbox: Callable[[], Sandbox], out: Path, *, pictures: bool) -> None:
        self._start_sandbox = start_sandbox
        self._out = out
        self._pictures = pictures
        self._done: dict[str, ShownFile | Outage] = {}

    def convert(self, path: Path) -> ShownFile:
        """Raises the outage that the file's conversion met."""
        content = path.read_bytes()
        place = f"exhibits/{path.name}/{hashlib.sha256(content).hexdigest()[:32]}"
        if place not in self._done:
            try:
                # A sandbox for each file, so that one side's file cannot change how another's is shown.
                with self._start_sandbox() as sandbox:
                    self._done[place] = self._keep(
                        render_file(sandbox, path.name, content, pictures=self._pictures), place
                    )
            except Outage as outage:
                self._done[place] = SandboxOutage(f"{path}: {outage}")
        if isinstance(found := self._done[place], Outage):
            raise found
        return found

    def _keep(self, rendered: RenderedFile, place: str) -> ShownFile:
        pictures = {f"{place}/{number:02}.jpg": picture.jpeg for number, picture in enumerate(rendered.pictures, 1)}
        shown = Shown(name=rendered.name, text=f"{place}/text.txt", pictures=list(pictures), notes=list(rendered.notes))
        write_atomically(self._out / shown.text, rendered.text)
        for path, jpeg in pictures.items():
            write_atomically(self._out / path, jpeg)
        return ShownFile(rendered, shown)
