"""Reading a request's body, which is JSON or a form."""

from typing import Any

from starlette.datastructures import QueryParams
from starlette.requests import ClientDisconnect, Request

from tac_plugin.services.plane.model.rules import MAX_BODY, PlaneError, TooLarge, Unsupported
from tac_plugin.services.serving import json_object

LISTS = ("assignees", "labels", "issues", "members")


async def body_of(request: Request) -> dict[str, Any]:
    media_type = request.headers.get("content-type", "").lower()
    if media_type.startswith("multipart/"):
        raise Unsupported("multipart bodies")
    body = await _read(request)
    # curl labels JSON as a form unless it is told otherwise.
    if media_type.startswith("application/x-www-form-urlencoded") and not body.lstrip().startswith((b"{", b"[")):
        return _form(body)
    return json_object(body or b"{}", "The body", PlaneError)


async def form_of(request: Request) -> dict[str, Any]:
    """Each value is text, or under a name in `LISTS` a list of texts."""
    return _form(await _read(request))


def whole_number(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else None


async def _read(request: Request) -> bytes:
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY:
                raise TooLarge
    except ClientDisconnect:
        raise PlaneError("The request was cut short") from None
    return bytes(body)


def _form(body: bytes) -> dict[str, Any]:
    form = QueryParams(body.decode(errors="replace"))
    texts = {name: value.replace("\r\n", "\n") for name, value in form.items()}  # Browsers end each line with CRLF.
    return texts | {name: list(filter(None, form.getlist(name))) for name in LISTS if name in form}
