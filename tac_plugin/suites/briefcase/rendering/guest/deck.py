"""PowerPoint decks."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from . import limits, office, pdf
from .conversion import Conversion
from .package import Part, link_id
from .programs import Unreadable, parsing


def convert(path: Path, conversion: Conversion) -> None:
    if not office.within_limits(path, conversion):
        return
    with parsing(), ZipFile(path) as package:
        deck = Part(package).main()
        parts = deck.links("slide")
        slides = [parts[link_id(entry)] for entry in deck.xml().iterfind("{*}sldIdLst/{*}sldId")]
        for number, slide in enumerate(conversion.first(limits.PAGES, slides, "slides"), 1):
            try:
                with parsing():
                    hidden = " (hidden)" if slide.xml().get("show") in ("0", "false") else ""
                    text = "\n".join(_lines(slide)) or "(no text)"
                conversion.add_section(f"Slide {number} of {len(slides)}{hidden}", text)
            except Unreadable as cause:
                conversion.note_file_fault(f"The text of slide {number} cannot be read", cause)
    if not slides:
        conversion.notes.append("The file has no slides.")
    elif not conversion.wants_pictures:
        conversion.notes.append("The slides are given as text only: layout, drawings and images are not shown.")
    else:
        try:
            # Hidden slides are included, so that each picture has its slide's number.
            pdf.add_pictures(office.to_pdf(path, "pptx", "ExportHiddenSlides"), conversion, "slide")
        except Unreadable as cause:
            conversion.note_file_fault("The slides cannot be drawn", cause)


def _lines(slide: Part) -> Iterator[str]:
    yield from _shapes(slide.xml(), slide)
    for diagram in slide.links("diagramData").values():
        yield f"[SmartArt] {' | '.join(office.paragraphs(diagram.xml()))}"
    for layout in slide.links("slideLayout").values():
        for source in layout, *layout.links("slideMaster").values():
            fixed = [shape for shape in source.xml().iterfind(".//{*}sp") if shape.find(".//{*}ph") is None]
            yield from (f"[From the layout] {line}" for shape in fixed for line in office.paragraphs(shape))
    for notes in slide.links("notesSlide").values():
        for shape in notes.xml().iterfind(".//{*}sp"):
            if shape.find(".//{*}ph[@type='sldNum']") is None:
                yield from (f"[Speaker notes] {line}" for line in office.paragraphs(shape))


def _shapes(group: Element, slide: Part) -> Iterator[str]:
    for element in group:
        match element.tag.rpartition("}")[2]:
            case "txBody":
                yield from office.paragraphs(element)
            case "tr":
                yield f"| {' | '.join(' '.join(office.paragraphs(cell)) for cell in element.iterfind('{*}tc'))} |"
            case "chart" if chart := slide.links("chart").get(link_id(element)):
                yield office.describe_chart(chart.xml(), with_values=True)
            case "pic":
                described = element.find(".//{*}cNvPr")
                yield f"[Image] {'' if described is None else described.get('descr', '')}".strip()
            case "AlternateContent":  # the same shape, once for each generation of PowerPoint
                yield from _shapes(element[0], slide)
            case _:
                yield from _shapes(element, slide)
