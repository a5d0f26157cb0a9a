"""Word files, read as they are laid out, so that headers, footnotes and text boxes count."""

from pathlib import Path
from zipfile import ZipFile

from . import office, pdf
from .conversion import Conversion
from .package import Part
from .programs import parsing


def convert(path: Path, conversion: Conversion) -> None:
    if not office.within_limits(path, conversion):
        return
    pdf.convert(office.to_pdf(path, "docx"), conversion)
    with parsing(), ZipFile(path) as package:
        for part in Part(package).main().links("comments").values():
            if comments := office.paragraphs(part.xml()):
                conversion.add_section("Comments", "\n".join(comments))
