"""Sending files and zipped folders a piece at a time, so that a slow reader costs little memory."""

import asyncio
import json
import re
import time
import zipfile
from collections.abc import AsyncIterator, Iterator
from email.utils import formatdate
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from tac_plugin.services.owncloud.records import READ, Blob, Node
from tac_plugin.services.owncloud.rules import Fault, Parts, checked_name
from tac_plugin.services.owncloud.space import Item, Space

PIECE = 256 * 1024
ZIP_EPOCH, ZIP_END = 315532800, 4354819199


def download(request: Request, space: Space, folder: Parts) -> Response:
    """`folder` itself, or what the query's `files` names in it: one file as it is, anything else as a zip."""
    chosen = [space.get((*folder, name)) for name in _chosen_names(request)] or [space.get(folder)]
    for item in chosen:
        item.require(READ)
    if len(chosen) == 1 and not chosen[0].node.is_folder:
        return send_file(request, chosen[0])
    members = [
        ("/".join((top.name, *item.path[len(top.path) :])), item.node) for top in chosen for item in space.walk(top)
    ]
    name = (chosen[0] if len(chosen) == 1 else space.get(folder)).name
    headers = _disposition(f"{name}.zip", inline=False)
    return StreamingResponse(stream_cooperatively(_zipped(members)), media_type="application/zip", headers=headers)


def send_file(request: Request, item: Item) -> Response:
    node = item.require(READ).node
    if not node.blob:
        raise Fault(405, f'"{item.name}" is a folder. List it with PROPFIND.')
    headers = {
        "Content-Type": node.media_type,
        "ETag": node.etag,
        "Last-Modified": formatdate(node.modified, usegmt=True),
        "Accept-Ranges": "bytes",
        **_disposition(item.name, inline=node.suffix == ".pdf" and "inline" in request.query_params),
    }
    if request.headers.get("if-none-match") == node.etag:
        return Response(status_code=304, headers={"ETag": node.etag})
    span = _requested_span(request, node)
    if span is not None and not span:
        return Response(status_code=416, headers={"Content-Range": f"bytes */{node.size}"})
    if span:
        headers["Content-Range"] = f"bytes {span.start}-{span.stop - 1}/{node.size}"
    status = 206 if span else 200
    span = span or range(node.size)
    headers["Content-Length"] = str(len(span))
    if request.method == "HEAD":
        return Response(status_code=status, headers=headers)
    if len(span) <= PIECE:
        return Response(node.blob.content[span.start : span.stop], status, headers)
    return StreamingResponse(stream_cooperatively(_slices(node.blob, span)), status, headers)


async def stream_cooperatively(pieces: Iterator[bytes]) -> AsyncIterator[bytes]:
    """Yields to the event loop after each piece, so that other requests run and a disconnect is noticed."""
    for piece in pieces:
        yield piece
        await asyncio.sleep(0)


def _chosen_names(request: Request) -> list[str]:
    """ownCloud takes `files=name`, `files=["a", "b"]` and `files[]=a&files[]=b`."""
    names = request.query_params.getlist("files[]")
    if text := request.query_params.get("files"):
        try:
            listed = json.loads(text)
        except (ValueError, RecursionError):
            listed = None
        names += map(str, listed) if isinstance(listed, list) else [text]
    return [checked_name(name) for name in dict.fromkeys(names)]


def _disposition(name: str, *, inline: bool) -> dict[str, str]:
    encoded = quote(name, safe="")
    names = f"filename*=UTF-8''{encoded}; filename=\"{encoded}\""
    if inline:
        # Browsers refuse to show a sandboxed PDF, and their viewers run apart from the site.
        return {"Content-Disposition": f"inline; {names}", "Content-Security-Policy": "script-src 'none'"}
    return {"Content-Disposition": f"attachment; {names}", "Content-Security-Policy": "sandbox; default-src 'none'"}


def _requested_span(request: Request, node: Node) -> range | None:
    """None for the whole file, which HTTP allows in answer to any range; empty if the range lies outside it."""
    match = re.fullmatch(r"bytes=([0-9]{0,18})-([0-9]{0,18})", request.headers.get("range", ""))
    if not match or not any(match.groups()) or request.headers.get("if-range", node.etag) != node.etag:
        return None
    first, last = match.groups()
    if not first:
        return range(max(node.size - int(last), 0), node.size)
    return range(int(first), min(int(last) + 1, node.size) if last else node.size)


def _slices(blob: Blob, span: range) -> Iterator[bytes]:
    for start in span[::PIECE]:
        yield blob.content[start : min(start + PIECE, span.stop)]


class _WriteBuffer:
    """Takes what zipfile writes. Since it cannot seek, zipfile never goes back to what was sent."""

    def __init__(self) -> None:
        self._held: list[bytes] = []

    def write(self, data: bytes, /) -> int:
        self._held.append(data)
        return len(data)

    def take(self) -> bytes:
        held, self._held = self._held, []
        return b"".join(held)

    def flush(self) -> None: ...

    def close(self) -> None: ...


def _zipped(members: list[tuple[str, Node]]) -> Iterator[bytes]:
    buffer = _WriteBuffer()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, node in members:
            if blob := node.blob:
                modified = time.gmtime(min(max(node.modified, ZIP_EPOCH), ZIP_END))
                with archive.open(zipfile.ZipInfo(path, modified[:6]), "w") as member:
                    for piece in _slices(blob, range(len(blob.content))):
                        member.write(piece)
                        yield buffer.take()
            else:
                archive.mkdir(path, 0o755)
    yield buffer.take()
