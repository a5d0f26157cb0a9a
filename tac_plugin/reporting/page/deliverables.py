"""The files that an agent handed in. They are shown as text or pictures, and never opened as pages."""

import codecs
from collections.abc import Iterator

from tac_plugin.reporting.page.blocks import Json, block, readable_parts, text
from tac_plugin.reporting.page.case_files import PICTURES, CaseFiles
from tac_plugin.reporting.page.rendering import count

LISTED = 200
PREVIEW_BYTES = 20_000
PREVIEW_BYTES_IN_ALL = 400_000
# From disk, browsers ignore a link's `download` and go by the file's ending. With these, they make no page of it.
LINKED = (".xlsx", ".docx", ".pptx", ".ods", ".odt", ".odp", ".pdf", ".zip", ".mp4")


def deliverables(workspace: CaseFiles) -> Iterator[Json | None]:
    """Those nearest the top come first, and hidden ones last."""
    names = sorted(workspace.files, key=lambda name: ("/." in f"/{name}", name.count("/"), name))
    room = PREVIEW_BYTES_IN_ALL
    for name in names[:LISTED]:
        size = workspace.files[name][0]
        parts = readable_parts(name, _preview(workspace, name, size, room > 0))
        room -= sum(len(part.get("text", "")) for part in parts)
        yield block(name, parts, kind="file", aside=count(size, "byte"), folded=len(names) > 3)
    rest = f", with {len(names) - LISTED:,} more that are not listed" if len(names) > LISTED else ""
    yield text(
        f"These files are in {workspace.relative_path}/{rest}. The agent could write to them: do not run them.", "note"
    )


def _preview(workspace: CaseFiles, name: str, size: int, has_room: bool) -> Iterator[Json | None]:
    if name.lower().endswith(PICTURES):
        yield workspace.picture(name, name)
    elif name.lower().endswith(LINKED):
        yield {"link": workspace.url(name), "label": f"Open {name}"}
    elif not has_room:
        yield text("Not shown, to keep the report small.", "note")
    else:
        start = workspace.read(name, PREVIEW_BYTES)
        wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        if "\0" in (words := start.decode("utf-16" if wide else "utf-8-sig", errors="replace")):
            yield text("Not shown, since it is not text.", "note")
        else:
            yield text(words, "output")
            yield text(f"Only the first {PREVIEW_BYTES:,} bytes are shown.", "note") if size > PREVIEW_BYTES else None
