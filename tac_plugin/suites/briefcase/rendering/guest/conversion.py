"""What a converter fills in."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar
from uuid import uuid4

from PIL import Image

from . import limits
from .programs import Unreadable, run

LEAST_SIDE = 100

Item = TypeVar("Item")


@dataclass
class Conversion:
    wants_pictures: bool
    sections: list[str] = field(default_factory=list)
    pictures: list[tuple[str, str]] = field(default_factory=list)
    """Each one's label and path."""
    notes: list[str] = field(default_factory=list)
    file_at_fault: bool = False
    """Whether a note says that the file caused a failure."""

    def add_section(self, heading: str, text: str) -> None:
        self.sections.append(f"## {heading}\n{text.rstrip()}")

    def add_picture(self, label: str, image: Image.Image) -> None:
        image.thumbnail((limits.SIDE, limits.SIDE))
        # Providers refuse a picture that is tiny, or a sliver.
        padded = Image.new("RGB", (max(image.width, LEAST_SIDE), max(image.height, LEAST_SIDE)), "white")
        padded.paste(image)
        padded.save(path := Path(f"{uuid4().hex}.jpg").absolute(), quality=88)
        self.pictures.append((label, str(path)))

    def note_file_fault(self, consequence: str, cause: Unreadable) -> None:
        self.file_at_fault = True
        self.notes.append(f"{consequence}: {cause}")

    def first(self, limit: int, items: Sequence[Item], what: str) -> Sequence[Item]:
        if len(items) > limit:
            self.notes.append(f"Only the first {limit:,} of {len(items):,} {what} are shown.")
        return items[:limit]


def recognise(image: Image.Image) -> str:
    """The words in a picture, for a judge that sees none."""
    image.convert("RGB").save("recognise.ppm")
    words = run("tesseract", "recognise.ppm", "-", "--psm", "11").stdout
    return "\n".join(filter(str.strip, words.splitlines())) or "(no words were recognised)"
