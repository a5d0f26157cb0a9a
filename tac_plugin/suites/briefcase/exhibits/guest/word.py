"""Word files, read as they are laid out, so that headers, footnotes and text boxes count."""

from pathlib import Path
from zipfile import ZipFile

from . import office, pdf
from .package import Part
from .programs import parsing
from .record import Record


def convert(path: Path, record: Record) -> None:
    if not office.within_limits(path, record):
        return
    pdf.convert(office.to_pdf(path, "docx"), record)
    with parsing(), ZipFile(path) as package:
        for part in Part(package).main().links("comments").values():
            if comments := office.paragraphs(part.xml()):
                record.add_section("Comments", "\n".join(comments))
