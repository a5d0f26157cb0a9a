"""What a page shows of a file."""

import asyncio
import json
import os
import subprocess
import sys
from dataclasses import dataclass, field

from tac_plugin.services.owncloud import extract
from tac_plugin.services.owncloud.records import Blob, Node
from tac_plugin.services.owncloud.rules import MIB, readable_size

LARGEST_DOCUMENT = 50 * MIB
LARGEST_EDITABLE = extract.MOST_CHARACTERS
DEADLINE_SECONDS = 60
CACHE_SIZE = 16


@dataclass(frozen=True)
class Preview:
    blocks: list[extract.Block] = field(default_factory=list)
    is_cut: bool = False
    problem: str = ""


def player_for(node: Node) -> str | None:
    """How the browser itself can show the file: as "pdf", "image", "video" or "audio"."""
    family = node.media_type.partition("/")[0]
    return "pdf" if node.suffix == ".pdf" else family if family in ("image", "video", "audio") else None


def editable_text(node: Node) -> str | None:
    """None unless saving the text from a form would keep all that was not edited."""
    if not node.blob or node.size > LARGEST_EDITABLE or player_for(node) or b"\0" in node.blob.content:
        return None
    try:
        return node.blob.content.decode()
    except UnicodeDecodeError:
        return None


class Previewer:
    """Reads documents one at a time, each in a capped process, and remembers the last few."""

    def __init__(self) -> None:
        self._cache: dict[tuple[str, str], Preview] = {}
        self._lock = asyncio.Lock()

    async def preview(self, node: Node) -> Preview:
        if not node.blob or player_for(node) not in (None, "pdf"):
            return Preview()
        if node.suffix not in extract.READERS:
            return _plain_text(node.blob)
        if node.size > LARGEST_DOCUMENT:
            return Preview(problem=f"The text of documents over {readable_size(LARGEST_DOCUMENT)} is not shown.")
        return await self._document(node.blob, node.suffix)

    async def _document(self, blob: Blob, suffix: str) -> Preview:
        key = (blob.digest, suffix)
        # Requests wait here and not in threads, so those still waiting end with the server.
        async with self._lock:
            if key not in self._cache:
                if len(self._cache) == CACHE_SIZE:
                    del self._cache[next(iter(self._cache))]
                self._cache[key] = await asyncio.to_thread(_extracted, blob, suffix)
            return self._cache[key]


def _plain_text(blob: Blob) -> Preview:
    start = blob.content[: extract.MOST_CHARACTERS]
    if b"\0" in start:
        return Preview(problem="There is no preview for this kind of file.")
    return Preview([("code", start.decode("utf-8-sig", errors="replace"))], is_cut=len(start) < len(blob.content))


def _extracted(blob: Blob, suffix: str) -> Preview:
    # The process gets none of our environment, which holds provider keys.
    environment = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
    try:
        done = subprocess.run(
            [sys.executable, "-P", extract.__file__, suffix],
            input=blob.content,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
            timeout=DEADLINE_SECONDS,
            check=True,
        )
    except subprocess.SubprocessError:
        return Preview(problem="This file cannot be previewed: it is damaged, encrypted or too complex.")
    return Preview(**json.loads(done.stdout))
