"""Working out a workbook's formulas with LibreOffice, in a sandbox."""

import io
from collections.abc import Callable

from tac_plugin.errors import BadDeliverable, SandboxOutage

Run = Callable[[dict[str, bytes], str, str], bytes | None]

FOLDER = "/tmp/recalculation"
# By default LibreOffice believes the results stored in a file. Mode 0 is "always recalculate".
SETTINGS = b"""<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode" oor:op="fuse"><value>0</value></prop>
<prop oor:name="ODFRecalcMode" oor:op="fuse"><value>0</value></prop>
</item>
</oor:items>
"""


def recalculate(run: Run, name: str, content: bytes) -> bytes:
    """The workbook (xlsx or ods) as xlsx, with a fresh result stored for each formula."""
    if converted := _convert(run, "ods" if name.lower().endswith(".ods") else "xlsx", content):
        return converted
    # The file is at fault only if LibreOffice can convert a known good one.
    if not _convert(run, "xlsx", _sound_workbook()):
        raise SandboxOutage(f"LibreOffice (soffice) is missing or broken in the sandbox, so {name} cannot be read")
    raise BadDeliverable(f"{name} has formulas, and LibreOffice could not open and recalculate it in time")


def _convert(run: Run, extension: str, content: bytes) -> bytes | None:
    source = f"{FOLDER}/book.{extension}"
    reader = "calc8" if extension == "ods" else "Calc MS Excel 2007 XML"
    command = (
        f"soffice -env:UserInstallation=file://{FOLDER}/profile --headless --norestore --infilter='{reader}'"
        f" --convert-to xlsx --outdir {FOLDER}/out {source}"
    )
    files = {source: content, f"{FOLDER}/profile/user/registrymodifications.xcu": SETTINGS}
    return run(files, command, f"{FOLDER}/out/book.xlsx")


def _sound_workbook() -> bytes:
    from openpyxl import Workbook

    book, saved = Workbook(), io.BytesIO()
    book.worksheets[0]["A1"] = "=1+1"
    book.save(saved)
    return saved.getvalue()
