"""Reading a request: who sent it, and its body within the limits."""

import base64
import json
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from urllib.parse import parse_qsl

from starlette.datastructures import ImmutableMultiDict, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from tac_plugin.services.owncloud.model import Drive
from tac_plugin.services.owncloud.records import Share, User
from tac_plugin.services.owncloud.rules import MIB, Fault, readable_size
from tac_plugin.services.serving import base_url

SESSION_COOKIE = "oc_tac_session"
SMALL_BODY = 64 * 1024
# Parsed text can take twenty times its size in memory, so only files may be larger.
LARGEST_TEXT_FORM = 2 * MIB
MOST_FIELDS = 1000


@dataclass
class BytesInFlight:
    """The total size of the request bodies that are being received."""

    size: int = 0


@dataclass(frozen=True)
class Form:
    fields: ImmutableMultiDict[str, str]
    files: list[tuple[str, bytes]]


def drive_of(request: Request) -> Drive:
    drive: Drive = request.state.drive
    return drive


def link_url(request: Request, share: Share) -> str:
    return f"{base_url(request)}/index.php/s/{share.token}"


def basic_login(request: Request) -> tuple[str, str] | None:
    scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
    try:
        name, _, password = base64.b64decode(encoded).decode().partition(":")
    except ValueError:
        return None
    return (name, password) if scheme.lower() == "basic" else None


def signed_in_user(request: Request) -> User:
    drive = drive_of(request)
    login = basic_login(request)
    user = drive.authenticate(*login) if login else drive.sessions.get(request.cookies.get(SESSION_COOKIE, ""))
    if not user:
        raise Fault(401, "Sign in with a valid user name and password.", 997)
    return user


async def read_body(request: Request, limit: int = SMALL_BODY) -> bytes:
    async with _bounded_body(request, limit) as chunks:
        return b"".join([chunk async for chunk in chunks])


async def read_form(request: Request, limit: int = SMALL_BODY) -> Form:
    """A body of any of the three kinds that clients send: URL-encoded, multipart or a JSON object."""
    kind = request.headers.get("content-type", "").lower()
    try:
        if kind.startswith("multipart/"):
            form = await _read_multipart(request, limit)
        else:
            text = (await read_body(request, min(limit, LARGEST_TEXT_FORM))).decode()
            if text and kind.startswith("application/json"):
                pairs = _json_fields(text)
            else:
                pairs = parse_qsl(text, keep_blank_values=True, max_num_fields=MOST_FIELDS)
            form = Form(ImmutableMultiDict(pairs), [])
        for text in [value for _, value in form.fields.multi_items()] + [name for name, _ in form.files]:
            text.encode()  # JSON and odd character sets can carry half of a surrogate pair.
    except (MultiPartException, ValueError, RecursionError) as error:
        raise Fault(400, f"The request's body is unreadable: {error}") from error
    return form


def _json_fields(text: str) -> list[tuple[str, str]]:
    document = json.loads(text)
    if not isinstance(document, dict):
        raise ValueError("it is not a JSON object")
    return [(key, str(value)) for key, value in document.items() if value is not None]


async def _read_multipart(request: Request, limit: int) -> Form:
    async with _bounded_body(request, limit) as chunks:
        parts = await MultiPartParser(request.headers, chunks, max_files=MOST_FIELDS, max_fields=MOST_FIELDS).parse()
        try:
            uploads = [part for _, part in parts.multi_items() if isinstance(part, UploadFile)]
            files = [(upload.filename, await upload.read()) for upload in uploads if upload.filename]
            fields = [(key, part) for key, part in parts.multi_items() if isinstance(part, str)]
            return Form(ImmutableMultiDict(fields), files)
        finally:
            await parts.close()


@asynccontextmanager
async def _bounded_body(request: Request, limit: int) -> AsyncIterator[AsyncGenerator[bytes, None]]:
    too_large = Fault(413, f"This request's body can be at most {readable_size(limit)}.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    in_flight: BytesInFlight = request.state.in_flight
    received = 0

    async def chunks() -> AsyncGenerator[bytes, None]:
        nonlocal received
        async for chunk in request.stream():
            received += len(chunk)
            in_flight.size += len(chunk)
            if received > limit:
                raise too_large
            # Small requests always pass, so stalled uploads cannot lock anyone out.
            if received > SMALL_BODY and in_flight.size > 2 * drive_of(request).limits.upload_bytes:
                raise Fault(429, "Too much is being uploaded at once. Try again when other uploads have ended.")
            yield chunk

    try:
        yield chunks()
    finally:
        in_flight.size -= received
