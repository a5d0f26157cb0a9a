"""PDF files, which is also how Office files come to be pictures."""

import re
from pathlib import Path

from PIL import Image

from . import limits
from .conversion import Conversion, recognise
from .programs import Unreadable, run


def convert(path: Path, conversion: Conversion, unit: str = "page") -> None:
    sizes = page_sizes(path)
    pages = conversion.first(limits.PAGES, sizes, f"{unit}s")
    texts = run("pdftotext", "-layout", "-l", len(pages), path, "-").stdout.split("\f")
    for number, (width, height) in enumerate(pages, 1):
        heading = f"{unit.title()} {number} of {len(sizes)} ({width:.0f} x {height:.0f} pt)"
        text = texts[number - 1] if number <= len(texts) else ""
        if not text.strip() and not conversion.wants_pictures and number <= limits.PICTURES:
            heading, text = f"{heading}, by OCR", recognise(draw(path, number, "-scale-to", 2400))
            conversion.notes.append(f"A {unit} that holds no text was read by OCR, which makes mistakes.")
        conversion.add_section(heading, text if text.strip() else "(no text)")
    if conversion.wants_pictures:
        add_pictures(path, conversion, unit)
    else:
        conversion.notes.append(f"The {unit}s are given as text only: layout, drawings and images are not shown.")


def add_pictures(path: Path, conversion: Conversion, unit: str) -> None:
    for number in conversion.first(limits.PICTURES, range(1, len(page_sizes(path)) + 1), f"{unit} pictures"):
        try:
            conversion.add_picture(f"{unit} {number}", draw(path, number, "-scale-to", limits.SIDE))
        except Unreadable as cause:
            conversion.note_file_fault(f"{unit.title()} {number} cannot be drawn", cause)


def page_sizes(path: Path) -> list[tuple[float, float]]:
    listing = run("pdfinfo", "-l", 1_000_000, path).stdout
    # The title and the like come first, and can hold any lines.
    listing = listing.rpartition("\nPages:")[2]
    if not (sizes := re.findall(r"^Page +\d+ size: +(\S+) x (\S+)", listing, re.MULTILINE)):
        raise Unreadable("it has no pages")
    return [(float(width), float(height)) for width, height in sizes]


def draw(path: Path, page: int, *options: str | int) -> Image.Image:
    drawn = Path("page.ppm")
    drawn.unlink(missing_ok=True)
    run("pdftoppm", "-f", page, "-l", page, "-singlefile", "-cropbox", *options, path, drawn.stem)
    if not drawn.exists():
        raise Unreadable("pdftoppm drew nothing")
    with Image.open(drawn) as image:
        return image.copy()
