"""Each sheet as one picture, and a large one also in pieces that can be read."""

import math
from itertools import product
from pathlib import Path

from pypdf import PdfReader

from . import limits, pdf
from .conversion import Conversion

DPI = 96
LARGEST_DPI = 144
LEAST_LEGIBLE_DPI = 70
OVERLAP = 100


def add(path: Path, sheets: int, conversion: Conversion) -> None:
    """`path` is a PDF with a page for each sheet."""
    pages = list(PdfReader(path).pages)
    unit = "sheet" if len(pages) == sheets else "page"
    shown = conversion.first(limits.PICTURES, pages, "sheet pictures")
    spare = limits.PICTURES - len(shown)
    for number, page in enumerate(shown, 1):
        # A page of over 200 inches is measured in a larger unit, which Poppler takes for points.
        scale = float(page.user_unit)
        width, height = page.mediabox.width * scale, page.mediabox.height * scale
        dpi = min(LARGEST_DPI, 72 * limits.SIDE / max(width, height, 1))
        conversion.add_picture(f"{unit} {number}", pdf.draw(path, number, "-r", f"{dpi * scale:.4f}"))
        if dpi >= LEAST_LEGIBLE_DPI:
            continue
        pieces = list(product(*(enumerate(_starts(length), 1) for length in (height, width))))
        count = min(limits.CLOSE_UPS_A_SHEET, spare)
        for (row, top), (column, left) in conversion.first(count, pieces, f"close-ups of {unit} {number}"):
            area = ("-x", left, "-y", top, "-W", limits.SIDE, "-H", limits.SIDE)
            piece = pdf.draw(path, number, "-r", f"{DPI * scale:.4f}", *area)
            conversion.add_picture(f"{unit} {number}, close-up {row} down, {column} across", piece)
        spare -= min(count, len(pieces))


def _starts(points: float) -> range:
    return range(0, max(math.ceil(points * DPI / 72) - OVERLAP, 1), limits.SIDE - OVERLAP)
