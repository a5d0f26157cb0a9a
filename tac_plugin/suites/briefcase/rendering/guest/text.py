"""TeX, subtitles and any other text, as it was written."""

import codecs
from pathlib import Path

from .conversion import Conversion


def convert(path: Path, conversion: Conversion) -> None:
    content = path.read_bytes()
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = content.decode("utf-16", errors="replace")
    elif b"\0" in content[:8192]:
        conversion.notes.append("Nothing is shown: the file is not text, and there is no converter for its ending.")
        return
    else:
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = content.decode("cp1252", errors="replace")
            conversion.notes.append("The file is not UTF-8, and was read as Windows-1252.")
    conversion.add_section("Text", text.replace("\r\n", "\n").replace("\r", "\n"))
