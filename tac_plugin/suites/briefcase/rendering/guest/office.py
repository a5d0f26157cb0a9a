"""What workbooks, decks and Word files share: their package, their charts and LibreOffice."""

import json
import shutil
import tempfile
from pathlib import Path
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from . import limits
from .conversion import Conversion
from .programs import Unreadable, parsing, run

PROFILE = "profile"
# By default LibreOffice believes the results stored in a workbook. Mode 0 is "always recalculate".
SETTINGS = """<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode" oor:op="fuse"><value>0</value></prop>
</item>
</oor:items>
"""
# The filters are named, or LibreOffice would open any text file that has the right ending.
READERS = {"xlsx": "Calc MS Excel 2007 XML", "pptx": "Impress MS PowerPoint 2007 XML", "docx": "MS Word 2007 XML"}
PDF_WRITERS = {"xlsx": "calc_pdf_Export", "pptx": "impress_pdf_Export", "docx": "writer_pdf_Export"}


def within_limits(path: Path, conversion: Conversion) -> bool:
    with parsing(), ZipFile(path) as package:
        size = sum(member.file_size for member in package.infolist())
    if size > limits.UNPACKED_BYTES:
        conversion.notes.append(f"Nothing is shown: the file unpacks to more than {limits.UNPACKED_BYTES >> 20} MB.")
    return size <= limits.UNPACKED_BYTES


def to_pdf(path: Path, kind: str, *switches: str) -> Path:
    options = json.dumps({switch: {"type": "boolean", "value": "true"} for switch in switches})
    return save_as(path, kind, f"pdf:{PDF_WRITERS[kind]}" + (f":{options}" if switches else ""))


def save_as(path: Path, kind: str, target: str) -> Path:
    # Two LibreOffices that share a profile hand their work to one, which drops some of it.
    profile = Path(PROFILE).absolute()
    if not profile.exists():
        (profile / "user").mkdir(parents=True)
        (profile / "user/registrymodifications.xcu").write_text(SETTINGS)
    folder = Path(tempfile.mkdtemp(dir="."))
    source = shutil.copy(path, folder / f"file.{kind}")
    options = [f"-env:UserInstallation={profile.as_uri()}", "--headless", "--norestore", f"--infilter={READERS[kind]}"]
    run("soffice", *options, "--convert-to", target, "--outdir", folder / "out", source)
    if not (made := list(folder.glob("out/file.*"))):
        raise Unreadable("LibreOffice cannot load it")
    return made[0]


def paragraphs(element: Element) -> list[str]:
    """The lines of DrawingML text anywhere under `element`."""
    lines = (
        "".join(part.text or "" if _name(part) == "t" else " " * (_name(part) == "br") for part in paragraph.iter())
        for paragraph in element.iterfind(".//{*}p")
    )
    return [line for line in lines if line.strip()]


def describe_chart(chart: Element, *, with_values: bool) -> str:
    """In a workbook the values stored with a chart may be stale, so there its ranges are given."""
    kinds = [_name(plot) for plot in chart.iterfind(".//{*}plotArea/*") if _name(plot).endswith("Chart")]
    kinds += [setting.get("val", "") for tag in ("barDir", "grouping") for setting in chart.iterfind(f".//{{*}}{tag}")]
    lines = [f"[Chart: {', '.join(kinds)}] {' | '.join(paragraphs(chart))}"]
    roles = {"tx": "series", "cat": "categories", "val": "values", "xVal": "x", "yVal": "y", "bubbleSize": "sizes"}
    for series in chart.iterfind(".//{*}ser"):
        parts = []
        for part in series:
            ranges, values = ([found.text or "" for found in part.iterfind(f".//{{*}}{tag}")] for tag in "fv")
            if _name(part) in roles:
                parts.append(
                    f"{roles[_name(part)]}: {', '.join(values or ranges if with_values else ranges or values)}"
                )
        lines.append(f"  {'; '.join(parts)}")
    return "\n".join(lines)


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]
