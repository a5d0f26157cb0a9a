"""Deliverables, converted once each and kept, and cut to the room that a request has."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from tac_plugin.errors import Outage, SandboxOutage
from tac_plugin.sandbox.handle import Sandbox
from tac_plugin.suites.briefcase.exhibits import Exhibit, examine
from tac_plugin.suites.briefcase.pairwise.records import Shown
from tac_plugin.util.files import write_atomically


@dataclass(frozen=True)
class Room:
    """For each side of a match."""

    characters: int
    pictures: int


# Tried in turn while the judge finds a request too long. Some providers take at most 100 pictures in one.
ROOMS = (Room(400_000, 40), Room(160_000, 24), Room(60_000, 12), Room(20_000, 6))


@dataclass(frozen=True)
class Evidence:
    exhibit: Exhibit
    shown: Shown

    def within(self, characters: int, pictures: int) -> "Evidence":
        exhibit, count = self.exhibit.shortened(characters), len(self.exhibit.pictures)
        kept, notes = list(range(count)), exhibit.notes
        if count > pictures:
            kept = [step * (count - 1) // max(pictures - 1, 1) for step in range(pictures)]
            notes += (f"The pictures were cut from {count} to {pictures}, evenly spread.",)
        return Evidence(
            replace(exhibit, pictures=tuple(exhibit.pictures[index] for index in kept), notes=notes),
            self.shown.model_copy(update={"pictures": [self.shown.pictures[i] for i in kept], "notes": list(notes)}),
        )


def fitted(files: list[Evidence], room: Room) -> list[Evidence]:
    illustrated = sum(bool(file.exhibit.pictures) for file in files)
    return [file.within(room.characters // len(files), max(room.pictures // max(illustrated, 1), 1)) for file in files]


class Converter:
    def __init__(self, start_sandbox: Callable[[], Sandbox], out: Path, *, pictures: bool) -> None:
        self._start_sandbox = start_sandbox
        self._out = out
        self._pictures = pictures
        self._done: dict[str, Evidence | Outage] = {}

    def evidence(self, path: Path) -> Evidence:
        """Raises the outage that the file's conversion met."""
        content = path.read_bytes()
        place = f"exhibits/{path.name}/{hashlib.sha256(content).hexdigest()[:32]}"
        if place not in self._done:
            try:
                # A sandbox for each file, so that one side's cannot touch how another's is shown.
                with self._start_sandbox() as sandbox:
                    self._done[place] = self._keep(examine(sandbox, path.name, content, pictures=self._pictures), place)
            except Outage as outage:
                self._done[place] = SandboxOutage(f"{path}: {outage}")
        if isinstance(found := self._done[place], Outage):
            raise found
        return found

    def _keep(self, exhibit: Exhibit, place: str) -> Evidence:
        pictures = {f"{place}/{number:02}.jpg": picture.jpeg for number, picture in enumerate(exhibit.pictures, 1)}
        shown = Shown(name=exhibit.name, text=f"{place}/text.txt", pictures=list(pictures), notes=list(exhibit.notes))
        write_atomically(self._out / shown.text, exhibit.text)
        for path, jpeg in pictures.items():
            write_atomically(self._out / path, jpeg)
        return Evidence(exhibit, shown)
